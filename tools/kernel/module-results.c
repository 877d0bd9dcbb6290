// SPDX-License-Identifier: GPL-2.0-only
#include <dwarf.h>
#include <sys/utsname.h>

#include "tools/kernel/module-results.h"
#include "tools/symbols/kernel-debug.h"

union stored {
	struct {
		struct result_type type;
		bool is_set;
	};
	uint64_t value;
};

static bool type_of(Dwarf_Die *die, Dwarf_Die *type)
{
	Dwarf_Attribute attribute;

	return dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &attribute), type);
}

static struct result_type read_result(Dwarf_Die *function)
{
	struct result_type result = { .is_known = true };
	Dwarf_Attribute attribute;
	Dwarf_Word encoding = 0;
	Dwarf_Die named, type;

	if (!type_of(function, &named) || dwarf_peel_type(&named, &type))
		return result;
	dwarf_formudata(dwarf_attr(&type, DW_AT_encoding, &attribute), &encoding);
	result.is_address = dwarf_tag(&type) == DW_TAG_pointer_type;
	result.size = result.is_address ? sizeof(long) :
		      MIN((size_t)dwarf_bytesize(&type), sizeof(long));
	result.is_signed = dwarf_tag(&type) == DW_TAG_base_type && encoding == DW_ATE_signed;
	result.is_address |= dwarf_tag(&named) == DW_TAG_base_type && !result.is_signed &&
			     result.size == sizeof(long);
	return result;
}

/* Two functions of one name that disagree leave it unknown. */
static void add_function(struct module_results *results, uint64_t module, Dwarf_Die *function)
{
	const char *name = dwarf_diename(function);
	union stored new = { .value = 0 };
	uint64_t *known;

	if (!name || dwarf_hasattr(function, DW_AT_declaration))
		return;
	new.type = read_result(function);
	new.is_set = true;
	known = map_at(&results->results, hash_bytes(name, strlen(name), module));
	if (*known && *known != new.value)
		new.type = (struct result_type) { 0 };
	*known = new.value;
}

static void read_module(struct module_results *results, const char *module, const char *build_id,
			uint64_t key)
{
	struct utsname names = { 0 };
	struct debug_search search = { .folders = results->folders };
	struct debug_places places = { .search = &search, .release = names.release };
	struct kernel_debug debug;
	Dwarf_Die unit, die;
	Dwarf_CU *next = NULL;

	uname(&names);
	kernel_debug_open(&debug, &places, module, build_id);
	while (debug.dwarf && !dwarf_get_units(debug.dwarf, next, &next, NULL, NULL, &unit, NULL)) {
		for (int end = dwarf_child(&unit, &die); !end; end = dwarf_siblingof(&die, &die)) {
			if (dwarf_tag(&die) == DW_TAG_subprogram)
				add_function(results, key, &die);
		}
	}
	kernel_debug_close(&debug);
	debug_places_free(&places);
}

struct result_type module_result(struct module_results *results, const struct kallsym *function,
				 const char *build_id)
{
	uint64_t key = hash_bytes(build_id, strlen(build_id), 0);
	union stored stored;

	if (!(*map_at(&results->modules, key))++)
		read_module(results, function->module, build_id, key);
	stored.value = map_get(&results->results,
			       hash_bytes(function->name, function_name_length(function->name),
					  key));
	return stored.type;
}

void module_results_free(struct module_results *results)
{
	map_clear(&results->modules);
	map_clear(&results->results);
}
