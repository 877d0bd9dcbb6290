// SPDX-License-Identifier: GPL-2.0-only
#include <bpf/btf.h>
#include <unistd.h>

#include "tools/kernel/prototypes.h"

#define NAME_LETTERS	"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
#define AMBIGUOUS	UINT64_MAX

/* The kernel, or a module. */
struct object_types {
	struct btf *btf;		/* or NULL */
	struct map functions;	/* by the hash of a name: its prototype's id, or AMBIGUOUS */
};

static const struct object_types *types_of(struct prototypes *prototypes, const char *module)
{
	struct btf *base = *module ? types_of(prototypes, "")->btf : NULL;
	uint64_t *known = map_at(&prototypes->objects, hash_bytes(module, strlen(module), 0));
	struct object_types *types = (struct object_types *)*known;
	char *path;

	if (types)
		return types;
	types = xcalloc(1, sizeof(*types));
	*known = (uintptr_t)types;
	path = concat("/sys/kernel/btf/", *module ? module : "vmlinux", NULL);
	if ((base || !*module) && !access(path, R_OK))
		types->btf = btf__parse_raw_split(path, base);
	free(path);
	for (uint32_t id = base ? btf__type_cnt(base) : 1;
	     types->btf && id < btf__type_cnt(types->btf); id++) {
		const struct btf_type *type = btf__type_by_id(types->btf, id);
		const char *name = btf__name_by_offset(types->btf, type->name_off);

		if (btf_is_func(type)) {
			known = map_at(&types->functions, hash_bytes(name, strlen(name), 0));
			*known = *known && *known != type->type ? AMBIGUOUS : type->type;
		}
	}
	return types;
}

/* Finds the function's prototype. For one such as name.isra.0, it is that of the original. */
static const struct btf_type *find_prototype(struct prototypes *prototypes,
					     const struct kallsym *function, const struct btf **btf)
{
	const struct object_types *types = types_of(prototypes, function->module);
	uint64_t id = map_get(&types->functions,
			      hash_bytes(function->name, strcspn(function->name, "."), 0));

	*btf = types->btf;
	return id && id != AMBIGUOUS && !function->has_twin ? btf__type_by_id(types->btf, id) :
	       NULL;
}

static const struct btf_type *plain_type(const struct btf *btf, uint32_t id)
{
	int plain = btf__resolve_type(btf, id);

	return btf__type_by_id(btf, plain > 0 ? plain : 0);
}

enum return_kind prototype_returns(struct prototypes *prototypes, const struct kallsym *function)
{
	const struct btf *btf;
	const struct btf_type *prototype = find_prototype(prototypes, function, &btf);
	const struct btf_type *type = prototype ? plain_type(btf, prototype->type) : NULL;
	bool is_signed = type && btf_is_int(type) && btf_int_encoding(type) & BTF_INT_SIGNED;

	if (!type)
		return RETURNS_UNKNOWN;
	/*
	 * An address, or IS_ERR_VALUE(), is a bare unsigned long. One with a type name is a size or
	 * a mask.
	 */
	if (!btf_is_ptr(type) && !(is_signed && type->size >= sizeof(int)) &&
	    !(btf_is_int(btf__type_by_id(btf, prototype->type)) && type->size == sizeof(long)))
		return RETURNS_NO_ERROR;
	if (strchr(function->name, '.'))
		return RETURNS_UNKNOWN;
	return btf_is_ptr(type) || type->size > sizeof(int) ? RETURNS_WORD : RETURNS_INT;
}

static const char *fetch_type(const struct btf_type *type)
{
	if (!btf_is_int(type) && !btf_is_any_enum(type))
		return "x64";
	return short_text("%c%u", btf_is_enum(type) ||
			  (btf_is_int(type) && btf_int_encoding(type) & BTF_INT_SIGNED) ? 's' : 'u',
			  8 * type->size);
}

/*
 * @word is NAME or NAME:TYPE. After a structure that is passed whole, $argN no longer counts
 * arguments.
 */
static char *fetch_argument(const struct btf *btf, const struct btf_type *prototype,
			    const char *word, char **known)
{
	size_t length = strspn(word, NAME_LETTERS);

	for (int i = 0; prototype && i < btf_vlen(prototype); i++) {
		const char *name = btf__name_by_offset(btf, btf_params(prototype)[i].name_off);
		const struct btf_type *type = plain_type(btf, btf_params(prototype)[i].type);
		const char *as = word[length] ? word + length + 1 : fetch_type(type);

		if (btf_is_composite(type) && type->size > sizeof(long))
			break;
		if (strlen(name) == length && !strncmp(name, word, length))
			return xasprintf(strstr(as, "string") ? "%s=+0($arg%d):%s" : "%s=$arg%d:%s",
					 name, i + 1, as);
		*known = reconcat(*known, *known ?: "", *known && *name ? ", " : "", name, NULL);
	}
	return NULL;
}

char *prototype_fetch(struct prototypes *prototypes, const struct kallsym *function,
		      const char *fetch, char **known)
{
	char *words = xstrdup(fetch), *result = xstrdup(""), *rest;

	*known = NULL;
	for (char *word = strtok_r(words, " \t", &rest); word && result;
	     word = strtok_r(NULL, " \t", &rest)) {
		size_t length = strspn(word, NAME_LETTERS);
		bool is_name = length && (!word[length] || word[length] == ':');
		const struct btf *btf = NULL;
		const struct btf_type *prototype = is_name && !strchr(function->name, '.') ?
						   find_prototype(prototypes, function, &btf) :
						   NULL;
		char *spelt, *old = result;

		free(*known);
		*known = NULL;
		spelt = is_name ? fetch_argument(btf, prototype, word, known) : xstrdup(word);
		result = spelt ? concat(old, " ", spelt, NULL) : NULL;
		free(spelt);
		free(old);
	}
	free(words);
	return result;
}

void prototypes_free(struct prototypes *prototypes)
{
	map_for_each(entry, &prototypes->objects) {
		struct object_types *types = (struct object_types *)entry->value;

		btf__free(types->btf);
		map_clear(&types->functions);
		free(types);
	}
	map_clear(&prototypes->objects);
}
