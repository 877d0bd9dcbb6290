// SPDX-License-Identifier: GPL-2.0-only
// Calls getppid from code that is hard to name. With -DPLUGIN=name, it is a library instead.
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static inline __attribute__((always_inline)) void inlined_call()
{
	long number = SYS_getppid;

	asm volatile("syscall; nop" : "+a"(number) : : "rcx", "r11", "memory"); // LINE:inlined_call
}

#ifdef PLUGIN
extern "C" void PLUGIN()
{
	inlined_call();
}
#else
namespace shapes {
template <typename T> struct Box {
	void open()
	{
		inlined_call(); // LINE:open
	}
};
}

void legacy() asm("_ZN4core3fmt5write17h0123456789abcdefE");
void legacy() { inlined_call(); }
void modern() asm("_RNvNtCs1234_7mycrate3foo3bar");
void modern() { inlined_call(); }

static void call_plugin(const char *path, const char *name)
{
	void *library = dlopen(path, RTLD_NOW), *function = dlsym(library, name);

	printf("%p\n", function);
	((void (*)())function)();
	dlclose(library);
}

static void call_generated_code()
{
	static const unsigned char code[] = { 0x55, 0x48, 0x89, 0xe5, 0xb8, SYS_getppid, 0, 0, 0, 0x0f, 0x05, 0x5d, 0xc3 };
	char *memory = (char *)mmap(0, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	char path[32];

	sprintf(path, "/tmp/perf-%d.map", getpid());
	FILE *map = fopen(path, "w");
	fprintf(map, "%lx 100 replaced\r\nnonsense\n\n%p 20 jit: a;b </script>\033 7\n", (long)memory, memory);
	fclose(map);
	for (int offset = 0; offset <= 0x100; offset += 0x80)
		((void (*)())memcpy(memory + offset, code, sizeof(code)))();
}

int main(int argc, char **argv)
{
	struct timespec time;

	shapes::Box<int>().open();
	legacy();
	modern();
	call_plugin(argv[1], "first_plugin");
	call_plugin(argv[2], "other_plugin");
	call_generated_code();
	// The vDSO makes the system call itself for this clock.
	return clock_getres(CLOCK_PROCESS_CPUTIME_ID, &time);
}
#endif
