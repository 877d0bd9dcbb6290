// SPDX-License-Identifier: GPL-2.0-only
#include "tools/output/cause.h"
#include "tools/util/text.h"

static const char *noun_of(const struct model *model, const struct cause *cause)
{
	static const char *const nouns[][2] = {
		{ "timer", "a timer" }, { "rcu", "an RCU callback" }, { "tasklet", "a tasklet" },
		{ "block", "a block request" },
	};
	const char *via = model_string(model, cause->via);

	for (size_t i = 0; i < ARRAY_SIZE(nouns); i++) {
		if (!strcmp(via, nouns[i][0]))
			return nouns[i][1];
	}
	return via;
}

model_id cause_step(struct model *model, model_id cause)
{
	return model_add_string(model, short_text("[queued as %.40s]",
						  noun_of(model, model_cause(model, cause))));
}

struct joined {
	uint64_t flags;
	size_t depth;
	model_id frames[SR_DEPTH_MAX];
};

static void append(struct joined *joined, const model_id *frames, size_t count)
{
	size_t fitting = MIN(count, SR_DEPTH_MAX - joined->depth);

	memcpy(joined->frames + joined->depth, frames, fitting * sizeof(*frames));
	joined->depth += fitting;
	joined->flags |= fitting < count ? SR_STACK_TRUNCATED : 0;
}

static void append_stack(struct joined *joined, const struct model *model, model_id stack)
{
	append(joined, model_stack(model, stack)->frames, model_depth(model, stack));
	joined->flags |= model_stack(model, stack)->flags &
			 (SR_STACK_TRUNCATED | SR_STACK_INCOMPLETE);
}

model_id cause_join(struct model *model, model_id user, model_id id)
{
	struct joined joined;

	if (!id)
		return user;
	joined.flags = joined.depth = 0;
	append_stack(&joined, model, user);
	for (; id; id = model_cause(model, id)->cause) {
		model_id function = MODEL_ADD(model, KIND_FUNCTION, function,
					      cause_step(model, id));
		model_id frame = MODEL_ADD(model, KIND_FRAME, frame, .function = function);

		append(&joined, &frame, 1);
		append_stack(&joined, model, model_cause(model, id)->kernel);
		append_stack(&joined, model, model_cause(model, id)->user);
	}
	return model_add_stack(model, joined.flags, joined.frames, joined.depth);
}

void print_cause_title(const struct model *model, model_id id, int indent)
{
	const struct cause *cause = model_cause(model, id);
	const struct task *task = model_task(model, cause->task);

	printf("%*squeued as ", indent, "");
	put_text(stdout, noun_of(model, cause));
	fputs(" by ", stdout);
	put_text(stdout, model_string(model, task->comm));
	if (task->tid ?: task->pid)
		printf(" %" PRIu64, task->tid ?: task->pid);
	if (cause->count > 1)
		printf(", the first of %" PRIu64 " requests", cause->count);
	puts(cause->skips ? ", after steps that are left out:" : ":");
}
