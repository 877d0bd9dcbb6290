// SPDX-License-Identifier: GPL-2.0-only
/* Option values: the first byte chooses the option, and the rest is what the user typed. */
#include "tests/fuzz/fuzz.h"
#include "tools/cli/record-opts.h"

static const char *const options[] = {
	"-e", "-F", "-d", "-p", "--stacks", "--unwind", "--max-depth", "--buffer", "--when-full",
	"--name", "--filter", "--latency",
};

static struct parser parser = { .command = &record_command };

static void parse(struct record_opts *opts, size_t which, char *text)
{
	char **argv = (char *[]) { "record", "-e", "sched_switch",
				   (char *)options[which % ARRAY_SIZE(options)],
			 text, NULL };
	uint64_t bytes, ns;

	if (which == ARRAY_SIZE(options)) {
		parse_size_or_time("--rotate", text, &bytes, &ns);
		assert(!bytes != !ns && bytes <= INT64_MAX && ns <= INT64_MAX);
		assert(parse_size("--history", human_size(bytes)) / 2 <= bytes);
		return;
	}
	parser.argv = argv;
	parser.argc = 5;
	optind = 0;
	parser_run(&parser);
	assert(opts->config.max_depth <= SR_DEPTH_MAX &&
	       opts->config.ring_size <= SR_RING_SIZE_MAX && opts->hz <= SR_TIMER_HZ_MAX &&
	       !opts->config.name[SR_NAME_SIZE - 1]);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	size_t which = take(&data, &size, 1) % (ARRAY_SIZE(options) + 1);
	char *text = xmemdup(data, size, size + 1);
	static struct record_opts opts;

	parser.groups.count = parser.given.count = 0;
	record_opts_init_live(&opts, &parser);
	MAY_REFUSE(parse(&opts, which, text));
	record_opts_free(&opts);
	free(text);
	return 0;
}
