// SPDX-License-Identifier: GPL-2.0-only
#include "tools/kernel/ksymbols.h"

#define CHANGES_MAX	32768
/* A program's name goes first, and its code may run until a grace period has passed. */
#define AFTERLIFE	NS_PER_S

void ksymbols_add(struct ksymbols *ksymbols, const struct ksymbol *change)
{
	pthread_mutex_lock(&ksymbols->lock);
	if (ksymbols->changes.count == CHANGES_MAX) {
		struct ksymbol *kept = ksymbols->changes.at + CHANGES_MAX / 2;

		ksymbols->known_since = kept->time > ksymbols->known_since ? kept->time :
					ksymbols->known_since;
		ksymbols->changes.count = CHANGES_MAX / 2;
		memcpy(ksymbols->changes.at, kept, CHANGES_MAX / 2 * sizeof(*kept));
	}
	vector_push(&ksymbols->changes, *change);
	pthread_mutex_unlock(&ksymbols->lock);
}

void ksymbols_know_since(struct ksymbols *ksymbols, uint64_t time)
{
	pthread_mutex_lock(&ksymbols->lock);
	ksymbols->known_since = time;
	pthread_mutex_unlock(&ksymbols->lock);
}

enum ksymbol_verdict ksymbols_find(struct ksymbols *ksymbols, uint64_t address, uint64_t time,
				   bool is_generated_now, struct ksymbol *found, uint64_t *until)
{
	const struct ksymbol *last = NULL, *next = NULL, *answer = NULL;
	enum ksymbol_verdict verdict;

	pthread_mutex_lock(&ksymbols->lock);
	vector_for_each(change, &ksymbols->changes) {
		if (address - change->start >= change->length)
			continue;
		if (change->time <= time && (!last || change->time > last->time))
			last = change;
		else if (change->time > time && (!next || change->time < next->time))
			next = change;
	}
	if (next && next->is_gone)
		answer = next;
	else if (last && (!last->is_gone || time - last->time < AFTERLIFE))
		answer = last;

	if (time < ksymbols->known_since) {
		verdict = is_generated_now || next ? KSYMBOL_UNKNOWN : KSYMBOL_UNCHANGED;
		*until = ksymbols->known_since < *until ? ksymbols->known_since : *until;
	} else if (answer) {
		verdict = KSYMBOL_FOUND;
	} else {
		verdict = next && is_generated_now ? KSYMBOL_UNKNOWN : KSYMBOL_UNCHANGED;
	}
	*found = answer ? *answer : (struct ksymbol) { 0 };
	*until = next && next->time <= *until ? next->time - 1 : *until;
	pthread_mutex_unlock(&ksymbols->lock);
	return verdict;
}

void ksymbols_free(struct ksymbols *ksymbols)
{
	free(ksymbols->changes.at);
}
