// SPDX-License-Identifier: GPL-2.0-only
/*
 * A trace file, through the commands that read one. The first byte chooses the command,
 * and whether the rest is the whole file or one block's items, which then get a valid checksum.
 */
#include <fcntl.h>
#include <getopt.h>

#include "tests/fuzz/fuzz.h"
#include "tools/trace/block.h"

int cli_main(int argc, char **argv);

static const char *const commands[] = {
	"info", "info --json", "report", "report --functions", "report --callers",
	"report --off-cpu",
	"report --weight id", "export --format jsonl", "export --format folded",
	"export --format html",
	"export --format pprof", "export --format ctf -o fuzz.ctf", "script", "report --latency",
	"report --leaks --json",
	"report --object 0xffff888000001000", "report --by id,module,prev_state",
	"script --where ret==ENOENT||comm~a*",
	"export --format perfetto", "report --why", "report --why --json", "report --errors",
	"script --lines",
};

static void run(const char *command)
{
	char line[80], *argv[8], *rest = line;
	int argc = 0;

	snprintf(line, sizeof(line), "stackring %s fuzz.data", command);
	while (rest)
		argv[argc++] = strsep(&rest, " ");
	argv[argc] = NULL;
	optind = 0;
	MAY_REFUSE(cli_main(argc, argv));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	int opts = take(&data, &size, 1);
	int fd = open("fuzz.data", O_WRONLY | O_CREAT | O_TRUNC, 0600);
	struct block_writer writer;

	if (opts & 0x80) {
		assert(write(fd, data, size) == (ssize_t)size);
	} else {
		block_writer_init(&writer, fd);
		block_write(&writer, data, size);
		block_writer_free(&writer);
	}
	run(commands[(opts & 0x7f) % ARRAY_SIZE(commands)]);
	close_range(fd, ~0U, 0);
	return 0;
}
