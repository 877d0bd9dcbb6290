/* SPDX-License-Identifier: GPL-2.0-only */
/* The export formats. Each is one file here, and one row in export.c. */
#ifndef OUTPUT_EXPORT_H
#define OUTPUT_EXPORT_H

#include "tools/analysis/aggregate.h"
#include "tools/output/describe.h"

extern const char flame_graph_page[];

/* These write @input->profile, which is filled. */
void export_folded(struct input *input, FILE *out);
void export_html(struct input *input, FILE *out);
void export_pprof(struct input *input, FILE *out);

/* These read the samples, one by one. */
void export_jsonl(struct input *input, FILE *out);
void export_ctf(struct input *input, const char *folder);

#endif
