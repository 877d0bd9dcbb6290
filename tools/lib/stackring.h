/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * libstackring: a session on /dev/stackring, and the events in its rings.
 * tools/examples/reader.c shows all of it in use.
 *
 * A call that fails returns a negative errno, and stackring_error() then has a
 * sentence for the user. A session or decoder is for one thread at a time, except
 * that while one thread drains a session, others may name symbols, exchange rules,
 * ask for its descriptor, and add and describe sources.
 *
 * The caller sets the size field of every struct sr_* that it passes. That is how
 * those can grow, and a later library still write no more than the caller has.
 */
#ifndef STACKRING_H
#define STACKRING_H

#include <stddef.h>
#include <stdint.h>

#include "abi/ioctl.h"

#ifdef __cplusplus
extern "C" {
#endif

struct stackring;
struct stackring_decoder;
struct stackring_ids;

/* The cause of this thread's last failure, and what to do about it. */
const char *stackring_error(void);

/* Creates a session, which records nothing until it has events and is started. */
int stackring_open(struct stackring **session, const struct sr_config *config);
/* Reaches the session of that name: for its history, statistics and symbols. */
int stackring_attach(struct stackring **session, const char *name);
void stackring_close(struct stackring *session);
const struct sr_info *stackring_info(const struct stackring *session);

/* Returns the source number that the event's records will carry. @flags are SR_ADD_*. */
int stackring_add_event(struct stackring *session, const char *system, const char *name,
			uint32_t flags);
/* Adds an event with a label or filters, or as a trigger. It also adds watchpoints. */
int stackring_add(struct stackring *session, const struct sr_add_event *request);
int stackring_add_timer(struct stackring *session, uint32_t hz);
/* Adds a timer of a chosen kind, or samples of a hardware event. */
int stackring_add_sampler(struct stackring *session, const struct sr_add_timer *request);
int stackring_add_role(struct stackring *session, const struct sr_role *role);
/* See SR_ADD_EVERYONE. */
int stackring_settle(struct stackring *session);
/* See abi/function.h. */
int stackring_hooking(struct stackring *session, struct sr_hooking *hooking);
/* See SR_CONFIG_AWAIT_MODULES. */
int stackring_loads(struct stackring *session, struct sr_loads *loads);
/* Describes @info->source. After the last, this gives -ENOENT. */
int stackring_source(struct stackring *session, struct sr_source_info *info);
/* Needs SR_CONFIG_FOLLOW. Returns the pid in the initial namespace. @flags are SR_FOLLOW_*. */
int stackring_follow(struct stackring *session, int pid, uint32_t flags);
/* Gives -EAGAIN for a thread that is awake, and -ESRCH for one that the session does not want. */
int stackring_sleeper(struct stackring *session, struct sr_sleeper *sleeper);
/* Returns the running kernel's number for a system call such as "openat"; see SR_IOC_SYSCALL. */
int stackring_syscall(struct stackring *session, const char *name, uint32_t flags);
int stackring_start(struct stackring *session);
/* After this, one more drain delivers every event that is left, and every loss. */
int stackring_stop(struct stackring *session);

/* Poll for POLLIN | POLLPRI with a timeout: a few events alone wake nobody. */
int stackring_fd(const struct stackring *session);
/* Polls stackring_fd(). Returns 0 after the timeout or a signal, and 1 if a drain is urgent. */
int stackring_wait(struct stackring *session, int timeout_ms);

/* Undecoded records from one writer, with the losses just before them. May be copied. */
struct stackring_batch {
	const void *data;
	size_t size;
	uint64_t tag;
	uint64_t lost;
	uint64_t drained;	/* when the pass began */
	uint32_t cpu;
	uint32_t writer;	/* up to sr_info.writers, inclusive */
};

/* @batch->data is valid until the call returns. */
typedef void stackring_batch_fn(struct stackring_batch *batch, void *argument);

/*
 * Delivers everything published so far, in each writer's order but not in time
 * order. Returns the number of batches. A stopped ring is no failure here: see
 * stackring_stats().
 */
int stackring_drain(struct stackring *session, stackring_batch_fn *deliver, void *argument);

/*
 * Delivers what a history holds, while it goes on recording. Events from before
 * @since may come too, but only from then on is every CPU's history whole. It
 * takes as much memory as the history has; stackring_replay() need not.
 */
int stackring_snapshot(struct stackring *session, stackring_batch_fn *deliver, void *argument,
		       uint64_t *since);
int stackring_history_status(struct stackring *session, struct sr_history_status *status);
int stackring_history_read(struct stackring *session, struct sr_history_read *request);
int stackring_history_note(struct stackring *session, enum sr_note_type type, uint16_t source,
			   const void *text, size_t length);
/* Returns the note's length, which may be more than it has copied. */
int stackring_history_recall(struct stackring *session, enum sr_note_type type, uint16_t source,
			     void *text, size_t room);
int stackring_history_clear(struct stackring *session);
int stackring_history_resume(struct stackring *session);
/* See SR_IOC_HISTORY_SAVING. */
int stackring_history_saving(struct stackring *session);
int stackring_history_end(struct stackring *session);

/*
 * Turns the entries of stackring_history_read() into batches, piece by piece. @floor is the first
 * read's.
 */
struct stackring_replay;

int stackring_replay_begin(struct stackring_replay **replay, const struct sr_info *info,
			   uint32_t floor, stackring_batch_fn *deliver, void *argument);
/*
 * Takes the whole entries among @size bytes, and spoils them. The rest, past @used, must come
 * again.
 */
int stackring_replay(struct stackring_replay *replay, void *entries, size_t size, size_t *used);
/* Delivers the losses that no batch has told of, and frees it. */
void stackring_replay_end(struct stackring_replay *replay);

struct stackring_stack {
	const uint64_t *frames;	/* innermost first */
	uint32_t count;
	uint32_t flags;		/* SR_STACK_* */
	uint64_t cookie[2];	/* the caller's, to cache by; zero in a new definition */
	uint64_t witness;	/* see SR_WITNESS(); 0 if no rule was used */
	uint32_t python;	/* the id of its Python stack, or 0 */
};

/* Events have these only with SR_CONFIG_USER_COPIES. */
struct stackring_copy {
	struct sr_copy head;
	const void *bytes;	/* from @head.start on; may be unaligned */
	size_t size;
};

struct stackring_task {
	uint32_t pid;		/* in the initial pid namespace, as in fields */
	uint32_t tid;
	uint32_t local_pid;	/* in that of the session's creator; 0 outside it */
	uint32_t local_tid;
	char comm[24];		/* any bytes, then a NUL */
	uint64_t cookie[2];
};

/* Valid until the next event of the same writer is decoded, and while its batch is. */
struct stackring_event {
	uint64_t time;
	uint64_t lost;		/* if not 0 this is a gap, and only @time and @cpu are set */
	uint32_t cpu;
	uint32_t source;
	uint32_t context;	/* enum sr_event_context */
	uint32_t flags;		/* SR_EVENT_*, without the context */
	uint32_t fields_size;
	const void *fields;	/* tracefs's layout from SR_FIELDS_OFFSET on; may be unaligned */
	struct stackring_task *task;
	struct stackring_stack *kernel;	/* NULL if there is none */
	struct stackring_stack *user;
	const struct stackring_copy *copy;
	const struct sr_total *total;	/* with SR_CONFIG_AGGREGATE; otherwise NULL */
	struct stackring_stack *python;	/* or NULL; each word is a struct sr_python_frame */
	const struct stackring_ids *ids;
	const struct sr_cause *cause;	/* with SR_CONFIG_CAUSES; or NULL */
};

/* A decoder holds the writers' ids, and so must see each one's batches in order. */
int stackring_decoder_new(struct stackring_decoder **decoder, uint32_t cpus, uint32_t writers);
void stackring_decoder_free(struct stackring_decoder *decoder);

/*
 * Takes the next event off @batch. Returns 1 and points @event at it, or 0 when
 * the batch is used up. After -ESTALE (an id that this generation never defined)
 * or -EBADMSG, the bad part has been skipped and the caller may go on.
 */
int stackring_decode(struct stackring_decoder *decoder, struct stackring_batch *batch,
		     const struct stackring_event **event);

/* Returns what @id stands for at @event, or NULL. The words of a text hold its characters. */
struct stackring_stack *stackring_definition(const struct stackring_event *event, uint32_t id,
					     enum sr_record_type type);

/*
 * Takes records off @batch up to the next copy, and needs no decoder. Returns 1, or 0 at the end.
 */
int stackring_next_copy(struct stackring_batch *batch, struct stackring_copy *copy);

/* These make the four calls of abi/ioctl.h for SR_CONFIG_USER_RULES. Known rules give -EEXIST. */
int stackring_place(struct stackring *session, const void *address, uint64_t *place);
int stackring_add_rules(struct stackring *session, struct sr_rules *request);
int stackring_wanted(struct stackring *session, struct sr_wanted *wanted);
int stackring_forget(struct stackring *session, int pid);
/* See abi/python.h. A file that is known gives -EEXIST. */
int stackring_add_python(struct stackring *session, const struct sr_python *python);

/*
 * Fills @count counters, indexed by enum sr_stat. Returns an enum sr_ring_error,
 * or -ENXIO for a CPU that has no ring.
 */
int stackring_stats(struct stackring *session, uint32_t cpu, uint64_t *values, uint32_t count);
const char *stackring_stat_name(uint32_t stat);

/* Names @symbol->address, as of @symbol->time. For a return address, ask for the byte before it. */
int stackring_symbol(struct stackring *session, struct sr_symbol *symbol);

#ifdef __cplusplus
}
#endif
#endif
