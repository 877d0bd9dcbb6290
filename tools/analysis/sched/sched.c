// SPDX-License-Identifier: GPL-2.0-only
#include "tools/analysis/sched/sched.h"
#include "tools/trace/preset.h"

#define NUMBERS	5
#define NAMES	2
/* A thread that is throttled leaves its CPU within this time. */
#define THROTTLE_TO_SWITCH (NS_PER_MS / 2)

const char *const thread_state_names[] = {
	"unknown", "running", "runnable", "throttled", "blocked", "unborn"
};

/* Fields are in the order of struct sched_event. */
static const struct {
	const char *event;
	enum sched_kind kind;
	const char *numbers[NUMBERS], *names[NAMES];
} known[] = {
	{ "sched:sched_switch", IS_SWITCH, { "prev_pid", "prev_state", "prev_prio", "next_pid",
					     "next_prio" }, { "prev_comm", "next_comm" } },
	{ ASLEEP_EVENT, IS_ASLEEP, { "prev_pid", "prev_state" } },
	{ THROTTLE_EVENT, IS_THROTTLE, { "__probe_ip" } },
	{ "sched:sched_waking", IS_WAKING, { "pid", "target_cpu", "prio" }, { "comm" } },
	{ "sched:sched_migrate_task", IS_MIGRATION, { "pid", "dest_cpu" } },
	{ "task:task_newtask", IS_NEW_TASK, { "pid", "clone_flags" }, { "comm" } },
	{ "irq:irq_handler_entry", IS_IRQ_ENTRY, { "irq" }, { "name" } },
	{ "irq:irq_handler_exit", IS_IRQ_EXIT, { "irq", "ret" } },
	{ "irq:softirq_raise", IS_SOFTIRQ_RAISE, { "vec" } },
	{ "irq:softirq_entry", IS_SOFTIRQ_ENTRY, { "vec" } },
	{ "irq:softirq_exit", IS_SOFTIRQ_EXIT, { "vec" } },
	{ "timer:timer_start", IS_TIMER_START, { "timer" } },
	{ "timer:timer_expire_entry", IS_TIMER_EXPIRY, { "timer", "function" } },
	{ "timer:hrtimer_start", IS_TIMER_START, { "hrtimer" } },
	{ "timer:hrtimer_expire_entry", IS_TIMER_EXPIRY, { "hrtimer", "function" } },
	{ "workqueue:workqueue_queue_work", IS_WORK_QUEUED, { "work" } },
	{ "workqueue:workqueue_execute_start", IS_WORK_START, { "work", "function" } },
	{ "workqueue:workqueue_execute_end", IS_WORK_END, { "work" } },
};

struct sched_layout {
	enum sched_kind kind;
	const struct field *numbers[NUMBERS], *names[NAMES];
};

/* An event that was recorded without its fields is like any other. */
static __noinline const struct sched_layout *find_layout(struct sched *sched, model_id format)
{
	struct sched_layout *layout = xcalloc(1, sizeof(*layout));

	*map_at(&sched->layouts, format) = (uintptr_t)layout;
	for (size_t i = 0; i < ARRAY_SIZE(known); i++) {
		if (strcmp(known[i].event, model_event_name(sched->fields->model, format)))
			continue;
		for (size_t j = 0; j < NUMBERS && known[i].numbers[j]; j++)
			layout->numbers[j] = fields_find(sched->fields, format,
							 known[i].numbers[j]);
		for (size_t j = 0; j < NAMES && known[i].names[j]; j++)
			layout->names[j] = fields_find(sched->fields, format, known[i].names[j]);
		layout->kind = *layout->numbers ? known[i].kind : IS_OTHER;
	}
	return layout;
}

static struct field_value name_in(const struct field *field, const struct sample *sample)
{
	struct field_value value;

	return field && field_read(field, sample, &value) && value.is_string ? value :
	       (struct field_value) { .data = (const uint8_t *)"" };
}

uint64_t sched_tid(const struct sched *sched, model_id task)
{
	return map_get(&sched->initial_tids, task) ?: model_task(sched->fields->model, task)->tid;
}

void sched_read(struct sched *sched, const struct sample *sample, struct sched_event *event)
{
	const struct sched_layout *layout = (const struct sched_layout *)map_get(&sched->layouts,
										 sample->format) ?:
					    find_layout(sched, sample->format);
	const struct field *const *numbers = layout->numbers;
	uint64_t own = model_task(sched->fields->model, sample->task)->tid;
	uint64_t running = map_get(&sched->running, sample->cpu);

	*event = (struct sched_event) {
		.sample = sample,
		.kind = layout->kind,
		.tid = sched_tid(sched, sample->task),
		.subject = field_get(numbers[0], sample),
		.detail = field_get(numbers[1], sample),
		.priority = field_get(numbers[2], sample),
		.next = field_get(numbers[3], sample),
		.next_priority = field_get(numbers[4], sample),
		.name = name_in(layout->names[0], sample),
		.next_name = name_in(layout->names[1], sample),
	};
	if (sched->is_namespaced && running && !sched->lacks_switches)
		event->tid = running - 1;
	if (event->kind != IS_SWITCH && event->kind != IS_ASLEEP)
		return;
	sched->is_namespaced |= own != event->subject;
	if (own && own != event->subject)
		*map_at(&sched->initial_tids, sample->task) = event->subject;
	event->tid = event->subject;
	if (event->kind == IS_ASLEEP)
		return;
	sched->lacks_switches |= running && running - 1 != event->subject;
	*map_at(&sched->running, sample->cpu) = event->next + 1;
}

enum thread_state sched_state_after(const struct sched_event *event, uint64_t throttled_at)
{
	if (event->detail & STATES_ASLEEP)
		return STATE_BLOCKED;
	/* The scheduler may find that there is quota left after all, and let the thread go on. */
	return event->sample->time - throttled_at < THROTTLE_TO_SWITCH ? STATE_THROTTLED :
	       STATE_RUNNABLE;
}

void sched_forget(struct sched *sched)
{
	map_clear(&sched->running);
}

void sched_free(struct sched *sched)
{
	map_free_states(&sched->layouts);
	map_clear(&sched->running);
	map_clear(&sched->initial_tids);
}
