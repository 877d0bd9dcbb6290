// SPDX-License-Identifier: GPL-2.0-only
#include "tools/output/export/export.h"
#include "tools/output/listing.h"

void export_jsonl(struct input *input, FILE *out)
{
	listing_run(input, &(struct json) { .out = out });
}
