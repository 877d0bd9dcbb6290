/* SPDX-License-Identifier: GPL-2.0-only */
/* The options of the commands that read traces: which files, which samples, and source lines. */
#ifndef CLI_READ_OPTS_H
#define CLI_READ_OPTS_H

#include "tools/analysis/select.h"
#include "tools/cli/cli.h"

#define READ_USAGE \
	"\n\nThe default FILE is " DEFAULT_TRACE ", and - is standard input. Several are merged."

struct read_opts {
	struct selection selection;
	VECTOR(const char *) files;
	bool fetches;			/* debug files */
	bool with_lines;
	const char *vmlinux;		/* or NULL */
	struct list debug_folders;
};

void read_opts_init(struct read_opts *opts, struct parser *parser);
/* After parser_run(): takes the arguments as more files. */
void read_opts_finish(struct read_opts *opts, const struct parser *parser);
void read_opts_free(struct read_opts *opts);

#endif
