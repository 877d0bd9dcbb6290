// SPDX-License-Identifier: GPL-2.0-only
#include <poll.h>

#include "tools/record/copies.h"
#include "tools/record/learner.h"

void learner_init(struct learner *learner, _Atomic size_t *backlog)
{
	*learner = (struct learner) {
		.lock = PTHREAD_MUTEX_INITIALIZER, .jits = JITS_NONE, .backlog = backlog
	};
	sideband_init(&learner->sideband);
}

void learner_hear(struct learner *learner, struct changes *changes)
{
	struct processes *present = &learner->present;
	struct news *news = &learner->sideband.news;

	sideband_update(&learner->sideband, &learner->info, present);
	dsos_supply_pythons(&news->dsos, learner->loader.session);
	changes_sort(&news->changes);
	present->notes_replaced = learner->info.flags & SR_CONFIG_USER_RULES;
	vector_for_each(change, &news->changes) {
		/* It is applied only after the next pass, and stacks would be cut until then. */
		if (present->notes_replaced && processes_would_replace(present, change))
			*map_at(&present->replaced, change->pid) = true;
		vector_push(changes, *change);
		jits_hear(&learner->jits, change);
	}
	jits_poll(&learner->jits, false);
	processes_queue(present, &news->changes);
	*learner->backlog += news->changes.count * sizeof(*news->changes.at);
	news->changes.count = 0;
}

void learner_advance(struct learner *learner, uint64_t time)
{
	processes_expire(&learner->present, time);
	if (!learner->loader.session)
		return;
	map_for_each(entry, &learner->present.replaced)
		stackring_forget(learner->loader.session, entry->key);
	map_clear(&learner->present.replaced);
}

void learner_keep_dsos(struct learner *learner)
{
	processes_keep_dsos(&learner->present);
	vector_for_each(change, &learner->sideband.news.changes)
		dso_keep(change->mapping.dso);
}

/* The rings were drained first, and so every mapping that their events ran in can be heard of. */
static void learn(struct learner *learner, struct load *load)
{
	const struct unwinding how = unwinding_of(learner->loader.session, &learner->info);

	if (load->drained_at)
		learner->info.hotplugs = load->hotplugs;
	/* With the backlog full, perf's buffer is left to fill as the rings are. */
	if (load->drained_at || *learner->backlog <= BACKLOG_MAX)
		learner_hear(learner, &load->changes);
	if (load->drained_at)
		learner->sideband.whole_until = load->drained_at;
	if (load->final)
		jits_poll(&learner->jits, true);
	if (learner->info.flags & SR_CONFIG_USER_RULES)
		copies_unwind(load, &learner->present, &learner->loader, &how);
	/* No further, since later copies are still in the rings. */
	learner_advance(learner, load->drained_at);
}

/* For a load, or for news, which then has a pause. Returns whether the drainer has called. */
static bool wait_for_work(struct learner *learner, uint64_t *paused_until)
{
	struct pollfd fds[] = {
		{ .fd = learner->in->fd, .events = POLLIN },
		{ .fd = *paused_until ? -1 : learner->sideband.poll_fd, .events = POLLIN },
	};

	poll(fds, ARRAY_SIZE(fds), *paused_until ? ms_until(*paused_until, now_ns()) : -1);
	if (fds[1].revents) {
		*paused_until = now_ns() + SIDEBAND_PAUSE;
	} else if (*paused_until && now_ns() >= *paused_until) {
		sideband_rearm(&learner->sideband);
		*paused_until = 0;
	}
	return fds[0].revents;
}

static void *keep_learning(void *argument)
{
	struct learner *learner = argument;
	uint64_t paused_until = 0;

	for (bool final = false; !final;) {
		bool called = wait_for_work(learner, &paused_until);
		struct load load;

		pthread_mutex_lock(&learner->lock);
		load = queue_take(learner->in, called);
		final = load.final;
		learn(learner, &load);
		queue_put(learner->out, &load, load.due || *learner->backlog > BACKLOG_HIGH);
		pthread_mutex_unlock(&learner->lock);
	}
	return NULL;
}

void learner_start(struct learner *learner)
{
	start_thread(&learner->thread, keep_learning, learner);
}

void learner_join(struct learner *learner)
{
	pthread_join(learner->thread, NULL);
}

void learner_free(struct learner *learner)
{
	processes_free(&learner->present);
	sideband_free(&learner->sideband);
	jits_free(&learner->jits);
}
