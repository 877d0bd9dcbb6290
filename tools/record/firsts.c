// SPDX-License-Identifier: GPL-2.0-only
#include "tools/record/firsts.h"

#define KEPT_AT_LEAST (4 * SR_INTERVAL_DEFAULT)

static uint64_t key_of(const struct stackring_event *event)
{
	return (uint64_t)event->cpu << 32 | event->total->slot;
}

model_id firsts_find(const struct firsts *firsts, const struct stackring_event *event)
{
	if (!event->user || !(event->total->record.flags & SR_TOTAL_REST))
		return 0;
	return map_get(&firsts->recent, key_of(event)) ?: map_get(&firsts->older, key_of(event));
}

void firsts_note(struct firsts *firsts, const struct stackring_event *event, model_id stack)
{
	if (!event->total->slot || event->total->record.flags & SR_TOTAL_REST)
		return;
	if (event->time > firsts->recent_since + KEPT_AT_LEAST) {
		map_clear(&firsts->older);
		*firsts = (struct firsts) { .older = firsts->recent, .recent_since = event->time };
	}
	*map_at(&firsts->recent, key_of(event)) = stack;
}

void firsts_carry_over(struct firsts *firsts, struct model *model, const struct model *old)
{
	map_for_each(entry, &firsts->recent)
		entry->value = model_copy(model, old, entry->value);
	map_for_each(entry, &firsts->older)
		entry->value = model_copy(model, old, entry->value);
}

void firsts_free(struct firsts *firsts)
{
	map_clear(&firsts->recent);
	map_clear(&firsts->older);
}
