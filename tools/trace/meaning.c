// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <seccomp.h>

#include "tools/trace/expression.h"
#include "tools/trace/meaning.h"

#define MINOR_BITS	20

/* The kernel's own, which libc does not know. */
#define FIRST_INNER_ERROR 512

static const char *const inner_errors[] = {
	"ERESTARTSYS", "ERESTARTNOINTR", "ERESTARTNOHAND", "ENOIOCTLCMD", "ERESTART_RESTARTBLOCK",
	"EPROBE_DEFER", "EOPENSTALE",
	"ENOPARAM", NULL, "EBADHANDLE", "ENOTSYNC", "EBADCOOKIE", "ENOTSUPP", "ETOOSMALL",
	"ESERVERFAULT", "EBADTYPE", "EJUKEBOX",
	"EIOCBQUEUED", "ERECALLCONFLICT", "ENOGRACE",
};

const char *error_name(uint64_t value)
{
	if (-value - FIRST_INNER_ERROR < ARRAY_SIZE(inner_errors))
		return inner_errors[-value - FIRST_INNER_ERROR];
	return value && -value <= ERRNO_MAX ? strerrorname_np(-value) : NULL;
}

/*
 * Returns how often @node uses @field, or -1 if it uses another. Sets *@table to the first table in
 * it.
 */
static int count_uses(const struct node *node, const struct field *field, const struct node **table)
{
	int uses = 0;

	if (node->type == NODE_FIELD)
		uses = node->field == field ? 1 : -1;
	if (node->type == NODE_CALL && !*table && node->operands && node->operands->next) {
		if (!strncmp(node->name, "__print_flags", strlen("__print_flags")))
			*table = node->operands->next->next;
		else if (!strncmp(node->name, "__print_symbolic", strlen("__print_symbolic")))
			*table = node->operands->next;
	}
	for (const struct node *operand = node->operands; operand && uses >= 0;
	     operand = operand->next) {
		int more = count_uses(operand, field, table);

		uses = more < 0 ? -1 : uses + more;
	}
	return uses;
}

struct meaning meaning_of(struct fields *fields, model_id format, const char *name)
{
	const struct field *field = fields_find(fields, format, name);
	const char *event = model_event_name(fields->model, format);
	struct meaning meaning = {
		.field = field,
		.is_probe = fields_find(fields, format, "__probe_ret_ip") ||
			    starts_with(event, "uretprobe:"),
	};

	if (!field || field->is_array)
		return (struct meaning) { .field = field, .kind = MEANS_BYTES };
	for (const struct node *node = fields_print_fmt(fields, format); node; node = node->next) {
		const struct node *table = NULL;

		if (count_uses(node, field, &table) > 0 && table)
			return (struct meaning) {
				.field = field, .kind = MEANS_TABLE, .shown = node, .table = table
			};
	}
	if (!strcmp(name, "__syscall_nr") ||
	    (!strcmp(name, "id") && !strncmp(event, "raw_syscalls:", strlen("raw_syscalls:"))))
		meaning.kind = MEANS_SYSCALL;
	else if (meaning.is_probe ||
		 strstr(" ret retval res result rc err error errno ", short_text(" %s ", name)))
		meaning.kind = MEANS_ERROR;
	else if (!strcmp(field->type, "dev_t"))
		meaning.kind = MEANS_DEVICE;
	return meaning;
}

uint64_t meaning_value(const struct meaning *meaning, const struct sample *sample)
{
	uint64_t value = field_get(meaning->field, sample);

	return meaning->kind == MEANS_ERROR &&
	       (meaning->is_probe || meaning->field->size == sizeof(int)) && value <= UINT32_MAX &&
	       -(uint32_t)value <= ERRNO_MAX ? (uint64_t)(int32_t)value : value;
}

static uint32_t architecture(enum machine_kind machine, bool is_32_bit)
{
	if (machine == MACHINE_ARM64 ||
	    (machine == MACHINE_THIS && seccomp_arch_native() == SCMP_ARCH_AARCH64))
		return is_32_bit ? SCMP_ARCH_ARM : SCMP_ARCH_AARCH64;
	return is_32_bit ? SCMP_ARCH_X86 : SCMP_ARCH_X86_64;
}

/* A 32-bit program's calls have other numbers, and only its way into the kernel tells. */
static bool is_32_bit_call(struct model *model, model_id stack)
{
	for (size_t i = model_depth(model, stack); i--;) {
		const char *name = model_frame_name(model, model_stack(model, stack)->frames[i]);

		if (strstr(name, "_compat") || strstr(name, "int80") || strstr(name, "syscall_32"))
			return true;
	}
	return false;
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
		return xstrndup((const char *)value.data, value.count);
	text = xstrdup("");
	for (size_t i = 0; i < value.count && i < 32; i++)
		text = reconcat(text, text, short_text("%s%#" PRIx64, i ? "," : "",
						       field_number(&value, i)), NULL);
	return text;
}

static char *syscall_name(const struct fields *fields, const struct sample *sample, int number)
{
	bool is_32_bit = is_32_bit_call(fields->model, sample->kernel);

	return seccomp_syscall_resolve_num_arch(architecture(fields->machine, is_32_bit), number);
}

char *meaning_text(struct fields *fields, const struct meaning *meaning,
		   const struct sample *sample)
{
	const struct field *field = meaning->field;
	uint64_t value = meaning_value(meaning, sample);
	char *text = NULL;

	if (meaning->kind == MEANS_BYTES)
		return bytes_text(field, sample);
	if (meaning->kind == MEANS_DEVICE)
		return xasprintf("%" PRIu64 ":%" PRIu64, value >> MINOR_BITS,
				 value % (1 << MINOR_BITS));
	if (meaning->kind == MEANS_ERROR && error_name(value))
		return xstrdup(error_name(value));
	if (meaning->kind == MEANS_TABLE)
		text = fields_argument(fields, meaning->shown, sample);
	else if (meaning->kind == MEANS_SYSCALL && value <= INT32_MAX &&
		 fields->machine != MACHINE_OTHER)
		text = syscall_name(fields, sample, value);
	else if (field_may_be_address(field))
		text = address_text(fields, value);
	if (text && *text)
		return text;
	free(text);
	if (strchr(field->type, '*') || (value >> 56 == 0xff && value < -(1ULL << 24)))
		return xasprintf("0x%" PRIx64, value);
	return xasprintf(field->is_signed || meaning->kind == MEANS_ERROR ? "%" PRId64 : "%" PRIu64,
			 value);
}

uint64_t meaning_key(struct fields *fields, const struct meaning *meaning,
		     const struct sample *sample)
{
	struct field_value value = { 0 };
	uint64_t number;

	if (!field_read(meaning->field, sample, &value) || value.is_array)
		return hash_bytes(value.data ?: (const uint8_t *)"",
				  value.is_string ? value.count : value.size, 0);
	number = field_number(&value, 0);
	if (meaning->kind == MEANS_SYSCALL)
		return hash_bytes(&number, sizeof(number), 0) + sample->kernel;
	return hash_bytes(&number, sizeof(number), 0) +
	       (number >> 63 ? fields_pointer(fields, number) : 0);
}

static bool is_text(const struct node *node, const char *text)
{
	return node && node->type == NODE_VALUE && node->value.kind == VALUE_BYTES &&
	       !strcasecmp((const char *)node->value.bytes, text);
}

static bool table_number(const struct meaning *meaning, const char *name, uint64_t *number)
{
	const struct node *shown = meaning->shown;

	for (const struct node *entry = meaning->table; entry; entry = entry->next) {
		if (entry->operands && entry->operands->value.kind == VALUE_NUMBER &&
		    is_text(entry->operands->next, name)) {
			*number = entry->operands->value.number;
			return true;
		}
	}
	/* This handles a format such as: flags ? __print_flags(...) : "none" */
	*number = 0;
	return shown->type == '?' && is_text(shown->operands->next->next, name);
}

static bool parse_one(const struct fields *fields, const struct meaning *meaning, const char *text,
		      uint64_t *number)
{
	char *end;

	if (isdigit((unsigned char)text[*text == '-'])) {
		*number = strtoull(text, &end, 0);
		if (meaning->kind == MEANS_DEVICE && (*end == ':' || *end == ','))
			*number = *number << MINOR_BITS | strtoull(end + 1, &end, 10);
		return !*end;
	}
	if (meaning->kind == MEANS_TABLE)
		return table_number(meaning, text, number);
	if (meaning->kind == MEANS_SYSCALL) {
		char name[64] = "";

		for (size_t i = 0; text[i] && i + 1 < sizeof(name); i++)
			name[i] = tolower((unsigned char)text[i]);
		*number = seccomp_syscall_resolve_name_arch(architecture(fields->machine, false),
							    name);
		return (int64_t)*number >= 0;
	}
	text += *text == '-';
	if (!strcasecmp(text, "EWOULDBLOCK"))
		text = "EAGAIN";
	else if (!strcasecmp(text, "ENOTSUP"))
		text = "EOPNOTSUPP";
	for (*number = -1; meaning->kind == MEANS_ERROR &&
	     -*number < FIRST_INNER_ERROR + ARRAY_SIZE(inner_errors); --*number) {
		if (error_name(*number) && !strcasecmp(error_name(*number), text))
			return true;
	}
	return false;
}

bool meaning_parse(const struct fields *fields, const struct meaning *meaning, const char *text,
		   uint64_t *number)
{
	char *copy = xstrdup(text), *rest;
	bool is_known = false;

	*number = 0;
	for (char *word = strtok_r(copy, "| \t", &rest); word;
	     word = strtok_r(NULL, "| \t", &rest)) {
		uint64_t part = 0;

		is_known = parse_one(fields, meaning, word, &part);
		*number |= part;
		if (!is_known)
			break;
	}
	free(copy);
	return is_known;
}

const char *meaning_hint(const struct meaning *meaning)
{
	const struct node *name = meaning->table && meaning->table->operands ?
				  meaning->table->operands->next : NULL;

	if (name && name->type == NODE_VALUE && name->value.kind == VALUE_BYTES)
		return short_text("a number, or a name such as %s",
				  (const char *)name->value.bytes);
	if (meaning->kind == MEANS_SYSCALL)
		return "a number, or a system call such as openat";
	if (meaning->kind == MEANS_ERROR)
		return "a number, or an error such as ENOENT";
	if (meaning->kind == MEANS_DEVICE)
		return "a device such as 8:0";
	return field_may_be_address(meaning->field) ? "a number, or a kernel symbol" : "a number";
}
