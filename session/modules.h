/* SPDX-License-Identifier: GPL-2.0-only */
/* Other modules, as they come and go under a session. */
#ifndef SR_SESSION_MODULES_H
#define SR_SESSION_MODULES_H

#include <linux/module.h>

#include "session/session.h"

/* While it is held, no module's events are freed. It comes before a session's lock. */
extern struct mutex sr_modules_lock;

int sr_modules_init(void);
void sr_modules_exit(void);
void sr_modules_join(struct sr_session *session);
/* After its sources have been removed. */
void sr_modules_leave(struct sr_session *session);
/* After a session has become inactive. */
void sr_modules_release(void);
int sr_modules_loads(struct sr_session *session, struct sr_loads *loads);
/* Takes a reference again that was put early. @module may be NULL. */
void sr_module_retake(struct module *module);
/* The caller holds sr_modules_lock. @module is NULL for the kernel itself. */
bool sr_module_may_be_traced(const struct sr_session *session, const struct module *module);

#endif
