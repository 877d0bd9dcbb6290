// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "tools/analysis/input.h"
#include "tools/record/catalog.h"

#define PROGRESS_INTERVAL (300 * NS_PER_MS)

void input_init(struct input *input)
{
	*input = (struct input) {
		.to.ns = UINT64_MAX,
		.fields.model = &input->model,
		.lines.model = &input->model,
		.profile.model = &input->model,
	};
}

static void parse_bound(struct bound *bound, const char *text, size_t length)
{
	char *copy = xstrndup(text, length);

	bound->relative = *copy == '+';
	if (length)
		bound->ns = parse_time("--time", copy + bound->relative);
	free(copy);
}

void input_option(struct input *input, int option)
{
	const char *comma = optarg ? strchr(optarg, ',') : NULL;

	switch (option) {
	case OPT_EVENT:
		vector_push(&input->events, optarg);
		break;
	case OPT_COMM:
		vector_push(&input->comms, optarg);
		break;
	case OPT_PID:
		for (char *pid; (pid = strsep(&optarg, ","));)
			vector_push(&input->pids, parse_number("--pid", pid, 0, INT32_MAX));
		break;
	case OPT_TIME:
		if (!comma)
			die_usage("--time takes FROM,TO, and either may be empty; such as 12.5,13 or +1s,");
		parse_bound(&input->from, optarg, comma - optarg);
		parse_bound(&input->to, comma + 1, strlen(comma + 1));
		if (input->from.relative == input->to.relative && input->from.ns > input->to.ns)
			die_usage("--time %s ends before it begins; swap the two", optarg);
		break;
	case OPT_LINES:
		input->with_lines = true;
		break;
	case OPT_WEIGHT:
		input->weight = strcmp(optarg, "count") ? optarg : NULL;
		break;
	case OPT_WEIGHT_OFF_CPU:
		input->weight = "off-cpu";
		break;
	}
}

void input_open(struct input *input, char *const *paths, size_t count)
{
	static char *const fallback[] = { DEFAULT_TRACE };

	input->paths = count ? paths : fallback;
	input->count = count ?: 1;
	merge_open(&input->merge, input->paths, input->count, &input->model);
	input->read = 0;
	input->selected = 0;
	input->shown_at = now_ns();
}

/* Output that goes to the terminal, or to a pager there, is its own sign of progress. */
void input_prints_to(struct input *input, int fd)
{
	input->quiet = isatty(fd) || lseek(fd, 0, SEEK_CUR) < 0;
}

static bool is_chosen_event(const struct input *input, model_id format)
{
	bool chosen = !input->events.count;

	vector_for_each(list, &input->events) {
		char *copy = xstrdup(*list), *rest = copy;

		while (rest)
			chosen |= event_matches(strsep(&rest, ","), model_event_name(&input->model, format));
		free(copy);
	}
	return chosen;
}

static bool is_chosen_task(const struct input *input, model_id id)
{
	const struct task *task = model_task(&input->model, id);
	bool by_comm = !input->comms.count, by_pid = !input->pids.count;

	vector_for_each(comm, &input->comms)
		by_comm |= !strcmp(*comm, model_string(&input->model, task->comm));
	vector_for_each(pid, &input->pids)
		by_pid |= *pid == task->pid || *pid == task->tid;
	return by_comm && by_pid;
}

static bool is_chosen(struct input *input, model_id id,
		      bool (*decide)(const struct input *input, model_id id))
{
	uint64_t *verdict = map_at(&input->chosen, id);

	if (!*verdict || !id)
		*verdict = 1 + decide(input, id);
	return *verdict - 1;
}

uint64_t input_time(const struct input *input, struct bound bound)
{
	return bound.ns + (bound.relative ? input->first_time : 0);
}

/* Nobody knows whose events a gap held, so only the time can rule one out. */
bool input_selects(struct input *input, const struct sample *sample)
{
	if (sample->time < input_time(input, input->from) || sample->time > input_time(input, input->to))
		return false;
	if (sample->lost)
		return true;
	if (!is_chosen(input, sample->format, is_chosen_event) ||
	    !is_chosen(input, sample->task, is_chosen_task))
		return false;
	input->selected++;
	return true;
}

bool input_read(struct input *input, struct sample *sample)
{
	if (!merge_next(&input->merge, sample)) {
		progress(NULL);
		return false;
	}
	if (!input->read++)
		input->first_time = sample->time;
	input->last_time = sample->time;
	if (input->read % 4096 == 0 && !input->quiet && now_ns() - input->shown_at > PROGRESS_INTERVAL) {
		input->shown_at = now_ns();
		progress("reading: %" PRIu64 " events", input->read);
	}
	if (input->with_lines)
		sample->user = lines_add(&input->lines, sample->user);
	return true;
}

bool input_next(struct input *input, struct sample *sample)
{
	while (input_read(input, sample)) {
		if (input_selects(input, sample))
			return true;
	}
	return false;
}

void input_finish(struct input *input)
{
	if (input->read && !input->selected && !ferror(stdout))
		warn("nothing in the trace was selected; \"stackring info\" shows its events and times");
	merge_close(&input->merge);
}

void input_free(struct input *input)
{
	free(input->events.at);
	free(input->comms.at);
	free(input->pids.at);
	map_clear(&input->chosen);
	profile_free(&input->profile);
	lines_free(&input->lines);
	fields_free(&input->fields);
	model_reset(&input->model);
}
