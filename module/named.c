// SPDX-License-Identifier: GPL-2.0-only
/* /dev/stackring-NAME: writing makes a marker, and reading gives the history. */
#include <linux/module.h>
#include <linux/slab.h>

#include "history/history.h"
#include "module/file.h"
#include "sources/marker.h"

/* The misc core holds its mutex here, so the session has not got past sr_name_remove(). */
static int sr_named_open(struct inode *inode, struct file *filp)
{
	struct sr_session *session = container_of(filp->private_data, struct sr_session, device);
	struct sr_file *file;

	/* If loading fails, the module is freed whoever holds it. */
	if (READ_ONCE(THIS_MODULE->state) != MODULE_STATE_LIVE)
		return -ENODEV;
	file = kzalloc(sizeof(*file), GFP_KERNEL);
	if (!file)
		return -ENOMEM;
	kref_get(&session->references);
	file->session = session;
	file->by_name = true;
	filp->private_data = file;
	return 0;
}

/* The marker's kernel stack begins at our caller. */
static ssize_t sr_named_write(struct file *filp, const char __user *user, size_t count, loff_t *at)
{
	const struct sr_origin origin = SR_ORIGIN_CALLER;
	struct sr_marker marker = { .origin = &origin, .size = count };
	struct sr_file *file = filp->private_data;
	char *text;
	int err;

	if (!count)
		return 0;
	if (count > SR_MARKER_MAX + 1)
		return -EMSGSIZE;
	text = vmemdup_user(user, count);
	if (IS_ERR(text))
		return PTR_ERR(text);

	/* The newline is echo's, and no part of the text. */
	marker.text = text;
	marker.size -= text[count - 1] == '\n';
	err = marker.size > SR_MARKER_MAX ? -EMSGSIZE :
	      sr_marker_write(file->session, &marker, !(filp->f_flags & O_NONBLOCK));
	kvfree(text);
	return err ?: count;
}

/* The file's position is the store's index. After EPIPE, for a gap, seek to 0. */
static ssize_t sr_named_read(struct file *filp, char __user *user, size_t count, loff_t *at)
{
	struct sr_history *history = ((struct sr_file *)filp->private_data)->session->history;
	struct sr_history_read request = {
		.flags = *at ? 0 : SR_READ_FLUSH,
		.index = *at,
		.buffer = (__force unsigned long)user,
		.length = count,
	};
	int err = history ? sr_opener_may_trace(filp) : -ENODATA;

	if (err || !count)
		return err;
	do {
		request.index = *at;
		request.length = count;
		err = sr_history_read(history, &request);
	} while (!err && !*at && !request.length && request.index != request.end &&
		 !fatal_signal_pending(current));
	if (err)
		return err;
	if (*at && request.recycled)
		return -EPIPE;
	*at = request.index;
	return request.length;
}

const struct file_operations sr_named_ops = {
	.owner = THIS_MODULE,
	.open = sr_named_open,
	.release = sr_file_release,
	.write = sr_named_write,
	.read = sr_named_read,
	.llseek = default_llseek,
	.unlocked_ioctl = sr_file_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
};
