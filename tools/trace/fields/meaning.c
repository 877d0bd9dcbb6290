// SPDX-License-Identifier: GPL-2.0-only
#include "tools/trace/fields/meaning.h"
#include "tools/trace/preset.h"
#include "tools/trace/fields/printk.h"

#define TWO_TO(bits) ((__int128)1 << (bits))

/*
 * Returns how often @node uses the field of @meaning, or -1 if it uses another. It also notes the
 * first table in it.
 */
static int count_uses(const struct node *node, struct meaning *meaning)
{
	int uses = 0;

	if (node->type == NODE_FIELD)
		uses = node->field == meaning->field ? 1 : -1;
	if (node->type == NODE_CALL && !meaning->table && node->operands && node->operands->next) {
		meaning->has_flags = starts_with(node->name, "__print_flags");
		if (meaning->has_flags)
			meaning->table = node->operands->next->next;
		else if (starts_with(node->name, "__print_symbolic"))
			meaning->table = node->operands->next;
	}
	for (const struct node *operand = node->operands; operand && uses >= 0;
	     operand = operand->next) {
		int more = count_uses(operand, meaning);

		uses = more < 0 ? -1 : uses + more;
	}
	return uses;
}

static bool is_ip_style(const struct field *field, const char *extension)
{
	if (*extension != 'I' && *extension != 'i')
		return false;
	return (extension[1] == '4' && field->size == 4) ||
	       (extension[1] == '6' && field->size == 16) ||
	       (extension[1] == 'S' && field->is_array);
}

/* Looks for a table, an error pointer or an internet address in how the event prints the field. */
static bool read_print_format(struct meaning *meaning, const struct node *format)
{
	bool has_text = format && format->type == NODE_VALUE && format->value.kind == VALUE_BYTES &&
			format->value.number;
	char extension[8] = "";
	size_t index = 0;

	for (const struct node *node = has_text ? format->next : NULL;
	     node && index < PRINTK_VALUES_MAX; node = node->next, index++) {
		struct meaning tried = *meaning;

		if (count_uses(node, &tried) <= 0)
			continue;
		printk_extension((const char *)format->value.bytes, index, extension);
		if (is_ip_style(meaning->field, extension)) {
			meaning->kind = MEANS_IP;
			meaning->ip_style = extension[1];
			return true;
		}
		if (*extension == 'e' && !meaning->field->is_array) {
			meaning->kind = MEANS_ERROR;
			return true;
		}
		if (tried.table && !meaning->field->is_array) {
			*meaning = tried;
			meaning->kind = MEANS_TABLE;
			meaning->shown = node;
			return true;
		}
	}
	return false;
}

static enum meaning_kind kind_by_name(const struct field *field, const char *event, bool is_return)
{
	if (field->is_array)
		return MEANS_BYTES;
	if (!strcmp(field->name, "__syscall_nr") ||
	    (!strcmp(field->name, "id") &&
	     (starts_with(event, "raw_syscalls:") || !strcmp(event, ASLEEP_EVENT))))
		return MEANS_SYSCALL;
	if ((is_return && !starts_with(field->name, "__")) ||
	    is_among(field->name, " ret retval res result rc err error errno "))
		return MEANS_ERROR;
	if (is_among(field->name, " sig signo signr "))
		return MEANS_SIGNAL;
	if (!strcmp(field->type, "dev_t") ||
	    (!strcmp(field->name, "dev") && starts_with(event, "block:")))
		return MEANS_DEVICE;
	return MEANS_NUMBER;
}

/* Segments are added in order, and each reaches to the next. */
static void add_segment(struct meaning *meaning, __int128 low, __int128 bias)
{
	struct segment *segment = &meaning->segments[meaning->segment_count++];

	*segment = (struct segment) {
		.low = low, .high = TWO_TO(8 * meaning->field->size) - 1, .bias = bias
	};
	if (segment > meaning->segments)
		segment[-1].high = low - 1;
}

/*
 * A pointer or an unsigned long is negative only if it is an error. A whole register may also have
 * an int's error in its lower half.
 */
static void find_segments(struct meaning *meaning, bool is_register)
{
	const struct field *field = meaning->field;
	unsigned int bits = 8 * field->size;
	bool has_errors = meaning->kind == MEANS_ERROR && bits >= 32;

	meaning->width = bits;
	add_segment(meaning, 0, 0);
	if (has_errors && is_register && bits == 64) {
		add_segment(meaning, TWO_TO(32) - ERRNO_MAX, TWO_TO(32));
		add_segment(meaning, TWO_TO(32), 0);
	}
	if (field->is_signed && !field->is_pointer)
		add_segment(meaning, TWO_TO(bits - 1), TWO_TO(bits));
	else if (has_errors)
		add_segment(meaning, TWO_TO(bits) - ERRNO_MAX, TWO_TO(bits));
}

/* A system call's event has a whole register for each argument, with or without an int's sign. */
static bool find_narrow_segments(struct meaning *meaning)
{
	const char *type = meaning->field->type;
	bool is_signed;

	type += starts_with(type, "const ") ? strlen("const ") : 0;
	is_signed = is_among(type, " int pid_t clockid_t timer_t mqd_t key_t key_serial_t __s32 ");
	/* mmap() and some others declare their descriptor as a long, and use it as an int. */
	is_signed |= !strcmp(meaning->field->name, "fd") && !strcmp(type, "unsigned long");
	if (meaning->field->size != sizeof(uint64_t) ||
	    (!is_signed && strcmp(type, "unsigned int") &&
	     !is_among(type, " unsigned uid_t gid_t u32 __u32 ")))
		return false;
	meaning->width = 32;
	add_segment(meaning, 0, 0);
	add_segment(meaning, TWO_TO(31), is_signed ? TWO_TO(32) : 0);
	add_segment(meaning, TWO_TO(32), 0);
	add_segment(meaning, TWO_TO(63), 0);
	add_segment(meaning, TWO_TO(64) - TWO_TO(31), TWO_TO(64) - (is_signed ? 0 : TWO_TO(32)));
	return true;
}

struct meaning meaning_of(struct fields *fields, model_id format, const char *name)
{
	const char *event = model_event_name(fields->model, format);
	bool is_syscall = starts_with(event, "syscalls:");
	bool is_return = fields_find(fields, format, "__probe_ret_ip") ||
			 starts_with(event, "uretprobe:") ||
			 (!strcmp(event, CALL_EVENT) && !strcmp(name, "ret"));
	struct meaning meaning = {
		.field = fields_find_typed(fields, format, name), .kind = MEANS_BYTES
	};

	if (!meaning.field)
		return meaning;
	if (strcasecmp(name, PATH_FIELD))
		name = meaning.field->pointee_of ?: meaning.field->name;
	if (fields->check_kept && strcmp(event, "marker"))
		fields->check_kept(name, fields->argument);
	if (!read_print_format(&meaning, fields_print_fmt(fields, format)))
		meaning.kind = kind_by_name(meaning.field, event, is_return);
	meaning.points_to_user = is_syscall && meaning.field->is_pointer;
	if (meaning.field->is_array && meaning.ip_style != '4')
		return meaning;
	if (!is_syscall || !find_narrow_segments(&meaning))
		find_segments(&meaning, is_return);
	/* The kernel calls every argument unsigned. */
	if (is_syscall && meaning.segment_count == 1 && meaning.width == 64 &&
	    is_among(meaning.field->type, " off_t loff_t long "))
		add_segment(&meaning, TWO_TO(63), TWO_TO(64));
	return meaning;
}

struct meaning meaning_of_plain(const struct field *field)
{
	struct meaning meaning = {
		.field = field, .kind = field->is_array ? MEANS_BYTES : MEANS_NUMBER
	};

	if (!field->is_array)
		find_segments(&meaning, false);
	return meaning;
}

uint64_t meaning_bits(const struct meaning *meaning, const struct sample *sample)
{
	struct field_value value;
	uint64_t bits = 0;

	if (meaning->segment_count && field_read(meaning->field, sample, &value) &&
	    !value.is_unread)
		memcpy(&bits, value.data, MIN(value.size, meaning->field->size));
	return bits;
}

__int128 meaning_value(const struct meaning *meaning, const struct sample *sample)
{
	uint64_t bits = meaning_bits(meaning, sample);

	for (size_t i = 0; i < meaning->segment_count; i++) {
		if (bits <= meaning->segments[i].high)
			return bits - meaning->segments[i].bias;
	}
	return bits;
}

static char *address_text(struct fields *fields, uint64_t address)
{
	const struct model *model = fields->model;
	const struct frame *frame = model_frame(model, fields_pointer(fields, address));
	const char *name = model_string(model, model_function(model, frame->function)->name);

	if (frame->file)
		return xstrdup(model_string(model, frame->file));
	if (!frame->function)
		return NULL;
	return frame->offset ? xasprintf("%s+%#" PRIx64, name, frame->offset) : xstrdup(name);
}

static char *bytes_text(const struct field *field, const struct sample *sample)
{
	struct field_value value = { 0 };
	char *text;

	if (field_read(field, sample, &value) && value.is_string)
		return xasprintf("%.*s%s", (int)value.count, value.data, value.is_cut ? "..." : "");
	text = xstrdup("");
	for (size_t i = 0; i < value.count && i < 32; i++)
		text = reconcat(text, text, short_text("%s%#" PRIx64, i ? "," : "",
						       field_number(&value, i)), NULL);
	return text;
}

static char *ip_text(const struct meaning *meaning, const struct sample *sample)
{
	struct field_value read = { 0 };
	struct value bytes;
	size_t size;
	char *text;
	FILE *out = open_memstream(&text, &size);

	if (!out)
		xmalloc_failed(0);
	field_read(meaning->field, sample, &read);
	bytes = bytes_value(read.data ?: (const uint8_t *)"", read.size, 1);
	printk_format(out, meaning->ip_style == 'S' ? "%pISpc" :
		      short_text("%%pI%cc", meaning->ip_style), &bytes, 1, NULL);
	fclose(out);
	return text;
}

/* Returns NULL or "" if the value has no name. */
static char *name_of(struct fields *fields, const struct meaning *meaning,
		     const struct sample *sample, __int128 value)
{
	switch (meaning->kind) {
	case MEANS_BYTES:
		return bytes_text(meaning->field, sample);
	case MEANS_IP:
		return ip_text(meaning, sample);
	case MEANS_DEVICE:
		return xstrdup(device_text(value));
	case MEANS_TABLE:
		return fields_argument(fields, meaning->shown, sample);
	case MEANS_SYSCALL:
		return syscall_name(fields, value, sample_is_32_bit(fields, sample));
	case MEANS_SIGNAL:
		return xstrdup(signal_name(value) ?: "");
	default:
		if (meaning->kind == MEANS_ERROR && value < 0)
			return xstrdup(error_name(value) ?: "");
		return field_may_be_address(meaning->field) ? address_text(fields, value) : NULL;
	}
}

char *meaning_text(struct fields *fields, const struct meaning *meaning,
		   const struct sample *sample)
{
	__int128 value = meaning_value(meaning, sample);
	char *text = field_is_unread(meaning->field, sample) ? xstrdup(UNREAD_TEXT) :
		     name_of(fields, meaning, sample, value);
	uint64_t word = value;

	if (text && (*text || meaning->kind == MEANS_BYTES))
		return text;
	free(text);
	if ((meaning->field->is_pointer && value >= 0) ||
	    (word >> 56 == 0xff && word < -(1ULL << 24) && meaning->width == 64))
		return xasprintf("0x%" PRIx64, word);
	return xasprintf(value < 0 ? "%" PRId64 : "%" PRIu64, word);
}

uint64_t meaning_key(struct fields *fields, const struct meaning *meaning,
		     const struct sample *sample)
{
	struct field_value value = { 0 };
	uint64_t number;

	if (!field_read(meaning->field, sample, &value) || value.is_array)
		return hash_bytes(value.data ?: (const uint8_t *)"",
				  value.is_string ? value.count : value.size, value.is_unread);
	number = field_number(&value, 0);
	if (meaning->kind == MEANS_SYSCALL)
		return hash_bytes(&number, sizeof(number), 0) + sample->kernel;
	return hash_bytes(&number, sizeof(number), 0) +
	       (number >> 63 ? fields_pointer(fields, number) : 0);
}
