// SPDX-License-Identifier: GPL-2.0-only
/* An event's format as tracefs would give it, for a history that no tool is there to give it to. */
#include <linux/seq_buf.h>
#include <linux/slab.h>

#include "session/session.h"
#include "sources/syscall/strings.h"
#include "sources/tracefs.h"

static void sr_format_field(struct seq_buf *text, const struct trace_event_fields *field,
			    u32 offset)
{
	const char *array = str_has_prefix(field->type, "__data_loc") ? NULL :
			    strchr(field->type, '[');

	seq_buf_printf(text, "\tfield:%.*s %s", array ? (int)(array - field->type) :
		       (int)strlen(field->type), field->type, field->name);
	if (array)
		seq_buf_printf(text, field->len ? "[%d]" : "[]", field->len);
	seq_buf_printf(text, ";\toffset:%u;\tsize:%d;\tsigned:%d;\n", offset, field->size,
		       !!field->is_signed);
}

/* Returns where they end. */
static u32 sr_format_fields(struct seq_buf *text, const struct trace_event_call *call)
{
	const struct trace_event_fields *field = call->class->fields_array;
	u32 offset = sizeof(struct trace_entry);

	for (; field->type && field->type != TRACE_FUNCTION_TYPE; offset += field++->size) {
		offset = ALIGN(offset, field->align);
		sr_format_field(text, field, offset);
	}
	/* The rest come from a function. For a system call, they are its arguments. */
	if (field->type && !strcmp(call->class->system, "syscalls")) {
		const struct syscall_metadata *syscall = call->data;

		offset = ALIGN(offset, sizeof(long));
		for (int i = 0; i < syscall->nb_args; i++, offset += sizeof(long))
			seq_buf_printf(text, "\tfield:%s %s;\toffset:%u;\tsize:%zu;\tsigned:0;\n",
				       syscall->types[i], syscall->args[i], offset, sizeof(long));
	}
	return offset;
}

/* Returns whether there are any. */
static bool sr_format_strings(struct seq_buf *text, const struct sr_source *source, u32 offset)
{
	const struct syscall_metadata *syscall = source->call->data;
	bool is_syscall = !strcmp(source->call->class->system, "syscalls");
	unsigned long strings = is_syscall && source->hook == SR_HOOK_NATIVE ?
				sr_strings_of(syscall) : 0;
	unsigned int i;

	for_each_set_bit(i, &strings, BITS_PER_BYTE) {
		seq_buf_printf(text, "\tfield:__data_loc char[] __%s_val;", syscall->args[i]);
		seq_buf_printf(text, "\toffset:%u;\tsize:4;\tsigned:0;\n", offset);
		offset += sizeof(u32);
	}
	return strings;
}

/*
 * The caller holds the session's lock. Only tracefs knows a probe's fields, so a probe gets no
 * note.
 */
int sr_format_note(const struct sr_source *source)
{
	static const char common[] =
		"\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n"
		"\tfield:unsigned char common_flags;\toffset:2;\tsize:1;\tsigned:0;\n"
		"\tfield:unsigned char common_preempt_count;\toffset:3;\tsize:1;\tsigned:0;\n"
		"\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n\n";
	struct sr_session *session = source->session;
	struct trace_event_call *call = source->call;
	struct seq_buf text;
	char *buffer;
	int err = 0;

	if (!session->consumer->note || call->flags & TRACE_EVENT_FL_DYNAMIC)
		return 0;
	buffer = kvmalloc(SR_NOTE_MAX, GFP_KERNEL | __GFP_NOWARN);
	if (!buffer)
		return -ENOMEM;
	seq_buf_init(&text, buffer, SR_NOTE_MAX);
	seq_buf_printf(&text, "name: %s\nID: %d\nformat:\n", trace_event_name(call),
		       call->event.type);
	seq_buf_printf(&text, "%s", common);
	/* With no print format, a reader shows every field by its name. */
	if (!sr_format_strings(&text, source, sr_format_fields(&text, call)))
		seq_buf_printf(&text, "\nprint fmt: %s\n", call->print_fmt);
	if (!seq_buf_has_overflowed(&text))
		err = session->consumer->note(session, SR_NOTE_FORMAT, source->id, buffer,
					      seq_buf_used(&text));
	kvfree(buffer);
	return err;
}
