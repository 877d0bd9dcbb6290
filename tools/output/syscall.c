// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>

#include "tools/output/syscall.h"
#include "tools/trace/fields/meaning.h"
#include "tools/util/text.h"
#include "tools/util/values.h"

#define ARGUMENTS_MAX	6
#define CALLS_MAX	4096

struct call {
	char name[48];
	size_t count;
	struct argument {
		const struct field *field;
		struct meaning meaning;		/* of its text, if it has one */
	} arguments[ARGUMENTS_MAX];
};

struct line {
	struct fields *fields;
	const struct sample *entry, *exit;
	bool lacks_mode;		/* its open flags create nothing */
};

static const struct call *call_of(struct syscall_printer *printer, const struct line *line)
{
	const struct sample *first = line->entry ?: line->exit;
	const struct field *field = fields_of_format(line->fields, first->format);
	struct call *call;
	char *name;

	/* A live run's formats get new ids from time to time. */
	if (printer->calls.used > CALLS_MAX)
		map_free_states(&printer->calls);
	call = map_state(&printer->calls, first->format, sizeof(*call));
	if (*call->name)
		return call;
	name = field ? syscall_name(line->fields, field_get(field, first), false) : NULL;
	snprintf(call->name, sizeof(call->name), "%s", name ?:
		 model_event_name(line->fields->model, first->format) +
		 strlen(line->entry ? "syscalls:sys_enter_" : "syscalls:sys_exit_"));
	free(name);
	field = line->entry ? field : NULL;
	while (field && (field = field->next) && !field->is_array && call->count < ARGUMENTS_MAX)
		call->arguments[call->count++] = (struct argument) {
			.field = field,
			.meaning = meaning_of(line->fields, line->entry->format, field->name),
		};
	return call;
}

static bool print_text(const struct line *line, const struct field *pointee)
{
	struct field_value value;

	if (!fields_read_pointee(line->fields, pointee, line->entry, line->exit, &value))
		return false;
	if (value.is_unread) {
		fputs(UNREAD_TEXT, stdout);
		return true;
	}
	putchar('"');
	put_escaped(stdout, (const char *)value.data, value.count, "\"");
	fputs(value.is_cut ? "\"..." : "\"", stdout);
	return true;
}

static void print_argument(struct line *line, const struct argument *argument)
{
	const struct field *field = argument->field;
	uint64_t bits = field_get(field, line->entry);
	const struct meaning *meaning = &argument->meaning;
	bool is_flags = meaning->kind == MEANS_TABLE;
	char *text;

	if (meaning->field->pointee_of && print_text(line, meaning->field))
		return;
	if (field->is_pointer || is_among(field->name, " addr start brk new_addr ")) {
		printf(bits ? "%#" PRIx64 : "NULL", bits);
	} else if (strstr(field->name, "fd") && !strstr(field->name, "fds")) {
		printf((int)bits == AT_FDCWD ? "AT_FDCWD" : "%d", (int)bits);
	} else if (!strcmp(field->type, "umode_t")) {
		printf("%#03o", (uint16_t)bits);
	} else if (!is_flags && (strstr(field->name, "flag") ||
				 is_among(field->name, " prot cmd arg "))) {
		printf("%#" PRIx64, meaning->width == 32 ? (uint32_t)bits : bits);
	} else {
		text = meaning_text(line->fields, meaning, line->entry);
		/* That one is the lack of two bits. */
		fputs(is_flags && (uint32_t)bits && !(bits & O_ACCMODE) ? "O_RDONLY|" : "", stdout);
		put_text(stdout, text);
		line->lacks_mode = is_flags && !strstr(text, "O_CREAT") &&
				   !strstr(text, "O_TMPFILE");
		free(text);
	}
}

static void print_result(const struct line *line, const struct call *call)
{
	int64_t result;

	if (!line->exit || !sample_number(line->fields, line->exit, "ret", &result)) {
		puts("?");
		return;
	}
	if (result < 0 && error_name(result))
		fputs(error_name(result), stdout);
	else
		printf(is_among(call->name, " mmap mremap brk shmat ") ? "%#" PRIx64 : "%" PRId64,
		       result);
	printf("  %s\n", !line->entry ? "(its entry was not seen)" :
	       human_time(line->exit->time - MIN(line->entry->time, line->exit->time)));
}

void print_syscall(struct syscall_printer *printer, struct fields *fields,
		   const struct sample *entry, const struct sample *exit)
{
	struct line line = { .fields = fields, .entry = entry, .exit = exit };
	const struct task *task = model_task(fields->model, (entry ?: exit)->task);
	const struct call *call = call_of(printer, &line);

	put_text(stdout, model_string(fields->model, task->comm));
	printf(" %" PRIu64 "  ", task->tid);
	put_text(stdout, call->name);
	fputs(entry ? "(" : "(...", stdout);
	for (size_t i = 0; i < call->count && !line.lacks_mode; i++) {
		fputs(i ? ", " : "", stdout);
		print_argument(&line, &call->arguments[i]);
	}
	fputs(") = ", stdout);
	print_result(&line, call);
}
