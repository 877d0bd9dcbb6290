// SPDX-License-Identifier: GPL-2.0-only
#include <fnmatch.h>

#include "tools/analysis/sched/lock-wait.h"

/* Further out, a lock's function would be one that has the lock already. */
#define WAITING_FRAMES 6

static const char *const kernel_locks[] = {
	"*mutex_lock*", "rt_mutex_*", "rwsem_down_*", "rwbase_*", "*percpu_rwsem_wait*",
	"__down_common", "folio_wait_bit*", "*wait_on_bit_lock", "*lock_sock*", "futex_lock_pi",
	"*lock_inode_wait", "fcntl_setlk*", "do_lock_file_wait", NULL
};

static const char *const user_locks[] = {
	"*pthread_mutex_*lock*", "*pthread_rwlock_*", "*lll_lock_wait*", NULL
};

static const char *const futexes[] = { "*futex*", NULL };

static bool waits_in(struct model *model, model_id stack, const char *const *patterns)
{
	for (size_t i = 0; i < MIN(model_depth(model, stack), WAITING_FRAMES); i++) {
		const char *name = model_frame_name(model, model_stack(model, stack)->frames[i]);

		for (const char *const *pattern = patterns; *pattern; pattern++) {
			if (!fnmatch(*pattern, name, 0))
				return true;
		}
	}
	return false;
}

/*
 * Any other futex may be either. It passes for a lock if the thread spends less than a tenth of its
 * life there, since a waker that was quicker could not save it more than that.
 */
bool is_lock_wait(struct model *model, const struct life *life, const struct span *span)
{
	if (waits_in(model, span->kernel, kernel_locks))
		return true;
	return waits_in(model, span->kernel, futexes) &&
	       (waits_in(model, span->user, user_locks) ||
		life_slept(life, span) < life_length(life) / 10);
}
