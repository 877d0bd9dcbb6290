// SPDX-License-Identifier: GPL-2.0-only
/*
 * A function's code is one or more *parts*: its own range, the cold code that the compiler moved
 * away, and whatever else it jumps to. A return in a part that other functions share cannot be told
 * from theirs, and neither can one that they jump to. A breakpoint in anything but an instruction
 * would corrupt the program, so every doubt is an obstacle.
 */
#include "tools/symbols/locate.h"
#include "tools/unwind/cfi-probe.h"
#include "tools/unwind/disassemble.h"
#include "tools/unwind/function-body.h"
#include "tools/unwind/references.h"

#define PARTS_MAX	64
#define PART_SIZE_MAX	(4U << 20)
#define X86_LOCK	0xf0

struct part {
	uint64_t start, end;		/* addresses */
	uint64_t left_by; /* the jump's target that led out of the function's own code, or 0 */
	struct instructions code;
};

struct body {
	struct symtab *file;
	struct unwind_data data;
	struct cfi cfi;
	int machine;
	bool has_handlers;		/* of exceptions or panics, which a call may come back to */
	bool has_tables;		/* which may lead anywhere in its own parts */
	VECTOR(struct part) parts;
	struct map reached;		/* addresses of instructions */
	VECTOR(uint64_t) to_visit;
	struct returns returns;
};

static void body_open(struct body *body, struct symtab *file)
{
	GElf_Ehdr header = { 0 };

	gelf_getehdr(file->elf, &header);
	*body = (struct body) {
		.file = file, .cfi.data = &body->data, .machine = header.e_machine
	};
	body->has_handlers = file->go.count ||
			     find_section(file->elf, ".gcc_except_table", &(GElf_Shdr) { 0 });
	unwind_data_open(&body->data, file);
}

static void body_close(struct body *body)
{
	vector_for_each(part, &body->parts)
		free(part->code.list.at);
	free(body->parts.at);
	free(body->to_visit.at);
	map_clear(&body->reached);
	cfi_free(&body->cfi);
	unwind_data_free(&body->data);
}

static uint64_t offset_of(const struct body *body, uint64_t address)
{
	uint64_t offset;

	return symtab_offset(body->file, address, &offset) ? offset : 0;
}

static uint64_t address_of(const struct body *body, uint64_t offset)
{
	uint64_t address;

	return symtab_address(body->file, offset, &address) ? address : 0;
}

/* The result is valid until the next call. */
static const char *name_at(struct body *body, uint64_t address)
{
	struct found_symbol symbol;

	return symtab_find(body->file, offset_of(body, address), &symbol) ? symbol.name : NULL;
}

/* Keeps the first. @format takes one string: the name of what is at @address, or its offset. */
static void obstruct(struct body *body, const char *format, uint64_t address, bool by_name)
{
	const char *name = by_name ? name_at(body, address) : NULL;

	if (!body->returns.obstacle)
		body->returns.obstacle = xasprintf(format,
						   name ?: short_text("%#" PRIx64,
								      offset_of(body, address)));
}

static bool find_range(struct body *body, uint64_t address, struct part *part)
{
	struct cfi_span span = { 0 };
	struct plt_stub stub;

	if (symtab_range(body->file, address, &part->start, &part->end))
		return true;
	if (plt_stub_at(&body->data.plt, address, &stub))
		return false;
	unwind_data_span(&body->data, offset_of(body, address), &span);
	part->start = span.fde.start;
	part->end = span.fde.start + span.fde.size;
	return span.described && !span.borrowed;
}

/* The part that has @address, which is added if it is new; or NULL. Valid until the next call. */
static struct part *part_at(struct body *body, uint64_t address)
{
	struct part part = { 0 };
	struct cursor code;

	vector_for_each(known, &body->parts) {
		if (address >= known->start && address < known->end)
			return known;
	}
	if (body->parts.count == PARTS_MAX || !offset_of(body, address) ||
	    !find_range(body, address, &part) || part.end - part.start > PART_SIZE_MAX)
		return NULL;
	code = image_loaded_at(&body->file->image, body->file->elf, part.start);
	if (cursor_left(&code) < part.end - part.start)
		return NULL;
	part.code = disassemble(cursor_take(&code, part.end - part.start), part.start,
				body->machine);
	vector_push(&body->parts, part);
	return &body->parts.at[body->parts.count - 1];
}

/* The one that @address lies in, or NULL if decoding did not get that far. */
static const struct instruction *instruction_at(const struct part *part, uint64_t address)
{
	size_t next = vector_upper_bound(&part->code.list, address, address);
	const struct instruction *found = next ? &part->code.list.at[next - 1] : NULL;

	return found && address - found->address < found->size ? found : NULL;
}

static struct sr_user_rule rule_of(struct body *body, uint64_t address)
{
	return rule_at(&body->cfi, offset_of(body, address), &(uint64_t) { 0 });
}

static bool has_frame(struct body *body, uint64_t address)
{
	struct sr_user_rule rule = rule_of(body, address);

	if (rule.kind == SR_USER_SP)
		return HAS_LINK || rule.offset > sizeof(uint64_t);
	if (rule.kind == SR_USER_VFORK)
		return rule.offset;
	return rule.kind == SR_USER_BP || rule.kind == SR_USER_BX || rule.kind == SR_USER_REALIGNED;
}

/* No function begins with a frame, so code that does and has no name was moved out of one. */
static bool is_cold(struct body *body, const struct part *part)
{
	const char *name = name_at(body, part->start);

	return name ? !!strstr(name, ".cold") : has_frame(body, part->start);
}

/* Some compilers describe no epilogue, and then a frame seems to last to the very end. */
static bool describes_epilogues(struct body *body)
{
	vector_for_each(instruction, &body->parts.at->code.list) {
		if (instruction->flow == FLOW_RETURN)
			return !has_frame(body, instruction->address);
	}
	return false;
}

/*
 * Returns whether a jump through a pointer belongs to a switch or a computed goto, and is no tail
 * call.
 */
static bool stays_inside(struct body *body, const struct part *part, const struct instruction *jump)
{
	struct cursor table = image_loaded_at(&body->file->image, body->file->elf, jump->target);
	struct go_function function;

	if (jump->flow == FLOW_SWITCH)
		return true;
	if (jump->flow == FLOW_TABLE && jump->target)
		return instruction_at(part, cursor_fixed(&table, body->machine == EM_386 ? 4 : 8));
	if (jump->flow == FLOW_TABLE && go_function_at(&body->file->go, jump->address, &function))
		return true;
	return has_frame(body, jump->address) && describes_epilogues(body);
}

static void obstruct_by_tail_call(struct body *body, uint64_t target)
{
	obstruct(body, "it ends by jumping to %s, which returns for it", target, true);
}

/* @left_by is as for the part that jumps. */
static void follow(struct body *body, uint64_t target, uint64_t left_by)
{
	size_t known = body->parts.count;
	struct part *part = part_at(body, target);

	if (!part) {
		obstruct_by_tail_call(body, left_by ?: target);
		return;
	}
	if (body->parts.count > known && (left_by || !is_cold(body, part)))
		part->left_by = left_by ?: target;
	vector_push(&body->to_visit, target);
}

/* A switch's cases and the handlers of exceptions have no jump that leads to them. */
static void reach_all(struct body *body, const struct part *part)
{
	if ((*map_at(&body->reached, -part->start))++)
		return;
	vector_for_each(instruction, &part->code.list)
		vector_push(&body->to_visit, instruction->address);
}

static void take_exit(struct body *body, const struct part *part, const struct instruction *exit)
{
	if (part->left_by)
		obstruct_by_tail_call(body, part->left_by);
	else if (exit->flow == FLOW_RETURN)
		vector_push(&body->returns.places, offset_of(body, exit->address));
	else if (exit->flow == FLOW_UNKNOWN)
		obstruct(body, "its instruction at %s cannot be followed", exit->address, false);
	else
		obstruct(body, "it may end by jumping through a pointer, at %s", exit->address,
			 false);
}

/* glibc jumps over a lock prefix while a process has one thread. */
static bool skips_lock(struct body *body, const struct instruction *instruction, uint64_t address)
{
	const uint8_t *first = image_at(&body->file->image, offset_of(body, instruction->address),
					1);

	return !HAS_LINK && address == instruction->address + 1 && first && *first == X86_LOCK;
}

static void visit(struct body *body, uint64_t address)
{
	const struct part part = *part_at(body, address);
	const struct instruction *instruction = instruction_at(&part, address);
	uint64_t next = instruction ? instruction->address + instruction->size : 0;

	if (!instruction ||
	    (instruction->address != address && !skips_lock(body, instruction, address))) {
		take_exit(body, &part, &(struct instruction) {
			.address = address, .flow = FLOW_UNKNOWN
		});
		return;
	}
	if ((*map_at(&body->reached, instruction->address))++)
		return;

	switch (instruction->flow) {
	case FLOW_CALL:
		/*
		 * A call into its own middle, as in a retpoline, has a return that is not the
		 * function's.
		 */
		if (instruction->target > part.start && instruction->target < part.end &&
		    instruction->target != next)
			take_exit(body, &part, &(struct instruction) {
				.address = address, .flow = FLOW_UNKNOWN
			});
		if (body->has_handlers)
			reach_all(body, &part);
		break;
	case FLOW_BRANCH:
	case FLOW_JUMP:
		follow(body, instruction->target, part.left_by);
		break;
	case FLOW_SWITCH:
	case FLOW_TABLE:
	case FLOW_POINTER:
		if (stays_inside(body, &part, instruction)) {
			body->has_tables |= !part.left_by;
			reach_all(body, &part);
		} else {
			take_exit(body, &part, instruction);
		}
		break;
	case FLOW_RETURN:
	case FLOW_UNKNOWN:
		take_exit(body, &part, instruction);
	}
	if (instruction->flow <= FLOW_BRANCH && next < part.end)
		vector_push(&body->to_visit, next);
}

static void visit_all(struct body *body)
{
	while (body->to_visit.count)
		visit(body, body->to_visit.at[--body->to_visit.count]);
}

/*
 * A switch's table holds each case's distance from the table. It ends where the next thing begins
 * whose address any code takes. In a stripped file this is the only way to a cold case.
 */
static void find_cases(struct body *body, uint64_t table)
{
	struct cursor entries = image_loaded_at(&body->file->image, body->file->elf, table);
	uint64_t end = 0;

	for (uint64_t at = table; cursor_left(&entries) >= 4 && (!end || at < end); at += 4) {
		uint64_t target = table + (int32_t)cursor_fixed(&entries, 4);

		if (target == table || !offset_of(body, target) || !part_at(body, target))
			return;
		end = end ?: next_address_taken(body->file, table);
	}
}

/* A jump from the function's own cold code reveals that. Any other brings its caller's returns. */
static void check_jump_in(struct body *body, struct jump jump)
{
	size_t known = body->parts.count;
	const struct instruction *found;
	struct part *part;

	if (jump.to == body->parts.at->start)
		return;
	part = part_at(body, jump.from);
	/* Code with no name that the function jumps to, and that jumps back, is its own too. */
	if (!part || (body->parts.count == known && (!part->left_by || !name_at(body, jump.from))))
		return;
	found = instruction_at(part, jump.from);
	if (found && (found->flow == FLOW_UNKNOWN || found->target == jump.to)) {
		if (is_cold(body, part)) {
			reach_all(body, part);
			return;
		}
		obstruct(body, "%s jumps into its middle, and shares its returns",
			 part->start, true);
	}
	if (body->parts.count > known)
		free(body->parts.at[--body->parts.count].code.list.at);
}

/* Looks for what the instructions of one of the function's own parts do not show. */
static void search_around(struct body *body, struct part part)
{
	struct jumps jumps = find_jumps_into(body->file, body->machine, part.start, part.end);

	vector_for_each(jump, &jumps.list)
		check_jump_in(body, *jump);
	free(jumps.list.at);
	if (!body->has_tables)
		return;
	reach_all(body, &part);
	vector_for_each(instruction, &part.code.list) {
		if (instruction->flow == FLOW_ON && instruction->target &&
		    !offset_of(body, instruction->target))
			find_cases(body, instruction->target);
	}
}

struct returns function_returns(struct symtab *file, uint64_t entry)
{
	struct returns returns;
	struct body body;
	uint64_t address;
	char *cold;

	body_open(&body, file);
	address = address_of(&body, entry);
	if (!part_at(&body, address)) {
		obstruct(&body, "neither symbols nor unwind data say where %s ends", address, true);
	} else {
		vector_push(&body.to_visit, address);
		/* Only a switch or an exception may lead there. */
		cold = concat(name_at(&body, address) ?: "", ".cold", NULL);
		if (locate_symbol(file, cold, &address) && part_at(&body, address))
			reach_all(&body, part_at(&body, address));
		free(cold);
		visit_all(&body);
	}
	for (size_t i = 0; i < body.parts.count && !body.returns.obstacle; i++) {
		if (!body.parts.at[i].left_by)
			search_around(&body, body.parts.at[i]);
		visit_all(&body);
	}
	/* Two probes on one instruction fire in no useful order. */
	if (body.returns.places.count && *body.returns.places.at == entry)
		obstruct(&body, "its first instruction, at %s, is its return",
			 address_of(&body, entry), false);
	if (!body.returns.places.count)
		obstruct(&body, "%s never returns", address_of(&body, entry), true);
	returns = body.returns;
	body_close(&body);
	return returns;
}

/*
 * Go's runtime is called from a block at the function's end, which then starts the function again.
 */
static bool restarts(const struct part *part, uint64_t address)
{
	const struct instruction *at = instruction_at(part, address);
	const struct instruction *end = part->code.list.at + part->code.list.count;
	bool has_called = false;

	for (; at && at < end && (at->flow == FLOW_ON || at->flow == FLOW_CALL); at++)
		has_called |= at->flow == FLOW_CALL;
	return has_called && at < end && at->flow == FLOW_JUMP && at->target == part->start;
}

/* A Go function starts again after its stack has grown, so the place is past the check for that. */
uint64_t function_entry(struct symtab *file, uint64_t entry)
{
	struct go_function function;
	const struct part *part;
	struct body body;
	uint64_t address;

	if (!symtab_address(file, entry, &address) ||
	    !go_function_at(&file->go, address, &function))
		return entry;
	body_open(&body, file);
	part = part_at(&body, address);
	for (size_t i = 0; part && i < part->code.list.count; i++) {
		const struct instruction *at = &part->code.list.at[i];

		if (at->flow == FLOW_BRANCH && restarts(part, at->target) &&
		    !has_frame(&body, at->address))
			entry = offset_of(&body, at->address + at->size);
		else if (at->flow != FLOW_ON)
			break;
	}
	body_close(&body);
	return entry;
}

static uint64_t start_of(struct symtab *file, uint64_t place, bool of_function)
{
	const struct instruction *instruction;
	const struct part *part;
	struct body body;
	uint64_t address;

	body_open(&body, file);
	address = address_of(&body, place);
	part = part_at(&body, address);
	instruction = part ? instruction_at(part, address) : NULL;
	if (part && of_function)
		place = offset_of(&body, part->start);
	else if (instruction)
		place = offset_of(&body, instruction->address);
	body_close(&body);
	return place;
}

uint64_t instruction_start(struct symtab *file, uint64_t place)
{
	return start_of(file, place, false);
}

uint64_t function_start(struct symtab *file, uint64_t place)
{
	return start_of(file, place, true);
}
