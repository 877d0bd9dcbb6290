/* SPDX-License-Identifier: GPL-2.0-only */
/* Newer kernels keep the structures of an hrtimer's base in a header of their own. */
#ifndef SR_COMPAT_HRTIMER_H
#define SR_COMPAT_HRTIMER_H

#include <linux/hrtimer.h>
#ifdef SR_HAVE_HRTIMER_BASES
#include <linux/hrtimer_bases.h>
#endif

#endif
