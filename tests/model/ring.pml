/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The ring, step for step as ringbuf/writer.[ch], reader.c and stream.c have it,
 * under sequential consistency. Writer 1 interrupts writer 0 anywhere, and the
 * reader runs beside both. Every message is delivered whole, once and in order,
 * or its loss is told of in its place; and the reader never sleeps on a ring that
 * wants it. Each -DBUG_* takes one rule away, and must be caught.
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
#define ATTEMPTS	2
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

/* Shared. */
byte write_position, read_position, woken_at = 255;
byte word[CHUNKS], chunk_lost[CHUNKS], data[CHUNKS * PAYLOAD], lost[2];
bool interrupted, woken, asleep;
byte finished;

/* For the proof. */
byte published[2];

inline swap(from, to)
{
	d_step {
		found = word[chunk];
		word[chunk] = (found == (from) -> (to) : found)
	}
}

inline call_reader()
{
	if
	:: woken_at != seen_read -> d_step { woken_at = seen_read; wake = true }
	:: else
	fi
}

inline publish(units)
{
	swap(WITH(mine, WRITING), mine + (units));
	if
	:: d_step { found == WITH(mine, WRITING) -> mine = mine + (units); room = room - (units); done = true; found = 0 }
	:: else ->
		d_step {
			assert(found == WITH(mine, REWRITE) && word[chunk] == found);
			word[chunk] = WITH(mine, ACKNOWLEDGED);
			room = 0; found = 0;
#ifdef BUG_NO_REWRITE
			done = true
#else
			done = false
#endif
		}
	fi
}

inline fill(units)
{
	do
	:: d_step { i < (units) -> data[chunk * PAYLOAD + UNITS(mine) + i] = UNIT(me, number, size, offset + i); i++ }
	:: else -> i = 0; break
	od
}

inline fragment()
{
	d_step { room = 0; done = false; attempt = 0 }
	do
	:: !done && attempt < ATTEMPTS ->
		d_step { attempt++; position = write_position; seen_read = read_position; assert(position - seen_read <= CHUNKS) }
		if
		:: position - seen_read == CHUNKS -> call_reader(); break
		:: else
		fi;
		if
		:: d_step { write_position == position && read_position == seen_read -> write_position++ }
			if
			:: position + 1 - seen_read >= WAKE_AT -> call_reader()
			:: else
			fi;
			d_step {
				chunk = position % CHUNKS;
				mine = COMPLETE | me << 2 | (offset -> TAIL : 0) | (size - offset > PAYLOAD -> HEAD : 0);
				found = word[chunk];
				word[chunk] = (found == FREE_FOR(position) -> WITH(mine, WRITING) : found)
			}
			if
			:: found != FREE_FOR(position) -> found = 0; call_reader()
			:: else ->
				if
#ifndef BUG_NO_LAP_CHECK
				:: write_position - position > CHUNKS -> publish(0); done = false; room = 0; call_reader()
#endif
				:: else ->
					d_step { chunk_lost[chunk] = lost[me]; room = PAYLOAD }
					fill((size - offset < PAYLOAD -> size - offset : PAYLOAD));
					publish((size - offset < PAYLOAD -> size - offset : PAYLOAD))
				fi
			fi
		:: else
		fi
	:: else -> break
	od;
	d_step { attempt = 0; position = 0; seen_read = 0 }
}

inline write_message()
{
	select(size : 1 .. LONGEST);
	if
	:: size <= room ->
		swap(mine, WITH(mine, WRITING));
		if
		:: found == mine -> fill(size); publish(size)
		:: else -> found = 0
		fi
	:: else
	fi;
	if
	:: !done ->
		do
		:: fragment();
			offset = offset + PAYLOAD;
			if
			:: !done || offset >= size -> break
			:: else
			fi
		od
	:: else
	fi;
	d_step {
		room = (done && size <= PAYLOAD -> room : 0);
		published[me] = published[me] + done;
		lost[me] = lost[me] + !done;
		mine = (room -> mine : 0); chunk = (room -> chunk : 0);
		number++; size = 0; offset = 0; done = false
	}
	/* The irq_work, once the level is left. A wakeup reaches only a reader who is in poll(). */
	d_step { woken = woken || (wake && asleep); wake = false }
}

proctype writer(bit me; byte messages) provided (me || !interrupted)
{
	byte chunk, mine, room, found, position, seen_read, attempt, number, size, offset, i;
	bool done, wake;

	do
	:: d_step { number < messages -> interrupted = me }
		write_message();
		interrupted = false
	:: else -> break
	od;
	finished++
}

#define WANTS_READER (write_position - read_position >= WAKE_AT || \
		      (write_position != read_position && woken_at == read_position))

/* The next message of each writer, the losses told of so far, and those delivered. */
byte next[2], told[2], delivered[2];
/* The head of a long message. */
byte held[2], head[2 * PAYLOAD];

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
			:: part == size -> part = 0; next[w]++; delivered[w]++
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
	d_step { chunk = position % CHUNKS; seen = word[chunk] }
	do
	:: STATE(seen) == REWRITE -> seen = 0; break
	:: else ->
		assert(STATE(seen) != FREE || seen == FREE_FOR(position));
		if
		:: (STATE(seen) == WRITING || STATE(seen) == COMPLETE) && UNITS(seen) ->
			copy_lost = (copied -> copy_lost : chunk_lost[chunk]);
			do
			:: d_step { copied < UNITS(seen) -> copy[copied] = data[chunk * PAYLOAD + copied]; copied++ }
			:: else -> break
			od
		:: else
		fi;
#ifdef BUG_FREES_OPEN_CHUNK
		swap(seen, FREE_FOR(position + CHUNKS));
#else
		swap(seen, (STATE(seen) == WRITING -> WITH(seen, REWRITE) : FREE_FOR(position + CHUNKS)));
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
	lost_before[0] = lost[0];
	lost_before[1] = lost[1];
	last = write_position;
	do
	:: position != last -> take()
	:: else -> break
	od;
	d_step {
		read_position = position;
#ifdef BUG_LOSS_READ_LATE
		lost_before[0] = lost[0]; lost_before[1] = lost[1];
#endif
		tell_of_gap(0, lost_before[0]); tell_of_gap(1, lost_before[1]);
		lost_before[0] = 0; lost_before[1] = 0
	}
}

active proctype reader()
{
	byte position, last, chunk, seen, found, copied, copy[PAYLOAD], copy_lost, lost_before[2];
	byte w, from, i, part, unit, size;
	bool final;

	do
	:: final -> break
	:: else ->
		/* poll(): join the queue, look at the ring, sleep. */
		asleep = true;
		if
#ifndef BUG_NO_RECHECK
		:: WANTS_READER
#endif
		:: else ->
			if
			:: woken
			:: finished < 2		/* a timeout */
			:: d_step { finished == 2 && !woken -> assert(write_position - read_position < WAKE_AT); final = true }
			fi
		fi;
		d_step { asleep = false; woken = false }
		pass()
	od;
	assert(delivered[0] == published[0] && next[0] == OUTER && told[0] == lost[0]);
	assert(delivered[1] == published[1] && next[1] == INNER && told[1] == lost[1])
}

init
{
	atomic { run writer(0, OUTER); run writer(1, INNER) }
}
