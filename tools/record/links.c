// SPDX-License-Identifier: GPL-2.0-only
#include "tools/record/links.h"

/* It makes no difference how a softirq came to run. */
static bool same_way(struct model *model, model_id one, model_id other)
{
	size_t depth = one == other ? 0 : MIN(model_depth(model, one), model_depth(model, other));

	for (size_t i = 0; i < depth; i++) {
		model_id frame = model_stack(model, one)->frames[i];

		if (frame != model_stack(model, other)->frames[i])
			break;
		if (strstr(model_frame_name(model, frame), "_softirq"))
			return true;
	}
	return one == other;
}

static bool same_step(struct model *model, const struct cause *one, const struct cause *other)
{
	return one->via == other->via && same_way(model, one->kernel, other->kernel);
}

/* All delayed work is queued by its timer in the same way, so what came before must match too. */
static bool repeats(struct model *model, const struct cause *cause, model_id id)
{
	const struct cause *earlier = model_cause(model, id);

	return earlier->cause && same_step(model, cause, earlier) &&
	       (id == cause->cause || same_step(model, model_cause(model, cause->cause),
						model_cause(model, earlier->cause)));
}

/* Work that keeps queueing itself would make a chain with no end, so repeats are left out. */
static void shorten(struct model *model, struct cause *cause)
{
	for (model_id id = cause->cause; id; id = model_cause(model, id)->cause) {
		if (repeats(model, cause, id)) {
			cause->cause = model_cause(model, id)->cause;
			cause->skips = true;
			return;
		}
	}
	if (model_chain_length(model, cause->cause) == CAUSES_MAX) {
		cause->cause = model_cause(model, cause->cause)->cause;
		cause->skips = true;
	}
}

static void put(struct links *links, uint32_t index, uint32_t serial, model_id cause)
{
	*map_at(&links->causes, index) = (uint64_t)serial << 32 | model_index(cause);
}

void links_add(struct links *links, struct model *model, const struct sample *sample,
	       const char *label)
{
	struct cause cause = {
		.via = model_add_string(model, strchr(label, ':') ? strchr(label, ':') + 1 : label),
		.task = sample->task,
		.kernel = sample->kernel,
		.user = sample->user,
		.cause = sample->cause,
		.count = 1,
	};
	struct sr_link_id id;

	if (sample->fields_size < sizeof(id))
		return;
	memcpy(&id, sample->fields, sizeof(id));
	if (sample->context != SR_CONTEXT_TASK) {
		cause.task = MODEL_ADD(model, KIND_TASK, task,
				       .comm = model_add_string(model, INTERRUPT_COMM));
		cause.kernel = model_interrupt_alone(model, cause.kernel);
	}
	shorten(model, &cause);
	put(links, id.index % SR_LINKS_MAX, id.serial,
	    model_add(model, KIND_CAUSE, &cause, sizeof(cause)));
}

model_id links_find(const struct links *links, struct model *model, const struct sr_cause *cause)
{
	uint64_t known = map_get(&links->causes, cause->link.index);
	model_id id = model_id_at(model, known);
	struct cause counted;

	if (!known || known >> 32 != cause->link.serial)
		return 0;
	if (cause->count <= 1)
		return id;
	counted = *model_cause(model, id);
	counted.count = cause->count;
	return model_add(model, KIND_CAUSE, &counted, sizeof(counted));
}

void links_carry_over(struct links *links, struct model *model, const struct model *old)
{
	map_for_each(entry, &links->causes)
		entry->value = entry->value >> 32 << 32 |
			       model_index(model_copy(model, old, model_id_at(old, entry->value)));
}
