// SPDX-License-Identifier: GPL-2.0-only
#include <poll.h>
#include <sys/resource.h>
#include <tracefs.h>

#include "tools/trace/capture.h"
#include "tools/trace/fields.h"

#define DRAIN_INTERVAL	(100 * NS_PER_MS)
/* How long after its time an event may still be published: a virtual CPU can stall. */
#define REORDER_WINDOW	(500 * NS_PER_MS)
#define SIDEBAND_PAUSE	(5 * NS_PER_MS)
#define QUEUE_MAX	(64U << 20)
#define EVENTS_PER_STEP	4096

static int check(int result)
{
	if (result < 0)
		die("%s", stackring_error());
	return result;
}

void capture_open(struct capture *capture, const struct sr_config *config, struct model *model)
{
	const struct sr_info *info;

	*capture = (struct capture) {
		.model = model,
		.user_stacks = config->flags & SR_CONFIG_USER_STACKS,
	};
	check(stackring_open(&capture->session, config));
	info = stackring_info(capture->session);
	capture->counts = xcalloc(info->cpus, sizeof(*capture->counts));
	capture->resolver = (struct resolver) { .session = capture->session, .model = model };
	capture->hotplugs = info->hotplugs;
	order_init(&capture->order, info->cpus, info->writers);
	sideband_init(&capture->sideband, &capture->processes);
}

static void read_layout(struct capture_source *source, const char *system, const char *name)
{
	struct tep_event *event;

	source->layout = tracefs_event_file_read(NULL, system, name, "format", NULL);
	if (!source->layout)
		die("cannot read the format of %s from tracefs: %m", source->name);
	event = layout_parse(source->layout);
	if (!event)
		return;

	for (struct tep_format_field *field = event->format.fields; field; field = field->next) {
		if (field->size != sizeof(uint64_t) || field->offset < SR_FIELDS_OFFSET ||
		    field->flags & TEP_FIELD_IS_ARRAY)
			continue;
		if (layout_prints_symbols(source->layout))
			vector_push(&source->pointers, field->offset - SR_FIELDS_OFFSET);
		if (!source->strings && strstr(field->type, "const char *") &&
		    strstr(source->layout, "%s"))
			source->strings = tracefs_instance_file_read(NULL, "printk_formats", NULL);
	}
	tep_free(event->tep);
}

int capture_add_event(struct capture *capture, const char *system, const char *name, bool fields)
{
	int number = stackring_add_event(capture->session, system, name,
					 fields ? 0 : SR_ADD_NO_FIELDS);
	struct capture_source source = { 0 };

	if (number < 0)
		return number;
	source.name = xasprintf("%s:%s", system, name);
	if (fields)
		read_layout(&source, system, name);
	vector_push(&capture->sources, source);
	return 0;
}

static void listen_for_mappings(struct capture *capture)
{
	const struct sr_info *info = stackring_info(capture->session);

	sideband_listen(&capture->sideband, info->cpus, info->clock);
}

void capture_follow(struct capture *capture, int pid, uint32_t flags)
{
	struct rlimit files;

	if (pid)
		pid = check(stackring_follow(capture->session, pid, flags));
	if (!capture->user_stacks)
		return;
	if (!capture->sideband.cpus.count) {
		/* We hold every file that any process runs. */
		getrlimit(RLIMIT_NOFILE, &files);
		files.rlim_cur = files.rlim_max;
		setrlimit(RLIMIT_NOFILE, &files);
		listen_for_mappings(capture);
	}
	processes_scan(&capture->processes, pid);
}

static model_id source_format(struct capture_source *source, struct model *model)
{
	if (!model_has(model, source->format))
		source->format = MODEL_ADD(model, KIND_FORMAT, format,
					   model_add_string(model, source->name),
					   model_add_string(model, source->layout ?: ""),
					   model_add_string(model, source->strings ?: ""));
	return source->format;
}

void capture_start(struct capture *capture)
{
	/* So that a trace also names the events that never fired. */
	vector_for_each(source, &capture->sources)
		source_format(source, capture->model);
	capture->drained_at = now_ns();
	check(stackring_start(capture->session));
}

static void deliver_gap(struct capture *capture, uint32_t cpu, uint64_t time, uint64_t lost)
{
	capture->counts[cpu].lost += lost;
	capture->deliver(&(struct sample) { .time = time, .cpu = cpu, .lost = lost },
			 capture->argument);
}

static void deliver_event(struct capture *capture, const struct stackring_event *event)
{
	struct capture_source *source = &capture->sources.at[event->source];
	struct resolver *resolver = &capture->resolver;
	struct sample sample = {
		.time = event->time,
		.cpu = event->cpu,
		.context = event->context,
		.format = source_format(source, capture->model),
		.task = resolve_task(resolver, event->task),
		.kernel = resolve_kernel_stack(resolver, event->kernel),
		.fields = event->fields,
		.fields_size = event->fields_size,
	};

	if (event->user) {
		processes_advance(&capture->processes, event->time);
		sample.user = resolve_user_stack(resolver, event->user,
						 processes_find(&capture->processes, event->task->pid));
	}
	vector_for_each(offset, &source->pointers) {
		uint64_t value;

		if (*offset + sizeof(value) > event->fields_size)
			break;
		memcpy(&value, (const char *)event->fields + *offset, sizeof(value));
		resolve_pointer(resolver, value);
	}
	capture->counts[event->cpu].events++;
	capture->deliver(&sample, capture->argument);
}

/* Delivers up to @count events from before @time. Returns whether it got that far. */
static bool deliver_until(struct capture *capture, uint64_t time, uint64_t count)
{
	const struct stackring_event *event;

	for (; (event = order_peek(&capture->order)) && event->time < time; count--) {
		if (!count)
			return false;
		if (event->lost)
			deliver_gap(capture, event->cpu, event->time, event->lost);
		else if (event->source < capture->sources.count)
			deliver_event(capture, event);
		order_pop(&capture->order);
	}
	return true;
}

/* Rings first: then every mapping that their events ran in has been heard of. */
static void drain(struct capture *capture)
{
	uint32_t hotplugs;

	capture->drained_at = now_ns();
	check(stackring_drain(capture->session, order_add, &capture->order));
	sideband_drain(&capture->sideband);

	hotplugs = stackring_info(capture->session)->hotplugs;
	if (capture->user_stacks && hotplugs != capture->hotplugs)
		listen_for_mappings(capture);
	if (capture->user_stacks &&
	    (hotplugs != capture->hotplugs || capture->sideband.lost != capture->sideband_lost))
		processes_scan(&capture->processes, 0);
	capture->hotplugs = hotplugs;
	capture->sideband_lost = capture->sideband.lost;
}

bool capture_step(struct capture *capture, int fd, uint64_t deadline)
{
	/* With the queue full, the rings are left to fill, and to count what they drop. */
	bool full = capture->order.bytes > QUEUE_MAX;
	uint64_t settled = capture->drained_at > REORDER_WINDOW ?
			   capture->drained_at - REORDER_WINDOW : 0;
	uint64_t due = capture->drained_at + DRAIN_INTERVAL, now;
	struct pollfd fds[] = {
		{ .fd = stackring_fd(capture->session), .events = POLLIN | POLLPRI },
		{ .fd = capture->sideband.poll_fd, .events = POLLIN },
		{ .fd = fd, .events = POLLIN },
	};
	int timeout = 0;

	/* An exec maps many files: let one wakeup do for the rest of them. */
	if (capture->heard) {
		fds[1].fd = -1;
		deadline = now_ns() + SIDEBAND_PAUSE;
	}
	if (deliver_until(capture, full ? UINT64_MAX : settled, EVENTS_PER_STEP)) {
		processes_advance(&capture->processes, settled);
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

	check(stackring_stop(capture->session));
	drain(capture);
	deliver_until(capture, UINT64_MAX, UINT64_MAX);

	/* What a stopped ring or a malformed chunk kept from us is lost too. */
	for (uint32_t cpu = 0; cpu < stackring_info(capture->session)->cpus; cpu++) {
		uint64_t seen = capture->counts[cpu].events + capture->counts[cpu].lost, taken;

		if (stackring_stats(capture->session, cpu, stats, SR_STATS) < 0)
			continue;
		taken = stats[SR_STAT_RECORDS];
		for (int cause = SR_STAT_DROPPED_FULL; cause <= SR_STAT_DROPPED_STOPPED; cause++)
			taken += stats[cause];
		if (taken > seen)
			deliver_gap(capture, cpu, now_ns(), taken - seen);
	}
}

void capture_close(struct capture *capture)
{
	vector_for_each(source, &capture->sources) {
		free(source->name);
		free(source->layout);
		free(source->strings);
		free(source->pointers.at);
	}
	free(capture->sources.at);
	free(capture->counts);
	order_free(&capture->order);
	resolver_free(&capture->resolver);
	sideband_free(&capture->sideband);
	processes_free(&capture->processes);
	stackring_close(capture->session);
}
