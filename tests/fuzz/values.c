// SPDX-License-Identifier: GPL-2.0-only
/* Option values: the first byte chooses the option, and the rest is what the user typed. */
#include "tests/fuzz/fuzz.h"
#include "tools/cli/record-opts.h"

static const int options[] = {
	'e', 'F', 'd', 'p', OPT_STACKS, OPT_UNWIND, OPT_MAX_DEPTH, OPT_BUFFER, OPT_WHEN_FULL, OPT_NAME, OPT_FILTER,
};

static void parse(struct choice *choice, size_t which, char *text)
{
	uint64_t bytes, ns;

	if (which == ARRAY_SIZE(options)) {
		parse_size_or_time("--rotate", text, &bytes, &ns);
		assert(!bytes != !ns && bytes <= INT64_MAX && ns <= INT64_MAX);
		assert(parse_size("--history", human_size(bytes)) / 2 <= bytes);
		return;
	}
	optarg = "sched_switch";
	choice_option(choice, 'e');
	optarg = text;
	choice_option(choice, options[which]);
	assert(choice->config.max_depth <= SR_DEPTH_MAX && choice->config.ring_size <= SR_RING_SIZE_MAX &&
	       choice->hz <= SR_TIMER_HZ_MAX && !choice->config.name[SR_NAME_SIZE - 1]);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	size_t which = take(&data, &size, 1) % (ARRAY_SIZE(options) + 1);
	char *text = xmemdup(data, size, size + 1);
	static struct choice choice;

	choice_init(&choice);
	MAY_REFUSE(parse(&choice, which, text));
	choice_free(&choice);
	free(text);
	return 0;
}
