// SPDX-License-Identifier: GPL-2.0-only
#include "tools/callchain/python.h"

enum { READABLE = 1, REFUSED };
enum { OTHER = 1, LOOP };
/* A text's cookies have what it last stood for: an object, and with that a function or 0. */
enum { COOKIE_OBJECT, COOKIE_FUNCTION };

struct splice {
	struct pythons *pythons;
	struct model *model;
	const struct stackring_event *event;
	const struct user_stack *copied;
	const model_id *native;
	uint32_t depth, taken;		/* of @native */
	uint32_t count, flags;
	model_id frames[SR_DEPTH_MAX];
};

static void forget_ids(struct pythons *pythons)
{
	map_clear(&pythons->objects);
	map_clear(&pythons->checked);
	map_clear(&pythons->loops);
	map_clear(&pythons->frames);
}

static void follow_model(struct pythons *pythons, const struct model *model)
{
	if (pythons->generation != model->generation)
		forget_ids(pythons);
	pythons->generation = model->generation;
}

void pythons_meet(struct pythons *pythons, const struct model *model, const struct dso *dso,
		  bool has_rules)
{
	const char *why = *dso->python.refusal ? dso->python.refusal :
			  "it does not export the symbols of 3.11 to 3.14";
	uint64_t *verdict;
	char *sentence;

	follow_model(pythons, model);
	verdict = map_at(&pythons->objects, dso->names.object);
	if (*verdict)
		return;
	*verdict = dso->python.layout.size && has_rules ? READABLE : REFUSED;
	if (*verdict == READABLE)
		return;
	sentence = xasprintf("no Python frames for %s: %s", dso->binary.path,
			     dso->python.layout.size ? "they need --unwind auto, and in a history "
			     "that of \"stackring start\"" : why);
	vector_for_each(known, &pythons->refusals.items) {
		if (!strcmp(*known, sentence)) {
			free(sentence);
			return;
		}
	}
	vector_push(&pythons->refusals.items, sentence);
}

/* Python keeps a byte of a file's name that is not UTF-8 as a surrogate. */
static char *put_character(char *to, uint32_t code)
{
	int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);

	if (!more || (code >= 0xdc80 && code <= 0xdcff)) {
		*to++ = code;
		return to;
	}
	*to++ = 0xff80 >> more | (code >> 6 * more & 0x3f >> more);
	while (more--)
		*to++ = 0x80 | (code >> 6 * more & 0x3f);
	return to;
}

static model_id add_text(struct model *model, const char *prefix,
			 const struct stackring_stack *text)
{
	size_t width = text->flags & (SR_TEXT_TWO_BYTES | SR_TEXT_FOUR_BYTES) ?: 1;
	struct cursor rest = {
		.at = (const uint8_t *)text->frames,
		.end = (const uint8_t *)text->frames +
		       MIN(text->count * sizeof(*text->frames), SR_PYTHON_TEXT_MAX),
	};
	char utf8[2 * SR_PYTHON_TEXT_MAX + 16], *to = stpcpy(utf8, prefix);

	for (uint32_t code; (code = cursor_fixed(&rest, width));)
		to = put_character(to, code);
	strcpy(to, text->flags & SR_TEXT_CUT ? "..." : "");
	return model_add_string(model, utf8);
}

/* Its object is its source file, so that two functions of one name stay apart. */
static model_id name_frame(struct splice *splice, struct sr_python_frame frame)
{
	const struct stackring_event *event = splice->event;
	struct stackring_stack *name = stackring_definition(event, frame.name, SR_RECORD_TEXT);
	struct stackring_stack *file = stackring_definition(event, frame.file, SR_RECORD_TEXT);
	struct model *model = splice->model;
	model_id object, function;
	uint64_t *id;

	if (!name || !file)
		return 0;
	if (!model_has(model, file->cookie[COOKIE_OBJECT]) || file->cookie[COOKIE_FUNCTION]) {
		file->cookie[COOKIE_OBJECT] = MODEL_ADD(model, KIND_OBJECT, object,
							add_text(model, "", file), .is_python = 1);
		file->cookie[COOKIE_FUNCTION] = 0;
	}
	object = file->cookie[COOKIE_OBJECT];
	if (name->cookie[COOKIE_OBJECT] != object || !name->cookie[COOKIE_FUNCTION]) {
		name->cookie[COOKIE_OBJECT] = object;
		name->cookie[COOKIE_FUNCTION] = MODEL_ADD(model, KIND_FUNCTION, function,
							  add_text(model, "py::", name), object);
	}
	function = name->cookie[COOKIE_FUNCTION];
	id = map_at(&splice->pythons->frames, (uint64_t)frame.line << 32 | model_index(function));
	*id = *id ?: MODEL_ADD(model, KIND_FRAME, frame, object, function, .line = frame.line);
	return *id;
}

static void push(struct splice *splice, model_id frame)
{
	if (splice->count == SR_DEPTH_MAX)
		splice->flags |= SR_STACK_TRUNCATED;
	else
		splice->frames[splice->count++] = frame;
}

static __noinline uint64_t learn_whether_loop(const struct splice *splice, model_id id)
{
	const struct frame *frame = model_frame(splice->model, id);

	return *map_at(&splice->pythons->loops, id) =
	       frame->function && map_get(&splice->pythons->objects, frame->object) == READABLE &&
	       is_python_loop(model_frame_name(splice->model, id)) ? LOOP : OTHER;
}

/* Says whether native frame @index is a call of the loop whose Python frames we should have. */
static inline bool is_loop(const struct splice *splice, uint32_t index)
{
	model_id id = splice->native[index];

	return (map_get(&splice->pythons->loops, id) ?: learn_whether_loop(splice, id)) == LOOP;
}

/* The innermost frame may be a loop that has yet to begin its first function, or has ended it. */
static void take_native(struct splice *splice, uint32_t end)
{
	for (; splice->taken < end; splice->taken++) {
		if (splice->taken && is_loop(splice, splice->taken))
			splice->flags |= SR_STACK_INCOMPLETE;
		push(splice, splice->native[splice->taken]);
	}
}

/* Returns the index of the anchor's native frame, or one that is out of range. */
static uint32_t place_anchor(const struct splice *splice, struct sr_python_frame anchor)
{
	const struct user_stack *copied = splice->copied;

	if (anchor.anchor == SR_ANCHOR_INNER)
		return anchor.value;
	if (copied && anchor.anchor == SR_ANCHOR_OUTER && anchor.value < copied->joined)
		return copied->count + copied->joined - 1 - anchor.value;
	for (uint32_t i = splice->taken;
	     copied && anchor.anchor == SR_ANCHOR_ADDRESS && i < copied->count; i++) {
		const struct user_frame *frame = &copied->frames[i];
		uint32_t top = i + 1 < copied->count ? frame[1].sp : copied->next_sp;

		if (frame->sp && top && !frame->signal &&
		    anchor.value - frame->sp < top - frame->sp)
			return i;
	}
	return UINT32_MAX;
}

/* A Python stack that was cut has no anchor for its last frames. */
static uint32_t next_loop(const struct splice *splice)
{
	uint32_t index = splice->taken;

	while (index < splice->depth && !is_loop(splice, index))
		index++;
	return index;
}

/* Under -X perf, each call of the loop comes from generated code that has its function's name. */
static bool is_trampoline(const struct splice *splice, uint32_t index)
{
	const struct frame *frame = model_frame(splice->model, splice->native[index]);

	return !frame->function ? frame_awaits_name(frame) :
	       starts_with(model_frame_name(splice->model, splice->native[index]), "py::");
}

/*
 * Puts @count Python frames in place of the native frame @index. Those that lie beyond a native
 * stack which ends early still come, after it.
 */
static void take_run(struct splice *splice, const uint64_t *words, uint32_t count, uint32_t index)
{
	bool is_placed = index >= splice->taken && index < splice->depth;

	take_native(splice, is_placed ? index : splice->depth);
	if (!is_placed && !(splice->flags & SR_STACK_TRUNCATED))
		splice->flags |= SR_STACK_INCOMPLETE;
	for (const uint64_t *word = words; word < words + count; word++) {
		struct sr_python_frame frame;

		memcpy(&frame, word, sizeof(frame));
		push(splice, name_frame(splice, frame));
	}
	if (!is_placed)
		return;
	if (!count)
		push(splice, splice->native[index]);
	splice->taken++;
	splice->taken += count && splice->taken < splice->depth &&
			 is_trampoline(splice, splice->taken);
}

static void take_python(struct splice *splice, const struct stackring_stack *python)
{
	uint32_t first = 0;

	splice->flags |= python->flags & (SR_STACK_TRUNCATED | SR_STACK_INCOMPLETE);
	for (uint32_t i = 0; i < python->count; i++) {
		struct sr_python_frame frame;

		memcpy(&frame, python->frames + i, sizeof(frame));
		if (frame.name)
			continue;
		take_run(splice, python->frames + first, i - first, place_anchor(splice, frame));
		first = i + 1;
	}
	if (first < python->count)
		take_run(splice, python->frames + first, python->count - first, next_loop(splice));
	if (python->flags & SR_STACK_TRUNCATED)
		splice->depth = splice->taken;
}

model_id pythons_splice(struct pythons *pythons, struct model *model, struct native_stack native,
			const struct stackring_event *event)
{
	struct splice splice;

	follow_model(pythons, model);
	splice.pythons = pythons;
	splice.model = model;
	splice.event = event;
	splice.copied = native.copied;
	splice.native = native.frames;
	splice.depth = native.depth;
	splice.flags = native.flags;
	splice.taken = 0;
	splice.count = 0;
	if (event && event->python)
		take_python(&splice, event->python);
	take_native(&splice, splice.depth);
	return model_add_stack(model, splice.flags, splice.frames, splice.count);
}

model_id pythons_check(struct pythons *pythons, struct model *model, model_id id)
{
	const struct stack *stack = model_stack(model, id);
	uint64_t *checked;

	follow_model(pythons, model);
	checked = map_at(&pythons->checked, id);
	*checked = *checked ?: pythons_splice(pythons, model, (struct native_stack) {
		.frames = stack->frames, .depth = model_depth(model, id), .flags = stack->flags
	}, NULL);
	return *checked;
}

void pythons_free(struct pythons *pythons)
{
	forget_ids(pythons);
	list_free(&pythons->refusals);
}
