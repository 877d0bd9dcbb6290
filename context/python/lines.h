/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef SR_CONTEXT_PYTHON_LINES_H
#define SR_CONTEXT_PYTHON_LINES_H

#include "context/python/frames.h"

bool sr_python_line(const struct sr_python_step *step, bool is_generated,
		    struct sr_python_access how, u32 *decoded, u32 *line);

#endif
