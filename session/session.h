/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A session: rings, sources, and a choice of tasks. It ends with the file that
 * made it or, if it is a started history, on request. Its memory stays until the
 * last file that reached it by name is closed too.
 */
#ifndef SR_SESSION_SESSION_H
#define SR_SESSION_SESSION_H

#include <linux/completion.h>
#include <linux/kref.h>
#include <linux/miscdevice.h>
#include <linux/mutex.h>
#include <linux/rculist.h>
#include <linux/wait.h>
#include <linux/workqueue.h>

#include "abi/ioctl.h"
#include "compat/compat.h"
#include "session/consumer.h"
#include "session/geometry.h"
#include "session/source.h"
#include "session/symbol.h"
#include "session/target.h"

struct sr_history;
struct sr_hooks;
struct sr_maps;
struct sr_pair_set;
struct sr_user_rules;

struct sr_session {
	/*
	 * The usual event reads these and the start of @target, which share a cache line. All but
	 * @active are fixed at creation.
	 */
	bool active;
	u32 flags;			/* SR_CONFIG_* */
	struct sr_cpu * __percpu *cpus;	/* set before a CPU first runs, and then kept */
	const u32 *epoch;		/* the consumer's; each new one restarts the writers' ids */
	u32 no_epoch;			/* for a consumer that has none */
	pid_t creator_id;		/* another process gets it, once the creator has gone */
	struct sr_target target;

	struct pid *creator;
	struct sr_geometry geometry;
	struct sr_user_rules *user_rules;	/* or NULL */
	struct sr_maps *maps;		/* if there is a table of rules */
	struct pid_namespace *pid_ns;	/* the creator's, unless that is the initial one */
	u64 created;
	struct kref references;

	const struct sr_consumer *consumer;
	struct sr_history *history;	/* that consumer's state, or NULL for a mapped reader */
	const bool *frozen;		/* a history's */
	atomic_t freeze_wanted;		/* the event path sets it, and a history acts on it */
	atomic_t readers;		/* mappings of a ring, or 1 for a history */
	bool had_readers;
	wait_queue_head_t pollers;

	struct mutex lock;		/* of these, and of @active's writers */
	struct list_head sources;
	u32 source_count;
	struct sr_pair_set *pairs;	/* made for the first role, and then the event path's */
	bool kept;			/* it holds a reference to itself */
	bool holds_module;
	bool ended;

	/* session/flush.c */
	struct mutex flush_lock;
	struct delayed_work flushing;
	unsigned long flush_interval;	/* in jiffies */
	atomic_t flush_calls;		/* that CPUs have yet to answer */
	bool flush_has_struck;

	/* sources/marker.c */
	struct sr_source markers;	/* always there, and not on the list */
	enum sr_when_full when_full;
	wait_queue_head_t stalled;
	bool stalled_in_vain;

	/* sources/function/ */
	struct sr_hooks *hooks[2];	/* while it has such a source; the second is steady */
	atomic64_t hooks_missed;	/* but for what those that are armed have counted */
	u64 hooks_starved;

	/* session/names.c */
	char name[SR_NAME_SIZE];
	char device_name[sizeof("stackring-") + SR_NAME_SIZE];
	char text_name[sizeof("stackring..txt") + SR_NAME_SIZE];
	struct miscdevice device;
	struct miscdevice text_device;	/* only a history has it */
	struct list_head named;

	/* session/modules.c, under its lock */
	struct list_head modules_node;
	u32 loads_begun, loads_seen, loads_done, loads_missed;
	bool is_late;			/* a load has given up waiting for it */

	/* session/hotplug.c */
	struct hlist_node prepare_node;
	struct hlist_node online_node;
	struct work_struct revive;
	u32 revivals_asked;		/* written under the hotplug lock */
	u32 revivals_done;		/* written by @revive */
	wait_queue_head_t revived;
	atomic_t hotplugs;
	u32 hotplugs_reported;
};

struct sr_session *sr_session_create(const struct sr_config *config,
				     const struct sr_consumer *consumer);
int sr_session_start(struct sr_session *session, bool hold_module);
void sr_session_stop(struct sr_session *session);
void sr_session_end(struct sr_session *session);
void sr_session_put(struct sr_session *session);
void sr_session_info(struct sr_session *session, struct sr_info *info);

/* Tells the markers that are stalled on a full ring to try again. */
static inline void sr_markers_retry(struct sr_session *session)
{
	/* Its barrier pairs with the one in sr_marker_write(). */
	if (wq_has_sleeper(&session->stalled))
		wake_up_interruptible_all(&session->stalled);
}

extern struct list_head sr_named_sessions;

/* With preemption off. There are SR_NAMES_MAX at most. @wanted is NULL for them all. */
#define sr_for_each_named(session, wanted)					\
	list_for_each_entry_rcu(session, &sr_named_sessions, named, true)	\
		if (sr_is_named(session, wanted))

static inline bool sr_is_named(const struct sr_session *session, const char *wanted)
{
	return !wanted || !strcmp(session->name, wanted);
}

void sr_names_init(const struct file_operations *ops, const struct file_operations *text_ops);
int sr_name_add(struct sr_session *session, const char *name);
void sr_name_remove(struct sr_session *session);

int sr_hotplug_init(void);
void sr_hotplug_exit(void);
int sr_hotplug_join(struct sr_session *session);
void sr_hotplug_stop_reviving(struct sr_session *session);
void sr_hotplug_leave(struct sr_session *session);

#endif
