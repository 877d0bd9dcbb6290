// SPDX-License-Identifier: GPL-2.0-only
/* From a probe's pattern to the probes that it stands for: one on each clone of each function. */
#include "tools/events/hook.h"
#include "tools/events/probes.h"
#include "tools/events/user/target.h"
#include "tools/kernel/host.h"
#include "tools/symbols/locate.h"

#define CLONE_VALUES " " SP_FIELD "=$stack " CALLER_FIELD "=" RETURN_ADDRESS

/* A preset that labels a probe reads its values itself, so that one serves nothing else. */
static const char *own_label(const struct probes *probes)
{
	return probes->spec->part ? probes->spec->part->label : NULL;
}

/* @place and @symbol are NULL for a probe that the kernel is to find by itself. */
static struct evsel *add_probe(struct probes *probes, const char *pattern, const char *place,
			       const char *symbol)
{
	const struct event_spec *spec = probes->spec;
	char *key = concat(pattern, " ", place ?: "", " ", own_label(probes), NULL);
	struct evsel *event = evsel_get(probes->pass, key, spec);

	free(key);
	vector_push(&probes->chosen.events, event - probes->pass->events.at);
	if (!event->probe.pattern) {
		event->probe = (struct probe) {
			.pattern = xstrdup(pattern),
			.place = place ? xstrdup(place) : NULL,
			.symbol = symbol ? xstrdup(symbol) : NULL,
			.otherwise = spec->part ? spec->part->otherwise : NULL,
			.is_one_of_many = true,
			.is_optional = has_flag(probes, PART_OPTIONAL),
		};
		snprintf(event->request.label, SR_LABEL_SIZE, "%s", own_label(probes) ?: pattern);
	}
	event->probe.is_one_of_many &= probes->chosen.is_glob;
	event->required |= !probes->chosen.is_glob;
	return event;
}

static void add_unsought(struct probes *probes)
{
	char *pattern = xstrndup(probes->spec->pattern, probes->fetch - probes->spec->pattern);
	struct probe *probe = &add_probe(probes, pattern, NULL, NULL)->probe;

	fetch_merge(&probe->fetch, probes->fetch, pattern);
	if (probes_are_returns(probes) && !own_label(probes))
		probe->result = probe->result ?: xstrdup(" ret=$retval");
	free(pattern);
}

/* Returns the spec's pattern as that of a uprobe, for free(). */
static char *user_pattern(const struct probes *probes)
{
	return xasprintf("u%.*s%s", probes->kind_length - 1, probes->spec->pattern + 1,
			 probes->target);
}

/* In func:FILE:GLOB, a library is written just as a module is. A module that is loaded wins. */
static bool is_of_program(const struct probes *probes)
{
	struct user_target target;
	struct list found = { 0 };
	char *pattern, *fault;
	uint64_t address;
	bool has_any;

	if (*probes->spec->pattern == 'u')
		return true;
	if (!has_flag(probes, PART_FUNCTION) || !*strchrnul(probes->target, ':') ||
	    !*probes_glob(probes) || module_is_loaded(module_in(probes->target)))
		return false;
	pattern = user_pattern(probes);
	fault = user_target_try(&target, pattern, probes->pass->evlist->pid);
	has_any = !fault && locate_symbol(&target.file, target.name, &address);
	if (!fault && is_glob(target.name))
		found = user_target_expand(&target);
	/* No module will come, so an error has to be about the file. */
	has_any |= found.items.count || (!fault && !probes->pass->evlist->awaits_modules);
	if (!fault)
		user_target_close(&target);
	list_free(&found);
	free(pattern);
	free(fault);
	return has_any;
}

static void add_user_probes(struct probes *probes)
{
	char *pattern = user_pattern(probes);
	struct user_target target;
	struct list found;

	user_target_open(&target, pattern, probes->pass->evlist->pid);
	found = user_target_expand(&target);
	if (!found.items.count)
		die("%s matches no %s of %s; \"stackring list '%s'\" shows them", pattern,
		    is_usdt(pattern) ? "tracepoint" : "function", target.path, target.head);
	if (found.items.count > FUNCTIONS_MAX)
		die("%s matches %zu functions, and at most %d of a program can be probed; narrow "
		    "it down", pattern, found.items.count, FUNCTIONS_MAX);
	probes->chosen.is_glob = strcmp(*found.items.at, pattern);
	vector_for_each(each, &found.items) {
		const char *name = strrchr(*each, ':') + 1;

		fetch_merge(&add_probe(probes, *each, name, name)->probe.fetch, probes->fetch,
			    *each);
	}
	list_free(&found);
	user_target_close(&target);
	free(pattern);
}

/* A module that is waiting for us is not in sysfs yet. */
static struct result_type result_by_dwarf(struct evlist *evlist, const struct kallsym *function)
{
	char build_id[BUILD_ID_TEXT];

	if (!strcmp(evlist->loads.module, function->module))
		format_build_id(evlist->loads.build_id, sizeof(evlist->loads.build_id), build_id);
	else
		kernel_build_id(function->module, build_id);
	return module_result(&evlist->results, function, build_id);
}

static struct result_type result_of(const struct probes *probes, const struct kallsym *function)
{
	struct evlist *evlist = probes->pass->evlist;
	struct prototypes *prototypes = &evlist->kernel->prototypes;
	struct result_type type = prototype_result(prototypes, function);

	if (type.is_known || !has_flag(probes, PART_ERRORS | PART_FAILURES) || !*function->module ||
	    (has_flag(probes, PART_FAILURES) && prototypes_btf(prototypes, function->module)))
		return type;
	return result_by_dwarf(evlist, function);
}

/* The recorder tells from this type how to read the result, and whether that is a guess. */
static const char *type_for_errors(struct probes *probes, const struct kallsym *function)
{
	struct result_type type = result_of(probes, function);

	if (!result_may_be_error(type))
		return "";
	probes->guessed += !type.is_known && is_for_errors(probes->spec);
	if (!type.is_known || (is_altered_clone(function->name) && is_for_errors(probes->spec)))
		return "x64";
	return type.size > sizeof(int) ? "s64" : "s32";
}

/* A result that nobody has asked for is left out unless it is sure to be one, and whole. */
static const char *type_of_unasked_result(struct probes *probes, const struct kallsym *function)
{
	struct prototypes *prototypes = &probes->pass->evlist->kernel->prototypes;
	const char *type = fetch_type_of_result(prototypes, function);

	/* Such a clone drops a result that no caller uses. */
	return strstr(function->name, ".isra") ||
	       (!strcmp(type, "x64") && prototypes_btf(prototypes, function->module)) ? "" : type;
}

static const char *type_of_result(struct probes *probes, const struct kallsym *function)
{
	if (has_flag(probes, PART_ERRORS | PART_FAILURES))
		return type_for_errors(probes, function);
	if (is_gated(probes->spec))
		return type_of_unasked_result(probes, function);
	return fetch_type_of_result(&probes->pass->evlist->kernel->prototypes, function);
}

static void __noreturn refuse_argument(const struct probes *probes, const struct fetch *fetch)
{
	if (fetch->is_too_large)
		die("%s: %s is too large for one value; %s%s", spec_title(probes->spec),
		    fetch->unknown, fetch->known ? "fetch its members: " :
		    "add :x64 for its first bytes, or :string", fetch->known ?: "");
	if (fetch->lacks_element)
		die("%s: %s has no such element; * and [N] need a pointer to a known type, or an "
		    "array that is long enough", spec_title(probes->spec), fetch->unknown);
	if (fetch->lacks_member)
		die("%s: %s has no such member; there are: %s", spec_title(probes->spec),
		    fetch->unknown, fetch->known ?: "none");
	if (fetch->known)
		die("%s: %s has no such argument; it has: %s%s", spec_title(probes->spec),
		    fetch->function->name, fetch->known,
		    probes_are_returns(probes) ? "; and its result is $retval" : "");
	die("%s: no BTF names the arguments of %s, or one is a large structure; fetch them by "
	    "number, as in size=$arg2:u32", spec_title(probes->spec), fetch->function->name);
}

static void check_fetch(struct probes *probes, const struct fetch *fetch)
{
	const char *name = fetch->function->name;

	if (own_label(probes) || is_for_errors(probes->spec))
		return;
	if (fetch->unknown && !probes->chosen.is_glob)
		refuse_argument(probes, fetch);
	if (fetch->lacks_result && !probes->chosen.is_glob && !probes->spec->part)
		die("%s: %s returns nothing; leave out $retval", spec_title(probes->spec), name);
	if (fetch->lacks_arguments && probes->spec->filter)
		die("%s: the compiler has made %s of it, whose arguments BTF does not name, so "
		    "--filter cannot test them; fetch them by number, as in size=$arg2:u32",
		    spec_title(probes->spec), name);
	if (is_altered_clone(name) && fetch->has_values && !fetch->lacks_result &&
	    !strchr(probes->target, '.'))
		names_add(&probes->altered, name);
}

static uint64_t *symbols_of(struct probes *probes, const struct kallsym *function)
{
	size_t length = function_name_length(function->name);

	/* Most names have no suffix, and a glob is slow to match. */
	if (function->name[length])
		length = matched_length(probes_glob(probes), function->name);
	return map_at(&probes->symbols, hash_bytes(function->name, length, 0));
}

char *probes_values(struct probes *probes, const struct kallsym *function)
{
	struct fetch fetch = {
		.prototypes = &probes->pass->evlist->kernel->prototypes, .function = function
	};
	char result[24], *values;

	if (probes_are_returns(probes) && strstr(probes->fetch, "$retval"))
		fetch.result = strcpy(result, type_of_result(probes, function));
	fetch_spell(&fetch, probes->fetch);
	check_fetch(probes, &fetch);
	if (strstr(function->name, ".part") && !probes_are_returns(probes) &&
	    has_flag(probes, PART_FRAME) && !strchr(probes->target, '.'))
		names_add(&probes->parts, function->name);
	values = fetch.unknown || (fetch.lacks_arguments && own_label(probes)) ? NULL :
		 xstrdup(fetch.text);
	/* One call may pass through two of them; see tools/record/clones.c. */
	if (values && *symbols_of(probes, function) > 1)
		fetch_merge(&values, CLONE_VALUES, function->name);
	fetch_free(&fetch);
	return values;
}

char *probes_result(struct probes *probes, const struct kallsym *function)
{
	const char *type = probes_are_returns(probes) && !own_label(probes) ?
			   type_of_unasked_result(probes, function) : "";

	return *type ? concat(" ret=$retval:", type, NULL) : NULL;
}

/*
 * The kernel sets a probe again when its module comes back, but only one that names the module. It
 * takes no name that several functions have, or else the first. So those go by their distance from
 * the start of its text: at a bare address, it gives neither arguments nor a result.
 */
static char *place_of(struct kallsyms *kallsyms, const struct kallsym *function, bool is_shared)
{
	struct kallsym start;

	if (!(*function->module ? function->has_twin : is_shared))
		return concat(function->module, *function->module ? ":" : "", function->name, NULL);
	if (kallsyms_find(kallsyms, "_stext", &start) &&
	    function->address - start.address <= UINT32_MAX)
		return xasprintf("_stext+%" PRIu64, function->address - start.address);
	return xasprintf("%#" PRIx64, function->address);
}

char *probes_label(const struct probes *probes, const char *module, const char *name, int length)
{
	bool has_module = strchr(probes->target, ':');

	return xasprintf("%.*s%s%s%.*s", probes->kind_length, probes->spec->pattern,
			 has_module ? module : "", has_module ? ":" : "", length, name);
}

uint64_t probes_key(const struct probes *probes, const struct kallsym *function)
{
	uint64_t kind = is_gated(probes->spec) ? 8 :
			probes_are_returns(probes) | is_for_errors(probes->spec) << 1 |
			!!strchr(probes->target, ':') << 2;

	return function->address << 4 | kind;
}

static void add_values(struct probes *probes, struct evsel *event, const struct kallsym *function)
{
	char *values = probes_values(probes, function);
	struct probe *probe = &event->probe;

	if (values)
		fetch_merge(&probe->fetch, values, probe->pattern);
	else if (probe->otherwise)
		probe_fall_back(event);
	else if (!probe->refusal)
		probe->refusal = xstrdup("it has no such argument");
	if (!probe->result && !is_for_errors(probes->spec))
		probe->result = probes_result(probes, function);
	free(values);
}

static void add_function(struct probes *probes, const struct kallsym *function, bool is_shared)
{
	struct evlist *evlist = probes->pass->evlist;
	char *place = place_of(&evlist->kernel->kallsyms, function, is_shared);
	char *pattern = probes_label(probes, function->module, function->name,
				     matched_length(probes_glob(probes), function->name));
	struct evsel *event = add_probe(probes, pattern, place, function->name);

	if (!function->address && !strstr(place, function->name) && !event->probe.refusal) {
		event->probe.refusal = xstrdup("several functions have that name, and "
					       KPTR_ADVICE);
		event->probe.has_advice = true;
	}
	if (!own_label(probes))
		*map_at(&evlist->singles, probes_key(probes, function)) = true;
	if (!event->is_decided)
		add_values(probes, event, function);
	/* A kprobe misses what interrupts another, and one missed free puts every leak in doubt. */
	event->probe.is_steady = own_label(probes) && !probes_are_returns(probes);
	if (function->address && (event->probe.is_steady || !own_label(probes)) &&
	    !event->probe.functions.count &&
	    hook_offered(evlist, probes_are_returns(probes)) != SR_HOOK_PERF)
		hook_add_function(event, function);
	free(pattern);
	free(place);
}

void probes_add_single(struct probes *probes, const struct kallsym *function)
{
	const struct kallsym *first = probes->functions.symbols.at;
	const struct kallsym *end = first + probes->functions.symbols.count;

	add_function(probes, function,
		     (function > first && !strcmp(function[-1].name, function->name)) ||
		     (function + 1 < end && !strcmp(function[1].name, function->name)));
}

static void keep_those_that_fail(struct probes *probes)
{
	struct kallsym_list *functions = &probes->functions;
	struct evlist *evlist = probes->pass->evlist;
	struct kallsym *kept = functions->symbols.at;

	vector_for_each(function, &functions->symbols) {
		if (result_may_be_error(result_of(probes, function)))
			*kept++ = *function;
		else
			free(function->name);
	}
	functions->symbols.count = kept - functions->symbols.at;
	/* In a run that has begun, the rest is still worth having. */
	if (!functions->symbols.count && !crowd_has_begun(probes) &&
	    !(*map_at(&evlist->attached, hash_bytes(probes->target, strlen(probes->target), 0)))++)
		(evlist->passes ? warn : die)("%s: none of those functions returns an int, a long "
					      "or a pointer that could be an error; choose others",
					      spec_title(probes->spec));
}

/* Functions that only share a name never pass a call on to each other. */
static void count_clones(struct probes *probes)
{
	vector_for_each(function, &probes->functions.symbols) {
		if (function == probes->functions.symbols.at ||
		    strcmp(function[-1].name, function->name))
			++*symbols_of(probes, function);
	}
}

static void __noreturn refuse_pattern(const struct probes *probes, bool lacks_module)
{
	if (lacks_module)
		die("%s: no module %s is loaded; load it first, or add --await-modules",
		    spec_title(probes->spec), module_in(probes->target));
	if (has_flag(probes, PART_ROOT))
		die("%s: no system call or function has that name; \"stackring list "
		    "'kprobe:*WORD*'\" finds functions. For one of a module that has yet to load, "
		    "write MODULE:FUNCTION", spec_title(probes->spec));
	die("%s matches no function; /proc/kallsyms lists them%s", spec_title(probes->spec),
	    module_is_loaded(probes->target) ?
	    short_text(", and those of that module are '%s:*'", probes->target) : "");
}

/* Returns false if they have yet to be loaded. */
static bool find_functions(struct probes *probes)
{
	const struct evlist *evlist = probes->pass->evlist;
	bool has_module = strchr(probes->target, ':');
	bool lacks_module = has_module && !module_is_loaded(module_in(probes->target));

	probes->functions = probes_match(probes);
	if (probes->functions.symbols.count || has_flag(probes, PART_OPTIONAL) ||
	    crowd_has_begun(probes))
		return true;
	if (evlist->awaits_modules &&
	    (lacks_module || evlist->passes || (!has_module && !has_flag(probes, PART_ROOT))))
		return false;
	if (probes->chosen.is_glob)
		refuse_pattern(probes, lacks_module);
	/* The kernel has its say on a single name, and may wait for its module. */
	add_unsought(probes);
	return true;
}

void probes_finish(struct probes *probes)
{
	struct evlist *evlist = probes->pass->evlist;

	if (probes->altered.count)
		evlist_caveat(evlist, "the compiler's copies of a function may take other "
			      "arguments and return no result, so the values fetched in these are "
			      "uncertain, or left out: %s", probes->altered.text);
	if (probes->parts.count)
		evlist_caveat(evlist, "the compiler has split some functions, and may have inlined "
			      "their beginnings, so the time of a call whose stack begins in one "
			      "of these is uncertain, and may be too short: %s",
			      probes->parts.text);
	if (probes->guessed)
		say("%s: no BTF or DWARF tells what %zu of the %zu functions return, "
		    "so their errors are only a guess; "
		    "give the folder of the module's .ko with --debug-dir",
		    spec_title(probes->spec), probes->guessed, probes->functions.symbols.count);
	kallsym_list_free(&probes->functions);
	map_clear(&probes->symbols);
	free(probes->altered.text);
	free(probes->parts.text);
	free(probes->left_out.text);
	free(probes->target);
	free(probes);
}

bool evsel_add_probes(struct pass *pass, const struct event_spec *spec)
{
	const char *target = strchr(spec->pattern, ':') + 1, *fetch = probe_fetch(spec->pattern);
	struct probes *probes = xmalloc(sizeof(*probes));
	bool found = true;

	*probes = (struct probes) {
		.pass = pass,
		.spec = spec,
		.chosen.spec = spec,
		.kind_length = target - spec->pattern,
		.target = xstrndup(target, fetch - target),
		.fetch = fetch,
	};
	if (!*probes->target || strpbrk(spec->pattern, "\n#"))
		die_usage("\"%s\" is not a probe; write kprobe:FUNCTION or uprobe:PATH:FUNCTION",
			  spec->pattern);
	probes->chosen.is_glob = is_glob(probes->target) || is_for_errors(spec) || is_gated(spec);
	if (is_of_program(probes))
		add_user_probes(probes);
	else if (strpbrk(probes->target, "+%") || starts_with(target, "0x"))
		add_unsought(probes);
	/* Reading all of the kernel's symbols would hold up every start of such a preset. */
	else if (has_flag(probes, PART_OPTIONAL) && !probes->chosen.is_glob)
		add_function(probes, &(struct kallsym) { .name = probes->target }, false);
	else
		found = find_functions(probes);

	if (probes->functions.symbols.count &&
	    (is_for_errors(spec) ||
	     (has_flag(probes, PART_ROOT) && has_flag(probes, PART_FAILURES))))
		keep_those_that_fail(probes);
	if (!is_gated(spec))
		count_clones(probes);
	if (probes->functions.symbols.count && crowd_is_needed(probes)) {
		vector_push(&pass->crowds, probes);
		return true;
	}
	vector_for_each(function, &probes->functions.symbols)
		probes_add_single(probes, function);
	vector_push(&pass->probes, probes->chosen);
	probes_finish(probes);
	return found;
}
