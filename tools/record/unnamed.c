// SPDX-License-Identifier: GPL-2.0-only
#include "tools/record/unnamed.h"

#define PLACES_MAX 65536

void unnamed_grow(struct unnamed *unnamed, uint32_t index)
{
	size_t before = unnamed->uses.capacity;

	vector_reserve(&unnamed->uses, index + 1);
	memset(unnamed->uses.at + before, 0,
	       (unnamed->uses.capacity - before) * sizeof(*unnamed->uses.at));
}

static enum unnamed_kind kind_of(const struct frame *frame)
{
	if (frame->object)
		return UNNAMED_IN_FILE;
	if (frame_awaits_name(frame))
		return UNNAMED_GENERATED;
	return (int64_t)frame->address < 0 ? UNNAMED_KERNEL : UNNAMED_UNMAPPED;
}

static void add(struct unnamed *unnamed, const struct model *model, const struct frame *frame,
		uint64_t uses)
{
	const char *path = model_string(model, model_object(model, frame->object)->path);
	enum unnamed_kind kind = kind_of(frame);
	uint64_t *number = map_at(&unnamed->by_path, hash_bytes(path, strlen(path), kind));

	if (!*number && unnamed->places.count < PLACES_MAX)
		*number = 1 + vector_push(&unnamed->places, (struct unnamed_place) {
			.kind = kind, .path = xstrdup(path)
		});
	if (*number)
		unnamed->places.at[*number - 1].frames += uses;
}

/* A stack refers only to older entries, so going backwards its frames' turn is still to come. */
void unnamed_tally(struct unnamed *unnamed, const struct model *model)
{
	uint64_t *uses = unnamed->uses.at;

	for (size_t index = model->entries.count; index; index--) {
		const struct model_entry *entry = model->entries.at[index - 1];
		uint64_t count = index < unnamed->uses.capacity ? uses[index] : 0;

		if (!count)
			continue;
		uses[index] = 0;
		if (entry->kind == KIND_STACK) {
			for (const uint64_t *frame = entry->words + entry->size / sizeof(*frame);
			     --frame > entry->words;)
				uses[model_index(*frame)] += count;
		} else if (!((const struct frame *)entry->words)->function &&
			   !map_get(&unnamed->named_late, index)) {
			add(unnamed, model, (const struct frame *)entry->words, count);
		}
	}
	map_clear(&unnamed->named_late);
}

void unnamed_free(struct unnamed *unnamed)
{
	vector_for_each(place, &unnamed->places)
		free(place->path);
	free(unnamed->places.at);
	free(unnamed->uses.at);
	map_clear(&unnamed->named_late);
	map_clear(&unnamed->by_path);
}
