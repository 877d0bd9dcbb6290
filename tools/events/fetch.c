// SPDX-License-Identifier: GPL-2.0-only
#include "tools/events/fetch.h"

#define NAME_LETTERS	"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
#define SPACES		" \t"

/* How far an expression such as bio->bi_iter.bi_size has been followed. */
struct access {
	const struct btf *btf;
	const struct btf_type *type;
	char *base;			/* a value, in the kernel's syntax */
	bool is_in_memory;	/* at @offset from where @base points; otherwise it is @base */
	uint32_t offset;
};

static const char *fetch_type(const struct btf_type *type)
{
	if (!btf_is_int(type) && !btf_is_any_enum(type))
		return "x64";
	return short_text("%c%u", btf_is_enum(type) ||
			  (btf_is_int(type) && btf_int_encoding(type) & BTF_INT_SIGNED) ? 's' : 'u',
			  8 * MIN(type->size, 8));
}

const char *fetch_type_of_result(struct result_type type)
{
	if (!type.is_known || type.is_address || (type.size & (type.size - 1)))
		return "x64";
	return type.size ? short_text("%c%u", type.is_signed ? 's' : 'u', 8 * type.size) : "";
}

static bool is_named(const struct btf *btf, uint32_t name, const char *text)
{
	const char *known = btf__name_by_offset(btf, name);

	return strlen(known) == strspn(text, NAME_LETTERS) && starts_with(text, known);
}

static void add_known(struct fetch *fetch, const struct btf *btf, uint32_t name)
{
	const char *known = btf__name_by_offset(btf, name);

	fetch->known = reconcat(fetch->known, fetch->known ?: "",
				fetch->known && *known ? ", " : "", known, NULL);
}

/* After a structure that is passed whole, $argN no longer counts arguments. */
static bool find_argument(struct fetch *fetch, struct access *access, const char *name)
{
	const struct btf_type *prototype = prototype_find(fetch->prototypes, fetch->function,
							  &access->btf);

	for (int i = 0; prototype && i < btf_vlen(prototype); i++) {
		access->type = plain_type(access->btf, btf_params(prototype)[i].type);
		if (btf_is_composite(access->type) && access->type->size > sizeof(long))
			break;
		if (is_named(access->btf, btf_params(prototype)[i].name_off, name)) {
			access->base = xasprintf("$arg%d", i + 1);
			return true;
		}
		add_known(fetch, access->btf, btf_params(prototype)[i].name_off);
	}
	return false;
}

/* A member with no name lends its own members to the structure around it. */
static bool find_member(struct access *access, const struct btf_type *whole, const char *name)
{
	for (int i = 0; btf_is_composite(whole) && i < btf_vlen(whole); i++) {
		const struct btf_member *member = &btf_members(whole)[i];
		const struct btf_type *type = plain_type(access->btf, member->type);

		if (btf_member_bitfield_size(whole, i))
			continue;
		if (member->name_off && is_named(access->btf, member->name_off, name))
			access->type = type;
		else if (member->name_off || !find_member(access, type, name))
			continue;
		access->offset += btf_member_bit_offset(whole, i) / 8;
		return true;
	}
	return false;
}

static void load(struct access *access)
{
	if (access->is_in_memory)
		access->base = reconcat(access->base, short_text("+%u(", access->offset),
					access->base, ")", NULL);
	access->is_in_memory = false;
	access->offset = 0;
}

/* Returns where the members end, or NULL if one is not there. */
static const char *follow_members(struct access *access, const char *at)
{
	while (*at == '.' ? access->is_in_memory : starts_with(at, "->") &&
	       btf_is_ptr(access->type)) {
		if (*at++ == '-') {
			load(access);
			access->type = plain_type(access->btf, access->type->type);
			access->is_in_memory = true;
			at++;
		}
		if (!find_member(access, access->type, at))
			return NULL;
		at += strspn(at, NAME_LETTERS);
	}
	return !*at || *at == ':' ? at : NULL;
}

/* Without a name, a value has that of its argument or its last member. */
static char *spell_access(struct access *access, const char *word, const char *rest)
{
	const char *type = *rest ? rest + 1 : fetch_type(access->type), *name = rest;
	size_t length = strcspn(word, "=");

	while (name > word && strchr(NAME_LETTERS, name[-1]))
		name--;
	/* A string lies where a pointer leads, but an array is the string itself. */
	if (strstr(type, "string") && !btf_is_array(access->type)) {
		load(access);
		access->is_in_memory = true;
	}
	load(access);
	return xasprintf("%.*s=%s:%s", word[length] ? (int)length : (int)(rest - name),
			 word[length] ? word : name, access->base, type);
}

/* Returns NULL if it names no argument. What only newer kernels can follow is left to them. */
static char *spell_argument(struct fetch *fetch, const char *word, const char *expression)
{
	struct access access = { 0 };
	const char *rest;
	char *spelt;

	free(fetch->known);
	fetch->known = NULL;
	if (!find_argument(fetch, &access, expression))
		return NULL;
	rest = follow_members(&access, expression + strspn(expression, NAME_LETTERS));
	spelt = rest ? spell_access(&access, word, rest) : xstrdup(word);
	free(access.base);
	return spelt;
}

/* Returns NULL for a value that is left out. */
static char *spell(struct fetch *fetch, const char *word)
{
	const char *expression = strchr(word, '=') ? strchr(word, '=') + 1 : word;
	char *spelt;

	fetch->has_values |= !starts_with(word, "__");
	if (strstr(expression, "$retval") && fetch->result && !*fetch->result) {
		fetch->lacks_result = true;
		return NULL;
	}
	if (!strcmp(expression, "$retval") && fetch->result)
		return concat(word, ":", fetch->result, NULL);
	if (!strspn(expression, NAME_LETTERS))
		return xstrdup(word);
	if (is_altered_clone(fetch->function->name)) {
		fetch->lacks_arguments = true;
		return NULL;
	}
	spelt = spell_argument(fetch, word, expression);
	fetch->unknown = spelt ? NULL : xstrdup(word);
	return spelt;
}

void fetch_spell(struct fetch *fetch, const char *values)
{
	char *words = xstrdup(values), *rest;

	fetch->text = xstrdup("");
	for (char *word = strtok_r(words, SPACES, &rest); word && !fetch->unknown;
	     word = strtok_r(NULL, SPACES, &rest)) {
		char *spelt = spell(fetch, word);

		if (spelt)
			fetch->text = reconcat(fetch->text, fetch->text, " ", spelt, NULL);
		free(spelt);
	}
	free(words);
}

void fetch_free(struct fetch *fetch)
{
	free(fetch->text);
	free(fetch->unknown);
	free(fetch->known);
}

/* Returns the value in @values that begins with @start, or NULL. */
static const char *find_value(const char *values, const char *start, size_t length)
{
	for (const char *at = values; (at = strchr(at, ' '));) {
		if (!strncmp(++at, start, length))
			return at;
	}
	return NULL;
}

void fetch_merge(char **values, const char *more, const char *label)
{
	char *earlier = xstrdup(*values ?: "");

	*values = *values ?: xstrdup("");
	for (size_t length; *(more += strspn(more, SPACES)); more += length) {
		const char *equals, *same;
		char *word;

		length = strcspn(more, SPACES);
		word = xstrndup(more, length);
		equals = strchr(word, '=');
		same = find_value(earlier, word, equals ? (size_t)(equals - word + 1) : length);
		if (!same)
			*values = reconcat(*values, *values, " ", word, NULL);
		else if (equals && (strncmp(same, word, length) || strcspn(same, " ") != length))
			die_usage("%s is to fetch both %.*s and %s; give one another name", label,
				  (int)strcspn(same, " "), same, word);
		free(word);
	}
	free(earlier);
}
