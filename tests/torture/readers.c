// SPDX-License-Identifier: GPL-2.0-only
/* Readers that misbehave, beside one that does not and must not notice. */
#include "tests/torture/torture.h"

static pid_t start_firing(void)
{
	pid_t child = fork();

	while (!child) {
		for (int i = 0; i < 200; i++)
			getppid();
		usleep(2000);
	}
	return child;
}

static void kill_and_wait(pid_t child)
{
	int status;

	kill(child, SIGKILL);
	EXPECT(waitpid(child, &status, 0) == child && WIFSIGNALED(status) &&
	       WTERMSIG(status) == SIGKILL);
}

static void ignore(struct stackring_batch *batch, void *unused)
{
}

static void *map_ring(struct stackring *session, uint32_t cpu)
{
	const struct sr_info *info = stackring_info(session);
	void *ring = mmap(NULL, info->map_size, PROT_READ | PROT_WRITE, MAP_SHARED,
			  stackring_fd(session), cpu * info->map_stride);

	EXPECT(ring != MAP_FAILED);
	return ring;
}

#define RINGS_MAX 4

/* Those of the online CPUs. Returns how many. */
static int map_rings(struct stackring *session, void *rings[RINGS_MAX])
{
	int count = sysconf(_SC_NPROCESSORS_ONLN);

	EXPECT(count <= RINGS_MAX);
	for (int cpu = 0; cpu < count; cpu++)
		rings[cpu] = map_ring(session, cpu);
	return count;
}

static uint64_t count_lost(void *const rings[], int count)
{
	uint64_t lost = 0;

	while (count--)
		lost += ((volatile struct sr_ring_header *)rings[count])->lost[0];
	return lost;
}

/* At any point from its set-up on, and perhaps after being stopped and let go. */
static void killed(void)
{
	pid_t child = fork();

	if (!child) {
		struct stackring *session = trace_getppid();

		while (stackring_wait(session, 1) >= 0)
			stackring_drain(session, ignore, NULL);
		_exit(1);
	}
	for (int i = dice(4); i >= 0; i--) {
		usleep(dice(60000));
		kill(child, i % 2 ? SIGCONT : SIGSTOP);
	}
	kill_and_wait(child);
}

/* The child has no mapping, and its descriptor outlives the parent's. */
static void forked(void)
{
	struct stackring *session = trace_getppid();
	size_t size = stackring_info(session)->map_size;
	void *ring = map_ring(session, 0);
	int status, gate[2];
	pid_t child;

	EXPECT(!pipe(gate));
	child = fork();
	if (!child) {
		close(gate[1]);
		EXPECT(msync(ring, size, MS_ASYNC) && !read(gate[0], &status, 1));
		map_ring(session, 1);
		getppid();
		_exit(stackring_start(session));
	}
	munmap(ring, size);
	stackring_close(session);
	close(gate[0]);
	close(gate[1]);
	EXPECT(waitpid(child, &status, 0) == child && !status);
}

/* The mappings alone keep the session recording. */
static void closed(void)
{
	struct stackring *session = trace_getppid();
	void *rings[RINGS_MAX];
	int count = map_rings(session, rings);
	size_t size = stackring_info(session)->map_size;
	uint64_t lost;

	stackring_close(session);
	lost = count_lost(rings, count);
	for (int i = 0; count_lost(rings, count) == lost; i++)
		EXPECT(getppid() && i < 10000);
	while (count--)
		munmap(rings[count], size);
}

void torture_readers(int rounds)
{
	static void (*const ways[])(void) = { killed, forked, killed, closed };
	pid_t firing = start_firing();
	struct stackring *good = trace_getppid();
	struct tally tally;

	tally_init(&tally, good);
	for (int round = 0; round < rounds; round++) {
		ways[round % COUNT(ways)]();
		EXPECT(stackring_drain(good, tally_batch, &tally) > 0);
	}
	tally_finish(&tally, good);
	kill_and_wait(firing);
}

/* Mostly where it hurts: the positions, and the chunks' words. */
static void scribble(struct stackring *session, unsigned char *ring)
{
	const struct sr_info *info = stackring_info(session);
	size_t at = dice(2) ? info->header_size + dice(info->chunks) * info->chunk_size + dice(4) :
		    dice(4) ? dice(info->map_size) : dice(128);

	for (int count = dice(8) ? 1 : dice(256); count-- && at < info->map_size; at++)
		ring[at] = dice(256);
}

/* Returns whether its rings came to a stop. */
static bool scribble_on_one(struct stackring *good, struct tally *tally)
{
	struct stackring *bad = trace_getppid();
	void *rings[RINGS_MAX];
	int count = map_rings(bad, rings);
	uint64_t total[SR_STATS], before = taken(good);
	pid_t child = start_firing();
	bool stopped;

	for (int i = 0; i < 100 && add_up(bad, total) < count; i++) {
		for (int j = 0; j < 20; j++)
			getppid();
		scribble(bad, rings[dice(count)]);
		if (dice(2))
			stackring_drain(bad, ignore, NULL);
		EXPECT(stackring_drain(good, tally_batch, tally) >= 0);
	}
	kill_and_wait(child);
	/* Whatever became of them, the kernel has counted every one. */
	EXPECT(taken(bad) == taken(good) - before);
	stopped = add_up(bad, total);
	while (count--)
		munmap(rings[count], stackring_info(bad)->map_size);
	stackring_close(bad);
	return stopped;
}

void torture_scribble(int rounds)
{
	struct stackring *good = trace_getppid();
	struct tally tally;
	int stopped = 0;

	tally_init(&tally, good);
	for (int round = 0; round < rounds; round++)
		stopped += scribble_on_one(good, &tally);
	printf("%d of %d sessions had a ring stopped; the one beside them read %lu events\n",
	       stopped, rounds, tally.events);
	EXPECT(stopped && tally.events);
	tally_finish(&tally, good);
}
