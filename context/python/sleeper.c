// SPDX-License-Identifier: GPL-2.0-only
/* The Python stack of a thread that is asleep, which goes into a table of its own. */
#include <linux/sched/mm.h>
#include <linux/vmalloc.h>

#include "abi/ioctl.h"
#include "context/user/unwind.h"

#define SR_SLEEPER_SLOTS	4096
#define SR_SLEEPER_WORDS	(SR_SLEEPER_PYTHON_MAX / sizeof(u64))

static int sr_copy_stack(struct sr_python_walk *walk, struct sr_intern *table,
			 struct sr_sleeper *sleeper, u32 room)
{
	int id = sr_python_intern(walk, table);
	u32 size = sr_intern_pending_size(table);

	if (id <= 0)
		return 0;
	if (size > room)
		return -EOVERFLOW;
	if (copy_to_user(u64_to_user_ptr(sleeper->python), sr_intern_pending(table), size))
		return -EFAULT;
	sleeper->python_size = size;
	sleeper->python_id = id;
	return 0;
}

static int sr_name_sleeper(struct sr_interpreter interpreter, struct task_struct *task,
			   struct mm_struct *mm, u32 depth, struct sr_sleeper *sleeper, u32 room)
{
	size_t size = sr_python_size(depth, 0);
	void *memory = vzalloc(size + sr_intern_size(SR_SLEEPER_SLOTS, SR_SLEEPER_WORDS));
	struct sr_python_walk walk;
	struct sr_intern table;
	int err;

	if (!memory)
		return -ENOMEM;
	sr_python_init(&walk, memory, depth, 0);
	sr_intern_init(&table, memory + size, SR_SLEEPER_SLOTS, SR_SLEEPER_WORDS);
	walk.interpreter = interpreter;
	walk.sleeper = task;
	walk.sleeper_mm = mm;
	err = sr_copy_stack(&walk, &table, sleeper, room);
	vfree(memory);
	return err;
}

int sr_python_of_sleeper(struct sr_maps *maps, struct task_struct *task, u32 depth,
			 struct sr_sleeper *sleeper, u32 room)
{
	struct mm_struct *mm = READ_ONCE(maps->python_count) ? get_task_mm(task) : NULL;
	struct sr_interpreter interpreter = { };
	int err;

	if (!mm)
		return 0;
	err = mmap_read_lock_killable(mm);
	if (!err) {
		sr_interpreter_search(maps, mm, U32_MAX, &interpreter);
		mmap_read_unlock(mm);
	}
	if (interpreter.layout)
		err = sr_name_sleeper(interpreter, task, mm, depth, sleeper, room);
	mmput(mm);
	return err;
}
