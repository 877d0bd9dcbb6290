// SPDX-License-Identifier: GPL-2.0-only
#include "tools/unwind/prologue.h"

#ifdef __x86_64__

#define PUSH_BP	0x55
#define POP_BP	0x5d
#define LEAVE	0xc9
#define RET	0xc3
#define RET_POP	0xc2
#define JMP	0xe9
#define INT3	0xcc

/* Takes the bytes of @pattern, in which '?' stands for any. */
static bool take(struct cursor *code, const char *pattern, size_t size)
{
	if (cursor_left(code) < size)
		return false;
	for (size_t i = 0; i < size; i++) {
		if (pattern[i] != '?' && (uint8_t)pattern[i] != code->at[i])
			return false;
	}
	code->at += size;
	return true;
}

#define TAKE(code, pattern) take(code, pattern, sizeof(pattern) - 1)

/* mov %rsp, %rbp in either encoding, and in 32 bits too. */
static bool take_link(struct cursor *code)
{
	return TAKE(code, "\x48\x89\xe5") || TAKE(code, "\x48\x8b\xec") || TAKE(code, "\x89\xe5");
}

size_t prologue_length(struct cursor code)
{
	const uint8_t *start = code.at;

	code = cursor_take(&code, PROLOGUE_MAX);
	/* Before Go 1.21: sub, and then bp is stored and set. */
	if (TAKE(&code, "\x48\x83\xec?\x48\x89\x6c\x24?\x48\x8d\x6c\x24?"))
		return code.at - start;
	/* endbr; a JVM's probe of the stack; how a 32-bit main() aligns it. */
	TAKE(&code, "\xf3\x0f\x1e?");
	TAKE(&code, "\x89\x84\x24????");
	TAKE(&code, "\x8d\x4c\x24\x04\x83\xe4?\xff\x71\xfc");
	if (cursor_fixed(&code, 1) != PUSH_BP)
		return 0;
	/*
	 * Other work may come between the two, but once sp has moved again bp is only a variable.
	 */
	while (!take_link(&code)) {
		uint8_t byte = cursor_fixed(&code, 1);

		if (cursor_is_spent(&code) || (byte & 0xf0) == 0x50 || byte == 0xec || byte == RET)
			return 0;
	}
	return code.at - start;
}

bool prologue_lies_before(struct cursor code)
{
	for (size_t at = cursor_left(&code); at--;) {
		struct cursor rest = cursor_past(code, at + 1);
		uint8_t byte = code.at[at], next = cursor_left(&rest) ? *rest.at : 0;

		if (byte == PUSH_BP && take_link(&rest))
			return true;
		/* Another function may end here. */
		if (byte == RET || (byte == INT3 && next == INT3) ||
		    ((byte == POP_BP || byte == LEAVE) && next == JMP))
			break;
	}
	return false;
}

static bool has_either(struct cursor code, uint8_t one, uint8_t other)
{
	return memchr(code.at, one, cursor_left(&code)) ||
	       memchr(code.at, other, cursor_left(&code));
}

/* A JVM polls for a safepoint between the pop and the return, and V8 drops arguments there. */
bool is_in_epilogue(struct cursor before, struct cursor after)
{
	if (!cursor_left(&before) || !cursor_left(&after))
		return true;
	if (before.end[-1] == POP_BP || before.end[-1] == LEAVE || *after.at == RET ||
	    *after.at == RET_POP)
		return true;
	before = cursor_past(before, cursor_left(&before) > EPILOGUE_MAX ?
			     cursor_left(&before) - EPILOGUE_MAX : 0);
	return has_either(before, POP_BP, LEAVE) &&
	       has_either(cursor_take(&after, EPILOGUE_MAX), RET, RET_POP);
}

#else

#define IS_LINK(instruction)	(((instruction) & 0xffc003ff) == 0x910003fd) /* add x29, sp, #N */
/* ldp x29, x30, [sp] */
#define IS_UNLINK(instruction)	(((instruction) & 0xfe407fff) == 0xa8407bfd)
#define IS_BRANCH(instruction) \
	(((instruction) & 0x1c000000) == 0x14000000 && (instruction) >> 24 != 0xd5)
#define RET			0xd65f03c0

size_t prologue_length(struct cursor code)
{
	const uint8_t *start = code.at;

	for (code = cursor_take(&code, PROLOGUE_MAX); cursor_left(&code);) {
		uint32_t instruction = cursor_fixed(&code, 4);

		if (IS_LINK(instruction))
			return code.at - start;
		if (IS_BRANCH(instruction))
			break;
	}
	return 0;
}

bool prologue_lies_before(struct cursor code)
{
	for (size_t end = cursor_left(&code); end >= 4; end -= 4) {
		struct cursor rest = cursor_past(code, end - 4);
		uint32_t instruction = cursor_fixed(&rest, 4);

		if (IS_LINK(instruction) || instruction == RET)
			return instruction != RET;
	}
	return false;
}

bool is_in_epilogue(struct cursor before, struct cursor after)
{
	size_t end = cursor_left(&before);

	for (size_t back = 4; back <= end && back <= EPILOGUE_MAX; back += 4) {
		struct cursor rest = cursor_past(before, end - back);
		uint32_t instruction = cursor_fixed(&rest, 4);

		if (IS_UNLINK(instruction))
			return true;
		if (IS_BRANCH(instruction))
			break;
	}
	return !cursor_left(&after) || cursor_fixed(&after, 4) == RET;
}

#endif
