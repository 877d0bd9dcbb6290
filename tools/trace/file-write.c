// SPDX-License-Identifier: GPL-2.0-only
#include "tools/trace/file.h"

/* Large enough to pack well, and small enough to stay in the cache while it does. */
#define BLOCK_TARGET (256U << 10)
#define SHARED_MIN 3
#define ORIGINALS 4096

/* An item is its type, its size, some numbers and then some bytes. */
static __always_inline void put_item(struct trace_writer *writer, uint8_t type,
							   const uint64_t *numbers, size_t count,
							   const void *bytes, size_t size)
{
	uint8_t *item = vector_reserve(&writer->block, (2 + count) * VARINT_MAX + size);
	uint8_t *body = item + 2, *end = body;

#pragma GCC unroll 6
	for (size_t i = 0; i < count; i++)
		end = put_varint(end, numbers[i]);

	item[0] = type;
	item[1] = end - body + size;
	if (end - body + size >= 0x80) {
		uint8_t length[VARINT_MAX];
		size_t extra = put_varint(length, end - body + size) - length - 1;

		memmove(body + extra, body, end - body);
		memcpy(item + 1, length, extra + 1);
		end += extra;
	}
	if (size)
		memcpy(end, bytes, size);
	writer->block.count += end - item + size;
	if (writer->block.count >= writer->block_size)
		trace_writer_flush(writer);
}

/* Most stacks differ from the last of their thread or program in a few inner frames only. */
static bool put_branch(struct trace_writer *writer, uint32_t index, const struct model_entry *stack)
{
	size_t depth = stack->size / sizeof(uint64_t) - 1, shared = 0, count = 0;
	uint64_t *latest = map_at(&writer->latest, stack->words[depth]), earlier = *latest;
	const struct model_entry *trunk = writer->model->entries.at[(earlier ?: index) - 1];
	size_t trunk_depth = earlier ? trunk->size / sizeof(uint64_t) - 1 : 0;
	uint64_t numbers[4 + SR_DEPTH_MAX];

	*latest = index;
	for (size_t most = depth < trunk_depth ? depth : trunk_depth;
	     shared < most && stack->words[depth - shared] == trunk->words[trunk_depth - shared];)
		shared++;
	if (shared < SHARED_MIN)
		return false;
	numbers[count++] = index;
	numbers[count++] = stack->words[0];
	numbers[count++] = index - earlier;
	numbers[count++] = shared;
	for (size_t i = 1; i <= depth - shared; i++)
		numbers[count++] = model_index(stack->words[i]);
	put_item(writer, ITEM_BRANCH, numbers, count, NULL, 0);
	return true;
}

static __noinline void put_entry(struct trace_writer *writer, uint32_t index)
{
	const struct model_entry *entry = writer->model->entries.at[index - 1];
	const struct schema *schema = &schemas[entry->kind];
	size_t count = entry->size / sizeof(uint64_t);
	uint64_t numbers[2 + sizeof(schema->words) + SR_DEPTH_MAX];

	numbers[0] = index;
	if (entry->kind == KIND_STRING) {
		put_item(writer, KIND_STRING, numbers, 1, entry->words, entry->size);
		return;
	}
	if (entry->kind == KIND_STACK && put_branch(writer, index, entry))
		return;
	/* Most frames have no source line: missing words read as 0. */
	while (!schema->repeated && count && !entry->words[count - 1])
		count--;
	numbers[1] = count < schema->count ? count : schema->count;
	for (size_t i = 0; i < numbers[1]; i++)
		numbers[2 + i] = schema->words[i] ? model_index(entry->words[i]) : entry->words[i];
	for (size_t i = numbers[1]; i < count; i++)
		numbers[2 + i] = model_index(entry->words[i]);
	put_item(writer, entry->kind, numbers, 2 + count, NULL, 0);
}

static void put_new_entries(struct trace_writer *writer)
{
	while (writer->entries < writer->model->entries.count)
		put_entry(writer, ++writer->entries);
}

void trace_writer_init(struct trace_writer *writer, int fd, const struct model *model)
{
	*writer = (struct trace_writer) {
		.model = model,
		.originals = xcalloc(ORIGINALS, sizeof(*writer->originals)),
		.block_number = 1,
		.block_size = BLOCK_TARGET,
	};
	/* A repeat then always has room, since a block is written as soon as it is full. */
	vector_reserve(&writer->block, BLOCK_TARGET + 2 * REPEAT_FIELDS_MAX);
	block_writer_init(&writer->blocks, fd);
}

/* Moves the sign into the lowest bit. */
static inline uint64_t zigzag(uint64_t step)
{
	return step << 1 ^ -(step >> 63);
}

/* The step from the block's last sample. */
static uint64_t time_step(struct trace_writer *writer, uint64_t time)
{
	uint64_t step = time - writer->time;

	writer->time = time;
	return zigzag(step);
}

static void put_gap(struct trace_writer *writer, const struct sample *sample)
{
	const uint64_t gap[] = {
		time_step(writer, sample->time), sample->cpu, sample->lost, sample->lost_since,
		sample->missed_until, sample->only_returns
	};

	writer->lost += sample->lost;
	put_item(writer, ITEM_LOST, gap, ARRAY_SIZE(gap), NULL, 0);
}

static void put_event(struct trace_writer *writer, const struct sample *sample,
		      struct original *original)
{
	const uint64_t event[] = {
		time_step(writer, sample->time),
		(uint64_t)sample->cpu << 3 | sample->bystander << 2 | sample->context,
		model_index(sample->format),
		model_index(sample->task),
		model_index(sample->kernel),
		model_index(sample->user),
		sample->count ?: model_index(sample->cause),
		sample->sum,
	};

	writer->events += sample_events(sample);
	if (sample->count) {
		put_item(writer, ITEM_TOTAL, event, ARRAY_SIZE(event), sample->fields,
			 sample->fields_size);
		return;
	}
	original->sample = *sample;
	original->number = writer->original_count++;
	original->block = sample->fields_size > REPEAT_FIELDS_MAX ||
			  sample->fields_size % (REPEAT_WORD / 2) ? 0 : writer->block_number;
	if (sample->cause)
		put_item(writer, ITEM_CAUSED, event, ARRAY_SIZE(event) - 1, sample->fields,
			 sample->fields_size);
	else
		put_item(writer, ITEM_EVENT, event, ARRAY_SIZE(event) - 2, sample->fields,
			 sample->fields_size);
	original->fields_at = writer->block.count - sample->fields_size;
}

/* Puts the bits in which @size bytes of the two differ, @at bytes in, if there are any. */
static inline uint8_t *put_change(uint8_t *to, const uint8_t *old, const uint8_t *new, size_t at,
				  size_t size)
{
	uint64_t before = 0, after = 0;

	memcpy(&before, old + at, size);
	memcpy(&after, new + at, size);
	if (__builtin_expect(before == after, true))
		return to;
	*to = at / REPEAT_WORD;
	return put_varint(to + 1, before ^ after);
}

/* Fails if it differs so much that its size would take a second byte. */
static __always_inline bool put_repeat(struct trace_writer *writer, const struct sample *sample,
				       const struct original *original)
{
	uint8_t *item = writer->block.at + writer->block.count, *to = item + 2;
	const uint8_t *old = writer->block.at + original->fields_at, *new = sample->fields;
	size_t size = sample->fields_size, whole = size - size % REPEAT_WORD;

	to = put_varint(to, zigzag(sample->time - writer->time));
	to = put_varint(to, original->number);
#pragma GCC unroll 4
	for (size_t at = 0; at < whole; at += REPEAT_WORD)
		to = put_change(to, old, new, at, REPEAT_WORD);
	if (whole < size)
		to = put_change(to, old, new, whole, REPEAT_WORD / 2);
	if (to - item - 2 >= 0x80)
		return false;
	item[0] = ITEM_REPEAT;
	item[1] = to - item - 2;
	writer->block.count += to - item;
	writer->time = sample->time;
	writer->events++;
	if (writer->block.count >= writer->block_size)
		trace_writer_flush(writer);
	return true;
}

static __noinline void put_unknown(struct trace_writer *writer, const struct sample *sample)
{
	uint64_t key = sample->likeness ?: sample_hash(sample) >> 32;
	struct original *original = &writer->originals[key % ORIGINALS];

	put_new_entries(writer);
	if (sample->lost)
		put_gap(writer, sample);
	else if (sample->count || original->block != writer->block_number ||
		 !samples_are_alike(&original->sample, sample) ||
		 !put_repeat(writer, sample, original))
		put_event(writer, sample, original);
}

/* Events from one stack mostly differ in a few bits. Leaving the rest out spares zstd most work. */
void trace_write_sample(struct trace_writer *writer, const struct sample *sample)
{
	const struct original *original = &writer->originals[sample->likeness % ORIGINALS];

	if (!sample->likeness || original->sample.likeness != sample->likeness ||
	    original->block != writer->block_number ||
	    writer->entries != writer->model->entries.count ||
	    !put_repeat(writer, sample, original))
		put_unknown(writer, sample);
}

void trace_write_note(struct trace_writer *writer, const char *key, const char *value)
{
	const uint64_t key_size = strlen(key);
	char *both = xasprintf("%s%s", key, value);

	put_item(writer, ITEM_NOTE, &key_size, 1, both, strnlen(both, BLOCK_TARGET));
	free(both);
}

void trace_write_stat(struct trace_writer *writer, uint32_t cpu, const char *name, uint64_t value)
{
	const uint64_t numbers[] = { cpu, value };

	put_item(writer, ITEM_STAT, numbers, ARRAY_SIZE(numbers), name, strlen(name));
}

void trace_write_late_name(struct trace_writer *writer, const struct frame *frame, const char *name,
			   uint64_t offset)
{
	const uint64_t numbers[] = { frame->offset, frame->address, offset };

	put_item(writer, ITEM_LATE_NAME, numbers, ARRAY_SIZE(numbers), name, strlen(name));
}

void trace_writer_flush(struct trace_writer *writer)
{
	if (writer->block.count)
		block_write(&writer->blocks, writer->block.at, writer->block.count);
	writer->block.count = 0;
	writer->time = 0;
	writer->block_number++;
	writer->original_count = 0;
	map_clear(&writer->latest);
}

/* Marks the file as whole, and frees the writer. The caller closes the descriptor. */
void trace_writer_finish(struct trace_writer *writer)
{
	put_new_entries(writer);
	put_item(writer, ITEM_END, NULL, 0, NULL, 0);
	trace_writer_flush(writer);
	block_writer_free(&writer->blocks);
	free(writer->block.at);
	free(writer->originals);
}
