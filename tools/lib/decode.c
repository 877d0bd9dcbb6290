// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Records to events: keeps each writer's definitions, and checks every size and id. */
#include <stdlib.h>

#include "tools/lib/private.h"

struct definition {
	uint32_t type;
	union {
		struct stackring_task task;
		struct stackring_stack stack;
	};
	uint64_t frames[];
};

struct stackring_ids {
	struct definition **at;
	uint32_t capacity;
	uint32_t generation;
};

struct writer {
	struct stackring_ids ids;
	struct stackring_event event;
	struct stackring_copy copy;
	struct sr_total total;
	struct sr_cause cause;
};

struct stackring_decoder {
	uint32_t cpus;
	uint32_t per_cpu;
	struct writer writers[];
};

int stackring_decoder_new(struct stackring_decoder **result, uint32_t cpus, uint32_t writers)
{
	struct stackring_decoder *decoder = NULL;

	if (cpus <= UINT16_MAX && writers <= UINT8_MAX)
		decoder = calloc(1,
				 sizeof(*decoder) + sizeof(struct writer) * cpus * (writers + 1));
	if (!decoder)
		return sr_fail(ENOMEM, "out of memory");
	decoder->cpus = cpus;
	decoder->per_cpu = writers + 1;
	*result = decoder;
	return 0;
}

static void forget_ids(struct writer *writer)
{
	for (uint32_t id = 0; id < writer->ids.capacity; id++) {
		if (writer->ids.at[id]) {
			free(writer->ids.at[id]);
			writer->ids.at[id] = NULL;
		}
	}
}

void stackring_decoder_free(struct stackring_decoder *decoder)
{
	for (uint32_t i = 0; decoder && i < decoder->cpus * decoder->per_cpu; i++) {
		forget_ids(&decoder->writers[i]);
		free(decoder->writers[i].ids.at);
	}
	free(decoder);
}

static int malformed(const struct stackring_batch *batch)
{
	return sr_fail(EBADMSG, "a malformed record from CPU %u was skipped", batch->cpu);
}

/* Drops what @id stood for, and returns a blank definition in its place. */
static struct definition *redefine(struct writer *writer, uint32_t id, size_t frames_size)
{
	if (id >= writer->ids.capacity) {
		uint32_t capacity = 2 * id;
		struct definition **ids = realloc(writer->ids.at, capacity * sizeof(*ids));

		if (!ids)
			return NULL;
		memset(ids + writer->ids.capacity, 0,
		       (capacity - writer->ids.capacity) * sizeof(*ids));
		writer->ids.at = ids;
		writer->ids.capacity = capacity;
	}
	free(writer->ids.at[id]);
	writer->ids.at[id] = calloc(1, sizeof(struct definition) + frames_size);
	return writer->ids.at[id];
}

static int define(struct writer *writer, const struct stackring_batch *batch, const u8 *record,
		  size_t size)
{
	struct definition *definition;
	struct sr_definition head;
	struct sr_task task;
	uint64_t witness = 0;
	bool is_task;

	if (size <= sizeof(head))
		return malformed(batch);
	memcpy(&head, record, sizeof(head));
	record += sizeof(head);
	size -= sizeof(head);
	is_task = head.record.type == SR_RECORD_TASK;
	if (!is_task && head.record.flags & SR_STACK_WITNESSED && size > sizeof(witness)) {
		size -= sizeof(witness);
		memcpy(&witness, record + size, sizeof(witness));
	}
	if (!head.id || (is_task ? size < sizeof(task) :
			 size % sizeof(u64) || size > SR_DEPTH_MAX * sizeof(u64)))
		return malformed(batch);

	definition = redefine(writer, head.id, is_task ? 0 : size);
	if (!definition)
		return sr_fail(ENOMEM, "out of memory");
	definition->type = head.record.type;
	if (is_task) {
		memcpy(&task, record, sizeof(task));
		definition->task.pid = task.pid;
		definition->task.tid = task.tid;
		definition->task.local_pid = task.local_pid;
		definition->task.local_tid = task.local_tid;
		memcpy(definition->task.comm, task.comm, strnlen(task.comm, sizeof(task.comm)));
	} else {
		definition->stack.frames = memcpy(definition->frames, record, size);
		definition->stack.count = size / sizeof(u64);
		definition->stack.flags = head.record.flags &
					  ~(SR_STACK_WITNESSED | SR_STACK_PYTHON);
		definition->stack.python = head.python;
		definition->stack.witness = witness;
	}
	return 0;
}

static struct definition *find(const struct stackring_ids *ids, uint32_t id, uint32_t type)
{
	struct definition *found = id < ids->capacity ? ids->at[id] : NULL;

	return found && found->type == type ? found : NULL;
}

struct stackring_stack *stackring_definition(const struct stackring_event *event, uint32_t id,
					     enum sr_record_type type)
{
	struct definition *found = find(event->ids, id, type);

	return found && type != SR_RECORD_TASK ? &found->stack : NULL;
}

static struct stackring_copy *decode_copy(struct stackring_copy *copy, const u8 *record,
					  size_t size)
{
	if (size < sizeof(copy->head))
		return NULL;
	memcpy(&copy->head, record, sizeof(copy->head));
	copy->bytes = record + sizeof(copy->head);
	copy->size = size - sizeof(copy->head);
	return copy;
}

static struct sr_total *decode_total(struct sr_total *total, const u8 *record, size_t size)
{
	if (size < sizeof(*total))
		return NULL;
	memcpy(total, record, sizeof(*total));
	return total->count && total->count <= INT64_MAX && total->sum <= INT64_MAX ? total : NULL;
}

static int decode_event(struct writer *writer, const struct stackring_batch *batch,
			const u8 *record, size_t size)
{
	const struct stackring_copy *copy = writer->event.copy;
	struct definition *task, *kernel, *user, *python;
	struct sr_event event;
	uint32_t python_id;

	if (size < sizeof(event))
		return malformed(batch);
	memcpy(&event, record, sizeof(event));
	task = find(&writer->ids, event.task, SR_RECORD_TASK);
	kernel = find(&writer->ids, event.kernel, SR_RECORD_KERNEL_STACK);
	user = find(&writer->ids, event.user, SR_RECORD_USER_STACK);
	if (!task || (event.kernel && !kernel) || (event.user && !user))
		return sr_fail(ESTALE, "an event from CPU %u was skipped: its stack is not known",
			       batch->cpu);

	python_id = user ? user->stack.python : 0;
	python = find(&writer->ids, copy ? copy->head.python : python_id, SR_RECORD_PYTHON_STACK);
	writer->event = (struct stackring_event) {
		.time = SR_TAG_TIME(batch->tag, event.time),
		.cpu = batch->cpu,
		.source = event.source,
		.context = event.record.flags & SR_EVENT_CONTEXT,
		.flags = event.record.flags & ~SR_EVENT_CONTEXT,
		.fields_size = size - sizeof(event),
		.fields = record + sizeof(event),
		.task = &task->task,
		.kernel = kernel ? &kernel->stack : NULL,
		.user = user ? &user->stack : NULL,
		.copy = copy,
		.total = writer->event.total,
		.python = python ? &python->stack : NULL,
		.ids = &writer->ids,
		.cause = writer->event.cause,
	};
	return 1;
}

/* Returns the size of the batch's first record, or 0 if there is no whole one. */
static size_t peek(const struct stackring_batch *batch, struct sr_record *head)
{
	size_t size = sr_record_size(batch->data, batch->size);

	if (size)
		memcpy(head, batch->data, sizeof(*head));
	return size;
}

static void skip(struct stackring_batch *batch, size_t size)
{
	batch->data = (const u8 *)batch->data + size;
	batch->size -= size;
}

int stackring_next_copy(struct stackring_batch *batch, struct stackring_copy *copy)
{
	struct stackring_batch rest = { .data = batch->data, .size = batch->size };
	struct sr_record head;
	bool found = false;

	for (size_t size; !found && (size = peek(&rest, &head)); skip(&rest, size))
		found = head.type == SR_RECORD_USER_COPY && decode_copy(copy, rest.data, size);
	skip(batch, batch->size - rest.size);
	return found;
}

/* A gap is placed at the event that ended it or, if none has, where it was noticed. */
static uint64_t gap_time(struct stackring_batch rest)
{
	struct sr_event event;
	size_t size;

	for (; (size = peek(&rest, &event.record)); skip(&rest, size)) {
		if (event.record.type == SR_RECORD_EVENT && size >= sizeof(event)) {
			memcpy(&event, rest.data, sizeof(event));
			return SR_TAG_TIME(rest.tag, event.time);
		}
	}
	return rest.drained;
}

int stackring_decode(struct stackring_decoder *decoder, struct stackring_batch *batch,
		     const struct stackring_event **event)
{
	struct writer *writer;
	int result = 0;

	if (batch->cpu >= decoder->cpus || batch->writer >= decoder->per_cpu) {
		result = batch->size || batch->lost ? malformed(batch) : 0;
		batch->size = 0;
		batch->lost = 0;
		return result;
	}
	writer = &decoder->writers[batch->cpu * decoder->per_cpu + batch->writer];
	*event = &writer->event;
	writer->event.copy = NULL;
	writer->event.total = NULL;
	writer->event.cause = NULL;
	writer->event.ids = &writer->ids;

	if (batch->lost) {
		writer->event = (struct stackring_event) {
			.time = gap_time(*batch),
			.lost = batch->lost,
			.cpu = batch->cpu,
		};
		batch->lost = 0;
		return 1;
	}

	if (batch->size && writer->ids.generation != SR_TAG_GENERATION(batch->tag)) {
		writer->ids.generation = SR_TAG_GENERATION(batch->tag);
		forget_ids(writer);
	}
	while (batch->size && !result) {
		const u8 *record = batch->data;
		struct sr_record head;
		size_t size = peek(batch, &head);

		skip(batch, size ?: batch->size);
		if (!size)
			result = malformed(batch);
		else if (head.type == SR_RECORD_EVENT)
			result = decode_event(writer, batch, record, size);
		else if (head.type == SR_RECORD_USER_COPY)
			writer->event.copy = decode_copy(&writer->copy, record, size);
		else if (head.type == SR_RECORD_TOTAL)
			writer->event.total = decode_total(&writer->total, record, size);
		else if (head.type == SR_RECORD_CAUSE && size >= sizeof(writer->cause))
			writer->event.cause = memcpy(&writer->cause, record, sizeof(writer->cause));
		else if (head.type >= SR_RECORD_TASK && head.type <= SR_RECORD_PYTHON_STACK)
			result = define(writer, batch, record, size);
	}
	return result;
}
