/* SPDX-License-Identifier: GPL-2.0-only */
/* The export formats. Each is one file here, and one row in tools/cli/commands/export.c. */
#ifndef OUTPUT_EXPORT_EXPORT_H
#define OUTPUT_EXPORT_EXPORT_H

#include "tools/analysis/pairs/latency.h"
#include "tools/output/cause.h"
#include "tools/output/export/numbering.h"
#include "tools/output/report/report.h"
#include "tools/trace/output-file.h"

/* One of the reports on a page. Its profile has moments. */
struct page_report {
	const struct report_kind *kind;
	const struct profile *profile;
	char *text;			/* as "stackring report" prints it, or NULL */
};

extern const char html_page[];

void export_html(const struct page_report *reports, size_t count, FILE *out);
/* Its profile has moments too. */
void export_firefox(const struct profile *profile, FILE *out);
void export_folded(const struct profile *profile, FILE *out);
void export_pprof(const struct profile *profile, FILE *out);

/* These read the samples, one by one. */
void export_jsonl(struct input *input, FILE *out);
void export_perfetto(struct input *input, struct latency *latency, FILE *out);
void export_ctf(struct input *input, struct drafts *drafts, const char *folder);

#endif
