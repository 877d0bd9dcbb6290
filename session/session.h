/* SPDX-License-Identifier: GPL-2.0-only */
/* A session: one open file's rings, sources and choice of tasks. */
#ifndef SR_SESSION_SESSION_H
#define SR_SESSION_SESSION_H

#include <linux/completion.h>
#include <linux/cpumask.h>
#include <linux/mutex.h>
#include <linux/wait.h>
#include <linux/workqueue.h>

#include "abi/ioctl.h"
#include "session/follow.h"
#include "session/geometry.h"

struct sr_cpu;

struct sr_session {
	/* Read by the event path. All but @active are fixed at creation. */
	bool active;
	u32 flags;			/* SR_CONFIG_* */
	struct sr_cpu * __percpu *cpus;	/* set before a CPU first runs, and then kept */
	struct pid *reader;		/* whose events are left out, or NULL */
	struct sr_follower follower;

	struct sr_geometry geometry;
	wait_queue_head_t readers;

	struct mutex lock;		/* of the sources, and of @active's writers */
	struct list_head sources;
	u32 source_count;

	/* session/hotplug.c */
	struct hlist_node prepare_node;
	struct hlist_node online_node;
	struct work_struct revive;
	struct completion revived;
	atomic_t hotplugs;
	u32 hotplugs_reported;
};

struct sr_session *sr_session_create(const struct sr_config *config);
void sr_session_destroy(struct sr_session *session);
void sr_session_set_active(struct sr_session *session, bool active);
void sr_session_info(struct sr_session *session, struct sr_info *info);

int sr_hotplug_init(void);
void sr_hotplug_exit(void);
int sr_hotplug_join(struct sr_session *session);
void sr_hotplug_stop_reviving(struct sr_session *session);
void sr_hotplug_leave(struct sr_session *session);

int sr_device_init(void);
void sr_device_exit(void);

int sr_symbol_find(struct sr_symbol *symbol);

#endif
