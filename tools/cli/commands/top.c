// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "tools/cli/live-pairs.h"
#include "tools/cli/screen.h"
#include "tools/output/fold.h"
#include "tools/record/diagnostics.h"

#define DELAY		(200 * NS_PER_MS)
#define REFRESH		NS_PER_S
#define ENTRIES_MAX	1000000
#define LINES_PER_ROW	3

static struct run run;
static struct fields fields = { &run.model };
static struct profile profile = { &run.model, .fields = &fields };
static uint64_t counting_since, drawn_at;

static void count_pair(const struct pair *pair);

static struct live_pairs pairs = { count_pair };

static void count_pair(const struct pair *pair)
{
	profile_count(&profile, latency_row(&pairs.latency, &profile, pair), pair->ns);
}

/* Beside pairs, whose weight is their time, other events weigh nothing. */
static void count(const struct sample *sample, void *unused)
{
	(void)unused;
	if (!live_pairs_feed(&pairs, sample))
		profile_add(&profile, sample, !pairs.pairer.count, NULL);
}

static void start_again(void)
{
	live_pairs_forget(&pairs);
	profile_free(&profile);
	fields_free(&fields);
	capture_reset_model(&run.capture);
	capture_name_sources(&run.capture);
	counting_since = now_ns();
}

static void draw_stack(const char *title, model_id id)
{
	screen_newline();
	for (size_t i = 0; i < model_depth(&run.model, id); i++) {
		fputs(i ? " < " : title, stdout);
		put_text(stdout, model_frame_name(&run.model, model_stack(&run.model, id)->frames[i]));
	}
}

static void draw(void)
{
	int rows = (screen_begin() - 2) / LINES_PER_ROW;
	uint64_t now = now_ns();

	profile_sort(&profile);
	printf("%" PRIu64 " events, %" PRIu64 " lost, %zu stacks in %.0f s   (q quits, z starts again)",
	       profile.events, profile.lost, profile.rows.count,
	       (double)(now - counting_since) / NS_PER_S);
	screen_newline();
	printf("%10s %6s %9s  %s", "COUNT", "SHARE", pairs.pairer.count ? "TOTAL" : "PER SEC", "EVENT AND PROCESS");

	vector_for_each(row, &profile.rows) {
		const struct site *site = model_site(&run.model, row->site);

		if (rows-- > 0) {
			screen_newline();
			printf("%10" PRIu64 " %5.1f%% %9s", row->count, 100.0 * row->weight / (profile.weight ?: 1),
			       pairs.pairer.count ? human_time(row->weight) :
			       short_text("%.0f", (double)(row->count - row->seen) * NS_PER_S / (now - drawn_at + 1)));
			print_labels(&run.model, row->site, NULL);
			draw_stack("    [k] ", site->kernel);
			draw_stack("    [u] ", site->user);
		}
		row->seen = row->count;
	}
	screen_end();
	drawn_at = now;
}

static int top(int argc, char **argv)
{
	struct record_opts opts;
	char key = 0;
	int status;

	record_opts_parse_live(&opts, argc, argv);
	run_start(&run, &opts, (struct run_options) { DELAY, STDOUT_FILENO });
	live_pairs_begin(&pairs, &opts, &run.capture, &fields);
	run.capture.deliver = count;
	start_again();

	screen_take();
	do {
		if (key == 'z' || run.model.entries.count > ENTRIES_MAX)
			start_again();
		if (key || now_ns() - drawn_at >= REFRESH)
			draw();
		key = screen_key();
	} while (key != 'q' && !ferror(stdout) && capture_step(&run.capture));
	capture_finish(&run.capture);
	screen_give_back();

	/* What stays on the screen. */
	draw();
	print_diagnostics(&run.capture);
	live_pairs_end(&pairs);
	profile_free(&profile);
	fields_free(&fields);
	status = run_finish(&run);
	record_opts_free(&opts);
	return status;
}

const struct command top_command = {
	.name = "top",
	.summary = "Show the busiest stacks, refreshed in place",
	.help = "-e EVENT [OPTIONS] [-- COMMAND...]\n\n" LIVE_HELP,
	.run = top,
};
