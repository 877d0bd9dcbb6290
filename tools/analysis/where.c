// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <fnmatch.h>

#include "tools/analysis/key.h"
#include "tools/analysis/where.h"
#include "tools/trace/comparison.h"
#include "tools/util/values.h"

#define SPACES		" \t\r\n"
#define LENGTH_MAX	4096		/* as for the kernel; it also bounds the depth */
#define VERDICTS_MAX	65536

/* A comparison's value, for one field of one event. */
struct operand {
	bool is_number;
	uint64_t number;
};

struct condition {
	char operator;			/* '&', '|' or '!'; or 0 for a comparison */
	struct condition *left, *right;

	struct comparison comparison;
	struct key key;
	struct map operands;		/* by meaning */
	struct map verdicts;		/* on texts, by their hash: 1 for no, 2 for yes */
	bool was_understood;
	char hint[64];			/* if not */
};

struct parser {
	const char *text, *at;
};

static void __noreturn refuse(const struct parser *parser, const char *wanted)
{
	die_usage("--where: %s is missing %s%s%s in \"%s\"; write one "
		  "like 'ret < 0 && comm == \"cat\"'", wanted, *parser->at ? "at \"" : "at the end",
		  parser->at, *parser->at ? "\"" : "", parser->text);
}

static bool take(struct parser *parser, const char *token)
{
	parser->at += strspn(parser->at, SPACES);
	if (strncmp(parser->at, token, strlen(token)))
		return false;
	parser->at += strlen(token);
	return true;
}

static struct condition *combine(char operator, struct condition *left, struct condition *right)
{
	struct condition condition = { .operator = operator, .left = left, .right = right };

	return xmemdup(&condition, sizeof(condition), sizeof(condition));
}

static struct condition *parse_any(struct parser *parser);

static struct condition *parse_one(struct parser *parser)
{
	struct comparison comparison;
	struct condition *condition;
	const char *end;
	char *suffix;

	if (take(parser, "!"))
		return combine('!', parse_one(parser), NULL);
	if (take(parser, "(")) {
		condition = parse_any(parser);
		if (!take(parser, ")"))
			refuse(parser, "a closing parenthesis");
		return condition;
	}
	end = comparison_parse(parser->at, &comparison);
	if (!end)
		refuse(parser, "a comparison, FIELD == VALUE or the like,");
	parser->at = end;
	if (comparison.test == TEST_GLOB)
		check_pattern("--where", comparison.value);
	/* Here any address may be compared with a function. */
	suffix = strstr(comparison.field, ".function");
	if (suffix && !suffix[strlen(".function")])
		*suffix = '\0';
	condition = combine(0, NULL, NULL);
	condition->comparison = comparison;
	condition->key = key_named(comparison.field, true);
	return condition;
}

static struct condition *parse_all(struct parser *parser)
{
	struct condition *condition = parse_one(parser);

	return take(parser, "&&") ? combine('&', condition, parse_all(parser)) : condition;
}

static struct condition *parse_any(struct parser *parser)
{
	struct condition *condition = parse_all(parser);

	return take(parser, "||") ? combine('|', condition, parse_any(parser)) : condition;
}

struct condition *where_parse(const char *text, struct condition *also)
{
	struct parser parser = { .text = text, .at = text };
	struct condition *condition;

	if (strlen(text) > LENGTH_MAX)
		die_usage("--where takes up to %d bytes; shorten it", LENGTH_MAX);
	condition = parse_any(&parser);
	if (*parser.at)
		refuse(&parser, "&& or ||");
	return also ? combine('&', also, condition) : condition;
}

static const char *hint_for(const struct meaning *meaning, bool is_text)
{
	if (!is_text)
		return meaning ? meaning_hint(meaning) : "a number";
	return meaning && meaning->kind != MEANS_BYTES ? "a number" :
	       "==, != or ~, since it is text";
}

static const struct operand *operand_for(struct condition *condition, struct fields *fields,
					 const struct meaning *meaning)
{
	uint64_t *known = map_at(&condition->operands, (uintptr_t)meaning);
	const char *value = condition->comparison.value;
	enum test test = condition->comparison.test;
	enum common_key common = condition->key.common;
	struct operand operand = { 0 };
	bool is_text;
	char *end;

	if (*known)
		return (const struct operand *)*known;
	if (!meaning) {
		is_text = common == KEY_COMM || common == KEY_EVENT || common == KEY_MODULE;
		operand.number = strtoull(value, &end, 0);
		operand.is_number = !is_text && *value && !*end;
	} else {
		is_text = meaning->kind == MEANS_BYTES ||
			  (meaning->kind == MEANS_NUMBER && field_may_be_address(meaning->field) &&
			   !isdigit((unsigned char)*value));
		operand.is_number = meaning->kind != MEANS_BYTES &&
				    meaning_parse(fields, meaning, value, &operand.number);
		/* A 32-bit program has calls of its own. */
		is_text |= meaning->kind == MEANS_SYSCALL &&
			   (strstr(value, "32") || strstr(value, "64") || !strcmp(value, "mmap2"));
	}
	condition->was_understood |= test == TEST_GLOB || operand.is_number ||
				     (is_text && test <= TEST_UNEQUAL);
	snprintf(condition->hint, sizeof(condition->hint), "%s", hint_for(meaning, is_text));
	*known = (uintptr_t)xmemdup(&operand, sizeof(operand), sizeof(operand));
	return (const struct operand *)*known;
}

static bool compare_numbers(enum test test, uint64_t left, uint64_t right, bool is_signed)
{
	int order = is_signed ? compare_values((int64_t)left, (int64_t)right) :
		    compare_values(left, right);
	const bool verdicts[TESTS] = { !order, order, order <= 0, order >= 0, order < 0, order > 0,
				       left & right };

	return verdicts[test];
}

/* A symbol stands for all of its function or variable. */
static bool text_fits(struct condition *condition, struct fields *fields, struct key_value value)
{
	const char *wanted = condition->comparison.value;
	bool is_name = value.meaning && value.meaning->kind != MEANS_BYTES;
	uint64_t *verdict;
	char *text;

	if (condition->verdicts.used > VERDICTS_MAX)
		map_clear(&condition->verdicts);
	verdict = map_at(&condition->verdicts, key_hash(&condition->key, fields, value));
	if (*verdict)
		return *verdict - 1;
	text = key_text(&condition->key, fields, value);
	if (is_name && !strchr(wanted, '+') && strstr(text, "+0x"))
		*strstr(text, "+0x") = '\0';
	if (condition->comparison.test == TEST_GLOB)
		*verdict = 1 + (!fnmatch(wanted + (*wanted == '!'), text, 0) == (*wanted != '!'));
	else
		*verdict = 1 + !(is_name && value.meaning->kind != MEANS_NUMBER ? strcasecmp :
				 strcmp)(text, wanted);
	free(text);
	return *verdict - 1;
}

static bool compare(struct condition *condition, struct fields *fields, struct key_value value)
{
	const struct operand *operand = operand_for(condition, fields, value.meaning);
	const struct meaning *meaning = value.meaning;
	enum test test = condition->comparison.test;
	bool is_named = meaning && !isdigit((unsigned char)*condition->comparison.value) &&
			test <= TEST_UNEQUAL;
	uint64_t left, right = operand->number;

	if (test == TEST_GLOB)
		return text_fits(condition, fields, value);
	/* A call's number depends on the program, and a table may leave bits out. */
	if (!operand->is_number ||
	    (is_named && meaning->kind == MEANS_SYSCALL && *condition->comparison.value != '-'))
		return test <= TEST_UNEQUAL &&
		       text_fits(condition, fields, value) == (test == TEST_EQUAL);
	if (is_named && meaning->kind == MEANS_TABLE && text_fits(condition, fields, value))
		return test == TEST_EQUAL;
	left = meaning ? meaning_value(meaning, value.sample) :
	       key_hash(&condition->key, fields, value);
	return compare_numbers(test, left, right, meaning && (meaning->field->is_signed ||
							      meaning->kind == MEANS_ERROR));
}

/* Both sides are always looked at, so that where_check() can speak of both. */
bool where_holds(struct condition *condition, struct fields *fields, const struct sample *sample,
		 const struct sample *end)
{
	struct key_value value;
	bool left, right;

	if (!condition->operator) {
		value = key_find(&condition->key, fields, sample, end);
		return value.sample && compare(condition, fields, value);
	}
	left = where_holds(condition->left, fields, sample, end);
	right = condition->right && where_holds(condition->right, fields, sample, end);
	if (condition->operator == '!')
		return !left;
	return condition->operator == '&' ? left && right : left || right;
}

void where_check(const struct condition *condition, struct fields *fields)
{
	const struct comparison *comparison = condition ? &condition->comparison : NULL;

	if (!condition)
		return;
	where_check(condition->left, fields);
	where_check(condition->right, fields);
	key_check(&condition->key, fields, "--where");
	if (condition->key.was_found && !condition->was_understood)
		die("--where: %s %s \"%s\" makes no sense; give %s", comparison->field,
		    test_names[comparison->test], comparison->value, condition->hint);
}

void where_free(struct condition *condition)
{
	if (!condition)
		return;
	where_free(condition->left);
	where_free(condition->right);
	comparison_free(&condition->comparison);
	key_free(&condition->key);
	map_free_states(&condition->operands);
	map_clear(&condition->verdicts);
	free(condition);
}
