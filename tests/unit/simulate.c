// SPDX-License-Identifier: GPL-2.0-only
/*
 * usage: simulate SEED STEPS
 *
 * Runs the machine of world.c, prints the truth as JSON, and writes what recorders would have had:
 *
 *	whole		every event
 *	lossy		with gaps on each CPU
 *	chosen		as with "-C 0" and the presets
 *	partial		as with "-C 0 -e ..."
 *	part.N		as with --rotate
 *	live*.json	the rows that watch and top would have, from whole and from lossy
 */
#include <fcntl.h>
#include <unistd.h>

#include "tests/unit/world.h"
#include "tools/analysis/pairs/latency.h"
#include "tools/analysis/sched/waits.h"
#include "tools/trace/notes.h"

#define PRESETS		"syscalls\nfunc:f*\nrunq\noff-cpu\nleaks\n"
#define PARTS		5
#define RENEW_EVERY	97

static const char *const layouts[TYPES][4] = {
	[SYS_ENTER]	= { "raw_syscalls:sys_enter", "id" },
	[SYS_EXIT]	= { "raw_syscalls:sys_exit", "id", "ret" },
	[EXIT]		= { EXIT_EVENT, "pid" },
	[EXEC]		= { EXEC_EVENT, "old_pid", "pid" },
	[SWITCH]	= { SWITCH_EVENT, "prev_pid", "prev_state", "next_pid" },
	[WAKING]	= { WAKING_EVENT, "pid" },
	[WAKEUP]	= { "sched:sched_wakeup", "pid" },
	[WAKEUP_NEW]	= { "sched:sched_wakeup_new", "pid" },
	[KMALLOC]	= { "kmem:kmalloc", "ptr", "bytes_req", "bytes_alloc" },
	[KFREE]		= { "kmem:kfree", "ptr" },
	[CALL]		= { "kprobe:f0", SP_FIELD }, { "kprobe:f1", SP_FIELD },
			  { "kprobe:f2", SP_FIELD },
	[RETURN]	= { "kretprobe:f0", SP_FIELD, "ret" }, { "kretprobe:f1", SP_FIELD, "ret" },
			  { "kretprobe:f2", SP_FIELD, "ret" },
};

/* Whatever takes the events. */
struct sink {
	void (*take)(struct sink *sink, const struct sample *sample);
	struct model model;
	model_id formats[TYPES];
	uint64_t dropped, told;

	struct trace_writer writer;
	int fd;

	struct fields fields;
	struct input input;
	struct analysis *analysis;
	FILE *rows;
};

static struct world world;
static unsigned int seed;

static void define_formats(struct sink *sink)
{
	for (enum type type = 0; type < TYPES; type++) {
		char *layout = xstrdup("format:\n");

		for (int i = 1; i < 4 && layouts[type][i]; i++)
			layout = reconcat(layout,
					  layout, short_text("\n\tfield:u64 %s;", layouts[type][i]),
					  short_text("\toffset:%d;\tsize:8;\tsigned:0;", 8 * i),
					  NULL);
		if (type == SWITCH)
			layout = reconcat(layout, layout, "\n\tfield:char next_comm[16];",
					  "\toffset:32;\tsize:16;\tsigned:0;", NULL);
		sink->formats[type] = MODEL_ADD(&sink->model, KIND_FORMAT, format,
						model_add_string(&sink->model, layouts[type][0]),
						model_add_string(&sink->model, layout));
		free(layout);
	}
}

static void give(struct sink *sink, const struct event *event)
{
	struct model *model = &sink->model;
	const char *comm = event->tid ? short_text("life%u", event->life) : "swapper";
	struct sample sample = {
		.time = event->time,
		.cpu = event->cpu,
		.context = event->context,
		.format = sink->formats[event->type],
		.task = MODEL_ADD(model, KIND_TASK, task, event->pid, event->tid,
				  model_add_string(model, comm)),
		.fields = &event->fields,
		.fields_size = sizeof(event->fields),
	};

	if (event->fact) {
		model_id kernel = MODEL_ADD(model, KIND_OBJECT, object,
					    model_add_string(model, KERNEL_OBJECT));
		model_id name = model_add_function(model, short_text("fact%u", event->fact),
						   kernel);
		model_id frame = MODEL_ADD(model, KIND_FRAME, frame, kernel, name);

		sample.kernel = model_add_stack(model, 0, &frame, 1);
	}
	sink->take(sink, &sample);
}

/* A ring is full for a while, and says so before its next event. */
static void give_with_gaps(struct sink *sink)
{
	struct sample gaps[CPUS] = { 0 };
	int left[CPUS] = { 0 };

	srandom(seed);
	vector_for_each(event, &world.events) {
		struct sample *gap = &gaps[event->cpu];

		if (!left[event->cpu] && random() % (world.events.count / 8) == 0)
			left[event->cpu] = 1 + random() % 30;
		if (left[event->cpu]) {
			left[event->cpu]--;
			gap->lost++;
			sink->dropped++;
			continue;
		}
		gap->cpu = event->cpu;
		gap->time = event->time;
		if (gap->lost)
			sink->take(sink, gap);
		*gap = (struct sample) { .lost_since = event->time };
		give(sink, event);
	}
	for (struct sample *gap = gaps; gap < gaps + CPUS; gap++) {
		gap->time = world.now;
		if (gap->lost)
			sink->take(sink, gap);
	}
}

static void write_sample(struct sink *sink, const struct sample *sample)
{
	trace_write_sample(&sink->writer, sample);
}

static struct sink *open_trace(const char *path, const char *presets, const char *key,
			       const char *value)
{
	struct sink *sink = xcalloc(1, sizeof(*sink));

	sink->take = write_sample;
	sink->fd = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600);
	trace_writer_init(&sink->writer, sink->fd, &sink->model);
	trace_write_note(&sink->writer, "machine", "x86_64");
	trace_write_note(&sink->writer, "session", "1");
	trace_write_note(&sink->writer, "presets", presets);
	trace_write_note(&sink->writer, NOTE_TASKS, "all");
	if (key)
		trace_write_note(&sink->writer, key, value);
	define_formats(sink);
	return sink;
}

static void close_trace(struct sink *sink, bool is_last)
{
	if (is_last) {
		trace_write_note(&sink->writer, "ended", short_text("%" PRIu64, world.now));
		trace_write_stat(&sink->writer, 0, "events", sink->writer.events);
	}
	trace_writer_finish(&sink->writer);
	close(sink->fd);
	model_reset(&sink->model);
	free(sink);
}

static void write_traces(void)
{
	struct sink *whole = open_trace("whole", PRESETS, NULL, NULL);
	struct sink *lossy = open_trace("lossy", PRESETS, NULL, NULL);
	struct sink *chosen = open_trace("chosen", PRESETS, NOTE_CPUS, "0");
	struct sink *partial = open_trace("partial", "", NOTE_CPUS, "0");
	size_t count = world.events.count;

	vector_for_each(event, &world.events) {
		give(whole, event);
		give(chosen, event);
		if (!event->cpu)
			give(partial, event);
	}
	give_with_gaps(lossy);
	close_trace(whole, true);
	close_trace(lossy, true);
	close_trace(chosen, true);
	close_trace(partial, true);
	for (int part = 1; part <= PARTS; part++) {
		struct sink *sink = open_trace(short_text("part.%d", part), PRESETS, "part",
					       short_text("%d", part));

		for (size_t i = count * (part - 1) / PARTS; i < count * part / PARTS; i++)
			give(sink, &world.events.at[i]);
		close_trace(sink, part == PARTS);
	}
}

static void print_rows(struct sink *sink)
{
	vector_for_each(row, &sink->analysis->profile.rows) {
		model_id stack = model_site(&sink->model, row->site)->kernel;

		fprintf(sink->rows, "{\"kernel\": [\"%s\"], \"weight\": %" PRIu64 "}\n",
			model_frame_name(&sink->model, model_stack(&sink->model, stack)->frames[0]),
			row->weight);
	}
}

/* This does what tools/cli/live.c does, but starts again far more often. */
static void feed_live(struct sink *sink, const struct sample *sample)
{
	struct model retired;
	struct fields old;

	input_push(&sink->input, sample);
	sink->told += sample->lost;
	sink->analysis->ops->feed(sink->analysis, sample);
	if (sample->lost || sink->input.events % RENEW_EVERY)
		return;
	print_rows(sink);
	retired = model_retire(&sink->model);
	old = fields_retire(&sink->fields, &retired);
	define_formats(sink);
	analysis_renew(sink->analysis, &old);
	fields_free(&old);
	model_reset(&retired);
}

static bool has_lost(uint64_t time, void *argument)
{
	const struct sink *sink = argument;

	return sink->dropped > sink->told;
}

static void run_live(const char *path, const struct analysis_ops *ops, bool with_gaps)
{
	struct sink sink = { .take = feed_live, .rows = fopen(path, "w") };
	struct selection all = SELECT_ALL;

	sink.fields.model = &sink.model;
	sink.fields.machine = MACHINE_X86_64;
	sink.input = (struct input) {
		.fields = &sink.fields, .selection = &all, .has_lost = has_lost, .argument = &sink
	};
	input_open_live(&sink.input, NOTE_TASKS " all\n", "syscalls\nfunc:f*\noff-cpu\n");
	define_formats(&sink);
	sink.analysis = analysis_create(ops);
	analysis_begin(sink.analysis, &sink.input);
	if (with_gaps)
		give_with_gaps(&sink);
	for (size_t i = 0; !with_gaps && i < world.events.count; i++)
		give(&sink, &world.events.at[i]);
	input_end_live(&sink.input, world.now);
	analysis_finish(sink.analysis);
	print_rows(&sink);
	analysis_destroy(sink.analysis);
	input_close(&sink.input);
	fields_free(&sink.fields);
	model_reset(&sink.model);
	fclose(sink.rows);
}

static void print_truth(void)
{
	static const char *const kinds[] = { "", "syscall", "function", "sleep", "wait", "leak" };

	printf("{\"migrations\": %u, \"execs\": %u, \"reused\": %u, \"facts\": [\n{}",
	       world.migrations, world.execs_from_threads, world.reused_ids);
	vector_for_each(fact, &world.facts) {
		if (fact->weight)
			printf(",\n{\"name\": \"fact%td\", \"kind\": \"%s\", \"cpu\": %u, "
			       "\"comm\": \"life%u\", \"weight\": %" PRIu64 ", \"self\": %" PRIu64
			       "}", fact - world.facts.at, kinds[fact->kind], fact->cpu, fact->life,
			       fact->weight, fact->weight - fact->inner);
	}
	puts("]}");
}

int main(int argc, char **argv)
{
	if (argc != 3)
		die("usage: simulate SEED STEPS");
	seed = atoi(argv[1]);
	srandom(seed);
	world_run(&world, atoi(argv[2]));
	write_traces();
	run_live("live-calls.json", &latency_analysis, false);
	run_live("live-sleeps.json", &waits_analysis, false);
	run_live("live-lossy-calls.json", &latency_analysis, true);
	run_live("live-lossy-sleeps.json", &waits_analysis, true);
	print_truth();
	return 0;
}
