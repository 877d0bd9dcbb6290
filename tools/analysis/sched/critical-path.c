// SPDX-License-Identifier: GPL-2.0-only
#include "tools/analysis/sched/critical-path.h"
#include "tools/analysis/sched/lock-wait.h"
#include "tools/trace/notes.h"
#include "tools/trace/preset.h"
#include "tools/util/values.h"

/* These only end loops that a damaged trace, or a reused id, can make. */
#define HOPS_MAX	64
#define ANCESTORS_MAX	1024

/* A part of the path that is one thread's, and has yet to be gone through. */
struct leg {
	const struct life *life;	/* or NULL */
	uint64_t from, to;
	unsigned int hops;		/* from thread to thread, since time last went back */
	model_id task;			/* once it is known to be a run */
};

/* The runs of the programs of one name. */
struct running {
	uint64_t ns, ticks;
};

struct walk {
	struct critical_path *path;
	struct model *model;
	uint64_t pid;			/* of the target */
	VECTOR(struct leg) legs, runs;
};

static model_id label(struct model *model, const char *key, const char *text)
{
	return MODEL_ADD(model, KIND_LABEL, label, model_add_string(model, key),
			 model_add_string(model, text));
}

/* A flame graph has no labels, so what a thread waited for becomes its innermost frame. */
static model_id with_leaf(struct model *model, model_id stack, const char *state, const char *name)
{
	size_t depth = MIN(model_depth(model, stack), SR_DEPTH_MAX - 1);
	char *text = concat("[", state, *name ? " " : "", name, "]", NULL);
	model_id frames[SR_DEPTH_MAX];

	frames[0] = MODEL_ADD(model, KIND_FRAME, frame,
			      .function = MODEL_ADD(model, KIND_FUNCTION, function,
						    model_add_string(model, text)));
	memcpy(frames + 1, model_stack(model, stack)->frames, depth * sizeof(*frames));
	free(text);
	return model_add_stack(model, model_stack(model, stack)->flags, frames, depth + 1);
}

static void charge(struct walk *walk, struct sample sample, uint64_t ns, const char *state,
		   model_id handler)
{
	struct profile *profile = &walk->path->analysis.profile;
	struct model *model = walk->model;
	const char *comm = model_string(model, model_task(model, sample.task)->comm);
	model_id labels[3];
	size_t count = 0;

	if (!ns || !input_selects(walk->path->analysis.input, &sample, NULL))
		return;
	labels[count++] = label(model, "state", state);
	if (handler)
		labels[count++] = label(model, "handler", model_string(model, handler));
	labels[count++] = label(model, "comm", *comm ? comm : "[unknown]");
	if (profile->is_exclusive && strcmp(state, thread_state_names[STATE_RUNNING]))
		sample.kernel = with_leaf(model, sample.kernel, state,
					  model_string(model, handler));
	profile_count(profile, profile_row(profile, &sample, profile->by ? 0 :
		      model_add(model, KIND_LABELS, labels, count * sizeof(*labels)), 0),
		      ns, sample.time, sample.task);
}

/* The path is found from its true end, even if only an earlier part of it is wanted. */
static uint64_t wanted(const struct walk *walk, uint64_t from, uint64_t to)
{
	return from < walk->path->to ? MIN(to, walk->path->to) - from : 0;
}

static void charge_unknown(struct walk *walk, uint64_t from, uint64_t to)
{
	walk->path->unknown += wanted(walk, from, to);
	charge(walk, (struct sample) { .time = from }, wanted(walk, from, to),
	       thread_state_names[STATE_UNKNOWN], 0);
}

static struct sample sleeper(const struct life *life, const struct span *span, uint64_t time)
{
	return (struct sample) {
		.time = time, .task = span->task ?: life->task, .kernel = span->kernel,
		.user = span->user,
	};
}

static bool is_own(const struct walk *walk, const struct life *life)
{
	for (int i = 0; life && i < ANCESTORS_MAX; i++, life = life->parent) {
		if (life->task && model_task(walk->model, life->task)->pid == walk->pid)
			return true;
	}
	return false;
}

static void add_leg(struct walk *walk, const struct life *life, uint64_t from, uint64_t to,
		    unsigned int hops)
{
	if (from < to)
		vector_push(&walk->legs, (struct leg) {
			.life = life, .from = from, .to = to, .hops = hops
		});
}

/*
 * Shares a wait out among those who led up to its end. If that began in the command, the path stays
 * there. Anybody else counts only for as long as they were waited for: what a server did before it
 * was asked has held nothing up. Nor has what a lock's holder did before the lock was wanted.
 */
static void follow_wakers(struct walk *walk, struct leg leg, const struct span *span)
{
	const struct lives *lives = &walk->path->lives;
	const struct actor *actor = lives->actors.at + span->first_actor;
	const struct actor *last = actor + span->actors - 1;
	bool stays = last->handler == IN_THREAD && is_own(walk, lives_find(lives, last->tid)) &&
		     !is_lock_wait(walk->model, leg.life, span);
	uint64_t floor = stays ? leg.from : MAX(leg.from, span->from), to = leg.to;

	add_leg(walk, leg.life, leg.from, floor, 0);
	for (; actor <= last; actor++) {
		uint64_t from = actor == last ? floor : MIN(MAX(actor[1].time, floor), to);

		if (actor->handler == IN_THREAD || actor->handler == IN_WORK)
			add_leg(walk, lives_find(lives, actor->tid), from, to, leg.hops + 1);
		else
			charge(walk, sleeper(leg.life, span, from), wanted(walk, from, to),
			       handler_names[actor->handler], actor->name);
		to = from;
	}
}

static bool ends_at(const struct life *life, const struct span *span, uint64_t time)
{
	return span + 1 < life->spans.at + life->spans.count && span[1].from == time;
}

static void go_through(struct walk *walk, struct leg leg)
{
	const struct input *input = walk->path->analysis.input;

	for (uint64_t from; leg.from < leg.to; leg.to = from, leg.hops = 0) {
		const struct span *span = life_span(leg.life, leg.to);

		from = span ? MAX(span->from, leg.from) : leg.from;
		if (!span || span->state == STATE_UNKNOWN || leg.hops > HOPS_MAX ||
		    input_missed(input, walk->path->recording, from, leg.to)) {
			charge_unknown(walk, from, leg.to);
		} else if (span->actors && ends_at(leg.life, span, leg.to)) {
			follow_wakers(walk, leg, span);
			return;
		} else if (span->state == STATE_RUNNING) {
			if (from < walk->path->to)
				vector_push(&walk->runs, (struct leg) {
					.life = leg.life, .from = from,
					.to = MIN(leg.to, walk->path->to),
					.task = span->task ?: leg.life->task,
				});
		} else {
			struct sample sample = sleeper(leg.life, span, from);

			if (span->state != STATE_BLOCKED)
				sample.kernel = sample.user = 0;
			charge(walk, sample, wanted(walk, from, leg.to),
			       thread_state_names[span->state], 0);
		}
	}
}

static const struct tick *first_tick_after(const struct life *life, uint64_t time)
{
	size_t low = 0, high = life->ticks.count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (life->ticks.at[middle].time <= time)
			low = middle + 1;
		else
			high = middle;
	}
	return low ? life->ticks.at + low : life->ticks.at;
}

/* Most runs are too short for a sample, so all those of one program share all its samples. */
static void charge_runs(struct walk *walk)
{
	const char *state = thread_state_names[STATE_RUNNING];
	struct map by_comm = { 0 };

	vector_for_each(run, &walk->runs) {
		struct running *all = map_state(&by_comm, model_task(walk->model, run->task)->comm,
						sizeof(*all));

		all->ns += run->to - run->from;
		all->ticks += first_tick_after(run->life, run->to) -
			      first_tick_after(run->life, run->from);
	}
	vector_for_each(run, &walk->runs) {
		struct running *left = map_state(&by_comm, model_task(walk->model, run->task)->comm,
						 sizeof(*left));
		const struct tick *end = first_tick_after(run->life, run->to);

		if (!left->ticks && left->ns)
			charge(walk, (struct sample) { .time = run->from, .task = run->task },
			       run->to - run->from, state, 0);
		for (const struct tick *tick = first_tick_after(run->life, run->from); tick != end;
		     tick++) {
			uint64_t ns = left->ns / left->ticks--;

			left->ns -= ns;
			charge(walk, (struct sample) {
				.time = MAX(tick->time - MIN(ns, tick->time), run->from),
				.task = run->task, .kernel = tick->kernel, .user = tick->user,
				.cause = tick->cause,
			}, ns, state, 0);
		}
	}
	map_free_states(&by_comm);
}

static uint64_t target_of(const struct input *input)
{
	char *text = notes_get(input->notes, NOTE_TARGET);
	uint64_t pid = strtoull(text, NULL, 10);

	free(text);
	return pid;
}

bool has_critical_path(const struct input *input)
{
	return presets_have(input->merge.presets, TIMELINE_PRESET) && target_of(input);
}

/* Sets the path's times, and returns the thread in which it ends. A process ends with its last. */
static const struct life *find_ends(struct walk *walk, uint64_t tid)
{
	struct critical_path *path = walk->path;
	const struct life *first = NULL, *last;

	map_for_each(entry, &path->lives.by_tid) {
		const struct life *life = (const struct life *)entry->value;

		if (life->task && model_task(walk->model, life->task)->tid == tid)
			first = life;
	}
	if (!first)
		die("the trace has no event of thread %" PRIu64 "; \"stackring report --off-cpu "
		    "--by tid\" lists those that it has", tid);
	last = first;
	walk->pid = model_task(walk->model, first->task)->pid;
	map_for_each(entry, &path->lives.by_tid) {
		const struct life *life = (const struct life *)entry->value;

		if (!path->thread && last->ended_at && life->ended_at > last->ended_at &&
		    model_task(walk->model, life->task)->pid == walk->pid)
			last = life;
	}
	path->task = first->task;
	path->has_ended = last->ended_at;
	path->from = first->chosen_at ?: first->seen_at;
	path->to = last->ended_at ?: input_end_of(path->analysis.input, path->recording);
	return last;
}

static void path_begin(struct analysis *analysis)
{
	struct critical_path *path = critical_path_of(analysis);
	const struct input *input = analysis->input;

	if (!presets_have(input->merge.presets, TIMELINE_PRESET))
		die("a critical path needs every switch and wakeup; record with --timeline");
	if (!path->thread && !target_of(input))
		die("the trace is of no one command or process; name the thread whose time to "
		    "explain, as in --critical-path TID");
	analysis->profile.is_time = true;
	path->unknown = 0;
	path->recording = SIZE_MAX;
	path->lives = (struct lives) {
		.sched.fields = input->fields, .handlers.fields = input->fields
	};
}

static void path_feed(struct analysis *analysis, const struct sample *sample)
{
	struct critical_path *path = critical_path_of(analysis);
	struct input *input = analysis->input;

	path->recording = path->recording == SIZE_MAX ? input->recording : path->recording;
	if (input->recording != path->recording) {
		notes_add(&input->caveats, NOTE_CAVEAT, "only the earliest recording is used");
		return;
	}
	analysis->profile.lost += sample->lost;
	lives_feed(&path->lives, sample, input->follows_gap);
}

static void path_finish(struct analysis *analysis)
{
	struct critical_path *path = critical_path_of(analysis);
	const struct selection *selection = analysis->input->selection;
	struct walk walk = { .path = path, .model = analysis->profile.model };
	const struct life *last = find_ends(&walk, path->thread ?: target_of(analysis->input));
	uint64_t start = path->from, end = path->to;

	path->from = MAX(start, selection_time(selection, selection->from));
	path->to = MAX(path->from, MIN(end, selection_time(selection, selection->to)));
	path->is_part = path->from != start || path->to != end;
	add_leg(&walk, last, path->from, end, 0);
	while (walk.legs.count)
		go_through(&walk, walk.legs.at[--walk.legs.count]);
	charge_runs(&walk);
	free(walk.legs.at);
	free(walk.runs.at);
	lives_free(&path->lives);
}

static bool is_thread(const char *word)
{
	return *word && !word[strspn(word, "0123456789")];
}

static void take_thread(void *target, const char *value)
{
	struct critical_path *path = target;

	path->thread = value ? parse_number("--critical-path", value, 1, INT32_MAX) : 0;
}

static const struct option_spec path_options[] = {
	{
		.name = "critical-path", .value = "TID", .is_value = is_thread, .take = take_thread,
		.help = "the command's wall time, or that thread's, put down to what it waited for "
			"in the end",
	},
	{ 0 }
};

const struct analysis_ops critical_path_analysis = {
	.options = path_options,
	.size = sizeof(struct critical_path),
	.derives_rows = true,
	.begin = path_begin,
	.feed = path_feed,
	.finish = path_finish,
};
