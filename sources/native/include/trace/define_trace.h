/* SPDX-License-Identifier: GPL-2.0-only */
/* Takes the place of the kernel's, which would define the tracepoints again. See ../../expand.h. */
