// SPDX-License-Identifier: GPL-2.0-only
#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "tools/record/drainer.h"

#define FULL_PAUSE_MS 5

static void take_batch(struct stackring_batch *batch, void *argument)
{
	struct drainer *drainer = argument;

	load_add(&drainer->load, batch, drainer->backlog);
}

/* Only the main thread may end the program, so the first error travels to it in the final load. */
static void note_result(struct drainer *drainer, int result)
{
	if (result < 0 && !drainer->failure)
		drainer->failure = xstrdup(stackring_error());
}

static void pass(struct drainer *drainer, uint64_t now, bool due, bool final)
{
	drainer->load = (struct load) {
		.drained_at = now, .since = drainer->last_pass, .due = due, .final = final
	};
	drainer->last_pass = now;
	note_result(drainer, stackring_drain(drainer->session, take_batch, drainer));
	drainer->load.hotplugs = stackring_info(drainer->session)->hotplugs;
	drainer->load.failure = final ? drainer->failure : NULL;
	queue_put(drainer->out, &drainer->load, true);
}

static void *drain(void *argument)
{
	struct drainer *drainer = argument;
	struct pollfd fds[] = {
		{ .fd = drainer->stop_fd, .events = POLLIN },
		{ .fd = stackring_fd(drainer->session), .events = POLLIN | POLLPRI },
	};
	uint64_t now = now_ns(), due = now + drainer->period;

	/*
	 * A ring can fill in less than a time slice, so this runs in real time if it is allowed to.
	 */
	pthread_setschedparam(pthread_self(), SCHED_FIFO, &(struct sched_param) {
		.sched_priority = 1
	});
	while (!drainer->failure) {
		/*
		 * With the backlog full, the rings are left to fill, and to count what they drop.
		 */
		bool full = *drainer->backlog > BACKLOG_MAX;

		poll(fds, full ? 1 : 2, full ? FULL_PAUSE_MS : ms_until(due, now));
		if (fds[0].revents)
			break;
		now = now_ns();
		if (!full)
			pass(drainer, now, now >= due, false);
		if (!full && now >= due)
			due = now + drainer->period;
	}
	/* The kernel's last totals need room. */
	if (stackring_info(drainer->session)->flags & SR_CONFIG_AGGREGATE)
		pass(drainer, now_ns(), false, false);
	note_result(drainer, stackring_stop(drainer->session));
	pass(drainer, now_ns(), true, true);
	return NULL;
}

void drainer_start(struct drainer *drainer)
{
	drainer->stop_fd = open_eventfd();
	start_thread(&drainer->thread, drain, drainer);
}

void drainer_stop(struct drainer *drainer)
{
	eventfd_write(drainer->stop_fd, 1);
}

void drainer_join(struct drainer *drainer)
{
	pthread_join(drainer->thread, NULL);
	close(drainer->stop_fd);
}
