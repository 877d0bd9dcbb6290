// SPDX-License-Identifier: GPL-2.0-only
/* usage: torture WAY NUMBER SEED */
#include <linux/filter.h>
#include <sys/socket.h>

#include "tests/torture/torture.h"

static uint32_t seed;
static __thread unsigned int state;

void seed_dice(uint32_t salt)
{
	state = seed * 1000 + salt;
}

uint32_t dice(uint32_t limit)
{
	return rand_r(&state) % limit;
}

struct stackring *trace_getppid(void)
{
	const struct sr_config config = { sizeof(config), EVERYTHING, SR_RING_SIZE_MIN };
	struct stackring *session;

	EXPECT(!stackring_open(&session, &config));
	EXPECT(!stackring_add_event(session, "syscalls", "sys_enter_getppid", 0));
	EXPECT(!stackring_start(session));
	return session;
}

int add_up(struct stackring *session, uint64_t total[SR_STATS])
{
	uint64_t stats[SR_STATS];
	int stopped = 0;

	memset(total, 0, sizeof(stats));
	for (uint32_t cpu = 0; cpu < stackring_info(session)->cpus; cpu++) {
		int result = stackring_stats(session, cpu, stats, SR_STATS);

		stopped += result > 0;
		for (int i = 0; result >= 0 && i < SR_STATS; i++)
			total[i] += stats[i];
	}
	return stopped;
}

uint64_t taken(struct stackring *session)
{
	uint64_t total[SR_STATS];

	add_up(session, total);
	return total[SR_STAT_RECORDS] + total[SR_STAT_DROPPED_FULL] +
	       total[SR_STAT_DROPPED_NESTED] + total[SR_STAT_DROPPED_OVERSIZE] +
	       total[SR_STAT_DROPPED_STOPPED] + total[SR_STAT_DROPPED_HIDDEN];
}

void tally_init(struct tally *tally, struct stackring *session)
{
	*tally = (struct tally) { 0 };
	EXPECT(!stackring_decoder_new(&tally->decoder, stackring_info(session)->cpus,
				      stackring_info(session)->writers));
}

void tally_batch(struct stackring_batch *batch, void *argument)
{
	const struct stackring_event *event;
	struct tally *tally = argument;
	int result;

	while ((result = stackring_decode(tally->decoder, batch, &event))) {
		EXPECT(result == 1);
		tally->events += !event->lost;
		tally->lost += event->lost;
	}
}

void tally_finish(struct tally *tally, struct stackring *session)
{
	uint64_t total[SR_STATS];

	EXPECT(!stackring_stop(session) && stackring_drain(session, tally_batch, tally) >= 0);
	EXPECT(!add_up(session, total) && !total[SR_STAT_CHUNKS_MALFORMED]);
	EXPECT(tally->events == total[SR_STAT_RECORDS] &&
	       tally->events + tally->lost == taken(session));
	stackring_decoder_free(tally->decoder);
	stackring_close(session);
}

/* Keeps the kernel busy in the code that it has compiled for a socket filter. */
static void run_jit_code(int rounds)
{
	struct sock_filter code[256];
	int ends[2];

	for (size_t i = 0; i < COUNT(code); i++)
		code[i] = (struct sock_filter)BPF_STMT(BPF_LD | BPF_W | BPF_ABS,
						       SKF_AD_OFF + SKF_AD_RANDOM);
	code[COUNT(code) - 1] = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, 0);
	EXPECT(!socketpair(AF_UNIX, SOCK_DGRAM, 0, ends));
	EXPECT(!setsockopt(ends[0], SOL_SOCKET, SO_ATTACH_FILTER,
			   &(struct sock_fprog) { COUNT(code), code }, sizeof(struct sock_fprog)));
	while (rounds--)
		EXPECT(write(ends[1], "", 1) == 1);
}

int main(int argc, char **argv)
{
	static const struct { const char *name; void (*run)(int number); } ways[] = {
		{ "threads", torture_threads }, { "readers", torture_readers },
		{ "scribble", torture_scribble }, { "ioctls", torture_ioctls },
		{ "cycles", torture_cycles },
		{ "set-up", torture_set_up }, { "load", torture_load }, { "jit", run_jit_code },
	};

	for (size_t i = 0; argc == 4 && i < COUNT(ways); i++) {
		if (!strcmp(argv[1], ways[i].name)) {
			seed = atoi(argv[3]);
			seed_dice(0);
			ways[i].run(atoi(argv[2]));
			return 0;
		}
	}
	errx(2, "usage: torture WAY NUMBER SEED");
}
