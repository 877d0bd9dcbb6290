// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds a frame's line in its code's table. That is done here because a table is far larger than
 * the answer, and may be freed before the reader could ask for it.
 *
 * An entry covers up to eight instructions of two bytes. Its first byte has the top bit, a kind and
 * that count; some kinds go on with the change of line, six bits at a time.
 */
#include "context/python/lines.h"

#define SR_ENTRY_BEGINS		0x80
#define SR_NUMBER_GOES_ON	0x40

enum sr_entry_kind {
	SR_KIND_SAME_LINE = 10,		/* the next two add one and two */
	SR_KIND_NO_COLUMNS = 13,	/* this and the next have a number */
	SR_KIND_LONG,
	SR_KIND_NO_LINE,
};

struct sr_lines {
	long left;			/* instructions from the last entry's end to the frame's */
	u32 line;
	u32 kind;
	u32 number;
	u32 scale;			/* of its next six bits; 0 if none are to come */
};

/* Returns false at the first entry past the frame's. */
static __always_inline bool sr_lines_take(struct sr_lines *lines, u8 byte)
{
	if (byte & SR_ENTRY_BEGINS) {
		if (lines->left < 0)
			return false;
		lines->left -= (byte & 7) + 1;
		lines->kind = byte >> 3 & 15;
		lines->number = 0;
		lines->scale = lines->kind == SR_KIND_NO_COLUMNS || lines->kind == SR_KIND_LONG;
		if (lines->kind > SR_KIND_SAME_LINE && lines->kind < SR_KIND_NO_COLUMNS)
			lines->line += lines->kind - SR_KIND_SAME_LINE;
	} else if (lines->scale) {
		lines->number += (byte & 63) * lines->scale;
		lines->scale = byte & SR_NUMBER_GOES_ON ? lines->scale * 64 : 0;
		if (!lines->scale)
			lines->line += lines->number & 1 ? -(lines->number / 2) : lines->number / 2;
	}
	return true;
}

/**
 * sr_python_line() - finds the line of a frame
 * @step: the frame
 * @is_generated: as in the cursor
 * @how: to read the table
 * @decoded: grows by as many bytes as were read
 * @line: is left alone if there is none
 *
 * Context: inside a walk.
 * Return: false if the table could not be read.
 */
bool sr_python_line(const struct sr_python_step *step, bool is_generated,
		    struct sr_python_access how, u32 *decoded, u32 *line)
{
	struct sr_lines lines = {
		.left = (long)(step->position - step->code - how.layout->code_bytecode) >> 1
	};
	unsigned long table, size, at, most = SR_LINES_MAX;
	u64 word = 0;

	sr_user_open();
	lines.line = sr_py_small(step->code + (how.is_3_11 ? SR_PY_3_11_CODE_FIRST_LINE :
					       SR_PY_CODE_FIRST_LINE), how);
	table = sr_py_pointer(step->code + SR_PY_CODE_LINES, how);
	size = sr_py_word(table + SR_PY_OBJECT_LENGTH, how);
	/* A line must not depend on what the frame's print leaves out. */
	if (is_generated && sr_py_word(table + SR_PY_BYTES_HASH, how) == U64_MAX)
		most = SR_PRINTED_LINES_MAX;
	/* No entry has eight zeroes in it, and so those come from a fault. */
	for (at = 0; at < size && at < most; at++, word >>= 8) {
		if (!(at % sizeof(word))) {
			word = sr_py_word(table + SR_PY_BYTES_DATA + at, how);
			if (!word && size - at >= sizeof(word))
				break;
		}
		if (!sr_lines_take(&lines, word))
			break;
	}
	sr_user_shut();
	*decoded += at;
	if (lines.left < 0 && !lines.scale && lines.kind != SR_KIND_NO_LINE)
		*line = lines.line;
	return size && (word || at == size || at == most);
}
