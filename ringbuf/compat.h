/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Lets the ring's sources compile in the kernel and in userspace. Userspace
 * gets C11 atomics, so that ThreadSanitizer can check their order.
 *
 * sr_load() acquires and sr_store() releases; sr_get() and sr_set() order nothing.
 * The swaps return the value that they found. They acquire always, and release
 * when they win. A test defines sr_before_swap() to run the other side of a race.
 */
#ifndef SR_RINGBUF_COMPAT_H
#define SR_RINGBUF_COMPAT_H

#ifndef sr_before_swap
#define sr_before_swap() ((void)0)
#endif

#ifdef __KERNEL__

#include <linux/atomic.h>
#include <linux/minmax.h>
#include <linux/string.h>
#include <linux/types.h>

/* The callers' comments name the partner of each acquire and release. */
#define sr_load(p)		smp_load_acquire(p)	/* see above */
#define sr_store(p, v)		smp_store_release(p, v)	/* see above */
#define sr_barrier()		barrier()
#define sr_get(p)		READ_ONCE(*(p))
#define sr_set(p, v)		WRITE_ONCE(*(p), v)
#define sr_add(p, v)		((void)atomic64_add_return(v, (atomic64_t *)(p)))

#define sr_swap(p, from, to) ({						\
	typeof(*(p)) __from = (from), __found;				\
									\
	sr_before_swap();						\
	__found = cmpxchg(p, __from, to);				\
	if (unlikely(__found != __from))				\
		smp_rmb(); /* pairs with the swap that beat this one */\
	__found;							\
})

#else

#include <linux/types.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>

typedef __u8 u8;
typedef __u32 u32;
typedef __u64 u64;

#define likely(x)		__builtin_expect(!!(x), 1)
#define unlikely(x)		__builtin_expect(!!(x), 0)
#define min(a, b)		((a) < (b) ? (a) : (b))

#define sr_load(p)		__atomic_load_n(p, __ATOMIC_ACQUIRE)
#define sr_store(p, v)		__atomic_store_n(p, v, __ATOMIC_RELEASE)
#define sr_barrier()		__atomic_signal_fence(__ATOMIC_SEQ_CST)
#define sr_get(p)		__atomic_load_n(p, __ATOMIC_RELAXED)
#define sr_set(p, v)		__atomic_store_n(p, v, __ATOMIC_RELAXED)
#define sr_add(p, v)		((void)__atomic_fetch_add(p, v, __ATOMIC_ACQ_REL))

#define sr_swap(p, from, to) ({						\
	__typeof__(*(p)) __found = (from);				\
									\
	sr_before_swap();						\
	__atomic_compare_exchange_n(p, &__found, to, false,		\
				    __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);\
	__found;							\
})

#endif
#endif
