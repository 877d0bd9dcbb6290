// SPDX-License-Identifier: GPL-2.0-only
#include "tools/output/report/other-requests.h"
#include "tools/output/report/report.h"
#include "tools/trace/fields/constants.h"

#define DEVICES_SHOWN	3
#define SECTOR_SIZE	512

struct sorted {
	VECTOR(struct other_requests) list;
};

/* The devices that the chosen tasks used come first. */
static int heaviest_first(const void *left, const void *right)
{
	const struct other_requests *a = left, *b = right;

	return compare_values(b->chosen_ns, a->chosen_ns) ?: compare_values(b->ns, a->ns) ?:
	       compare_values(a->device, b->device) ?: compare_values(a->comm, b->comm);
}

static struct sorted sort(const struct latency_kind *kind)
{
	struct sorted sorted = { 0 };

	map_for_each(entry, &kind->requests) {
		if (((const struct other_requests *)entry->value)->count)
			vector_push(&sorted.list, *(const struct other_requests *)entry->value);
	}
	vector_sort(&sorted.list, heaviest_first);
	return sorted;
}

static void print_device(const struct sorted *sorted, const struct other_requests *sum,
			 const struct model *model, FILE *out)
{
	fprintf(out, "Other tasks made %" PRIu64 " more of %s (%s in %s), %.0f%% of its requests "
		"and %.0f%% of their time", sum->count, device_text(sum->device),
		human_size(sum->sectors * SECTOR_SIZE), human_time(sum->ns),
		percent(sum->count, sum->count + sum->chosen_count),
		percent(sum->ns, sum->ns + sum->chosen_ns));
	vector_for_each(requests, &sorted->list) {
		if (requests->device == sum->device && requests->comm) {
			fputs(requests->count == sum->count ? "; all by " : "; most by ", out);
			put_text(out, model_string(model, requests->comm));
			break;
		}
	}
	fputs(". Recording with -a adds them.\n", out);
}

void print_other_requests(const struct latency_kind *kind, const struct model *model, FILE *out)
{
	struct sorted sorted = sort(kind);
	size_t shown = 0;

	vector_for_each(sum, &sorted.list) {
		if (!sum->comm && shown++ < DEVICES_SHOWN)
			print_device(&sorted, sum, model, out);
	}
	free(sorted.list.at);
}

void json_other_requests(struct json *json, const struct latency_kind *kind,
			 const struct model *model)
{
	struct sorted sorted = sort(kind);

	json_array(json, "others");
	vector_for_each(requests, &sorted.list) {
		if (!requests->comm)
			continue;
		json_break(json, 2);
		json_object(json, NULL);
		json_string(json, "dev", device_text(requests->device));
		json_string(json, "comm", model_string(model, requests->comm));
		json_uint(json, "count", requests->count);
		json_uint(json, "bytes", requests->sectors * SECTOR_SIZE);
		json_uint(json, "total", requests->ns);
		json_object_end(json);
	}
	json_array_end(json);
	free(sorted.list.at);
}
