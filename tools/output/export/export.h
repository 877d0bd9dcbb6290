/* SPDX-License-Identifier: GPL-2.0-only */
/* The export formats. Each is one file here, and one row in tools/cli/commands/export.c. */
#ifndef OUTPUT_EXPORT_EXPORT_H
#define OUTPUT_EXPORT_EXPORT_H

#include "tools/analysis/pairs/latency.h"
#include "tools/output/describe.h"
#include "tools/trace/output-file.h"

extern const char flame_graph_page[];

void export_folded(const struct profile *profile, FILE *out);
void export_html(const struct profile *profile, FILE *out);
void export_pprof(const struct profile *profile, FILE *out);

/* These read the samples, one by one. */
void export_jsonl(struct input *input, FILE *out);
void export_perfetto(struct input *input, struct latency *latency, FILE *out);
void export_ctf(struct input *input, struct drafts *drafts, const char *folder);

#endif
