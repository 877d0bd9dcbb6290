// SPDX-License-Identifier: GPL-2.0-only
#include <fnmatch.h>
#include <unistd.h>

#include "tools/kernel/kallsyms.h"

/* A line is ADDRESS TYPE NAME, and then a tab and [MODULE] for one that is a module's. */
#define TYPE_AT	17
#define NAME_AT	19

static uint64_t address_of(struct kallsyms *kallsyms, const char *name)
{
	struct kallsym found;

	return kallsyms_find(kallsyms, name, &found) ? found.address : 0;
}

static const char *load(struct kallsyms *kallsyms)
{
	if (kallsyms->text)
		return kallsyms->text;
	kallsyms->text = read_text(NULL, "/proc/kallsyms");
	if (kallsyms->text) {
		kallsyms->text_end = address_of(kallsyms, "_etext");
		kallsyms->init_text = address_of(kallsyms, "_sinittext");
		kallsyms->init_text_end = address_of(kallsyms, "_einittext");
	}
	return kallsyms->text;
}

static bool is_init_text(const struct kallsyms *kallsyms, const struct kallsym *symbol)
{
	return symbol->address >= kallsyms->init_text && symbol->address < kallsyms->init_text_end;
}

void kallsyms_forget(struct kallsyms *kallsyms)
{
	free(kallsyms->text);
	kallsyms->text = NULL;
}

static struct kallsym parse_line(const struct kallsyms *kallsyms, const char *line, size_t length)
{
	struct kallsym symbol = {
		.address = strtoull(line, NULL, 16), .is_function = strchr("tTwW", line[TYPE_AT])
	};
	const char *owner = line + NAME_AT + length;

	if (*owner == '\t')
		snprintf(symbol.module, sizeof(symbol.module), "%.*s", (int)strcspn(owner + 2, "]"),
			 owner + 2);
	/*
	 * In some kernels, such as Debian's 7.3, .data is marked executable, and so its variables
	 * have a function's type.
	 */
	else if (kallsyms->text_end && symbol.address > kallsyms->text_end &&
		 !is_init_text(kallsyms, &symbol))
		symbol.is_function = false;
	return symbol;
}

/* Finds the next symbol of that name after *@at, and moves there. */
static bool find_next(struct kallsyms *kallsyms, const char **at, const char *name,
		      struct kallsym *found)
{
	size_t length = strlen(name);

	while (*at && length && (*at = strstr(*at + 1, name))) {
		if (*at - kallsyms->text >= NAME_AT && (*at)[-1] == ' ' &&
		    ((*at)[length] == '\n' || (*at)[length] == '\t')) {
			*found = parse_line(kallsyms, *at - NAME_AT, length);
			return true;
		}
	}
	return false;
}

bool kallsyms_find(struct kallsyms *kallsyms, const char *name, struct kallsym *found)
{
	const char *at = load(kallsyms);

	return find_next(kallsyms, &at, name, found);
}

struct kallsym_list kallsyms_named(struct kallsyms *kallsyms, const char *name)
{
	struct kallsym_list list = { 0 };
	const char *at = load(kallsyms);
	struct kallsym found;

	while (find_next(kallsyms, &at, name, &found))
		vector_push(&list.symbols, found);
	return list;
}

bool is_altered_clone(const char *symbol)
{
	return strstr(symbol, ".isra") || strstr(symbol, ".constprop") || strstr(symbol, ".part");
}

size_t matched_length(const char *glob, const char *symbol)
{
	size_t length = function_name_length(symbol);
	char *name = symbol[length] ? xstrndup(symbol, length) : NULL;
	bool is_clone_of_match = name && !fnmatch(glob, name, 0);

	free(name);
	if (is_clone_of_match)
		return length;
	return fnmatch(glob, symbol, 0) ? 0 : strlen(symbol);
}

const char *module_in(const char *pattern)
{
	char module[64];

	snprintf(module, sizeof(module), "%.*s",
		 strchr(pattern, ':') ? (int)strcspn(pattern, ":") : 0, pattern);
	for (char *dash = module; (dash = strchr(dash, '-'));)
		*dash = '_';
	return short_text("%s", module);
}

bool module_is_loaded(const char *module)
{
	char *path = xasprintf("/sys/module/%s/initstate", module);
	bool is_loaded = !access(path, F_OK);

	free(path);
	return is_loaded;
}

/*
 * Padding, the part of a function that was moved away, static calls and generated code have symbols
 * too.
 */
static bool is_whole_function(const struct kallsym *symbol, const char *name)
{
	return strncmp(name, "__pfx_", 6) && strncmp(name, "__cfi_", 6) && !strstr(name, ".cold") &&
	       *name != '$' && strncmp(name, "__SCT__", 7) && strcmp(symbol->module, "bpf") &&
	       strncmp(symbol->module, "__builtin", 9);
}

/* TRACE_EVENT() makes these functions, so they are not a driver's own. */
static bool is_tracing_glue(const char *name)
{
	static const char *const prefixes[] = {
		"__bpf_trace_", "__probestub_", "__traceiter_", "perf_trace_",
		"trace_event_raw_event_", "trace_raw_output_"
	};

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++) {
		if (!strncmp(name, prefixes[i], strlen(prefixes[i])))
			return true;
	}
	return false;
}

static int by_name(const void *left, const void *right)
{
	const struct kallsym *a = left, *b = right;

	return strcmp(a->name, b->name) ?: strcmp(a->module, b->module) ?:
	       compare_values(a->address, b->address);
}

/* A module's init and exit functions have a second name. */
static bool is_alias(const struct kallsym_list *found, const struct kallsym *symbol)
{
	if (strcmp(symbol->name, "init_module") && strcmp(symbol->name, "cleanup_module"))
		return false;
	vector_for_each(other, &found->symbols) {
		if (other != symbol && other->address == symbol->address)
			return true;
	}
	return false;
}

static void tidy(struct kallsym_list *found)
{
	for (size_t i = found->symbols.count; i--;) {
		if (is_alias(found, &found->symbols.at[i])) {
			free(found->symbols.at[i].name);
			found->symbols.at[i] = found->symbols.at[--found->symbols.count];
		}
	}
	vector_sort(&found->symbols, by_name);
	vector_for_each(symbol, &found->symbols) {
		if (symbol != found->symbols.at && !strcmp(symbol->name, symbol[-1].name) &&
		    !strcmp(symbol->module, symbol[-1].module))
			symbol->has_twin = symbol[-1].has_twin = true;
	}
}

struct kallsym_list kallsyms_match(struct kallsyms *kallsyms, const char *pattern, bool functions)
{
	const char *glob = strchr(pattern, ':') ? strchr(pattern, ':') + 1 : pattern;
	char *module = xstrdup(module_in(pattern)), name[512];
	size_t literal = strcspn(glob, "*?[\\");
	struct kallsym_list found = { 0 };
	const char *end;

	for (const char *line = load(kallsyms); line && (end = strchr(line, '\n'));
	     line = end + 1) {
		struct kallsym symbol;
		size_t length;

		/* There are some 200,000 lines, so the cheap tests come first. */
		if (end - line <= NAME_AT || (*module && end[-1] != ']') ||
		    (literal && *glob != line[NAME_AT]) || strncmp(line + NAME_AT, glob, literal))
			continue;
		length = strcspn(line + NAME_AT, "\t\n");
		if (length >= sizeof(name))
			continue;
		*(char *)mempcpy(name, line + NAME_AT, length) = '\0';
		if ((functions ? !matched_length(glob, name) : fnmatch(glob, name, 0)) ||
		    (*glob == '*' && is_tracing_glue(name)))
			continue;
		symbol = parse_line(kallsyms, line, length);
		if (symbol.is_function != functions ||
		    (*module && fnmatch(module, symbol.module, 0)) ||
		    !is_whole_function(&symbol, name) || is_init_text(kallsyms, &symbol))
			continue;
		symbol.name = xstrdup(name);
		vector_push(&found.symbols, symbol);
	}
	tidy(&found);
	free(module);
	return found;
}

void kallsym_list_free(struct kallsym_list *found)
{
	vector_for_each(symbol, &found->symbols)
		free(symbol->name);
	free(found->symbols.at);
}
