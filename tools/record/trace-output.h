/* SPDX-License-Identifier: GPL-2.0-only */
/* A capture's way into trace files, one after another. */
#ifndef RECORD_TRACE_OUTPUT_H
#define RECORD_TRACE_OUTPUT_H

#include "tools/record/capture.h"
#include "tools/record/totals.h"
#include "tools/trace/output-file.h"

struct trace_output {
	struct output output;
	struct trace_writer writer;
	struct totals totals;
	bool has_totals;
	unsigned int part;		/* the number of this file if there are several, or 0 */
	uint64_t events, lost, bytes;	/* in the files that are finished */
};

/* Starts the file that @trace->output has open. @argv is the command line, for its notes. */
void trace_output_begin(struct trace_output *trace, struct capture *capture, char **argv);
/* The last file also gets the session's counters. If writing failed, this says so and fails. */
bool trace_output_finish(struct trace_output *trace, struct capture *capture, bool is_last);
void trace_output_summarise(const struct trace_output *trace, const char *where);

static inline void trace_output_write(struct trace_output *trace, const struct sample *sample)
{
	if (trace->has_totals)
		totals_add(&trace->totals, &trace->writer, sample);
	else
		trace_write_sample(&trace->writer, sample);
}

#endif
