/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The frames of CPython 3.11 and later, for a session that has SR_CONFIG_USER_RULES. The reader
 * describes each file that has an interpreter, once. From then on, events of all processes that
 * map it have a *Python stack* beside the native one. docs/python.md says how that is read.
 */
#ifndef SR_ABI_PYTHON_H
#define SR_ABI_PYTHON_H

#include "record.h"

#define SR_PYTHONS_MAX		256	/* files, in a session */
#define SR_PYTHON_TEXT_MAX	1024	/* bytes of a name; a longer one is cut */
#define SR_PYTHON_THREADS_MAX	4096	/* in a process */

/**
 * struct sr_python - describes a file that has an interpreter, which must not be free-threaded
 * @size: of this structure
 * @minor: its version's second number
 * @place: where its code begins, which is at the start of a page
 * @code_size: how far that reaches
 * @interpreters: the distance in memory from there to the pointer to the first PyInterpreterState
 * @interpreter_id: the offset of that member in one. The rest are offsets too.
 * @interpreter_next: see @interpreter_id
 * @interpreter_threads: of the pointer to its first PyThreadState
 * @thread_id: in a PyThreadState
 * @thread_frame: likewise; before 3.13, that is its cframe
 * @frame_owner: in a frame, from 3.12 on
 * @code_bytecode: in a code object
 * @ascii_text: in a string, which is the size of a PyASCIIObject
 */
struct sr_python {
	__u32 size;
	__u32 minor;
	__u64 place;
	__u64 code_size;
	__s64 interpreters;
	__u16 interpreter_id;
	__u16 interpreter_next;
	__u16 interpreter_threads;
	__u16 thread_id;
	__u16 thread_frame;
	__u16 frame_owner;
	__u16 code_bytecode;
	__u16 ascii_text;
};

SR_ASSERT_SIZE(sr_python, 48);

/* These offsets are the same in every version, but for those that name one. */
enum sr_python_offset {
	SR_PY_OBJECT_TYPE = 8,
	SR_PY_OBJECT_LENGTH = 16,
	SR_PY_TYPE_SIZE = 32,
	SR_PY_BYTES_HASH = 24,
	SR_PY_BYTES_DATA = 32,
	SR_PY_STRING_HASH = 24,
	SR_PY_STRING_STATE = 32,
	SR_PY_THREAD_NEXT = 8,
	SR_PY_THREAD_INTERPRETER = 16,
	SR_PY_FRAME_CODE = 0,
	SR_PY_FRAME_PREVIOUS = 8,
	SR_PY_FRAME_POSITION = 56,
	SR_PY_CODE_FIRST_LINE = 68,
	SR_PY_CODE_VERSION = 92,
	SR_PY_CODE_FILE = 112,
	SR_PY_CODE_NAME = 128,
	SR_PY_CODE_LINES = 136,
	SR_PY_3_11_CFRAME_FRAME = 8,
	SR_PY_3_11_CFRAME_PREVIOUS = 16,
	SR_PY_3_11_FRAME_CODE = 32,
	SR_PY_3_11_FRAME_PREVIOUS = 48,
	SR_PY_3_11_FRAME_IS_ENTRY = 68,
	SR_PY_3_11_CODE_FIRST_LINE = 72,
};

/* These are the flags of an SR_RECORD_TEXT, whose characters are padded with zeroes. */
#define SR_TEXT_CUT		SR_STACK_TRUNCATED
#define SR_TEXT_TWO_BYTES	0x02	/* a character; with neither of these, it is Latin-1 */
#define SR_TEXT_FOUR_BYTES	0x04

/* An anchor's @value is: */
enum sr_anchor_kind {
	SR_ANCHOR_INNER,	/* the index of its native frame */
	SR_ANCHOR_OUTER,	/* the same from the outermost, among those of a struct sr_join */
	SR_ANCHOR_ADDRESS,	/* the lower half of an address in that frame */
};

/**
 * struct sr_python_frame - one word of an SR_RECORD_PYTHON_STACK
 * @name: the id of the text of its qualified name, or 0 for an *anchor*
 * @file: likewise
 * @anchor: an &enum sr_anchor_kind
 * @line: or 0 if that is not known
 * @value: see @anchor
 *
 * They come innermost first. Each call of the evaluation loop gives the frames that it is running,
 * and then an anchor, which says which native frame is that call's. A stack has up to twice the
 * session's depth of them, and SR_DEPTH_MAX at most.
 */
struct sr_python_frame {
	__u16 name;
	union {
		__u16 file;
		__u16 anchor;
	};
	union {
		__u32 line;
		__u32 value;
	};
};

SR_ASSERT_SIZE(sr_python_frame, 8);

#endif
