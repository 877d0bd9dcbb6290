// SPDX-License-Identifier: GPL-2.0-only
/*
 * usage: replay CPUS EVENTS TRACE
 *
 * The recorder's ceiling. Rings in memory are filled as the module would fill them, and then one
 * core does all that the recorder's threads do: drain, order, name, compress and write. It prints
 * the events that it took in a second of that core's time.
 *
 * Each CPU runs 16 threads, with 256 pairs of stacks among which the first few are the busiest.
 * The times are irregular, and two of an event's seven words are never the same twice.
 */
#include <fcntl.h>
#include <unistd.h>

#include "tools/record/trace-output.h"
#include "tests/unit/ring.h"

#define THREADS		16
#define STACKS		256
#define FRAMES		16
#define WORDS		7
#define EVENTS_PER_PASS	4096		/* on each CPU */

static struct capture capture;
static uint32_t draining;
static uint64_t seed = 1;

static uint64_t random_word(void)
{
	seed = seed * 6364136223846793005ULL + 1442695040888963407ULL;
	return seed >> 32;
}

static bool describe_source(struct machine *machine, struct sr_source_info *info)
{
	strcpy(info->label, "raw_syscalls:sys_enter");
	return !info->source;
}

static bool name_symbol(struct machine *machine, struct sr_symbol *symbol)
{
	symbol->start = symbol->address & ~0xffULL;
	symbol->until = UINT64_MAX;
	snprintf(symbol->name, sizeof(symbol->name), "function_%llx", symbol->start);
	return true;
}

static void no_build_id(struct machine *machine, struct sr_symbol symbol, char id[BUILD_ID_TEXT])
{
	*id = '\0';
}

static char *no_notes(struct machine *machine)
{
	return xstrdup("");
}

static void no_facts(struct machine *machine, uint64_t since, struct machine_facts *facts)
{
	*facts = (struct machine_facts) { 0 };
}

static const struct machine_ops ops = {
	.source = describe_source,
	.symbol = name_symbol,
	.build_id = no_build_id,
	.notes = no_notes,
	.describe = no_facts,
};

static void put(struct host_ring *ring, uint64_t time, const void *head, uint32_t head_size,
		const void *body, uint32_t body_size)
{
	const struct sr_part parts[] = { { head, head_size }, { body, body_size } };

	if (sr_writer_write(ring->writers, SR_TAG(1, time), parts, 2) != SR_WRITE_DONE)
		die("a ring is full");
}

static void define(struct host_ring *ring, uint8_t type, uint16_t id, const void *body,
		   uint32_t size)
{
	const struct sr_definition head = {
		.record = { (sizeof(head) + size) / SR_RECORD_UNIT, type }, .id = id
	};

	put(ring, 0, &head, sizeof(head), body, size);
}

/* The user stacks are in this program's own code, which the recorder has to name. */
static void define_all(struct host_ring *ring, uint32_t cpu)
{
	for (uint32_t i = 0; i < THREADS; i++) {
		const struct sr_task task = {
			getpid(), cpu * THREADS + i, "server", getpid(), cpu * THREADS + i
		};

		define(ring, SR_RECORD_TASK, 1 + i, &task, sizeof(task));
	}
	for (uint32_t i = 0; i < STACKS; i++) {
		uint64_t kernel[FRAMES], user[FRAMES];

		for (uint32_t frame = 0; frame < FRAMES; frame++) {
			kernel[frame] = IMAGES_START + (i >> frame) * 0x1010 + frame * 0x100;
			user[frame] = (uintptr_t)random_word + (i >> frame) * 0x40 + frame;
		}
		define(ring, SR_RECORD_KERNEL_STACK, 1 + THREADS + i, kernel, sizeof(kernel));
		define(ring, SR_RECORD_USER_STACK, 1 + THREADS + STACKS + i, user, sizeof(user));
	}
}

/* A thread runs for 64 events at a time. */
static void fill(struct host_ring *ring, uint64_t time)
{
	for (uint32_t i = 0; i < EVENTS_PER_PASS; i++) {
		uint32_t stack = random_word() % STACKS >> random_word() % 8;
		uint64_t fields[WORDS] = { stack, 3, 0x7ffd0000 + random_word() % 4096 * 8,
					   random_word() % 16384 };
		struct sr_event event = {
			.record = { (sizeof(event) + sizeof(fields)) / SR_RECORD_UNIT,
				    SR_RECORD_EVENT },
			.task = 1 + i / 64 % THREADS,
			.kernel = 1 + THREADS + stack,
			.user = 1 + THREADS + STACKS + stack,
		};
		uint64_t now = time + i * 1000 + random_word() % 1000;

		event.time = now;
		put(ring, now, &event, sizeof(event), fields, sizeof(fields));
	}
}

static void take_run(u32 writer, const struct sr_run *run)
{
	const struct stackring_batch batch = {
		.data = run->data, .size = run->size, .tag = run->tag, .cpu = draining
	};
	struct stackring_batch rest = batch;
	struct stackring_copy copy;

	if (stackring_next_copy(&rest, &copy))
		die("there is a copy");
	capture_take_batch(&capture, &batch);
}

static void write_sample(const struct sample *sample, void *trace)
{
	trace_output_write(trace, sample);
}

static uint64_t cpu_time(void)
{
	struct timespec time;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
	return time.tv_sec * NS_PER_S + time.tv_nsec;
}

int main(int argc, char **argv)
{
	struct machine machine = { .ops = &ops, .info = { .writers = WRITERS, .max_depth = 128 } };
	struct trace_output trace = { 0 };
	uint64_t events = 0, spent = 0;
	struct model model = { 0 };
	struct host_ring *rings;

	if (argc != 4)
		die("usage: replay CPUS EVENTS TRACE");
	machine.info.cpus = atoi(argv[1]);
	rings = aligned_alloc(__alignof__(*rings), machine.info.cpus * sizeof(*rings));
	capture_init(&capture, &model);
	news_scan(&capture.learner.sideband.news, getpid(), 0);
	capture_hear(&capture);
	capture_open(&capture, &machine);
	capture.deliver = write_sample;
	capture.argument = &trace;
	trace.output.fd = creat(argv[3], 0600);
	trace_output_begin(&trace, &capture, argv);
	for (uint32_t cpu = 0; cpu < machine.info.cpus; cpu++) {
		host_ring_init(&rings[cpu], 256, 16384, 0);
		define_all(&rings[cpu], cpu);
	}

	for (uint64_t time = now_ns(); events < strtoull(argv[2], NULL, 10);
	     time += EVENTS_PER_PASS * 1000, events += EVENTS_PER_PASS * machine.info.cpus) {
		for (uint32_t cpu = 0; cpu < machine.info.cpus; cpu++)
			fill(&rings[cpu], time);
		spent -= cpu_time();
		for (draining = 0; draining < machine.info.cpus; draining++)
			host_ring_drain(&rings[draining], take_run);
		capture_deliver(&capture, UINT64_MAX);
		spent += cpu_time();
	}
	if (!trace_output_finish(&trace, &capture, false) || trace.events != events)
		die("%" PRIu64 " of %" PRIu64 " events were written", trace.events, events);
	printf("%.0f\n", (double)events * NS_PER_S / spent);
	return 0;
}
