// SPDX-License-Identifier: GPL-2.0-only
/*
 * A wait for a CPU is begun by the waker's event, and ended by that of the thread which leaves the
 * CPU. Neither is the waiter's. Only the waiter's own switch out tells who it is, and whether it is
 * one of the chosen tasks. So if there has been none yet, its wait is kept until the next.
 */
#include "tools/analysis/pairs/pairer.h"

struct waiter {
	struct sample left;		/* its last switch out, without fields; or all zeroes */
	struct pair *wait;		/* that has ended since, or NULL */
	struct pair *end;		/* has a copy of that wait's end, as its begin */
};

static struct waiter *waiter_of(struct pairer *pairer, uint64_t tid)
{
	return map_state(&pairer->waiters, tid, sizeof(struct waiter));
}

/* @task is 0 for a thread that was not chosen. */
static void settle(struct pairer *pairer, struct waiter *waiter, model_id task,
		   enum pair_outcome outcome)
{
	if (!waiter->wait)
		return;
	waiter->wait->begin.task = task;
	if (task)
		pair_finish(pairer, waiter->wait, &waiter->end->begin, outcome);
	else
		pair_free(waiter->wait);
	pair_free(waiter->end);
	waiter->wait = NULL;
}

/* Returns a task with what the switch to it tells, which does not include its process. */
static model_id task_switched_to(struct fields *fields, const struct sample *event, uint64_t tid)
{
	const struct field *comm = fields_find(fields, event->format, "next_comm");
	struct field_value name = { 0 };

	if (comm && !field_read(comm, event, &name))
		name.count = 0;
	return MODEL_ADD(fields->model, KIND_TASK, task, tid, tid,
			 model_add(fields->model, KIND_STRING, name.data, name.count));
}

/*
 * For a waiter that will not leave its CPU under this id. A wakeup by a bystander was recorded only
 * because it woke a chosen thread; any other wait gets @outcome.
 */
static void settle_unknown(struct pairer *pairer, struct waiter *waiter, uint64_t tid,
			   enum pair_outcome outcome)
{
	const struct input *input = pairer->pairing->input;

	if (!waiter->wait)
		return;
	if (waiter->wait->begin.bystander || input->coverage.at[pairer->recording].has_all_tasks)
		outcome = PAIR_ENDED;
	settle(pairer, waiter, task_switched_to(input->fields, &waiter->end->begin, tid), outcome);
}

void run_queue_switch_out(struct pairer *pairer, const struct sample *event, uint64_t tid,
			  uint64_t state)
{
	struct waiter *waiter = waiter_of(pairer, tid);

	settle(pairer, waiter, event->bystander ? 0 : event->task, PAIR_ENDED);
	waiter->left = *event;
	waiter->left.fields_size = 0;
	if (state & STATES_GONE || event->bystander) {
		free(waiter);
		*map_at(&pairer->waiters, tid) = 0;
	}
}

void run_queue_end(struct pairer *pairer, struct pair *pair, const struct sample *end, uint64_t tid)
{
	struct waiter *waiter = waiter_of(pairer, tid);

	/* A new thread may have the id that another gave up in exec(). */
	if (pair->part->role == SR_ROLE_BEGIN && !pair->part->state) {
		settle_unknown(pairer, waiter, tid, PAIR_ABANDONED);
		waiter->left = (struct sample) { 0 };
	}
	/* It counts for the CPU that it waited for. */
	pair->begin.cpu = end->cpu;
	pair->begin.kernel = waiter->left.kernel;
	pair->begin.user = waiter->left.user;
	if (waiter->left.task) {
		pair->begin.task = waiter->left.task;
		pair_finish(pairer, pair, end, PAIR_ENDED);
		return;
	}
	settle(pairer, waiter, 0, PAIR_ENDED);
	waiter->wait = pair;
	waiter->end = pair_new(pairer, &(struct role) { .part = pair->part }, end);
}

void run_queue_flush(struct pairer *pairer, enum pair_outcome outcome)
{
	map_for_each(entry, &pairer->waiters)
		settle_unknown(pairer, (struct waiter *)entry->value, entry->key, outcome);
	map_free_states(&pairer->waiters);
}

void run_queue_renew(struct pairer *pairer, struct fields *old)
{
	map_for_each(entry, &pairer->waiters) {
		struct waiter *waiter = (struct waiter *)entry->value;

		sample_renew(pairer, old, &waiter->left);
		if (waiter->wait) {
			sample_renew(pairer, old, &waiter->wait->begin);
			sample_renew(pairer, old, &waiter->end->begin);
		}
	}
}
