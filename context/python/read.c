// SPDX-License-Identifier: GPL-2.0-only
#include "context/python/frames.h"

/* Loads a word from another process, or from a page that may be hidden. A fault gives 0. */
u64 sr_python_read(const struct sr_python_walk *walk, unsigned long address)
{
	u64 word = 0;

	if (walk->sleeper) {
		access_process_vm(walk->sleeper, address, &word, sizeof(word), 0);
		cond_resched();
		return word;
	}
	sr_user_open();
	word = sr_peek(address, SR_ACCESS(true));
	sr_user_shut();
	return word;
}
