// SPDX-License-Identifier: GPL-2.0-only
#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "tools/record/attacher.h"

/* A module's formats are read while it waits, since it may be gone a moment later. */
static void attach(void *argument)
{
	struct attacher *attacher = argument;

	while (evlist_attach_loaded(attacher->evlist))
		sources_load_more(&attacher->fresh, attacher->machine);
}

static void *answer_loads(void *argument)
{
	struct attacher *attacher = argument;
	struct evlist *evlist = attacher->evlist;
	struct pollfd fds[] = {
		{ .fd = attacher->stop_fd, .events = POLLIN },
		{ .fd = stackring_fd(evlist->session), .events = POLLRDBAND },
	};

	while (poll(fds, ARRAY_SIZE(fds), -1) < 0 || !fds[0].revents) {
		pthread_mutex_lock(&attacher->lock);
		if (!attacher->has_failed)
			attacher->has_failed = !run_diverted(attach, attacher, attacher->messages);
		if (attacher->has_failed)
			evlist_give_up(evlist);
		pthread_mutex_unlock(&attacher->lock);
	}
	return NULL;
}

void attacher_start(struct attacher *attacher, struct evlist *evlist, struct machine *machine,
		    const struct sources *sources)
{
	*attacher = (struct attacher) {
		.evlist = evlist,
		.machine = machine,
		.stop_fd = open_eventfd(),
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.fresh.first = sources->numbered.count,
	};
	attacher->messages = open_memstream(&attacher->text, &attacher->text_size);
	if (!attacher->messages)
		xmalloc_failed(0);
	start_thread(&attacher->thread, answer_loads, attacher);
}

bool attacher_collect(struct attacher *attacher, struct sources *sources)
{
	char *text = NULL;
	bool has_failed;

	pthread_mutex_lock(&attacher->lock);
	sources_adopt(sources, &attacher->fresh);
	if (ftell(attacher->messages)) {
		text = xstrndup(attacher->text, attacher->text_size);
		rewind(attacher->messages);
	}
	has_failed = attacher->has_failed;
	pthread_mutex_unlock(&attacher->lock);

	if (text) {
		progress(NULL);
		fputs(text, stderr);
	}
	free(text);
	return !has_failed;
}

void attacher_join(struct attacher *attacher)
{
	eventfd_write(attacher->stop_fd, 1);
	pthread_join(attacher->thread, NULL);
	close(attacher->stop_fd);
	fclose(attacher->messages);
	free(attacher->text);
	sources_free(&attacher->fresh);
	attacher->evlist = NULL;
}
