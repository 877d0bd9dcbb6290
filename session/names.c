// SPDX-License-Identifier: GPL-2.0-only
/* The sessions that have a name, and so a device of their own. */
#include "session/session.h"

LIST_HEAD(sr_named_sessions);
/* Held around misc_deregister(), so the device's open() must never take it. */
static DEFINE_MUTEX(sr_names_lock);
static const struct file_operations *sr_names_ops __ro_after_init;
static const struct file_operations *sr_names_text_ops __ro_after_init;

void __init sr_names_init(const struct file_operations *ops, const struct file_operations *text_ops)
{
	sr_names_ops = ops;
	sr_names_text_ops = text_ops;
}

static int sr_name_check(const char *name)
{
	const struct sr_session *other;
	unsigned int count = 0;

	lockdep_assert_held(&sr_names_lock);
	list_for_each_entry(other, &sr_named_sessions, named) {
		if (!strcmp(other->name, name))
			return -EEXIST;
		count++;
	}
	return count < SR_NAMES_MAX ? 0 : -ENOSPC;
}

static int sr_devices_register(struct sr_session *session)
{
	int err;

	snprintf(session->device_name, sizeof(session->device_name), "stackring-%s", session->name);
	snprintf(session->text_name, sizeof(session->text_name), "stackring.%s.txt", session->name);
	session->device = (struct miscdevice) {
		.minor = MISC_DYNAMIC_MINOR,
		.name = session->device_name,
		.fops = sr_names_ops,
		.mode = 0600,
	};
	session->text_device = (struct miscdevice) {
		.minor = MISC_DYNAMIC_MINOR,
		.name = session->text_name,
		.fops = sr_names_text_ops,
		.mode = 0400,
	};
	err = misc_register(&session->device);
	if (err || !session->history)
		return err;
	err = misc_register(&session->text_device);
	if (err)
		misc_deregister(&session->device);
	return err;
}

int sr_name_add(struct sr_session *session, const char *name)
{
	int err;

	if (strnlen(name, SR_NAME_SIZE) == SR_NAME_SIZE || name[strspn(name, SR_NAME_LETTERS)])
		return -EILSEQ;

	mutex_lock(&sr_names_lock);
	strscpy(session->name, name, sizeof(session->name));
	err = sr_name_check(name) ?: sr_devices_register(session);
	if (err)
		session->name[0] = '\0';
	else
		list_add_tail_rcu(&session->named, &sr_named_sessions);
	mutex_unlock(&sr_names_lock);
	return err;
}

/* The caller waits for a grace period before the session is freed. */
void sr_name_remove(struct sr_session *session)
{
	if (!session->name[0])
		return;
	mutex_lock(&sr_names_lock);
	list_del_rcu(&session->named);
	if (session->history)
		misc_deregister(&session->text_device);
	misc_deregister(&session->device);
	mutex_unlock(&sr_names_lock);
}
