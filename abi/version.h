/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The release, for people. Programs go by SR_IOC_HELLO. */
#ifndef SR_ABI_VERSION_H
#define SR_ABI_VERSION_H

#define STACKRING_VERSION "1.0"

#endif
