/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The ring, step for step as ringbuf/writer.[ch], reader.c and stream.c have it.
 * Writer 1 interrupts writer 0 anywhere, and the reader runs beside both. Every
 * message is delivered whole, once and in order, or its loss is told of in its place.
 * The reader drains at any time; with -DWAKEUPS only when poll() says so, and it must
 * never sleep on a ring that wants it. With -DWEAK loads and stores are reordered; see
 * memory.pml. Each -DBUG_* takes one rule away, and -DRELAXED= one barrier.
 */
#ifndef CHUNKS
#define CHUNKS		2
#endif
#ifndef OUTER
#define OUTER		2	/* messages of writer 0 */
#endif
#ifndef INNER
#define INNER		1
#endif
#ifdef BUG_NO_WRAP_COUNT
#define WRAPS		1
#else
#define WRAPS		2	/* so few that they come round again */
#endif
#define PAYLOAD		2	/* units in a chunk; a message has 1 to LONGEST */
#ifndef LONGEST
#define LONGEST		3
#endif
#ifndef ATTEMPTS
#define ATTEMPTS	2
#endif
#define WAKE_AT		2

/* The state word: state, flags, writer, and then units published or the wrap count. */
#define FREE		0
#define WRITING		32
#define COMPLETE	64
#define REWRITE		96
#define ACKNOWLEDGED	128
#define TAIL		16
#define HEAD		8
#define STATE(word)	((word) & 224)
#define WRITER(word)	((word) >> 2 & 1)
#define UNITS(word)	((word) & 3)
#define WITH(word, state) ((word) & 31 | (state))
#define FREE_FOR(position) ((position) / CHUNKS % WRAPS)

/* Each unit says whose it is, of which message and size, and which part. */
#define UNIT(writer, number, size, part) ((writer) << 7 | (number) << 4 | (size) << 2 | (part))

/* The barriers. */
#define RESERVE		1	/* the writer's swap of the positions */
#define OPEN		2	/* its swap to WRITING */
#define PUBLISH		3	/* its swap to COMPLETE */
#define DROP		4	/* its store of the loss count */
#define LOAD_LOST	5	/* the reader's loads */
#define LOAD_POSITIONS	6
#define LOAD_WORD	7
#define TAKE		8	/* its swap, as a release */
#define RETRY		9	/* and as an acquire, which matters when it loses */
#define SYSTEM_CALL	10	/* poll(), or the one that stops the session */

/* Shared. A chunk that is freed is wiped, which shows up any late read and saves states. */
#define POSITION	0
#define LOST(writer)	(1 + (writer))
#define WORD		(3 + chunk)
#define CHUNK_LOST	(3 + CHUNKS + chunk)
#define DATA(unit)	(3 + 2 * CHUNKS + chunk * PAYLOAD + (unit))
#define CELLS		(3 + (2 + PAYLOAD) * CHUNKS)

#include "memory.pml"

#define write_position	shared[POSITION]
byte read_position, woken_at = 255;
byte appending = 255;	/* the chunk that writer 0 is appending to */
bool interrupted, woken, asleep;
byte finished;

/* One access to shared memory by a writer. Writer 0 makes none while it is interrupted. */
#define STEP(access) d_step { me || !interrupted; access }

#define SWAP(from, to) found = shared[WORD]; shared[WORD] = (found == (from) -> (to) : found)

/* A "skip" after a loop is for spin, which lets no break land on a d_step. */

inline call_reader()
{
#ifdef WAKEUPS
	STEP(found = woken_at);
	if
	:: found != seen_read -> STEP(woken_at = seen_read; wake = true; found = 0)
	:: else -> found = 0
	fi
#else
	skip
#endif
}

inline publish()
{
	STEP(release(PUBLISH); SWAP(WITH(mine, WRITING), mine + piece); done = found == WITH(mine, WRITING));
	if
	:: done -> d_step { mine = mine + piece; room = room - piece; found = 0; piece = 0 }
	:: else ->
		STEP(assert(found == WITH(mine, REWRITE) && shared[WORD] == found);
		     shared[WORD] = WITH(mine, ACKNOWLEDGED); room = 0; found = 0; piece = 0)
#ifdef BUG_NO_REWRITE
		done = true
#endif
	fi
}

inline fill_and_publish()
{
	do
	:: i < piece -> STEP(shared[DATA(UNITS(mine) + i)] = UNIT(me, number, size, offset + i); i++)
	:: else -> i = 0; break
	od;
	publish()
}

inline claim_and_fill()
{
	STEP(release(OPEN); chunk = position % CHUNKS;
	     mine = COMPLETE | me << 2 | (offset -> TAIL : 0) | (size - offset > PAYLOAD -> HEAD : 0);
	     SWAP((me && appending == chunk -> 255 : FREE_FOR(position)), WITH(mine, WRITING));
	     found = found == FREE_FOR(position) && !(me && appending == chunk));
	if
	:: !found -> call_reader()
	:: else ->
#ifndef BUG_NO_LAP_CHECK
		STEP(found = write_position - position <= CHUNKS);
#endif
		if
		:: !found -> publish(); done = false; call_reader()
		:: else ->
			STEP(shared[CHUNK_LOST] = shared[LOST(me)]; found = 0;
			     room = PAYLOAD; piece = (mine & HEAD -> PAYLOAD : size - offset));
			fill_and_publish()
		fi
	fi
}

inline fragment()
{
	d_step { room = 0; done = false }
	do
	:: !done && attempt < ATTEMPTS ->
		STEP(attempt++; mine = 0; chunk = 0; position = write_position; seen_read = read_position;
		     assert(position - seen_read <= CHUNKS));
		if
		:: position - seen_read == CHUNKS -> call_reader(); break
		:: else
		fi;
		STEP(release(RESERVE); found = write_position == position && read_position == seen_read;
		     write_position = write_position + found);
		if
		:: found ->
			if
			:: position + 1 - seen_read >= WAKE_AT -> call_reader()
			:: else
			fi;
			claim_and_fill()
		:: else
		fi;
		d_step { position = 0; seen_read = 0 }
	:: else -> break
	od;
	skip;
	d_step { attempt = 0; position = 0; seen_read = 0 }
}

inline append()
{
#ifndef BUG_NO_APPEND_FLAG
	STEP(appending = (me -> appending : chunk));
#endif
	STEP(piece = (shared[WORD] == mine -> size : 0));
	do
	:: i < piece -> STEP(shared[DATA(UNITS(mine) + i)] = UNIT(me, number, size, i); i++)
	:: else -> i = 0; break
	od;
	if
	:: piece ->
		STEP(release(PUBLISH); SWAP(mine, mine + piece); done = found == mine;
		     room = (done -> room - piece : 0); mine = mine + piece; found = 0; piece = 0)
	:: else
	fi;
	STEP(appending = (me -> appending : 255))
}

inline write_message()
{
	select(size : 1 .. LONGEST);
	if
	:: size <= room ->
		append()
	:: else
	fi;
	do
	:: !done && !offset || done && offset && offset < size -> fragment(); offset = offset + PAYLOAD
	:: else -> break
	od;
	skip;
	STEP(release((done -> RELAXED : DROP)); shared[LOST(me)] = shared[LOST(me)] + !done;
	     room = (done && size <= PAYLOAD -> room : 0);
	     mine = (room -> mine : 0); chunk = (room -> chunk : 0); number++; size = 0; offset = 0; done = false)
}

active [2] proctype writer()
{
	bit me = _pid, done, wake;
	byte chunk, mine, room, found, position, seen_read, attempt, number, size, offset, piece, i;

	do
	:: number < (me -> INNER : OUTER) ->
		STEP(interrupted = me);
		write_message();
		/* The irq_work, once the level is left. It reaches only a reader who is in poll(). */
		STEP(interrupted = false; woken = woken || (wake && asleep); wake = false)
	:: else -> break
	od;
	finished++
}

#define WANTS_READER (write_position - read_position >= WAKE_AT || \
		      (write_position != read_position && woken_at == read_position))

inline tell_of_gap(w, count)
{
	if
	:: (count) > told[w] -> next[w] = next[w] + (count) - told[w]; told[w] = (count)
	:: else
	fi
}

/* Takes the copy apart into messages, each of which must be the one that is due. */
inline deliver()
{
	w = WRITER(seen);
#ifdef BUG_NO_TAIL_FLAG
	from = held[w];
#else
	from = (seen & TAIL -> held[w] : 0);
	assert(from || !(seen & TAIL));
#endif
	held[w] = 0;
	if
	:: seen & HEAD -> held[w] = PAYLOAD; head[w * PAYLOAD] = copy[0]; head[w * PAYLOAD + 1] = copy[1]
	:: else ->
		tell_of_gap(w, copy_lost);
		i = 0; part = 0;
		do
		:: i < from + UNITS(seen) ->
			unit = (i < from -> head[w * PAYLOAD + i] : copy[i - from]);
			size = (part -> size : unit >> 2 & 3);
			assert(unit == UNIT(w, next[w], size, part));
			i++; part++;
			if
			:: part == size -> part = 0; next[w]++
			:: else
			fi
		:: else -> break
		od;
		assert(!part);
		head[w * PAYLOAD] = 0; head[w * PAYLOAD + 1] = 0
	fi;
	w = 0; from = 0; i = 0; unit = 0; size = 0
}

inline take()
{
	atomic { chunk = position % CHUNKS; load(seen, WORD); acquire(LOAD_WORD) }
	do
	:: STATE(seen) == REWRITE -> seen = 0; break
	:: else ->
		assert(STATE(seen) != FREE || seen == FREE_FOR(position));
		if
		:: (STATE(seen) == WRITING || STATE(seen) == COMPLETE) && UNITS(seen) ->
			if
			:: atomic { !copied -> load(copy_lost, CHUNK_LOST) }
			:: else
			fi;
			do
			:: copied < UNITS(seen) -> atomic { load(copy[copied], DATA(copied)); copied++ }
			:: else -> break
			od;
			skip
		:: else
		fi;
		d_step {
#ifdef BUG_FREES_OPEN_CHUNK
			SWAP(seen, FREE_FOR(position + CHUNKS));
#else
			SWAP(seen, (STATE(seen) == WRITING -> WITH(seen, REWRITE) : FREE_FOR(position + CHUNKS)));
#endif
			own(WORD);
			acquire(RETRY);
			if
			:: STATE(shared[WORD]) == FREE -> wipe(CHUNK_LOST); wipe(DATA(0)); wipe(DATA(1))
			:: else
			fi
		}
#if RELAXED == TAKE
		/* Nothing holds the copy's loads back from after the swap. */
		if
		:: copied -> load(copy[0], DATA(0))
		:: skip
		fi;
#endif
		if
		:: found == seen -> break
#ifdef BUG_NO_RETRY
		:: else -> seen = 0; break
#else
		:: else -> seen = found
#endif
		fi
	od;
	skip;
	d_step {
		if
		:: (STATE(seen) == WRITING || STATE(seen) == COMPLETE) && UNITS(seen) -> deliver()
		:: else
		fi;
		position++; chunk = 0; seen = 0; found = 0; copied = 0; copy_lost = 0; copy[0] = 0; copy[1] = 0
	}
}

inline pass()
{
	atomic {
		load(lost_before[0], LOST(0)); acquire(LOAD_LOST);
		load(lost_before[1], LOST(1)); acquire(LOAD_LOST)
	}
	atomic { load(last, POSITION); acquire(LOAD_POSITIONS) }
	do
	:: position != last -> take()
	:: else -> break
	od;
	skip;
	d_step {
		read_position = position;
#ifdef BUG_LOSS_READ_LATE
		lost_before[0] = shared[LOST(0)]; lost_before[1] = shared[LOST(1)];
#endif
		tell_of_gap(0, lost_before[0]); tell_of_gap(1, lost_before[1]);
		lost_before[0] = 0; lost_before[1] = 0
	}
}

/* Join the queue, look at the ring, and sleep until woken or until the session is stopped. */
inline poll()
{
#ifdef WAKEUPS
	asleep = true;
	if
#ifndef BUG_NO_RECHECK
	:: WANTS_READER
#endif
	:: else ->
		if
		:: woken
		:: d_step { finished == 2 && !woken; assert(write_position - read_position < WAKE_AT); final = true }
		fi
	fi;
	d_step { asleep = false; woken = false; release(SYSTEM_CALL); acquire(SYSTEM_CALL) }
#else
	d_step { final = finished == 2; release((final -> SYSTEM_CALL : RELAXED)); acquire((final -> SYSTEM_CALL : RELAXED)) }
#endif
}

active proctype reader()
{
	byte position, last, chunk, seen, found, copied, copy[PAYLOAD], copy_lost, lost_before[2];
	/* For each writer: its next message, the losses told of so far, and the head of a long message. */
	byte next[2], told[2], held[2], head[2 * PAYLOAD];
	byte w, from, i, part, unit, size;
	bool final;

	do
	:: final -> break
	:: else -> poll(); pass()
	od;
	assert(next[0] == OUTER && told[0] == shared[LOST(0)] && next[1] == INNER && told[1] == shared[LOST(1)])
}
