/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Steps through a thread's Python frames. Nothing that is read is trusted: each pointer is masked
 * into user space, a load that faults gives 0, and the caller bounds the steps.
 *
 * All of it runs between sr_user_open() and sr_user_shut().
 */
#ifndef SR_CONTEXT_PYTHON_FRAMES_H
#define SR_CONTEXT_PYTHON_FRAMES_H

#include "context/user/unwind.h"

/* How far a table of lines is read; and one that each event reads, see sr_print_code(). */
#define SR_LINES_MAX		65536
#define SR_PRINTED_LINES_MAX	4096
#define SR_SHORT_TEXT		128

#define SR_PY_OWNED_BY_C	3	/* a frame with this owner or a higher one is an anchor */
#define SR_PY_COMPACT		0x20	/* these are in a string's state */
#define SR_PY_ASCII		0x40
#define SR_PY_WIDTH(state)	((state) >> 2 & 7)
#define SR_PY_FROZEN		0x206e657a6f72663cULL	/* "<frozen ", as a word */

/* A thread's memo has the address of its state, and these. */
#define SR_THREAD_HIDDEN	0x1	/* its last walk met a hidden page */
#define SR_THREAD_LAYOUT_SHIFT	56

/* The busy walks have constants for the last three, and so are compiled once for each. */
struct sr_python_access {
	const struct sr_python_walk *walk;
	const struct sr_python *layout;
	unsigned long bits;		/* that a pointer may have; 3.14 keeps tags below them */
	bool is_indirect;		/* loads go through sr_python_read() */
	bool is_3_11, is_3_13_on;
};

#define SR_POINTER_BITS (SR_USER_BITS & ~7UL)

u64 sr_python_read(const struct sr_python_walk *walk, unsigned long address);

static __always_inline u64 sr_py_word(unsigned long address, struct sr_python_access how)
{
	return how.is_indirect ? sr_aside(sr_python_read(how.walk, address)) :
	       sr_load_user(address);
}

/* The lower bits of the result are a member that is smaller than a word. */
static __always_inline u64 sr_py_small(unsigned long address, struct sr_python_access how)
{
	return how.is_indirect ? sr_py_word(address & ~7UL, how) >> address % 8 * 8 :
	       sr_load_user(address);
}

static __always_inline unsigned long sr_py_pointer(unsigned long address,
						   struct sr_python_access how)
{
	return sr_py_word(address, how) & how.bits;
}

static __always_inline u64 sr_print_add(u64 print, u64 word)
{
	return rol64((print + word) * GOLDEN_RATIO_64, 29);
}

/* Addresses and versions mean something only in one address space. */
static __always_inline u64 sr_print_begin(const struct sr_python_walk *walk,
					  const struct mm_struct *mm)
{
	return sr_print_add(walk->generation * GOLDEN_RATIO_64, sr_mm_id(mm));
}

/* A process can steer its prints, so it must not be able to pass one kind of memo for another. */
enum sr_memo_kind { SR_MEMO_EVENT, SR_MEMO_THREAD, SR_MEMO_FRAME };

static __always_inline u64 sr_print_end(u64 print, enum sr_memo_kind kind)
{
	return print >> 2 | (u64)kind << 62;
}

static __always_inline struct sr_memo *sr_memo_of(const struct sr_python_walk *walk, u64 print)
{
	return walk->memos + (print & walk->mask);
}

/*
 * Adds @size bytes and the NUL after them, two words at a time. It may begin a word early, in the
 * object's header. No word of them is 0 but the last, so if they @may_be_long, a fault ends it.
 */
static __always_inline u64 sr_print_bytes(u64 print, unsigned long start, unsigned long size,
					  bool may_be_long, struct sr_python_access how)
{
	unsigned long last = start + (size & ~7UL), at = start + (size & 8);
	u64 word;

	do {
		print = sr_print_add(print, sr_py_word(at - 8, how));
		word = sr_py_word(at, how);
		print = sr_print_add(print, word);
		at += 16;
	} while (at <= last && (!may_be_long || word));
	return print;
}

struct sr_python_text {
	unsigned long start, size;
	u32 width;			/* of a character */
};

static __always_inline struct sr_python_text sr_py_text(unsigned long string,
							struct sr_python_access how)
{
	u8 state = sr_py_word(string + SR_PY_STRING_STATE, how);
	struct sr_python_text text = {
		.start = string + (how.is_3_11 ? 48 : how.layout->ascii_text),
		.size = sr_py_word(string + SR_PY_OBJECT_LENGTH, how),
		.width = 1,
	};

	if (likely(!(~state & (SR_PY_COMPACT | SR_PY_ASCII))))
		return text;
	text.width = SR_PY_WIDTH(state);
	text.size *= text.width;
	text.start += how.is_3_11 ? 24 : 16;
	if (!(state & SR_PY_COMPACT))
		text.start = sr_py_pointer(text.start, how) ?: sizeof(u64);
	return text;
}

static __always_inline u64 sr_print_text(u64 print, struct sr_python_text text,
					 struct sr_python_access how)
{
	if (likely(text.size < SR_SHORT_TEXT))
		return sr_print_bytes(print, text.start, text.size, false, how);
	return sr_print_bytes(print, text.start, min_t(u64, text.size, SR_PYTHON_TEXT_MAX), true,
			      how);
}

struct sr_python_cursor {
	unsigned long frame;		/* the next */
	/* The rest is for 3.11. */
	unsigned long cframe;		/* the next anchor */
	unsigned long outer;		/* the first frame beyond that */
	unsigned long file;		/* the last frame's, */
	u64 file_print;
	bool is_generated;		/* and whether that names no file on a disk */
};

struct sr_python_step {
	bool is_anchor;
	unsigned long code;
	unsigned long position;		/* in that code's instructions; or the anchor's address */
	u64 print;
};

static __always_inline struct sr_python_step sr_py_anchor(unsigned long address)
{
	return (struct sr_python_step) { .is_anchor = true, .position = address, .print = address };
}

static __always_inline void sr_py_enter_cframe(struct sr_python_cursor *cursor,
					       unsigned long cframe, struct sr_python_access how)
{
	cursor->cframe = cframe;
	cursor->outer = sr_py_pointer(sr_py_pointer(cframe + SR_PY_3_11_CFRAME_PREVIOUS, how) +
				      SR_PY_3_11_CFRAME_FRAME, how);
}

/* Returns false unless @state is that of the thread at @pointer, and has a frame. */
static __always_inline bool sr_py_open(struct sr_python_cursor *cursor, unsigned long state,
				       unsigned long pointer, struct sr_python_access how)
{
	unsigned long top;

	/* Its pthread_t is the thread pointer on x86-64, and lies a little below that on arm64. */
	if (pointer - sr_py_word(state + how.layout->thread_id, how) >= SZ_4K)
		return false;
	top = sr_py_pointer(state + how.layout->thread_frame, how);
	*cursor = (struct sr_python_cursor) { .frame = top, .file = ~0UL };
	if (how.is_3_11)
		cursor->frame = sr_py_pointer(top + SR_PY_3_11_CFRAME_FRAME, how);
	else if (how.layout->minor == 12)
		cursor->frame = sr_py_pointer(top, how);
	if (how.is_3_11 && cursor->frame)
		sr_py_enter_cframe(cursor, top, how);
	return cursor->frame;
}

/* Versions of code repeat in each subinterpreter. */
static __always_inline u64 sr_print_interpreter(u64 print, unsigned long state,
						struct sr_python_access how)
{
	if (how.is_3_11)
		return print;
	return sr_print_add(print, sr_py_word(sr_py_pointer(state + SR_PY_THREAD_INTERPRETER, how) +
					      how.layout->interpreter_id, how));
}

/*
 * Before 3.12 a code object has no version, and a new one often gets all the addresses of one that
 * was freed. So only its text tells it apart. The compiler leaves a hash in a table of lines. One
 * that was unmarshalled has none: its start has to do for a file's code, and other code's is read.
 */
static __always_inline u64 sr_print_code(struct sr_python_cursor *cursor, unsigned long code,
					 u64 print, struct sr_python_access how)
{
	unsigned long file = sr_py_word(code + SR_PY_CODE_FILE, how), lines, size, name;
	u64 hash;

	if (file != cursor->file) {
		struct sr_python_text text = sr_py_text(file & how.bits, how);
		u64 start = sr_py_word(text.start, how);

		cursor->file = file;
		/* A chain that a process has bent into a loop must not fault at every step. */
		if (unlikely(!file))
			cursor->frame = 0;
		cursor->file_print = sr_print_text(0, text, how);
		cursor->is_generated = unlikely((u8)start != '/') && start != SR_PY_FROZEN;
	}
	lines = sr_py_pointer(code + SR_PY_CODE_LINES, how);
	size = sr_py_word(lines + SR_PY_OBJECT_LENGTH, how);
	print = sr_print_add(print + cursor->file_print, size << 48);
	print = sr_print_add(print, sr_py_word(code + SR_PY_3_11_CODE_FIRST_LINE, how));
	hash = sr_py_word(lines + SR_PY_BYTES_HASH, how);
	if (hash != U64_MAX)
		print = sr_print_add(print, hash);
	else if (unlikely(cursor->is_generated))
		print = sr_print_bytes(print, lines + SR_PY_BYTES_DATA,
				       min_t(u64, size, SR_PRINTED_LINES_MAX), true, how);
	else
		print = sr_print_add(print, sr_py_word(lines + SR_PY_BYTES_DATA, how));
	name = sr_py_pointer(code + SR_PY_CODE_NAME, how);
	return sr_print_text(print, sr_py_text(name, how), how);
}

/* A run of frames ends where the next cframe's begin. Under throw(), is_entry would mislead. */
static __always_inline bool sr_py_step_3_11(struct sr_python_cursor *cursor,
					    struct sr_python_step *step,
					    struct sr_python_access how)
{
	unsigned long frame = cursor->frame, cframe = cursor->cframe;

	if (unlikely(frame == cursor->outer)) {
		*step = sr_py_anchor(cframe);
		cframe += SR_PY_3_11_CFRAME_PREVIOUS;
		if (frame)
			sr_py_enter_cframe(cursor, sr_py_pointer(cframe, how), how);
		else
			cursor->outer = ~0UL;
		return true;
	}
	if (unlikely(!frame))
		return false;
	step->is_anchor = false;
	step->code = sr_py_pointer(frame + SR_PY_3_11_FRAME_CODE, how);
	step->position = sr_py_word(frame + SR_PY_FRAME_POSITION, how);
	cursor->frame = sr_py_pointer(frame + SR_PY_3_11_FRAME_PREVIOUS, how);
	step->print = sr_print_code(cursor, step->code, step->position, how);
	return true;
}

/* Returns false at the end, which in a whole stack comes after an anchor. */
static __always_inline bool sr_py_step(struct sr_python_cursor *cursor, struct sr_python_step *step,
				       struct sr_python_access how)
{
	unsigned long frame = cursor->frame;

	if (how.is_3_11)
		return sr_py_step_3_11(cursor, step, how);
	if (unlikely(!frame))
		return false;
	cursor->frame = sr_py_pointer(frame + SR_PY_FRAME_PREVIOUS, how);
	if (unlikely((u8)sr_py_small(frame + how.layout->frame_owner, how) >= SR_PY_OWNED_BY_C)) {
		*step = sr_py_anchor(frame);
		return true;
	}
	step->is_anchor = false;
	step->code = sr_py_pointer(frame + SR_PY_FRAME_CODE, how);
	step->position = sr_py_word(frame + SR_PY_FRAME_POSITION, how);
	/* The version is that word's upper half. */
	step->print = step->position + sr_py_word(step->code + SR_PY_CODE_VERSION - 4, how);
	/* From 3.13 on, versions begin again after Py_Finalize(); but names have a hash by then. */
	if (how.is_3_13_on)
		step->print ^= sr_py_word(sr_py_pointer(step->code + SR_PY_CODE_NAME, how) +
					  SR_PY_STRING_HASH, how);
	return true;
}

#endif
