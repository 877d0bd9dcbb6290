// SPDX-License-Identifier: GPL-2.0-only
/* A thread that is asleep when a recording starts fires no event, so the reader asks after it. */
#include <linux/compat.h>
#include <linux/sched/task_stack.h>
#include <asm/syscall.h>

#include "compat/compat.h"
#include "context/user/unwind.h"
#include "event/filter.h"
#include "event/sleeper.h"

static bool sr_is_in_32_bit_call(struct task_struct *task)
{
	return !(syscall_get_arch(task) & __AUDIT_ARCH_64BIT);
}

static void sr_describe_user_side(struct task_struct *task, struct sr_sleeper *sleeper)
{
	/* A task gives up its mm under this lock, and its stack only after that. */
	task_lock(task);
	if (task->mm && !(task->flags & (PF_KTHREAD | SR_PF_WORKER))) {
		sleeper->syscall = syscall_get_nr(task, task_pt_regs(task));
		sleeper->flags = sr_is_in_32_bit_call(task) ? SR_EVENT_32_BIT : 0;
		sleeper->known = sr_copy_registers(sleeper->registers, task_pt_regs(task));
	}
	task_unlock(task);
}

/* The thread may wake at any moment. The caller finds that out by asking again. */
int sr_sleeper_describe(const struct sr_session *session, struct sr_sleeper *sleeper)
{
	u32 room = sleeper->python_size;
	struct task_struct *task;
	unsigned int state;
	int err = -ESRCH;

	*sleeper = (struct sr_sleeper) {
		.local_tid = sleeper->local_tid, .syscall = -1, .python = sleeper->python
	};
	rcu_read_lock();
	task = pid_task(find_vpid(sleeper->local_tid), PIDTYPE_PID);
	if (task && sr_wants_task(session, task, SR_CONTEXT_TASK)) {
		sleeper->switches = READ_ONCE(task->nvcsw) + READ_ONCE(task->nivcsw);
		state = task_state_index(task);
		sleeper->tid = task->pid;
		sleeper->cpu = task_cpu(task);
		sleeper->state = state ? BIT(state - 1) : 0;
		sr_describe_user_side(task, sleeper);
		/* It sets its state before it leaves the CPU. */
		err = state && !sr_task_is_on_cpu(task) ? 0 : -EAGAIN;
	}
	if (!err)
		get_task_struct(task);
	rcu_read_unlock();
	if (err)
		return err;
	if (sleeper->python && session->maps && sleeper->known && !sleeper->flags)
		err = sr_python_of_sleeper(session->maps, task, session->geometry.depth, sleeper,
					   room);
	put_task_struct(task);
	return err;
}
