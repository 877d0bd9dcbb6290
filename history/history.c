// SPDX-License-Identifier: GPL-2.0-only
#include <linux/vmalloc.h>

#include "history/drain.h"

/* Afterwards, every event published before the call can be read from the store. */
void sr_history_flush(struct sr_history *history)
{
	unsigned int index;

	sr_session_flush(history->session);
	for_each_possible_cpu(index) {
		struct sr_cpu *cpu = sr_cpu_find(history->session, index);

		if (cpu)
			sr_drain_flush(sr_drain_of(cpu));
	}
	sr_store_wait_published(&history->store);
}

int sr_history_read(struct sr_history *history, struct sr_history_read *request)
{
	struct iovec buffer = {
		u64_to_user_ptr(request->buffer), min_t(u64, request->length, SZ_1G)
	};
	struct sr_store *store = request->flags & SR_READ_JOURNAL ? &history->journal :
				 &history->store;
	u64 index, since = request->flags & SR_READ_SINCE ? request->since : 0;
	struct sr_store_view view;
	struct iov_iter to;
	int err;

	if (request->flags & ~(SR_READ_FLUSH | SR_READ_SINCE | SR_READ_JOURNAL) ||
	    (since && request->index))
		return -EINVAL;
	if (!access_ok(buffer.iov_base, buffer.iov_len))
		return -EFAULT;
	if (request->flags & SR_READ_FLUSH)
		sr_history_flush(history);

	sr_store_view(store, since, &view);
	if (request->index > view.end)
		return -EINVAL;
	/* Below the floor is of use only to a reader who was there before it rose. */
	index = request->index ?: view.first;
	request->length = min_t(u64, buffer.iov_len, view.end - index);
	iov_iter_init(&to, READ, &buffer, 1, request->length);
	err = sr_store_peek(store, index, request->length, &to);
	if (err == -ESTALE) {
		sr_store_view(store, since, &view);
		request->length = 0;
		index = view.first;
	} else if (err) {
		return err;
	}

	request->recycled = index - request->index;
	request->index = index + request->length;
	request->end = view.end;
	request->since = view.since;
	request->floor = view.floor;
	request->reserved = 0;
	request->before = view.before;
	return 0;
}

void sr_history_status(struct sr_history *history, struct sr_history_status *status)
{
	struct sr_store_view view;

	sr_history_flush(history);
	sr_store_view(&history->store, 0, &view);
	*status = (struct sr_history_status) {
		.epoch = view.epoch,
		.limit = history->store.slots * SR_BLOCK,
		.max_age = history->store.max_age,
		.memory = view.memory,
		.first = view.first,
		.end = view.end,
		.since = view.since,
		.frozen = view.frozen_time,
		.pushed = view.pushed,
		.recycled = view.recycled,
		.failed = view.failed,
		.cleared = view.cleared,
		.short_of_memory = view.short_time,
		.given_back = view.given_back,
		.handovers = view.handovers,
	};
}

void sr_history_clear(struct sr_history *history)
{
	unsigned int index;

	sr_history_flush(history);
	sr_store_clear(&history->store);
	/* The gap after a frozen history goes with that history. */
	for_each_possible_cpu(index) {
		struct sr_cpu *cpu = sr_cpu_find(history->session, index);

		if (cpu)
			sr_drain_forget_gaps(sr_drain_of(cpu));
	}
}

void sr_history_resume(struct sr_history *history)
{
	sr_history_flush(history);
	sr_store_freeze(&history->store, false);
}

static void sr_history_gather(struct work_struct *work)
{
	sr_history_flush(container_of(work, struct sr_history, gathering));
}

static void sr_history_age_later(struct sr_history *history)
{
	queue_delayed_work(sr_unbound_wq, &history->ageing,
			   nsecs_to_jiffies(history->store.max_age / 16) + 1);
}

static void sr_history_age(struct work_struct *work)
{
	struct sr_history *history = container_of(work, struct sr_history, ageing.work);

	sr_history_flush(history);
	sr_store_expire(&history->store);
	sr_history_age_later(history);
}

static int sr_history_create(struct sr_session *session, const struct sr_config *config)
{
	const struct sr_geometry *geometry = &session->geometry;
	struct sr_history *history;
	int err;

	history = __vmalloc(struct_size(history, drains, nr_cpu_ids),
			    GFP_KERNEL | __GFP_ZERO | __GFP_NOWARN);
	if (!history)
		return -ENOMEM;
	history->session = session;
	INIT_DELAYED_WORK(&history->ageing, sr_history_age);
	INIT_WORK(&history->gathering, sr_history_gather);
	INIT_LIST_HEAD(&history->reclaimable);
	sr_push_init(&history->journal_push);
	session->history = history;
	session->epoch = &history->store.epoch;
	session->frozen = &history->store.frozen;
	atomic_set(&session->readers, 1);

	/* Both stores are initialised even if one fails, since both will be destroyed. */
	err = sr_store_init(&history->journal, SR_JOURNAL_SIZE, 0, 2 * SR_NOTE_MAX);
	err = sr_store_init(&history->store, config->history, config->max_age, 2UL *
			    geometry->wake_at * geometry->chunk_size * num_online_cpus()) ?: err;
	if (err)
		return err;
	sr_reclaim_add(history);
	if (config->max_age)
		sr_history_age_later(history);
	return 0;
}

static enum sr_reader_state sr_history_state(const struct sr_session *session)
{
	return SR_READER_KERNEL;
}

static void sr_history_keep(struct sr_session *session)
{
	sr_session_info(session, &session->history->info);
	sr_anchor_add(session->history);
}

static void sr_history_end(struct sr_session *session)
{
	sr_anchor_remove(session->history);
}

/* No event or ioctl can come any more. */
static void sr_history_destroy(struct sr_session *session)
{
	struct sr_history *history = session->history;

	if (!history)
		return;
	sr_reclaim_remove(history);
	/*
	 * A drain queues the gathering work only for a freeze, or in a running session. The grace
	 * period outlasts any drain that has seen either.
	 */
	atomic_set(&session->freeze_wanted, 0);
	synchronize_rcu();
	cancel_delayed_work_sync(&history->ageing);
	cancel_work_sync(&history->gathering);

	for (unsigned int index = 0; index < nr_cpu_ids; index++)
		sr_drain_destroy(history->drains[index]);
	sr_store_destroy(&history->store);
	sr_store_destroy(&history->journal);
	vfree(history->notes);
	vfree(history);
}

const struct sr_consumer sr_history_consumer = {
	.wake = sr_drain_run,
	.state = sr_history_state,
	.create = sr_history_create,
	.add_cpu = sr_drain_create,
	.keep = sr_history_keep,
	.note = sr_notes_add,
	.stats = sr_drain_stats,
	.end = sr_history_end,
	.destroy = sr_history_destroy,
};
