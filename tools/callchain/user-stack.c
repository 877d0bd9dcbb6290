// SPDX-License-Identifier: GPL-2.0-only
#include "tools/callchain/user-stack.h"
#include "tools/unwind/cfi-eval.h"
#include "tools/unwind/cfi-probe.h"

/* Most frames are in the same mapping as the one before. */
static inline const struct mapping *locate(const struct maps *space, const struct mapping *last,
					   uint64_t code)
{
	if (last && mapping_has(last, code))
		return last;
	return space ? maps_find(space, code) : NULL;
}

/* Its last frames are gone, so it no longer reaches the depth limit. */
static void cut(struct user_stack *stack, uint32_t count)
{
	stack->count = count;
	stack->flags = (stack->flags & ~SR_STACK_TRUNCATED) | SR_STACK_INCOMPLETE;
}

enum verdict { VOUCHED, UNCHECKED, BELIED };

/*
 * Locates the frames of @from, and checks their witness. The frame after a signal's has no return
 * address, and so is at another place: it is enough to look for those once that has failed.
 */
static __always_inline enum verdict
locate_frames(struct user_frame *frames, uint32_t *count, const struct stackring_stack *from,
	      const struct maps *space, const struct unwinding *how, bool with_signals)
{
	uint32_t witnessed = SR_WITNESS_FRAMES(from->witness), i;
	bool exact = from->flags & SR_STACK_EXACT, checked = true;
	const struct mapping *mapping = NULL;
	uint64_t places = 0, bias = 0;

	for (i = 0; i < from->count; i++) {
		uint64_t code = from->frames[i] - !exact;
		bool signal = false;

		if (!mapping || !mapping_has(mapping, code)) {
			mapping = space ? maps_find(space, code) : NULL;
			/* No code there: the walk took something else for a return address. */
			if (!mapping && space && i)
				break;
			bias = mapping && mapping->dso && i < witnessed ?
			       dso_place(mapping->dso, how->session) : 0;
			checked &= bias || i >= witnessed || (mapping && !mapping->dso);
			bias = bias ? witness_bias(mapping, bias) : 0;
		}
		if (bias && i < witnessed) {
			places += code + bias;
			signal = with_signals &&
				 dso_is_signal_return(mapping->dso,
						      code - mapping->start + mapping->offset);
		}
		frames[i] = (struct user_frame) {
			.address = from->frames[i],
			.mapping = mapping,
			.exact = exact,
			.signal = signal,
		};
		exact = signal;
	}
	*count = i;
	if (!checked)
		return UNCHECKED;
	return SR_WITNESS(places, witnessed) == from->witness ? VOUCHED : BELIED;
}

bool user_stack_add(struct user_stack *stack, const struct stackring_stack *from,
		    const struct maps *space, const struct unwinding *how)
{
	struct user_frame *frames = &stack->frames[stack->count];
	uint32_t added;
	/* One that was cut short may end in a signal's frame. */
	enum verdict verdict = from->flags & (SR_STACK_INCOMPLETE | SR_STACK_TRUNCATED) ?
			       UNCHECKED : locate_frames(frames, &added, from, space, how, false);

	if (verdict != VOUCHED)
		verdict = locate_frames(frames, &added, from, space, how, true);
	stack->flags |= stack->count ? from->flags & ~SR_STACK_EXACT : from->flags;
	if (!from->witness && !how->trusts_frame_pointers)
		stack->flags |= STACK_ALL_CHAINED;
	stack->count += added;
	if (added < from->count)
		cut(stack, stack->count);
	if (stack->count > how->depth) {
		stack->count = how->depth;
		stack->flags |= SR_STACK_TRUNCATED;
	}
	/* Nothing speaks against the frames, but nothing for them either. */
	if (verdict == UNCHECKED)
		stack->flags |= SR_STACK_INCOMPLETE;
	if (verdict == BELIED)
		cut(stack, 1);
	return verdict == VOUCHED;
}

static bool load_from_copy(const struct registers *regs, uint64_t address, uint64_t *word)
{
	const struct stackring_copy *copy = regs->memory;
	uint64_t at = address - copy->head.start;

	if (at > copy->size || copy->size - at < sizeof(*word))
		return false;
	memcpy(word, (const char *)copy->bytes + at, sizeof(*word));
	return true;
}

static enum step return_from(struct registers *regs, uint64_t address)
{
	regs->values[SR_REG_SP] = address + 8;
	return regs->load(regs, address, &regs->values[SR_REG_IP]) ? STEPPED : STEP_FAILED;
}

/* Unwinds code that has no rows. It must do just what the kernel does in context/user/step.h. */
static enum step step_by_frame_pointer(struct user_stack *stack, struct registers *regs,
				       enum sr_user_rule_kind kind)
{
	const struct user_frame *frame = &stack->frames[stack->count - 1];
	uint64_t *registers = regs->values, bp = registers[SR_REG_BP];
	const struct stackring_copy *copy = regs->memory;

	if (stack->count == 1 && copy->head.record.flags & SR_COPY_AT_ENTRY) {
		stack->flags |= SR_STACK_AT_ENTRY;
		return HAS_LINK ? step_by_rule(regs, (struct sr_user_rule) {
			.kind = SR_USER_VFORK
		}) :
				  return_from(regs, registers[SR_REG_SP]);
	}
	stack->flags |= SR_STACK_CHAINED;
	if (!registers_know(regs, SR_REG_BP))
		return STEP_FAILED;
	if (!bp && kind == SR_USER_CHAIN && regs->chained)
		return STEP_ENDED;
	if (kind == SR_USER_GAP && frame->exact)
		stack->flags |= SR_STACK_INCOMPLETE;
	if (bp < registers[SR_REG_SP] || !regs->load(regs, bp, &registers[SR_REG_BP]))
		return STEP_FAILED;
	regs->known = 1U << SR_REG_BP | 1U << SR_REG_SP | 1U << SR_REG_IP;
	regs->chained = true;
	return return_from(regs, bp + 8);
}

/* Returns NULL if the file cannot be read, or has changed. */
static const struct cfi_row *row_of(struct dso *dso, uint64_t offset)
{
	const struct cfi_row *row;
	bool is_new;

	if (!dso_unwind_data(dso))
		return NULL;
	row = cfi_row(&dso->names.cfi, offset, &is_new);
	return (!is_new && !dso->binary.symtab.image.spoilt) || binary_is_intact(&dso->binary) ?
	       row : NULL;
}

/* Steps past @frame, the last of @stack, and flags what is a guess. */
static enum step step_past(struct user_stack *stack, struct user_frame *frame,
			   struct registers *regs, struct rule_loader *loader)
{
	struct dso *dso = frame->mapping ? frame->mapping->dso : NULL;
	struct sr_user_rule rule = { .kind = SR_USER_CHAIN };
	uint64_t sp = regs->values[SR_REG_SP];
	const struct cfi_row *row = NULL;
	enum step result;
	uint64_t length;

	if (dso && loader) {
		rule = rule_loader_rule(loader, dso, user_frame_offset(frame), frame->exact);
		if (rule.kind == SR_USER_OPAQUE)
			return STEP_UNKNOWN;
	} else if (dso) {
		row = row_of(dso, user_frame_offset(frame));
		rule = row ? row->rule : rule;
	}
	if (!frame->mapping || (dso && !loader && !row))
		stack->flags |= SR_STACK_INCOMPLETE;

	if (!(row && row->frame) && (rule.kind == SR_USER_CHAIN || rule.kind == SR_USER_GAP))
		return step_by_frame_pointer(stack, regs, rule.kind);
	if (HAS_LINK && regs->chained &&
	    !registers_find_sp(regs, row && row->frame ?
			       rule_at(&dso->names.cfi, user_frame_offset(frame), &length) : rule))
		return STEP_FAILED;
	if (row && row->frame) {
		frame->signal = row->signal;
		result = step_by_row(regs, row);
	} else {
		frame->signal = rule.kind == SR_USER_SIGNAL;
		result = rule.kind == SR_USER_OPAQUE ? STEP_FAILED : step_by_rule(regs, rule);
	}
	regs->chained = false;
	return result == STEPPED && !frame->signal && regs->values[SR_REG_SP] < sp ? STEP_FAILED :
	       result;
}

static bool arrives_at(const struct sr_join *join, const struct registers *regs)
{
	return regs->values[SR_REG_SP] == join->sp && join->frames &&
	       (!(join->flags & SR_JOIN_BP) ||
		(registers_know(regs, SR_REG_BP) && regs->values[SR_REG_BP] == join->bp));
}

bool user_stack_unwind(struct user_stack *stack, const struct stackring_copy *record,
		       const struct maps *space, uint32_t depth, struct rule_loader *loader)
{
	struct stackring_copy bytes = *record, *copy = &bytes;
	struct sr_join join = { 0 };
	struct registers regs = {
		.known = copy->head.known,
		.chained = copy->head.record.flags & SR_COPY_CHAINED,
		.load = load_from_copy,
		.memory = copy,
	};
	bool exact = copy->head.record.flags & SR_COPY_EXACT;
	const struct mapping *mapping = NULL;
	enum step result = STEPPED;

	if (copy->head.record.flags & SR_COPY_JOINS && copy->size >= sizeof(join)) {
		copy->size -= sizeof(join);
		memcpy(&join, (const char *)copy->bytes + copy->size, sizeof(join));
	}
	memcpy(regs.values, copy->head.registers, sizeof(regs.values));
	if (!stack->count)
		stack->flags = exact ? SR_STACK_EXACT : 0;
	while (result == STEPPED) {
		struct user_frame *frame = &stack->frames[stack->count];

		stack->next_sp = regs.values[SR_REG_SP];
		if (arrives_at(&join, &regs) && !exact && stack->count) {
			stack->joined = join.frames;
			stack->joined_at = regs.values[SR_REG_IP];
			return true;
		}
		mapping = locate(space, mapping, regs.values[SR_REG_IP] - !exact);
		*frame = (struct user_frame) {
			.address = regs.values[SR_REG_IP], .mapping = mapping, .exact = exact,
			.sp = stack->next_sp,
		};
		if (space && !mapping) {
			stack->count += !stack->count;
			result = STEP_UNKNOWN;
			break;
		}
		if (stack->count >= depth) {
			stack->flags |= SR_STACK_TRUNCATED;
			return true;
		}
		stack->count++;
		result = step_past(stack, frame, &regs, loader);
		regs.values[SR_REG_IP] = plain_address(regs.values[SR_REG_IP]);
		exact = frame->signal;
	}
	if (result != STEP_ENDED)
		stack->flags |= SR_STACK_INCOMPLETE;
	return result != STEP_UNKNOWN;
}
