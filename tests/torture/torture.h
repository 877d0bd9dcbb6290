/* SPDX-License-Identifier: GPL-2.0-only */
/* Abuse of /dev/stackring, for tests/slow/torture.sh. Each way takes a number of rounds. */
#ifndef TESTS_TORTURE_H
#define TESTS_TORTURE_H

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tools/lib/stackring.h"

#define EVERYTHING (SR_CONFIG_KERNEL_STACKS | SR_CONFIG_USER_STACKS | SR_CONFIG_OWN_EVENTS | \
		    SR_CONFIG_USER_RULES | SR_CONFIG_USER_COPIES)

#define EXPECT(condition) do {								\
	if (!(condition))								\
		errx(1, "%s:%d: %s; %s", __FILE__, __LINE__, #condition, stackring_error());	\
} while (0)

#define COUNT(array) (sizeof(array) / sizeof(*(array)))

/* Below @limit; from the seed, and each thread's own. */
uint32_t dice(uint32_t limit);
void seed_dice(uint32_t salt);

/* A started session with a small ring, on getppid calls. */
struct stackring *trace_getppid(void);
/* Over all CPUs. Returns how many rings have stopped. */
int add_up(struct stackring *session, uint64_t total[SR_STATS]);
/* Records and drops. */
uint64_t taken(struct stackring *session);

/* What a reader has seen. */
struct tally {
	struct stackring_decoder *decoder;
	uint64_t events, lost;
};

void tally_init(struct tally *tally, struct stackring *session);
/* A stackring_batch_fn. Every record must decode. */
void tally_batch(struct stackring_batch *batch, void *tally);
/* Stops, drains and closes. What was seen must be exactly what the kernel counted. */
void tally_finish(struct tally *tally, struct stackring *session);

/* @work returns whether it had no error. Returns how often it did have one. */
int fail_in_turn(const char *name, bool (*work)(void), void (*tidy)(void), int stride);

void torture_cycles(int rounds);
void torture_threads(int rounds);
void torture_readers(int rounds);
void torture_scribble(int rounds);
void torture_ioctls(int rounds);
void torture_set_up(int stride);
void torture_load(int stride);

#endif
