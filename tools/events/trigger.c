// SPDX-License-Identifier: GPL-2.0-only
#include <tracefs.h>

#include "tools/events/trigger.h"
#include "tools/util/util.h"

/*
 * An oops and a lockup have no tracepoint of their own, but printk() has one, and is called from
 * where they happen.
 */
static const struct trigger triggers[] = {
	{ "oops", "printk", "console", "msg ~ \"*: * [[]#[0-9]*]*\"", "CONFIG_PRINTK" },
	{ "warning", "error_report", "error_report_end", NULL, "CONFIG_TRACING" },
	{ "hung-task", "sched", "sched_process_hang", NULL, "CONFIG_DETECT_HUNG_TASK",
	  { "hung_task_timeout_secs" } },
	{
		"lockup", "printk", "console",
		"msg ~ \"*BUG: soft lockup*\" || msg ~ \"*detected hard LOCKUP*\"",
		"CONFIG_SOFTLOCKUP_DETECTOR", { "soft_watchdog", "nmi_watchdog" }
	},
	{ "oom", "oom", "mark_victim", NULL, "CONFIG_MMU" },
};

/* Returns -1 if the kernel has no such setting. */
static long kernel_setting(const char *name)
{
	FILE *file = name ? fopen(short_text("/proc/sys/kernel/%s", name), "re") : NULL;
	long value = -1;

	if (file && fscanf(file, "%ld", &value) != 1)
		value = -1;
	if (file)
		fclose(file);
	return value;
}

static void check(const struct trigger *trigger)
{
	long first = kernel_setting(trigger->switches[0]);
	long second = kernel_setting(trigger->switches[1]);

	if (!tracefs_event_file_exists(NULL, trigger->system, trigger->event, "format") ||
	    (trigger->switches[0] && first < 0 && second < 0))
		die("this kernel cannot freeze on %s, since it was built without %s; use another, "
		    "or leave that out", trigger->name, trigger->option);
	if (trigger->switches[0] && first <= 0 && second <= 0)
		die("this kernel is not watching for %s, since kernel.%s is 0; "
		    "set that with sysctl", trigger->name, trigger->switches[first < 0]);
	if (trigger->switches[1] && !kernel_setting("watchdog_thresh"))
		die("this kernel is not watching for %s, since kernel.watchdog_thresh is 0; "
		    "set that with sysctl", trigger->name);
}

const struct trigger *trigger_find(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(triggers); i++) {
		if (!strcasecmp(strcasecmp(name, "hung_task") ? name : "hung-task",
				triggers[i].name)) {
			check(&triggers[i]);
			return &triggers[i];
		}
	}
	return NULL;
}
