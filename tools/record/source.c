// SPDX-License-Identifier: GPL-2.0-only
#include <tracefs.h>

#include "tools/record/source.h"
#include "tools/trace/fields.h"

/* As tracefs would have it, so that a marker needs no code of its own anywhere else. */
static const char marker_layout[] =
	"name: marker\nID: 1\nformat:\n"
	"\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n\n"
	"\tfield:char text[];\toffset:8;\tsize:0;\tsigned:0;\n\n"
	"print fmt: \"%s\", REC->text\n";

static void read_layout(struct source *source, const char *system, const char *name)
{
	struct tep_event *event;

	source->layout = tracefs_event_file_read(NULL, system, name, "format", NULL);
	if (!source->layout)
		warn("cannot read the format of %s from tracefs, so its fields will have no names; mount tracefs",
		     source->name);
	event = source->layout ? layout_parse(source->layout) : NULL;
	if (!event)
		return;

	for (struct tep_format_field *field = event->format.fields; field; field = field->next) {
		if (field->size != sizeof(uint64_t) || field->offset < SR_FIELDS_OFFSET ||
		    field->flags & TEP_FIELD_IS_ARRAY)
			continue;
		if (layout_prints_symbols(source->layout))
			vector_push(&source->pointers, field->offset - SR_FIELDS_OFFSET);
		if (!source->strings && strstr(field->type, "const char *") &&
		    strstr(source->layout, "%s"))
			source->strings = tracefs_instance_file_read(NULL, "printk_formats", NULL);
	}
	tep_free(event->tep);
}

void sources_load(struct sources *sources, struct stackring *session)
{
	struct sr_source_info info = { .size = sizeof(info) };

	sources->marker = (struct source) { xstrdup("marker"), xstrdup(marker_layout) };
	for (; !stackring_source(session, &info); info.source++) {
		struct source source = { .name = xstrdup(info.label) };

		if (info.flags & SR_SOURCE_FIELDS)
			read_layout(&source, info.system, info.name);
		vector_push(&sources->numbered, source);
	}
}

struct source *sources_find(struct sources *sources, uint32_t number)
{
	if (number == SR_SOURCE_MARKER)
		return &sources->marker;
	return number < sources->numbered.count ? &sources->numbered.at[number] : NULL;
}

model_id source_format(struct source *source, struct model *model)
{
	if (!model_has(model, source->format))
		source->format = MODEL_ADD(model, KIND_FORMAT, format,
					   model_add_string(model, source->name),
					   model_add_string(model, source->layout ?: ""),
					   model_add_string(model, source->strings ?: ""));
	return source->format;
}

static void source_free(struct source *source)
{
	free(source->name);
	free(source->layout);
	free(source->strings);
	free(source->pointers.at);
}

void sources_free(struct sources *sources)
{
	vector_for_each(source, &sources->numbered)
		source_free(source);
	source_free(&sources->marker);
	free(sources->numbered.at);
	*sources = (struct sources) { 0 };
}
