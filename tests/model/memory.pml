/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Memory between the writers' CPU and the reader's, as CELLS bytes.
 *
 *	shared[] --store buffer--> memory[] --invalidation queue--> cached[]
 *
 * With -DWEAK each cell moves along by itself, at any time or never. So stores
 * arrive in any order until a release, and loads see old values until an acquire.
 * A swap always finds the latest value. What the reader stores, the writers see at
 * once: they act on it only through a swap.
 */
#ifndef RELAXED
#define RELAXED 0	/* the barrier that is left out */
#endif

byte shared[CELLS];

#ifdef WEAK
byte memory[CELLS], cached[CELLS];
hidden byte cell;

#define FLUSH(barrier, to, from) d_step { cell = ((barrier) == RELAXED -> CELLS : 0); \
	do :: cell < CELLS -> to[cell] = from[cell]; cell++ :: else -> break od; skip }
#define release(barrier) FLUSH(barrier, memory, shared)
#define acquire(barrier) FLUSH(barrier, cached, memory)

/* The reader has the cell's latest value. */
#define own(at) memory[at] = shared[at]; cached[at] = shared[at]

#define load(to, at)								\
	if									\
	:: skip									\
	:: cached[at] != memory[at] -> cached[at] = memory[at]			\
	:: memory[at] != shared[at] -> own(at)					\
	fi;									\
	to = cached[at]
#else
#define release(barrier) skip
#define acquire(barrier) skip
#define own(at) skip
#define load(to, at) to = shared[at]
#endif

#define wipe(at) shared[at] = 0; own(at)
