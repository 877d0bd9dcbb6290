// SPDX-License-Identifier: GPL-2.0-only
/* elfutils has no static client. */
#include "tools/symbols/debuginfod.h"

void fetcher_open(struct fetcher *fetcher)
{
	die("the static program cannot fetch debug files; read the trace with an installed one");
}

char *fetcher_get(struct fetcher *fetcher, const char *build_id, const char *name)
{
	return NULL;
}

void fetcher_close(struct fetcher *fetcher)
{
}
