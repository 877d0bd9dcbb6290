/* SPDX-License-Identifier: GPL-2.0-only */
/* How much memory a session takes on each CPU, and how that is divided. */
#ifndef SR_SESSION_GEOMETRY_H
#define SR_SESSION_GEOMETRY_H

#include "abi/ioctl.h"

#define SR_CONFIG_BEYOND_FP	(SR_CONFIG_USER_RULES | SR_CONFIG_USER_COPIES)

struct sr_geometry {
	u32 flags;		/* the session's */
	u32 chunks;
	u32 chunk_size;
	u32 wake_at;		/* chunks */
	u32 stage_size;		/* of a history: the most that a CPU hands over at once */
	u32 depth;
	u32 cpus;		/* that share the budget */
	u32 maps_slots;		/* for all CPUs together, as is the next */
	size_t rules_memory;
	size_t budget;		/* what a default session may take on one CPU */
};

u32 sr_config_flags(const struct sr_config *config);
int sr_geometry_init(struct sr_geometry *geometry, const struct sr_config *config, u32 cpus,
		     u64 memory);
size_t sr_geometry_map_size(const struct sr_geometry *geometry);
size_t sr_geometry_table_size(const struct sr_geometry *geometry, u32 level);
size_t sr_geometry_totals_room(const struct sr_geometry *geometry, u32 level);
size_t sr_geometry_private_size(const struct sr_geometry *geometry);
size_t sr_geometry_cpu_size(const struct sr_geometry *geometry);

#endif
