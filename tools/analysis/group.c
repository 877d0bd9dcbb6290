// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>

#include "tools/analysis/group.h"

/* Addresses that make no label would fill it. */
#define KNOWN_MAX 262144

void grouping_add(struct grouping *grouping, struct group_key key)
{
	vector_push(&grouping->keys, key);
}

void grouping_add_names(struct grouping *grouping, const struct list *names)
{
	vector_for_each(name, &names->items) {
		struct key key = key_named(*name, false);

		for (char *at = key.name; !key.field && *at; at++)
			*at = tolower((unsigned char)*at);
		grouping_add(grouping, (struct group_key) { .key = key });
	}
}

static __noinline model_id make_labels(struct grouping *grouping, struct fields *fields,
				       const struct sample *sample, const struct sample *end)
{
	struct model *model = fields->model;
	VECTOR(model_id) labels = { 0 };
	model_id set;

	vector_for_each(by, &grouping->keys) {
		char *text = by->fixed ? xstrdup(by->fixed) :
			     key_text(&by->key, fields, key_find(&by->key, fields, sample, end));

		if (!by->only_names || (strncmp(text, "0x", 2) && strcmp(text, "-")))
			vector_push(&labels,
				    MODEL_ADD(model, KIND_LABEL,
					      label, model_add_string(model, by->key.name),
					      model_add_string(model, *text ? text : "[unknown]")));
		free(text);
	}
	set = model_add(model, KIND_LABELS, labels.at, labels.count * sizeof(*labels.at));
	free(labels.at);
	return set;
}

model_id grouping_labels(struct grouping *grouping, struct fields *fields,
			 const struct sample *sample, const struct sample *end)
{
	uint64_t hash = 0, *labels;

	vector_for_each(by, &grouping->keys) {
		uint64_t value = by->fixed ? 0 : key_hash(&by->key, fields,
							  key_find(&by->key, fields, sample, end));

		hash = hash_bytes(&value, sizeof(value), hash);
	}
	if (grouping->known.used > KNOWN_MAX)
		map_clear(&grouping->known);
	labels = map_at(&grouping->known, hash);
	*labels = *labels ?: make_labels(grouping, fields, sample, end);
	return *labels;
}

void grouping_free(struct grouping *grouping)
{
	vector_for_each(by, &grouping->keys)
		key_free(&by->key);
	free(grouping->keys.at);
	map_clear(&grouping->known);
	*grouping = (struct grouping) { 0 };
}
