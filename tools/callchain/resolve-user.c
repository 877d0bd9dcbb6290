// SPDX-License-Identifier: GPL-2.0-only
/* An event's user stack, from its parts: the kernel's frames, a copy's, and an earlier stack's. */
#include "tools/callchain/copy.h"
#include "tools/callchain/frame-pointer.h"
#include "tools/callchain/resolve.h"

#define LATE_FRAMES_MAX (1U << 20)

struct named_stack {
	uint32_t count;
	uint32_t flags;
	model_id frames[SR_DEPTH_MAX];
};

/* @otherwise is the frame's name in its file, if it has one. */
static __noinline model_id jit_frame(struct resolver *resolver, uint64_t address, bool exact,
				     model_id otherwise)
{
	struct jit_place place = {
		.pid = resolver->now.pid, .address = address - !exact, .time = resolver->now.time
	};
	bool may_wait = !otherwise && resolver->awaits_names &&
			resolver->late.count < LATE_FRAMES_MAX;
	size_t entries = resolver->model->entries.count;
	uint64_t into, serial;
	char *name = jits_name(resolver->jits, place, &into, &serial, may_wait);
	model_id id;

	if (name)
		id = model_add_jit_frame(resolver->model, address, name, into + !exact);
	else
		id = otherwise ?: MODEL_ADD(resolver->model, KIND_FRAME, frame, .address = address,
					    .offset = serial ? serial * 2 + exact : 0);
	if (serial && may_wait && resolver->model->entries.count > entries)
		vector_push(&resolver->late, (struct late_frame) { .frame = id, .place = place });
	free(name);
	return id;
}

static inline model_id name_frame(struct resolver *resolver, const struct user_frame *frame,
				  const struct process *process)
{
	const struct mapping *mapping = frame->mapping;
	/* A trampoline was never called, so the byte before it belongs to something else. */
	bool exact = frame->exact | frame->signal;
	model_id id;

	if (!mapping)
		return MODEL_ADD(resolver->model, KIND_FRAME, frame, .address = frame->address);
	if (!mapping->dso)
		return jit_frame(resolver, frame->address, exact, 0);
	id = dso_frame(mapping->dso, resolver->model,
		       frame->address - mapping->start + mapping->offset, exact);
	if (mapping->dso->names.has_python_loop)
		pythons_meet(&resolver->pythons, resolver->model, mapping->dso,
			     resolver->machine->info.flags & SR_CONFIG_USER_RULES);
	/* A map may also name code in a file, or code that a runtime has built in. */
	return process->generates_code && !model_frame(resolver->model, id)->function ?
	       jit_frame(resolver, frame->address, exact, id) : id;
}

static void name_frames(struct named_stack *named, struct resolver *resolver,
			struct user_stack *stack, struct process *process)
{
	/* Until an exec ends, the registers are still the old program's. */
	if (process && !stack->frames->mapping)
		stack->frames->mapping = maps_find(&process->before_exec, stack->frames->address);
	named->count = stack->count;
	named->flags = stack->flags & ~STACK_CHAIN_FLAGS;
	for (uint32_t i = 0; i < stack->count; i++)
		named->frames[i] = name_frame(resolver, &stack->frames[i], process);
	if (stack->flags & (SR_STACK_CHAINED | STACK_ALL_CHAINED) &&
	    !(stack->flags & SR_STACK_INCOMPLETE) &&
	    may_have_skipped(stack, resolver->jits, resolver->now))
		named->flags |= SR_STACK_INCOMPLETE;
}

/*
 * The same addresses can mean other code in another process, after a dlopen(), or at another time.
 */
static inline uint64_t version_of(struct resolver *resolver, const struct process *process)
{
	if (!process)
		return 0;
	if (!process->generates_code)
		return process->version << 1;
	return (process->version +
		jits_version(resolver->jits, resolver->now.pid, resolver->now.time)) << 1;
}

/*
 * Returns how many outer frames of @from are the trunk's, and need not be named again. The first
 * frame never counts.
 */
static uint32_t count_shared(const struct resolver *resolver, const struct stackring_stack *from,
			     uint64_t version)
{
	const struct trunk *trunk = &resolver->trunk;
	uint32_t most = trunk->count < from->count - 1 ? trunk->count : from->count - 1, shared = 0;
	const uint64_t *last = from->frames + from->count - 1;

	if (!most || trunk->version != version || !model_has(resolver->model, trunk->frames[0]) ||
	    from->flags & ~SR_STACK_EXACT || SR_WITNESS_FRAMES(from->witness) != from->count)
		return 0;
	while (shared < most && trunk->addresses[shared] == *(last - shared))
		shared++;
	return shared;
}

/*
 * Adds the frames of @stack, from the outermost in, for as long as they are plain return addresses.
 */
static void grow_trunk(struct trunk *trunk, const struct user_stack *stack,
		       const struct named_stack *named)
{
	for (uint32_t i = stack->count; i-- && !stack->frames[i].exact && !stack->frames[i].signal;
	     trunk->count++) {
		const struct user_frame *frame = &stack->frames[i];

		trunk->addresses[trunk->count] = frame->address;
		trunk->frames[trunk->count] = named->frames[i];
		trunk->places[trunk->count + 1] = trunk->places[trunk->count] +
						  user_frame_witness(frame);
	}
}

/* Adds all but the outer @shared frames. The trunk knows their part of the witness. */
static bool add_inner(struct user_stack *stack, const struct resolver *resolver,
		      struct stackring_stack from, uint32_t shared, const struct process *process)
{
	from.count -= shared;
	from.witness -= SR_WITNESS(resolver->trunk.places[shared], shared);
	user_stack_init(stack);
	return user_stack_add(stack, &from, process ? &process->now : NULL, &resolver->how);
}

/* @event is NULL for a stack that is only part of its event's. */
static model_id add_stack(struct resolver *resolver, const struct named_stack *named,
			  const struct stackring_event *event, const struct user_stack *copied)
{
	if (!event || !event->python)
		return model_add_stack(resolver->model, named->flags, named->frames, named->count);
	return pythons_splice(&resolver->pythons, resolver->model, (struct native_stack) {
		.frames = named->frames, .depth = named->count, .flags = named->flags,
		.copied = copied
	}, event);
}

static __noinline model_id resolve_afresh(struct resolver *resolver, struct stackring_stack *from,
					  const struct stackring_event *event,
					  struct process *process, uint64_t version)
{
	uint32_t shared = count_shared(resolver, from, version);
	bool vouched, reusable;
	struct trunk *trunk = &resolver->trunk;
	struct named_stack named;
	struct user_stack stack;
	model_id id;

	vouched = add_inner(&stack, resolver, *from, shared, process);
	if (!vouched && shared) {
		shared = 0;
		vouched = add_inner(&stack, resolver, *from, 0, process);
	}
	/* The version does not cover the last program. */
	reusable = !process || stack.frames->mapping;
	name_frames(&named, resolver, &stack, process);
	for (const model_id *frame = trunk->frames + shared; frame > trunk->frames;)
		named.frames[named.count++] = *--frame;
	id = add_stack(resolver, &named, event, NULL);

	from->cookie[COOKIE_ID] = reusable ? id : 0;
	from->cookie[COOKIE_VERSION] = version | !vouched;
	if (reusable && vouched && !(stack.flags & ~SR_STACK_EXACT) &&
	    SR_WITNESS_FRAMES(from->witness) == named.count) {
		trunk->version = version;
		trunk->count = shared;
		grow_trunk(trunk, &stack, &named);
	}
	return id;
}

/*
 * A stack that the kernel walked to its end. Its cookie then says whether the witness held. The
 * kernel defines a native stack anew for each Python stack that it comes with.
 */
static inline model_id resolve_whole(struct resolver *resolver, struct stackring_stack *from,
				     const struct stackring_event *event, struct process *process)
{
	uint64_t version = version_of(resolver, process);

	if (model_has(resolver->model, from->cookie[COOKIE_ID]) &&
	    (from->cookie[COOKIE_VERSION] & ~1ULL) == version)
		return from->cookie[COOKIE_ID];
	return resolve_afresh(resolver, from, event, process, version);
}

/* Goes on with the last frames of @earlier, if all of that one is sound. */
static void join(struct named_stack *named, const struct user_stack *stack,
		 struct resolver *resolver, struct stackring_stack *earlier,
		 struct process *process)
{
	bool is_native = earlier && !earlier->python;
	model_id id = is_native ? resolve_whole(resolver, earlier, NULL, process) : 0;
	const struct stack *whole = model_stack(resolver->model, id);
	uint32_t count = stack->joined, room = resolver->how.depth - named->count;

	if (!id || whole->flags & ~SR_STACK_EXACT || count >= earlier->count ||
	    earlier->frames[earlier->count - count] != stack->joined_at) {
		named->flags |= SR_STACK_INCOMPLETE;
		return;
	}
	named->flags |= count > room ? SR_STACK_TRUNCATED : 0;
	memcpy(named->frames + named->count, whole->frames + earlier->count - count,
	       (count < room ? count : room) * sizeof(*named->frames));
	named->count += count < room ? count : room;
}

/* A copy that runs out early is no disagreement, so long as it agrees that far. */
static bool agrees(const struct named_stack *found, const struct named_stack *unwound)
{
	if (unwound->count > found->count ||
	    (!(unwound->flags & SR_STACK_INCOMPLETE) &&
	     (unwound->count != found->count || (unwound->flags ^ found->flags) & ~SR_STACK_EXACT)))
		return false;
	/*
	 * The first is the same register, though perhaps taken for a return address in one of them.
	 */
	return !memcmp(found->frames + 1, unwound->frames + 1,
		       (unwound->count - 1) * sizeof(*found->frames));
}

static void check(const struct named_stack *found, struct resolver *resolver,
		  struct stackring_copy copy, struct process *process, struct user_counts *counts)
{
	struct named_stack unwound;
	struct user_stack stack;

	if (copy.head.record.flags & SR_COPY_JOINS && copy.size >= sizeof(struct sr_join))
		copy.size -= sizeof(struct sr_join);
	copy.head.record.flags &= ~SR_COPY_JOINS;
	user_stack_init(&stack);
	user_stack_unwind(&stack, &copy, process ? &process->now : NULL, resolver->how.depth, NULL);
	name_frames(&unwound, resolver, &stack, process);
	counts->verified++;
	counts->mismatches += !agrees(found, &unwound);
}

static __noinline model_id resolve_with_copy(struct resolver *resolver,
					     const struct stackring_event *event,
					     struct process *process, struct user_counts *counts)
{
	const struct maps *space = process ? &process->now : NULL;
	uint8_t flags = event->copy->head.record.flags;
	struct named_stack named;
	struct user_stack stack;
	bool vouched = true;

	user_stack_init(&stack);
	if (event->user && !(flags & SR_COPY_JOINS))
		vouched = user_stack_add(&stack, event->user, space, &resolver->how);
	/* Only a signal's frame is followed by one that is no return address. */
	if (stack.count && !(flags & SR_COPY_CHECK))
		stack.frames[stack.count - 1].signal = flags & SR_COPY_EXACT;
	if (vouched && (flags & SR_COPY_JOINS || !(flags & SR_COPY_CHECK) || !stack.count))
		vouched = copy_add_frames(&stack, event->copy, space, &resolver->how);
	name_frames(&named, resolver, &stack, process);
	if (stack.joined)
		join(&named, &stack, resolver, event->user, process);
	counts->unvouched += !vouched;
	if (vouched && flags & SR_COPY_CHECK)
		check(&named, resolver, *event->copy, process, counts);
	return add_stack(resolver, &named, event, &stack);
}

model_id resolve_user_stack(struct resolver *resolver, const struct stackring_event *event,
			    struct process *process, struct user_counts *counts)
{
	model_id id;

	resolver->now.pid = event->task->local_pid;
	resolver->now.time = event->time;
	if (event->copy) {
		id = resolve_with_copy(resolver, event, process, counts);
	} else {
		id = resolve_whole(resolver, event->user, event, process);
		counts->unvouched += event->user->cookie[COOKIE_VERSION] & 1;
	}
	if (event->python || !resolver->pythons.objects.used)
		return id;
	return pythons_check(&resolver->pythons, resolver->model, id);
}
