// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>

#include "tools/events/fetch.h"
#include "tools/events/loads.h"
#include "tools/kernel/event-layout.h"
#include "tools/trace/fields/layout.h"

#define NAME_MAX_BYTES 32

/* The layout's three parts, as they grow. */
struct compiler {
	struct loads *loads;
	uint8_t how;
	const struct btf *btf;
	char *fields, *format, *arguments;
	uint32_t offset;
	bool notes_unread;
};

/* One word: [NAME=]EXPRESSION[:TYPE][#ID]. */
struct word {
	const char *name, *type, *id;
	char sign;			/* 's', 'u' or 'x'; or 0 for a string */
};

static bool is_gated(const struct compiler *compiler)
{
	return compiler->how & SR_HOW_GATED;
}

/* Returns the number that is all the rest of @text after @prefix, or -1. */
static long number_after(const char *text, const char *prefix)
{
	const char *digits = text + strlen(prefix);

	return starts_with(text, prefix) && *digits && strlen(digits) < 4 &&
	       !digits[strspn(digits, "0123456789")] ? atol(digits) : -1;
}

static bool add_load(struct sr_value *value, long offset)
{
	if (value->loads == SR_LOADS_MAX || offset != (int32_t)offset)
		return false;
	value->offsets[value->loads++] = offset;
	return true;
}

static bool parse_base(const struct compiler *compiler, const char *text, struct sr_value *value)
{
	long argument = number_after(text, "$arg"), slot = number_after(text, "$stack");

	if (argument >= 1 && argument <= SR_ARGUMENTS)
		value->base = SR_BASE_ARGUMENT + argument - 1;
	else if (!strcmp(text, RETURN_ADDRESS))
		value->base = SR_BASE_CALLER;
	else if (!strcmp(text, "$stack") || slot >= 0)
		value->base = SR_BASE_SP;
	else if (!strcmp(text, "$retval") && compiler->how & SR_HOW_RETURNS)
		value->base = SR_BASE_RESULT;
	else if (!strcmp(text, "$began") && is_gated(compiler))
		value->base = SR_BASE_BEGAN;
	else if (!strcmp(text, "$depth") && is_gated(compiler))
		value->base = SR_BASE_DEPTH;
	else
		return false;
	return value->base != SR_BASE_SP || slot < 0 || add_load(value, slot * sizeof(long));
}

/* A load is +OFFSET(EXPRESSION), perhaps with a u for user memory. The module tells that itself. */
static bool parse_expression(const struct compiler *compiler, char *text, struct sr_value *value)
{
	size_t length = strlen(text);
	char *digits, *inner;
	long offset;

	if (*text != '+' && *text != '-')
		return parse_base(compiler, text, value);
	digits = text + 1 + (text[1] == 'u');
	offset = strtol(digits, &inner, 0);
	if (!isdigit((unsigned char)*digits) || *inner != '(' || text[length - 1] != ')')
		return false;
	text[length - 1] = '\0';
	return parse_expression(compiler, inner + 1, value) &&
	       add_load(value, *text == '-' ? -offset : offset);
}

/* A bit field is bWIDTH@SHIFT/BITS. */
static bool parse_type(struct word *word, struct sr_value *value)
{
	unsigned int bits, width = 0, shift = 0;
	int end = 0;

	if (!strcmp(word->type, "string") || !strcmp(word->type, "ustring"))
		return value->base != SR_BASE_CALLER && (value->loads || add_load(value, 0));
	word->sign = *word->type == 'b' ? 'u' : *word->type;
	if (*word->type == 'b')
		sscanf(word->type, "b%2u@%2u/%2u%n", &width, &shift, &bits, &end);
	else
		sscanf(word->type, "%*1[sux]%2u%n", &bits, &end);
	if (!end || word->type[end] || bits % 8 || !is_width(bits / 8) || width + shift > bits ||
	    (*word->type == 'b' && !width))
		return false;
	value->size = bits / 8;
	value->bits = width;
	value->is_big_endian = word->id && !strcmp(word->id, BIG_ENDIAN_ID);
	value->shift = shift;
	return true;
}

static void add_field(struct compiler *compiler, const char *type, const char *name, uint32_t size,
		      bool is_signed)
{
	compiler->fields = reconcat(compiler->fields, compiler->fields, "\tfield:", type, " ", name,
				    short_text(";\toffset:%u;\tsize:%u;\tsigned:%d;\n",
					       compiler->offset, size, is_signed), NULL);
	compiler->offset += size;
}

static void add_stand_in(struct compiler *compiler, const char *name, const char *type)
{
	char **all = &compiler->loads->stand_ins;

	*all = reconcat(*all, *all, " ", name, type ? "=$stack:" : "=+0($stack):string", type,
			NULL);
}

static const char *conversion_of(const struct word *word, const struct sr_value *value)
{
	if (!word->sign)
		return "\\\"%s\\\"";
	if (word->id && !strcmp(word->id, POINTER_ID))
		return "%pe";
	return short_text("%%%s%s%c", word->sign == 'x' ? "#" : "",
			  value->size == sizeof(uint64_t) ? "L" : "",
			  word->sign == 's' ? 'd' : word->sign);
}

static void describe(struct compiler *compiler, const struct word *word,
		     const struct sr_value *value)
{
	char *type = xasprintf("%c%u", word->sign == 's' ? 's' : 'u', 8 * value->size);
	char *table = word->id && compiler->btf ?
		      enum_table(compiler->btf, plain_type(compiler->btf, atol(word->id)),
				 word->name, word->sign == 's') : NULL;

	add_field(compiler, word->sign ? type : "__data_loc char[]", word->name,
		  value->size ?: sizeof(uint32_t), word->sign == 's' || !word->sign);
	add_stand_in(compiler, word->name, word->sign ? type : NULL);
	compiler->notes_unread |= value->loads && value->size;
	compiler->format = reconcat(compiler->format, compiler->format, " ", word->name, "=",
				    table ? "%s" : conversion_of(word, value), NULL);
	compiler->arguments = reconcat(compiler->arguments, compiler->arguments, ", ",
				       table ?: word->sign ? "REC->" : "__get_str(",
				       table ? "" : word->name, word->sign ? "" : ")", NULL);
	free(table);
	free(type);
}

/* The kernel has the last word on any other name. */
static bool is_good_name(const struct compiler *compiler, const char *name)
{
	return *name && !isdigit((unsigned char)*name) && !name[strspn(name, NAME_LETTERS)] &&
	       strlen(name) <= NAME_MAX_BYTES && !starts_with(name, "common_") &&
	       strcmp(name, UNREAD_FIELD) && !strstr(compiler->fields, short_text(" %s;", name));
}

static bool compile_word(struct compiler *compiler, char *text)
{
	struct loads *loads = compiler->loads;
	struct sr_value *value = &loads->values[loads->count];
	char *rest = strchr(text, '=') ? strchr(text, '=') + 1 : text, numbered[16];
	struct word word = { .name = rest == text ? numbered : strsep(&text, "=") };

	if (loads->count == SR_VALUES_MAX)
		return false;
	snprintf(numbered, sizeof(numbered), "arg%zu", ++loads->count);
	text = strsep(&rest, "#");
	word.id = rest;
	rest = strsep(&text, ":");
	word.type = text ?: "x64";
	if (!is_good_name(compiler, word.name) || !parse_expression(compiler, rest, value) ||
	    !parse_type(&word, value))
		return false;
	describe(compiler, &word, value);
	return true;
}

static void add_addresses(struct compiler *compiler)
{
	bool is_return = compiler->how & SR_HOW_RETURNS;
	const char *type = is_gated(compiler) ? "void *" : "unsigned long";
	const char *first = is_gated(compiler) ? "function" : is_return ? "__probe_func" :
			    "__probe_ip";
	const char *second = is_gated(compiler) ? "caller" : "__probe_ret_ip";

	add_field(compiler, type, first, sizeof(uint64_t), false);
	if (is_return)
		add_field(compiler, type, second, sizeof(uint64_t), false);
	compiler->format = xstrdup(is_gated(compiler) ? "%ps <- %pS" : is_return ? "(%lx <- %lx)" :
				   "(%lx)");
	compiler->arguments = concat(", REC->", first, is_return ? ", REC->" : NULL, second, NULL);
}

struct loads *loads_compile(const char *values, uint8_t how, const struct btf *btf)
{
	struct loads *loads = xcalloc(1, sizeof(*loads));
	struct compiler compiler = {
		.loads = loads, .how = how, .btf = btf, .fields = xstrdup(""),
		.offset = SR_FIELDS_OFFSET,
	};
	char *words = xstrdup(values), *rest;
	bool fits = true;

	loads->stand_ins = xstrdup("");
	add_addresses(&compiler);
	for (char *word = strtok_r(words, " \t", &rest); word && fits;
	     word = strtok_r(NULL, " \t", &rest))
		fits = compile_word(&compiler, word);
	if (compiler.notes_unread) {
		add_field(&compiler, "u32", UNREAD_FIELD, sizeof(uint32_t), false);
		add_stand_in(&compiler, UNREAD_FIELD, "u32");
	}
	loads->layout = concat(LAYOUT_HEAD("function"), compiler.fields, "\nprint fmt: \"",
			       compiler.format, "\"", compiler.arguments, "\n", NULL);
	free(compiler.fields);
	free(compiler.format);
	free(compiler.arguments);
	free(words);
	if (!fits)
		loads_free(loads);
	return fits ? loads : NULL;
}

void loads_free(struct loads *loads)
{
	if (!loads)
		return;
	free(loads->layout);
	free(loads->stand_ins);
	free(loads);
}
