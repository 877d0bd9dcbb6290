// SPDX-License-Identifier: GPL-2.0-only
/* Packets, and the names and stacks that they intern. */
#include "tools/output/export/perfetto.h"

/* The numbers of the fields that we write, by message. */
enum { TRACE_PACKET = 1 };
enum {
	EVENT_NAMES = 2, ANNOTATION_NAMES, FUNCTION_NAMES = 5, FRAMES, CALLSTACKS, BUILD_IDS = 16,
	PATHS, SOURCES, MAPPINGS
};
enum { IID = 1, TEXT };
enum { MAPPING_BUILD_ID = 2, MAPPING_PATH = 7 };
enum { FRAME_FUNCTION = 2, FRAME_MAPPING, FRAME_ADDRESS, FRAME_SOURCE, FRAME_LINE };
enum { CALLSTACK_FRAME = 2 };

void perfetto_write(struct perfetto *perfetto, uint64_t time)
{
	struct message *packet = &perfetto->packet;
	uint8_t head[1 + VARINT_MAX] = { TRACE_PACKET << 3 | 2 };

	if (time)
		proto_number(packet, PACKET_TIME, time);
	proto_number(packet, PACKET_SEQUENCE, 1);
	if (perfetto->interned.bytes.count)
		proto_bytes(packet, PACKET_INTERNED, perfetto->interned.bytes.at,
			    perfetto->interned.bytes.count);
	fwrite_unlocked(head, 1, put_varint(head + 1, packet->bytes.count) - head, perfetto->out);
	fwrite_unlocked(packet->bytes.at, 1, packet->bytes.count, perfetto->out);
	packet->bytes.count = 0;
	perfetto->interned.bytes.count = 0;
}

/* Returns false if it has an *@iid already. */
static bool is_new(struct perfetto *perfetto, int kind, model_id id, uint64_t *iid)
{
	uint64_t *known = map_at(&perfetto->ids, (uint64_t)kind << 32 | model_index(id));
	bool was_known = *known;

	*known = *known ?: ++perfetto->last_id;
	*iid = *known;
	return !was_known;
}

static uint64_t intern_text(struct perfetto *perfetto, int kind, model_id string)
{
	const char *text = model_string(perfetto->fields->model, string);
	struct message *interned = &perfetto->interned;
	uint8_t bytes[64];
	size_t opened, size = 0;
	uint64_t iid;

	if (!is_new(perfetto, kind, string, &iid))
		return iid;
	opened = proto_open(interned, kind);
	proto_number(interned, IID, iid);
	if (kind == BUILD_IDS) {
		for (; size < sizeof(bytes) && 2 * size + 1 < strlen(text); size++)
			bytes[size] = strtoul(short_text("%.2s", text + 2 * size), NULL, 16);
		proto_bytes(interned, TEXT, bytes, size);
	} else {
		proto_text(interned, TEXT, text, strlen(text));
	}
	proto_close(interned, opened);
	return iid;
}

uint64_t perfetto_event_name(struct perfetto *perfetto, model_id string)
{
	return intern_text(perfetto, EVENT_NAMES, string);
}

uint64_t perfetto_annotation_name(struct perfetto *perfetto, model_id string)
{
	return intern_text(perfetto, ANNOTATION_NAMES, string);
}

/* With a range of addresses, its frames would be repeated for each process. */
static uint64_t intern_mapping(struct perfetto *perfetto, model_id id)
{
	struct model *model = perfetto->fields->model;
	const struct object *object = model_object(model, id);
	struct message mapping = { 0 };
	uint64_t iid;

	if (is_new(perfetto, MAPPINGS, id, &iid)) {
		proto_number(&mapping, IID, iid);
		proto_number(&mapping, MAPPING_BUILD_ID,
			     intern_text(perfetto, BUILD_IDS, object->build_id));
		proto_number(&mapping, MAPPING_PATH,
			     intern_text(perfetto, PATHS,
					 object->path ?: model_add_string(model, "[unknown]")));
		proto_message(&perfetto->interned, MAPPINGS, &mapping);
	}
	return iid;
}

static uint64_t intern_frame(struct perfetto *perfetto, model_id id)
{
	struct model *model = perfetto->fields->model;
	const struct frame *frame = model_frame(model, id);
	struct message message = { 0 };
	uint64_t iid;

	if (!is_new(perfetto, FRAMES, id, &iid))
		return iid;
	proto_number(&message, IID, iid);
	proto_number(&message, FRAME_FUNCTION,
		     intern_text(perfetto, FUNCTION_NAMES, model_name_frame(model, id)));
	proto_number(&message, FRAME_MAPPING, intern_mapping(perfetto, frame->object));
	proto_number(&message, FRAME_ADDRESS, frame->address);
	if (frame->file) {
		proto_number(&message, FRAME_SOURCE, intern_text(perfetto, SOURCES, frame->file));
		proto_number(&message, FRAME_LINE, frame->line);
	}
	proto_message(&perfetto->interned, FRAMES, &message);
	return iid;
}

/* Outermost first. */
static void add_frames(struct perfetto *perfetto, struct message *callstack, model_id id,
		       bool shows_flags)
{
	struct model *model = perfetto->fields->model;
	const struct stack *stack = model_stack(model, id);

	if (shows_flags && stack->flags & (SR_STACK_TRUNCATED | SR_STACK_INCOMPLETE)) {
		model_id doubt = model_add_function(model, stack->flags & SR_STACK_INCOMPLETE ?
						    "[incomplete]" : "[truncated]", 0);

		proto_number(callstack, CALLSTACK_FRAME,
			     intern_frame(perfetto,
					  MODEL_ADD(model, KIND_FRAME, frame, .function = doubt)));
	}
	for (size_t i = model_depth(model, id); i--;)
		proto_number(callstack, CALLSTACK_FRAME, intern_frame(perfetto, stack->frames[i]));
}

uint64_t perfetto_callstack(struct perfetto *perfetto, const struct sample *sample,
			    bool shows_flags)
{
	struct model *model = perfetto->fields->model;
	model_id user = cause_join(model, sample->user, sample->cause);
	uint64_t key = (uint64_t)shows_flags << 63 | (uint64_t)model_index(sample->kernel) << 32 |
		       model_index(user);
	uint64_t iid = map_get(&perfetto->stacks, key);
	struct message callstack = { 0 };

	if (iid || !(model_depth(model, sample->kernel) + model_depth(model, user)))
		return iid;
	iid = ++perfetto->last_id;
	*map_at(&perfetto->stacks, key) = iid;
	proto_number(&callstack, IID, iid);
	add_frames(perfetto, &callstack, user, shows_flags);
	add_frames(perfetto, &callstack, sample->kernel, shows_flags);
	proto_message(&perfetto->interned, CALLSTACKS, &callstack);
	return iid;
}

void perfetto_free(struct perfetto *perfetto)
{
	free(perfetto->packet.bytes.at);
	free(perfetto->interned.bytes.at);
	map_clear(&perfetto->ids);
	map_clear(&perfetto->stacks);
}
