// SPDX-License-Identifier: GPL-2.0-only
/* /dev/stackring: where a session is made, and its rings are mapped and polled. */
#include <linux/module.h>
#include <linux/poll.h>
#include <linux/slab.h>

#include "compat/compat.h"
#include "module/file.h"
#include "session/cpu.h"

static int sr_mapping_may_split(struct vm_area_struct *vma, unsigned long address)
{
	return -EINVAL;
}

/* The reader is attached for as long as it has a ring mapped. */
static void sr_mapping_open(struct vm_area_struct *vma)
{
	struct sr_session *session = vma->vm_private_data;

	atomic_inc(&session->readers);
	WRITE_ONCE(session->had_readers, true);
}

static void sr_mapping_close(struct vm_area_struct *vma)
{
	struct sr_session *session = vma->vm_private_data;

	if (atomic_dec_and_test(&session->readers))
		sr_markers_retry(session);
}

static const struct vm_operations_struct sr_mapping_ops = {
	.open = sr_mapping_open,
	.close = sr_mapping_close,
	.may_split = sr_mapping_may_split,
};

/* A mapping holds the file, and so the session and the module. */
static int sr_device_mmap(struct file *filp, struct vm_area_struct *vma)
{
	struct sr_session *session = sr_file_session(filp->private_data);
	unsigned long stride;
	struct sr_cpu *cpu;
	int err;

	if (!session)
		return -EBADFD;
	/* A ring has one reader, and a history's is the kernel. */
	if (session->consumer != &sr_mapped_consumer)
		return -EBUSY;
	stride = sr_geometry_map_size(&session->geometry) >> PAGE_SHIFT;
	if (vma->vm_pgoff % stride || !(vma->vm_flags & VM_SHARED))
		return -EINVAL;
	cpu = sr_cpu_find(session, vma->vm_pgoff / stride);
	if (!cpu)
		return -ENXIO;

	sr_vm_flags_set(vma, VM_DONTCOPY | VM_DONTEXPAND | VM_DONTDUMP);
	err = sr_cpu_map(cpu, vma);
	if (err)
		return err;
	vma->vm_ops = &sr_mapping_ops;
	vma->vm_private_data = session;
	sr_mapping_open(vma);
	return 0;
}

static __poll_t sr_device_poll(struct file *filp, poll_table *wait)
{
	struct sr_session *session = sr_file_session(filp->private_data);
	__poll_t ready = 0;
	unsigned int index;

	if (!session || session->consumer != &sr_mapped_consumer)
		return EPOLLERR;
	/* A drain makes no system call, so this is how we hear of one. */
	sr_markers_retry(session);

	/*
	 * A writer moves the position before its wakeup takes the queue's lock, and
	 * we take that lock before we look: one of us sees the other.
	 */
	poll_wait(filp, &session->pollers, wait);

	for_each_possible_cpu(index) {
		const struct sr_cpu *cpu = sr_cpu_find(session, index);

		if (cpu && sr_ring_awaits_reader(&cpu->ring))
			ready |= EPOLLIN | EPOLLRDNORM;
	}
	if (atomic_read(&session->hotplugs) != READ_ONCE(session->hotplugs_reported))
		ready |= EPOLLPRI;
	if (READ_ONCE(session->loads_begun) != READ_ONCE(session->loads_done))
		ready |= EPOLLRDBAND;
	return ready;
}

static int sr_device_open(struct inode *inode, struct file *filp)
{
	filp->private_data = kzalloc(sizeof(struct sr_file), GFP_KERNEL);
	return filp->private_data ? nonseekable_open(inode, filp) : -ENOMEM;
}

int sr_file_release(struct inode *inode, struct file *filp)
{
	struct sr_file *file = filp->private_data;

	if (file->session) {
		if (!file->by_name && !READ_ONCE(file->session->kept))
			sr_session_end(file->session);
		sr_session_put(file->session);
	}
	kfree(file);
	return 0;
}

static const struct file_operations sr_device_ops = {
	.owner = THIS_MODULE,
	.open = sr_device_open,
	.release = sr_file_release,
	.unlocked_ioctl = sr_file_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
	.mmap = sr_device_mmap,
	.poll = sr_device_poll,
};

static struct miscdevice sr_device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "stackring",
	.fops = &sr_device_ops,
	.mode = 0600,
};

int sr_device_init(void)
{
	return misc_register(&sr_device);
}

void sr_device_exit(void)
{
	misc_deregister(&sr_device);
}
