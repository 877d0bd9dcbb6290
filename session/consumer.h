/* SPDX-License-Identifier: GPL-2.0-only */
/* Who empties a session's rings: a reader that maps them, or a history in the kernel. */
#ifndef SR_SESSION_CONSUMER_H
#define SR_SESSION_CONSUMER_H

#include "abi/ioctl.h"

struct sr_cpu;
struct sr_session;

/**
 * struct sr_consumer - the operations of one kind of consumer; only the first two are required
 * @wake: a ring wants emptying. It runs in that CPU's irq_work.
 * @state: says whether anyone is reading
 * @create: comes before any CPU is added
 * @add_cpu: comes before that CPU can write, under the hotplug lock
 * @keep: the session has started, and will outlive its file. Without this it ends with the file.
 * @note: stores a text that the events cannot be read without, under the session's lock
 * @stats: fills in the reader's counters of one CPU
 * @end: undoes @keep
 * @destroy: undoes as much of @create and @add_cpu as was done, while the CPUs still exist
 */
struct sr_consumer {
	void (*wake)(struct sr_cpu *cpu);
	enum sr_reader_state (*state)(const struct sr_session *session);
	int (*create)(struct sr_session *session, const struct sr_config *config);
	int (*add_cpu)(struct sr_cpu *cpu);
	void (*keep)(struct sr_session *session);
	int (*note)(struct sr_session *session, u16 type, u16 source, const void *text, u32 size);
	void (*stats)(const struct sr_cpu *cpu, u64 stats[SR_STATS]);
	void (*end)(struct sr_session *session);
	void (*destroy)(struct sr_session *session);
};

#endif
