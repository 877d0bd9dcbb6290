// SPDX-License-Identifier: GPL-2.0-only
/* /dev/stackring: checks what comes from userspace, and hands it to the session. */
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/nospec.h>
#include <linux/poll.h>
#include <linux/security.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "context/compat.h"
#include "session/cpu.h"
#include "session/source.h"

#define SR_VERSIONS BIT_ULL(SR_ABI_VERSION)

/* Each field is set once, without a lock: mmap() could not take one that ioctls hold. */
struct sr_file {
	u32 version;
	struct sr_session *session;
};

static struct sr_session *sr_file_session(const struct sr_file *file)
{
	/* Pairs with the swap in sr_ioctl_create(). */
	return smp_load_acquire(&file->session);
}

static int sr_may_trace(void)
{
	if (!perfmon_capable())
		return -EACCES;
	return security_locked_down(LOCKDOWN_PERF) ? -EPERM : 0;
}

static int sr_ioctl_hello(struct sr_file *file, void *argument)
{
	struct sr_hello *hello = argument;
	u64 common = hello->versions & SR_VERSIONS;

	hello->version = common ? __fls(common) : 0;
	hello->versions = SR_VERSIONS;
	hello->features = (static_key_enabled(&sr_replay_works) ? SR_FEATURE_REPLAY : 0) |
			  (SR_USER_STACKS ? SR_FEATURE_USER_STACKS : 0) |
			  (SR_PLAIN_PROBES ? SR_FEATURE_PLAIN_PROBES : 0);
	return cmpxchg(&file->version, 0, hello->version) ? -EBUSY : 0;
}

static int sr_ioctl_create(struct sr_file *file, void *argument)
{
	struct sr_session *session;

	if (sr_file_session(file))
		return -EBUSY;
	session = sr_session_create(argument);
	if (IS_ERR(session))
		return PTR_ERR(session);
	if (!cmpxchg(&file->session, NULL, session))
		return 0;
	sr_session_destroy(session);
	return -EBUSY;
}

static int sr_ioctl_info(struct sr_file *file, void *argument)
{
	sr_session_info(file->session, argument);
	return 0;
}

static int sr_ioctl_add_event(struct sr_file *file, void *argument)
{
	return sr_source_add(file->session, argument);
}

static int sr_ioctl_follow(struct sr_file *file, void *argument)
{
	return sr_follower_add(&file->session->follower, argument);
}

static int sr_ioctl_start(struct sr_file *file, void *argument)
{
	sr_session_set_active(file->session, true);
	return 0;
}

static int sr_ioctl_stop(struct sr_file *file, void *argument)
{
	sr_session_set_active(file->session, false);
	return 0;
}

static int sr_ioctl_stats(struct sr_file *file, void *argument)
{
	struct sr_stats *request = argument;
	struct sr_cpu *cpu = sr_cpu_find(file->session, request->cpu);
	u64 stats[SR_STATS];

	if (!cpu)
		return -ENXIO;
	sr_cpu_stats(cpu, stats);
	request->count = min_t(u32, request->count, SR_STATS);
	request->error = READ_ONCE(cpu->ring.error);
	if (copy_to_user(u64_to_user_ptr(request->values), stats, request->count * sizeof(u64)))
		return -EFAULT;
	return 0;
}

static int sr_ioctl_symbol(struct sr_file *file, void *argument)
{
	struct sr_symbol *symbol = argument;

	return symbol->flags ? -EINVAL : sr_symbol_find(symbol);
}

#define SR_NEEDS_VERSION	BIT(0)
#define SR_NEEDS_SESSION	BIT(1)
#define SR_NEEDS_PRIVILEGE	BIT(2)
#define SR_ANSWERS		BIT(3)

struct sr_ioctl {
	int (*run)(struct sr_file *file, void *argument);
	u16 size;
	u16 first_size;		/* as first released: the least that a caller may pass */
	u32 flags;
};

#define SR_IOCTL(name, run, size, first_size, flags) \
	[_IOC_NR(SR_IOC_##name)] = { run, size, first_size, flags }

static const struct sr_ioctl sr_ioctls[] = {
	SR_IOCTL(HELLO, sr_ioctl_hello, sizeof(struct sr_hello), 24, SR_ANSWERS),
	SR_IOCTL(CREATE, sr_ioctl_create, sizeof(struct sr_config), 24,
		 SR_NEEDS_VERSION | SR_NEEDS_PRIVILEGE),
	SR_IOCTL(INFO, sr_ioctl_info, sizeof(struct sr_info), 64, SR_NEEDS_SESSION | SR_ANSWERS),
	SR_IOCTL(ADD_EVENT, sr_ioctl_add_event, sizeof(struct sr_add_event), 264,
		 SR_NEEDS_SESSION | SR_NEEDS_PRIVILEGE),
	SR_IOCTL(FOLLOW, sr_ioctl_follow, sizeof(struct sr_follow), 16, SR_NEEDS_SESSION),
	SR_IOCTL(START, sr_ioctl_start, 0, 0, SR_NEEDS_SESSION),
	SR_IOCTL(STOP, sr_ioctl_stop, 0, 0, SR_NEEDS_SESSION),
	SR_IOCTL(STATS, sr_ioctl_stats, sizeof(struct sr_stats), 24, SR_NEEDS_SESSION | SR_ANSWERS),
	SR_IOCTL(SYMBOL, sr_ioctl_symbol, sizeof(struct sr_symbol), 608,
		 SR_NEEDS_SESSION | SR_ANSWERS),
};

static int sr_ioctl_run(const struct sr_ioctl *ioctl, struct sr_file *file, u32 __user *user)
{
	u32 *argument, size;
	int result;

	if (!ioctl->size)
		return user ? -EINVAL : ioctl->run(file, NULL);
	if (get_user(size, user))
		return -EFAULT;
	if (size < ioctl->first_size)
		return -EINVAL;
	if (size > PAGE_SIZE)
		return -E2BIG;

	argument = kmalloc(ioctl->size, GFP_KERNEL);
	if (!argument)
		return -ENOMEM;
	result = copy_struct_from_user(argument, ioctl->size, user, size) ?:
		 ioctl->run(file, argument);
	/* The size that comes back tells a newer caller how much was filled in. */
	*argument = min_t(u32, size, ioctl->size);
	if (result >= 0 && ioctl->flags & SR_ANSWERS && copy_to_user(user, argument, *argument))
		result = -EFAULT;
	kfree(argument);
	return result;
}

static long sr_device_ioctl(struct file *filp, unsigned int command, unsigned long argument)
{
	struct sr_file *file = filp->private_data;
	const struct sr_ioctl *ioctl;
	u32 index = command - SR_IOC_HELLO;

	if (index >= ARRAY_SIZE(sr_ioctls))
		return -ENOTTY;
	ioctl = &sr_ioctls[array_index_nospec(index, ARRAY_SIZE(sr_ioctls))];

	if ((ioctl->flags & SR_NEEDS_VERSION && !READ_ONCE(file->version)) ||
	    (ioctl->flags & SR_NEEDS_SESSION && !sr_file_session(file)))
		return -EBADFD;
	return (ioctl->flags & SR_NEEDS_PRIVILEGE ? sr_may_trace() : 0) ?:
	       sr_ioctl_run(ioctl, file, (u32 __user *)argument);
}

static int sr_mapping_may_split(struct vm_area_struct *vma, unsigned long address)
{
	return -EINVAL;
}

static const struct vm_operations_struct sr_mapping_ops = { .may_split = sr_mapping_may_split };

/* A mapping holds the file, and so the session and the module. */
static int sr_device_mmap(struct file *filp, struct vm_area_struct *vma)
{
	struct sr_session *session = sr_file_session(filp->private_data);
	unsigned long stride;
	struct sr_cpu *cpu;

	if (!session)
		return -EBADFD;
	stride = sr_geometry_map_size(&session->geometry) >> PAGE_SHIFT;
	if (vma->vm_pgoff % stride || !(vma->vm_flags & VM_SHARED))
		return -EINVAL;
	cpu = sr_cpu_find(session, vma->vm_pgoff / stride);
	if (!cpu)
		return -ENXIO;

	sr_vm_flags_set(vma, VM_DONTCOPY | VM_DONTEXPAND | VM_DONTDUMP);
	vma->vm_ops = &sr_mapping_ops;
	return sr_cpu_map(cpu, vma);
}

static __poll_t sr_device_poll(struct file *filp, poll_table *wait)
{
	struct sr_session *session = sr_file_session(filp->private_data);
	__poll_t ready = 0;
	unsigned int index;

	if (!session)
		return EPOLLERR;
	/*
	 * A writer moves the position before its wakeup takes the queue's lock, and
	 * we take that lock before we look: one of us sees the other.
	 */
	poll_wait(filp, &session->readers, wait);

	for_each_possible_cpu(index) {
		const struct sr_cpu *cpu = sr_cpu_find(session, index);

		if (cpu && sr_ring_awaits_reader(&cpu->ring))
			ready |= EPOLLIN | EPOLLRDNORM;
	}
	if (atomic_read(&session->hotplugs) != READ_ONCE(session->hotplugs_reported))
		ready |= EPOLLPRI;
	return ready;
}

static int sr_device_open(struct inode *inode, struct file *filp)
{
	filp->private_data = kzalloc(sizeof(struct sr_file), GFP_KERNEL);
	return filp->private_data ? nonseekable_open(inode, filp) : -ENOMEM;
}

static int sr_device_release(struct inode *inode, struct file *filp)
{
	struct sr_file *file = filp->private_data;

	if (file->session)
		sr_session_destroy(file->session);
	kfree(file);
	return 0;
}

static const struct file_operations sr_device_ops = {
	.owner = THIS_MODULE,
	.open = sr_device_open,
	.release = sr_device_release,
	.unlocked_ioctl = sr_device_ioctl,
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
