/* SPDX-License-Identifier: GPL-2.0-only */
/* Gives the device's tasks and addresses their names in the model, once each. */
#ifndef CALLCHAIN_RESOLVE_H
#define CALLCHAIN_RESOLVE_H

#include "tools/callchain/python.h"
#include "tools/kernel/machine.h"
#include "tools/process/jits.h"
#include "tools/process/process.h"

/* The kernel and its modules lie above this, and what kmalloc() gives lies below. */
#ifdef __x86_64__
#define IMAGES_START 0xffffffff80000000
#else
#define IMAGES_START 0xffff800000000000
#endif

/* The recorder counts these for each CPU. */
struct user_counts {
	uint64_t unvouched;		/* cut or flagged, since the witness did not hold */
	uint64_t verified;
	uint64_t mismatches;
	uint64_t own;			/* left out, since only our listening caused them */
	uint64_t calls;			/* entries and returns of --errors that were no origin */
	uint64_t links;			/* events that became causes */
	uint64_t repeats;	/* left out, since a clone of their function had had the call */
	uint64_t unaccounted; /* events of any kind that the kernel counted, and no chunk told of */
};

/* A field that may point to a symbol, or to a constant string. */
struct pointer_field {
	uint32_t offset;
	bool is_string;
};

/* An address that a field has held. */
struct seen_pointer {
	uint64_t address;
	model_id frame;			/* its name, if that can never change */
};

#define SEEN_POINTERS 256

struct kernel_frame {
	model_id id;
	uint64_t until;	/* the last time for which it holds, since modules come and go */
	bool is_entry_code;
	bool is_named;
	bool is_ours;			/* it tells us of a mapping */
};

/*
 * The last user stack to be named, outermost frame first. The next mostly ends in the same frames.
 */
struct trunk {
	uint64_t version;		/* of its process */
	uint32_t count;
	uint64_t addresses[SR_DEPTH_MAX];
	model_id frames[SR_DEPTH_MAX];
	uint64_t places[SR_DEPTH_MAX + 1];	/* the first N's part of a witness */
};

/* A frame of generated code that has gone into a trace with no name. */
struct late_frame {
	model_id frame;
	struct jit_place place;
};

/*
 * We keep these in the decoder's cookies. A kernel stack's id holds until a time, and a user
 * stack's for a version, whose lowest bit says that the witness failed.
 */
enum { COOKIE_ID, COOKIE_UNTIL, COOKIE_VERSION = COOKIE_UNTIL };

struct resolver {
	struct unwinding how;
	struct model *model;
	struct jits *jits;
	struct machine *machine;
	bool awaits_names;		/* the owner will take the late frames */
	VECTOR(struct late_frame) late;
	struct jit_place now;		/* the process and the time of the event being named */
	struct map own_stacks;		/* kernel stacks that only our listening has caused */
	VECTOR(struct kernel_frame) kernel_frames;
	/* These give 1 + an index in @kernel_frames: for return addresses, then exact ones. */
	struct map by_address[2];
	struct map pointers;		/* an address, to the frame last written for it */
	struct map strings;	/* the frame that names an address, to the one with its text */
	struct trunk trunk;
	struct pythons pythons;
	struct seen_pointer seen[2][SEEN_POINTERS];	/* the second are strings */
};

model_id resolve_task(struct resolver *resolver, struct stackring_task *task);
/* Sets the object and the function of @frame, from the name and the module of @symbol. */
void resolve_kernel_function(struct resolver *resolver, const struct sr_symbol *symbol,
			     struct frame *frame);
model_id resolve_kernel_stack(struct resolver *resolver, struct stackring_stack *stack,
			      uint64_t time);
/*
 * @stack, which a function has just returned to, with that function as its first frame. Moves
 * *@function to its start.
 */
model_id resolve_returned(struct resolver *resolver, model_id stack, uint64_t *function,
			  uint64_t time, bool needs_stack);
/* @stack, which has just turned interrupts on, with OVERDUE_FRAME for the code before that. */
model_id resolve_overdue(struct resolver *resolver, model_id stack);
/*
 * Returns the name of the kernel's function that has @address, or "". It lasts as the model does.
 */
const char *resolve_function_name(struct resolver *resolver, uint64_t address, uint64_t time);
const struct function *resolve_function(struct resolver *resolver, uint64_t address, uint64_t time);
/* @stack without its first frame, if it has more. */
model_id resolve_callers(struct resolver *resolver, model_id stack);
/* @process, as it was at the event, is NULL if nothing is known of it. */
model_id resolve_user_stack(struct resolver *resolver, const struct stackring_event *event,
			    struct process *process, struct user_counts *counts);
void resolve_address(struct resolver *resolver, uint64_t address, uint64_t time,
		     struct pointer_field *field);
void resolver_free(struct resolver *resolver);

static inline struct seen_pointer *seen_pointer(struct resolver *resolver, uint64_t address,
						const struct pointer_field *field)
{
	return &resolver->seen[field->is_string][(address ^ address >> 8) % SEEN_POINTERS];
}

/*
 * Names a field's value, or keeps the string there, if it points into the kernel's or a module's
 * image.
 */
static inline void resolve_pointer(struct resolver *resolver, const struct sample *sample,
				   struct pointer_field *field)
{
	const struct seen_pointer *seen;
	uint64_t address;

	if (field->offset + sizeof(address) > sample->fields_size)
		return;
	memcpy(&address, (const char *)sample->fields + field->offset, sizeof(address));
	if (address < IMAGES_START || address >= -4096ULL)
		return;
	seen = seen_pointer(resolver, address, field);
	if (address != seen->address || !model_has(resolver->model, seen->frame))
		resolve_address(resolver, address, sample->time, field);
}

#endif
