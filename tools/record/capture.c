// SPDX-License-Identifier: GPL-2.0-only
#include <malloc.h>
#include <poll.h>
#include <stdatomic.h>

#include "tools/record/deliver.h"

#define DRAINS_PER_DELAY	5
#define EVENTS_PER_STEP		4096

uint64_t count_dropped(const uint64_t stats[SR_STATS])
{
	return stats[SR_STAT_DROPPED_FULL] + stats[SR_STAT_DROPPED_NESTED] +
	       stats[SR_STAT_DROPPED_OVERSIZE] + stats[SR_STAT_DROPPED_STOPPED] +
	       stats[SR_STAT_DROPPED_HIDDEN];
}

void capture_init(struct capture *capture, struct model *model)
{
	*capture = (struct capture) { .model = model, .kernel = KERNEL_UNREAD };
	learner_init(&capture->learner, &capture->backlog);
}

void capture_open(struct capture *capture, struct machine *machine)
{
	const struct sr_info *info = &machine->info;

	capture->machine = machine;
	capture->session = machine->session;
	capture->accounted = xcalloc(info->cpus, sizeof(*capture->accounted));
	capture->user_counts = xcalloc(info->cpus, sizeof(*capture->user_counts));
	capture->resolver = (struct resolver) {
		.how = unwinding_of(machine->session, info),
		.model = capture->model,
		.jits = &capture->learner.jits,
		.machine = machine,
	};
	capture->learner.info = *info;
	ordered_events_init(&capture->order, info->cpus, info->writers);
	known_events_init(&capture->known);
	sources_load(&capture->sources, machine);
	capture->notes = capture->evlist.notes ? xstrdup(capture->evlist.notes) :
			 machine->ops->notes(machine);
}

void capture_connect(struct capture *capture, struct stackring *session)
{
	capture_open(capture, machine_open_live(session, &capture->kernel,
						&capture->learner.sideband.ksymbols));
}

void capture_follow(struct capture *capture, int pid, uint32_t flags)
{
	if (pid)
		checked(stackring_follow(capture->session, pid, flags));
	capture_learn(capture, pid);
}

void capture_learn(struct capture *capture, int pid)
{
	const struct sr_info *info = stackring_info(capture->session);
	struct sideband *sideband = &capture->learner.sideband;

	if (!sideband->cpus.count && info->flags &
	    (SR_CONFIG_USER_STACKS | SR_CONFIG_KERNEL_STACKS) && !sideband_listen(sideband, info))
		die("cannot watch what processes map, which user stacks need (perf: %s); "
		    "run as root, or use --stacks kernel", strerror(sideband->error));
	if (info->flags & SR_CONFIG_USER_STACKS)
		news_scan(&sideband->news, pid, now_ns());
	dsos_supply_pythons(&sideband->news.dsos, capture->session);
}

struct model capture_retire_model(struct capture *capture)
{
	struct model retired;

	deliver_settle(capture);
	unnamed_tally(&capture->unnamed, capture->model);
	known_events_forget(&capture->known);
	retired = model_retire(capture->model);
	firsts_carry_over(&capture->firsts, capture->model, &retired);
	links_carry_over(&capture->links, capture->model, &retired);
	return retired;
}

void capture_name_sources(struct capture *capture)
{
	vector_for_each(source, &capture->sources.numbered) {
		if (!source->makes_links)
			source_format(sources_outcome(&capture->sources, source), capture->model,
				      0);
	}
}

char *capture_presets(const struct capture *capture)
{
	char *all = sources_presets(&capture->sources);

	for (size_t i = 0; i < capture->evlist.count; i++) {
		const struct preset *preset = capture->evlist.specs[i].preset;

		if (preset && !presets_have(all, preset->name))
			all = reconcat(all, all, preset->name, "\n", NULL);
	}
	return all;
}

static void deliver_sleepers(struct capture *capture)
{
	struct sleepers *sleepers = &capture->sleepers;

	processes_advance(&capture->processes, sleepers->time);
	vector_for_each(sleeper, &sleepers->list) {
		struct sample sample = sleeper_sample(sleepers, sleeper, &capture->resolver,
						      processes_find(&capture->processes,
								     sleeper->task.local_pid));

		sample.format = source_format(&capture->sources.asleep, capture->model,
					      sleeper->state.flags);
		capture->sources.asleep.count++;
		capture->deliver(&sample, capture->argument);
	}
	sleepers_free(sleepers);
}

/* Delivers up to @count events from before @time. Returns whether it got that far. */
static bool deliver_until(struct capture *capture, uint64_t time, uint64_t count)
{
	if (capture->sleepers.list.count && time > capture->sleepers.time)
		deliver_sleepers(capture);
	return deliver_events(capture, time, count);
}

bool capture_deliver(struct capture *capture, uint64_t count)
{
	return deliver_until(capture, UINT64_MAX, count);
}

static void take_load(struct capture *capture, struct load load)
{
	for (struct held *held = load.first, *next; held; held = next) {
		next = held->next;
		ordered_events_add(&capture->order, held);
	}
	processes_queue(&capture->processes, &load.changes);
	capture->backlog -= load.changes.count * sizeof(*load.changes.at);
	free(load.changes.at);
	if (load.drained_at > capture->delay)
		capture->complete_until = load.drained_at - capture->delay;
	capture->is_final |= load.final;
	capture->failure = load.failure ?: capture->failure;
}

void capture_hear(struct capture *capture)
{
	struct load load = { 0 };
	uint64_t now = now_ns();

	learner_hear(&capture->learner, &load.changes);
	learner_advance(&capture->learner, now);
	take_load(capture, load);
}

/* Lets go of the processes and files that only the time before @time needed. */
static void forget(struct capture *capture, uint64_t time)
{
	struct learner *learner = &capture->learner;

	jits_forget(&learner->jits, time);
	if (!processes_expire(&capture->processes, time))
		return;

	pthread_mutex_lock(&learner->lock);
	take_load(capture, queue_take(&capture->learnt, false));
	processes_keep_dsos(&capture->processes);
	learner_keep_dsos(learner);
	dsos_sweep(&learner->sideband.news.dsos, NULL, NULL);
	pthread_mutex_unlock(&learner->lock);
}

void capture_take_batch(struct capture *capture, const struct stackring_batch *batch)
{
	struct load load = { 0 };

	load_add(&load, batch, &capture->backlog);
	take_load(capture, load);
}

void capture_start(struct capture *capture, uint64_t delay)
{
	struct learner *learner = &capture->learner;
	uint64_t started;

	/*
	 * Batches come and go by the megabyte, and memory that was given back has to be faulted in
	 * again.
	 */
	mallopt(M_TOP_PAD, 8 << 20);
	mallopt(M_TRIM_THRESHOLD, BACKLOG_MAX / 4);
	capture->delay = delay;
	queue_init(&capture->drained);
	queue_init(&capture->learnt);
	learner->in = &capture->drained;
	learner->out = &capture->learnt;
	learner->loader.session = capture->session;
	capture->drainer = (struct drainer) {
		.session = capture->session,
		.out = &capture->drained,
		.backlog = &capture->backlog,
		.period = delay / DRAINS_PER_DELAY,
	};

	started = now_ns();
	checked(stackring_start(capture->session));
	drainer_start(&capture->drainer);
	sleepers_confirm(&capture->sleepers, capture->session, started);
	learner_start(learner);
	if (capture->evlist.awaits_modules)
		attacher_start(&capture->attacher, &capture->evlist, capture->machine,
			       &capture->sources);
	capture->has_threads = true;
}

/*
 * The kernel says neither when nor where, so they count as lost on the first CPU, just before
 * @time.
 */
static void deliver_probe_misses(struct capture *capture, uint64_t time)
{
	struct misses misses = sources_count_misses(&capture->sources, capture->machine);
	uint64_t lost = misses.all - capture->probe_misses.all;

	capture->misses_counted_at = time;
	if (misses.all <= capture->probe_misses.all)
		return;
	capture->deliver(&(struct sample) {
		.time = time,
		.lost = lost,
		.missed_until = now_ns(),
		.only_returns = lost == misses.returns - capture->probe_misses.returns,
	}, capture->argument);
	capture->probe_misses = misses;
}

/* If a module's events cannot be attached, the run ends, and keeps what it has. */
static void collect_attached(struct capture *capture)
{
	size_t known = capture->sources.numbered.count;

	if (!attacher_collect(&capture->attacher, &capture->sources))
		capture_stop(capture);
	if (capture->sources.numbered.count != known) {
		known_events_forget(&capture->known);
		capture_name_sources(capture);
	}
}

bool capture_step(struct capture *capture)
{
	struct pollfd learnt = { .fd = capture->learnt.fd, .events = POLLIN };
	uint64_t until;

	poll(&learnt, 1, capture->is_behind || capture->is_final ? 0 : ms_until(capture->delay, 0));
	take_load(capture, queue_take(&capture->learnt, learnt.revents));
	if (capture->attacher.evlist)
		collect_attached(capture);
	until = capture->backlog > BACKLOG_HIGH ? UINT64_MAX : capture->complete_until;
	capture->is_behind = !deliver_until(capture, until, EVENTS_PER_STEP);
	if (!capture->is_behind)
		forget(capture, capture->complete_until);
	if (!capture->is_behind && capture->complete_until - capture->misses_counted_at > NS_PER_S)
		deliver_probe_misses(capture, capture->complete_until);
	return !capture->is_final;
}

void capture_note_end(struct capture *capture)
{
	atomic_compare_exchange_strong(&capture->ended_at, &(uint64_t) { 0 }, now_ns());
}

void capture_stop(struct capture *capture)
{
	capture_note_end(capture);
	drainer_stop(&capture->drainer);
}

void capture_finish(struct capture *capture)
{
	uint64_t stats[SR_STATS];

	capture_stop(capture);
	while (capture_step(capture))
		;
	if (capture->attacher.evlist)
		attacher_join(&capture->attacher);
	capture_deliver(capture, UINT64_MAX);
	deliver_probe_misses(capture, now_ns());

	/* Events that a stopped ring or a malformed chunk kept from us are lost too. */
	for (uint32_t cpu = 0; cpu < stackring_info(capture->session)->cpus; cpu++) {
		uint64_t seen = capture->accounted[cpu], taken;

		if (stackring_stats(capture->session, cpu, stats, SR_STATS) < 0)
			continue;
		taken = stats[SR_STAT_RECORDS] + count_dropped(stats);
		capture->user_counts[cpu].unaccounted = taken > seen ? taken - seen : 0;
		if (taken > seen)
			deliver_gap(capture, cpu, 0, now_ns(), taken - seen);
	}
}

void capture_disconnect(struct capture *capture)
{
	if (!capture->machine)
		return;
	if (capture->has_threads) {
		capture_stop(capture);
		if (capture->attacher.evlist)
			attacher_join(&capture->attacher);
		drainer_join(&capture->drainer);
		learner_join(&capture->learner);
		queue_free(&capture->drained);
		queue_free(&capture->learnt);
		capture->has_threads = false;
	}
	sources_free(&capture->sources);
	evlist_free(&capture->evlist);
	errors_forget(&capture->errors);
	calls_free(&capture->calls);
	firsts_free(&capture->firsts);
	map_clear(&capture->links.causes);
	known_events_free(&capture->known);
	clones_forget(&capture->clones);
	sleepers_free(&capture->sleepers);
	free(capture->notes);
	free(capture->accounted);
	free(capture->user_counts);
	ordered_events_free(&capture->order);
	resolver_free(&capture->resolver);
	unnamed_free(&capture->unnamed);
	capture->unnamed = (struct unnamed) { 0 };
	capture->machine->ops->close(capture->machine);
	capture->machine = NULL;
	capture->session = NULL;
}

void capture_free(struct capture *capture)
{
	capture_disconnect(capture);
	processes_free(&capture->processes);
	learner_free(&capture->learner);
	kernel_free(&capture->kernel);
	map_clear(&capture->hidden_sources);
	free(capture->failure);
}
