// SPDX-License-Identifier: GPL-2.0-only
/*
 * Fails the first allocation of some work, then the second, and so on, until none is left to fail.
 */
#include "tests/torture/torture.h"

int fail_in_turn(const char *name, bool (*work)(void), void (*tidy)(void), int stride)
{
	int control = open("/proc/thread-self/fail-nth", O_RDWR), tried = 0, failed = 0;
	char left[16];

	/* So that what fails is not one of our own page faults. */
	EXPECT(control >= 0 && !mlockall(MCL_CURRENT) && work());
	tidy();
	for (int nth = 1 + dice(stride);; nth += stride) {
		bool worked;

		dprintf(control, "%d", nth);
		worked = work();
		EXPECT(pread(control, left, sizeof(left), 0) > 0 && write(control, "0", 1) == 1);
		tidy();
		if (*left != '0') {
			EXPECT(worked);
			break;
		}
		tried++;
		failed += !worked;
	}
	printf("%s: %d allocations failed in turn, and %d gave an error\n", name, tried, failed);
	return failed;
}

static struct stackring *session;

static bool set_up(const struct sr_config *config)
{
	static const struct sr_user_rule rule;

	session = NULL;
	return !stackring_open(&session, config) &&
	       stackring_add_event(session, "syscalls", "sys_enter_getppid", 0) >= 0 &&
	       stackring_add_event(session, "sched", "sched_process_exit", SR_ADD_NO_FIELDS) >= 0 &&
	       stackring_add_timer(session, 10) >= 0 &&
	       !stackring_add_rules(session, &(struct sr_rules) {
			sizeof(struct sr_rules), 0, SR_WINDOW, (uintptr_t)&rule, 1
	       }) && !stackring_start(session);
}

static bool set_up_recording(void)
{
	return set_up(&(struct sr_config) {
		sizeof(struct sr_config), EVERYTHING | SR_CONFIG_FOLLOW, SR_RING_SIZE_MIN,
		.cgroup = 1, .cpus = (uintptr_t)"0-1"
	});
}

static bool set_up_history(void)
{
	return set_up(&(struct sr_config) {
		sizeof(struct sr_config), EVERYTHING, SR_RING_SIZE_MIN,
		.history = SR_HISTORY_MIN, .name = "f"
	});
}

static void close_session(void)
{
	getppid();
	if (session)
		stackring_history_end(session);
	stackring_close(session);
	EXPECT(access(SR_DEVICE "-f", F_OK));
}

void torture_set_up(int stride)
{
	EXPECT(fail_in_turn("a recording", set_up_recording, close_session, stride) +
	       fail_in_turn("a history", set_up_history, close_session, stride));
}
