// SPDX-License-Identifier: GPL-2.0-only
#include <linux/glob.h>
#include <linux/in.h>
#include <linux/in6.h>
#include <linux/slab.h>
#include <linux/un.h>

#include "context/user/copy-in.h"
#include "sources/scratch.h"
#include "sources/syscall/strings.h"

/* Each string leaves this much for the next, which is enough for any socket's address. */
#define SR_STRING_LEAST 128
/* The kernel prints an event into one page, which is to hold three of these. */
#define SR_STRING_PRINTED 1024U

/* An argument of any other name may be data, which is never captured. */
static const char *const sr_text_names[] = {
	"filename", "pathname", "path", "oldname", "newname", "name", "from_pathname",
	"to_pathname", "dev_name", "dir_name", "type", "new_root", "put_old", "special",
	"specialfile", "library", "u_name", "uname", "name_user", "_fs_name", "_path", "_key",
};

/* One that the call fills in has a pointer to its length. */
static bool sr_is_socket(const struct syscall_metadata *call, int i)
{
	return !strcmp(call->types[i], "struct sockaddr *") && i + 1 < call->nb_args &&
	       !strcmp(call->types[i + 1], "int");
}

/* A host's name has a length in place of a NUL. */
static bool sr_is_text(const struct syscall_metadata *call, int i)
{
	return (!strcmp(call->types[i], "const char *") || !strcmp(call->types[i], "char *")) &&
	       match_string(sr_text_names, ARRAY_SIZE(sr_text_names), call->args[i]) >= 0 &&
	       (i + 1 == call->nb_args || strcmp(call->args[i + 1], "len"));
}

u8 sr_strings_of(const struct syscall_metadata *call)
{
	u8 arguments = 0;

	for (int i = 0; i < call->nb_args; i++)
		arguments |= (sr_is_text(call, i) || sr_is_socket(call, i)) << i;
	return arguments;
}

int sr_strings_init(struct sr_strings *strings, const struct syscall_metadata *call,
		    const struct sr_add_event *request, u32 start)
{
	const struct sr_glob *globs;
	size_t tails = 0;

	strings->arguments = sr_strings_of(call);
	for (int i = 0; i < call->nb_args; i++)
		strings->sockets |= sr_is_socket(call, i) << i;
	strings->start = start;
	strings->end = start + hweight8(strings->arguments) * sizeof(u32);
	if (!request->glob_count)
		return 0;
	if (request->glob_count > SR_GLOBS_MAX)
		return -E2BIG;
	globs = memdup_user(u64_to_user_ptr(request->globs), request->glob_count * sizeof(*globs));
	if (IS_ERR(globs))
		return PTR_ERR(globs);
	strings->globs = globs;
	strings->glob_count = request->glob_count;
	for (const struct sr_glob *glob = globs; glob < globs + strings->glob_count; glob++) {
		if (glob->offset < start || glob->offset >= strings->end ||
		    glob->offset % sizeof(u32) || !memchr(glob->pattern, 0, sizeof(glob->pattern)))
			return -EINVAL;
		tails += strlen(strchrnul(glob->pattern, '*'));
	}
	return tails > SR_GLOB_TAILS_MAX ? -E2BIG : 0;
}

void sr_strings_destroy(struct sr_strings *strings)
{
	kfree(strings->globs);
}

/* A name in the abstract namespace has NULs in it, which are shown as ss does. */
static u32 sr_spell_unix(char *to, const char *path, u32 size)
{
	size = *path ? strnlen(path, size) : size;
	for (u32 i = 0; i < size; i++)
		to[i] = path[i] ?: '@';
	return size;
}

/* Returns the length of the text, which is less than SR_STRING_LEAST; or -EFAULT. */
static noinline int sr_spell_socket(char *to, unsigned long address, u32 size)
{
	union {
		struct sockaddr_un local;
		struct sockaddr_in6 internet;
	} socket = { };
	int got = sr_copy_in(&socket, address, min_t(u32, size, sizeof(socket.local)),
			     SR_COPY_IN_SYSCALL) - (int)sizeof(sa_family_t);
	sa_family_t family = socket.local.sun_family;

	if (got < 0)
		return -EFAULT;
	if (family == AF_UNIX)
		return sr_spell_unix(to, socket.local.sun_path, got);
	if (family == AF_INET || family == AF_INET6)
		return scnprintf(to, SR_STRING_LEAST, "%pISpc", &socket);
	return scnprintf(to, SR_STRING_LEAST, "family %u", family);
}

static u16 sr_match_globs(const struct sr_strings *strings, const void *record)
{
	u16 matches = 0;

	for (u32 i = 0; i < strings->glob_count; i++) {
		u32 place = *(const u32 *)(record + strings->globs[i].offset);

		if (place >> 16 && glob_match(strings->globs[i].pattern, record + (u16)place))
			matches |= BIT(i);
	}
	return matches;
}

/**
 * sr_strings_load() - adds the strings to a record, and matches their globs
 * @strings: a source's
 * @arguments: the call's
 * @record: SR_SCRATCH_SIZE bytes
 * @has_failed: is set if one could not be read
 *
 * Context: a system call's entry or exit, inside the guard.
 * Return: the record's size.
 */
u32 sr_strings_load(const struct sr_strings *strings, const unsigned long *arguments, void *record,
		    bool *has_failed)
{
	u32 *place = record + strings->start, size = strings->end;

	for (u32 left = strings->arguments; left; left &= left - 1, place++) {
		u32 i = __ffs(left), spare = (record + strings->end - (void *)place) / sizeof(u32);
		u32 room = min_t(u32, PATH_MAX, SR_SCRATCH_SIZE - size - spare * SR_STRING_LEAST);
		unsigned long address = untagged_addr(arguments[i]);
		char *text = record + size;
		int length;

		*place = 0;
		if (!address)
			continue;
		length = unlikely(strings->sockets & BIT(i)) ?
			 sr_spell_socket(text, address, arguments[i + 1]) :
			 sr_copy_in(text, address, room, SR_COPY_STRING | SR_COPY_IN_SYSCALL);
		*place = size;
		if (unlikely(length < 0)) {
			*has_failed = true;
			continue;
		}
		/* One that is cut has a NUL too, for its globs, but that is not counted. */
		text[length] = '\0';
		*place |= (length + (length != room)) << 16;
		size += length + 1;
	}
	memset(record + size, 0, SR_RECORD_UNIT);
	if (unlikely(strings->glob_count))
		((struct trace_entry *)record)->type = sr_match_globs(strings, record);
	return ALIGN(size, SR_RECORD_UNIT);
}

void sr_strings_print(const struct sr_strings *strings, u32 argument, struct trace_seq *out,
		      const void *record, u32 size)
{
	u32 at = strings->start + hweight8(strings->arguments & (BIT(argument) - 1)) * sizeof(u32);
	u32 place = strings->arguments & BIT(argument) && at + sizeof(u32) <= size ?
		    *(const u32 *)(record + at) : 0;
	u32 length = place >> 16, shown = min(length, SR_STRING_PRINTED);
	const char *text = record + (u16)place;

	if (place && (!length || (u16)place + length > size))
		trace_seq_puts(out, " (unreadable)");
	else if (place)
		trace_seq_printf(out, " \"%.*s\"%s", (int)shown, text,
				 text[shown - 1] ? "..." : "");
}
