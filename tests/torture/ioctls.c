// SPDX-License-Identifier: GPL-2.0-only
/* Random calls: each starts out valid, so that it gets far, and then has some words spoilt. */
#include <poll.h>

#include "tests/torture/torture.h"

#define CALLS_PER_FILE	100
#define ROUNDS_MAX	100
#define KINDS_MIN	((int)COUNT(sizes) - 2)

static uint64_t scratch[8192];

union argument {
	struct sr_hello hello;
	struct sr_config config;
	struct sr_add_event event;
	struct sr_follow follow;
	struct sr_stats stats;
	struct sr_add_timer timer;
	struct sr_history_read read;
	struct sr_place place;
	struct sr_rules rules;
	struct sr_role role;
	struct sr_sleeper sleeper;
	struct sr_syscall_name syscall;
	struct sr_hooking hooking;
	struct sr_python python;
	uint32_t words[1100];
};

/* 0 for a call that takes nothing. */
static const uint16_t sizes[] = {
	sizeof(struct sr_hello), sizeof(struct sr_config), sizeof(struct sr_info),
	sizeof(struct sr_add_event), sizeof(struct sr_follow), 0, 0, sizeof(struct sr_stats),
	sizeof(struct sr_symbol), sizeof(struct sr_add_timer), sizeof(struct sr_source_info),
	sizeof(struct sr_history_read), sizeof(struct sr_history_status), 0, 0, 0,
	sizeof(struct sr_place), sizeof(struct sr_rules), sizeof(struct sr_wanted),
	sizeof(struct sr_forget),
	sizeof(struct sr_history_note), sizeof(struct sr_role), 0, sizeof(struct sr_loads),
	sizeof(struct sr_history_note), sizeof(struct sr_sleeper), sizeof(struct sr_syscall_name),
	0, sizeof(struct sr_hooking), sizeof(struct sr_python),
};

static uint64_t symbol_address(const char *name)
{
	FILE *symbols = fopen("/proc/kallsyms", "r");
	unsigned long address = 0;
	char found[512] = "";

	while (strcmp(found, name))
		EXPECT(fscanf(symbols, "%lx %*c %511s%*[^\n]", &address, found) == 2);
	fclose(symbols);
	return address;
}

/* Its loads go wherever the registers and the dice send them. */
static struct sr_add_event function_source(void)
{
	static const uint8_t hows[] = {
		SR_HOW_ENTRIES, SR_HOW_RETURNS, SR_HOW_RETURNS | SR_HOW_ROOTS,
		SR_HOW_RETURNS | SR_HOW_BENEATH | SR_HOW_FAILURES,
	};
	static struct sr_function functions[2];
	static struct sr_value values[4];
	static uint64_t address;

	address = address ?: symbol_address("__task_pid_nr_ns");
	functions[0] = (struct sr_function) { address };
	functions[1] = (struct sr_function) { address + dice(64), dice(2) * (address + dice(64)) };
	for (size_t i = 0; i < COUNT(values); i++)
		values[i] = (struct sr_value) {
			.base = dice(2) ? SR_BASE_ARGUMENT + dice(3) :
				dice(SR_BASE_ARGUMENT + SR_ARGUMENTS + 1),
			.size = 1 << dice(5) & 15, .loads = 1 + dice(3),
			.offsets = { dice(4096), dice(64), dice(64) },
		};
	return (struct sr_add_event) {
		.label = "hooked", .how = hows[dice(COUNT(hows))],
		.functions = (uintptr_t)functions, .function_count = 1 + dice(2),
		.values = (uintptr_t)values, .value_count = dice(COUNT(values) + 1),
	};
}

static void make_valid(union argument *argument, unsigned int command)
{
	static const char *const events[][2] = {
		{ "syscalls", "sys_enter_getppid" }, { "sched", "sched_switch" },
		{ "sched", "sched_waking" },
	};
	uint32_t pick = dice(COUNT(events));

	memset(argument, 0, sizeof(*argument));
	if (command == SR_IOC_HELLO) {
		argument->hello.versions = ~0ULL;
	} else if (command == SR_IOC_CREATE) {
		argument->config = (struct sr_config) {
			0, dice(512), SR_RING_SIZE_MIN, dice(SR_DEPTH_MAX), dice(3),
			dice(2) * SR_HISTORY_MIN,
			.name = "fuzz"
		};
		argument->config.flags |= argument->config.history ? 0 :
					  dice(2) * SR_CONFIG_AWAIT_MODULES;
	} else if (command == SR_IOC_ADD_EVENT && !dice(8)) {
		argument->event = (struct sr_add_event) {
			.flags = dice(2) * SR_ADD_READS,
				 .label = "watched", .address = -(uint64_t)dice(1U << 31) & ~7ULL,
				 .length = 1 << dice(4)
		};
	} else if (command == SR_IOC_ADD_EVENT && !dice(4)) {
		argument->event = function_source();
	} else if (command == SR_IOC_HOOKING) {
		argument->hooking.flags = dice(2) * SR_HOOKING_ARM;
	} else if (command == SR_IOC_ADD_EVENT) {
		argument->event = (struct sr_add_event) { .flags = dice(2) ? dice(16) :
							  dice(16) * SR_ADD_NO_STACKS,
							  .subject = dice(4) * 12 };
		strcpy(argument->event.system, events[pick][0]);
		strcpy(argument->event.name, events[pick][1]);
	} else if (command == SR_IOC_FOLLOW || command == SR_IOC_FORGET) {
		argument->follow.pid = getpid();
	} else if (command == SR_IOC_STATS) {
		argument->stats = (struct sr_stats) { 0, dice(2), (uintptr_t)scratch, SR_STATS };
	} else if (command == SR_IOC_ADD_TIMER) {
		argument->timer.hz = 10;
	} else if (command == SR_IOC_HISTORY_READ) {
		argument->read = (struct sr_history_read) { 0, dice(2), 0, (uintptr_t)scratch,
							    sizeof(scratch) };
	} else if (command == SR_IOC_ADD_ROLE) {
		argument->role = (struct sr_role) { 0, !dice(4), dice(SR_ROLE_KINDS),
						    dice(4), .key = { { dice(64) * 4, 4 } },
						    .limit = dice(1000) };
	} else if (command == SR_IOC_SLEEPER) {
		argument->sleeper.local_tid = getppid();
		argument->sleeper.python = (uintptr_t)scratch;
		argument->sleeper.python_size = dice(sizeof(scratch));
	} else if (command == SR_IOC_PYTHON) {
		argument->python.minor = 11 + dice(4);
		argument->python.place = (uint64_t)dice(1000) << 16;
	} else if (command == SR_IOC_SYSCALL) {
		strcpy(argument->syscall.name, events[0][1]);
	} else if (command == SR_IOC_PLACE) {
		argument->place.address = (uintptr_t)make_valid;
	} else if (command == SR_IOC_RULES) {
		memset(scratch, 0, 64);
		argument->rules = (struct sr_rules) { 0, dice(2), (1 + dice(4)) * SR_WINDOW,
						      (uintptr_t)scratch, 1 };
	}
}

/* Edges, but none that asks for a huge ring or a timer that the machine could not keep up with. */
static uint32_t awkward(void)
{
	static const uint32_t values[] = {
		0, 1, 2, 3, 7, 8, 31, 128, 255, 513, 131072, 0x7fffffff, 0x80000000, 0xfffffffe,
		0xffffffff
	};

	return values[dice(COUNT(values))];
}

/* Returns whether it succeeded. */
static bool call(int fd, uint32_t number, bool spoil)
{
	uint32_t size = number < COUNT(sizes) ? sizes[number] : 0;
	union argument argument;
	void *pointer = size ? &argument : NULL;

	make_valid(&argument, SR_IOC_HELLO + number);
	argument.words[0] = size;
	for (int count = spoil && size ? dice(3) : 0; count; count--)
		argument.words[dice(dice(2) ? size / 4 : 6)] = awkward();
	if (spoil && !dice(20))
		argument.words[0] = dice(sizeof(argument));
	if (spoil && !dice(40))
		pointer = (void *)(long)(int)awkward();
	return ioctl(fd, SR_IOC_HELLO + number, pointer) >= 0;
}

static void use_otherwise(int fd)
{
	size_t size = dice(2) ? sysconf(_SC_PAGESIZE) + SR_RING_SIZE_MIN : awkward();
	void *ring = mmap(NULL, size, PROT_READ, MAP_SHARED, fd, dice(2) * size);

	getppid();
	poll(&(struct pollfd) { fd, POLLIN }, 1, 0);
	lseek(fd, (int)awkward(), SEEK_SET);
	if (read(fd, scratch, dice(sizeof(scratch))) > 0 || dice(2))
		EXPECT(write(fd, scratch, dice(100)) >= 0 || errno);
	if (ring != MAP_FAILED)
		munmap(ring, size);
}

void torture_ioctls(int rounds)
{
	int worked[COUNT(sizes) + 1] = { 0 }, kinds = 0, round;

	/* A short run goes on until it has reached nearly every kind. */
	for (round = 0; round < rounds || (kinds < KINDS_MIN && round < ROUNDS_MAX); round++) {
		int fds[] = { open(SR_DEVICE, O_RDWR), -1 };

		/* Most rounds have a session from the start, since nearly every call needs one. */
		if (dice(8) && call(fds[0], 0, false) && call(fds[0], 1, !dice(3)))
			fds[1] = open(SR_DEVICE "-fuzz", O_RDWR | O_NONBLOCK);
		/* In a history, this gives roles a source. */
		ioctl(fds[0], SR_IOC_ADD_EVENT, &(struct sr_add_event) {
			sizeof(struct sr_add_event), .flags = SR_ADD_ROLES, .system = "sched",
							      .name = "sched_switch"
		});
		for (int i = 0; i < CALLS_PER_FILE; i++) {
			uint32_t number = dice(COUNT(worked));
			int fd = fds[fds[1] >= 0 && !dice(3)];

			if (SR_IOC_HELLO + number != SR_IOC_HISTORY_END || !dice(5))
				worked[number] += call(fd, number, true);
			if (!dice(10))
				use_otherwise(fd);
		}
		ioctl(fds[0], SR_IOC_HISTORY_END, NULL);
		close(fds[0]);
		close(fds[1]);
		kinds = 0;
		for (size_t i = 0; i < COUNT(worked); i++)
			kinds += !!worked[i];
	}
	printf("%d calls; %d of %zu kinds succeeded at least once\n", round * CALLS_PER_FILE, kinds,
	       COUNT(sizes));
	for (size_t i = 0; i < COUNT(sizes); i++) {
		if (!worked[i])
			printf("call %zu never did\n", i);
	}
	EXPECT(!worked[COUNT(sizes)] && kinds >= KINDS_MIN);
}
