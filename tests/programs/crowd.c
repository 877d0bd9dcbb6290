// SPDX-License-Identifier: GPL-2.0-only
/*
 * Many of something, taking turns. Built without frame pointers.
 *
 *	crowd ring PROCESSES HOPS	a byte goes round a ring of pipes
 *	crowd server THREADS REQUESTS	a thread for each connection on the loopback, and its client
 *	crowd libraries COUNT CALLS	through ./0.so, ./1.so and so on; see frameless.c
 *	crowd mapper 1 CALLS		maps and unmaps a page, and so mostly holds its own lock
 */
#include <arpa/inet.h>
#include <dlfcn.h>
#include <err.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define MEMBERS_MAX 4096

static void give(int fd)
{
	if (write(fd, "", 1) != 1)
		err(1, "write");
}

static int take(int fd)
{
	char byte;

	return read(fd, &byte, 1) == 1;
}

static void relay_token(int from, int to)
{
	while (take(from))
		give(to);
}

/* Each holds only its own two ends, so the ring comes apart when the first lets go. */
static void ring(int count, int hops)
{
	int first[2], next[2], from;

	if (pipe(first))
		err(1, "pipe");
	from = first[0];
	for (int i = 1; i < count; i++, from = next[0]) {
		if (pipe(next))
			err(1, "pipe");
		if (!fork()) {
			close(first[1]);
			close(next[0]);
			relay_token(from, next[1]);
			_exit(0);
		}
		close(from);
		close(next[1]);
	}
	for (int lap = 0; lap < hops / count; lap++) {
		give(first[1]);
		if (!take(from))
			errx(1, "the ring broke");
	}
	close(first[1]);
}

static void *serve(void *connection)
{
	relay_token((long)connection, (long)connection);
	return NULL;
}

/* Keeps a request open on every connection. */
static void load(const struct sockaddr_in *address, int count, int requests)
{
	int fds[MEMBERS_MAX];

	for (int i = 0; i < count; i++) {
		fds[i] = socket(AF_INET, SOCK_STREAM, 0);
		if (connect(fds[i], address, sizeof(*address)))
			err(1, "connect");
	}
	for (int round = 0; round < requests / count; round++) {
		for (int i = 0; i < count; i++)
			give(fds[i]);
		for (int i = 0; i < count; i++) {
			if (!take(fds[i]))
				errx(1, "no answer");
		}
	}
}

static void server(int count, int requests)
{
	struct sockaddr_in address = { AF_INET, 0, { htonl(INADDR_LOOPBACK) } };
	int listener = socket(AF_INET, SOCK_STREAM, 0);
	socklen_t size = sizeof(address);
	pthread_t threads[MEMBERS_MAX];

	if (bind(listener, &address, size) || listen(listener, count) ||
	    getsockname(listener, &address, &size))
		err(1, "listen");
	if (!fork()) {
		load(&address, count, requests);
		_exit(0);
	}
	for (int i = 0; i < count; i++) {
		if (pthread_create(&threads[i], NULL, serve,
				   (void *)(long)accept(listener, NULL, NULL)))
			errx(1, "no thread");
	}
	for (int i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
}

static void leaf(void)
{
	getppid();
}

static void libraries(int count, int calls)
{
	void (*relays[MEMBERS_MAX])(void (*next)(void));
	char path[32];

	for (int i = 0; i < count; i++) {
		void *library;

		snprintf(path, sizeof(path), "./%d.so", i);
		library = dlopen(path, RTLD_NOW);
		if (!library)
			errx(1, "%s", dlerror());
		relays[i] = dlsym(library, "relay");
	}
	for (int i = 0; i < calls; i++)
		relays[i % count](leaf);
}

static void mapper(int calls)
{
	for (int i = 0; i < calls; i++) {
		munmap(mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 4096);
		usleep(1000);
	}
}

int main(int argc, char **argv)
{
	int count = argc == 4 ? atoi(argv[2]) : 0, status, failed = 0;

	if (count < 1 || count > MEMBERS_MAX)
		errx(2, "usage: crowd ring|server|libraries|mapper COUNT TURNS");
	if (!strcmp(argv[1], "ring"))
		ring(count, atoi(argv[3]));
	else if (!strcmp(argv[1], "server"))
		server(count, atoi(argv[3]));
	else if (!strcmp(argv[1], "libraries"))
		libraries(count, atoi(argv[3]));
	else
		mapper(atoi(argv[3]));
	while (wait(&status) > 0)
		failed |= status;
	return !!failed;
}
