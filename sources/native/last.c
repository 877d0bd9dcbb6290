// SPDX-License-Identifier: GPL-2.0-only
#include "sources/native/native.h"

const struct sr_native_event sr_native_last[1] SR_LISTED = { };
