// SPDX-License-Identifier: GPL-2.0-only
#include "tools/events/user/arguments.h"

#ifdef __aarch64__
#define C_REGISTERS	"x0 x1 x2 x3 x4 x5 x6 x7"
#define GO_REGISTERS	C_REGISTERS " x8 x9 x10 x11"

static const char *register_named(const char *name)
{
	unsigned int number;
	char more;

	if (sscanf(name, "%*1[wx]%2u%c", &number, &more) == 1)
		return short_text("%%x%u", number);
	return strcmp(name, "sp") ? NULL : "%sp";
}

/* These are x0, [sp], [x1, 16] and 5. */
static const char *place_of(const char *operand)
{
	char base[8], *end;
	long offset = strtol(operand, &end, 0);
	int length = 0;

	if (end > operand)
		return *end ? NULL : short_text("\\%ld", offset);
	if (sscanf(operand, "[%7[a-z0-9]]%n", base, &length) != 1)
		return register_named(operand);
	if (!length)
		sscanf(operand, "[%*[a-z0-9], %li]%n", &offset, &length);
	if (!length || operand[length] || !register_named(base))
		return NULL;
	return short_text("%+ld(%s)", offset, register_named(base));
}
#else
#define C_REGISTERS	"di si dx cx r8 r9"
#define GO_REGISTERS	"ax bx cx di si r8 r9 r10 r11"

/* The kernel has one name for all widths of a register. */
static const char *register_named(const char *name)
{
	static const char *const names[][2] = {
		{ "ax", "al" }, { "bx", "bl" }, { "cx", "cl" }, { "dx", "dl" },
		{ "si", "sil" }, { "di", "dil" }, { "bp", "bpl" }, { "sp", "spl" },
	};
	unsigned int number;

	if (sscanf(name, "r%2u", &number) == 1)
		return short_text("%%r%u", number);
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (!strcmp(name + (*name == 'r' || *name == 'e'), names[i][0]) ||
		    !strcmp(name, names[i][1]))
			return short_text("%%%s", names[i][0]);
	}
	return NULL;
}

/* These are %eax, (%rsp), -16(%rbp) and $5. */
static const char *place_of(const char *operand)
{
	char base[8], *end;
	long offset = strtol(operand + (*operand == '$'), &end, 0);
	int length = 0;

	if (*operand == '%')
		return register_named(operand + 1);
	if (*operand == '$')
		return *end ? NULL : short_text("\\%ld", offset);
	sscanf(end, "(%%%7[a-z0-9])%n", base, &length);
	if (!length || end[length] || !register_named(base))
		return NULL;
	return short_text("%+ld(%s)", offset, register_named(base));
}
#endif

struct user_arguments arguments_of_call(bool is_go)
{
	struct user_arguments arguments = {
		.limit = "no more are passed in registers; fetch it from the stack, as +8($stack)"
	};

	for (const char *at = is_go ? GO_REGISTERS : C_REGISTERS; *at; at += strspn(at, " ")) {
		struct user_argument *argument = &arguments.at[arguments.count++];
		int length = strcspn(at, " ");

		snprintf(argument->place, sizeof(argument->place), "%%%.*s", length, at);
		strcpy(argument->type, "x64");
		at += length;
	}
	return arguments;
}

/* An argument is SIZE@OPERAND, whose size is negative if it has a sign. */
static void read_argument(struct user_argument *argument, const char *text)
{
	char *operand;
	long size = strtol(text, &operand, 10);
	unsigned long bytes = labs(size);

	/* Floating point has an "f" before the @. */
	if (*operand != '@' || (bytes != 1 && bytes != 2 && bytes != 4 && bytes != 8))
		return;
	snprintf(argument->place, sizeof(argument->place), "%s", place_of(operand + 1) ?: "");
	snprintf(argument->type, sizeof(argument->type), "%c%hhu",
		 size < 0 ? 's' : size == 8 ? 'x' : 'u', (unsigned char)(bytes * 8 % 100));
}

struct user_arguments arguments_of_site(const char *text)
{
	struct user_arguments arguments = { .limit = "the tracepoint has no more" };

	while (*(text += strspn(text, " ")) && arguments.count < USER_ARGUMENTS_MAX) {
		size_t length = strcspn(text, " [");
		char *word;

		length += text[length] == '[' ? strcspn(text + length, "]") : 0;
		length += strcspn(text + length, " ");
		word = xstrndup(text, length);
		read_argument(&arguments.at[arguments.count++], word);
		free(word);
		text += length;
	}
	return arguments;
}

static const struct user_argument *argument_at(const struct user_arguments *arguments,
					       const char *text, char **end, const char *pattern)
{
	unsigned long number = strtoul(text + strlen("$arg"), end, 10);
	int length = *end - text;

	if (!number)
		die("%s: %.*s is no argument; the first is $arg1", pattern, length, text);
	if (number > arguments->count)
		die("%s: %.*s cannot be had, since %s", pattern, length, text, arguments->limit);
	if (!*arguments->at[number - 1].place)
		die("%s: %.*s lies where no probe can fetch it; \"stackring list\" shows the "
		    "others", pattern, length, text);
	return &arguments->at[number - 1];
}

/* A value that is just an argument has its name and its type. With :string, it points to one. */
static char *spell_value(const struct user_arguments *arguments, const char *word,
			 const char *pattern)
{
	const char *value = strchr(word, '=') ? strchr(word, '=') + 1 : word;
	const char *at = strstr(value, "$arg");
	const struct user_argument *argument;
	char *end;

	if (!at && strchr("%$", *value) && !starts_with(value, "$comm") && strstr(value, "string"))
		return xasprintf("%.*s+0(%.*s)%s", (int)(value - word), word,
				 (int)strcspn(value, ":"), value, strchrnul(value, ':'));
	if (!at)
		return xstrdup(word);
	argument = argument_at(arguments, at, &end, pattern);
	if (at != value)
		return xasprintf("%.*s%s%s", (int)(at - word), word, argument->place, end);
	return xasprintf(strstr(end, "string") ? "%.*s=+0(%s)%s%s" : "%.*s=%s%s%s",
			 (int)(value == word ? end - word - 1 : value - word - 1),
			 word + (value == word), argument->place, *end ? end : ":",
			 *end ? "" : argument->type);
}

char *arguments_spell(const struct user_arguments *arguments, const char *values,
		      const char *pattern)
{
	char *copy = xstrdup(values), *spelt = xstrdup(""), *rest;

	for (char *word = strtok_r(copy, " ", &rest); word; word = strtok_r(NULL, " ", &rest)) {
		char *value = spell_value(arguments, word, pattern);

		spelt = reconcat(spelt, spelt, " ", value, NULL);
		free(value);
	}
	free(copy);
	return spelt;
}
