// SPDX-License-Identifier: GPL-2.0-only
/*
 * Gives the kernel rules that no recorder would.
 *
 *	rules refused		malformed ones, and too many
 *	rules random		seeded ones, for the code that then fires events
 *	rules wrong NAME	one that ends every stack at getppid, to that session
 */
#include <err.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tools/lib/stackring.h"

#define EXPECT(condition) do {							\
	if (!(condition))							\
		errx(1, "line %d: %s; %s", __LINE__, #condition, stackring_error());	\
} while (0)

static struct sr_user_rule rules[SR_WINDOW];
static struct stackring *session;

static void open_session(uint32_t flags)
{
	const struct sr_config config = {
		.size = sizeof(config),
		.flags = SR_CONFIG_USER_STACKS | SR_CONFIG_OWN_EVENTS | flags,
	};

	stackring_close(session);
	EXPECT(!stackring_open(&session, &config));
}

static int give(uint64_t place, uint32_t count, uint32_t flags)
{
	return stackring_add_rules(session, &(struct sr_rules) {
		sizeof(struct sr_rules), .flags = flags, .place = place, .rules = (uintptr_t)rules,
						  .count = count
	});
}

static void refused(void)
{
	uint64_t place, windows = 1;

	open_session(0);
	EXPECT(give(SR_WINDOW, 1, 0) == -ENODATA);
	EXPECT(stackring_forget(session, getpid()) == -ENODATA);
	open_session(SR_CONFIG_USER_RULES);
	EXPECT(!stackring_forget(session, getpid()) && stackring_forget(session, -1) == -ESRCH);
	EXPECT(stackring_info(session)->rules_memory == SR_RULES_MEMORY);
	EXPECT(stackring_place(session, NULL, &place) == -EFAULT);
	EXPECT(give(0, 1, 0) == -EINVAL && give(SR_WINDOW + 1, 1, 0) == -EINVAL);
	EXPECT(give(SR_WINDOW, 0, 0) == -EINVAL && give(SR_WINDOW, SR_WINDOW + 1, 0) == -EINVAL);
	EXPECT(give(SR_WINDOW, 1, 2) == -EINVAL);
	rules[1].from = SR_WINDOW;
	EXPECT(give(SR_WINDOW, 2, 0) == -EINVAL);
	rules[0] = (struct sr_user_rule) { .from = 1 };
	EXPECT(give(SR_WINDOW, 1, 0) == -EINVAL);
	rules[0] = (struct sr_user_rule) { .kind = SR_USER_KINDS };
	EXPECT(give(SR_WINDOW, 1, 0) == -EINVAL);

	/* Three windows, of which only the last has one rule. */
	memcpy(rules, (struct sr_user_rule[]) { { 0 }, { 5 }, { 0 }, { 7 }, { 0 } },
	       5 * sizeof(*rules));
	EXPECT(!give(2 * SR_WINDOW, 1, 0) && !give(SR_WINDOW, 5, 0) &&
	       give(SR_WINDOW, 5, 0) == -EEXIST);
	EXPECT(give(3 * SR_WINDOW, 1, 0) == -EEXIST && !give(4 * SR_WINDOW, 1, 0));
	open_session(SR_CONFIG_USER_RULES);

	for (int i = 0; i < SR_WINDOW; i++)
		rules[i] = (struct sr_user_rule) { .from = i };
	while (!give(windows * SR_WINDOW, SR_WINDOW, 0))
		EXPECT(windows++ * sizeof(rules) < SR_RULES_MEMORY);
	EXPECT(windows * sizeof(rules) >= SR_RULES_MEMORY / 2);
	EXPECT(give(SR_WINDOW, 1, 0) == -EEXIST && give(windows * SR_WINDOW, 1, 0) == -ENOSPC);
	EXPECT(!give(SR_WINDOW, SR_WINDOW, SR_RULES_AFRESH) && !give(2 * SR_WINDOW, SR_WINDOW, 0));
}

static void ignore(struct stackring_batch *batch, void *unused)
{
}

/* With code addresses all over the stack, so that a bad step still lands somewhere. */
static void fire(void)
{
	void *volatile decoys[256];

	for (int i = 0; i < 256; i++)
		decoys[i] = random() % 4 ? (char *)fire + random() % 512 :
			    (char *)&decoys[random() % 256];
	getppid();
}

static void give_random(uint64_t place)
{
	for (int i = 0; i < SR_WINDOW; i++)
		rules[i] = (struct sr_user_rule) {
			.from = i,
			.kind = random() % 2 ? SR_USER_SP : random() % SR_USER_KINDS,
			.saved = random(),
			.offset = random() % 8 ? random() % 8 * 8 : random() * 2 + 1,
		};
	give(place, SR_WINDOW, 0);
}

static void try_random(void)
{
	uint64_t stats[SR_STATS], replayed = 0, records = 0;
	struct sr_wanted wanted = { .size = sizeof(wanted) };

	for (int seed = 0; seed < 8; seed++) {
		srandom(seed);
		open_session(SR_CONFIG_USER_RULES | SR_CONFIG_USER_COPIES);
		EXPECT(stackring_add_event(session, "raw_syscalls", "sys_enter",
					   SR_ADD_NO_FIELDS) >= 0);
		EXPECT(!stackring_start(session));
		for (int round = 0; round < 200; round++) {
			fire();
			EXPECT(!stackring_wanted(session, &wanted));
			for (int i = 0; i < SR_WANTED_MAX; i++) {
				if (wanted.places[i])
					give_random(wanted.places[i]);
			}
			stackring_drain(session, ignore, NULL);
		}
		for (uint32_t cpu = 0; !stackring_stats(session, cpu, stats, SR_STATS); cpu++) {
			replayed += stats[SR_STAT_USER_REPLAYED];
			records += stats[SR_STAT_RECORDS];
		}
	}
	EXPECT(records >= 8 * 200 && replayed >= records / 2);
}

static void wrong(const char *name)
{
	uint64_t place;

	EXPECT(!stackring_attach(&session, name) &&
	       !stackring_place(session, (char *)getppid + 6, &place));
	rules[0].kind = SR_USER_END;
	EXPECT(!give(place - place % SR_WINDOW, 1, SR_RULES_AFRESH));
	getppid();
}

int main(int argc, char **argv)
{
	if (argc == 2 && !strcmp(argv[1], "refused"))
		refused();
	else if (argc == 2 && !strcmp(argv[1], "random"))
		try_random();
	else if (argc == 3)
		wrong(argv[2]);
	else
		errx(2, "usage: rules refused | random | wrong NAME");
	return 0;
}
