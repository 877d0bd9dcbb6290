// SPDX-License-Identifier: GPL-2.0-only
#include "tools/events/keys.h"
#include "tools/trace/fields/fields.h"

struct chooser {
	struct sr_add_event *request;
	size_t count;
};

static void add_key(struct chooser *chooser, uint32_t offset, uint32_t size, enum sr_key_kind kind)
{
	const struct sr_key key = { .offset = offset, .size = size, .kind = kind };
	struct sr_add_event *request = chooser->request;

	for (size_t i = 0; i < chooser->count; i++) {
		if (!memcmp(&request->keys[i], &key, sizeof(key)))
			return;
	}
	if (chooser->count == SR_KEYS_MAX)
		die_usage("the totals of %s can go by %d fields at most; give fewer to --by",
			  request->label, SR_KEYS_MAX);
	request->keys[chooser->count++] = key;
}

static void keep_field(struct chooser *chooser, const struct field *field)
{
	/* One with no size takes up the rest of the event. */
	uint32_t size = field->size ?: SR_FIELDS_OFFSET + SR_KEY_BYTES_MAX - field->offset;

	add_key(chooser, field->offset, size, !field->is_dynamic ? SR_KEY_BYTES :
		field->is_relative ? SR_KEY_REL_LOC : SR_KEY_DATA_LOC);
	if (field->unread)
		keep_field(chooser, field->unread);
}

static void weigh_field(struct chooser *chooser, const struct field *field)
{
	add_key(chooser, field->offset, field->size,
		field->is_signed ? SR_KEY_SIGNED_WEIGHT : SR_KEY_WEIGHT);
	if (field->unread)
		keep_field(chooser, field->unread);
}

/*
 * The recorder names a crowd's event after its first field. It tells which call has passed through
 * two clones by their addresses and by the order of their events; see record/clones.c.
 */
static void keep_own_fields(struct chooser *chooser, const struct evsel *event,
			    const struct field *first)
{
	const struct field *sp = field_named(first, SP_FIELD);
	const struct field *caller = field_named(first, CALLER_FIELD);
	const struct field *returns_to = field_named(first, "__probe_ret_ip");

	if (event->probe.is_crowd || (sp && caller))
		keep_field(chooser, first);
	if (!sp || !caller)
		return;
	keep_field(chooser, sp);
	keep_field(chooser, returns_to ?: caller);
	chooser->request->flags |= SR_ADD_SINGLY;
}

void keys_choose(struct evlist *evlist, struct evsel *event)
{
	struct chooser chooser = { .request = &event->request };
	struct totals_wanted *wanted = &evlist->totals;
	char *layout = evsel_syscall_format(evlist, event) ?: evsel_format(event);
	struct model model = { 0 };
	struct fields fields = { .model = &model };
	model_id format = MODEL_ADD(&model, KIND_FORMAT, format,
				    .layout = model_add_string(&model, layout ?: ""));
	const struct field *field;

	for (size_t i = 0; i < wanted->kept->items.count; i++) {
		field = fields_find_typed(&fields, format, wanted->kept->items.at[i]);
		if (field) {
			keep_field(&chooser, field);
			wanted->found |= 1U << i;
		}
	}
	field = wanted->summed ? fields_find_typed(&fields, format, wanted->summed) : NULL;
	if (field && !field->is_array) {
		weigh_field(&chooser, field);
		wanted->has_weight = true;
	}
	keep_own_fields(&chooser, event, fields_of_format(&fields, format));
	if (!chooser.count)
		event->request.flags |= SR_ADD_NO_FIELDS;
	if (!wanted->example) {
		char *list = fields_list(&fields, format);

		wanted->example = xasprintf("%s has: %s", event->request.label, list);
		free(list);
	}
	fields_free(&fields);
	model_reset(&model);
	free(layout);
}

void keys_check(const struct evlist *evlist)
{
	const struct totals_wanted *wanted = &evlist->totals;
	const char *example = wanted->example ?: "a sample has none";

	for (size_t i = 0; i < wanted->kept->items.count; i++) {
		if (!(wanted->found & 1U << i))
			die("--by: no chosen event has a field \"%s\"; %s; and all have comm, pid, "
			    "tid, cpu, event and module", wanted->kept->items.at[i], example);
	}
	if (wanted->may_be_count && wanted->has_weight)
		say("--weight count counts events; to see the sum of their field of that name, "
		    "write --weight fields.count");
	if (wanted->summed && !wanted->has_weight && !wanted->may_be_count)
		die("--weight: no chosen event has a numeric field \"%s\"; %s", wanted->summed,
		    example);
}
