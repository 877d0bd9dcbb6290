// SPDX-License-Identifier: GPL-2.0-only
/* A history session from module parameters, for a machine with no tool on it. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/module.h>
#include <linux/slab.h>

#include "history/history.h"
#include "module/file.h"
#include "sources/sources.h"

static char *events;
module_param(events, charp, 0444);
MODULE_PARM_DESC(events, "Start a history on these events: system:name or globs, with commas");

static char *history;
module_param(history, charp, 0444);
MODULE_PARM_DESC(history, "Its size, such as 16M; default 64M");

static char *name = "boot";
module_param(name, charp, 0444);
MODULE_PARM_DESC(name, "Its name; default boot");

/* Takes the sizes that the tool does, except fractions. Returns 0 for anything else. */
static u64 sr_parse_size(const char *text)
{
	char *rest;
	u64 size = memparse(text, &rest);

	return !*rest || !strcasecmp(rest, "b") || !strcasecmp(rest, "ib") ? size : 0;
}

struct sr_boot_choice {
	struct sr_session *session;
	bool is_glob;
	unsigned int count;
};

static int sr_boot_add_event(const char *system, const char *event, void *argument)
{
	struct sr_add_event *request = kzalloc(sizeof(*request), GFP_KERNEL);
	struct sr_boot_choice *choice = argument;
	int result = -ENOENT;

	if (!request)
		return -ENOMEM;
	if (strscpy(request->system, system, sizeof(request->system)) > 0 &&
	    strscpy(request->name, event, sizeof(request->name)) > 0)
		result = sr_source_add(choice->session, request);
	kfree(request);

	choice->count += result >= 0 || result == -EEXIST;
	/* ftrace's own records have folders too, and are no events. */
	if (result >= 0 || result == -EEXIST || result == -ENOENT)
		return 0;
	if (choice->is_glob && (result == -EOPNOTSUPP || result == -EBUSY)) {
		pr_notice("events: %s:%s cannot be attached (%pe), and is left out\n",
			  system, event, ERR_PTR(result));
		return 0;
	}
	pr_err("events: %s:%s cannot be attached (%pe); choose another\n", system, event,
	       ERR_PTR(result));
	return result;
}

static int sr_boot_add(struct sr_session *session, char *event)
{
	struct sr_boot_choice choice = { .session = session, .is_glob = strpbrk(event, "*?[") };
	const char *first = strim(strsep(&event, ":"));
	int err = 0;

	event = event ? strim(event) : NULL;
	if (choice.is_glob)
		err = sr_catalog_for_each(event ? first : "*", event ?: first, sr_boot_add_event,
					  &choice);
	else if (event)
		err = sr_boot_add_event(first, event, &choice);
	if (err || choice.count)
		return err;
	pr_err("events: no event \"%s%s%s\"; write system:name or a glob, as in tracefs's available_events\n",
	       first, event ? ":" : "", event ?: "");
	/* insmod would take ENOENT for an unknown symbol. */
	return -EINVAL;
}

static int sr_boot_add_all(struct sr_session *session)
{
	char *list = kstrdup(events, GFP_KERNEL), *rest = list;
	int err = list ? 0 : -ENOMEM;

	while (rest && !err)
		err = sr_boot_add(session, strsep(&rest, ","));
	kfree(list);
	return err;
}

int sr_boot_init(void)
{
	struct sr_config config = {
		.flags = SR_CONFIG_KERNEL_STACKS | SR_CONFIG_USER_STACKS | SR_CONFIG_OWN_EVENTS,
		.history = history ? sr_parse_size(history) : SR_HISTORY_DEFAULT,
	};
	struct sr_session *session;
	int err;

	if (!events && !history)
		return 0;
	if (config.history < SR_HISTORY_MIN || config.history > SR_HISTORY_MAX) {
		pr_err("history: \"%s\" is out of range; give a size from 64K to 64G\n", history);
		return -EINVAL;
	}
	err = strscpy(config.name, name, sizeof(config.name)) > 0 ? sr_may_trace() : -EILSEQ;
	session = err ? ERR_PTR(err) : sr_session_create(&config, &sr_history_consumer);
	if (IS_ERR(session)) {
		pr_err("cannot create session \"%s\" (%pe); check the name, the size and lockdown\n",
		       name, session);
		return PTR_ERR(session);
	}

	/* It does not hold the module: with no tool, rmmod is the only way to stop it. */
	err = (events ? sr_boot_add_all(session) : 0) ?: sr_session_start(session, false);
	if (err)
		sr_session_end(session);
	sr_session_put(session);
	return err;
}

/* Every other session holds the module, so one that is left now is ours. */
void sr_boot_exit(void)
{
	struct sr_session *session = list_first_entry_or_null(&sr_named_sessions, struct sr_session,
							      named);

	if (!session)
		return;
	kref_get(&session->references);
	sr_session_end(session);
	sr_session_put(session);
}
