/* SPDX-License-Identifier: GPL-2.0-only */
/* An open file of either device. */
#ifndef SR_MODULE_FILE_H
#define SR_MODULE_FILE_H

#include <linux/fs.h>

#include "session/session.h"

/* Each field is set once, without a lock: mmap() could not take one that ioctls hold. */
struct sr_file {
	u32 version;
	bool by_name;	/* it is /dev/stackring-NAME, and did not make the session */
	struct sr_session *session;	/* holds a reference */
};

extern const struct file_operations sr_named_ops, sr_text_ops;
extern const struct sr_consumer sr_mapped_consumer;

int sr_device_init(void);
void sr_device_exit(void);
int sr_driver_init(void);
void sr_driver_exit(void);
int sr_boot_init(void);
void sr_boot_exit(void);

int sr_may_trace(void);
int sr_opener_may_trace(const struct file *filp);
long sr_file_ioctl(struct file *filp, unsigned int command, unsigned long argument);
int sr_file_release(struct inode *inode, struct file *filp);

static inline struct sr_session *sr_file_session(const struct sr_file *file)
{
	/* Pairs with the swap in sr_ioctl_create(). */
	return smp_load_acquire(&file->session);
}

#endif
