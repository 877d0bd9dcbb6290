// SPDX-License-Identifier: GPL-2.0-only
#include <poll.h>

#include "tools/trace/capture.h"

#define DEFAULT_DELAY	(500 * NS_PER_MS)	/* a virtual CPU can stall for a long time */
#define DRAINS_PER_DELAY 5
#define QUEUE_MAX	(64U << 20)
#define EVENTS_PER_STEP	4096

int checked(int result)
{
	if (result < 0)
		die("%s", stackring_error());
	return result;
}

uint64_t count_dropped(const uint64_t stats[SR_STATS])
{
	return stats[SR_STAT_DROPPED_FULL] + stats[SR_STAT_DROPPED_NESTED] +
	       stats[SR_STAT_DROPPED_OVERSIZE] + stats[SR_STAT_DROPPED_STOPPED];
}

void capture_init(struct capture *capture, struct model *model)
{
	*capture = (struct capture) { .model = model, .delay = DEFAULT_DELAY };
	sideband_init(&capture->sideband);
}

void capture_connect(struct capture *capture, struct stackring *session)
{
	const struct sr_info *info = stackring_info(session);

	capture->session = session;
	capture->accounted = xcalloc(info->cpus, sizeof(*capture->accounted));
	capture->user_counts = xcalloc(info->cpus, sizeof(*capture->user_counts));
	capture->resolver = (struct resolver) { .session = session, .model = capture->model };
	capture->drained_at = now_ns();
	order_init(&capture->order, info->cpus, info->writers);
	sources_load(&capture->sources, session);
}

void capture_follow(struct capture *capture, int pid, uint32_t flags)
{
	const struct sr_info *info = stackring_info(capture->session);

	if (pid)
		checked(stackring_follow(capture->session, pid, flags));
	if (!(info->flags & SR_CONFIG_USER_STACKS))
		return;
	if (!capture->sideband.cpus.count)
		sideband_listen(&capture->sideband, info);
	processes_scan(&capture->sideband.processes, pid);
}

void capture_name_sources(struct capture *capture)
{
	vector_for_each(source, &capture->sources.numbered)
		source_format(source, capture->model);
}

static void deliver_gap(struct capture *capture, uint32_t cpu, uint64_t time, uint64_t lost)
{
	capture->accounted[cpu] += lost;
	capture->deliver(&(struct sample) { .time = time, .cpu = cpu, .lost = lost },
			 capture->argument);
}

static void deliver_event(struct capture *capture, const struct stackring_event *event,
			  struct source *source)
{
	struct processes *processes = &capture->sideband.processes;
	struct resolver *resolver = &capture->resolver;
	struct sample sample = {
		.time = event->time,
		.cpu = event->cpu,
		.context = event->context,
		.bystander = event->flags & SR_EVENT_BYSTANDER,
		.format = source_format(source, capture->model),
		.task = resolve_task(resolver, event->task),
		.kernel = resolve_kernel_stack(resolver, event->kernel, event->time),
		.fields = event->fields,
		.fields_size = event->fields_size,
	};

	if (event->user || event->copy) {
		processes_advance(processes, event->time);
		sample.user = resolve_user_stack(resolver, event,
						 processes_find(processes, event->task->local_pid),
						 &capture->user_counts[event->cpu]);
	}
	vector_for_each(offset, &source->pointers) {
		uint64_t value;

		if (*offset + sizeof(value) > event->fields_size)
			break;
		memcpy(&value, (const char *)event->fields + *offset, sizeof(value));
		resolve_pointer(resolver, value, event->time);
	}
	capture->accounted[event->cpu]++;
	capture->deliver(&sample, capture->argument);
}

/* Delivers up to @count events from before @time. Returns whether it got that far. */
static bool deliver_until(struct capture *capture, uint64_t time, uint64_t count)
{
	const struct stackring_event *event;

	for (; (event = order_peek(&capture->order)) && event->time < time; count--) {
		struct source *source = sources_find(&capture->sources, event->source);

		if (!count)
			return false;
		if (event->time >= capture->since && event->lost)
			deliver_gap(capture, event->cpu, event->time, event->lost);
		else if (event->time >= capture->since && source)
			deliver_event(capture, event, source);
		order_pop(&capture->order);
	}
	return true;
}

void capture_deliver_all(struct capture *capture)
{
	deliver_until(capture, UINT64_MAX, UINT64_MAX);
}

static void take_batch(struct stackring_batch *batch, void *argument)
{
	struct capture *capture = argument;

	if (stackring_info(capture->session)->flags & SR_CONFIG_USER_RULES)
		tutor_collect(&capture->tutor, *batch);
	order_add(batch, &capture->order);
}

/* Rings first: then every mapping that their events ran in has been heard of. */
static void drain(struct capture *capture)
{
	capture->drained_at = now_ns();
	checked(stackring_drain(capture->session, take_batch, capture));
	sideband_update(&capture->sideband, stackring_info(capture->session));
	tutor_answer(&capture->tutor, capture->session, &capture->sideband.processes);
}

void capture_take_history(struct capture *capture, uint64_t since)
{
	checked(stackring_snapshot(capture->session, order_add, &capture->order, &capture->since));
	if (since > capture->since)
		capture->since = since;
}

bool capture_step(struct capture *capture, int fd, uint64_t deadline)
{
	/* With the queue full, the rings are left to fill, and to count what they drop. */
	bool full = capture->order.bytes > QUEUE_MAX;
	uint64_t settled = capture->drained_at - capture->delay;
	uint64_t due = capture->drained_at + capture->delay / DRAINS_PER_DELAY, now;
	struct pollfd fds[] = {
		{ .fd = stackring_fd(capture->session), .events = POLLIN | POLLPRI },
		{ .fd = capture->sideband.poll_fd, .events = POLLIN },
		{ .fd = fd, .events = POLLIN },
	};
	int timeout = 0;

	if (capture->heard) {
		fds[1].fd = -1;
		deadline = now_ns() + SIDEBAND_PAUSE;
	}
	if (deliver_until(capture, full ? UINT64_MAX : settled, EVENTS_PER_STEP)) {
		processes_forget(&capture->sideband.processes, settled);
		now = now_ns();
		deadline = deadline < due ? deadline : due;
		timeout = deadline > now ? (deadline - now + NS_PER_MS - 1) / NS_PER_MS : 0;
	}
	poll(fds, ARRAY_SIZE(fds), timeout);
	capture->heard = fds[1].revents;

	if (!full && (fds[0].revents || now_ns() >= due))
		drain(capture);
	else
		sideband_drain(&capture->sideband);
	return fds[2].revents;
}

void capture_stop(struct capture *capture)
{
	uint64_t stats[SR_STATS];

	checked(stackring_stop(capture->session));
	drain(capture);
	capture_deliver_all(capture);

	/* What a stopped ring or a malformed chunk kept from us is lost too. */
	for (uint32_t cpu = 0; cpu < stackring_info(capture->session)->cpus; cpu++) {
		uint64_t seen = capture->accounted[cpu], taken;

		if (stackring_stats(capture->session, cpu, stats, SR_STATS) < 0)
			continue;
		taken = stats[SR_STAT_RECORDS] + count_dropped(stats);
		if (taken > seen)
			deliver_gap(capture, cpu, now_ns(), taken - seen);
	}
}

/* Closes the session. What is known of processes stays. */
void capture_disconnect(struct capture *capture)
{
	if (!capture->session)
		return;
	sources_free(&capture->sources);
	free(capture->accounted);
	free(capture->user_counts);
	order_free(&capture->order);
	resolver_free(&capture->resolver);
	stackring_close(capture->session);
	capture->session = NULL;
}

void capture_free(struct capture *capture)
{
	capture_disconnect(capture);
	sideband_free(&capture->sideband);
	tutor_free(&capture->tutor);
}
