// SPDX-License-Identifier: GPL-2.0-only
#include <tracefs.h>

#include "tools/events/roles.h"
#include "tools/kernel/module.h"
#include "tools/trace/fields.h"

static struct sr_field find_field(const struct sr_add_event *request, const char *name,
				  bool must_be_number)
{
	char *layout = name ? tracefs_event_file_read(NULL, request->system, request->name,
						      "format", NULL) : NULL;
	struct model model = { 0 };
	struct fields fields = { .model = &model };
	const struct field *field;
	struct sr_field found;
	model_id format;

	if (!name)
		return (struct sr_field) { 0 };
	format = MODEL_ADD(&model, KIND_FORMAT, format,
			   .layout = model_add_string(&model, layout ?: ""));
	field = fields_find(&fields, format, name);
	if (!field)
		die("%s has no field \"%s\"; its fields are: %s", request->label, name,
		    fields_list(&fields, format));
	if (must_be_number && field->is_array)
		die("%s of %s is no number, and the kernel pairs by numbers alone; "
		    "choose another field", name, request->label);
	found = (struct sr_field) { .offset = field->offset, .size = field->size };
	fields_free(&fields);
	model_reset(&model);
	free(layout);
	return found;
}

struct sr_field event_field(const struct sr_add_event *request, const char *name)
{
	return find_field(request, name, true);
}

void role_add(struct stackring *session, uint32_t source, const struct sr_add_event *request,
	      const struct event_spec *spec)
{
	const struct part *part = spec->part;
	const char *name = spec->preset->name;
	const struct sr_role role = {
		.size = sizeof(role),
		.source = source,
		.kind = part->role,
		.flags = part->flags & (SR_ROLE_BY_THREAD | SR_ROLE_NOT_ZERO),
		.family = hash_bytes(name, strlen(name), 0) + part_family(part, request->label),
		.key = {
			find_field(request, part->key[0], spec->freeze_over),
			event_field(request, part->key[1]),
		},
		.addend = event_field(request, part->addend),
		.unless = event_field(request, part->asleep),
		.unless_mask = STATES_ASLEEP,
		.limit = spec->freeze_over,
	};

	if (spec->freeze_over)
		checked(stackring_add_role(session, &role));
}
