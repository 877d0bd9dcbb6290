// SPDX-License-Identifier: GPL-2.0-only
#include <dlfcn.h>
#include <elfutils/debuginfod.h>
#include <unistd.h>

#include "tools/symbols/debuginfod.h"
#include "tools/util/values.h"

/* For a server to send its first 100 KB, or the next. The client's own default is 90. */
#define TIMEOUT_SECONDS "10"

#define CLIENT(function) ((__typeof__(function) *)client_symbol(#function))

/* It brings in libcurl and thirty more libraries, which would slow the start of every command. */
static void *client_symbol(const char *name)
{
	void *library = dlopen(DEBUGINFOD_SONAME, RTLD_LAZY);
	void *symbol = library ? dlsym(library, name) : NULL;

	if (!symbol)
		die("--debuginfod needs elfutils' client: %s; install it", dlerror());
	return symbol;
}

static int show_progress(debuginfod_client *client, long done, long size)
{
	const char *name = CLIENT(debuginfod_get_user_data)(client);

	if (size > 0 && CLIENT(debuginfod_get_url)(client))
		progress("fetching the debug file of %s: %ld%% of %s", name,
			 (long)(100.0 * done / size), human_size(size));
	else
		progress("asking for the debug file of %s", name);
	return 0;
}

void fetcher_open(struct fetcher *fetcher)
{
	const char *servers = getenv(DEBUGINFOD_URLS_ENV_VAR) ?: "";

	if (!servers[strspn(servers, " ")])
		die_usage("--debuginfod has no server to ask; set DEBUGINFOD_URLS to your own, or "
			  "to your distribution's");
	setenv(DEBUGINFOD_TIMEOUT_ENV_VAR, TIMEOUT_SECONDS, false);
	setenv(DEBUGINFOD_RETRY_LIMIT_ENV_VAR, "0", false);
	fetcher->client = CLIENT(debuginfod_begin)();
	if (!fetcher->client)
		die("cannot start the debuginfod client: %m");
	CLIENT(debuginfod_set_progressfn)(fetcher->client, show_progress);
}

char *fetcher_get(struct fetcher *fetcher, const char *build_id, const char *name)
{
	char *path = NULL;
	int fd;

	if (!fetcher->client || fetcher->has_given_up)
		return NULL;
	CLIENT(debuginfod_set_user_data)(fetcher->client, (void *)name);
	fd = CLIENT(debuginfod_find_debuginfo)(fetcher->client, (const void *)build_id, 0, &path);
	progress(NULL);
	if (fd >= 0) {
		close(fd);
		return path;
	}
	if (fd == -ENOENT) {
		say("no debuginfod server has the debug file of %s", name);
		return NULL;
	}
	/* Each further file would wait as long. */
	fetcher->has_given_up = true;
	warn("cannot fetch the debug file of %s (%s), and so no more were asked for; check "
	     "DEBUGINFOD_URLS, or raise DEBUGINFOD_TIMEOUT", name, strerror(-fd));
	return NULL;
}

void fetcher_close(struct fetcher *fetcher)
{
	if (fetcher->client)
		CLIENT(debuginfod_end)(fetcher->client);
	fetcher->client = NULL;
}
