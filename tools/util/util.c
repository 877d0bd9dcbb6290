// SPDX-License-Identifier: GPL-2.0-only
#include <assert.h>
#include <fcntl.h>
#include <setjmp.h>
#include <stdarg.h>
#include <sys/eventfd.h>
#include <time.h>
#include <unistd.h>

#include "tools/util/text.h"
#include "tools/util/util.h"

struct diversion {
	FILE *messages;
	jmp_buf failed;
};

static _Thread_local bool progress_shown;
static _Thread_local struct diversion *diversion;

bool run_diverted(void (*work)(void *argument), void *argument, FILE *messages)
{
	struct diversion here = { .messages = messages };

	diversion = &here;
	if (setjmp(here.failed)) {
		diversion = NULL;
		return false;
	}
	work(argument);
	diversion = NULL;
	return true;
}

static bool is_main_thread(void)
{
	return gettid() == getpid();
}

static void __noreturn give_up(int status)
{
	if (diversion)
		longjmp(diversion->failed, 1);
	/* exit() runs handlers that wait for the other threads. */
	assert(is_main_thread());
	exit(status);
}

/* Only the main thread shows progress, so another cannot know whether there is any. */
static void erase_progress(void)
{
	if (progress_shown || (!is_main_thread() && isatty(STDERR_FILENO)))
		fputs("\r\033[K", stderr);
	progress_shown = false;
}

static void message(const char *prefix, const char *format, va_list arguments, const char *end)
{
	FILE *out = diversion ? diversion->messages : stderr;
	char text[2048];

	vsnprintf(text, sizeof(text), format, arguments);
	flockfile(out);
	if (!diversion)
		erase_progress();
	fputs(prefix, out);
	put_text(out, text);
	fputs(end, out);
	fflush(out);
	funlockfile(out);
}

#define MESSAGE(prefix, end) do {			\
	va_list arguments;				\
							\
	va_start(arguments, format);			\
	message(prefix, format, arguments, end);	\
	va_end(arguments);				\
} while (0)

void say(const char *format, ...)
{
	MESSAGE("stackring: ", "\n");
}

void warn(const char *format, ...)
{
	MESSAGE("stackring: warning: ", "\n");
}

void die(const char *format, ...)
{
	MESSAGE("stackring: ", "\n");
	give_up(EXIT_FAILURE);
}

void die_usage(const char *format, ...)
{
	MESSAGE("stackring: ", "\n");
	give_up(EXIT_USAGE);
}

void progress(const char *format, ...)
{
	if (diversion)
		return;
	if (!format || !isatty(STDERR_FILENO)) {
		erase_progress();
		fflush(stderr);
		return;
	}
	MESSAGE("", "");
	progress_shown = true;
}

/* These two replace libiberty's, which lose track of their arguments after a %zu. */
char *xvasprintf(const char *format, va_list arguments)
{
	char *text;

	if (vasprintf(&text, format, arguments) < 0)
		xmalloc_failed(0);
	return text;
}

char *xasprintf(const char *format, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, format);
	text = xvasprintf(format, arguments);
	va_end(arguments);
	return text;
}

const char *short_text(const char *format, ...)
{
	static _Thread_local char buffers[8][64];
	static _Thread_local size_t turn;
	char *text = buffers[turn++ % ARRAY_SIZE(buffers)];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(*buffers), format, arguments);
	va_end(arguments);
	return text;
}

uint64_t now_ns(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * NS_PER_S + time.tv_nsec;
}

int64_t realtime_offset(void)
{
	struct timespec time;

	clock_gettime(CLOCK_REALTIME, &time);
	return time.tv_sec * NS_PER_S + time.tv_nsec - now_ns();
}

uint64_t monotonic_time_of(struct timespec stamp)
{
	int64_t time = stamp.tv_sec * NS_PER_S + stamp.tv_nsec - realtime_offset();

	return time > 0 ? time : 0;
}

char *read_text(size_t *size, const char *format, ...)
{
	VECTOR(char) text = { 0 };
	va_list arguments;
	char path[256];
	ssize_t more;
	int fd;

	va_start(arguments, format);
	vsnprintf(path, sizeof(path), format, arguments);
	va_end(arguments);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	while (fd >= 0 && (more = read(fd, vector_reserve(&text, 4097), 4096)) > 0)
		text.count += more;
	if (fd >= 0) {
		text.at[text.count] = '\0';
		close(fd);
	}
	if (size)
		*size = text.count;
	return text.at;
}

int open_eventfd(void)
{
	int fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);

	if (fd < 0)
		die("cannot create an eventfd: %m; raise \"ulimit -n\"");
	return fd;
}

void start_thread(pthread_t *thread, void *(*run)(void *argument), void *argument)
{
	errno = pthread_create(thread, NULL, run, argument);
	if (errno)
		die("cannot start a thread: %m; raise \"ulimit -u\", or the cgroup's pids.max");
}

int open_regular(const char *path, int flags, struct stat *file)
{
	int handle = open(path, O_PATH | O_CLOEXEC | flags), fd = -1;
	char again[32];

	if (handle < 0)
		return -1;
	if (!fstat(handle, file) && S_ISREG(file->st_mode)) {
		snprintf(again, sizeof(again), "/proc/self/fd/%d", handle);
		fd = open(again, O_RDONLY | O_CLOEXEC);
	}
	close(handle);
	return fd;
}

void *vector_grow(void *at, size_t *capacity, size_t wanted, size_t size)
{
	*capacity = wanted + wanted / 2 + 8;
	return xrealloc(at, *capacity * size);
}

struct objalloc *pool_create(void)
{
	struct objalloc *pool = objalloc_create();

	if (!pool)
		xmalloc_failed(0);
	return pool;
}

void *pool_alloc(struct objalloc *pool, size_t size)
{
	void *memory = objalloc_alloc(pool, size);

	if (!memory)
		xmalloc_failed(size);
	return memory;
}
