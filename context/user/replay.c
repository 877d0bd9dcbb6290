// SPDX-License-Identifier: GPL-2.0-only
/*
 * The walk over a user stack by rules. Neither they nor the stack are trusted:
 * every load is masked into user space and may fault, and every step pushes a
 * frame, so that the depth limit bounds the walk.
 */
#include <linux/hash.h>

#include "context/user/lookup.h"
#include "context/user/rules.h"

#ifdef CONFIG_X86_64
#include "context/user/x86/step.h"
#else
#include "context/user/arm64/step.h"
#endif

#define SR_KNOWN_BITS	12
#define SR_RECENT	4

/* Each CPU has one. It belongs to the walk that is under way there. */
struct sr_replayer {
	struct sr_known known[BIT(SR_KNOWN_BITS)];
	/* The last mappings that were found for one address space, and with one stamp. */
	struct sr_mapping recent[SR_RECENT];
	u64 recent_key;
	u32 recent_stamp, recent_count;
	struct sr_interpreter interpreter;
	bool knows_interpreter;
	struct sr_user_rules *table;
	struct sr_lookup lookup;
};

size_t sr_replayer_size(void)
{
	return L1_CACHE_ALIGN(sizeof(struct sr_replayer));
}

void sr_replayer_init(struct sr_replayer *zeroed, struct sr_user_rules *table, struct sr_maps *maps)
{
	zeroed->table = table;
	sr_lookup_init(&zeroed->lookup, maps);
}

void sr_replayer_destroy(struct sr_replayer *replayer)
{
	if (replayer)
		sr_lookup_destroy(&replayer->lookup);
}

static noinline bool sr_fetch_rule(struct sr_user_walk *walk, u64 place, struct sr_known *known)
{
	struct sr_user_rule rule = { .kind = SR_USER_CHAIN };

	if (place && !sr_user_rules_find(walk->replayer->table, place, &rule)) {
		walk->need = sr_user_rules_want(walk->replayer->table, place) ? SR_NEED_NEW_RULE :
									     SR_NEED_REST;
		return false;
	}
	*known = sr_unpack_rule(place, rule);
	return true;
}

static __always_inline void sr_check_recent(struct sr_replayer *replayer)
{
	const struct sr_space *space = &replayer->lookup.space;

	if (likely(replayer->recent_key == space->key && replayer->recent_stamp == space->stamp))
		return;
	replayer->recent_key = space->key;
	replayer->recent_stamp = space->stamp;
	replayer->knows_interpreter = false;
	for (u32 i = 0; i < SR_RECENT; i++)
		replayer->recent[i].size = 0;
}

/* Returns NULL if @address is in no code that is known. */
static noinline const struct sr_mapping *sr_fetch_mapping(struct sr_replayer *replayer,
							  unsigned long address)
{
	struct sr_lookup *lookup = &replayer->lookup;
	struct sr_mapping *place = replayer->recent + replayer->recent_count % SR_RECENT, found;
	bool is_known;
	u32 stamp;

	if (likely(sr_maps_find(lookup->maps, lookup->space.key, address, &found, &stamp) &&
		   stamp == lookup->space.stamp)) {
		replayer->recent_count++;
		*place = found;
		return place;
	}
	is_known = sr_lookup_slowly(lookup, address);
	sr_check_recent(replayer);
	return is_known ? &lookup->found : NULL;
}

static __always_inline bool sr_find_mapping(struct sr_replayer *replayer, unsigned long address,
					    struct sr_mapping *mapping)
{
	const struct sr_mapping *found;

#pragma GCC unroll 4
	for (found = replayer->recent; found < replayer->recent + SR_RECENT; found++) {
		if (sr_mapping_has(found, address)) {
			*mapping = *found;
			return true;
		}
	}
	found = sr_aside(sr_fetch_mapping(replayer, address));
	if (likely(found))
		*mapping = *found;
	return found;
}

/* Pushes frames until the stack ends, or sets @walk->need at the first that it cannot cross. */
static __always_inline void sr_walk_by_rules(struct sr_user_walk *walk, bool is_careful,
					     bool notes_sps)
{
	struct sr_step step = {
		.ip = walk->ip,
		.sp = walk->sp,
		.bp = walk->bp,
		.code = walk->ip - !walk->exact,
		.noted = walk->noted,
	};
	struct sr_replayer *replayer = walk->replayer;
	struct sr_mapping mapping = { };
	struct sr_cursor cursor = walk->cursor;
	enum sr_outcome outcome = SR_STEPPED;
	const struct sr_access how = SR_ACCESS(is_careful);
	unsigned long *sp = walk->python.sps;
	u64 place, places = 0, salt = 0;

	sr_user_open();
	do {
		struct sr_known *rule;

		if (notes_sps)
			*sp++ = step.sp;
		if (unlikely(!sr_mapping_has(&mapping, step.code))) {
			if (unlikely(!sr_find_mapping(replayer, step.code, &mapping))) {
				walk->need = replayer->lookup.locked ? SR_NEED_NOTHING :
					     SR_NEED_REST;
				outcome = replayer->lookup.locked ? SR_LOST : SR_STEPPED;
				break;
			}
			salt = SR_WITNESS_SALT(mapping.bias);
		}
		place = sr_mapping_place(&mapping, step.code);
		rule = replayer->known + hash_32(place, SR_KNOWN_BITS);
		if (unlikely(rule->place != place) && !sr_aside(sr_fetch_rule(walk, place, rule)))
			break;
		if (unlikely(rule->kind == SR_USER_OPAQUE)) {
			walk->need = SR_NEED_ALL;
			break;
		}
		if (!sr_cursor_push(&cursor, step.ip))
			break;
		places += place + salt;
		outcome = sr_step(walk, &step, rule, how);
	} while (likely(outcome == SR_STEPPED));
	sr_user_shut();

	if (notes_sps)
		walk->python.sp_count = sp - walk->python.sps;
	walk->flags |= outcome == SR_LOST ? SR_STACK_INCOMPLETE : 0;
	walk->witness = SR_WITNESS(places, min(cursor.next, cursor.limit - 1) - walk->cursor.next);
	walk->cursor = cursor;
	walk->noted = step.noted;
	walk->ip = step.ip;
	walk->sp = step.sp;
	walk->bp = step.bp;
	walk->exact = step.code == step.ip;
}

static noinline void sr_walk_carefully(struct sr_user_walk *walk)
{
	sr_walk_by_rules(walk, true, true);
}

/* A whole stack has Python frames only if it goes through the interpreter. */
static bool sr_may_run_python(const struct sr_user_walk *walk, const u64 *frame)
{
	const struct sr_interpreter *interpreter = &walk->python.interpreter;

	if (walk->need || walk->flags & (SR_STACK_INCOMPLETE | SR_STACK_CHAINED) ||
	    walk->cursor.next == walk->cursor.limit)
		return true;
	while (frame < walk->cursor.next) {
		if (*frame++ - interpreter->code < interpreter->layout->code_size)
			return true;
	}
	return false;
}

static noinline void sr_walk_in_python(struct sr_user_walk *walk)
{
	const u64 *frames = walk->cursor.next;

	walk->python.interpreter = walk->replayer->interpreter;
	walk->python.sps_are_outer = false;
	if (sr_needs_care())
		sr_walk_carefully(walk);
	else
		sr_walk_by_rules(walk, false, true);
	if (!sr_may_run_python(walk, frames))
		return;
	walk->python.is_cached = walk->python_state == SR_PYTHON_NEW;
	walk->python_state = SR_PYTHON_WANTED;
}

static __always_inline void sr_walk_in_space(struct sr_user_walk *walk, struct sr_lookup *lookup)
{
	struct sr_replayer *replayer = walk->replayer;

	lookup->space = sr_space_of(lookup->maps, current->mm, current->tgid);
	lookup->doubtful = false;
	sr_check_recent(replayer);
	if (unlikely(!replayer->knows_interpreter)) {
		/* Read the stamp before the count. Pairs with sr_interpreter_add(). */
		smp_rmb();
		replayer->knows_interpreter = !READ_ONCE(lookup->maps->python_count) ||
			sr_lookup_interpreter(lookup, &replayer->interpreter);
		lookup->doubtful = !replayer->knows_interpreter && !replayer->interpreter.layout;
	}
	if (unlikely(replayer->interpreter.layout))
		sr_walk_in_python(walk);
	else if (sr_needs_care())
		sr_walk_carefully(walk);
	else
		sr_walk_by_rules(walk, false, false);
	walk->unrepeatable |= lookup->doubtful;
	if (unlikely(lookup->locked))
		sr_lookup_unlock(lookup);
}

/* Ends @stack where the walk stands. The spare slot always leaves room for the witness. */
void sr_user_close(const struct sr_user_walk *walk, struct sr_stack *stack, u32 flags)
{
	sr_stack_close(stack, walk->cursor, 0);
	stack->flags |= walk->flags | flags;
	if (SR_WITNESS_FRAMES(walk->witness)) {
		stack->frames[stack->count++] = walk->witness;
		stack->flags |= SR_STACK_WITNESSED;
	}
}

static __always_inline void sr_walk_start(struct sr_user_walk *walk, const struct sr_stack *stack,
					  struct pt_regs *regs, bool at_entry)
{
	walk->ip = instruction_pointer(regs);
	walk->sp = regs->sp;
	walk->bp = frame_pointer(regs);
	walk->bx = sr_user_bx(regs);
	walk->di = sr_user_di(regs);
	walk->di_at = regs->sp;
	walk->entry_at = at_entry ? regs->sp : 0;
	walk->chained_at = 0;
	walk->exact = sr_user_ip_is_exact(regs);
	walk->flags = walk->exact ? SR_STACK_EXACT : 0;
	walk->cursor = sr_stack_open(stack);
	walk->witness = 0;
	walk->need = SR_NEED_NOTHING;
	walk->noted = sr_stack_cache_open(&walk->cache);
	walk->bp_from = 0;
	walk->used_register = false;
	walk->unrepeatable = at_entry;
}

static __always_inline void sr_keep_walk(struct sr_user_walk *walk, struct pt_regs *regs, u64 token,
					 u64 expires)
{
	bool of_python = walk->python_state == SR_PYTHON_WANTED;
	struct sr_stack_cache_slot *slot;

	/* It was walked again for its stack pointers alone. */
	if (unlikely(of_python) && walk->python.is_cached) {
		walk->cache.id_wanted = &sr_stack_cache_slot(&walk->cache, regs)->id;
		return;
	}
	slot = sr_stack_cache_keep(&walk->cache, regs,
				   walk->used_register ? frame_pointer(regs) : 0,
				   token, walk->noted);
	slot->expires = expires;
	if (unlikely(of_python)) {
		slot->sp = ~slot->sp;
		/* To verify a stack, it has to be walked. */
		walk->has_met_python = !walk->verify;
	}
}

/**
 * sr_user_replay() - fills @stack as far as there are rules
 * @walk: the level's. Without a replayer it has no rules at all.
 * @stack: the level's
 * @at_entry: the task is at the first instruction of a function
 *
 * Context: any, with preemption off.
 * Return: whether that is all. If not, go on with sr_user_copy() or sr_user_guess().
 */
bool sr_user_replay(struct sr_user_walk *walk, struct sr_stack *stack, bool at_entry)
{
	struct sr_replayer *replayer = walk->replayer;
	struct pt_regs *regs = sr_user_regs();
	u64 token = 0, expires = 0;

	if (unlikely(!regs || !sr_is_native(regs) || !sr_walk_begin())) {
		sr_unwind_user(stack, at_entry);
		return true;
	}
	sr_walk_start(walk, stack, regs, at_entry);
	if (likely(replayer)) {
		/*
		 * Take the token before the walk, so that any change during the walk invalidates
		 * it.
		 */
		token = sr_space_token(walk->maps);
		expires = walk->time + sr_space_lifetime(current->mm);
		sr_walk_in_space(walk, &replayer->lookup);
	} else {
		walk->need = SR_NEED_ALL;
	}
	sr_walker_leave();

	if (unlikely(walk->need))
		return false;
	/* Where the task is, is known even if no code is there. */
	if (unlikely(walk->cursor.next == stack->frames)) {
		sr_cursor_push(&walk->cursor, instruction_pointer(regs));
		walk->flags |= SR_STACK_INCOMPLETE;
	}
	sr_user_close(walk, stack, 0);
	walk->replayed++;
	if (!(walk->flags & SR_STACK_INCOMPLETE) && !walk->unrepeatable &&
	    walk->noted != walk->cache.free)
		sr_keep_walk(walk, regs, token, expires);
	return !(stack->flags & SR_STACK_WITNESSED && sr_user_wants_check(walk, walk->entry_at));
}
