// SPDX-License-Identifier: GPL-2.0-only
#include "context/local.h"

DEFINE_PER_CPU_ALIGNED(struct sr_local, sr_local);
