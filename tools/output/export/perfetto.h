/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Perfetto's format is a run of packets, in any order of time. Switches, wakeups and interrupts go
 * in as ftrace's, which is what gives it CPU tracks and thread states; all else as track events.
 * docs/timeline.md has what its reader expects.
 */
#ifndef OUTPUT_EXPORT_PERFETTO_H
#define OUTPUT_EXPORT_PERFETTO_H

#include "tools/analysis/sched/sched.h"
#include "tools/output/cause.h"
#include "tools/output/export/protobuf.h"

/* The fields of a packet. */
enum {
	PACKET_FTRACE = 1, PACKET_CLOCKS = 6, PACKET_TIME = 8, PACKET_SEQUENCE = 10,
			PACKET_TRACK_EVENT, PACKET_INTERNED, PACKET_FLAGS,
	PACKET_SYSTEM = 45, PACKET_TRACK = 60, PACKET_SAMPLE = 66
};

/* Set the first two, and leave the rest zero. */
struct perfetto {
	struct fields *fields;
	FILE *out;
	struct message packet;		/* that is being made */
	struct message interned;	/* what that is the first to use */
	struct map ids;	/* of interned things, by their kind and their index in the model */
	struct map stacks;		/* likewise, by both stacks */
	uint64_t last_id;
	struct map cpus;		/* perfetto-sched.c has these two */
	struct map threads;
};

/*
 * perfetto-packet.c. Writes @packet with @interned, and empties both. With a @time of 0 it has
 * none.
 */
void perfetto_write(struct perfetto *perfetto, uint64_t time);
uint64_t perfetto_event_name(struct perfetto *perfetto, model_id string);
uint64_t perfetto_annotation_name(struct perfetto *perfetto, model_id string);
/* Returns 0 for an empty one. If it @shows_flags, a doubtful end is a frame of its own. */
uint64_t perfetto_callstack(struct perfetto *perfetto, const struct sample *sample,
			    bool shows_flags);
void perfetto_free(struct perfetto *perfetto);

/* perfetto-sched.c. Each event must go through the first. */
void perfetto_sched(struct perfetto *perfetto, const struct sched_event *event);
/* Nothing is known of @cpu after its last event. */
void perfetto_sched_gap(struct perfetto *perfetto, uint32_t cpu);
void perfetto_sched_finish(struct perfetto *perfetto);

#endif
