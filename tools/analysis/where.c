// SPDX-License-Identifier: GPL-2.0-only
#include <fnmatch.h>

#include "tools/analysis/key.h"
#include "tools/analysis/where.h"
#include "tools/trace/fields/predicate.h"

#define VERDICTS_MAX 65536

/* A comparison as it applies to one field of one event. */
struct applied {
	struct predicate predicate;
	char *fault;			/* why it does not apply, or NULL */
	model_id format;
};

/* This is the state of a comparison. */
struct matcher {
	struct key key;
	struct map applied;		/* by meaning */
	struct map verdicts;		/* on texts, by their hash; see enum verdict */
	uint64_t unread;		/* strings that were only an address, or a fault */
	bool was_checked;
};

enum verdict { UNJUDGED, DIFFERS, FITS, UNREAD };

static void prepare(struct condition *condition)
{
	struct matcher *matcher;
	char *suffix;

	if (condition->operator) {
		prepare(condition->left);
		if (condition->right)
			prepare(condition->right);
		return;
	}
	/* Here any address may be compared with a function. */
	suffix = strstr(condition->comparison.field, ".function");
	if (suffix && !suffix[strlen(".function")])
		*suffix = '\0';
	matcher = condition->state = xcalloc(1, sizeof(*matcher));
	matcher->key = key_named(condition->comparison.field, true);
}

struct condition *where_parse(const char *text, struct condition *also)
{
	struct condition *condition = condition_parse("--where", text);

	prepare(condition);
	return also ? condition_join('&', also, condition) : condition;
}

static struct meaning meaning_of_common(enum common_key key)
{
	static const struct field number = { .name = "", .type = "u32", .size = sizeof(uint32_t) };
	static const struct field text = {
		.name = "", .type = "char[]", .is_array = true, .is_string = true
	};
	static const struct field comm = {
		.name = "", .type = "char[16]", .size = 16, .is_array = true, .is_string = true
	};

	if (key == KEY_EVENT || key == KEY_MODULE)
		return meaning_of_plain(&text);
	return meaning_of_plain(key == KEY_COMM ? &comm : &number);
}

static const struct applied *apply(const struct condition *condition, struct fields *fields,
				   struct key_value value)
{
	struct matcher *matcher = condition->state;
	struct applied *applied = map_state(&matcher->applied, (uintptr_t)value.meaning,
					    sizeof(*applied));
	struct meaning meaning;

	if (applied->format)
		return applied;
	meaning = value.meaning ? *value.meaning : meaning_of_common(matcher->key.common);
	applied->format = value.sample->format ?: UINT64_MAX;
	applied->fault = predicate_init(&applied->predicate, fields, &meaning,
					&condition->comparison);
	return applied;
}

/* A socket address fits an address without a port, such as 127.0.0.1 or ::1. */
static bool is_socket_of(const char *text, const char *address)
{
	size_t length = strlen(address);

	text += *text == '[' && *address != '[';
	return !strncmp(text, address, length) && (!text[length] || text[length] == ']' ||
						   (text[length] == ':' && !strchr(address, ':')));
}

/* A symbol stands for all of its function or variable. */
static bool is_text_of(const struct key *key, const struct meaning *meaning, const char *text,
		       const char *wanted)
{
	if (!meaning && key->common == KEY_EVENT)
		return event_matches(wanted, text);
	if (meaning && meaning->ip_style == 'S')
		return is_socket_of(text, wanted);
	if (meaning && meaning->segment_count && starts_with(text, wanted))
		return !text[strlen(wanted)] || starts_with(text + strlen(wanted), "+0x");
	return !strcmp(text, wanted);
}

/* The recorder reads the text that a pointer leads to only if that is a constant. */
static bool is_unread(struct key_value value, const char *text)
{
	const struct field *field = value.meaning ? value.meaning->field : NULL;

	return field && strstr(field->type, "char *") && starts_with(text, "0xffff");
}

static enum verdict judge_text(const struct key *key, const struct predicate *predicate,
			       struct fields *fields, struct key_value value)
{
	char *text = key_text(key, fields, value);
	enum verdict verdict = is_unread(value, text) ? UNREAD : DIFFERS;

	vector_for_each(wanted, &predicate->texts.items) {
		if (verdict == DIFFERS && is_text_of(key, value.meaning, text, *wanted))
			verdict = FITS;
	}
	if (verdict == DIFFERS && predicate->glob) {
		if (value.meaning && value.meaning->segment_count &&
		    !strchr(predicate->glob, '+') && strstr(text, "+0x"))
			*strstr(text, "+0x") = '\0';
		verdict = fnmatch(predicate->glob, text, 0) ? DIFFERS : FITS;
	}
	free(text);
	return verdict;
}

static bool compare(const struct condition *condition, struct fields *fields,
		    struct key_value value)
{
	const struct applied *applied = apply(condition, fields, value);
	const struct predicate *predicate = &applied->predicate;
	struct matcher *matcher = condition->state;
	uint64_t bits, *verdict;

	if (applied->fault)
		return false;
	if (value.meaning && field_is_unread(value.meaning->field, value.sample)) {
		matcher->unread++;
		return false;
	}
	bits = value.meaning ? meaning_bits(value.meaning, value.sample) :
	       key_hash(&matcher->key, fields, value);
	if (predicate_has_bits(predicate, bits, predicate->depends_on_bits &&
			       sample_is_32_bit(fields, value.sample)))
		return !predicate->is_negated;
	if (!predicate->glob && !predicate->texts.items.count)
		return predicate->is_negated;

	if (matcher->verdicts.used > VERDICTS_MAX)
		map_clear(&matcher->verdicts);
	verdict = map_at(&matcher->verdicts, key_hash(&matcher->key, fields, value));
	*verdict = *verdict ?: judge_text(&matcher->key, predicate, fields, value);
	matcher->unread += *verdict == UNREAD;
	return *verdict == (predicate->is_negated ? DIFFERS : FITS);
}

/* Both sides are always looked at, so that where_check() can speak of both. */
bool where_holds(struct condition *condition, struct fields *fields, const struct sample *sample,
		 const struct sample *end)
{
	struct matcher *matcher = condition->state;
	struct key_value value;
	bool left, right;

	if (!condition->operator) {
		value = key_find(&matcher->key, fields, sample, end);
		return value.sample && compare(condition, fields, value);
	}
	left = where_holds(condition->left, fields, sample, end);
	right = condition->right && where_holds(condition->right, fields, sample, end);
	if (condition->operator == '!')
		return !left;
	return condition->operator == '&' ? left && right : left || right;
}

static void check_comparison(const struct comparison *comparison, struct matcher *matcher,
			     struct fields *fields)
{
	const struct applied *failed = NULL;
	bool was_understood = false;

	key_check(&matcher->key, fields, "--where");
	map_for_each(entry, &matcher->applied) {
		const struct applied *applied = (const struct applied *)entry->value;

		was_understood |= !applied->fault;
		if (applied->fault && (!failed || applied->format < failed->format))
			failed = applied;
	}
	if (failed && !was_understood)
		die("--where: %s %s \"%s\" makes no sense: %s", comparison->field,
		    test_names[comparison->test], comparison->value, failed->fault);
	if (matcher->was_checked)
		return;
	matcher->was_checked = true;
	key_check_path(&matcher->key, fields, "--where");
	if (failed && failed->format != UINT64_MAX)
		warn("--where: %s %s \"%s\" is false for all of %s: %s", comparison->field,
		     test_names[comparison->test], comparison->value,
		     model_event_name(fields->model, failed->format), failed->fault);
	if (matcher->unread)
		warn("--where: %s could not be read in some events, "
		     "so it is uncertain whether they pass; they are left out", comparison->field);
}

void where_check(struct condition *condition, struct fields *fields)
{
	if (!condition)
		return;
	where_check(condition->left, fields);
	where_check(condition->right, fields);
	if (condition->state)
		check_comparison(&condition->comparison, condition->state, fields);
}

static void free_matchers(struct condition *condition)
{
	struct matcher *matcher = condition ? condition->state : NULL;

	if (condition && condition->operator) {
		free_matchers(condition->left);
		free_matchers(condition->right);
	}
	if (!matcher)
		return;
	map_for_each(entry, &matcher->applied) {
		predicate_free(&((struct applied *)entry->value)->predicate);
		free(((struct applied *)entry->value)->fault);
	}
	map_free_states(&matcher->applied);
	map_clear(&matcher->verdicts);
	key_free(&matcher->key);
	free(matcher);
}

void where_free(struct condition *condition)
{
	free_matchers(condition);
	condition_free(condition);
}
