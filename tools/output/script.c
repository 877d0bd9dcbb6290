// SPDX-License-Identifier: GPL-2.0-only
/* One event after another, laid out as perf script does. */
#include "tools/output/cause.h"
#include "tools/output/describe.h"

static void print_stack(struct model *model, model_id id)
{
	const struct stack *stack = model_stack(model, id);

	for (size_t i = 0, depth = model_depth(model, id); i < depth; i++) {
		const struct frame *frame = model_frame(model, stack->frames[i]);
		const char *path = model_frame_path(model, stack->frames[i]);

		printf("\t%16" PRIx64 " ", frame->address);
		put_text(stdout,
			 frame->function ? model_frame_name(model, stack->frames[i]) : "[unknown]");
		/* Importers take every row for a frame, and its name up to the last plus sign. */
		if (frame->file) {
			fputs(" (", stdout);
			put_text(stdout, is_python_frame(model, stack->frames[i]) ?
				 lbasename(path) : model_string(model, frame->file));
			printf(":%" PRIu64 ")", frame->line);
		}
		printf(frame->function ? "+0x%" PRIx64 " (" : " (", frame->offset);
		if (frame->inlined)
			path = "inlined";
		put_text(stdout, *path ? path : "[unknown]");
		fputs(")\n", stdout);
	}
}

void print_sample(struct fields *fields, const struct sample *sample)
{
	uint64_t seconds = sample->time / NS_PER_S, us = sample->time % NS_PER_S / 1000;
	struct model *model = fields->model;
	const struct task *task = model_task(model, sample->task);
	const char *flags[STACK_FLAGS_MAX], *comm = model_string(model, task->comm), *text;
	size_t size, count = stack_flag_names(model, sample->kernel, sample->user, flags);

	/* Importers stop at anything but an event that has a frame. */
	if (sample->lost) {
		printf("[lost]     0 [%03u] %5" PRIu64 ".%06" PRIu64 ": lost: ", sample->cpu,
		       seconds, us);
		printf("# lost %" PRIu64 " events on CPU %u before %" PRIu64 ".%06" PRIu64
		       "\n\t%16d [lost] ([unknown])\n\n", sample->lost, sample->cpu, seconds, us,
		       0);
		return;
	}
	/* Importers take a leading # for a comment, and leading space for a frame. */
	put_escaped(stdout, comm, !!*comm, "# ");
	put_text(stdout, *comm ? comm + 1 : "[unknown]");
	printf(" %5" PRIu64 " [%03u] %5" PRIu64 ".%06" PRIu64 ": ", task->tid, sample->cpu, seconds,
	       us);
	put_text(stdout, model_event_name(model, sample->format));
	fputs(": ", stdout);
	text = fields_text(fields, sample, &size);
	put_escaped(stdout, text, size, "");
	for (size_t i = 0; i < count; i++)
		printf(" [%s]", flags[i]);
	putchar('\n');
	print_stack(model, sample->kernel);
	print_stack(model, cause_join(model, sample->user, sample->cause));
	putchar('\n');
}
