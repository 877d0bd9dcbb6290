// SPDX-License-Identifier: GPL-2.0-only
#include <assert.h>

#include "tools/trace/demangle.h"
#include "tools/trace/model.h"

const struct schema schemas[KINDS] = {
	[KIND_OBJECT]	= { 7, { KIND_STRING, KIND_STRING }, 0 },
	[KIND_FUNCTION]	= { 3, { KIND_STRING, KIND_OBJECT, 0 }, 0 },
	[KIND_FRAME]	= { 8, { KIND_OBJECT, KIND_FUNCTION, 0, 0, KIND_STRING }, 0 },
	[KIND_STACK]	= { 1, { 0 }, KIND_FRAME },
	[KIND_TASK]	= { 3, { 0, 0, KIND_STRING }, 0 },
	[KIND_FORMAT]	= { 3, { KIND_STRING, KIND_STRING, KIND_STRING }, 0 },
	[KIND_POINTER]	= { 2, { KIND_FRAME, 0 }, 0 },
	[KIND_CAUSE]	= { 7, { KIND_STRING, KIND_TASK, KIND_STACK, KIND_STACK, KIND_CAUSE }, 0 },
	[KIND_LABEL]	= { 4, { KIND_STRING, KIND_STRING, 0, KIND_STRING }, 0 },
	[KIND_LABELS]	= { 0, { 0 }, KIND_LABEL },
	[KIND_SITE]	= { 5, { KIND_LABELS, KIND_STACK, KIND_STACK, KIND_SITE, KIND_CAUSE }, 0 },
};

model_id model_add(struct model *model, enum kind kind, const void *data, size_t size)
{
	struct model_entry *entry;
	uint64_t *newest;

	if (!size)
		return 0;
	newest = map_at(&model->by_hash, hash_bytes(data, size, kind));
	for (uint32_t index = *newest; index; index = entry->same_hash) {
		entry = model->entries.at[index - 1];
		if (entry->kind == kind && entry->size == size && !memcmp(entry->words, data, size))
			return model_id_at(model, index);
	}

	model->memory = model->memory ?: objalloc_create();
	entry = model->memory ? objalloc_alloc(model->memory, sizeof(*entry) + size + 1) : NULL;
	if (!entry)
		xmalloc_failed(size);
	*entry = (struct model_entry) { .kind = kind, .size = size, .same_hash = *newest };
	((char *)memcpy(entry->words, data, size))[size] = '\0';
	vector_push(&model->entries, entry);
	*newest = model->entries.count;
	return model_id_at(model, *newest);
}

model_id model_add_string(struct model *model, const char *text)
{
	return model_add(model, KIND_STRING, text, strlen(text));
}

model_id model_add_stack(struct model *model, uint64_t flags, const model_id *frames, size_t depth)
{
	uint64_t words[1 + SR_DEPTH_MAX];

	assert(depth <= SR_DEPTH_MAX);
	words[0] = flags;
	memcpy(words + 1, frames, depth * sizeof(*frames));
	return model_add(model, KIND_STACK, words, (1 + depth) * sizeof(*words));
}

model_id model_add_function(struct model *model, const char *symbol, model_id object)
{
	size_t stem = strcspn(symbol, "@");
	model_id name = model_add(model, KIND_STRING, symbol,
				  stem && strcmp(symbol + stem, "@plt") ? stem : strlen(symbol));
	struct function function = {
		.name = name, .object = object, .mangled = may_be_mangled(symbol)
	};

	if (!model->keeps_mangled)
		model_demangle(model, &function);
	return model_add(model, KIND_FUNCTION, &function, sizeof(function));
}

model_id model_add_jit_frame(struct model *model, uint64_t address, const char *name,
			     uint64_t offset)
{
	model_id object = MODEL_ADD(model, KIND_OBJECT, object, model_add_string(model, "[jit]"));

	return MODEL_ADD(model, KIND_FRAME, frame, object,
			 MODEL_ADD(model, KIND_FUNCTION, function, model_add_string(model, name),
				   object), address, offset);
}

void model_demangle(struct model *model, struct function *function)
{
	const char *symbol = model_string(model, function->name), *suffix;
	char room[DEMANGLED_MAX], *stem, *name;

	if (!function->mangled)
		return;
	suffix = strchrnul(symbol, '@');
	stem = xstrndup(symbol, suffix - symbol);
	name = concat(demangle(stem, room, &model->gave_up_demangling), suffix, NULL);
	*function = (struct function) {
		.name = model_add_string(model, name), .object = function->object
	};
	free(name);
	free(stem);
}

const struct model_entry *model_entry(const struct model *model, model_id id, enum kind kind)
{
	static const union {
		struct model_entry entry;
		uint64_t room[2 + sizeof(schemas->words)];
	} blank;

	if (!id)
		return &blank.entry;
	if (!model_has(model, id) || model_index(id) - 1 >= model->entries.count ||
	    model->entries.at[model_index(id) - 1]->kind != kind)
		die("internal error: stale id %#" PRIx64 "; please report this", id);
	return model->entries.at[model_index(id) - 1];
}

struct model model_retire(struct model *model)
{
	struct model retired = *model;

	*model = (struct model) {
		.generation = model->generation + 1, .keeps_mangled = model->keeps_mangled
	};
	return retired;
}

/* Frees everything, and makes every id stale. */
void model_reset(struct model *model)
{
	struct model retired = model_retire(model);

	if (retired.memory)
		objalloc_free(retired.memory);
	free(retired.entries.at);
	map_clear(&retired.by_hash);
}

model_id model_copy(struct model *model, const struct model *from, model_id id)
{
	const struct model_entry *entry = id ? from->entries.at[model_index(id) - 1] : NULL;
	const struct schema *schema;
	uint64_t *words;

	if (!entry)
		return 0;
	schema = &schemas[entry->kind];
	words = xmemdup(entry->words, entry->size, entry->size);
	for (size_t i = 0; entry->kind != KIND_STRING && i < entry->size / sizeof(*words); i++) {
		if (i < schema->count ? schema->words[i] : schema->repeated)
			words[i] = model_copy(model, from, words[i]);
	}
	id = model_add(model, entry->kind, words, entry->size);
	free(words);
	return id;
}

size_t model_depth(const struct model *model, model_id stack)
{
	return stack ? model_entry(model, stack, KIND_STACK)->size / sizeof(model_id) - 1 : 0;
}

model_id model_interrupt_alone(struct model *model, model_id stack)
{
	const model_id *frames = model_stack(model, stack)->frames;

	for (size_t i = 0; i < model_depth(model, stack); i++) {
		if (model_frame(model, frames[i])->function &&
		    is_entry_code(model_frame_name(model, frames[i])))
			return model_add_stack(model, 0, frames, i + 1);
	}
	return stack;
}

size_t model_chain_length(const struct model *model, model_id cause)
{
	return cause ? 1 + model_chain_length(model, model_cause(model, cause)->cause) : 0;
}

static model_id name_by_place(struct model *model, const struct frame *frame)
{
	const char *path = model_string(model, model_object(model, frame->object)->path);
	char name[320] = "[unknown]";

	if (*path)
		snprintf(name, sizeof(name), "%.280s+%#" PRIx64, lbasename(path), frame->address);
	return model_add_string(model, name);
}

model_id model_name_frame(struct model *model, model_id id)
{
	const struct frame *frame = model_frame(model, id);
	struct model_entry *entry;

	if (frame->function)
		return model_function(model, frame->function)->name;
	if (!id)
		return name_by_place(model, frame);
	entry = model->entries.at[model_index(id) - 1];
	if (!entry->name)
		entry->name = model_index(name_by_place(model, frame));
	return model_id_at(model, entry->name);
}

const char *model_site_text(const struct model *model, model_id site, const char *key)
{
	const struct label *label;

	model_for_each_label(label, model, model_site(model, site)->labels) {
		if (!strcmp(model_string(model, label->key), key))
			return model_string(model, label->text);
	}
	return "";
}

const char *model_event_name(const struct model *model, model_id format)
{
	return format ? model_string(model, model_format(model, format)->name) : "[unknown]";
}

char *model_module_name(const char *path)
{
	return *path == '[' && strcmp(path, KERNEL_OBJECT) ?
	       xstrndup(path + 1, strcspn(path + 1, "]")) : xstrdup("");
}
