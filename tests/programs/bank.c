// SPDX-License-Identifier: GPL-2.0-only
/* The cookbook's program. Its threads take two mutexes, and hold one of them for too long. */
#include <pthread.h>
#include <unistd.h>

static pthread_mutex_t ledger = PTHREAD_MUTEX_INITIALIZER, counter = PTHREAD_MUTEX_INITIALIZER;
static int served;

static void write_ledger(void)
{
	pthread_mutex_lock(&ledger);
	usleep(5000);
	pthread_mutex_unlock(&ledger);
}

static void count_customer(void)
{
	pthread_mutex_lock(&counter);
	served++;
	pthread_mutex_unlock(&counter);
}

static void *teller(void *unused)
{
	for (int i = 0; i < 20; i++) {
		write_ledger();
		count_customer();
	}
	return NULL;
}

int main(void)
{
	pthread_t threads[3];

	for (int i = 0; i < 3; i++)
		pthread_create(&threads[i], NULL, teller, NULL);
	for (int i = 0; i < 3; i++)
		pthread_join(threads[i], NULL);
	return served != 60;
}
