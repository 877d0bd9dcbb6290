// SPDX-License-Identifier: GPL-2.0-only
/* Checks what comes from userspace, and hands it to the session. */
#include <linux/nospec.h>
#include <linux/security.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "compat/compat.h"
#include "context/user/rules.h"
#include "event/pairs.h"
#include "event/sleeper.h"
#include "history/history.h"
#include "module/file.h"
#include "session/cpu.h"
#include "session/modules.h"
#include "sources/sources.h"

#define SR_VERSIONS GENMASK_ULL(SR_ABI_VERSION, 1)

static int sr_check_privilege(bool is_capable)
{
	if (!is_capable)
		return -EACCES;
	return security_locked_down(LOCKDOWN_PERF) ? -EPERM : 0;
}

int sr_may_trace(void)
{
	return sr_check_privilege(perfmon_capable());
}

/*
 * Whoever opened a named device decides what it may be used for. Otherwise anyone who may write
 * markers could hand the file to a setuid program, and have that read the history.
 */
int sr_opener_may_trace(const struct file *filp)
{
	return sr_check_privilege(file_ns_capable(filp, &init_user_ns, CAP_PERFMON) ||
				  file_ns_capable(filp, &init_user_ns, CAP_SYS_ADMIN));
}

static int sr_ioctl_hello(struct sr_file *file, void *argument)
{
	struct sr_hello *hello = argument;
	u64 common = hello->versions & SR_VERSIONS;

	hello->version = common ? __fls(common) : 0;
	hello->versions = SR_VERSIONS;
	hello->features = (static_key_enabled(&sr_replay_works) ? SR_FEATURE_REPLAY : 0) |
			  (SR_PLAIN_PROBES ? SR_FEATURE_PLAIN_PROBES : 0);
	return cmpxchg(&file->version, 0, hello->version) ? -EBUSY : 0;
}

static int sr_ioctl_create(struct sr_file *file, void *argument)
{
	const struct sr_config *config = argument;
	struct sr_session *session;

	if (sr_file_session(file))
		return -EBUSY;
	/* A program for version 1 does not know that it has to tell us of replaced mappings. */
	if (file->version < 2 && config->flags & SR_CONFIG_USER_RULES)
		return -EINVAL;
	session = sr_session_create(config,
				    config->history ? &sr_history_consumer : &sr_mapped_consumer);
	if (IS_ERR(session))
		return PTR_ERR(session);
	if (!cmpxchg(&file->session, NULL, session))
		return 0;
	sr_session_end(session);
	sr_session_put(session);
	return -EBUSY;
}

static int sr_ioctl_info(struct sr_file *file, void *argument)
{
	struct sr_info *info = argument;

	sr_session_info(file->session, info);
	if (!file->by_name)
		WRITE_ONCE(file->session->hotplugs_reported, info->hotplugs);
	return 0;
}

static int sr_ioctl_add_event(struct sr_file *file, void *argument)
{
	return sr_source_add(file->session, argument);
}

static int sr_ioctl_add_role(struct sr_file *file, void *argument)
{
	return sr_pairs_add_role(file->session, argument);
}

static int sr_ioctl_settle(struct sr_file *file, void *argument)
{
	sr_target_close(&file->session->target);
	rcu_barrier();
	return 0;
}

static int sr_ioctl_loads(struct sr_file *file, void *argument)
{
	return sr_modules_loads(file->session, argument);
}

static int sr_ignore(struct sr_session *session, pid_t pid)
{
	int result;

	mutex_lock(&session->lock);
	result = sr_target_ignore(&session->target, pid);
	mutex_unlock(&session->lock);
	return result;
}

static int sr_ioctl_follow(struct sr_file *file, void *argument)
{
	const struct sr_follow *request = argument;

	if (request->flags == SR_FOLLOW_NEVER && !request->reserved)
		return sr_ignore(file->session, request->pid);
	return sr_follower_add(&file->session->target.follower, request);
}

static int sr_ioctl_start(struct sr_file *file, void *argument)
{
	struct sr_hooking arm = { .flags = SR_HOOKING_ARM };

	return sr_functions_hooking(file->session, &arm) ?: sr_session_start(file->session, true);
}

static int sr_ioctl_hooking(struct sr_file *file, void *argument)
{
	struct sr_hooking *request = argument;

	if (request->flags && file->by_name)
		return -EBADFD;
	return sr_functions_hooking(file->session, request);
}

static int sr_ioctl_stop(struct sr_file *file, void *argument)
{
	sr_session_stop(file->session);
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

static int sr_ioctl_add_timer(struct sr_file *file, void *argument)
{
	return sr_sampler_add(file->session, argument);
}

static int sr_ioctl_source(struct sr_file *file, void *argument)
{
	return sr_source_describe(file->session, argument);
}

static int sr_ioctl_read(struct sr_file *file, void *argument)
{
	return sr_history_read(file->session->history, argument);
}

static int sr_ioctl_status(struct sr_file *file, void *argument)
{
	sr_history_status(file->session->history, argument);
	return 0;
}

static int sr_ioctl_note(struct sr_file *file, void *argument)
{
	return sr_history_note(file->session->history, argument);
}

static int sr_ioctl_recall(struct sr_file *file, void *argument)
{
	return sr_history_recall(file->session->history, argument);
}

static int sr_ioctl_sleeper(struct sr_file *file, void *argument)
{
	return sr_sleeper_describe(file->session, argument);
}

static int sr_ioctl_syscall(struct sr_file *file, void *argument)
{
	return sr_syscall_number(argument);
}

static int sr_ioctl_clear(struct sr_file *file, void *argument)
{
	sr_history_clear(file->session->history);
	return 0;
}

static int sr_ioctl_resume(struct sr_file *file, void *argument)
{
	sr_history_resume(file->session->history);
	return 0;
}

static int sr_ioctl_saving(struct sr_file *file, void *argument)
{
	if (file->session->flags & SR_CONFIG_OWN_EVENTS)
		return 0;
	return min(sr_ignore(file->session, task_pid_vnr(current)), 0);
}

static int sr_ioctl_end(struct sr_file *file, void *argument)
{
	sr_session_end(file->session);
	return 0;
}

static int sr_ioctl_place(struct sr_file *file, void *argument)
{
	struct sr_place *request = argument;

	return request->flags ? -EINVAL : sr_user_place(request->address, &request->place);
}

static int sr_ioctl_rules(struct sr_file *file, void *argument)
{
	return sr_user_rules_add(file->session->user_rules, argument);
}

static int sr_ioctl_wanted(struct sr_file *file, void *argument)
{
	struct sr_wanted *wanted = argument;

	wanted->reserved = 0;
	sr_user_rules_take_wanted(file->session->user_rules, wanted->places);
	return 0;
}

static int sr_ioctl_forget(struct sr_file *file, void *argument)
{
	const struct sr_forget *request = argument;

	return request->flags || request->reserved ? -EINVAL :
	       sr_maps_forget(file->session->maps, request->pid);
}

static int sr_ioctl_python(struct sr_file *file, void *argument)
{
	int err;

	mutex_lock(&file->session->lock);
	err = sr_interpreter_add(file->session->maps, argument);
	mutex_unlock(&file->session->lock);
	return err;
}

#define SR_ANSWERS		BIT(0)
#define SR_NEEDS_VERSION	BIT(1)
#define SR_NEEDS_SESSION	BIT(2)
#define SR_NEEDS_HISTORY	BIT(3)
#define SR_NEEDS_PRIVILEGE	BIT(4)
#define SR_NEEDS_CREATOR	BIT(5)
#define SR_NEEDS_RULES		BIT(6)

#define SR_CONTROLS		(SR_NEEDS_SESSION | SR_NEEDS_CREATOR)
#define SR_ASKS			(SR_NEEDS_SESSION | SR_ANSWERS)
#define SR_OF_HISTORY		(SR_NEEDS_SESSION | SR_NEEDS_HISTORY)

struct sr_ioctl {
	int (*run)(struct sr_file *file, void *argument);
	u16 size;
	u16 first_size;		/* as first released: the least that a caller may pass */
	u32 flags;
};

#define SR_IOCTL(name, function, bytes, least, needs) \
	[_IOC_NR(SR_IOC_##name)] = { \
		.run = function, .size = bytes, .first_size = least, .flags = needs \
	}

static const struct sr_ioctl sr_ioctls[] = {
	SR_IOCTL(HELLO, sr_ioctl_hello, sizeof(struct sr_hello), 24, SR_ANSWERS),
	SR_IOCTL(CREATE, sr_ioctl_create, sizeof(struct sr_config), 88,
		 SR_NEEDS_VERSION | SR_NEEDS_PRIVILEGE),
	SR_IOCTL(INFO, sr_ioctl_info, sizeof(struct sr_info), 88, SR_ASKS),
	SR_IOCTL(ADD_EVENT, sr_ioctl_add_event, sizeof(struct sr_add_event), 656,
		 SR_CONTROLS | SR_NEEDS_PRIVILEGE),
	SR_IOCTL(FOLLOW, sr_ioctl_follow, sizeof(struct sr_follow), 16, SR_CONTROLS),
	SR_IOCTL(START, sr_ioctl_start, 0, 0, SR_CONTROLS),
	SR_IOCTL(STOP, sr_ioctl_stop, 0, 0, SR_CONTROLS),
	SR_IOCTL(STATS, sr_ioctl_stats, sizeof(struct sr_stats), 24, SR_ASKS),
	SR_IOCTL(SYMBOL, sr_ioctl_symbol, sizeof(struct sr_symbol), 624, SR_ASKS),
	SR_IOCTL(ADD_TIMER, sr_ioctl_add_timer, sizeof(struct sr_add_timer), 8,
		 SR_CONTROLS | SR_NEEDS_PRIVILEGE),
	SR_IOCTL(SOURCE, sr_ioctl_source, sizeof(struct sr_source_info), 528, SR_ASKS),
	SR_IOCTL(HISTORY_READ, sr_ioctl_read, sizeof(struct sr_history_read), 64,
		 SR_OF_HISTORY | SR_ANSWERS),
	SR_IOCTL(HISTORY_STATUS, sr_ioctl_status, sizeof(struct sr_history_status), 96,
		 SR_OF_HISTORY | SR_ANSWERS),
	SR_IOCTL(HISTORY_CLEAR, sr_ioctl_clear, 0, 0, SR_OF_HISTORY),
	SR_IOCTL(HISTORY_RESUME, sr_ioctl_resume, 0, 0, SR_OF_HISTORY),
	SR_IOCTL(HISTORY_SAVING, sr_ioctl_saving, 0, 0, SR_OF_HISTORY),
	SR_IOCTL(HISTORY_END, sr_ioctl_end, 0, 0, SR_OF_HISTORY),
	SR_IOCTL(PLACE, sr_ioctl_place, sizeof(struct sr_place), 24, SR_ASKS | SR_NEEDS_RULES),
	SR_IOCTL(RULES, sr_ioctl_rules, sizeof(struct sr_rules), 32, SR_ASKS | SR_NEEDS_RULES),
	SR_IOCTL(WANTED, sr_ioctl_wanted, sizeof(struct sr_wanted), 520, SR_ASKS | SR_NEEDS_RULES),
	SR_IOCTL(FORGET, sr_ioctl_forget, sizeof(struct sr_forget), 16,
		 SR_NEEDS_SESSION | SR_NEEDS_RULES),
	SR_IOCTL(HISTORY_NOTE, sr_ioctl_note, sizeof(struct sr_history_note), 24, SR_OF_HISTORY),
	SR_IOCTL(ADD_ROLE, sr_ioctl_add_role, sizeof(struct sr_role), 48,
		 SR_CONTROLS | SR_NEEDS_HISTORY),
	SR_IOCTL(SETTLE, sr_ioctl_settle, 0, 0, SR_CONTROLS),
	SR_IOCTL(LOADS, sr_ioctl_loads, sizeof(struct sr_loads), 16, SR_CONTROLS | SR_ANSWERS),
	SR_IOCTL(HISTORY_RECALL, sr_ioctl_recall, sizeof(struct sr_history_note), 24,
		 SR_OF_HISTORY),
	SR_IOCTL(SLEEPER, sr_ioctl_sleeper, sizeof(struct sr_sleeper), 176,
		 SR_CONTROLS | SR_NEEDS_PRIVILEGE | SR_ANSWERS),
	SR_IOCTL(SYSCALL, sr_ioctl_syscall, sizeof(struct sr_syscall_name), 136, SR_NEEDS_SESSION),
	SR_IOCTL(HOOKING, sr_ioctl_hooking, sizeof(struct sr_hooking), 24, SR_ASKS),
	SR_IOCTL(PYTHON, sr_ioctl_python, sizeof(struct sr_python), 48,
		 SR_NEEDS_SESSION | SR_NEEDS_RULES),
};

static int sr_ioctl_check(u32 needs, const struct file *filp)
{
	const struct sr_file *file = filp->private_data;

	if ((needs & (SR_NEEDS_VERSION | SR_NEEDS_SESSION) && !READ_ONCE(file->version)) ||
	    (needs & SR_NEEDS_SESSION && !sr_file_session(file)) ||
	    (needs & SR_NEEDS_CREATOR && file->by_name))
		return -EBADFD;
	if ((needs & SR_NEEDS_HISTORY && !file->session->history) ||
	    (needs & SR_NEEDS_RULES && !file->session->user_rules))
		return -ENODATA;
	if (needs & SR_NEEDS_PRIVILEGE)
		return sr_may_trace();
	/* A named device may have been opened up, so that anyone can write markers. */
	return needs & SR_NEEDS_SESSION && file->by_name ? sr_opener_may_trace(filp) : 0;
}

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

long sr_file_ioctl(struct file *filp, unsigned int command, unsigned long argument)
{
	struct sr_file *file = filp->private_data;
	const struct sr_ioctl *ioctl;
	u32 index = command - SR_IOC_HELLO;

	if (index >= ARRAY_SIZE(sr_ioctls))
		return -ENOTTY;
	ioctl = &sr_ioctls[array_index_nospec(index, ARRAY_SIZE(sr_ioctls))];

	return sr_ioctl_check(ioctl->flags, filp) ?:
	       sr_ioctl_run(ioctl, file, (u32 __user *)argument);
}
