// SPDX-License-Identifier: GPL-2.0-only
#include "tools/events/fetch.h"
#include "tools/trace/fields/field.h"

#define SPACES			" \t"
#define ELEMENT_OFFSET_MAX	(1 << 20)

/* How far an expression such as bio->bi_iter.bi_size has been followed. */
struct access {
	const struct btf *btf;
	uint32_t id;			/* of its type, as that was declared */
	const struct btf_type *type;	/* the same without its qualifiers and other names */
	const char *name;		/* where that of its argument or last member begins */
	char *base;			/* a value, in the kernel's syntax */
	bool is_in_memory;	/* at @offset from where @base points; otherwise it is @base */
	uint32_t offset;		/* in bits */
	uint32_t width;			/* of a bit field, or 0 */
};

static void set_type(struct access *access, uint32_t id)
{
	const struct btf_type *type = plain_type(access->btf, id);
	/* The file that has a function may only have heard of a structure's name. */
	int whole = !btf_is_fwd(type) ? 0 :
		    btf__find_by_name_kind(access->btf,
					   btf__name_by_offset(access->btf, type->name_off),
					   btf_kflag(type) ? BTF_KIND_UNION : BTF_KIND_STRUCT);

	access->id = whole > 0 ? (uint32_t)whole : id;
	access->type = plain_type(access->btf, access->id);
}

static const char *number_type(const struct btf_type *type, uint32_t id)
{
	uint32_t bits = 8 * MIN(type->size, 8);

	if (btf_is_any_enum(type))
		return short_text("%c%u#%u", btf_is_enum(type) && (bits == 32 || btf_kflag(type)) ?
				  's' : 'u', bits, id);
	if (!btf_is_int(type))
		return btf_is_ptr(type) ? "x64#" POINTER_ID : "x64";
	return short_text("%c%u", btf_int_encoding(type) & BTF_INT_SIGNED ? 's' : 'u', bits);
}

const char *fetch_type_of_result(struct prototypes *prototypes, const struct kallsym *function)
{
	const struct btf *btf;
	const struct btf_type *prototype = prototype_find(prototypes, function, &btf);
	const struct btf_type *type = prototype ? plain_type(btf, prototype->type) : NULL;

	if (!type)
		return "x64";
	if (btf_is_void(type))
		return "";
	/* An address that is no pointer may be an error too. */
	if (prototype_result(prototypes, function).is_address)
		return "x64#" POINTER_ID;
	if (btf_is_composite(type) && is_width(type->size))
		return short_text("u%u", 8 * type->size);
	return number_type(type, prototype->type);
}

bool fetch_has_result(const char *values)
{
	return strstr(values, " ret=") || strstr(values, "=$retval") || strstr(values, " $retval");
}

char *fetch_for_kernel(const char *values)
{
	char *plain = xstrdup(values);

	for (char *at = plain; (at = strchr(at, '#'));) {
		const char *end = at + strcspn(at, SPACES);

		memmove(at, end, strlen(end) + 1);
	}
	return plain;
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

static void forget_known(struct fetch *fetch)
{
	free(fetch->known);
	fetch->known = NULL;
}

/* After a structure that is passed whole, $argN no longer counts arguments. */
static bool find_argument(struct fetch *fetch, struct access *access, const char *name)
{
	const struct btf_type *prototype = prototype_find(fetch->prototypes, fetch->function,
							  &access->btf);

	if (prototype && *name == '$') {
		set_type(access, prototype->type);
		access->base = xstrdup("$retval");
		return true;
	}
	for (int i = 0; prototype && i < btf_vlen(prototype); i++) {
		set_type(access, btf_params(prototype)[i].type);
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
static bool find_member(struct fetch *fetch, struct access *access, const struct btf_type *whole,
			const char *name)
{
	for (int i = 0; btf_is_composite(whole) && i < btf_vlen(whole); i++) {
		const struct btf_member *member = &btf_members(whole)[i];

		if (member->name_off && is_named(access->btf, member->name_off, name)) {
			set_type(access, member->type);
			access->width = btf_member_bitfield_size(whole, i);
		} else if (member->name_off) {
			add_known(fetch, access->btf, member->name_off);
			continue;
		} else if (!find_member(fetch, access, plain_type(access->btf, member->type),
					name)) {
			continue;
		}
		access->offset += btf_member_bit_offset(whole, i);
		return true;
	}
	return false;
}

static void load(struct access *access)
{
	if (access->is_in_memory)
		access->base = reconcat(access->base, short_text("+%u(", access->offset / 8),
					access->base, ")", NULL);
	access->is_in_memory = false;
	access->offset = 0;
}

static void dereference(struct access *access)
{
	load(access);
	set_type(access, access->type->type);
	access->is_in_memory = true;
}

/* An array of no elements, at the end of a structure, may have any number. */
static bool follow_index(struct access *access, unsigned long index)
{
	const struct btf_type *type = access->type;
	int64_t size;

	if (btf_is_ptr(type))
		dereference(access);
	else if (btf_is_array(type) && index < (btf_array(type)->nelems ?: ULONG_MAX))
		set_type(access, btf_array(type)->type);
	else
		return false;
	size = btf__resolve_size(access->btf, access->id);
	access->offset += 8 * size * index;
	return size > 0 && index < ELEMENT_OFFSET_MAX / (uint64_t)size;
}

/* Returns where the members end, or NULL if one is not there. Either of . and -> will do. */
static const char *follow_members(struct fetch *fetch, struct access *access, const char *at)
{
	for (char *end; *at == '[' || *at == '.' || starts_with(at, "->");) {
		forget_known(fetch);
		if (*at == '[') {
			fetch->lacks_element = !follow_index(access, strtoul(at + 1, &end, 0)) ||
					       end == at + 1 || *end != ']';
			if (fetch->lacks_element)
				return NULL;
			at = end + 1;
			continue;
		}
		at += *at == '.' ? 1 : 2;
		if (btf_is_ptr(access->type))
			dereference(access);
		if (!access->is_in_memory || !find_member(fetch, access, access->type, at))
			return NULL;
		access->name = at;
		at += strspn(at, NAME_LETTERS);
	}
	return at;
}

/* Bytes that are called a buffer, or are unsigned and may be written, need not end in a NUL. */
static bool is_text(const struct access *access, const char *name)
{
	static const char buffers[] = " data p ptr to from src dst addr page head ";
	const struct btf_type *type = access->type;
	bool is_const = false;
	const char *kind;

	if ((!btf_is_ptr(type) && !btf_is_array(type)) || strstr(name, "buf") ||
	    strstr(buffers, short_text(" %s ", name)))
		return false;
	type = btf__type_by_id(access->btf, btf_is_ptr(type) ? type->type : btf_array(type)->type);
	for (; btf_is_mod(type); type = btf__type_by_id(access->btf, type->type))
		is_const |= btf_is_const(type);
	kind = btf__name_by_offset(access->btf, type->name_off);
	return !strcmp(kind, "char") ||
	       (!strcmp(kind, "unsigned char") && strstr(name, "name") &&
		(is_const || btf_is_array(access->type)));
}

static bool is_big_endian(const struct access *access)
{
	const struct btf_type *type = btf__type_by_id(access->btf, access->id);

	for (; btf_is_mod(type) || btf_is_typedef(type);
	     type = btf__type_by_id(access->btf, type->type)) {
		if (starts_with(btf__name_by_offset(access->btf, type->name_off), "__be"))
			return btf_is_int(access->type);
	}
	return false;
}

/* A structure or an array is fetched as a number, if it is as large as one. */
static bool is_opaque(const struct access *access, const char *name)
{
	return (btf_is_composite(access->type) || btf_is_array(access->type)) &&
	       !is_text(access, name);
}

static const char *type_of(struct access *access, const char *name)
{
	uint32_t bits = 8 * MIN(access->type->size, 8), shift;

	if (!access->width && is_big_endian(access))
		return short_text("%c%u#" BIG_ENDIAN_ID, strstr(name, "addr") ? 'x' : 'u', bits);
	if (is_opaque(access, name) && is_width(btf__resolve_size(access->btf, access->id)))
		return short_text("%c%u", btf_is_array(access->type) ? 'x' : 'u',
				  8 * (uint32_t)btf__resolve_size(access->btf, access->id));
	if (!access->width)
		return is_text(access, name) ? "string" : number_type(access->type, access->id);
	/* In a packed structure, it may not lie within one word of its type. */
	shift = access->offset % bits;
	if (shift + access->width > bits) {
		bits = 64;
		shift = access->offset % 8;
	}
	access->offset -= shift;
	return short_text("b%u@%u/%u%s", access->width, shift, bits,
			  btf_is_any_enum(access->type) ? short_text("#%u", access->id) : "");
}

static bool is_too_large(struct fetch *fetch, const struct access *access, const char *name)
{
	const struct btf_type *type = access->type;

	if (!is_opaque(access, name) || is_width(btf__resolve_size(access->btf, access->id)))
		return false;
	forget_known(fetch);
	for (int i = 0; btf_is_composite(type) && i < btf_vlen(type); i++)
		add_known(fetch, access->btf, btf_members(type)[i].name_off);
	return true;
}

/* Without a name of its own, a value has that of its argument or its @last member. */
static char *spell_access(struct access *access, const char *word, const char *last,
			  const char *rest)
{
	char *type = xstrdup(*rest && !access->width ? rest + 1 : type_of(access, last)), *spelt;
	size_t length = strcspn(word, "=");

	/* A string lies where a pointer leads, but an array is the string itself. */
	if (strstr(type, "string") && !btf_is_array(access->type)) {
		load(access);
		access->is_in_memory = true;
	}
	load(access);
	spelt = xasprintf("%.*s=%s:%s", word[length] ? (int)length : (int)strlen(last),
			  word[length] ? word : last, access->base, type);
	free(type);
	return spelt;
}

/* Returns NULL if it names no argument or member. What else may follow is left to the kernel. */
static char *spell_argument(struct fetch *fetch, const char *word, const char *expression)
{
	size_t stars = strspn(expression, "*");
	struct access access = { .name = expression + stars };
	char *spelt = NULL, *last;
	const char *rest;

	forget_known(fetch);
	if (!find_argument(fetch, &access, access.name))
		return NULL;
	access.name += *access.name == '$';
	rest = follow_members(fetch, &access, access.name + strspn(access.name, NAME_LETTERS));
	for (; rest && stars; stars--) {
		fetch->lacks_element = !follow_index(&access, 0);
		rest = fetch->lacks_element ? NULL : rest;
	}
	last = xstrndup(access.name, strspn(access.name, NAME_LETTERS));
	fetch->is_too_large = rest && !*rest && access.is_in_memory &&
			      is_too_large(fetch, &access, last);
	if (rest && !fetch->is_too_large)
		spelt = !*rest || *rest == ':' ? spell_access(&access, word, last, rest) :
			xstrdup(word);
	fetch->lacks_member = !rest;
	free(access.base);
	free(last);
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
	if (!strspn(expression, "*" NAME_LETTERS) && !starts_with(expression, "$retval->"))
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
		const char *equals = spelt ? strchr(spelt, '=') : NULL;

		if (equals && strstr(fetch->text, short_text(" %.*s", (int)(equals + 1 - spelt),
							     spelt)))
			die_usage("two values would be called %.*s; give one another name, as in "
				  "other=%s", (int)(equals - spelt), spelt,
				  strchr(word, '=') ? strchr(word, '=') + 1 : word);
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
