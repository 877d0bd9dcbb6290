/* SPDX-License-Identifier: GPL-2.0-only */
/* A capture's way into trace files, one after another. */
#ifndef RECORD_TRACE_OUTPUT_H
#define RECORD_TRACE_OUTPUT_H

#include "tools/record/capture.h"
#include "tools/trace/file.h"
#include "tools/util/output-file.h"

struct saving {
	struct output output;
	struct trace_writer writer;
	uint64_t events, lost, bytes;	/* in the files that are finished */
};

/* Starts the file that @saving->output has open. @argv is the command line, for its notes. */
void saving_begin(struct saving *saving, struct capture *capture, char **argv);
/* Adds the counters of @capture, unless that is NULL. If writing failed, says so and fails. */
bool saving_finish(struct saving *saving, const struct capture *capture);
void saving_summarise(const struct saving *saving, const char *where);

#endif
