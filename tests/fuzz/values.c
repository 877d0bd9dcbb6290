// SPDX-License-Identifier: GPL-2.0-only
/* Option values: the first byte chooses the option, and the rest is what the user typed. */
#include "tests/fuzz/fuzz.h"
#include "tools/cli/record-opts.h"

static const int options[] = {
	'e', 'F', 'd', 'p', OPT_STACKS, OPT_UNWIND, OPT_MAX_DEPTH, OPT_BUFFER, OPT_WHEN_FULL, OPT_NAME, OPT_FILTER, OPT_LATENCY,
};

static void parse(struct record_opts *opts, size_t which, char *text)
{
	uint64_t bytes, ns;

	if (which == ARRAY_SIZE(options)) {
		parse_size_or_time("--rotate", text, &bytes, &ns);
		assert(!bytes != !ns && bytes <= INT64_MAX && ns <= INT64_MAX);
		assert(parse_size("--history", human_size(bytes)) / 2 <= bytes);
		return;
	}
	optarg = "sched_switch";
	record_opts_option(opts, 'e');
	optarg = text;
	record_opts_option(opts, options[which]);
	assert(opts->config.max_depth <= SR_DEPTH_MAX && opts->config.ring_size <= SR_RING_SIZE_MAX &&
	       opts->hz <= SR_TIMER_HZ_MAX && !opts->config.name[SR_NAME_SIZE - 1]);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	size_t which = take(&data, &size, 1) % (ARRAY_SIZE(options) + 1);
	char *text = xmemdup(data, size, size + 1);
	static struct record_opts opts;

	record_opts_init(&opts);
	MAY_REFUSE(parse(&opts, which, text));
	record_opts_free(&opts);
	free(text);
	return 0;
}
