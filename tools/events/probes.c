// SPDX-License-Identifier: GPL-2.0-only
/* From a kprobe's pattern to a probe on each of its functions. */
#include "tools/events/evsel.h"
#include "tools/events/probe-define.h"

#define FUNCTIONS_MAX	1024	/* that one glob may match */
#define REFUSED_SHOWN	8

/* kprobe:[MODULE:]GLOB, and perhaps values to fetch. */
struct probes {
	struct pass *pass;
	const struct event_spec *spec;
	int kind_length;		/* of "kprobe:" */
	char *target;
	const char *fetch;
	bool is_glob;
	size_t tried, failures, guessed;
	char *refused;			/* the first few names */
};

static bool is_return(const struct probes *probes)
{
	return probes->kind_length == strlen("kretprobe:");
}

/*
 * @place is NULL unless a glob has found it. If its name @is_shared with other functions, that
 * tells them apart.
 */
static bool add_probe(struct probes *probes, const char *pattern, const char *place, bool is_shared)
{
	const struct event_spec *spec = probes->spec;
	char *key = concat(pattern, is_shared ? place : NULL, NULL);
	struct evsel *event = evsel_get(probes->pass, key, spec);

	free(key);
	if (event->is_decided)
		return true;
	if (!*event->request.name)
		event->is_refused = (place && !*place) ||
				    !probe_define(probes->pass->evlist, &event->request, pattern,
						  place);
	if (spec->part && spec->part->label)
		strcpy(event->request.label, spec->part->label);
	event->required |= !place;
	probes->tried += !event->is_refused || !event->was_refused;
	return !event->is_refused || event->was_refused;
}

/* The caller frees it. Returns NULL if it names an argument that one function of a glob lacks. */
static char *fetch_of(struct probes *probes, const struct kallsym *function)
{
	static const char *const return_types[] = { [RETURNS_UNKNOWN] = "x64",
						    [RETURNS_INT] = "s32", [RETURNS_WORD] = "s64" };
	struct prototypes *prototypes = &probes->pass->prototypes;
	char *known, *fetch;

	if (is_return(probes))
		return concat(probes->fetch, is_for_errors(probes->spec) ? ":" : NULL,
			      is_for_errors(probes->spec) ?
			      return_types[prototype_returns(prototypes, function)] : NULL, NULL);
	fetch = prototype_fetch(prototypes, function, probes->fetch, &known);
	if (!fetch && !probes->is_glob && known)
		die("%s: %s has no such argument; it has: %s", probes->spec->pattern,
		    function->name, known);
	if (!fetch && !probes->is_glob)
		die("%s: no BTF names the arguments of %s; fetch them by number, "
		    "as in size=$arg2:u32", probes->spec->pattern, function->name);
	free(known);
	return fetch;
}

/*
 * The kernel sets a probe again when its module comes back, but only one that names the module. It
 * takes no name that several functions have, or else the first. So those of the kernel go by
 * address, and those of a module not at all.
 */
static char *place_of(const struct kallsym *function, bool is_shared)
{
	if (*function->module)
		return function->has_twin ? xstrdup("") :
		       concat(function->module, ":", function->name, NULL);
	return is_shared ? xasprintf("%#" PRIx64, function->address) : xstrdup(function->name);
}

static void add_function(struct probes *probes, const struct kallsym *function,
			 const struct kallsym_list *all)
{
	bool has_module = strchr(probes->target, ':');
	bool is_shared = (function > all->symbols.at &&
			  !strcmp(function[-1].name, function->name)) ||
			 (function + 1 < all->symbols.at + all->symbols.count &&
			  !strcmp(function[1].name, function->name));
	char *fetch = fetch_of(probes, function);
	char *place = fetch ? place_of(function, is_shared) : xstrdup("");
	char *pattern = xasprintf("%.*s%s%s%s%s", probes->kind_length, probes->spec->pattern,
				  has_module ? function->module : "", has_module ? ":" : "",
				  function->name, fetch ?: "");
	size_t tried = probes->tried;

	if (!add_probe(probes, pattern, probes->is_glob || is_shared ? place : NULL, is_shared) &&
	    probes->failures++ < REFUSED_SHOWN)
		probes->refused = reconcat(probes->refused, probes->refused ?: "",
					   probes->refused ? ", " : "", function->name, NULL);
	probes->guessed +=
		probes->tried > tried && is_for_errors(probes->spec) && is_return(probes) &&
		prototype_returns(&probes->pass->prototypes, function) == RETURNS_UNKNOWN;
	free(pattern);
	free(place);
	free(fetch);
}

static void keep_those_that_fail(struct probes *probes, struct kallsym_list *functions)
{
	struct evlist *evlist = probes->pass->evlist;
	struct kallsym *kept = functions->symbols.at;

	vector_for_each(function, &functions->symbols) {
		if (prototype_returns(&probes->pass->prototypes, function) == RETURNS_NO_ERROR)
			free(function->name);
		else
			*kept++ = *function;
	}
	functions->symbols.count = kept - functions->symbols.at;
	/* In a run that has begun, the rest is still worth having. */
	if (!functions->symbols.count &&
	    !(*map_at(&evlist->attached, hash_bytes(probes->target, strlen(probes->target), 0)))++)
		(evlist->passes ? warn : die)("--errors %s: by BTF, no such function "
					      "returns an integer or a pointer; choose others",
					      probes->target);
}

static void tell_outcome(const struct probes *probes)
{
	const struct part *part = probes->spec->part;

	if (probes->failures && probes->failures == probes->tried && !probes->pass->evlist->passes)
		die("none of the functions of %s can be probed (%s); choose others, "
		    "and check any values to fetch", spec_title(probes->spec), probes->refused);
	/* The end of a pair fails where its begin did. */
	if (probes->failures && !(part && is_return(probes)))
		warn("%zu of the %zu functions of %s cannot be probed, and are left out: %s%s",
		     probes->failures, probes->tried, spec_title(probes->spec), probes->refused,
		     probes->failures > REFUSED_SHOWN ? " and more" : "");
	if (probes->guessed)
		say("%s: no BTF tells what %zu of the %zu functions return, "
		    "so any result of theirs from -1 to -4095 counts as an error",
		    spec_title(probes->spec), probes->guessed, probes->tried);
}

static bool add_functions(struct probes *probes)
{
	const struct evlist *evlist = probes->pass->evlist;
	struct kallsym_list functions = kallsyms_match(&evlist->kernel->kallsyms, probes->target,
						       true);
	char *module = xstrdup(module_in(probes->target));
	bool lacks_module = *module && !module_is_loaded(module), found = functions.symbols.count;

	if (!found && evlist->awaits_modules && (lacks_module || !*module || evlist->passes))
		goto out;
	/* The kernel has its say on a single name, and may wait for its module. */
	if (!found && !probes->is_glob) {
		found = add_probe(probes, probes->spec->pattern, NULL, false);
		goto out;
	}
	if (!found && lacks_module)
		die("%s: no module %s is loaded; load it first, or add --await-modules",
		    spec_title(probes->spec), module);
	if (!found)
		die("%s matches no function; /proc/kallsyms lists them%s", spec_title(probes->spec),
		    module_is_loaded(probes->target) ?
		    short_text(", and those of that module are '%s:*'", probes->target) : "");
	if (is_for_errors(probes->spec))
		keep_those_that_fail(probes, &functions);
	if (functions.symbols.count > FUNCTIONS_MAX)
		die("%s matches %zu functions, and at most %d can be probed; narrow it down",
		    spec_title(probes->spec), functions.symbols.count, FUNCTIONS_MAX);
	vector_for_each(function, &functions.symbols)
		add_function(probes, function, &functions);
	tell_outcome(probes);
out:
	kallsym_list_free(&functions);
	free(module);
	return found;
}

bool evsel_add_probes(struct pass *pass, const struct event_spec *spec)
{
	const char *target = strchr(spec->pattern, ':') + 1, *fetch = strchrnul(target, ' ');
	struct probes probes = {
		.pass = pass,
		.spec = spec,
		.kind_length = target - spec->pattern,
		.target = xstrndup(target, fetch - target),
		.fetch = fetch,
	};
	bool found;

	probes.is_glob = is_glob(probes.target) || is_for_errors(spec);
	if (*spec->pattern == 'u' || !*probes.target || strpbrk(probes.target, "+%") ||
	    !strncmp(target, "0x", 2))
		found = add_probe(&probes, spec->pattern, NULL, false);
	else
		found = add_functions(&probes);
	free(probes.refused);
	free(probes.target);
	return found;
}
