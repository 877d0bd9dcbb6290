// SPDX-License-Identifier: GPL-2.0-only
#include "tools/cli/live.h"
#include "tools/cli/screen.h"
#include "tools/output/fold.h"
#include "tools/record/diagnostics.h"

#define DELAY		(200 * NS_PER_MS)
#define INTERVAL	(100 * NS_PER_MS)
#define REFRESH		NS_PER_S
#define ENTRIES_MAX	1000000
#define LINES_PER_ROW	3

struct counter {
	struct latency_listener listener;
	struct live *live;
};

/* Beside pairs, whose weight is their time, other events weigh nothing. */
static void count_other(struct latency_listener *listener, const struct sample *sample)
{
	struct live *live = container_of(listener, struct counter, listener)->live;

	if (!sample->lost && input_was_asked(&live->input, sample))
		profile_add(&live->analysis->profile, sample, 0, NULL);
}

static void draw_stack(struct model *model, const char *title, model_id id)
{
	screen_newline();
	for (size_t i = 0; i < model_depth(model, id); i++) {
		fputs(i ? " < " : title, stdout);
		put_text(stdout, model_frame_name(model, model_stack(model, id)->frames[i]));
	}
}

/* @elapsed is the time since the row was last drawn. */
static void draw_row(const struct profile *profile, const struct profile_row *row, uint64_t elapsed)
{
	double rate = (double)(row->count - row->seen) * NS_PER_S / (elapsed + 1);
	const struct site *site = model_site(profile->model, row->site);

	screen_newline();
	printf("%10" PRIu64 " %5.1f%% %9s",
	       row->count, 100.0 * row->weight / (profile->weight ?: 1),
	       profile->is_time ? human_time(row->weight) :
	       profile->weighed_by ? short_text("%" PRIu64, row->weight) :
	       short_text("%.0f", rate));
	print_labels(profile->model, row->site, NULL);
	draw_stack(profile->model, "    [k] ", site->kernel);
	draw_stack(profile->model, "    [u] ", site->user);
}

static void draw(const struct live *live, uint64_t *drawn_at)
{
	struct profile *profile = &live->analysis->profile;
	int rows = (screen_begin() - 2) / LINES_PER_ROW;
	uint64_t now = now_ns();

	profile_sort(profile);
	printf("%" PRIu64 " events, %" PRIu64 " lost, %zu stacks in %.0f s   (q quits, "
	       "z starts again)", profile->events, profile->lost, profile->rows.count,
	       (double)(now - live->started_at) / NS_PER_S);
	screen_newline();
	printf("%10s %6s %9s  %s", "COUNT", "SHARE",
	       profile->weighed_by || profile->is_time ? "TOTAL" : "PER SEC",
	       profile->by ? "BY" : "EVENT AND PROCESS");
	vector_for_each(row, &profile->rows) {
		if (rows-- > 0)
			draw_row(profile, row, now - *drawn_at);
		row->seen = row->count;
	}
	screen_end();
	*drawn_at = now;
}

/* This habit comes from perf top. */
static const struct option_spec top_options[] = { { .name = "stdio" }, { 0 } };

static int top(struct parser *parser)
{
	static struct live live = { .entries_max = ENTRIES_MAX };
	struct counter counter = { .listener.take_other = count_other, .live = &live };
	struct capture *capture = &live.run.capture;
	struct record_opts opts;
	uint64_t drawn_at = 0;
	char key = 0;
	int status;

	record_opts_init_live(&opts, parser);
	parser_add(parser, NULL, top_options, NULL);
	parser_run(parser);
	live.listener = &counter.listener;
	opts.shows_totals = true;
	record_opts_finish(&opts, parser->arguments);
	opts.config.interval = opts.aggregates ? INTERVAL : 0;
	live_start(&live, &opts, DELAY, true);

	screen_take();
	do {
		if (key == 'z')
			live_start_again(&live);
		if (key || now_ns() - drawn_at >= REFRESH)
			draw(&live, &drawn_at);
		key = screen_key();
	} while (key != 'q' && !ferror(stdout) && capture_step(capture));
	live_stop(&live);
	screen_give_back();

	/* This last picture stays on the screen. */
	draw(&live, &drawn_at);
	print_diagnostics(capture);
	status = live_finish(&live);
	record_opts_free(&opts);
	return status;
}

const struct command top_command = {
	.name = "top",
	.summary = "Show the busiest stacks, refreshed in place",
	.usage = "-e EVENT [OPTIONS] [-- COMMAND...]",
	.runs_program = true,
	.run = top,
};
