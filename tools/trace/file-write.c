// SPDX-License-Identifier: GPL-2.0-only
#include "tools/trace/file.h"

/* Large enough to pack well, and small enough to stay in the cache while it does. */
#define BLOCK_TARGET (256U << 10)

/* An item is its type, its size, some numbers and then some bytes. */
static inline void put_item(struct trace_writer *writer, uint8_t type, const uint64_t *numbers,
			    size_t count, const void *bytes, size_t size)
{
	uint8_t *item = vector_reserve(&writer->block, (2 + count) * VARINT_MAX + size);
	uint8_t *body = item + 2, *end = body;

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

static void put_thing(struct trace_writer *writer, uint32_t index)
{
	const struct thing *thing = writer->model->things.at[index - 1];
	const struct schema *schema = &schemas[thing->kind];
	size_t count = thing->size / sizeof(uint64_t);
	uint64_t numbers[2 + sizeof(schema->words) + SR_DEPTH_MAX];

	numbers[0] = index;
	if (thing->kind == KIND_STRING) {
		put_item(writer, KIND_STRING, numbers, 1, thing->words, thing->size);
		return;
	}
	/* Most frames have no source line: missing words read as 0. */
	while (!schema->repeated && count && !thing->words[count - 1])
		count--;
	numbers[1] = count < schema->count ? count : schema->count;
	for (size_t i = 0; i < count; i++) {
		bool is_id = i >= schema->count || schema->words[i];

		numbers[2 + i] = is_id ? model_index(thing->words[i]) : thing->words[i];
	}
	put_item(writer, thing->kind, numbers, 2 + count, NULL, 0);
}

static void put_new_things(struct trace_writer *writer)
{
	while (writer->things < writer->model->things.count)
		put_thing(writer, ++writer->things);
}

void trace_writer_init(struct trace_writer *writer, int fd, const struct model *model)
{
	*writer = (struct trace_writer) { .model = model, .block_size = BLOCK_TARGET };
	block_writer_init(&writer->blocks, fd);
}

/* The step from the block's last sample, with its sign in the lowest bit. */
static uint64_t time_step(struct trace_writer *writer, uint64_t time)
{
	uint64_t step = time - writer->time;

	writer->time = time;
	return step << 1 ^ -(step >> 63);
}

void trace_write_sample(struct trace_writer *writer, const struct sample *sample)
{
	put_new_things(writer);
	if (sample->lost) {
		const uint64_t gap[] = { time_step(writer, sample->time), sample->cpu, sample->lost };

		writer->lost += sample->lost;
		put_item(writer, ITEM_LOST, gap, ARRAY_SIZE(gap), NULL, 0);
	} else {
		const uint64_t event[] = {
			time_step(writer, sample->time),
			(uint64_t)sample->cpu << 3 | sample->bystander << 2 | sample->context,
			model_index(sample->format),
			model_index(sample->task),
			model_index(sample->kernel),
			model_index(sample->user),
		};

		writer->events++;
		put_item(writer, ITEM_EVENT, event, ARRAY_SIZE(event), sample->fields,
			 sample->fields_size);
	}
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

void trace_writer_flush(struct trace_writer *writer)
{
	if (writer->block.count)
		block_write(&writer->blocks, writer->block.at, writer->block.count);
	writer->block.count = 0;
	writer->time = 0;
}

/* Marks the file as whole, and frees the writer. The caller closes the descriptor. */
void trace_writer_finish(struct trace_writer *writer)
{
	put_new_things(writer);
	put_item(writer, ITEM_END, NULL, 0, NULL, 0);
	trace_writer_flush(writer);
	block_writer_free(&writer->blocks);
	free(writer->block.at);
}
