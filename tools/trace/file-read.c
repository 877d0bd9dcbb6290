// SPDX-License-Identifier: GPL-2.0-only
/* Reads a trace into the model. The file is not trusted: every size and id is checked. */
#include <unistd.h>

#include "tools/trace/file.h"
#include "tools/util/cursor.h"

/*
 * These bound the memory that a file may make us keep. Real ones stay below a hundred times their
 * size.
 */
#define KEPT_FREE	(128U << 20)
#define KEPT_PER_BYTE	512
#define KEPT_PER_ITEM	128
#define CPUS_MAX	65536

/* The part of an item not yet read. Reading past its end gives zeroes, and sets @bad. */
struct item {
	struct cursor rest;
	bool bad;
};

static inline uint64_t get_varint(struct item *item)
{
	const uint8_t *start = item->rest.at;
	uint64_t value = cursor_uleb(&item->rest);

	/* The last byte of a whole number has its top bit clear. */
	if (item->rest.at != start && !(item->rest.at[-1] & 0x80))
		return value;
	item->bad = true;
	return 0;
}

static char *get_text(struct item *item, uint64_t size)
{
	struct cursor text = cursor_take(&item->rest, size);

	return xmemdup(text.at, cursor_left(&text), cursor_left(&text) + 1);
}

/* An entry whose definition was in a damaged block reads as the blank of its kind. */
static model_id get_id(struct trace_reader *reader, struct item *item, enum kind kind)
{
	return map_get(&reader->ids, get_varint(item) * KINDS + kind);
}

/* Overloads become one function. What a name grows to counts as kept, every time. */
static model_id add_function(struct trace_reader *reader, struct function function)
{
	if (function.mangled) {
		model_demangle(reader->model, &function);
		reader->kept += model_entry(reader->model, function.name, KIND_STRING)->size;
	}
	return model_add(reader->model, KIND_FUNCTION, &function, sizeof(function));
}

/* A block can unpack to 30,000 times its size, so a small file could fill any memory. */
static void charge(struct trace_reader *reader, uint64_t type, size_t size)
{
	if (type == ITEM_EVENT || type == ITEM_LOST || type == ITEM_REPEAT || type == ITEM_TOTAL ||
	    type == ITEM_CAUSED)
		return;
	reader->kept += KEPT_PER_ITEM +
			size * (type == KIND_STACK || type == ITEM_BRANCH ? sizeof(model_id) : 1);
	if (reader->kept > KEPT_FREE +
	    KEPT_PER_BYTE * (reader->blocks.bytes - block_unread(&reader->blocks)))
		die("%s unpacks to more names and stacks than any trace of its size has; "
		    "record it again", reader->blocks.name);
}

/* The item that begins at *@next, which moves past it. */
static inline struct item take_item(const uint8_t **next, const uint8_t *end, uint64_t *type)
{
	struct item item = { .rest = { .at = *next, .end = end } };
	uint64_t size;

	*type = get_varint(&item);
	size = get_varint(&item);
	item.bad |= size > cursor_left(&item.rest);
	item.rest = cursor_take(&item.rest, size);
	*next = item.rest.end;
	return item;
}

static uint64_t late_key(uint64_t map, uint64_t address)
{
	return hash_bytes(&address, sizeof(address), map * 0x9e3779b97f4a7c15ULL);
}

/* A second pass, which only a trace with such frames pays for. A pipe cannot have one. */
static void look_ahead_for_names(struct trace_reader *reader)
{
	struct trace_reader ahead = { .model = reader->model };
	struct stat file;
	char path[32];

	reader->has_looked_ahead = true;
	snprintf(path, sizeof(path), "/proc/self/fd/%d", reader->blocks.fd);
	if (fstat(reader->blocks.fd, &file) || !S_ISREG(file.st_mode) || access(path, R_OK))
		return;
	block_reader_open(&ahead.blocks, &(struct input_file) { .path = path });
	while (block_read(&ahead.blocks)) {
		for (const uint8_t *next = ahead.blocks.block.at,
		     *end = next + ahead.blocks.block.count; next < end;) {
			uint64_t type, map, address, offset;
			struct item item = take_item(&next, end, &type);
			char *name;

			if (type != ITEM_LATE_NAME || item.bad)
				continue;
			charge(&ahead, type, cursor_left(&item.rest));
			map = get_varint(&item);
			address = get_varint(&item);
			offset = get_varint(&item);
			name = get_text(&item, UINT64_MAX);
			*map_at(&reader->late, late_key(map, address)) =
				model_add_jit_frame(reader->model, address, name, offset);
			free(name);
		}
	}
	block_reader_close(&ahead.blocks);
}

static model_id late_frame(struct trace_reader *reader, const struct frame *frame)
{
	if (!reader->has_looked_ahead)
		look_ahead_for_names(reader);
	return map_get(&reader->late, late_key(frame->offset, frame->address)) ?:
	       MODEL_ADD(reader->model, KIND_FRAME, frame, .address = frame->address);
}

static model_id get_entry(struct trace_reader *reader, struct item *item, enum kind kind)
{
	const struct schema *schema = &schemas[kind];
	uint64_t words[sizeof(schema->words) + SR_DEPTH_MAX], stored = get_varint(item);
	size_t count;

	/* A newer file may have more words than the schema, and an older one fewer. */
	for (count = 0; count < schema->count; count++) {
		enum kind of = schema->words[count];

		if (count >= stored)
			words[count] = 0;
		else
			words[count] = of ? get_id(reader, item, of) : get_varint(item);
	}
	for (uint64_t extra = count; extra < stored && !item->bad; extra++)
		get_varint(item);

	while (schema->repeated && !cursor_is_spent(&item->rest) && !item->bad) {
		if (count - schema->count == SR_DEPTH_MAX)
			item->bad = true;
		else
			words[count++] = get_id(reader, item, schema->repeated);
	}
	if (kind == KIND_CAUSE)
		item->bad |= model_chain_length(reader->model,
						((const struct cause *)words)->cause) >= CAUSES_MAX;
	if (kind == KIND_FUNCTION && !item->bad)
		return add_function(reader, (struct function) {
			.name = words[0], .object = words[1], .mangled = words[2]
		});
	if (kind == KIND_FRAME && !item->bad && frame_awaits_name((const struct frame *)words))
		return late_frame(reader, (const struct frame *)words);
	return item->bad ? 0 : model_add(reader->model, kind, words, count * sizeof(*words));
}

/* Its trunk is in the same block, and so is there unless the file is a fake. */
static model_id get_branch(struct trace_reader *reader, struct item *item, uint64_t index)
{
	uint64_t flags = get_varint(item);
	model_id trunk = map_get(&reader->ids, (index - get_varint(item)) * KINDS + KIND_STACK);
	uint64_t shared = get_varint(item), trunk_depth = model_depth(reader->model, trunk);
	model_id frames[SR_DEPTH_MAX];
	size_t depth = 0;

	item->bad |= shared > trunk_depth;
	while (!cursor_is_spent(&item->rest) && !item->bad && depth + shared < SR_DEPTH_MAX)
		frames[depth++] = get_id(reader, item, KIND_FRAME);
	item->bad |= !cursor_is_spent(&item->rest);
	if (item->bad)
		return 0;
	memcpy(frames + depth, model_stack(reader->model, trunk)->frames + trunk_depth - shared,
	       shared * sizeof(*frames));
	reader->kept += shared * sizeof(*frames);
	return model_add_stack(reader->model, flags, frames, depth + shared);
}

static model_id get_definition(struct trace_reader *reader, struct item *item, enum kind kind)
{
	if (kind == KIND_STRING)
		return model_add(reader->model, kind, item->rest.at, cursor_left(&item->rest));
	return get_entry(reader, item, kind);
}

static void define(struct trace_reader *reader, struct item *item, uint64_t type)
{
	uint64_t index = get_varint(item);
	enum kind kind = type == ITEM_BRANCH ? KIND_STACK : type;
	model_id id = type == ITEM_BRANCH ? get_branch(reader, item, index) :
					    get_definition(reader, item, kind);

	if (index && index <= UINT32_MAX)
		*map_at(&reader->ids, index * KINDS + kind) = id;
	else
		item->bad = true;
}

static uint64_t get_time(struct trace_reader *reader, struct item *item)
{
	uint64_t step = get_varint(item);

	reader->time += step >> 1 ^ -(step & 1);
	return reader->time;
}

static void get_repeat(struct trace_reader *reader, struct item *item, struct sample *sample)
{
	uint64_t time = get_time(reader, item), number = get_varint(item);

	item->bad |= number >= reader->originals.count ||
		     reader->originals.at[number].fields_size > REPEAT_FIELDS_MAX;
	if (item->bad)
		return;
	*sample = reader->originals.at[number];
	sample->time = time;
	if (!cursor_is_spent(&item->rest))
		sample->fields = memcpy(reader->repeated, sample->fields, sample->fields_size);
	while (!cursor_is_spent(&item->rest) && !item->bad) {
		uint64_t word = get_varint(item);

		item->bad |= word >= REPEAT_FIELDS_MAX / REPEAT_WORD;
		if (!item->bad)
			reader->repeated[word] ^= get_varint(item);
	}
}

static void get_sample(struct trace_reader *reader, struct item *item, enum item_type type,
		       struct sample *sample)
{
	uint64_t time = get_time(reader, item), cpu = get_varint(item);

	*sample = (struct sample) { .time = time, .cpu = cpu };
	item->bad |= (type == ITEM_LOST ? cpu : cpu >> 3) >= CPUS_MAX;
	if (type == ITEM_LOST) {
		sample->lost = get_varint(item);
		item->bad |= !sample->lost;
		sample->lost_since = !cursor_is_spent(&item->rest) ? get_varint(item) : 0;
		sample->missed_until = !cursor_is_spent(&item->rest) ? get_varint(item) : 0;
		sample->only_returns = !cursor_is_spent(&item->rest) && get_varint(item);
		return;
	}
	sample->cpu = cpu >> 3;
	sample->bystander = cpu & SR_EVENT_BYSTANDER;
	sample->context = cpu & SR_EVENT_CONTEXT;
	sample->format = get_id(reader, item, KIND_FORMAT);
	sample->task = get_id(reader, item, KIND_TASK);
	sample->kernel = get_id(reader, item, KIND_STACK);
	sample->user = get_id(reader, item, KIND_STACK);
	if (type == ITEM_CAUSED)
		sample->cause = get_id(reader, item, KIND_CAUSE);
	if (type == ITEM_TOTAL) {
		sample->count = get_varint(item);
		sample->sum = get_varint(item);
		item->bad |= !sample->count || sample->count > INT64_MAX || sample->sum > INT64_MAX;
	}
	sample->fields = item->rest.at;
	sample->fields_size = cursor_left(&item->rest);
	item->bad |= sample->fields_size > SR_MESSAGE_MAX;
	if (type != ITEM_TOTAL && !item->bad)
		vector_push(&reader->originals, *sample);
}

/* Returns whether the item was a sample. Unknown types are passed over. */
static bool get_item(struct trace_reader *reader, struct item *item, uint64_t type,
		     struct sample *sample)
{
	struct trace_note note;
	struct trace_stat stat;

	switch (type) {
	case KIND_STRING ... KIND_CAUSE:
	case ITEM_BRANCH:
		define(reader, item, type);
		break;
	case ITEM_EVENT:
	case ITEM_LOST:
	case ITEM_TOTAL:
	case ITEM_CAUSED:
		get_sample(reader, item, type, sample);
		return !item->bad;
	case ITEM_REPEAT:
		get_repeat(reader, item, sample);
		return !item->bad;
	case ITEM_NOTE:
		note.key = get_text(item, get_varint(item));
		note.value = get_text(item, UINT64_MAX);
		vector_push(&reader->notes, note);
		break;
	case ITEM_STAT:
		stat.cpu = get_varint(item);
		stat.value = get_varint(item);
		stat.name = get_text(item, UINT64_MAX);
		vector_push(&reader->stats, stat);
		break;
	case ITEM_END:
		reader->ended = true;
		break;
	}
	return false;
}

static bool next_block(struct trace_reader *reader)
{
	if (block_read(&reader->blocks)) {
		reader->next = reader->blocks.block.at;
		reader->end = reader->next + reader->blocks.block.count;
		reader->time = 0;
		reader->originals.count = 0;
		return true;
	}
	if (reader->is_quiet)
		return false;
	if (reader->blocks.damaged)
		warn("%s is damaged in %" PRIu64 " place(s); the events there are missing, "
		     "and later ones may lack names", reader->blocks.name, reader->blocks.damaged);
	if (!reader->ended)
		warn("%s is cut short, as by a killed recorder or a full disk; "
		     "it was read up to the cut", reader->blocks.name);
	return false;
}

bool trace_read_sample(struct trace_reader *reader, struct sample *sample)
{
	while (reader->next < reader->end || next_block(reader)) {
		uint64_t type;
		struct item item = take_item(&reader->next, reader->end, &type);

		if (item.bad) {
			reader->blocks.damaged++;
			continue;
		}
		charge(reader, type, cursor_left(&item.rest));
		if (get_item(reader, &item, type, sample)) {
			add_weight(&reader->events, sample_events(sample));
			reader->lost += sample->lost;
			return true;
		}
		reader->blocks.damaged += item.bad;
	}
	return false;
}

void trace_reader_open(struct trace_reader *reader, const struct input_file *file,
		       struct model *model)
{
	*reader = (struct trace_reader) {
		.model = model, .repeated = xcalloc(REPEAT_FIELDS_MAX, 1)
	};
	block_reader_open(&reader->blocks, file);
}

const char *trace_note(const struct trace_reader *reader, const char *key)
{
	vector_for_each(note, &reader->notes) {
		if (!strcmp(note->key, key))
			return note->value;
	}
	return "";
}

/* Once all samples are read. */
bool trace_is_complete(const struct trace_reader *reader)
{
	return reader->ended && !reader->blocks.damaged;
}

void trace_reader_close(struct trace_reader *reader)
{
	vector_for_each(note, &reader->notes) {
		free(note->key);
		free(note->value);
	}
	vector_for_each(stat, &reader->stats)
		free(stat->name);
	free(reader->originals.at);
	free(reader->repeated);
	free(reader->notes.at);
	free(reader->stats.at);
	map_clear(&reader->ids);
	map_clear(&reader->late);
	block_reader_close(&reader->blocks);
}
