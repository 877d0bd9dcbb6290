// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>

#include "tools/events/watchpoint.h"
#include "tools/trace/fields/layout.h"
#include "tools/kernel/host.h"

const char watchpoint_layout[] =
	LAYOUT_HEAD("watchpoint")
	"\tfield:u64 value;\toffset:8;\tsize:8;\tsigned:0;\n\n"
	"print fmt: \"value=%llu (0x%llx)\", REC->value, REC->value\n";

#define PREFIX		"mem:"
#define LENGTH_MAX	8
#define LENGTH_UNKNOWN	4	/* as perf has it */

bool is_watchpoint(const char *pattern)
{
	return !strncasecmp(pattern, PREFIX, strlen(PREFIX));
}

/* Takes what follows the last @separator off @text, and returns it; or NULL. */
static char *take_suffix(char *text, char separator)
{
	char *at = strrchr(text, separator);

	if (at)
		*at++ = '\0';
	return at;
}

static bool take_access(char *text, const char *pattern)
{
	char *colon = strrchr(text, ':');

	if (!colon || !colon[1] || colon[1 + strspn(colon + 1, "rwxRWX")])
		return false;
	*colon++ = '\0';
	if (strpbrk(colon, "xX"))
		die_usage("%s: a watchpoint is for data; to see code run, use kprobe:FUNCTION",
			  pattern);
	if (!strpbrk(colon, "wW"))
		die_usage("%s: the CPU cannot watch for reads alone; write :rw", pattern);
	return strpbrk(colon, "rR");
}

/* An oops prints one with no 0x. */
static bool is_address(const char *text)
{
	return isdigit((unsigned char)*text) || strspn(text, "0123456789abcdefABCDEF") == 16;
}

static uint64_t parse_integer(const char *text, int base, const char *pattern)
{
	char *end;
	uint64_t number;

	errno = 0;
	number = strtoull(text, &end, base);
	if (errno || end == text || end[strspn(end, " ")])
		die_usage("%s: \"%s\" is not a number; write mem:SYMBOL[+OFFSET][/SIZE][:w|:rw], "
			  "or an address for SYMBOL", pattern, text);
	return number;
}

/* Returns 0 if the variable may yet come with a module. */
static uint64_t find_variable(const struct evlist *evlist, const char *name, const char *pattern)
{
	struct kallsyms *kallsyms = &evlist->kernel->kallsyms;
	struct kallsym_list found = kallsyms_match(kallsyms, name, false);
	const struct kallsym *first = found.symbols.at;
	char *module = xstrdup(module_in(name));
	bool lacks_module = *module && !module_is_loaded(module);
	uint64_t address = first ? first->address : 0;
	struct kallsym symbol;
	bool is_function = !first &&
			   kallsyms_find(kallsyms, name + strlen(module) + !!*module, &symbol) &&
			   symbol.is_function;

	/* Without addresses, a variable may pass for a function. */
	if ((first || is_function) && !kallsyms->text_end)
		die("cannot find %s: " KPTR_ADVICE, pattern);
	if (found.symbols.count > 1)
		die("%s could be any of %zu variables, such as %s%s%s at %#" PRIx64 "; give "
		    "MODULE:NAME, or its address from /proc/kallsyms", pattern, found.symbols.count,
		    first->module, *first->module ? ":" : "", first->name, first->address);
	if (is_function)
		die("%s is a function, and a watchpoint is for data; use kprobe:%s", pattern, name);
	if (!first && !evlist->awaits_modules && lacks_module)
		die("%s: no module %s is loaded; load it first, or add --await-modules",
		    pattern, module);
	if (!first && !evlist->awaits_modules)
		die("%s: no such variable in /proc/kallsyms; check the name, "
		    "or on a kernel without CONFIG_KALLSYMS_ALL give its address", pattern);
	if (first && (int64_t)address >= 0)
		die("%s has no single address: it is per CPU; give an address", pattern);
	kallsym_list_free(&found);
	free(module);
	return address;
}

/* A symbol reaches up to the next, and so may take in some padding. */
static uint64_t choose_length(struct stackring *session, uint64_t address, const char *pattern)
{
	struct sr_symbol symbol = { .size = sizeof(symbol), .address = address };
	uint64_t room = stackring_symbol(session, &symbol) ? LENGTH_UNKNOWN :
			symbol.start + symbol.length - address;
	uint64_t length = LENGTH_MAX;

	/* An odd address inside a variable is more likely a slip than a byte. */
	while (length > room ||
	       (address % length && (address == symbol.start || length > LENGTH_UNKNOWN)))
		length /= 2;
	if (address % length == 0)
		say("%s watches %" PRIu64 " bytes at %#" PRIx64 "%s", pattern, length, address,
		    room > length ? "; add +OFFSET for later ones, or /SIZE for fewer" : "");
	return length;
}

bool watchpoint_request(const struct evlist *evlist, struct sr_add_event *request,
			const char *pattern)
{
	char *text = xstrdup(pattern + strlen(PREFIX)), *size, *offset, *place;
	uint64_t address, length;

	request->flags |= take_access(text, pattern) ? SR_ADD_READS : 0;
	size = take_suffix(text, '/');
	offset = take_suffix(text, '+');
	place = trimmed(text, strlen(text));
	length = size ? parse_integer(size, 10, pattern) : 1;
	if (!*place || is_glob(place))
		die_usage("%s names no single variable; write mem:SYMBOL or mem:ADDRESS", pattern);
	if (!length || length > LENGTH_MAX || length & (length - 1))
		die_usage("%s: a watchpoint covers 1, 2, 4 or 8 bytes; choose one of those",
			  pattern);
	address = is_address(place) ? parse_integer(place, 16, pattern) :
		  find_variable(evlist, place, pattern);
	if (is_address(place) && (int64_t)address >= 0)
		die("%s is not in the kernel's memory; for a program's own, use gdb's watch",
		    pattern);
	if (address) {
		request->address = address + (offset ? parse_integer(offset, 0, pattern) : 0);
		request->length = size ? length :
				  choose_length(evlist->session, request->address, pattern);
		snprintf(request->label, sizeof(request->label), PREFIX "%s",
			 pattern + strlen(PREFIX));
	}
	if (address && request->address % request->length)
		die_usage("%s is misaligned: %#llx is not a multiple of %llu; "
			  "give a smaller /SIZE, or round the address down",
			  pattern, request->address, request->length);
	free(place);
	free(text);
	return address;
}
