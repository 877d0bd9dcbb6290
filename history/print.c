// SPDX-License-Identifier: GPL-2.0-only
#include <linux/string_helpers.h>
#include <linux/uaccess.h>

#include "history/print.h"

/* An event's own printer follows such a pointer, which may lead into a module that has gone. */
static bool sr_strings_are_there(const struct trace_event_call *call, const void *record, u32 size)
{
	const struct trace_event_fields *field = call->class->fields_array;
	u32 offset = sizeof(struct trace_entry);
	const char *string;
	char first;

	for (; field->type && field->type != TRACE_FUNCTION_TYPE; offset += field++->size) {
		offset = ALIGN(offset, field->align);
		if (!strstr(field->type, "char *") || offset + sizeof(string) > size)
			continue;
		string = *(const char *const *)(record + offset);
		if (string && copy_from_kernel_nofault(&first, string, 1))
			return false;
	}
	return true;
}

/* Has the event's own printer format it, as tp_printk does. Returns the length of its name. */
static u32 sr_format_by_kernel(struct sr_printer *printer, struct trace_event_call *call, u32 size)
{
	struct trace_iterator *iterator = &printer->iterator;
	const char *text = iterator->seq.buffer;
	u32 name;

	/* Newer kernels print a mask by the options of a tracefs instance, and we have none. */
	if (strstr(call->print_fmt, "mask(") || !sr_strings_are_there(call, &printer->common, size))
		return 0;
	iterator->ent = &printer->common;
	iterator->ent_size = size;
	call->event.funcs->trace(iterator, 0, &call->event);
	name = str_has_prefix(text, trace_event_name(call));
	return name && name + 2 <= trace_seq_used(&iterator->seq) &&
	       str_has_prefix(text + name, ": ") ? name + 2 : 0;
}

/* Returns the length of *@text. */
static u32 sr_format_fields(struct sr_printer *printer, const struct sr_source *source,
			    const struct sr_shown *event, const char **text)
{
	struct trace_seq *out = &printer->iterator.seq;
	u32 size = sizeof(printer->common) + event->size, skipped = 0, length;

	if (!source || !(source->call || source->ops->print) || !event->size ||
	    event->size > SR_PRINT_FIELDS)
		return 0;
	printer->common = (struct trace_entry) {
		.type = source->call ? source->call->event.type : 0, .pid = event->task->tid
	};
	memcpy(printer->fields, event->fields, event->size);
	trace_seq_init(out);
	if (source->ops->print)
		source->ops->print(source, out, &printer->common, size);
	else
		skipped = sr_format_by_kernel(printer, source->call, size);
	*text = out->buffer + skipped;
	length = trace_seq_used(out) - skipped;
	return length - (length && (*text)[length - 1] == '\n');
}

/* Only printable ASCII stays as it is, and a backslash is doubled. */
static void sr_put_escaped(struct seq_buf *line, const char *text, size_t length)
{
	char *to;
	size_t room = seq_buf_get_buf(line, &to);

	length = string_escape_mem(text, length, to, room, ESCAPE_SPACE | ESCAPE_SPECIAL |
				   ESCAPE_HEX | ESCAPE_NAP | ESCAPE_APPEND, "\\");
	seq_buf_commit(line, min(length, room));
}

/**
 * sr_print_event() - adds an event's time, CPU, task, name and fields to a line
 * @line: with room for SR_LINE_SIZE(@most)
 * @printer: the caller's own
 * @session: whose lock is held, unless the machine has panicked
 * @event: whose fields may be any bytes
 * @most: bytes of the fields' text to print
 *
 * Context: any. It takes no lock, and allocates nothing.
 */
void sr_print_event(struct seq_buf *line, struct sr_printer *printer, struct sr_session *session,
		    const struct sr_shown *event, u32 most)
{
	const struct sr_source *source = sr_source_find(session, event->source);
	bool is_marker = event->source == SR_SOURCE_MARKER;
	const char *label = is_marker ? "marker" : source ? source->label : "[unknown]";
	const struct sr_task *task = event->task;
	const char *text = event->fields;
	u32 length = is_marker ? strnlen(text, event->size) :
		     sr_format_fields(printer, source, event, &text);

	seq_buf_printf(line, "%llu.%06llu [%03u] ", event->time / NSEC_PER_SEC,
		       event->time % NSEC_PER_SEC / NSEC_PER_USEC, event->cpu);
	sr_put_escaped(line, task->comm, strnlen(task->comm, sizeof(task->comm)));
	seq_buf_printf(line, " %u: ", task->tid);
	sr_put_escaped(line, label, strlen(label));
	seq_buf_printf(line, "%s", length ? ": " : "");
	sr_put_escaped(line, text, min(length, most));
	seq_buf_printf(line, "%s", length > most ? "..." : "");
}
