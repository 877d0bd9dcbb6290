/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * All of a probes-*.c. They differ in their trace headers, which ./compile lists in the file
 * SR_CHOSEN.
 */
#include <linux/slab.h>
#include <linux/tracepoint.h>

#include "compat/compat.h"
#include "sources/native/native.h"

/*
 * These classes use private types, or symbols that are not exported. Their events go through perf.
 */
#define SR_SKIP_io_uring_defer			1
#define SR_SKIP_io_uring_fail_link		1
#define SR_SKIP_io_uring_poll_arm		1
#define SR_SKIP_io_uring_queue_async_work	1
#define SR_SKIP_io_uring_req_failed		1
#define SR_SKIP_io_uring_submit_req		1
#define SR_SKIP_io_uring_task_add		1
#define SR_SKIP_mm_compaction_begin		1
#define SR_SKIP_mm_compaction_end		1
#define SR_SKIP_mm_page_alloc_extfrag		1
#define SR_SKIP_net_dev_xmit_timeout		1
#define SR_SKIP_rss_stat			1
#define SR_SKIP_sched_move_numa			1
#define SR_SKIP_sched_numa_pair_template	1
#define SR_SKIP_sched_skip_cpuset_numa		1
#define SR_SKIP_tcp_event_sk			1
#define SR_SKIP_tcp_probe			1
#define SR_SKIP_tcp_rcvbuf_grow			1
#define SR_SKIP_workqueue_queue_work		1

/* Slab's own is private. The probes that take one are given a copy of what they read. */
struct kmem_cache {
	slab_flags_t flags;
	unsigned int size, object_size;
	const char *name;
};

static __always_inline struct kmem_cache sr_view_cache(const void *cache)
{
	return (struct kmem_cache) {
		.flags = *(const slab_flags_t *)(cache + sr_cache_offsets.flags),
		.size = *(const unsigned int *)(cache + sr_cache_offsets.size),
		.object_size = *(const unsigned int *)(cache + sr_cache_offsets.object_size),
		.name = *(const char *const *)(cache + sr_cache_offsets.name),
	};
}

#define SR_TAKES_CACHE_kmem_cache_alloc		1
#define SR_TAKES_CACHE_kmem_cache_free		1

/* Word by word, so that the compiler drops the stores that fields will cover. */
static __always_inline void *sr_zeroed(u64 *words, size_t count)
{
#pragma GCC unroll 16
	for (size_t i = 0; i < count; i++)
		words[i] = 0;
	return words;
}

/* The rest of its arguments if @flag is defined, or if it is not. */
#define SR_IF(flag, ...)	__PASTE(SR_ONLY_IF_, __is_defined(flag))(__VA_ARGS__)
#define SR_UNLESS(flag, ...)	__PASTE(SR_ONLY_UNLESS_, __is_defined(flag))(__VA_ARGS__)
#define SR_ONLY_IF_0(...)
#define SR_ONLY_IF_1(...)	__VA_ARGS__
#define SR_ONLY_UNLESS_0(...)	__VA_ARGS__
#define SR_ONLY_UNLESS_1(...)

#ifdef SR_CHOSEN
#include SR_CHOSEN
#endif
