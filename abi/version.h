/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The release, for people. Programs go by SR_IOC_HELLO. */
#ifndef SR_ABI_VERSION_H
#define SR_ABI_VERSION_H

#define STACKRING_RELEASE "1.2"

/* A build from git defines this, as "+g" and the commit. */
#ifndef STACKRING_COMMIT
#define STACKRING_COMMIT ""
#endif

#define STACKRING_VERSION STACKRING_RELEASE STACKRING_COMMIT

#endif
