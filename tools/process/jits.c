// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <signal.h>
#include <sys/uio.h>
#include <unistd.h>

#include "tools/process/jits.h"
#include "tools/unwind/prologue.h"

#define POLL_INTERVAL	(10 * NS_PER_MS)
#define PROLOGUE_USUAL	16	/* bytes, at most, in the code of a runtime that is known */
#define LOOKS_MAX	1024	/* for each reading */
#define FRAMELESS	UINT8_MAX

/* The code of these runtimes is known to keep frame pointers, so it need not be examined. */
enum runtime { RUNTIME_OTHER, RUNTIME_JVM, RUNTIME_V8 };

struct jit {
	struct jit *older;		/* with the same pid */
	struct jit *parent;		/* whose code it was forked with */
	uint32_t children;
	uint32_t pinned_in;		/* 1 + the unpinnings that there had been */
	uint64_t serial;
	uint64_t began, ended;
	uint32_t pid, thread, uid;
	bool is_leaving;		/* its first thread has exited */
	enum runtime runtime;
	int folder;			/* its /tmp, which outlasts it this way */
	char file_name[32];
	struct jit_map map;	/* an entry's prologue is its length, 0 if unknown, or FRAMELESS */
	struct map framed;		/* addresses that were seen to lie after one */
};

static struct jit *jit_at(struct jits *jits, uint32_t pid, uint64_t time)
{
	struct jit *jit = (struct jit *)map_get(&jits->by_pid, pid);

	while (jit && jit->began > time)
		jit = jit->older;
	return jit && time <= jit->ended ? jit : NULL;
}

static bool has_option(uint32_t thread, const char *file, const char *option)
{
	size_t size;
	char *words = read_text(&size, "/proc/%u/%s", thread, file);
	bool found = words && memmem(words, size, option, strlen(option));

	free(words);
	return found;
}

static enum runtime runtime_of(uint32_t thread)
{
	char path[32], program[256] = "";

	snprintf(path, sizeof(path), "/proc/%u/exe", thread);
	if (readlink(path, program, sizeof(program) - 1) > 0 &&
	    (!strcmp(lbasename(program), "node") || !strcmp(lbasename(program), "nodejs")))
		return RUNTIME_V8;
	return (has_option(thread, "cmdline", "-XX:+PreserveFramePointer") ||
		has_option(thread, "environ", "-XX:+PreserveFramePointer")) &&
	       !has_option(thread, "cmdline", "-XX:-PreserveFramePointer") ? RUNTIME_JVM :
	       RUNTIME_OTHER;
}

/* The last number in a line of the process's status. */
static uint32_t status_number(uint32_t pid, const char *key, uint32_t otherwise)
{
	char *status = read_text(NULL, "/proc/%u/status", pid);
	char *line = status ? strstr(status, key) : NULL;
	uint32_t number = otherwise;

	if (line) {
		*strchrnul(line + 1, '\n') = '\0';
		number = strtoul(strrchr(line, '\t'), NULL, 10);
	}
	free(status);
	return number;
}

/* Anyone can write to /tmp. The process may have changed its user since it was last asked. */
static bool may_be_its_own(struct jit *jit, const struct stat *file)
{
	if (file->st_uid && file->st_uid != jit->uid && jit->ended == UINT64_MAX)
		jit->uid = status_number(jit->pid, "\nUid:\t", jit->uid);
	return !file->st_uid || file->st_uid == jit->uid;
}

/*
 * A link there could lead out of a container. A process that has gone is taken to have been in
 * none.
 */
static int open_tmp(uint32_t thread)
{
	int folder = open(short_text("/proc/%u/root/tmp", thread),
			  O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	struct stat theirs, ours;

	if (folder >= 0 ||
	    (!stat(short_text("/proc/%u/root", thread), &theirs) && !stat("/", &ours) &&
	     (theirs.st_dev != ours.st_dev || theirs.st_ino != ours.st_ino)))
		return folder;
	return open("/tmp", O_PATH | O_DIRECTORY | O_CLOEXEC);
}

/* The 22nd field, in ticks of a clock that also counts suspension. */
static uint64_t start_time(uint32_t pid, uint64_t otherwise)
{
	char *status = read_text(NULL, "/proc/%u/stat", pid);
	char *field = status ? strrchr(status, ')') : NULL;
	uint64_t time = otherwise, suspended;
	struct timespec boot;

	for (int number = 2; field && number < 22; number++)
		field = strchr(field + 1, ' ');
	if (field) {
		clock_gettime(CLOCK_BOOTTIME, &boot);
		suspended = boot.tv_sec * NS_PER_S + boot.tv_nsec + NS_PER_MS - now_ns();
		time = strtoull(field, NULL, 10) * (NS_PER_S / sysconf(_SC_CLK_TCK));
		time = time > suspended ? time - suspended : 0;
	}
	free(status);
	return time;
}

static void begin(struct jits *jits, uint32_t pid, uint32_t thread, uint64_t time,
		  struct jit *parent)
{
	uint64_t *newest = map_at(&jits->by_pid, pid);
	struct jit *jit = xmalloc(sizeof(*jit));

	*jit = (struct jit) {
		.older = (struct jit *)*newest,
		.parent = parent,
		.serial = ++jits->serials,
		.began = time,
		.ended = UINT64_MAX,
		.pid = pid,
		.thread = thread,
		.runtime = parent ? parent->runtime : runtime_of(thread),
		.uid = status_number(pid, "\nUid:\t", 0),
		.folder = open_tmp(thread),
		.map.born = start_time(pid, time > NS_PER_S ? time - NS_PER_S : 0),
	};
	/* The process names the file by its id in its own pid namespace. */
	snprintf(jit->file_name, sizeof(jit->file_name), "perf-%u.map",
		 status_number(pid, "\nNStgid:\t", pid));
	if (parent)
		parent->children++;
	*newest = (uintptr_t)jit;
	vector_push(&jits->live, jit);
}

/* As much as there is from @address on. */
static struct cursor read_code(const struct jit *jit, uint64_t address, uint8_t *to, size_t size)
{
	const struct iovec ours = { .iov_base = to, .iov_len = size };
	const struct iovec theirs = { .iov_base = (void *)address, .iov_len = size };
	pid_t task = jit->is_leaving ? jit->thread : jit->pid;
	ssize_t got = jit->ended == UINT64_MAX ? process_vm_readv(task, &ours, 1, &theirs, 1, 0) :
		      0;

	return (struct cursor) { .at = to, .end = to + (got > 0 ? got : 0) };
}

static uint8_t look_at_prologue(const struct jit *jit, const struct jit_entry *entry)
{
	uint8_t bytes[PROLOGUE_MAX];
	struct cursor code = read_code(jit, entry->start, bytes,
				       entry->size < sizeof(bytes) ? entry->size : sizeof(bytes));

	return cursor_left(&code) ? prologue_length(code) ?: FRAMELESS : 0;
}

/*
 * The newest code is looked at now, since the process may have gone by the time that its events are
 * named.
 */
static void read_map(struct jit *jit, bool is_final)
{
	size_t known = jit->map.entries.count;
	struct stat file;
	char path[64];
	int fd = -1;

	snprintf(path, sizeof(path), "/proc/self/fd/%d/%s", jit->folder, jit->file_name);
	if (!fstatat(jit->folder, jit->file_name, &file, AT_SYMLINK_NOFOLLOW) &&
	    may_be_its_own(jit, &file) &&
	    (jit_map_has_news(&jit->map, &file) || (is_final && jit->map.file.st_nlink)))
		fd = open_regular(path, O_NOFOLLOW, &file);
	jit_map_read(&jit->map, fd, now_ns(), is_final);
	if (fd >= 0)
		close(fd);
	for (size_t i = jit->map.entries.count,
	     left = LOOKS_MAX; i-- > known && left-- && jit->runtime == RUNTIME_OTHER;)
		jit->map.entries.at[i].prologue = look_at_prologue(jit, &jit->map.entries.at[i]);
}

static void end(struct jits *jits, struct jit *jit, uint64_t time)
{
	jit->ended = time;
	jits->ends[jits->ended++ % JITS_ENDED_MAX] = time;
	read_map(jit, true);
	close(jit->folder);
	vector_for_each(other, &jits->live) {
		if (*other == jit)
			*other = jits->live.at[--jits->live.count];
	}
}

void jits_hear(struct jits *jits, const struct change *change)
{
	struct jit *jit, *parent;

	if (change->type == CHANGE_MAP ? !change->is_generated : !jits->live.count)
		return;
	pthread_mutex_lock(&jits->lock);
	jit = jit_at(jits, change->pid, UINT64_MAX);
	parent = change->type == CHANGE_FORK ? jit_at(jits, change->parent, change->time) : NULL;
	if (jit && change->type == CHANGE_EXIT) {
		jit->is_leaving = true;
	} else if (jit && change->type != CHANGE_MAP && change->time > jit->began) {
		end(jits, jit, change->time);
		jit = NULL;
	}
	if (!jit && (parent || change->type == CHANGE_MAP))
		begin(jits, change->pid, change->thread ?: change->pid, change->time, parent);
	pthread_mutex_unlock(&jits->lock);
}

void jits_poll(struct jits *jits, bool is_urgent)
{
	bool is_new_second = jits->live.count && now_ns() / NS_PER_S != jits->polled_at / NS_PER_S;

	if (!jits->live.count || (!is_urgent && now_ns() - jits->polled_at < POLL_INTERVAL))
		return;
	pthread_mutex_lock(&jits->lock);
	/*
	 * From its start: what is written during a long reading has to be read before its events
	 * are named.
	 */
	jits->polled_at = now_ns();
	for (size_t i = jits->live.count; i--;) {
		struct jit *jit = jits->live.at[i];
		bool is_gone = (jit->is_leaving || is_new_second) && kill(jit->pid, 0) &&
			       errno == ESRCH;

		if (is_gone && jit->is_leaving)
			end(jits, jit, now_ns());
		else
			read_map(jit, is_urgent && jit->is_leaving);
		/* The news of its exit may have been lost. */
		jit->is_leaving |= is_gone;
	}
	pthread_mutex_unlock(&jits->lock);
}

static void jit_free(struct jit *jit)
{
	jit_map_free(&jit->map);
	map_clear(&jit->framed);
	free(jit);
}

void jits_forget(struct jits *jits, uint64_t time)
{
	pthread_mutex_lock(&jits->lock);
	if (jits->ends[jits->ended % JITS_ENDED_MAX] > time)
		time = jits->ends[jits->ended % JITS_ENDED_MAX];
	map_for_each(entry, &jits->by_pid) {
		struct jit *first = (struct jit *)entry->value;

		for (struct jit **link = &first, *jit; (jit = *link);) {
			if (jit->ended >= time || jit->children ||
			    jit->pinned_in > jits->unpinnings) {
				link = &jit->older;
				continue;
			}
			if (jit->parent)
				jit->parent->children--;
			*link = jit->older;
			jit_free(jit);
		}
		entry->value = (uintptr_t)first;
	}
	pthread_mutex_unlock(&jits->lock);
}

void jits_free(struct jits *jits)
{
	vector_for_each(jit, &jits->live)
		close((*jit)->folder);
	map_for_each(entry, &jits->by_pid) {
		for (struct jit *jit = (struct jit *)entry->value, *older; jit; jit = older) {
			older = jit->older;
			jit_free(jit);
		}
	}
	map_clear(&jits->by_pid);
	free(jits->live.at);
}

uint64_t jits_version(struct jits *jits, uint32_t pid, uint64_t time)
{
	uint64_t version = 0;

	pthread_mutex_lock(&jits->lock);
	for (const struct jit *jit = jit_at(jits, pid, time); jit;
	     time = jit->began, jit = jit->parent)
		version = hash_bytes((uint64_t[]) { jit->serial, jit_map_version(&jit->map, time) },
				     2 * sizeof(uint64_t), version);
	pthread_mutex_unlock(&jits->lock);
	return version;
}

/*
 * In the process's own map, or else in its parent's as that was at the fork. Leaves *@jit at the
 * one that has it.
 */
static const struct jit_entry *find_entry(const struct jit **jit, struct jit_place place,
					  bool *in_doubt)
{
	for (*in_doubt = false; *jit; place.time = (*jit)->began, *jit = (*jit)->parent) {
		const struct jit_entry *entry = jit_map_find(&(*jit)->map, place.address,
							     place.time, in_doubt);

		if (entry || *in_doubt)
			return entry;
	}
	return NULL;
}

char *jits_name(struct jits *jits, struct jit_place place, uint64_t *into, uint64_t *serial,
		bool pin)
{
	const struct jit_entry *entry;
	const struct jit *home;
	struct jit *jit;
	bool in_doubt;
	char *name;

	pthread_mutex_lock(&jits->lock);
	jit = jit_at(jits, place.pid, place.time);
	home = jit;
	entry = find_entry(&home, place, &in_doubt);
	name = entry ? xstrdup(home->map.names.at + entry->name) : NULL;
	*into = entry ? place.address - entry->start : 0;
	*serial = jit && !entry && !in_doubt ? jit->serial : 0;
	if (*serial && pin)
		jit->pinned_in = jits->unpinnings + 1;
	pthread_mutex_unlock(&jits->lock);
	return name;
}

void jits_unpin(struct jits *jits)
{
	pthread_mutex_lock(&jits->lock);
	jits->unpinnings++;
	pthread_mutex_unlock(&jits->lock);
}

/*
 * Where its function begins is not known. Once seen, that holds for the events that outlive the
 * process.
 */
static bool lies_after_prologue(struct jit *jit, uint64_t address)
{
	uint8_t bytes[LOOK_BACK_MAX];
	size_t size = address % 4096 < sizeof(bytes) ? address % 4096 : sizeof(bytes);
	uint64_t *verdict = map_at(&jit->framed, address);

	*verdict = *verdict || prologue_lies_before(read_code(jit, address - size, bytes, size));
	return *verdict;
}

static bool may_be_returning(const struct jit *jit, uint64_t address)
{
	uint8_t bytes[2 * EPILOGUE_MAX];
	struct cursor after = read_code(jit, address - EPILOGUE_MAX, bytes, sizeof(bytes));
	struct cursor before = cursor_take(&after, EPILOGUE_MAX);

	return is_in_epilogue(before, after);
}

static bool has_frame(struct jit *jit, struct jit_place place, bool exact)
{
	const struct jit *home = jit;
	bool in_doubt;
	const struct jit_entry *entry = find_entry(&home, place, &in_doubt);
	uint64_t into = entry ? place.address - entry->start : 0;
	uint8_t prologue;

	if (exact && may_be_returning(jit, place.address))
		return false;
	if (jit->runtime != RUNTIME_OTHER)
		return !exact || (entry && into >= PROLOGUE_USUAL);
	prologue = entry ? entry->prologue ?: look_at_prologue(jit, entry) : 0;
	return prologue ? prologue != FRAMELESS && into >= prologue :
	       lies_after_prologue(jit, place.address);
}

bool jits_has_frame(struct jits *jits, struct jit_place place, bool exact, bool in_file)
{
	struct jit *jit;
	bool has;

	pthread_mutex_lock(&jits->lock);
	jit = jit_at(jits, place.pid, place.time);
	has = jit && (in_file ? jit->runtime == RUNTIME_V8 && !exact :
		      has_frame(jit, place, exact));
	pthread_mutex_unlock(&jits->lock);
	return has;
}
