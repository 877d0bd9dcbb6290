// SPDX-License-Identifier: GPL-2.0-only
/* Passes system calls the strings that are hard to read. A faccessat()'s mode is its number. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

static void pass(int number, const char *path)
{
	syscall(SYS_faccessat, AT_FDCWD, path, number);
}

static void deny(int call)
{
	struct sock_filter steps[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};

	prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog) { 4, steps });
}

int main(void)
{
	static char longest[PATH_MAX], too_long[2 * PATH_MAX];
	long page = sysconf(_SC_PAGESIZE);
	int file = memfd_create("pages", 0);
	char *shared, *own, *edge;

	if (pwrite(file, "/untouched", 11, 64 * page) < 0 || write(file, "top secret", 10) < 0)
		return 1;
	shared = mmap(NULL, 65 * page, PROT_READ, MAP_PRIVATE, file, 0);
	own = mmap(NULL, 65 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE, file, 0);
	edge = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	munmap(edge + page, page);
	memset(longest, 'l', sizeof(longest) - 1);
	memset(too_long, 't', sizeof(too_long) - 1);

	/* The page cache has the first. The second could be in swap, and so waits for the exit. */
	pass(0, shared + 64 * page);
	*own = 1;
	pass(1, own + 64 * page);
	pass(2, strcpy(edge + page - 6, "/edge"));
	pass(3, memcpy(edge + page - 6, "/edges", 6));
	pass(4, NULL);
	pass(5, longest);
	pass(6, too_long);
	pass(7, "/\033[2J\n\"*");
	syscall(SYS_renameat2, AT_FDCWD, too_long, AT_FDCWD, too_long, 0);
	syscall(SYS_sethostname, "top secret", -1);
	lseek(file, -5, SEEK_END);
	deny(SYS_mkdirat);
	syscall(SYS_mkdirat, AT_FDCWD, "/denied", 0);
	return 0;
}
