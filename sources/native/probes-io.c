// SPDX-License-Identifier: GPL-2.0-only
#include "sources/native/probes.h"
