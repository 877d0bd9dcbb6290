// SPDX-License-Identifier: GPL-2.0-only
/* Loading and unloading the module, which comes on standard input. */
#include <sys/syscall.h>

#include "tests/torture/torture.h"

static bool load_with(const char *parameters)
{
	static char image[4 << 20];
	static ssize_t size;

	size = size ?: read(STDIN_FILENO, image, sizeof(image));
	return !syscall(SYS_init_module, image, size, parameters);
}

static bool load(void)
{
	return load_with("events=sched:sched_process_exit history=64K");
}

static void unload(void)
{
	EXPECT(!syscall(SYS_delete_module, "stackring", 0) || errno == ENOENT);
	EXPECT(access(SR_DEVICE, F_OK) && access(SR_DEVICE "-boot", F_OK));
}

void torture_load(int stride)
{
	EXPECT(fail_in_turn("loading", load, unload, stride));
}

void torture_cycles(int rounds)
{
	struct stackring *session;
	struct tally tally;

	for (int round = 0; round < rounds; round++) {
		EXPECT(dice(4) ? load_with(dice(4) ? "" : "replay=0") : load());
		session = trace_getppid();
		EXPECT(stackring_add_event(session, "kmem", "kmalloc",
					   dice(2) ? SR_ADD_NO_FIELDS : 0) > 0);
		tally_init(&tally, session);
		for (int i = 0; i < 100; i++)
			getppid();
		tally_finish(&tally, session);
		EXPECT(tally.events + tally.lost >= 100);
		unload();
	}
	printf("%d cycles\n", rounds);
}
