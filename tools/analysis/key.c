// SPDX-License-Identifier: GPL-2.0-only
#include "tools/analysis/key.h"

static const struct {
	const char *name;
	enum common_key key;
} common_keys[] = {
	{ "comm", KEY_COMM }, { "pid", KEY_PID }, { "tid", KEY_TID }, { "cpu", KEY_CPU },
	{ "event", KEY_EVENT },
	{ "module", KEY_MODULE }, { "common_comm", KEY_COMM }, { "common_pid", KEY_TID },
	{ "common_cpu", KEY_CPU },
};

enum common_key common_key_named(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(common_keys); i++) {
		if (!strcasecmp(name, common_keys[i].name))
			return common_keys[i].key;
	}
	return KEY_NONE;
}

struct key key_named(const char *name, bool fields_first)
{
	struct key key = { .name = xstrdup(name), .common = common_key_named(name) };

	if (fields_first || !key.common)
		key.field = without_field_prefix(key.name);
	return key;
}

static const struct meaning *meaning_in(struct key *key, struct fields *fields, model_id format)
{
	const struct meaning *meaning = (const struct meaning *)map_get(&key->meanings, format);

	if (!meaning) {
		struct meaning new = meaning_of(fields, format, key->field);

		meaning = xmemdup(&new, sizeof(new), sizeof(new));
		*map_at(&key->meanings, format) = (uintptr_t)meaning;
	}
	return meaning->field ? meaning : NULL;
}

/* A null pointer has no text. */
static bool has_value(struct key_value value)
{
	struct field_value read;

	return !value.meaning->field->pointee_of ||
	       field_read(value.meaning->field, value.sample, &read);
}

struct key_value key_find(struct key *key, struct fields *fields, const struct sample *sample,
			  const struct sample *end)
{
	struct key_value value = {
		.sample = sample,
		.meaning = key->field ? meaning_in(key, fields, sample->format) : NULL,
	};
	struct key_value late = { .sample = end };

	if (key->field && end &&
	    (!value.meaning ||
	     (value.meaning->field->pointee_of && field_is_unread(value.meaning->field, sample))))
		late.meaning = meaning_in(key, fields, end->format);
	if (late.meaning && (!value.meaning || has_value(late)))
		value = late;
	if (!value.meaning)
		value.sample = key->common ? sample : NULL;
	key->was_found |= !!value.sample;
	if (value.meaning && !has_value(value))
		value = (struct key_value) { 0 };
	key->example = key->example ?: sample->format;
	return value;
}

/* Returns the module of the innermost frame that is in one. */
static char *module_of(const struct model *model, model_id stack)
{
	for (size_t i = 0, depth = model_depth(model, stack); i < depth; i++) {
		const struct frame *frame = model_frame(model,
							model_stack(model, stack)->frames[i]);
		const char *path = model_string(model, model_object(model, frame->object)->path);
		char *module = model_module_name(path);

		if (*module)
			return module;
		free(module);
	}
	return xstrdup("kernel");
}

char *key_text(const struct key *key, struct fields *fields, struct key_value value)
{
	const struct model *model = fields->model;

	if (value.meaning || !value.sample)
		return value.sample ? meaning_text(fields, value.meaning, value.sample) :
		       xstrdup("-");
	if (key->common == KEY_COMM)
		return xstrdup(model_string(model, model_task(model, value.sample->task)->comm));
	if (key->common == KEY_EVENT)
		return xstrdup(model_event_name(model, value.sample->format));
	if (key->common == KEY_MODULE)
		return module_of(model, value.sample->kernel);
	return xasprintf("%" PRIu64, key_hash(key, fields, value));
}

uint64_t key_hash(const struct key *key, struct fields *fields, struct key_value value)
{
	const struct sample *sample = value.sample;

	if (value.meaning || !sample)
		return sample ? meaning_key(fields, value.meaning, sample) +
		       (uintptr_t)value.meaning * 0x9e3779b97f4a7c15ULL : 0;
	switch (key->common) {
	case KEY_COMM:
		return model_task(fields->model, sample->task)->comm;
	case KEY_PID:
		return model_task(fields->model, sample->task)->pid;
	case KEY_TID:
		return model_task(fields->model, sample->task)->tid;
	case KEY_CPU:
		return sample->cpu;
	case KEY_EVENT:
		return sample->format;
	default:
		return sample->kernel;
	}
}

void key_check(const struct key *key, struct fields *fields, const char *option)
{
	if (key->example && !key->was_found)
		die("%s: no selected event has a field \"%s\"; %s has: %s; "
		    "and all have comm, pid, tid, cpu, event and module",
		    option, key->field, model_event_name(fields->model, key->example),
		    fields_list(fields, key->example));
}

void key_check_path(const struct key *key, struct fields *fields, const char *option)
{
	model_id other = 0;
	bool is_path = false;

	map_for_each(entry, &key->meanings) {
		const struct field *field = ((const struct meaning *)entry->value)->field;
		const struct field *path = fields_find_typed(fields, entry->key, PATH_FIELD);

		is_path |= field && field == path;
		other = !field && path && path->pointee_of ? entry->key : other;
	}
	if (is_path && other)
		warn("%s: %s has another name than \"%s\" for its path; write " PATH_FIELD
		     " for that of any call", option, model_event_name(fields->model, other),
		     key->field);
}

void key_free(struct key *key)
{
	map_free_states(&key->meanings);
	free(key->name);
}
