// SPDX-License-Identifier: GPL-2.0-only
/* The usual way to a Python stack: finding the id that its print was given before. */
#include "context/python/frames.h"

/* Returns 0 if the thread has no frame in that @state. */
static __always_inline u64 sr_print_stack(u64 print, unsigned long state,
					  struct sr_python_access how)
{
	struct sr_python_cursor cursor;
	struct sr_python_step step;
	/* It takes one step more than fits, as sr_name_frames() does. */
	u32 left = how.walk->room + 1;

	sr_user_open();
	if (likely(sr_py_open(&cursor, state, sr_thread_pointer(), how))) {
		print = sr_print_interpreter(print, state, how);
		do {
			if (!sr_py_step(&cursor, &step, how))
				break;
			print = sr_print_add(print, step.print);
		} while (likely(--left));
	} else {
		print = 0;
	}
	sr_user_shut();
	return print;
}

#define SR_PRINT_STACK(name, indirect, version)						\
static noinline u64 name(const struct sr_python_walk *walk, const struct sr_python *layout,	\
			 u64 print, unsigned long state)				\
{											\
	unsigned long bits = SR_POINTER_BITS;						\
											\
	return sr_print_stack(print, state & bits, (struct sr_python_access) {		\
		.walk = walk, .layout = layout, .bits = bits, .is_indirect = indirect,	\
		.is_3_11 = (version) == 11, .is_3_13_on = (version) >= 13,		\
	});										\
}

SR_PRINT_STACK(sr_print_3_11, false, 11)
SR_PRINT_STACK(sr_print_3_12, false, 12)
SR_PRINT_STACK(sr_print_later, false, 13)
SR_PRINT_STACK(sr_print_carefully, true, layout->minor)

/* The sp says which native frame each anchor's address lies in. */
static __always_inline u64 sr_print_event(u64 print, u16 native)
{
	print = sr_print_add(print, native);
	print = sr_print_add(print, user_stack_pointer(task_pt_regs(current)));
	return sr_print_end(print, SR_MEMO_EVENT);
}

/* The stack cache has just confirmed the native stack, so the task's page tables are loaded. */
static __always_inline bool sr_recall(struct sr_user_walk *user, u16 *id)
{
	struct sr_python_walk *walk = &user->python;
	u64 print = sr_print_begin(walk, current->mm);
	u64 thread = sr_print_end(sr_print_add(print, sr_thread_pointer()), SR_MEMO_THREAD);
	struct sr_memo *memo = sr_memo_of(walk, thread);
	const struct sr_python *layout;

	if (unlikely(memo->print != thread || !sr_walker_enter()))
		return false;
	layout = user->maps->pythons + (memo->value >> SR_THREAD_LAYOUT_SHIFT);
	/* A load that faults gives another print, and the slow way then finds out why. */
	if (sr_needs_care() && memo->value & SR_THREAD_HIDDEN) {
		sr_forget_known_pages();
		print = sr_print_carefully(walk, layout, print, memo->value);
		memo->value -= sr_has_met_hidden_page() ? 0 : SR_THREAD_HIDDEN;
	} else if (layout->minor == 11) {
		print = sr_print_3_11(walk, layout, print, memo->value);
	} else if (layout->minor == 12) {
		print = sr_print_3_12(walk, layout, print, memo->value);
	} else {
		print = sr_print_later(walk, layout, print, memo->value);
	}
	sr_walker_leave();

	print = sr_print_event(print, *id);
	memo = sr_memo_of(walk, print);
	*id = memo->value;
	/* An id of another generation would lead outside the table, so a print is not enough. */
	return memo->print == print && memo->value >> 16 == walk->generation;
}

/* Returns the id of the current task's user stack with its Python stack at @time, or 0. */
u16 sr_python_recall(struct sr_user_walk *walk, u64 time)
{
	u16 id;

	if (!sr_user_stack_cached(walk, time, true, &id)) {
		id = sr_needs_care() ? sr_user_stack_cached_carefully(walk, time, true) : 0;
		if (!id)
			return 0;
	}
	if (likely(sr_recall(walk, &id)))
		return id;
	walk->cache.hits--;
	walk->python_state = SR_PYTHON_NEW;
	return 0;
}

/* After sr_python_intern(): that stack, with the @native one, has been given @id. */
void sr_python_remember(struct sr_python_walk *walk, u16 native, u16 id)
{
	u64 print = sr_print_event(walk->print, native);

	if (walk->print)
		*sr_memo_of(walk, print) = (struct sr_memo) {
			.print = print, .value = walk->generation << 16 | id
		};
}
