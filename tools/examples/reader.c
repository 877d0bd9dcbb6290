// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Prints a tracepoint's events with their stacks, straight from the device.
 *
 *	reader sched sched_switch [SECONDS]
 */
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "stackring.h"

static struct stackring *session;
static struct stackring_decoder *decoder;
static volatile sig_atomic_t stop;

static void check(int result)
{
	if (result < 0) {
		fprintf(stderr, "reader: %s\n", stackring_error());
		exit(1);
	}
}

static void print_event(const struct stackring_event *event)
{
	/* A process chooses its own name: keep it from steering the terminal. */
	for (const char *c = event->task->comm; *c; c++)
		putchar(*c >= ' ' && *c <= '~' ? *c : '?');
	printf(" %u [%03u] %" PRIu64 " ns, %u bytes of fields\n", event->task->tid, event->cpu,
	       event->time, event->fields_size);

	for (uint32_t i = 0; event->kernel && i < event->kernel->count; i++) {
		/* A return address can lie just past the end of its function. */
		int exact = !i && event->kernel->flags & SR_STACK_EXACT;
		struct sr_symbol symbol = {
			.size = sizeof(symbol),
			.address = event->kernel->frames[i] - !exact,
			.time = event->time,
		};

		printf("\t%16" PRIx64 " %s\n", event->kernel->frames[i],
		       stackring_symbol(session, &symbol) ? "?" : symbol.name);
	}
	for (uint32_t i = 0; event->user && i < event->user->count; i++)
		printf("\t%16" PRIx64 " (user)\n", event->user->frames[i]);
	putchar('\n');
}

static void print_batch(struct stackring_batch *batch, void *unused)
{
	const struct stackring_event *event;
	int result;

	(void)unused;
	while ((result = stackring_decode(decoder, batch, &event))) {
		check(result);
		if (event->lost)
			printf("lost %" PRIu64 " events on CPU %u\n\n", event->lost, event->cpu);
		else
			print_event(event);
	}
}

static void on_signal(int number)
{
	stop = number;
}

int main(int argc, char **argv)
{
	const struct sr_config config = {
		.size = sizeof(config),
		.flags = SR_CONFIG_KERNEL_STACKS | SR_CONFIG_USER_STACKS,
	};
	const struct sr_info *info;

	if (argc < 3) {
		fprintf(stderr, "usage: reader SYSTEM EVENT [SECONDS]\n");
		return 2;
	}
	check(stackring_open(&session, &config));
	check(stackring_add_event(session, argv[1], argv[2], 0));
	info = stackring_info(session);
	check(stackring_decoder_new(&decoder, info->cpus, info->writers));

	signal(SIGINT, on_signal);
	signal(SIGALRM, on_signal);
	alarm(argc > 3 ? atoi(argv[3]) : 0);

	check(stackring_start(session));
	fprintf(stderr, "reader: started\n");
	while (!stop) {
		check(stackring_wait(session, 100));
		check(stackring_drain(session, print_batch, NULL));
		fflush(stdout);
	}
	check(stackring_stop(session));
	check(stackring_drain(session, print_batch, NULL));

	stackring_decoder_free(decoder);
	stackring_close(session);
	return 0;
}
