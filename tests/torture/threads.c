// SPDX-License-Identifier: GPL-2.0-only
/*
 * Threads that start, mark, snapshot, clear and stop the same few sessions, while others read their
 * own.
 */
#include <pthread.h>

#include "tests/torture/torture.h"

#define THREADS 8

static const char *const names[] = { "t0", "t1" };
static int rounds_each, snapshots, recordings;

static void fire(void)
{
	for (int i = dice(300); i >= 0; i--)
		getppid();
}

static void start_history(const char *name)
{
	struct sr_config config = {
		sizeof(config), EVERYTHING, SR_RING_SIZE_MIN, .history = SR_HISTORY_MIN,
		.max_age = dice(2) * SR_AGE_MIN
	};
	struct stackring *session;
	int result;

	strcpy(config.name, name);
	result = stackring_open(&session, &config);
	EXPECT(!result || result == -EEXIST);
	if (result)
		return;
	/* Another thread may have ended it already. */
	result = stackring_add_event(session, "syscalls", "sys_enter_getppid",
				     dice(4) ? 0 : SR_ADD_FREEZE);
	result = result ?: stackring_start(session);
	EXPECT(!result || result == -ENODEV);
	stackring_close(session);
}

static void take_snapshot(struct stackring *session)
{
	struct tally tally;
	uint64_t since;
	int result;

	tally_init(&tally, session);
	result = stackring_snapshot(session, tally_batch, &tally, &since);
	EXPECT(!result || result == -EAGAIN);
	stackring_decoder_free(tally.decoder);
	__atomic_add_fetch(&snapshots, !!tally.events, __ATOMIC_RELAXED);
}

static void use_history(const char *name)
{
	struct stackring *session;

	if (stackring_attach(&session, name)) {
		start_history(name);
		return;
	}
	fire();
	EXPECT(write(stackring_fd(session), "marker", 6) == 6 || errno == ENODEV);
	take_snapshot(session);
	if (!dice(4))
		EXPECT(!(dice(2) ? stackring_history_clear : stackring_history_resume)(session));
	if (!dice(4))
		EXPECT(!stackring_history_end(session));
	take_snapshot(session);
	stackring_close(session);
}

static void record(void)
{
	struct stackring *session = trace_getppid();
	struct tally tally;

	tally_init(&tally, session);
	for (int i = 0; i < 3; i++) {
		fire();
		EXPECT(stackring_drain(session, tally_batch, &tally) >= 0);
	}
	tally_finish(&tally, session);
	__atomic_add_fetch(&recordings, 1, __ATOMIC_RELAXED);
}

static void *work(void *number)
{
	seed_dice((long)number);
	for (int round = 0; round < rounds_each; round++) {
		if (round % 4 == (long)number % 4)
			record();
		else
			use_history(names[dice(COUNT(names))]);
	}
	return NULL;
}

void torture_threads(int rounds)
{
	pthread_t threads[THREADS];
	struct stackring *session;

	rounds_each = rounds;
	for (long i = 0; i < THREADS; i++)
		EXPECT(!pthread_create(&threads[i], NULL, work, (void *)i));
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	for (size_t i = 0; i < COUNT(names); i++) {
		if (!stackring_attach(&session, names[i]))
			EXPECT(!stackring_history_end(session));
	}
	printf("%d threads: %d recordings added up, %d snapshots had events\n", THREADS, recordings,
	       snapshots);
	EXPECT(recordings && snapshots);
}
