// SPDX-License-Identifier: GPL-2.0-only
#include "tools/output/fold.h"
#include "tools/output/report/report.h"
#include "tools/util/values.h"

#define SLOWEST_SHOWN	3
#define BAR_WIDTH	40
#define BARS_MAX	10

/* Ranges of time begin at 1, 2 and 5 times a power of ten. */
static uint64_t range_start(unsigned int range)
{
	static const uint8_t digits[] = { 1, 2, 5 };
	uint64_t start = digits[range % 3];

	for (range /= 3; range; range--)
		start *= 10;
	return start;
}

static const char *round_time(uint64_t ns)
{
	return ns >= NS_PER_S ? short_text("%" PRIu64 " s", (uint64_t)(ns / NS_PER_S)) :
	       ns >= NS_PER_MS ? short_text("%" PRIu64 " ms", (uint64_t)(ns / NS_PER_MS)) :
	       ns >= 1000 ? short_text("%" PRIu64 " us", ns / 1000) : short_text("%" PRIu64 " ns", ns);
}

/* Ranges with none are left out. If there are still too many, each is a whole power of ten. */
static void print_histogram(const struct histogram *histogram)
{
	uint64_t counts[3 * 18] = { 0 }, most = 1;
	unsigned int step = 1, used = 0, range = 0;

	vector_for_each(bucket, &histogram->buckets) {
		while (range + 4 < ARRAY_SIZE(counts) && range_start(range + 1) <= bucket->largest)
			range++;
		used += !counts[range];
		counts[range] += bucket->count;
	}
	for (range = 0; used > BARS_MAX && range < ARRAY_SIZE(counts); range += 3) {
		counts[range] += counts[range + 1] + counts[range + 2];
		step = 3;
	}
	for (range = 0; range < ARRAY_SIZE(counts); range += step)
		most = counts[range] > most ? counts[range] : most;
	putchar('\n');
	for (range = 0; range < ARRAY_SIZE(counts); range += step) {
		if (counts[range])
			printf("%12s to %6s %9" PRIu64 "  %.*s\n", round_time(range ? range_start(range) : 0), round_time(range_start(range + step)),
			       counts[range], (int)((counts[range] * BAR_WIDTH - 1) / most + 1), "########################################");
	}
}

static void print_instances(struct model *model, const struct preset *preset, const struct slowest *slowest, size_t count)
{
	model_id sites[SLOWEST_MAX];

	count = count < slowest->count ? count : slowest->count;
	for (size_t i = 0; i < count; i++)
		sites[i] = slowest->at[i].site;
	for (size_t i = 0; i < count; i++) {
		const struct instance *instance = &slowest->at[i];

		printf("%12s  at %s on CPU %u", human_time(instance->ns), timestamp_text(instance->time), instance->cpu);
		print_labels(model, instance->site, strchr(preset->name, '.') ? NULL : "event");
		printf(preset->actor ? "\n" : " %" PRIu64 "\n", model_task(model, instance->task)->tid);
		/* One that is far behind the first is no news. */
		if (!i || (sites[i] != sites[i - 1] && (instance->ns >= slowest->at[0].ns / 4 || count > SLOWEST_SHOWN)))
			print_folded(model, instance->site, (struct neighbours) { sites, count }, 14);
	}
}

static void print_overview(const struct report *report, const struct preset *preset, const struct latency_kind *kind)
{
	const struct histogram *histogram = &kind->histogram;
	const uint64_t *outcomes = kind->outcomes;
	uint64_t least = report->details->latency.least;

	fputs(preset->noun, stdout);
	if (strpbrk(preset->name, ":.")) {
		fputs(" of ", stdout);
		put_text(stdout, preset->name);
	}
	printf(": %" PRIu64, histogram->count);
	if (least)
		printf(" of %s or more, beside %" PRIu64 " shorter", human_time(least), kind->too_short);
	if (histogram->count)
		printf("; max %s, 99%% %s, median %s; %s in all", human_time(histogram_percentile(histogram, 100)),
		       human_time(histogram_percentile(histogram, 99)), human_time(histogram_percentile(histogram, 50)), human_time(kind->total));
	putchar('\n');
	if (outcomes[PAIR_OPEN] + outcomes[PAIR_ABANDONED] + outcomes[PAIR_UNBEGUN])
		printf("Not timed: %" PRIu64 " still open at the end, %" PRIu64 " that never ended, %" PRIu64 " with no beginning in the trace\n",
		       outcomes[PAIR_OPEN], outcomes[PAIR_ABANDONED], outcomes[PAIR_UNBEGUN]);
}

static void print_kind(const struct report *report, size_t index)
{
	const struct latency_kind *kind = &report->details->latency.kinds[index];
	const struct preset *preset = report->details->latency.presets.at[index];
	struct model *model = report->profile.model;

	/* One that has yet to end may be the slowest of all. */
	if (kind->open.count && kind->open.at[0].ns > histogram_percentile(&kind->histogram, 100)) {
		puts("\nStill open at the end, after");
		print_instances(model, preset, &kind->open, 1);
	}
	if (!kind->histogram.count)
		return;
	puts("\nThe slowest");
	print_instances(model, preset, &kind->slowest, report->top == SIZE_MAX ? SLOWEST_MAX : SLOWEST_SHOWN);
	if (kind->histogram.count > 1)
		print_histogram(&kind->histogram);
	print_table(report, index);
}

void report_latency(const struct report *report)
{
	const struct latency *latency = &report->details->latency;
	const struct profile *profile = &report->profile;

	for (size_t i = 0; i < latency->presets.count; i++)
		print_overview(report, latency->presets.at[i], &latency->kinds[i]);
	if (profile->lost || profile->damaged)
		printf("%" PRIu64 " events were lost%s, so this is uncertain: a slower one may be missing.\n", profile->lost,
		       profile->damaged ? ", and part of the file is missing" : "");
	print_uncertain(report->details, stdout);
	if (profile->by) {
		print_table(report, -1);
		return;
	}
	for (size_t i = 0; i < latency->presets.count; i++) {
		if (latency->presets.count > 1 && latency->kinds[i].histogram.count) {
			fputs("\n--- ", stdout);
			put_text(stdout, latency->presets.at[i]->name);
			puts(" ---");
		}
		print_kind(report, i);
	}
}
