// SPDX-License-Identifier: GPL-2.0-only
#include "tools/analysis/pairs/pairs.h"

/* A begin that has no end would pile up. */
#define DEPTH_MAX 4096

/* A role says how one part of a preset reads the events of one format. */
struct role {
	uint32_t kind;
	const struct part *part;
	enum preset_style style;
	uint32_t family;
	const struct field *key[2], *addend, *asleep, *direction;
	bool ends_whole;		/* a bio, and not a request */
};

struct roles {
	VECTOR(struct role) list;
};

static bool has_format(const struct model *model, const struct part *part, uint32_t family)
{
	vector_for_each(entry, &model->entries) {
		const char *name =
			(*entry)->kind == KIND_FORMAT ?
			model_string(model, ((const struct format *)(*entry)->words)->name) : NULL;

		if (name && part_matches(part, name) && part_family(part, name) == family)
			return true;
	}
	return false;
}

static bool applies(const struct model *model, const struct preset *preset, const struct part *part,
		    const char *event)
{
	if (part->role == NO_ROLE || part->flags & PART_TO_FREEZE || !part_matches(part, event))
		return false;
	/* A lone kprobe, which -e has asked for, is no begin. */
	if (part->flags & PART_FUNCTION && part == preset->parts &&
	    !strcmp(part->event, "kprobe:*"))
		return has_format(model, part + 1, part_family(part, event));
	return !(part->flags & PART_FALLBACK) ||
	       !has_format(model, preset->parts, preset->parts->family);
}

static const struct field *field_of(struct fields *fields, model_id format, const char *name)
{
	const struct field *field = name ? fields_find(fields, format, name) : NULL;

	if (name && !field)
		die("pairs need the field \"%s\" of %s, whose fields in this trace are: %s", name,
		    model_event_name(fields->model, format), fields_list(fields, format));
	return field;
}

static void add_role(struct roles *roles, struct pairer *pairer, model_id format, uint32_t kind,
		     const struct part *part)
{
	struct fields *fields = pairer->fields;
	const char *event = model_event_name(fields->model, format);

	vector_push(&roles->list, (struct role) {
		.kind = kind,
		.part = part,
		.style = pairer->presets[kind]->style,
		.family = part_family(part, event),
		.key = {
			field_of(fields, format, part->key[0]),
			field_of(fields, format, part->key[1]),
		},
		.addend = field_of(fields, format, part->addend),
		.asleep = field_of(fields, format, part->asleep),
		.direction = fields_find(fields, format, "rwbs"),
		.ends_whole = strstr(event, "_bio_"),
	});
}

/* Ends come first, so that one event can end a pair and begin the next. */
static __noinline const struct roles *find_roles(struct pairer *pairer, model_id format)
{
	const struct model *model = pairer->fields->model;
	struct roles *roles = xcalloc(1, sizeof(*roles));

	*map_at(&pairer->roles, format) = (uintptr_t)roles;
	for (int ends = 1; ends >= 0; ends--) {
		for (uint32_t kind = 0; kind < pairer->count; kind++) {
			preset_for_each_part(part, pairer->presets[kind]) {
				if ((part->role >= SR_ROLE_END) == ends &&
				    applies(model, pairer->presets[kind], part,
					    model_event_name(model, format)))
					add_role(roles, pairer, format, kind, part);
			}
		}
	}
	return roles;
}

static struct pair *pair_new(const struct sample *begin, uint32_t kind, const struct part *part)
{
	struct pair *pair = xmalloc(sizeof(*pair) + begin->fields_size);

	*pair = (struct pair) { .begin = *begin, .kind = kind, .part = part };
	pair->begin.fields = begin->fields_size ?
			     memcpy(pair->fields, begin->fields, begin->fields_size) : pair->fields;
	return pair;
}

static void pair_finish(struct pairer *pairer, struct pair *pair, const struct sample *end,
			enum pair_outcome outcome)
{
	pair->end = end;
	pair->ns = pairer->last_time > pair->begin.time ? pairer->last_time - pair->begin.time : 0;
	pairer->deliver(pair, outcome, pairer->argument);
	free(pair);
}

static uint64_t key_part(const struct field *field, const struct sample *event)
{
	struct field_value value;

	if (!field || !field_read(field, event, &value))
		return 0;
	if (!value.is_array)
		return field_number(&value, 0);
	return hash_bytes(value.data, value.is_string ? value.count : value.size, 0);
}

/* 0 for a task outside the recorder's pid namespace: those cannot be told apart. */
static uint64_t thread_of(const struct model *model, const struct sample *event)
{
	if (event->context == SR_CONTEXT_TASK && !is_idle_task(model, event->task))
		return model_task(model, event->task)->tid;
	return (uint64_t)(event->context + 1) << 32 | event->cpu;
}

/* Takes the latest off the chain at @slot. */
static void pop(struct pairer *pairer, uint64_t *slot, const struct sample *end,
		enum pair_outcome outcome)
{
	struct pair *pair = (struct pair *)*slot;

	*slot = (uintptr_t)pair->outer;
	if (pair->outer && outcome == PAIR_ENDED && end->time > pair->begin.time)
		pair->outer->inner_ns += end->time - pair->begin.time;
	pair_finish(pairer, pair, end, outcome);
}

/*
 * Gives the pair the thread that waited, and the stack with which it left its CPU. Fails if that
 * thread was not followed.
 */
static bool describe_waiter(struct pairer *pairer, struct pair *pair, const struct sample *end,
			    uint64_t tid)
{
	const struct sample *before = (const struct sample *)map_get(&pairer->switched_out, tid);
	const struct field *comm = before ? NULL :
				   fields_find(pairer->fields, end->format, "next_comm");
	struct model *model = pairer->fields->model;
	struct field_value name = { 0 };

	if (comm && !field_read(comm, end, &name))
		name.count = 0;
	pair->begin.task = before ? before->task :
			   MODEL_ADD(model, KIND_TASK, task, tid, tid,
				     model_add(model, KIND_STRING, name.data, name.count));
	pair->begin.kernel = before ? before->kernel : 0;
	pair->begin.user = before ? before->user : 0;
	pair->begin.cpu = end->cpu;
	return !before || !before->bystander;
}

static void end_pair(struct pairer *pairer, const struct role *role, const struct sample *event,
		     uint64_t key, uint64_t first)
{
	struct pair *pair = (struct pair *)map_get(&pairer->open, key);
	uint64_t *slot;

	while (pair && pair->family != role->family)
		pair = pair->outer;
	/* Everybody's ends were recorded, and so most of them are no news. */
	if (!pair && !(role->part->flags & PART_EVERYONE))
		pairer->deliver(&(struct pair) { .begin = *event, .end = event,
						 .kind = role->kind, .part = role->part },
				PAIR_UNBEGUN, pairer->argument);
	if (!pair)
		return;
	slot = map_at(&pairer->open, key);
	while (*slot != (uintptr_t)pair)
		pop(pairer, slot, NULL, PAIR_ABANDONED);
	if (role->style != STYLE_RUN_QUEUE || describe_waiter(pairer, pair, event, first)) {
		pop(pairer, slot, event, PAIR_ENDED);
	} else {
		free(pair);
		*slot = 0;
	}
}

static void begin_pair(struct pairer *pairer, const struct role *role, const struct sample *event,
		       uint64_t key)
{
	uint64_t *slot = map_at(&pairer->open, key);
	struct pair *outer = (struct pair *)*slot, *pair;

	if (outer && role->part->role == SR_ROLE_BEGIN_ONCE)
		return;
	if (outer && (role->part->role == SR_ROLE_BEGIN || outer->depth == DEPTH_MAX)) {
		while (*slot)
			pop(pairer, slot, NULL, PAIR_ABANDONED);
		outer = NULL;
	}
	pair = pair_new(event, role->kind, role->part);
	pair->family = role->family;
	pair->outer = outer;
	pair->depth = outer ? outer->depth + 1 : 0;
	*slot = (uintptr_t)pair;
}

static void note_switch_out(struct pairer *pairer, const struct sample *event, uint64_t tid)
{
	uint64_t *slot = map_at(&pairer->switched_out, tid);

	*slot = *slot ?: (uintptr_t)xmalloc(sizeof(*event));
	*(struct sample *)*slot = *event;
}

static void play_block(struct pairer *pairer, const struct role *role, const struct sample *event,
		       uint64_t key)
{
	struct pair *pair = pair_new(event, role->kind, role->part);
	struct pair *chain = (struct pair *)map_get(&pairer->open, key), *taken;
	bool ends = role->part->role == SR_ROLE_END;
	struct field_value direction = { 0 };

	pair->first = field_get(role->key[1], event);
	pair->count = field_get(role->addend, event);
	pair->left = pair->count;
	if (role->direction && field_read(role->direction, event, &direction)) {
		pair->is_write = !memchr(direction.data, 'R', direction.count);
		/* The block layer's own flush, on behalf of requests that complete after it. */
		pair->left |= direction.count == 2 && !memcmp(direction.data, "FF", 2) && ends;
	}
	taken = ends ? block_end(&chain, pair, role->ends_whole) : block_begin(&chain, pair);
	*map_at(&pairer->open, key) = (uintptr_t)chain;
	while ((pair = taken)) {
		taken = pair->outer;
		pair_finish(pairer, pair, ends ? event : NULL, ends ? PAIR_ENDED : PAIR_ABANDONED);
	}
}

static void play(struct pairer *pairer, const struct role *role, const struct sample *event)
{
	const struct part *part = role->part;
	/* A thread's functions share one key, since they nest. */
	uint64_t words[] = {
		(uint64_t)role->kind << 32 | part->family, key_part(role->key[0], event),
		part->flags & SR_ROLE_BY_THREAD ? thread_of(pairer->fields->model, event) : 1
	};
	uint64_t key = hash_bytes(words, sizeof(words), 0);

	if (part->flags & SR_ROLE_NOT_ZERO && !words[1])
		return;
	if (role->asleep)
		note_switch_out(pairer, event, words[1]);
	if (!words[2] && part->role < SR_ROLE_END) {
		pair_finish(pairer, pair_new(event, role->kind, part), NULL, PAIR_ABANDONED);
	} else if (role->style == STYLE_BLOCK) {
		play_block(pairer, role, event, key);
	} else if (part->role == SR_ROLE_END) {
		end_pair(pairer, role, event, key, words[1]);
	} else if (part->role == SR_ROLE_CANCEL || field_get(role->asleep, event) & STATES_ASLEEP ||
		   (part->flags & PART_CHOSEN && event->bystander)) {
		while (map_get(&pairer->open, key))
			pop(pairer, map_at(&pairer->open, key), NULL, PAIR_ABANDONED);
	} else {
		begin_pair(pairer, role, event, key);
	}
}

bool pairer_feed(struct pairer *pairer, const struct sample *event)
{
	const struct roles *roles = (const struct roles *)map_get(&pairer->roles, event->format) ?:
				    find_roles(pairer, event->format);

	pairer->last_time = event->time;
	vector_for_each(role, &roles->list)
		play(pairer, role, event);
	return roles->list.count;
}

void pairer_flush(struct pairer *pairer, enum pair_outcome outcome)
{
	map_for_each(entry, &pairer->open) {
		while (entry->value)
			pop(pairer, &entry->value, NULL, outcome);
	}
	map_clear(&pairer->open);
	/* A thread may have left its CPU again, unseen. */
	map_free_states(&pairer->switched_out);
}

void pairer_free(struct pairer *pairer)
{
	map_for_each(entry, &pairer->roles) {
		free(((struct roles *)entry->value)->list.at);
		free((void *)entry->value);
	}
	map_clear(&pairer->roles);
}
