// SPDX-License-Identifier: GPL-2.0-only
/* The helpers are those of the kernel's trace/stages/stage3_trace_output.h and trace_output.c. */
#include "tools/trace/fields/layout.h"
#include "tools/trace/fields/print-fmt.h"

#define CALLS_MAX	256
#define DEPTH_MAX	400
#define BYTES_MAX	65536	/* of a helper's argument, which may be another's text */

struct printer {
	const struct sample *sample;
	const struct printk_names *names;
	VECTOR(char *) texts;		/* that helpers have made */
	uint32_t calls, depth;
	bool has_met_unread;
};

static struct value evaluate(struct printer *printer, const struct node *node);

static struct value field_value(struct printer *printer, const struct field *field,
				bool as_bytes)
{
	struct field_value read;
	struct value value;

	if (!field_read(field, printer->sample, &read))
		return (struct value) { 0 };
	printer->has_met_unread |= read.is_unread;
	if (!read.is_array && !as_bytes)
		return number_value(field_number(&read, 0), read.width, read.is_signed);
	value = bytes_value(read.data, read.size, read.width);
	value.is_signed = read.is_signed;
	return value;
}

static struct value argument(struct printer *printer, const struct node *call, int number)
{
	const struct node *node = call->operands;

	while (node && number--)
		node = node->next;
	return node ? evaluate(printer, node) : (struct value) { 0 };
}

static void put_text_value(FILE *out, struct value text)
{
	if (text.kind == VALUE_BYTES)
		fwrite_unlocked(text.bytes, 1, strnlen((const char *)text.bytes, text.number), out);
}

/* An entry is { number, "name" }, and one with no name ends the table. */
#define for_each_entry(entry, printer, first) \
	for (const struct node *entry = first; \
	     entry && argument(printer, entry, 1).kind == VALUE_BYTES; entry = entry->next)

static void print_symbolic(FILE *out, struct printer *printer, const struct node *call,
			   uint64_t number)
{
	for_each_entry(entry, printer, call->operands->next) {
		struct value key = argument(printer, entry, 0);

		if (key.kind == VALUE_NUMBER && key.number == number) {
			put_text_value(out, argument(printer, entry, 1));
			return;
		}
	}
	fprintf(out, "0x%" PRIx64, number);
}

static void print_flags(FILE *out, struct printer *printer, const struct node *call, uint64_t flags)
{
	struct value delimiter = argument(printer, call, 1), before = { 0 };

	for_each_entry(entry, printer, call->operands->next ? call->operands->next->next : NULL) {
		struct value mask = argument(printer, entry, 0);

		if (!flags || mask.kind != VALUE_NUMBER || (flags & mask.number) != mask.number)
			continue;
		put_text_value(out, before);
		put_text_value(out, argument(printer, entry, 1));
		before = delimiter;
		flags &= ~mask.number;
	}
	if (flags) {
		put_text_value(out, before);
		fprintf(out, "0x%" PRIx64, flags);
	}
}

static void print_array(FILE *out, struct value bytes, uint64_t count, uint64_t size)
{
	bytes.size = size == 2 || size == 4 || size == 8 ? size : 1;
	bytes.is_signed = false;
	putc('{', out);
	for (uint64_t i = 0; i < count && i < bytes.number / bytes.size; i++)
		fprintf(out, "%s0x%" PRIx64, i ? "," : "",
			value_operate('[', bytes, number_value(i, 8, false)).number);
	putc('}', out);
}

static const char *number_format(struct value value, bool is_address)
{
	if (value.is_signed)
		return "%ld";
	return is_address ? "%#lx" : "%lu";
}

/* One that we do not have is shown as the call, with its numbers. */
static void print_call(FILE *out, struct printer *printer, const struct node *call)
{
	fprintf(out, "%s(", call->name);
	for (const struct node *node = call->operands; node; node = node->next) {
		struct value value = evaluate(printer, node);

		printk_format(out, value.kind == VALUE_BYTES ? "..." : number_format(value, true),
			      &value, 1, printer->names);
		fputs(node->next ? ", " : "", out);
	}
	putc(')', out);
}

static struct value call_for_text(struct printer *printer, const struct node *call,
				  struct value first)
{
	bool is_number = first.kind == VALUE_NUMBER, is_bytes = first.kind == VALUE_BYTES;
	const char *name = call->name;
	char *text;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	if (!out)
		xmalloc_failed(0);
	if (is_bytes && first.number > BYTES_MAX)
		first.number = BYTES_MAX;
	if (is_number && starts_with(name, "__print_symbolic"))
		print_symbolic(out, printer, call, first.number);
	else if (is_number && starts_with(name, "__print_flags"))
		print_flags(out, printer, call, first.number);
	else if (is_bytes && (!strcmp(name, "__print_hex") || !strcmp(name, "__print_hex_str")))
		printk_hex(out, first, argument(printer, call, 1).number,
			   strcmp(name, "__print_hex") ? "" : " ");
	else if (is_bytes && !strcmp(name, "__print_array"))
		print_array(out, first, argument(printer, call, 1).number,
			    argument(printer, call, 2).number);
	else if (is_bytes && !strcmp(name, "__print_dynamic_array"))
		print_array(out, first, UINT64_MAX, argument(printer, call, 1).number);
	else if (is_bytes && starts_with(name, "__get_"))
		printk_bitmap(out, first);
	else
		print_call(out, printer, call);
	fclose(out);
	vector_push(&printer->texts, text);
	return bytes_value(text, size + 1, 1);
}

static struct value pointee_text(struct printer *printer, const struct field *field)
{
	struct field_value read;
	char *text;

	if (!field_read(field, printer->sample, &read))
		return bytes_value("", 1, 1);
	text = xasprintf(read.is_unread ? " %.*s%s" : " \"%.*s\"%s", (int)read.count, read.data,
			 read.is_cut ? "..." : "");
	vector_push(&printer->texts, text);
	return bytes_value(text, strlen(text) + 1, 1);
}

static struct value call(struct printer *printer, const struct node *node)
{
	static const char *const identities[] = { "__builtin_expect", "native_make_p", "pte_val",
						  "pmd_val", "pud_val", "pgd_val" };
	const char *name = node->name;
	struct value first;

	if (++printer->calls > CALLS_MAX)
		return (struct value) { 0 };
	if (!strcmp(name, PRINT_POINTEE) && node->operands && node->operands->type == NODE_FIELD)
		return pointee_text(printer, node->operands->field);
	first = argument(printer, node, 0);
	for (size_t i = 0; i < ARRAY_SIZE(identities); i++) {
		if (starts_with(name, identities[i]))
			return first;
	}
	if (starts_with(name, "__get_") && !strstr(name, "mask"))
		return strstr(name, "_len") && first.kind ?
		       number_value(first.number, sizeof(int), false) : first;
	if (!strcmp(name, "sizeof") && first.kind)
		return number_value(first.kind == VALUE_BYTES ? first.number : first.size,
				    sizeof(uint64_t), false);
	if (!strcmp(name, "__builtin_constant_p"))
		return number_value(0, sizeof(int), true);
	if (first.kind == VALUE_NUMBER &&
	    (starts_with(name, "__builtin_bswap") || starts_with(name, "__fswab"))) {
		int bits = strstr(name, "32") ? 32 : 64;

		if (strstr(name, "16"))
			bits = 16;
		return number_value(__builtin_bswap64(first.number) >> (64 - bits), bits / 8,
				    false);
	}
	if (starts_with(name, "__print_ns_"))
		return value_operate(strstr(name, "without") ? '%' : '/', first,
				     number_value(NS_PER_S, sizeof(uint64_t), false));
	return call_for_text(printer, node, first);
}

static struct value node_value(struct printer *printer, const struct node *node)
{
	const struct node *left = node->operands, *right = left ? left->next : NULL;
	struct value value;

	switch (node->type) {
	case NODE_VALUE:
		return node->value;
	case NODE_FIELD:
		return field_value(printer, node->field, false);
	case NODE_CALL:
		return call(printer, node);
	case NODE_LIST:
		return (struct value) { 0 };
	case NODE_ADDRESS:
		if (left->type == '[')
			return value_operate('+', evaluate(printer, left->operands),
					     evaluate(printer, left->operands->next));
		return left->type == NODE_FIELD ? field_value(printer, left->field, true) :
		       (struct value) { 0 };
	case NODE_CAST:
		return value_cast(evaluate(printer, left), node->value);
	case '?':
		value = evaluate(printer, left);
		if (!value.kind || (value_is_true(value) && !right->next))
			return value;
		return evaluate(printer, value_is_true(value) ? right : right->next ?: right);
	default:
		value = evaluate(printer, left);
		return value_operate(node->type, value, right ? evaluate(printer, right) : value);
	}
}

static struct value evaluate(struct printer *printer, const struct node *node)
{
	struct value value = ++printer->depth <= DEPTH_MAX ? node_value(printer, node) :
			     (struct value) { 0 };

	printer->depth--;
	return value;
}

static void print_by_name(FILE *out, struct printer *printer, const struct field *field)
{
	for (; field; field = field->next) {
		struct value value = field_value(printer, field, false);

		fprintf(out, "%s=", field->name);
		if (value.kind == VALUE_BYTES && !field->is_string)
			print_array(out, value, UINT64_MAX, value.size);
		else
			printk_format(out,
				      value.kind == VALUE_BYTES || strstr(field->type, "char *") ?
				      "%s" : number_format(value, value.size == 8), &value, 1,
				      printer->names);
		fputs(field->next ? " " : "", out);
	}
}

void print_fmt(FILE *out, const struct node *list, const struct field *fields,
	       const struct sample *sample, const struct printk_names *names)
{
	struct printer printer = { .sample = sample, .names = names };
	struct value values[PRINTK_VALUES_MAX];
	size_t count = 0;

	if (!list || list->type != NODE_VALUE || list->value.kind != VALUE_BYTES ||
	    !list->value.number) {
		print_by_name(out, &printer, fields);
		return;
	}
	for (const struct node *node = list->next; node && count < PRINTK_VALUES_MAX;
	     node = node->next, count++) {
		printer.has_met_unread = false;
		values[count] = evaluate(&printer, node);
		if (printer.has_met_unread)
			values[count] = bytes_value((const uint8_t *)UNREAD_TEXT,
						    sizeof(UNREAD_TEXT), 1);
	}
	printk_format(out, (const char *)list->value.bytes, values, count, names);
	vector_for_each(text, &printer.texts)
		free(*text);
	free(printer.texts.at);
}

char *print_argument(const struct node *node, const struct sample *sample,
		     const struct printk_names *names)
{
	struct printer printer = { .sample = sample, .names = names };
	struct value value = evaluate(&printer, node);
	char *result = value.kind == VALUE_BYTES ?
		       xstrndup((const char *)value.bytes, value.number) : NULL;

	vector_for_each(text, &printer.texts)
		free(*text);
	free(printer.texts.at);
	return result;
}
