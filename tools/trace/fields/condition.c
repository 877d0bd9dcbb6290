// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>

#include "tools/trace/fields/condition.h"
#include "tools/util/values.h"

#define SPACES		" \t\r\n"
#define LETTERS		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_."
#define LENGTH_MAX	4096		/* as for the kernel; it also bounds the depth */

const char *const test_names[TESTS] = { "==", "!=", "<=", ">=", "<", ">", "&", "~" };

struct parser {
	const char *option, *text, *at;
};

static void __noreturn refuse(const struct parser *parser, const char *wanted)
{
	die_usage("%s: %s is missing %s%s%s in \"%s\"; write one like 'ret < 0 && comm == \"cat\"'",
		  parser->option, wanted, *parser->at ? "at \"" : "at the end", parser->at,
		  *parser->at ? "\"" : "", parser->text);
}

static bool take(struct parser *parser, const char *token)
{
	parser->at += strspn(parser->at, SPACES);
	if (!starts_with(parser->at, token))
		return false;
	parser->at += strlen(token);
	return true;
}

/* A field may have such a name too, and then a test follows it. */
static bool take_word(struct parser *parser, const char *word)
{
	const char *at = parser->at + strspn(parser->at, SPACES), *after = at + strlen(word);

	if (strspn(at, LETTERS) != strlen(word) || strncasecmp(at, word, strlen(word)))
		return false;
	after += strspn(after, SPACES);
	if (*after && (strchr("=<>&~", *after) || starts_with(after, "!=")))
		return false;
	parser->at = after;
	return true;
}

/* Several values may have a single | between them. */
static const char *end_of_value(const char *at)
{
	for (;;) {
		const char *next;

		at += strcspn(at, SPACES "()&|{");
		if (*at == '{')
			return strchr(at, '}') ? strchr(at, '}') + 1 : at + strlen(at);
		next = at + strspn(at, SPACES);
		if (*next != '|' || next[1] == '|')
			return at;
		at = next + 1 + strspn(next + 1, SPACES);
	}
}

static bool take_test(struct parser *parser, enum test *test)
{
	if (starts_with(parser->at + strspn(parser->at, SPACES), "&&"))
		return false;
	for (*test = 0; *test < TESTS; ++*test) {
		if (take(parser, test_names[*test]))
			return true;
	}
	*test = TEST_EQUAL;
	return take(parser, "=");
}

static struct comparison parse_comparison(struct parser *parser)
{
	const char *field = parser->at, *value, *end;
	size_t length = strspn(field, LETTERS);
	bool is_quoted;
	enum test test;

	parser->at += length;
	if (length && take(parser, "->"))
		die_usage("%s: a value is tested by its field's name, which is that of its last "
			  "member; in \"%s\", leave out what comes before that",
			  parser->option, parser->text);
	if (!length || isdigit((unsigned char)*field) || !take_test(parser, &test)) {
		parser->at = field;
		refuse(parser, "a comparison, FIELD == VALUE or the like,");
	}
	parser->at += strspn(parser->at, SPACES);
	is_quoted = *parser->at == '"' || *parser->at == '\'';
	value = parser->at + is_quoted;
	end = is_quoted ? strchr(value, *parser->at) : end_of_value(value);
	if (!end || end == parser->at)
		refuse(parser, is_quoted ? "a closing quote" : "a value");
	parser->at = end + is_quoted;
	return (struct comparison) {
		.field = xstrndup(field, length),
		.test = test,
		.value = xstrndup(value, end - value),
		.is_quoted = is_quoted,
	};
}

struct condition *condition_join(char operator, struct condition *left, struct condition *right)
{
	struct condition condition = { .operator = operator, .left = left, .right = right };

	return xmemdup(&condition, sizeof(condition), sizeof(condition));
}

static struct condition *parse_any(struct parser *parser);

static struct condition *parse_one(struct parser *parser)
{
	struct comparison comparison;
	struct condition *condition;

	if (take(parser, "!") || take_word(parser, "not"))
		return condition_join('!', parse_one(parser), NULL);
	if (take(parser, "(")) {
		condition = parse_any(parser);
		if (!take(parser, ")"))
			refuse(parser, "a closing parenthesis");
		return condition;
	}
	comparison = parse_comparison(parser);
	if (comparison.test == TEST_GLOB)
		check_pattern(parser->option, comparison.value);
	condition = condition_join(0, NULL, NULL);
	condition->comparison = comparison;
	return condition;
}

static struct condition *parse_all(struct parser *parser)
{
	struct condition *condition = parse_one(parser);

	return take(parser, "&&") || take_word(parser, "and") ?
	       condition_join('&', condition, parse_all(parser)) : condition;
}

static struct condition *parse_any(struct parser *parser)
{
	struct condition *condition = parse_all(parser);

	return take(parser, "||") || take_word(parser, "or") ?
	       condition_join('|', condition, parse_any(parser)) : condition;
}

struct condition *condition_parse(const char *option, const char *text)
{
	struct parser parser = { .option = option, .text = text, .at = text };
	struct condition *condition;

	if (strlen(text) > LENGTH_MAX)
		die_usage("%s takes up to %d bytes; shorten it", option, LENGTH_MAX);
	condition = parse_any(&parser);
	if (*parser.at)
		refuse(&parser, "&& or ||");
	return condition;
}

void condition_free(struct condition *condition)
{
	if (!condition)
		return;
	condition_free(condition->left);
	condition_free(condition->right);
	free(condition->comparison.field);
	free(condition->comparison.value);
	free(condition);
}
