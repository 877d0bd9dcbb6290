// SPDX-License-Identifier: GPL-2.0-only
#include <arpa/inet.h>
#include <ctype.h>
#include <fcntl.h>

#include "tools/trace/fields/expression.h"
#include "tools/trace/fields/predicate.h"

#define SYMBOL_LETTERS	"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.$+"
#define BEYOND_ANY	((__int128)1 << 80)
/* This bit of prev_state says that a running thread was preempted. */
#define STATE_PREEMPTED	0x100

struct builder {
	struct predicate *predicate;
	const struct fields *fields;
	const struct meaning *meaning;
	const struct comparison *comparison;
};

static bool is_entry_named(const struct node *node, const char *name)
{
	return node && node->type == NODE_VALUE && node->value.kind == VALUE_BYTES &&
	       !strcasecmp((const char *)node->value.bytes, name);
}

static bool table_number(const struct meaning *meaning, const char *name, __int128 *number)
{
	const struct node *shown = meaning->shown;
	const char *rest = strchr(name, '_');

	for (const struct node *entry = meaning->table; entry; entry = entry->next) {
		const struct value *key = entry->operands ? &entry->operands->value : NULL;

		if (key && key->kind == VALUE_NUMBER &&
		    is_entry_named(entry->operands->next, name)) {
			*number = key->is_signed ? (__int128)(int64_t)key->number : key->number;
			return true;
		}
	}
	/* This handles a format such as: flags ? __print_flags(...) : "none" */
	*number = 0;
	if (shown->type == '?' && is_entry_named(shown->operands->next->next, name))
		return true;
	/* A table may leave out the first words of its enumerators. */
	return rest && !meaning->has_flags && table_number(meaning, rest + 1, number);
}

static bool is_number(const char *text)
{
	return isdigit((unsigned char)text[*text == '-' || *text == '+']);
}

/* Reads a number in C's notation, or a size. One that is too large gives BEYOND_ANY. */
static bool read_number(const char *text, __int128 *number)
{
	const char *digits = text + (*text == '-' || *text == '+');
	uint64_t magnitude;
	char *end;

	errno = 0;
	magnitude = strtoull(digits, &end, 0);
	*number = errno == ERANGE ? BEYOND_ANY : magnitude;
	if (*end) {
		if (!isalpha((unsigned char)digits[strlen(digits) - 1]) ||
		    !read_size(digits, &magnitude))
			return false;
		*number = magnitude;
	}
	*number = *text == '-' ? -*number : *number;
	return true;
}

static bool read_value(const struct meaning *meaning, const char *text, __int128 *number)
{
	uint64_t device;
	uint32_t address;

	if (meaning->kind == MEANS_IP) {
		*number = inet_pton(AF_INET, text, &address) == 1 ? (__int128)address : -1;
		return *number >= 0;
	}
	if (meaning->kind == MEANS_DEVICE && device_number(text, &device)) {
		*number = device;
		return true;
	}
	if (is_number(text) && read_number(text, number))
		return true;
	if (!strcasecmp(text, "AT_FDCWD") && strstr(meaning->field->name, "fd")) {
		*number = AT_FDCWD;
		return true;
	}
	if (meaning->kind == MEANS_TABLE)
		return table_number(meaning, text, number);
	if (meaning->field->size == sizeof(bool)) {
		*number = !strcasecmp(text, "true");
		if (*number || !strcasecmp(text, "false"))
			return true;
	}
	*number = meaning->kind == MEANS_SIGNAL ? signal_number(text) : 0;
	*number = meaning->kind == MEANS_ERROR ? error_number(text) : *number;
	return *number || (!strcasecmp(text, "NULL") && field_may_be_address(meaning->field));
}

static char *hint(const struct meaning *meaning)
{
	static const char *const hints[] = {
		[MEANS_SYSCALL] = "a number, or a system call such as openat",
		[MEANS_ERROR] = "a number, or an error such as ENOENT",
		[MEANS_SIGNAL] = "a number, or a signal such as SIGKILL",
		[MEANS_DEVICE] = "a device such as 8:0",
		[MEANS_IP] = "one address such as 127.0.0.1, with == or !=",
	};
	const struct node *name = meaning->table && meaning->table->operands ?
				  meaning->table->operands->next : NULL;

	if (name && name->type == NODE_VALUE && name->value.kind == VALUE_BYTES)
		return xasprintf("give a number, or a name such as %s",
				 (const char *)name->value.bytes);
	if (meaning->points_to_user)
		return xstrdup("it is only an address in the program's memory, so give a number; "
			       "text is recorded for paths and names, without --hook perf");
	return concat("give ", hints[meaning->kind] ?:
		      field_may_be_address(meaning->field) ? "a number, or a kernel symbol" :
		      "a number", NULL);
}

/* Adds the bits that stand for the numbers from @least to @most. Returns whether there are any. */
static bool add_numbers(struct ranges *ranges, const struct meaning *meaning, __int128 least,
			__int128 most)
{
	size_t before = ranges->list.count;

	for (const struct segment *segment = meaning->segments;
	     segment < meaning->segments + meaning->segment_count; segment++) {
		__int128 low = MAX(least + segment->bias, segment->low);
		__int128 high = MIN(most + segment->bias, segment->high);

		if (low <= high)
			vector_push(&ranges->list, (struct range) { .low = low, .high = high });
	}
	return ranges->list.count > before;
}

/* As in C, -1 is also an unsigned field's largest number, and 0xffffffff a signed one's -1. */
static bool add_equal(struct ranges *ranges, const struct meaning *meaning, __int128 number)
{
	__int128 wrap = (__int128)1 << meaning->width, other = number + (number < 0 ? wrap : -wrap);

	if (number < -wrap / 2 || number >= (__int128)1 << 8 * meaning->field->size)
		return false;
	if (add_numbers(ranges, meaning, number, number) ||
	    add_numbers(ranges, meaning, other, other))
		return true;
	vector_push(&ranges->list, (struct range) { .low = number, .high = number });
	return true;
}

static char *out_of_range(const struct meaning *meaning, __int128 number)
{
	if (number <= 0 && !meaning->segments[meaning->segment_count - 1].bias)
		return xstrdup("it is unsigned, and so never negative; for a probe's value, "
			       "fetch it as :s32 or :s64");
	return xasprintf("no number of its %u bits is that; check the value", meaning->width);
}

static char *add_number(const struct builder *builder, __int128 number)
{
	const struct meaning *meaning = builder->meaning;
	struct predicate *predicate = builder->predicate;
	__int128 wrap = (__int128)1 << 8 * meaning->field->size, least = -BEYOND_ANY;
	__int128 most = BEYOND_ANY;
	enum test test = builder->comparison->test;
	bool fits = number > -wrap && number < wrap;

	if (test == TEST_ANY_BIT) {
		predicate->any_bit = number & (wrap - 1);
		fits &= !!predicate->any_bit;
	} else if (test <= TEST_UNEQUAL) {
		fits = add_equal(&predicate->ranges, meaning, number);
		if (!number && !strcmp(meaning->field->name, "prev_state") &&
		    !is_number(builder->comparison->value))
			add_equal(&predicate->ranges, meaning, STATE_PREEMPTED);
	} else {
		if (test == TEST_AT_MOST || test == TEST_LESS)
			most = number - (test == TEST_LESS);
		else
			least = number + (test == TEST_MORE);
		fits &= add_numbers(&predicate->ranges, meaning, least, most);
	}
	return fits ? NULL : out_of_range(meaning, number);
}

static bool add_syscall(const struct builder *builder, const char *name)
{
	struct predicate *predicate = builder->predicate;
	int numbers[] = {
		syscall_number(builder->fields, name, false),
			syscall_number(builder->fields, name, true)
	};

	predicate->depends_on_bits = true;
	if (numbers[0] >= 0)
		add_equal(&predicate->ranges, builder->meaning, numbers[0]);
	if (numbers[1] >= 0)
		add_equal(&predicate->ranges_32_bit, builder->meaning, numbers[1]);
	return numbers[0] >= 0 || numbers[1] >= 0;
}

/* Spells an IPv6 address as the field's text does. A socket address may have a port too. */
static char *add_ip(const struct builder *builder, const char *text)
{
	char *mapped = concat("::ffff:", text, NULL), spelt[INET6_ADDRSTRLEN];
	bool is_socket = builder->meaning->ip_style == 'S';
	struct in6_addr address;
	struct in_addr plain;

	if (inet_pton(AF_INET6, text, &address) == 1 ||
	    (!is_socket && inet_pton(AF_INET6, mapped, &address) == 1))
		text = inet_ntop(AF_INET6, &address, spelt, sizeof(spelt));
	else if (!is_socket || (inet_pton(AF_INET, text, &plain) != 1 && !strchr(text, ':')))
		text = NULL;
	free(mapped);
	if (text)
		vector_push(&builder->predicate->texts.items, xstrdup(text));
	return text ? NULL : hint(builder->meaning);
}

static char *add_text(const struct builder *builder, const char *text)
{
	const struct field *field = builder->meaning->field;

	if (builder->comparison->test > TEST_UNEQUAL)
		return builder->meaning->kind == MEANS_IP ? hint(builder->meaning) :
		       xstrdup("it is text; give ==, != or ~");
	if (builder->meaning->kind == MEANS_IP)
		return add_ip(builder, text);
	if (!field->is_string && field->is_array && !starts_with(text, "0x"))
		return xstrdup("it is an array; give its numbers as --by shows them, "
			       "such as 0x1,0x2");
	if (field->is_string && !field->is_dynamic && field->size && strlen(text) >= field->size)
		return xasprintf("it holds %u bytes at most; give the first of those, "
				 "or ~ and a glob", field->size - 1);
	vector_push(&builder->predicate->texts.items, xstrdup(text));
	return NULL;
}

static bool may_be_name_of_address(const struct meaning *meaning, const char *text)
{
	if (meaning->kind > MEANS_ERROR || meaning->kind == MEANS_SYSCALL ||
	    meaning->points_to_user || !field_may_be_address(meaning->field))
		return false;
	if (strstr(meaning->field->type, "char *"))
		return true;
	/* Capitals are more likely a mistyped constant. */
	return !is_number(text) && !text[strspn(text, SYMBOL_LETTERS)] &&
	       text[strcspn(text, "abcdefghijklmnopqrstuvwxyz")];
}

static char *add_alternative(const struct builder *builder, const char *text)
{
	const struct meaning *meaning = builder->meaning;
	bool is_equality = builder->comparison->test <= TEST_UNEQUAL;
	__int128 number;

	if (!meaning->segment_count)
		return add_text(builder, text);
	if (meaning->kind == MEANS_IP && !is_equality)
		return hint(meaning);
	if (meaning->kind == MEANS_SYSCALL && !is_number(text))
		return is_equality && add_syscall(builder, text) ? NULL : hint(meaning);
	if (read_value(meaning, text, &number)) {
		if (meaning->kind == MEANS_SYSCALL && is_equality)
			add_equal(&builder->predicate->ranges_32_bit, meaning, number);
		return add_number(builder, number);
	}
	if (!is_equality || !may_be_name_of_address(meaning, text))
		return hint(meaning);
	vector_push(&builder->predicate->texts.items, xstrdup(text));
	return NULL;
}

static char *add_flags(const struct builder *builder, const struct list *words)
{
	__int128 all = 0, one;

	vector_for_each(word, &words->items) {
		if (!read_value(builder->meaning, *word, &one))
			return hint(builder->meaning);
		all |= one;
	}
	return add_number(builder, all);
}

/* A|B is both flags of a field that has flags, and either value of one that has not. */
static char *add_words(const struct builder *builder, const struct list *words)
{
	const struct meaning *meaning = builder->meaning;
	enum test test = builder->comparison->test;
	char *fault = NULL;

	if (meaning->segment_count &&
	    (test == TEST_ANY_BIT ||
	     (meaning->has_flags && !strstr(meaning->field->name, "state"))))
		return add_flags(builder, words);
	if (words->items.count > 1 &&
	    (test > TEST_UNEQUAL || (meaning->kind == MEANS_NUMBER && is_number(*words->items.at))))
		return xstrdup("| could mean either value, or their bits together; "
			       "give one number, or join comparisons with ||");
	for (size_t i = 0; i < words->items.count && !fault; i++)
		fault = add_alternative(builder, words->items.at[i]);
	return fault;
}

char *predicate_init(struct predicate *predicate, const struct fields *fields,
		     const struct meaning *meaning, const struct comparison *comparison)
{
	const struct builder builder = {
		.predicate = predicate, .fields = fields, .meaning = meaning,
			     .comparison = comparison
	};
	const char *value = comparison->value;
	struct list words = { 0 };
	char *fault;

	*predicate = (struct predicate) { .is_negated = comparison->test == TEST_UNEQUAL };
	if (comparison->test == TEST_GLOB) {
		predicate->is_negated = *value == '!';
		predicate->glob = value + predicate->is_negated;
		return meaning->points_to_user ? hint(meaning) : NULL;
	}
	if (comparison->is_quoted && !meaning->has_flags) {
		vector_push(&words.items, xstrdup(value));
	} else {
		for (const char *end = value; *end; value = end + 1) {
			end = strchrnul(value, '|');
			vector_push(&words.items, trimmed(value, end - value));
		}
	}
	fault = words.items.count ? add_words(&builder, &words) : hint(meaning);
	list_free(&words);
	return fault;
}

bool predicate_has_bits(const struct predicate *predicate, uint64_t bits, bool is_32_bit)
{
	const struct ranges *ranges = is_32_bit ? &predicate->ranges_32_bit : &predicate->ranges;

	vector_for_each(range, &ranges->list) {
		if (bits >= range->low && bits <= range->high)
			return true;
	}
	return bits & predicate->any_bit;
}

void predicate_free(struct predicate *predicate)
{
	free(predicate->ranges.list.at);
	free(predicate->ranges_32_bit.list.at);
	list_free(&predicate->texts);
}
