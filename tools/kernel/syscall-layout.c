// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <tracefs.h>

#include "tools/kernel/syscall-layout.h"
#include "tools/trace/fields/layout.h"

#define FLAG(name) { name, #name }
/* The C library has 0 for this in a 64-bit program. */
#ifdef __aarch64__
#define KERNEL_O_LARGEFILE 0400000
#else
#define KERNEL_O_LARGEFILE 0100000
#endif

/* A flag that includes another comes before it. */
static const struct {
	unsigned int bits;
	const char *name;
} open_flags[] = {
	FLAG(O_WRONLY), FLAG(O_RDWR), FLAG(O_CREAT), FLAG(O_EXCL), FLAG(O_NOCTTY), FLAG(O_TRUNC),
	FLAG(O_APPEND), FLAG(O_NONBLOCK), FLAG(O_SYNC), FLAG(O_DSYNC), FLAG(O_DIRECT),
	{ KERNEL_O_LARGEFILE, "O_LARGEFILE" }, FLAG(O_NOFOLLOW), FLAG(O_NOATIME), FLAG(O_CLOEXEC),
	FLAG(O_PATH), FLAG(O_TMPFILE), FLAG(O_DIRECTORY), FLAG(O_ASYNC),
};

/* The two halves of a print format, as they grow. */
struct printing {
	char *text, *arguments;
};

static void print(struct printing *printing, const char *text, const char *argument)
{
	printing->text = reconcat(printing->text, printing->text ?: "", text, NULL);
	printing->arguments = reconcat(printing->arguments, printing->arguments ?: "", argument,
				       NULL);
}

static void print_open_flags(struct printing *printing, const char *name)
{
	print(printing, " %s", short_text(", (u32)REC->%s ? __print_flags((u32)REC->%s, \"|\"",
					  name, name));
	for (size_t i = 0; i < ARRAY_SIZE(open_flags); i++)
		print(printing, "", short_text(", { %#x, \"%s\" }", open_flags[i].bits,
					       open_flags[i].name));
	print(printing, "", ") : \"O_RDONLY\"");
}

static bool is_open_flags(const char *call, const char *name)
{
	return strstr(" open.flags openat.flags open_by_handle_at.flags mq_open.oflag ",
		      short_text(" %s.%s ", call, name));
}

/* From Linux 6.19 on, the kernel's own event has strings too, and buffers. */
static char *without_pointees(const char *format)
{
	const char *end = strstr(format, "\n\tfield:__data_loc") ?:
			  strstr(format, "\n\nprint fmt:") ?: strchr(format, '\0');

	return xstrndup(format, end - format);
}

static char *add_strings(const char *call, const char *entry, const char *format, int strings)
{
	struct objalloc *memory = pool_create();
	const struct field *argument = layout_fields(entry, memory);
	char *layout = without_pointees(format);
	struct printing printing = { 0 };
	bool is_exit = format != entry;
	uint32_t end = 0;

	for (const struct field *field = layout_fields(layout, memory); field; field = field->next)
		end = (field->offset + field->size + 7) & -8;
	print(&printing, is_exit ? "0x%lx" : "", is_exit ? ", REC->ret" : "");
	/* The first field is the call's number. */
	for (int i = 0; argument && (argument = argument->next) && !argument->is_dynamic; i++) {
		const char *name = argument->name;

		if (!is_exit)
			print(&printing, short_text("%s%s: 0x%%08lx", i ? ", " : "", name),
			      short_text(", ((unsigned long)(REC->%s))", name));
		if (!is_exit && is_open_flags(call, name))
			print_open_flags(&printing, name);
		if (!(strings & 1 << i))
			continue;
		print(&printing, "%s", short_text(", " PRINT_POINTEE "(REC->__%s_val)", name));
		layout = reconcat(layout, layout, short_text("\n\tfield:__data_loc char[] __%s_val;"
				  "\toffset:%u;\tsize:4;\tsigned:0;", name, end), NULL);
		end += sizeof(uint32_t);
	}
	layout = reconcat(layout, layout, "\n\nprint fmt: \"", printing.text, "\"",
			  printing.arguments, "\n", NULL);
	free(printing.text);
	free(printing.arguments);
	objalloc_free(memory);
	return layout;
}

char *syscall_layout(struct stackring *session, const char *system, const char *event)
{
	bool is_exit = starts_with(event, "sys_exit_");
	const char *call = event + strlen(is_exit ? "sys_exit_" : "sys_enter_");
	char *entry, *format, *layout;
	int strings;

	if (strcmp(system, "syscalls") || !(is_exit || starts_with(event, "sys_enter_")))
		return NULL;
	strings = stackring_syscall(session, call, SR_SYSCALL_STRINGS);
	if (strings < 0)
		return NULL;
	entry = tracefs_event_file_read(NULL, system, short_text("sys_enter_%s", call), "format",
					NULL);
	format = is_exit ? tracefs_event_file_read(NULL, system, event, "format", NULL) : entry;
	layout = entry && format ? add_strings(call, entry, format, strings) : NULL;
	if (is_exit)
		free(format);
	free(entry);
	return layout;
}
