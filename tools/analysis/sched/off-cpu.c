// SPDX-License-Identifier: GPL-2.0-only
#include "tools/analysis/sched/off-cpu.h"
#include "tools/trace/preset.h"

bool is_idle(struct model *model, model_id stack, int64_t state)
{
	bool is_kernels = false;

	if (state & (STATES_IDLE | STATE_UNINTERRUPTIBLE))
		return state & STATES_IDLE;
	for (size_t i = model_depth(model, stack); i--;) {
		const char *name = model_frame_name(model, model_stack(model, stack)->frames[i]);

		if (!strcmp(name, "process_one_work") || !strcmp(name, "process_scheduled_works") ||
		    !strcmp(name, "irq_thread_fn"))
			return false;
		is_kernels |= !strcmp(name, "kthread") || !strcmp(name, "kthreadd");
	}
	return is_kernels;
}

static bool take(uint64_t *slot, uint64_t time, struct blockage *ended)
{
	struct blockage *blockage = (struct blockage *)*slot;

	if (!blockage)
		return false;
	*ended = *blockage;
	ended->blocked.fields = ended->fields;
	ended->ns = time > ended->blocked.time ? time - ended->blocked.time : 0;
	free(blockage);
	*slot = 0;
	return true;
}

static struct sample without_fields(struct sample sample)
{
	sample.fields = NULL;
	sample.fields_size = 0;
	return sample;
}

static void switch_out(struct off_cpu *off_cpu, const struct sample *sample, int64_t tid,
		       int64_t state)
{
	uint64_t *slot = map_at(&off_cpu->blocked, tid);
	struct blockage blockage = { .blocked = *sample, .state = state };

	blockage.blocked.fields_size = sample->fields_size < sizeof(blockage.fields) ?
				       sample->fields_size : sizeof(blockage.fields);
	memcpy(blockage.fields, sample->fields, blockage.blocked.fields_size);
	/* If one is there, its end was lost, and there is no telling how long it took. */
	free((void *)*slot);
	*slot = 0;
	if (tid && !sample->bystander && state & STATES_ASLEEP && !(state & STATES_GONE))
		*slot = (uintptr_t)xmemdup(&blockage, sizeof(blockage), sizeof(blockage));
}

bool off_cpu_feed(struct off_cpu *off_cpu, struct fields *fields, const struct sample *sample,
		  struct blockage *ended)
{
	const char *event = model_event_name(fields->model, sample->format);
	int64_t tid, state, next;

	off_cpu->last_time = sample->time;
	if (!strcmp(event, WAKING_EVENT) && sample_number(fields, sample, "pid", &tid)) {
		struct blockage *blockage = (struct blockage *)map_get(&off_cpu->blocked, tid);

		if (blockage && !blockage->waker.time)
			blockage->waker = without_fields(*sample);
	}
	if (strcmp(event, SWITCH_EVENT) || !sample_number(fields, sample, "prev_pid", &tid) ||
	    !sample_number(fields, sample, "prev_state", &state) ||
	    !sample_number(fields, sample, "next_pid", &next))
		return false;

	off_cpu->has_switches = true;
	switch_out(off_cpu, sample, tid, state);
	return take(map_at(&off_cpu->blocked, next), sample->time, ended);
}

bool off_cpu_next_left(struct off_cpu *off_cpu, struct blockage *left)
{
	while (off_cpu->next_left < off_cpu->blocked.capacity) {
		uint64_t *slot = &off_cpu->blocked.entries[off_cpu->next_left++].value;
		const struct blockage *blockage = (const struct blockage *)*slot;

		if (blockage)
			return take(slot, blockage->waker.time ?: off_cpu->last_time, left);
	}
	return false;
}

void off_cpu_free(struct off_cpu *off_cpu)
{
	map_free_states(&off_cpu->blocked);
}
