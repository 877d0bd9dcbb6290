// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <fnmatch.h>
#include <strings.h>

#include "tools/util/values.h"

#define SPACES " \t\r\n"

struct unit {
	const char *spellings;
	uint64_t factor;
};

static const struct unit size_units[] = {
	{ "||b|byte|bytes|", 1 },
	{ "|k|kb|ki|kib|", 1ULL << 10 },
	{ "|m|mb|mi|mib|", 1ULL << 20 },
	{ "|g|gb|gi|gib|", 1ULL << 30 },
	{ "|t|tb|ti|tib|", 1ULL << 40 },
	{ 0 }
};

static const struct unit time_units[] = {
	{ "|ns|nsec|", 1 },
	{ "|us|usec|µs|μs|", 1000 },
	{ "|ms|msec|", NS_PER_MS },
	{ "||s|sec|secs|second|seconds|", NS_PER_S },
	{ "|m|min|mins|minute|minutes|", 60 * NS_PER_S },
	{ "|h|hr|hour|hours|", 3600 * NS_PER_S },
	{ 0 }
};

static const struct unit frequency_units[] = {
	{ "||hz|/s|", 1 },
	{ "|k|khz|", 1000 },
	{ 0 }
};

static bool is_blank(const char *text)
{
	return !text[strspn(text, SPACES)];
}

char *trimmed(const char *text, size_t length)
{
	for (; length && isspace((unsigned char)*text); length--)
		text++;
	while (length && isspace((unsigned char)text[length - 1]))
		length--;
	return xstrndup(text, length);
}

bool is_glob(const char *pattern)
{
	return strpbrk(pattern, "*?[");
}

/* What follows a probe's name, after a space, is not matched against anything. */
bool pattern_fits(const char *pattern)
{
	size_t length = strlen(pattern);
	size_t matched = strstr(pattern, "probe:") ? strcspn(pattern, " ") : length;

	return length <= NAME_MAX_LENGTH && (matched <= GLOB_MAX_LENGTH || !is_glob(pattern));
}

void check_pattern(const char *option, const char *pattern)
{
	if (!pattern_fits(pattern))
		die_usage("%s: \"%.24s...\" has %zu bytes, "
			  "and the limit is %d for a glob and %d for a name; shorten it",
			  option, pattern, strlen(pattern), GLOB_MAX_LENGTH, NAME_MAX_LENGTH);
}

void parse_list(struct list *list, const char *option, const char *text, const char *separators)
{
	size_t before = list->items.count, globs = 0;

	for (size_t length; *text; text += length + !!text[length]) {
		char *item;

		length = strcspn(text, separators);
		item = trimmed(text, length);
		if (*item)
			vector_push(&list->items, item);
		else
			free(item);
	}
	for (size_t i = before; i < list->items.count; i++) {
		check_pattern(option, list->items.at[i]);
		globs += is_glob(list->items.at[i]);
	}
	if (list->items.count - before > LIST_ITEMS_MAX || globs > LIST_GLOBS_MAX)
		die_usage("%s takes up to %d items, of which %d may be globs; give fewer", option,
			  LIST_ITEMS_MAX, LIST_GLOBS_MAX);
	if (list->items.count == before)
		die_usage("%s got an empty list; give one or more, with commas between", option);
}

void list_free(struct list *list)
{
	vector_for_each(item, &list->items)
		free(*item);
	free(list->items.at);
	*list = (struct list) { 0 };
}

/* A decimal number and then a unit. What is too large for 63 bits becomes their maximum. */
static bool parse_quantity(const char *text, const struct unit *unit, uint64_t *result)
{
	const char *start = text + strspn(text, SPACES);
	size_t length = strspn(start, "0123456789.");
	char spelling[16], *end;
	long double number = strtold(start, &end);

	if (!length || end != start + length)
		return false;
	end += strspn(end, SPACES);
	length = strcspn(end, SPACES);
	if (strchr(end, '|') || !is_blank(end + length) ||
	    (size_t)snprintf(spelling, sizeof(spelling), "|%.*s|", (int)length, end) >=
	    sizeof(spelling))
		return false;
	while (unit->factor && !strcasestr(unit->spellings, spelling))
		unit++;
	number = number * unit->factor + 0.5L;
	*result = number < INT64_MAX ? number : INT64_MAX;
	return unit->factor;
}

bool read_size(const char *text, uint64_t *bytes)
{
	return parse_quantity(text, size_units, bytes) && *bytes < INT64_MAX;
}

uint64_t parse_size(const char *option, const char *text)
{
	uint64_t bytes;

	if (!parse_quantity(text, size_units, &bytes))
		die_usage("%s: \"%s\" is not a size; write one like 512K, 4M or 1.5GiB",
			  option, text);
	return bytes;
}

uint64_t parse_time(const char *option, const char *text)
{
	uint64_t ns;

	if (!parse_quantity(text, time_units, &ns))
		die_usage("%s: \"%s\" is not a time; write one like 500ms, 1.5s or 2m",
			  option, text);
	return ns;
}

uint64_t parse_time_with_unit(const char *option, const char *text)
{
	uint64_t ns = parse_time(option, text);
	char *number = trimmed(text, strlen(text));

	if (ns && !number[strspn(number, "0123456789.")])
		die_usage("%s: %s has no unit; write %sus, %sms or %ss", option, number, number,
			  number, number);
	free(number);
	return ns;
}

uint64_t parse_frequency(const char *option, const char *text, uint64_t most)
{
	uint64_t hz;

	if (!parse_quantity(text, frequency_units, &hz) || !hz || hz > most)
		die_usage("%s: \"%s\" is out of range; give a frequency from 1 to %" PRIu64 ", "
			  "such as 99 or 1kHz", option, text, most);
	return hz;
}

/* Here the case counts, since it is all that tells 10M from 10m. */
void parse_size_or_time(const char *option, const char *text, uint64_t *bytes, uint64_t *ns)
{
	uint64_t value = 0;
	char last = '0';

	for (const char *at = text; *at; at++)
		last = isspace((unsigned char)*at) ? last : *at;
	*bytes = 0;
	*ns = 0;
	if (!isdigit((unsigned char)last) && last != 'm' &&
	    parse_quantity(text, size_units, &value))
		*bytes = value;
	else if (!isdigit((unsigned char)last) && parse_quantity(text, time_units, &value))
		*ns = value;
	if (!*bytes && !*ns)
		die_usage("%s: \"%s\" is no time or size; write one like 30s, "
			  "10m (minutes) or 10M (MiB)", option, text);
}

uint64_t parse_number(const char *option, const char *text, uint64_t least, uint64_t most)
{
	char *end;
	uint64_t number = strtoull(text, &end, 10);

	if (!isdigit((unsigned char)text[strspn(text, SPACES)]) || !is_blank(end) ||
	    number < least || number > most)
		die_usage("%s: \"%s\" is out of range; give a whole number from %" PRIu64
			  " to %" PRIu64, option, text, least, most);
	return number;
}

size_t parse_choice(const char *option, const char *text, const char *const *choices)
{
	const char *word = text + strspn(text, SPACES);
	char *list = xstrdup("");

	for (size_t i = 0; choices[i]; i++) {
		if (!strncasecmp(word, choices[i], strlen(choices[i])) &&
		    is_blank(word + strlen(choices[i]))) {
			free(list);
			return i;
		}
		if (i)
			list = reconcat(list, list, choices[i + 1] ? ", " : " or ", NULL);
		list = reconcat(list, list, choices[i], NULL);
	}
	die_usage("%s: no \"%s\"; choose %s", option, text, list);
}

const char *human_size(uint64_t bytes)
{
	static const char *const units[] = { "bytes", "KiB", "MiB", "GiB", "TiB" };
	double size = bytes;
	size_t unit = 0;

	for (; size >= 1024 && unit + 1 < ARRAY_SIZE(units); unit++)
		size /= 1024;
	return short_text("%.*f %s", size != (uint64_t)size, size, units[unit]);
}

const char *human_time(uint64_t ns)
{
	static const char *const units[] = { "ns", "us", "ms", "s" };
	double time = ns;
	size_t unit = 0;

	for (; time >= 999.5 && unit + 1 < ARRAY_SIZE(units); unit++)
		time /= 1000;
	return short_text("%.*f %s", unit ? (time < 99.95) + (time < 9.995) : 0, time, units[unit]);
}

const char *timestamp_text(uint64_t ns)
{
	return short_text("%" PRIu64 ".%06" PRIu64, (uint64_t)(ns / NS_PER_S),
			  (uint64_t)(ns % NS_PER_S / 1000));
}

/* Returns how many letters must be added, dropped or changed. Case does not count. */
size_t edit_distance(const char *a, const char *b)
{
	size_t length = strlen(b), *row = xmalloc((length + 1) * sizeof(*row)), distance;

	for (size_t j = 0; j <= length; j++)
		row[j] = j;
	for (; *a; a++) {
		size_t diagonal = row[0]++;

		for (size_t j = 1; j <= length; j++) {
			size_t change = diagonal + !!strncasecmp(a, b + j - 1, 1);
			size_t gap = (row[j] < row[j - 1] ? row[j] : row[j - 1]) + 1;

			diagonal = row[j];
			row[j] = change < gap ? change : gap;
		}
	}
	distance = row[length];
	free(row);
	return distance;
}

const char *event_name_like(const char *pattern, const char *full)
{
	return strchr(pattern, ':') || !strchr(full, ':') ? full : strchr(full, ':') + 1;
}

bool event_matches(const char *pattern, const char *full)
{
	const char *slash = strchr(pattern, '/');
	char *spelt;
	bool matches;

	/* The case of a function's name counts, and a uprobe's path has slashes of its own. */
	if (strstr(full, "probe:") || starts_with(full, "usdt:"))
		return !fnmatch(pattern, event_name_like(pattern, full), 0);
	if (!slash || strchr(pattern, ':'))
		return !fnmatch(pattern, event_name_like(pattern, full), FNM_CASEFOLD);
	spelt = xstrdup(pattern);
	spelt[slash - pattern] = ':';
	matches = !fnmatch(spelt, full, FNM_CASEFOLD);
	free(spelt);
	return matches;
}
