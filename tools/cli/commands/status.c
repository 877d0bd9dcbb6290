// SPDX-License-Identifier: GPL-2.0-only
#include <glob.h>

#include "tools/cli/record-opts.h"
#include "tools/record/diagnostics.h"

#define NAMED_DEVICES "/sys/class/misc/stackring-"

static const char *const reader_names[] = { "pending", "attached", "detached", "kernel" };

struct state {
	const char *name;
	struct stackring *session;
	const struct sr_info *info;
	bool has_history;
	struct sr_history_status history;
	uint64_t now;
	uint64_t stats[SR_STATS];
	uint64_t lost;
};

static uint64_t held(const struct sr_history_status *history)
{
	return history->pushed - history->recycled - history->failed - history->cleared;
}

static void put_events(const struct state *state, void (*put)(FILE *out, const char *text))
{
	struct sr_source_info info = { .size = sizeof(info) };

	for (; !stackring_source(state->session, &info); info.source++) {
		fputs(info.source ? ", " : "", stdout);
		put(stdout, info.label);
	}
}

static void print_text(const struct state *state)
{
	const struct sr_history_status *history = &state->history;

	printf("%s: %s\n  events:   ", state->name,
	       !state->has_history ? "being recorded" : history->frozen ? "frozen" : "recording");
	put_events(state, put_text);
	puts(state->info->sources ? "" : "markers only");
	if (state->has_history) {
		printf("  time:     %.6f to %.6f (%.3f s)", (double)history->since / NS_PER_S,
		       (double)state->now / NS_PER_S, (double)(state->now - history->since) / NS_PER_S);
		if (history->frozen)
			printf(", frozen at %.6f", (double)history->frozen / NS_PER_S);
		printf("\n  memory:   %s of %s\n", human_size(history->memory), human_size(history->limit));
		if (history->short_of_memory)
			printf("            the machine was last short of memory at %.6f; it stopped growing, and has given back %s\n",
			       (double)history->short_of_memory / NS_PER_S, human_size(history->given_back));
		printf("  records:  %" PRIu64 " held; %llu pushed, %llu recycled, %llu failed, %llu cleared\n",
		       held(history), history->pushed, history->recycled, history->failed,
		       history->cleared);
	} else {
		printf("  reader:   %s\n  records:  %" PRIu64 "\n", reader_names[state->info->reader],
		       state->stats[SR_STAT_RECORDS]);
	}
	printf("  lost:     %" PRIu64 "\n  markers:  %s when full; %" PRIu64 " stalls, %.3f s\n",
	       state->lost, policy_names[state->info->when_full], state->stats[SR_STAT_STALLS],
	       (double)state->stats[SR_STAT_STALL_NS] / NS_PER_S);
}

static void print_json(const struct state *state)
{
	const struct sr_history_status *history = &state->history;

	fputs("{\"name\": ", stdout);
	put_json(stdout, state->name);
	printf(", \"reader\": \"%s\", \"when_full\": \"%s\", \"lost\": %" PRIu64 ", \"sources\": [",
	       reader_names[state->info->reader], policy_names[state->info->when_full], state->lost);
	put_events(state, put_json);
	putchar(']');
	if (state->has_history) {
		printf(", \"frozen\": %s, \"frozen_time\": %llu, \"first_time\": %llu, \"last_time\": %" PRIu64,
		       history->frozen ? "true" : "false", history->frozen, history->since, state->now);
		printf(", \"limit\": %llu, \"max_age\": %llu, \"memory\": %llu, \"bytes\": %llu, \"index\": %llu",
		       history->limit, history->max_age, history->memory, history->end - history->first,
		       history->end);
		printf(", \"held\": %" PRIu64 ", \"pushed\": %llu, \"recycled\": %llu, \"failed\": %llu, \"cleared\": %llu",
		       held(history), history->pushed, history->recycled, history->failed,
		       history->cleared);
		printf(", \"short_of_memory_time\": %llu, \"given_back\": %llu, \"handovers\": %llu",
		       history->short_of_memory, history->given_back, history->handovers);
	}
	for (int stat = 0; stat < SR_STATS; stat++)
		printf("%s\"%s\": %" PRIu64, stat ? ", " : ", \"stats\": {", stackring_stat_name(stat),
		       state->stats[stat]);
	fputs("}}", stdout);
}

/* Takes over @session. */
static void show(struct stackring *session, const char *name, bool json)
{
	struct state state = { name, session, stackring_info(session), .history.size = sizeof(state.history) };

	state.has_history = state.info->reader == SR_READER_KERNEL;
	if (state.has_history)
		checked(stackring_history_status(session, &state.history));
	state.now = now_ns();
	add_up_stats(session, state.stats);
	state.lost = count_dropped(state.stats);
	(json ? print_json : print_text)(&state);
	stackring_close(session);
}

static void show_all(bool json)
{
	struct stackring *session;
	glob_t devices = { 0 };
	size_t shown = 0;

	glob(NAMED_DEVICES "*", 0, NULL, &devices);
	fputs(json ? "[" : "", stdout);
	for (size_t i = 0; i < devices.gl_pathc; i++) {
		const char *name = devices.gl_pathv[i] + strlen(NAMED_DEVICES);
		int err = stackring_attach(&session, name);

		/* It may have ended since. */
		if (err == -ENOENT || err == -ENODEV)
			continue;
		checked(err);
		fputs(!shown++ ? "" : json ? ", " : "\n", stdout);
		show(session, name, json);
	}
	fputs(json ? "]" : "", stdout);
	if (!shown && !json)
		say("no named session; \"stackring start\" makes one");
	globfree(&devices);
}

static int status(int argc, char **argv)
{
	static const struct option options[] = { { "json", no_argument, NULL, 'j' }, { 0 } };
	struct stackring *session;
	bool json = false;
	const char *name;

	while (next_option(argc, argv, ":", options) != -1)
		json = true;
	name = only_argument(argc, argv, "");
	if (*name) {
		checked(stackring_attach(&session, name));
		show(session, name, json);
	} else {
		show_all(json);
	}
	fputs(json ? "\n" : "", stdout);
	return EXIT_SUCCESS;
}

const struct command status_command = {
	.name = "status",
	.summary = "Show what the named sessions hold",
	.help = "[NAME] [--json]\n\n"
		"  --json  an object for NAME, or else an array of them all\n",
	.run = status,
};
