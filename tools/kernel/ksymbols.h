/* SPDX-License-Identifier: GPL-2.0-only */
/* The kernel's generated code, such as BPF programs, as it comes and goes at the same addresses. */
#ifndef KERNEL_KSYMBOLS_H
#define KERNEL_KSYMBOLS_H

#include "tools/util/util.h"

struct ksymbol {
	uint64_t time;
	uint64_t start;
	uint32_t length;
	bool is_gone;
	char name[128];
};

/* Any thread may use it. */
struct ksymbols {
	pthread_mutex_t lock;
	VECTOR(struct ksymbol) changes;
	uint64_t known_since;		/* UINT64_MAX while nobody listens */
};

#define KSYMBOLS_NONE \
	((struct ksymbols) { .lock = PTHREAD_MUTEX_INITIALIZER, .known_since = UINT64_MAX })

enum ksymbol_verdict { KSYMBOL_UNCHANGED, KSYMBOL_FOUND, KSYMBOL_UNKNOWN };

void ksymbols_add(struct ksymbols *ksymbols, const struct ksymbol *change);
/* Nothing that changes from @time on will be missed, and before that anything may have been. */
void ksymbols_know_since(struct ksymbols *ksymbols, uint64_t time);
/*
 * Finds what was at @address at @time, if something else is there now. Lowers *@until to the next
 * change.
 */
enum ksymbol_verdict ksymbols_find(struct ksymbols *ksymbols, uint64_t address, uint64_t time,
				   bool is_generated_now, struct ksymbol *found, uint64_t *until);
void ksymbols_free(struct ksymbols *ksymbols);

#endif
