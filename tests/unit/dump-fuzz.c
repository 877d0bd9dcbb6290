// SPDX-License-Identifier: GPL-2.0-only
/*
 * Recovers a real dump again and again, each time with other damage. Usage: dump-fuzz DUMP NAME
 * SEED RUNS
 *
 * Almost all of a dump is never read, so the damage is done to what is, on its way in: to the
 * file's bytes, its length, or the values that one place in the reader asks for. The same
 * address always reads the same, as in a real file.
 */
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tools/history/dump/dump.h"
#include "tools/history/dump/recover.h"
#include "tools/util/map.h"

#define SECONDS_MAX	120
#define KIB_MAX		(2 << 20)

enum { CUT, HEADERS, PAGES, VALUES, KINDS = VALUES + 4 };

static uint64_t seed, kind, rarity, length, last_pointer;

static uint64_t dice(uint64_t a, uint64_t b)
{
	return hash_bytes((uint64_t[]) { a, b }, 2 * sizeof(uint64_t), seed) >> 8;
}

static void scribble(uint8_t *bytes, size_t size, uint64_t where)
{
	for (uint64_t i = 0; size && i <= dice(where, 1) % (size < 256 ? 1 : 8); i++) {
		size_t at = dice(where, 2 + i) % size & -4, width = size - at < 8 ? size - at : 8;
		uint64_t word = 0, roll = dice(where, 20 + i);

		memcpy(&word, bytes + at, width);
		memcpy(bytes + at, (uint64_t[]) {
			0, -1, word ^ 1ULL << roll / 8 % 64, word + 8, word - 1, roll, last_pointer,
			where
		} + roll % 8, width);
	}
}

/* libkdumpfile's calls come here too. */
ssize_t pread(int fd, void *to, size_t size, off_t offset)
{
	ssize_t got;

	if (kind == CUT && offset + size > length)
		size = (uint64_t)offset < length ? length - offset : 0;
	got = syscall(SYS_pread64, fd, to, size, offset);
	if (got > 0 && kind == HEADERS && offset < 1 << 16 && dice(offset, 0) % 3 == 0)
		scribble(to, got < 512 ? got : 512, offset);
	if (got > 0 && kind == PAGES && dice(offset, 0) % (8 * rarity) == 0)
		scribble(to, got, offset);
	return got;
}

/* As an offset, so that a seed means the same on every run. */
#define CALLER ((uintptr_t)__builtin_return_address(0) - (uintptr_t)dice)

static bool is_hit(uint64_t caller, uint64_t address)
{
	return kind >= VALUES && dice(caller, 0) % 12 == 0 && dice(address, 0) % rarity == 0;
}

__typeof__(dump_read) __real_dump_read;
__typeof__(dump_word) __real_dump_word;

size_t __wrap_dump_read(struct dump *dump, uint64_t address, void *to, size_t size)
{
	size_t got = __real_dump_read(dump, address, to, size);

	if (is_hit(CALLER + (size <= 8 ? address % 256 : 0), address))
		scribble(to, got, address);
	return got;
}

uint64_t __wrap_dump_word(struct dump *dump, uint64_t address)
{
	uint64_t word = __real_dump_word(dump, address);

	if (is_hit(CALLER + address % 64, address))
		scribble((uint8_t *)&word, sizeof(word), address);
	else if (word >> 48 == 0xffff)
		last_pointer = word;
	return word;
}

int main(int argc, char **argv)
{
	uint64_t first = argc == 5 ? strtoull(argv[3], NULL, 0) * 1000000 : 0, recovered = 0;
	uint64_t refused = 0;
	struct rusage usage;
	struct stat file;
	int status;

	if (argc != 5 || stat(argv[1], &file))
		return 2;
	for (seed = first; seed < first + atol(argv[4]); seed++) {
		if (!fork()) {
			kind = seed % KINDS;
			rarity = 1ULL << dice(0, 1) % 4 * 2;
			length = file.st_size >> dice(0, 2) % 3 * 6;
			length -= dice(0, 3) % length;
			dup2(open("fuzz.log", O_WRONLY | O_CREAT | O_TRUNC, 0644), STDERR_FILENO);
			alarm(SECONDS_MAX);
			_exit(recover_history(argv[1], argv[2], &(struct output) {
				"fuzz.data", open("fuzz.data", O_WRONLY | O_CREAT | O_TRUNC, 0600)
			}));
		}
		wait3(&status, 0, &usage);
		if (!WIFEXITED(status) || WEXITSTATUS(status) > 1 || usage.ru_maxrss > KIB_MAX ||
		    (!status && system("stackring info fuzz.data >/dev/null 2>>fuzz.log"))) {
			printf("run %" PRIu64 ": status %#x, %ld KiB; see fuzz.log\n",
			       seed, status, usage.ru_maxrss);
			return 1;
		}
		*(status ? &refused : &recovered) += 1;
	}
	printf("%" PRIu64 " recovered, %" PRIu64 " refused\n", recovered, refused);
	return 0;
}
