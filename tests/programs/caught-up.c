// SPDX-License-Identifier: GPL-2.0-only
/*
 * usage: caught-up PID
 *
 * Waits until that recorder has dealt with all that happened before this began: it has emptied the
 * rings, heard of new mappings, and given the kernel their rules.
 */
#include <dirent.h>
#include <err.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define PAUSE_US 10000

/* A recorder starts its threads in this order. */
enum { MAIN, DRAINER, LEARNER, THREADS };

static struct dirent **tasks;

static int is_task(const struct dirent *entry)
{
	return *entry->d_name != '.';
}

/* Returns whether the thread is asleep, and gives how often it has gone to sleep. */
static bool is_asleep(int thread, long *sleeps)
{
	char path[300], line[256], state = 0;
	FILE *status;

	snprintf(path, sizeof(path), "/proc/%s/status", tasks[thread]->d_name);
	status = fopen(path, "r");
	if (!status)
		err(1, "%s", path);
	while (fgets(line, sizeof(line), status)) {
		if (sscanf(line, "State: %c", &state) != 1)
			sscanf(line, "voluntary_ctxt_switches: %ld", sleeps);
	}
	fclose(status);
	return state == 'S';
}

int main(int argc, char **argv)
{
	long before, sleeps;
	char path[64];

	snprintf(path, sizeof(path), "/proc/%s/task", argc == 2 ? argv[1] : "");
	if (scandir(path, &tasks, is_task, versionsort) < THREADS)
		errx(2, "usage: caught-up PID, of a running recorder");
	/* A pass may be under way, so only the one after it is sure to have seen everything. */
	is_asleep(DRAINER, &before);
	while (!is_asleep(DRAINER, &sleeps) || sleeps < before + 2)
		usleep(PAUSE_US);
	/* The drainer has woken the learner, which wakes the main thread in its turn. */
	while (!is_asleep(LEARNER, &sleeps))
		usleep(PAUSE_US);
	while (!is_asleep(MAIN, &sleeps))
		usleep(PAUSE_US);
	return 0;
}
