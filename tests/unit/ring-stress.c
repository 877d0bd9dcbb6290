// SPDX-License-Identifier: GPL-2.0-only
/*
 * The real ring code, with a reader on another core, and writers that interrupt
 * one another through signals: from a timer, and at seeded swaps.
 *
 *	ring-stress RECORDS SEED
 */
#include <err.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/time.h>

static void maybe_interrupt(void);

#define sr_before_swap() maybe_interrupt()
#include "ringbuf/reader.c"
#include "ringbuf/stream.c"
#include "ringbuf/writer.c"
#include "tests/unit/ring.h"

#define LONGEST 16384
#define relaxed_add(p, v) __atomic_fetch_add(p, v, __ATOMIC_RELAXED)

static struct host_ring ring;
static u64 seed;
static bool done;
static u64 passes;

/* The writers' thread. */
static __thread bool is_writer;
static u32 depth;
static u64 attempts[WRITERS + 1], swaps;

/* The reader's. */
static u64 next_number[WRITERS], delivered[WRITERS], spanning;

static u64 mix(u64 x)
{
	x = (x ^ seed ^ x >> 31) * 0x9e3779b97f4a7c15ULL;
	return x ^ x >> 29;
}

/* A message is its number, and then words that follow from that and its writer. */
static u32 words_of(u32 writer, u64 number)
{
	u64 dice = mix(number * WRITERS + writer);
	u32 longest = min(sr_ring_max_message(&ring.readers_view) + 64, LONGEST);

	return 2 + (dice >> 10) % (dice % 1024 ? 8 : longest / sizeof(u64) - 2);
}

static u64 word_of(u32 writer, u64 number, u32 index)
{
	return index ? (number * WRITERS + writer) * 0x100000001b3ULL + index : number;
}

static void write_one(u32 level)
{
	struct sr_writer *writer = &ring.writers[level];
	u64 number = attempts[level]++, message[LONGEST / sizeof(u64)], tag = number >> 12;
	u32 words = words_of(level, number), rest = (words - 1) * sizeof(u64);
	const struct sr_part parts[] = { { message, sizeof(u64) }, { message + 1, rest } };
	enum sr_write_result result;

	for (u32 i = 0; i < words; i++)
		message[i] = word_of(level, number, i);
	if (sr_writer_append(writer, tag, message, sizeof(u64), message + 1, rest))
		return;
	result = sr_writer_write(writer, tag, parts, 2);
	if (result != SR_WRITE_DONE)
		sr_writer_drop(writer, result);
}

static void mask_signal(int how, int signal)
{
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, signal);
	pthread_sigmask(how, &set, NULL);
}

static void event(int signal)
{
	u32 level = relaxed_add(&depth, 1);

	/* ThreadSanitizer runs handlers with every signal blocked. */
	if (signal)
		mask_signal(SIG_UNBLOCK, SIGUSR1);
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	if (level < WRITERS) {
		write_one(level);
	} else {
		relaxed_add(&attempts[WRITERS], 1);
		sr_ring_drop(&ring.writers_view);
	}
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	relaxed_add(&depth, -1);
}

/* Outlasts one whole pass, however the threads are scheduled. */
static void await_reader(void)
{
	for (u64 before = sr_load(&passes); sr_load(&passes) - before < 2;)
		nanosleep(&(struct timespec) { .tv_nsec = 1000 }, NULL);
}

/*
 * Seldom at the first level, and often once nested. What the run has to show is
 * also forced now and then: a fifth level, and a reader who takes an open chunk.
 */
static void maybe_interrupt(void)
{
	u32 nesting;
	u64 swap;

	if (!is_writer)
		return;
	nesting = sr_load(&depth);
	swap = relaxed_add(&swaps, 1);
	if (swap % 65536 < 4)
		await_reader();
	else if (swap % 65536 < 64 || mix(swap) % (nesting > 1 ? 8 : 256) == 0)
		raise(SIGUSR1);
}

static void check_run(u32 writer, const struct sr_run *run)
{
	const u64 *words = (const u64 *)run->data, *end = words + run->size / sizeof(u64);

	next_number[writer] += run->lost;
	while (words < end) {
		u64 number = next_number[writer]++;
		u32 count = words_of(writer, number);

		if (*words != number || run->tag != number >> 12)
			errx(1, "writer %u: got message %llu, and expected %llu", writer, *words,
			     number);
		for (u32 i = 0; i < count; i++) {
			if (words == end || *words++ != word_of(writer, number, i))
				errx(1, "writer %u: message %llu is torn", writer, number);
		}
		delivered[writer]++;
		spanning += count * sizeof(u64) > sr_ring_payload(&ring.readers_view);
	}
}

/* To the @nth CPU that we may use, if there are that many. */
static void pin(const cpu_set_t *allowed, int nth)
{
	cpu_set_t one;

	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
		CPU_ZERO(&one);
		CPU_SET(cpu, &one);
		if (CPU_ISSET(cpu, allowed) && !nth--)
			sched_setaffinity(0, sizeof(one), &one);
	}
}

static void *read_ring(void *allowed)
{
	pin(allowed, 1);
	for (u64 pass = 0; !sr_load(&done); sr_store(&passes, ++pass)) {
		/* From no pause at all to 130 us: right on the writers' heels, or a lap behind. */
		u64 until = now_ns() + (1 << mix(pass) % 18);

		while (now_ns() < until)
			;
		host_ring_drain(&ring, check_run);
	}
	host_ring_drain(&ring, check_run);
	return NULL;
}

static void write_ring(u64 records)
{
	const struct itimerval often = { { 0, 500 }, { 0, 500 } };
	u64 patience = 0;

	mask_signal(SIG_UNBLOCK, SIGALRM);
	setitimer(ITIMER_REAL, &often, NULL);
	for (u64 i = 0; i < records; i++) {
		/* Some loss is wanted, but a run that loses nearly all shows little. */
		if (sr_occupancy(sr_load(&ring.writers_view.header->positions)) ==
		    ring.writers_view.count && ++patience % 4 == 0)
			await_reader();
		event(0);
	}
	mask_signal(SIG_BLOCK, SIGALRM);
	setitimer(ITIMER_REAL, &(struct itimerval) { 0 }, NULL);
}

static void check_totals(void)
{
	u64 attempted = 0, arrived = 0, lost = 0, rewrites = 0;

	for (u32 i = 0; i <= WRITERS; i++) {
		u64 got = i < WRITERS ? delivered[i] : 0, dropped = sr_reader_lost(&ring.reader, i);

		if (got + dropped != attempts[i])
			errx(1, "writer %u: %llu delivered + %llu lost, of %llu", i, got, dropped,
			     attempts[i]);
		if (!attempts[i])
			errx(1, "writer %u was never reached", i);
		if (i < WRITERS && ring.streams[i].malformed)
			errx(1, "writer %u sent a malformed chunk", i);
		attempted += attempts[i];
		arrived += got;
		lost += dropped;
		rewrites += i < WRITERS ? ring.writers[i].rewrites : 0;
	}
	printf("%u x %u bytes: %llu attempted = %llu delivered + %llu lost; %llu spanning, %llu "
	       "rewrites, %llu skipped\n", ring.readers_view.count, ring.readers_view.chunk_size,
	       attempted, arrived, lost, spanning, rewrites, ring.reader.skipped);
	if (ring.readers_view.header->error || ring.reader.malformed)
		errx(1, "the ring stopped, or had a malformed chunk");
	if (!spanning || !rewrites || arrived < attempted / 4)
		errx(1, "the run did not exercise the protocol");
}

static void run(u32 count, u32 chunk_size, u64 records, cpu_set_t *allowed)
{
	pthread_t reader;

	/* Both kinds of rollover come early. */
	host_ring_init(&ring, count, chunk_size, -1000);
	memset(attempts, 0, sizeof(attempts));
	memset(next_number, 0, sizeof(next_number));
	memset(delivered, 0, sizeof(delivered));
	spanning = 0;
	done = false;

	pthread_create(&reader, NULL, read_ring, allowed);
	write_ring(records);
	sr_store(&done, true);
	pthread_join(reader, NULL);
	check_totals();
	host_ring_free(&ring);
}

int main(int argc, char **argv)
{
	struct sigaction action = { .sa_handler = event, .sa_flags = SA_NODEFER };
	cpu_set_t allowed;

	if (argc != 3)
		errx(2, "usage: ring-stress RECORDS SEED");
	seed = mix(atoll(argv[2]));
	sigaction(SIGUSR1, &action, NULL);
	action.sa_flags = 0;
	sigaction(SIGALRM, &action, NULL);
	mask_signal(SIG_BLOCK, SIGALRM);
	sched_getaffinity(0, sizeof(allowed), &allowed);
	pin(&allowed, 0);
	is_writer = true;

	run(8, 256, atoll(argv[1]) / 5, &allowed);
	run(64, 4096, atoll(argv[1]) - atoll(argv[1]) / 5, &allowed);
	return 0;
}
