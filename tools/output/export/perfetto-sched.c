// SPDX-License-Identifier: GPL-2.0-only
/*
 * Switches, wakeups and interrupts, as ftrace's. Perfetto wants each CPU's to follow on from one
 * another, whatever was lost.
 */
#include "tools/output/export/perfetto.h"
#include "tools/trace/preset.h"

#define CPUS_MAX	1024	/* Perfetto rejects a file with more */
#define COMM_SIZE	16
#define STATE_SLEEPING	1
#define PRIORITY_NORMAL	120

/* The numbers of the fields that we write, by message. */
enum { BUNDLE_CPU = 1, BUNDLE_EVENT };
enum {
	EVENT_TIME = 1, EVENT_TID, SWITCH = 4, WAKING = 20, SOFTIRQ_ENTRY = 24, SOFTIRQ_EXIT,
	IRQ_ENTRY = 36, IRQ_EXIT, NEW_TASK = 235
};
enum { PREV_COMM = 1, PREV_TID, PREV_PRIORITY, PREV_STATE, NEXT_COMM, NEXT_TID, NEXT_PRIORITY };
enum { WAKING_COMM = 1, WAKING_TID, WAKING_PRIORITY, WAKING_CPU = 5 };
enum { IRQ_NUMBER = 1, IRQ_NAME, IRQ_RESULT = IRQ_NAME };
enum { NEW_TID = 1, NEW_COMM, NEW_FLAGS };

struct party {
	uint64_t tid, priority;
	char comm[COMM_SIZE];
};

struct cpu {
	uint32_t number;
	bool is_known;
	struct party running;		/* by the last switch that was written */
	uint64_t seen_at;		/* the time of that thread's last event */
	/* Another thread has had the latest events here, since this time. */
	uint64_t stranger, stranger_since;
	uint64_t open[2]; /* an interrupt and a softirq that have not ended: the number plus one */
	uint64_t opened_at[2];
};

struct waking {
	uint64_t time, waker;
	uint32_t cpu, target;
	struct party wakee;
};

/*
 * A waking that comes before its thread has left the CPU counts only if it is moved past that,
 * which is known later.
 */
struct thread {
	bool is_on_cpu;
	struct waking early;		/* with a time of 0 for none */
	uint64_t slept_at;		/* after that; or 0 */
};

static struct party party_of(uint64_t tid, uint64_t priority, struct field_value name)
{
	struct party party = { .tid = tid, .priority = priority };

	memcpy(party.comm, name.data, name.count < COMM_SIZE ? name.count : COMM_SIZE - 1);
	return party;
}

/* Frees @body. */
static void write_event(struct perfetto *perfetto, uint32_t cpu, uint64_t time, uint64_t tid,
			int kind, struct message *body)
{
	struct message *packet = &perfetto->packet;
	size_t bundle = proto_open(packet, PACKET_FTRACE), event;

	proto_number(packet, BUNDLE_CPU, cpu);
	event = proto_open(packet, BUNDLE_EVENT);
	proto_number(packet, EVENT_TIME, time);
	proto_number(packet, EVENT_TID, tid);
	proto_message(packet, kind, body);
	proto_close(packet, event);
	proto_close(packet, bundle);
	perfetto_write(perfetto, 0);
}

static void write_waking(struct perfetto *perfetto, struct waking *waking)
{
	struct message body = { 0 };

	if (!waking->time)
		return;
	proto_text(&body, WAKING_COMM, waking->wakee.comm, strlen(waking->wakee.comm));
	proto_number(&body, WAKING_TID, waking->wakee.tid);
	proto_number(&body, WAKING_PRIORITY, waking->wakee.priority);
	proto_number(&body, WAKING_CPU, waking->target);
	write_event(perfetto, waking->cpu, waking->time, waking->waker, WAKING, &body);
	waking->time = 0;
}

static void write_switch(struct perfetto *perfetto, struct cpu *cpu, uint64_t time,
			 struct party prev, uint64_t state, struct party next)
{
	struct thread *leaving = map_state(&perfetto->threads, prev.tid, sizeof(*leaving));
	struct thread *coming = map_state(&perfetto->threads, next.tid, sizeof(*coming));
	struct message body = { 0 };

	leaving->is_on_cpu = false;
	leaving->slept_at = state & STATES_ASLEEP ? time : 0;
	coming->is_on_cpu = true;
	if (coming->early.time && coming->slept_at)
		coming->early.time = coming->slept_at + 1;
	write_waking(perfetto, &coming->early);

	proto_text(&body, PREV_COMM, prev.comm, strlen(prev.comm));
	proto_number(&body, PREV_TID, prev.tid);
	proto_number(&body, PREV_PRIORITY, prev.priority);
	proto_number(&body, PREV_STATE, state);
	proto_text(&body, NEXT_COMM, next.comm, strlen(next.comm));
	proto_number(&body, NEXT_TID, next.tid);
	proto_number(&body, NEXT_PRIORITY, next.priority);
	write_event(perfetto, cpu->number, time, prev.tid, SWITCH, &body);
	cpu->is_known = true;
	cpu->running = next;
	cpu->seen_at = time;
	cpu->stranger_since = 0;
}

static const struct party idle = { .tid = 0, .priority = PRIORITY_NORMAL, .comm = "swapper" };

/* A CPU is drawn empty from the last that was seen of one thread, to the first of the next. */
static void take_switch(struct perfetto *perfetto, struct cpu *cpu, const struct sched_event *event)
{
	struct party prev = party_of(event->subject, event->priority, event->name);
	uint64_t time = event->sample->time, since = cpu->stranger_since ?: time;

	if (cpu->is_known && cpu->running.tid != prev.tid) {
		if (cpu->running.tid)
			write_switch(perfetto, cpu, cpu->seen_at, cpu->running, STATE_SLEEPING,
				     idle);
		if (prev.tid)
			write_switch(perfetto, cpu, since, idle, 0, prev);
	}
	write_switch(perfetto, cpu, time, prev, event->detail,
		     party_of(event->next, event->next_priority, event->next_name));
}

static void take_waking(struct perfetto *perfetto, const struct sched_event *event)
{
	struct thread *thread = map_state(&perfetto->threads, event->subject, sizeof(*thread));

	write_waking(perfetto, &thread->early);
	thread->early = (struct waking) {
		.time = event->sample->time,
		.waker = event->tid,
		.cpu = event->sample->cpu,
		.target = event->detail,
		.wakee = party_of(event->subject, event->priority, event->name),
	};
	if (!thread->is_on_cpu)
		write_waking(perfetto, &thread->early);
}

static void end_interrupt(struct perfetto *perfetto, struct cpu *cpu, bool is_soft, uint64_t time,
			  uint64_t result)
{
	struct message body = { 0 };

	if (!cpu->open[is_soft])
		return;
	proto_number(&body, IRQ_NUMBER, cpu->open[is_soft] - 1);
	if (!is_soft)
		proto_number(&body, IRQ_RESULT, result);
	write_event(perfetto, cpu->number, time, cpu->running.tid,
		    is_soft ? SOFTIRQ_EXIT : IRQ_EXIT, &body);
	cpu->open[is_soft] = 0;
}

/* One whose end is missing gets no length. */
static void begin_interrupt(struct perfetto *perfetto, struct cpu *cpu,
			    const struct sched_event *event)
{
	bool is_soft = event->kind == IS_SOFTIRQ_ENTRY;
	struct message body = { 0 };

	end_interrupt(perfetto, cpu, is_soft, cpu->opened_at[is_soft], 0);
	proto_number(&body, IRQ_NUMBER, event->subject);
	if (!is_soft)
		proto_text(&body, IRQ_NAME, event->name.data, event->name.count);
	write_event(perfetto, cpu->number, event->sample->time, event->tid,
		    is_soft ? SOFTIRQ_ENTRY : IRQ_ENTRY, &body);
	cpu->open[is_soft] = (uint32_t)event->subject + 1ULL;
	cpu->opened_at[is_soft] = event->sample->time;
}

static void write_new_task(struct perfetto *perfetto, const struct sched_event *event)
{
	struct message body = { 0 };

	proto_number(&body, NEW_TID, event->subject);
	proto_text(&body, NEW_COMM, event->name.data, event->name.count);
	proto_number(&body, NEW_FLAGS, event->detail);
	write_event(perfetto, event->sample->cpu, event->sample->time, event->tid, NEW_TASK, &body);
}

void perfetto_sched(struct perfetto *perfetto, const struct sched_event *event)
{
	const struct sample *sample = event->sample;
	struct cpu *cpu = sample->cpu < CPUS_MAX ?
			  map_state(&perfetto->cpus, sample->cpu, sizeof(*cpu)) : NULL;

	if (!cpu)
		return;
	cpu->number = sample->cpu;
	if (event->tid == cpu->running.tid && !cpu->stranger_since) {
		cpu->seen_at = sample->time;
	} else if (event->tid != cpu->stranger || !cpu->stranger_since) {
		cpu->stranger = event->tid;
		cpu->stranger_since = sample->time;
	}
	if (event->kind == IS_SWITCH)
		take_switch(perfetto, cpu, event);
	else if (event->kind == IS_WAKING)
		take_waking(perfetto, event);
	else if (event->kind == IS_NEW_TASK)
		write_new_task(perfetto, event);
	else if (event->kind == IS_IRQ_ENTRY || event->kind == IS_SOFTIRQ_ENTRY)
		begin_interrupt(perfetto, cpu, event);
	else if (event->kind == IS_IRQ_EXIT || event->kind == IS_SOFTIRQ_EXIT)
		end_interrupt(perfetto, cpu, event->kind == IS_SOFTIRQ_EXIT, sample->time,
			      event->detail);
}

static void end_interrupts(struct perfetto *perfetto, struct cpu *cpu)
{
	for (int is_soft = 0; is_soft < 2; is_soft++)
		end_interrupt(perfetto, cpu, is_soft, cpu->opened_at[is_soft], 0);
}

void perfetto_sched_gap(struct perfetto *perfetto, uint32_t number)
{
	struct cpu *cpu = (struct cpu *)map_get(&perfetto->cpus, number);

	if (!cpu)
		return;
	end_interrupts(perfetto, cpu);
	if (cpu->running.tid)
		write_switch(perfetto, cpu, cpu->seen_at, cpu->running, STATE_SLEEPING, idle);
	cpu->stranger_since = 0;
}

void perfetto_sched_finish(struct perfetto *perfetto)
{
	map_for_each(entry, &perfetto->cpus) {
		end_interrupts(perfetto, (struct cpu *)entry->value);
		free((void *)entry->value);
	}
	map_for_each(entry, &perfetto->threads) {
		write_waking(perfetto, &((struct thread *)entry->value)->early);
		free((void *)entry->value);
	}
	map_clear(&perfetto->cpus);
	map_clear(&perfetto->threads);
}
