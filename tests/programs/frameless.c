// SPDX-License-Identifier: GPL-2.0-only
/*
 * Built without frame pointers. Calls libc's getppid in awkward places, from leaf().
 *
 *	frameless COUNT WAY...	each WAY of the table below, COUNT times with pauses
 *	frameless COUNT swap|overlay LIBRARY...	through each library in turn, in the same place
 *
 * A "-" among them is a pause. With -DRELAY=NAME -DROOM=BYTES, it is such a library.
 */
#include <dlfcn.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define USE(pointer) asm volatile("" : : "r"(pointer) : "memory")

#ifdef RELAY
/* A wrong frame size would find a decoy where it expects the return address. */
void RELAY(void (*next)(void))
{
	void *volatile room[ROOM / sizeof(void *)];

	for (size_t i = 0; i < ROOM / sizeof(void *); i++)
		room[i] = (char *)next + 1;
	next();
	USE(room);
}

/* So that all else lies in the same place, whatever the ROOM. */
__attribute__((aligned(256))) void relay(void (*next)(void))
{
	RELAY(next);
}

__attribute__((constructor)) static void on_load(void)
{
	getpgrp();
}
#else

static void leaf(void)
{
	getppid();
}

static int compare(const void *a, const void *b)
{
	leaf();
	return a < b;
}

static void sorted(void)
{
	int two[2] = { 0 };

	qsort(two, 2, sizeof(*two), compare);
}

static void handler(int number)
{
	leaf();
}

static void signalled(void)
{
	signal(SIGUSR1, handler);
	raise(SIGUSR1);
}

static void *thread_main(void *unused)
{
	leaf();
	return NULL;
}

static void threaded(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, thread_main, NULL);
	pthread_join(thread, NULL);
}

/* Both together make the compiler keep the caller's sp in the frame. */
static void realigned(void)
{
	volatile int size = 100;
	char wide[64] __attribute__((aligned(64))), varying[size];

	USE(wide);
	USE(varying);
	leaf();
}

/* Pages in the middle of this frame are never touched. */
static void holed(void)
{
	char unused[24000];

	USE(unused);
	leaf();
}

static void huge(void)
{
	char unused[100000];

	USE(unused);
	leaf();
}

/* In a window of its own, whose rules nobody has needed yet. */
__attribute__((aligned(4096))) static void far_off(void)
{
	leaf();
}

__attribute__((aligned(4096))) static void fork_in_road(int turn)
{
	if (turn < 10)
		leaf();
	else
		far_off();
}

/* Its eleventh time, it goes into new code, from a frame that is larger than any copy. */
static void wander(void)
{
	char unused[100000];
	static int turn;

	USE(unused);
	fork_in_road(turn++);
}

/* Its callee's return address is left behind, further up the stack, when it goes into new code. */
static void sag(void)
{
	static int turn;
	char varying[turn < 10 ? 16 : 3000];

	USE(varying);
	fork_in_road(turn++);
}

/* Its tenth time, it outlasts what the kernel knows of the mappings. */
static void doze(void)
{
	static int turn;

	if (++turn == 10)
		sleep(17);
}

static void other_stack(void)
{
	static char memory[65536];

	sigaltstack(&(stack_t) { .ss_sp = memory, .ss_size = sizeof(memory) }, NULL);
	sigaction(SIGUSR2, &(struct sigaction) { .sa_handler = handler, .sa_flags = SA_ONSTACK },
		  NULL);
	raise(SIGUSR2);
}

/* On arm64, only a frame record tells where the frame of generated code's caller is. */
#ifdef __aarch64__
__attribute__((optimize("no-omit-frame-pointer")))
#endif
static void jitted(void)
{
#ifdef __x86_64__
	/* push %rbp; mov %rsp, %rbp; call *%rdi; pop %rbp; ret */
	static const char code[] = "\x55\x48\x89\xe5\xff\xd7\x5d\xc3";
#else
	/* stp x29, x30, [sp, #-48]!; mov x29, sp; blr x0; ldp x29, x30, [sp], #48; ret */
	static const unsigned int code[] = { 0xa9bd7bfd, 0x910003fd, 0xd63f0000, 0xa8c37bfd,
					     0xd65f03c0 };
#endif
	static void (*call)(void (*)(void));

	if (!call)
		call = memcpy(mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC,
				   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), code, sizeof(code));
	__builtin___clear_cache((char *)call, (char *)call + sizeof(code));
	call(leaf);
}

/* The vDSO has no answer for this clock, and makes the system call. */
static void vdso(void)
{
	struct timespec time;

	clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
}

static void vforked(void)
{
	if (!vfork())
		_exit(0);
	wait(NULL);
}

static void deleted(void)
{
	unlink(program_invocation_name);
	leaf();
}

/* Put together here, so that it is on the stack and nowhere else. */
static void secret(void)
{
	char text[64];

	snprintf(text, sizeof(text), "%s-%d-%s", "password", 6 * 7, "password");
	USE(text);
	leaf();
}

static void swap(const char *path)
{
	void *library = dlopen(path, RTLD_NOW);
	void (*relay)(void (*)(void)) = library ? dlsym(library, "relay") : NULL;

	if (!relay)
		errx(1, "%s", dlerror());
	printf("%lx\n", (long)relay / 4096);
	relay(leaf);
	dlclose(library);
}

/*
 * The same with one call, and so too quickly for the kernel to notice. The libraries have one
 * layout.
 */
static void overlay(const char *first, const char *path)
{
	static void (*relay)(void (*next)(void));
	static Dl_info library;
	int fd = open(path, O_RDONLY);
	long page;

	if (!relay)
		relay = dlsym(dlopen(first, RTLD_NOW), "relay32");
	page = (long)relay & -4096;
	if ((!library.dli_fbase && !dladdr(relay, &library)) ||
	    mmap((void *)page, 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_FIXED, fd,
		 page - (long)library.dli_fbase) == MAP_FAILED)
		err(1, "%s", path);
	close(fd);
	relay(leaf);
}

#define WAY(name) { #name, name }

static const struct {
	const char *name;
	void (*run)(void);
} ways[] = {
	WAY(sorted), WAY(signalled), WAY(threaded), WAY(realigned), WAY(holed), WAY(huge),
	WAY(other_stack), WAY(jitted), WAY(vdso), WAY(vforked), WAY(deleted), WAY(secret),
	WAY(wander), WAY(sag), WAY(doze),
};

int main(int argc, char **argv)
{
	if (argc < 3)
		errx(2, "usage: frameless COUNT WAY...");
	for (int round = atoi(argv[1]); round--; usleep(100000)) {
		for (int i = 2; i < argc; i++) {
			if (!strcmp(argv[i], "-"))
				usleep(100000);
			else if (i > 2 && !strcmp(argv[2], "swap"))
				swap(argv[i]);
			else if (i > 2 && !strcmp(argv[2], "overlay"))
				overlay(argv[3], argv[i]);
			for (size_t way = 0; way < sizeof(ways) / sizeof(*ways); way++) {
				if (!strcmp(argv[i], ways[way].name))
					ways[way].run();
			}
		}
	}
	return 0;
}
#endif
