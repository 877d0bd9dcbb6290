// SPDX-License-Identifier: GPL-2.0-only
/* Gives a Python stack that is new its names and its lines, and interns those. */
#include <linux/log2.h>

#include "context/python/frames.h"
#include "context/python/lines.h"

#define SR_TEXT_WORDS	(SR_PYTHON_TEXT_MAX / sizeof(u64))
/* These bound an event's work and its size. The next event goes on from where they stopped it. */
#define SR_PENDING_MAX	SZ_32K
#define SR_DECODED_MAX	(SR_LINES_MAX + SZ_16K)

struct sr_naming {
	struct sr_python_walk *walk;
	struct sr_intern *table;
	struct sr_python_access how;
	struct sr_python_cursor cursor;
	u64 seed;			/* of its prints */
	unsigned long last;		/* the frame of the last step */
	u32 decoded;			/* bytes, of tables of lines */
	u32 native;			/* the frame of the last anchor */
	bool is_unrepeatable;
};

static u32 sr_python_memos(size_t table_bytes)
{
	return roundup_pow_of_two(table_bytes / 8 / sizeof(struct sr_memo) ?: 1);
}

static u32 sr_python_room(u32 depth)
{
	return min(2 * depth, (u32)SR_DEPTH_MAX);
}

/* It keeps in proportion to the level's intern table. */
size_t sr_python_size(u32 depth, size_t table_bytes)
{
	return L1_CACHE_ALIGN(sr_python_memos(table_bytes) * sizeof(struct sr_memo) +
			      (SR_STACK_WORDS(sr_python_room(depth)) + 2 * SR_STACK_WORDS(depth) +
			       SR_TEXT_WORDS) * sizeof(u64));
}

void sr_python_init(struct sr_python_walk *walk, void *zeroed, u32 depth, size_t table_bytes)
{
	*walk = (struct sr_python_walk) {
		.memos = zeroed,
		.mask = sr_python_memos(table_bytes) - 1,
		.room = sr_python_room(depth),
		.generation = 1,
	};
	walk->sps = (unsigned long *)(walk->memos + walk->mask + 1);
	walk->outer_sps = walk->sps + SR_STACK_WORDS(depth);
	walk->text = (u64 *)(walk->outer_sps + SR_STACK_WORDS(depth));
	sr_stack_init(&walk->stack, walk->text + SR_TEXT_WORDS, walk->room);
}

/* Returns its id, or -EFAULT or -ENOSPC. */
static int sr_intern_text(struct sr_naming *naming, unsigned long member)
{
	const struct sr_python_access how = naming->how;
	u64 *words = naming->walk->text, hash = 0;
	struct sr_python_text text;
	u32 size, count = 0;

	sr_user_open();
	text = sr_py_text(sr_py_pointer(member, how), how);
	size = min_t(unsigned long, text.size, SR_PYTHON_TEXT_MAX);
	/* No name has a NUL, so a word that is 0 has faulted. */
	for (; count * sizeof(u64) < size; count++) {
		words[count] = sr_py_word(text.start + count * sizeof(u64), how);
		if (!words[count])
			break;
	}
	sr_user_shut();
	if (count * sizeof(u64) < size || (text.width != 1 && text.width != 2 && text.width != 4))
		return -EFAULT;
	if (!size)
		words[count++] = 0;
	if (size % sizeof(u64))
		words[count - 1] &= BIT_ULL(size % sizeof(u64) * 8) - 1;
	for (u32 i = 0; i < count; i++)
		hash = sr_hash_frame(hash, words[i]);
	return sr_intern(naming->table, SR_RECORD_TEXT, (text.width & ~1) |
			 (size < text.size ? SR_TEXT_CUT : 0), words, count, hash) ?: -ENOSPC;
}

/* After its texts there must still be room for the two stacks. */
static int sr_check_room(const struct sr_naming *naming)
{
	const struct sr_intern *table = naming->table;

	if (sr_intern_pending_size(table) > SR_PENDING_MAX)
		return -E2BIG;
	if (sr_intern_has_room(table, 4, 2 * (SR_TEXT_WORDS + naming->walk->room) + 8))
		return 0;
	return table->committed ? -ENOSPC : -E2BIG;
}

/* Sets the line of @frame. Returns false if another try may do better. */
static bool sr_name_line(struct sr_naming *naming, const struct sr_python_step *step,
			 struct sr_python_frame *frame)
{
	return naming->decoded < SR_DECODED_MAX &&
	       sr_python_line(step, naming->cursor.is_generated, naming->how, &naming->decoded,
			      &frame->line);
}

/* Fills @memo. Its value is 0 for a frame that the interpreter does not show either. */
static noinline int sr_name_frame(struct sr_naming *naming, const struct sr_python_step *step,
				  struct sr_memo *memo)
{
	const struct sr_python_access how = naming->how;
	struct sr_python_frame frame = { };
	bool is_code, has_version, is_shim;
	unsigned long type;
	int name, file;

	sr_user_open();
	type = sr_py_pointer(step->code + SR_PY_OBJECT_TYPE, how);
	/* The object may reach into a page that is not there. */
	is_code = sr_py_word(type + SR_PY_TYPE_SIZE, how) == how.layout->code_bytecode &&
		  sr_py_word(step->code + SR_PY_CODE_NAME, how) && step->position;
	has_version = how.is_3_11 || (u32)sr_py_small(step->code + SR_PY_CODE_VERSION, how);
	/* 3.13 puts one under the __init__() of a constructor that is called often. */
	is_shim = !has_version && !(u32)sr_py_small(step->code + SR_PY_CODE_FIRST_LINE, how);
	sr_user_shut();
	if (!is_code || is_shim)
		return is_code ? 0 : -EFAULT;

	name = sr_check_room(naming) ?: sr_intern_text(naming, step->code + SR_PY_CODE_NAME);
	file = name < 0 ? name : sr_intern_text(naming, step->code + SR_PY_CODE_FILE);
	if (file < 0)
		return file;
	frame.name = name;
	frame.file = file;
	/* The versions run out after 4 billion code objects. */
	if (!sr_name_line(naming, step, &frame) || !has_version)
		memo->print = 0;
	memcpy(&memo->value, &frame, sizeof(frame));
	return 0;
}

/* Anchors come in the order of their frames. A signal's stack makes the addresses jump. */
static u64 sr_name_anchor(struct sr_naming *naming, unsigned long address)
{
	struct sr_python_frame frame = { .anchor = SR_ANCHOR_ADDRESS, .value = address };
	const struct sr_python_walk *walk = naming->walk;
	u64 word;

	if (walk->sps_are_outer) {
		for (u32 i = walk->sp_count; i-- && walk->outer_sps[i] <= address;)
			frame = (struct sr_python_frame) { .anchor = SR_ANCHOR_OUTER, .value = i };
	}
	for (u32 i = naming->native; !walk->sps_are_outer && i + 1 < walk->sp_count; i++) {
		if (walk->sps[i] <= address && address < walk->sps[i + 1]) {
			frame = (struct sr_python_frame) { .anchor = SR_ANCHOR_INNER, .value = i };
			naming->native = i;
			break;
		}
	}
	memcpy(&word, &frame, sizeof(word));
	return word;
}

/* Sets *@word, which stays 0 for a frame that is left out. */
static __always_inline int sr_name_step(struct sr_naming *naming, const struct sr_python_step *step,
					u64 *word)
{
	struct sr_memo new = {
		.print = sr_print_end(sr_print_add(naming->seed, step->print), SR_MEMO_FRAME)
	};
	struct sr_memo *memo = sr_memo_of(naming->walk, new.print);
	int err = 0;

	if (step->is_anchor) {
		new.value = sr_name_anchor(naming, step->position);
	} else if (memo->print == new.print) {
		new.value = memo->value;
	} else {
		err = sr_name_frame(naming, step, &new);
		naming->is_unrepeatable |= !new.print;
		if (!err && new.print)
			*memo = new;
	}
	*word = new.value;
	return err;
}

/* In 3.11, a chain that ends too soon would look like the end of a run, but for is_entry. */
static __always_inline bool sr_take_step(struct sr_naming *naming, struct sr_python_step *step)
{
	const struct sr_python_access how = naming->how;
	unsigned long frame = naming->cursor.frame;
	bool has_more;

	sr_user_open();
	has_more = sr_py_step(&naming->cursor, step, how);
	if (has_more && step->is_anchor && how.is_3_11)
		has_more = (u8)sr_py_small(naming->last + SR_PY_3_11_FRAME_IS_ENTRY, how);
	sr_user_shut();
	naming->last = frame;
	return has_more;
}

/* Fills the walk's stack and its print. It fails only with -ENOSPC. */
static int sr_name_frames(struct sr_naming *naming)
{
	struct sr_python_walk *walk = naming->walk;
	struct sr_cursor cursor = sr_stack_open(&walk->stack), anchored = cursor;
	u64 print = naming->seed, word;
	struct sr_python_step step;
	u32 flags = 0;
	int err = 0;

	for (u32 left = walk->room; !err; left--) {
		if (!sr_take_step(naming, &step))
			break;
		print = sr_print_add(print, step.print);
		if (!left) {
			flags = SR_STACK_TRUNCATED;
			break;
		}
		err = sr_name_step(naming, &step, &word);
		if (!err && (word || step.is_anchor))
			sr_cursor_push(&cursor, word);
		if (step.is_anchor)
			anchored = cursor;
	}
	if (err == -ENOSPC)
		return err;
	if (err) {
		flags = err == -E2BIG ? SR_STACK_TRUNCATED : SR_STACK_INCOMPLETE;
	} else if (!flags && cursor.next != anchored.next) {
		/* An interrupt has struck while a frame was half linked, so these may be stale. */
		flags = SR_STACK_INCOMPLETE;
		cursor = anchored;
	}
	walk->print = err || naming->is_unrepeatable || flags & SR_STACK_INCOMPLETE ? 0 : print;
	sr_stack_close(&walk->stack, cursor, flags);
	return 0;
}

/*
 * Returns the thread's state, if that has a frame, and opens the cursor on it. The lists may change
 * meanwhile. The key of pthread_getspecific() would be quicker, but only for one C library.
 */
static unsigned long sr_find_state(struct sr_naming *naming, unsigned long pointer)
{
	const struct sr_python_access how = naming->how;
	unsigned long link = naming->walk->interpreter.code + how.layout->interpreters;
	unsigned long interpreter, state = 0;

	sr_user_open();
	link &= how.bits;
	for (u32 left = SR_PYTHON_THREADS_MAX; left; left--) {
		if (state) {
			state = sr_py_pointer(state + SR_PY_THREAD_NEXT, how);
		} else {
			interpreter = sr_py_pointer(link, how);
			if (!interpreter)
				break;
			link = interpreter + how.layout->interpreter_next;
			state = sr_py_pointer(interpreter + how.layout->interpreter_threads, how);
		}
		if (state && sr_py_open(&naming->cursor, state, pointer, how)) {
			sr_user_shut();
			return state;
		}
	}
	sr_user_shut();
	return 0;
}

/* Returns 1 if the thread has frames, 0 if it has none, or -ENOSPC. */
static int sr_name_thread(struct sr_naming *naming, const struct mm_struct *mm,
			  unsigned long pointer)
{
	const struct sr_python_access how = naming->how;
	u64 seed = sr_print_begin(naming->walk, mm);
	u64 print = sr_print_end(sr_print_add(seed, pointer), SR_MEMO_THREAD);
	struct sr_memo *memo = sr_memo_of(naming->walk, print);
	unsigned long state = memo->print == print ? memo->value & how.bits : 0;
	int err;

	sr_user_open();
	if (state && !sr_py_open(&naming->cursor, state, pointer, how))
		state = 0;
	sr_user_shut();
	state = state ?: sr_find_state(naming, pointer);
	if (!state)
		return 0;
	sr_user_open();
	naming->seed = sr_print_interpreter(seed, state, how);
	sr_user_shut();
	err = sr_name_frames(naming);
	memo->print = print;
	memo->value = state | (u64)naming->walk->interpreter.number << SR_THREAD_LAYOUT_SHIFT;
	if (!naming->walk->sleeper && sr_needs_care() && sr_has_met_hidden_page())
		memo->value |= SR_THREAD_HIDDEN;
	return err ?: 1;
}

/**
 * sr_python_intern() - interns the thread's Python stack, with its texts
 * @walk: which has its interpreter
 * @table: the level's
 *
 * Return: the stack's id, 0 if there is none, or -ENOSPC if @table has to start afresh.
 */
int sr_python_intern(struct sr_python_walk *walk, struct sr_intern *table)
{
	struct sr_naming naming = {
		.walk = walk,
		.table = table,
		.how = {
			.walk = walk,
			.layout = walk->interpreter.layout,
			.bits = SR_POINTER_BITS,
			.is_indirect = walk->sleeper || sr_needs_care(),
			.is_3_11 = walk->interpreter.layout->minor == 11,
			.is_3_13_on = walk->interpreter.layout->minor >= 13,
		},
	};
	int found = 0;

	if (walk->sleeper) {
		found = sr_name_thread(&naming, walk->sleeper_mm,
				       sr_saved_thread_pointer(walk->sleeper));
	} else if (sr_walk_begin()) {
		found = sr_name_thread(&naming, current->mm, sr_thread_pointer());
		sr_walker_leave();
	}
	if (found <= 0 || !walk->stack.count)
		return min(found, 0);
	return sr_intern(table, SR_RECORD_PYTHON_STACK, walk->stack.flags, walk->stack.frames,
			 walk->stack.count, walk->stack.hash) ?: -ENOSPC;
}
