// SPDX-License-Identifier: GPL-2.0-only
/*
 * Neither an allocation's flags nor its kind of object says whose it is: a driver's own tree has
 * the same nodes as the page cache's. So memory is put down to a cache or a process only if the
 * code that asked for it is known to be theirs.
 */
#include <fnmatch.h>

#include "tools/analysis/memory/owner.h"
#include "tools/trace/preset.h"

/* The function that wanted the memory is among this many, counted from the allocator. */
#define OWNER_DEPTH 10

/* What is allocated inside one of these belongs to that allocator, which counts it itself. */
static const struct {
	const char *glob;
	enum allocator allocator;
} allocator_functions[] = {
	{ "___slab_alloc*", SLAB }, { "allocate_slab*", SLAB }, { "new_slab*", SLAB },
	{ "*kmalloc_large*", SLAB }, { "kmalloc_order*", SLAB }, { "stack_depot_*", SLAB },
	{ "__vmalloc_node_range*", VMALLOC }, { "pcpu_alloc*", PERCPU },
};

/* The innermost frame that is in this table decides. The globs are those of FNM_EXTMATCH. */
static const struct {
	enum allocator allocator;
	enum memory_owner owner;
	uint8_t depth;			/* it must be among this many frames, if not 0 */
	const char *glob;
} owner_functions[] = {
	{ SLAB, OWNER_TMPFS, 4, "shmem_alloc_inode*" },
	{ SLAB, OWNER_CACHE, 4, "@(__d_alloc|alloc_inode|alloc_buffer_head)?(.*)" },
	{ SLAB, OWNER_CACHE, 4, "@(__pcs_replace_*|*alloc_empty_sheaf*|__kfree_rcu_sheaf)" },
	/* These make the nodes of the page cache's trees. */
	{ SLAB, OWNER_CACHE, 6, "@(__filemap_add_folio|add_to_swap_cache|*split_huge_page*)*" },
	{ SLAB, OWNER_TMPFS, 6, "shmem_add_to_page_cache*" },
	/* A task's stack is kept for the next task. */
	{ VMALLOC, OWNER_CACHE, 4, "@(alloc_thread_stack_node|dup_task_struct|copy_process)*" },
	{ PAGES, OWNER_TMPFS, 0, "shmem_*" },
	{ PAGES, OWNER_CACHE, 0,
	  "@(filemap_alloc_folio|__filemap_get_folio|page_cache_ra_|do_read_cache_folio)*" },
	{ PAGES, OWNER_CACHE, 0, "@(filemap_get_pages|filemap_create_folio)*" },
	/* Inside this lies a driver's own handler of faults. */
	{ PAGES, OWNER_KERNEL, 0, "__do_fault*" },
	{ PAGES, OWNER_ANONYMOUS, 0,
	  "@(do_anonymous_page|do_huge_pmd_anonymous_page|do_wp_page|do_swap_page|do_fault)*" },
	{ PAGES, OWNER_ANONYMOUS, 0,
	  "@(handle_pte_fault|__handle_mm_fault|__read_swap_cache_async)*" },
	{ PAGES, OWNER_ANONYMOUS, 0, "copy_p?(4d|te|age)_range*" },
	/* These move a process's pages, or gather them into a huge one. */
	{ PAGES, OWNER_TMPFS, 0, "@(collapse_file|hpage_collapse_scan_file)*" },
	{ PAGES, OWNER_ANONYMOUS, 0,
	  "@(alloc_migration_target|collapse_huge_page|hpage_collapse_scan_pmd)*" },
};

/* A cache's objects cannot be taken back if they are all there is of a file, as for these. */
#define MEMORY_FILE_FUNCTIONS	"@(ramfs_|simple_write_begin)*"
#define PSEUDO_FILE_FUNCTIONS	"@(sock_alloc|create_pipe_files|d_alloc_pseudo|alloc_anon_inode)*"

/* Beyond these lies whatever an interrupt struck. */
#define INTERRUPT_FUNCTIONS "@(asm_*|el1h_64_*|handle_softirqs|__do_softirq)"

/* This describes one stack, for the allocator whose event it came with. */
union verdict {
	struct {
		bool is_known;
		bool is_inner;
		bool is_doubtful;
		bool has_owner;
		uint8_t owner;
	};
	uint64_t value;
};

/* Slab's and per-CPU's events come from inside their own functions, and vmalloc's at its start. */
static bool is_other_allocator(const char *name, size_t depth, enum allocator own)
{
	for (size_t i = 0; i < ARRAY_SIZE(allocator_functions); i++) {
		if ((allocator_functions[i].allocator != own || (own == VMALLOC && depth)) &&
		    !fnmatch(allocator_functions[i].glob, name, 0))
			return true;
	}
	return false;
}

static void look_for_owner(union verdict *verdict, const char *name, size_t depth,
			   enum allocator own)
{
	for (size_t i = 0; i < ARRAY_SIZE(owner_functions) && !verdict->has_owner; i++) {
		if (owner_functions[i].allocator == own &&
		    depth < (owner_functions[i].depth ?: OWNER_DEPTH) &&
		    !fnmatch(owner_functions[i].glob, name, FNM_EXTMATCH)) {
			verdict->has_owner = true;
			verdict->owner = owner_functions[i].owner;
		}
	}
	if (verdict->owner != OWNER_CACHE || depth >= OWNER_DEPTH)
		return;
	if (!fnmatch(MEMORY_FILE_FUNCTIONS, name, FNM_EXTMATCH))
		verdict->owner = OWNER_TMPFS;
	else if (!fnmatch(PSEUDO_FILE_FUNCTIONS, name, FNM_EXTMATCH))
		verdict->owner = OWNER_KERNEL;
}

static bool is_in(const struct model *model, const struct frame *frame, const char *object)
{
	return !strcmp(model_string(model, model_object(model, frame->object)->path), object);
}

static union verdict judge_stack(struct model *model, model_id id, enum allocator own)
{
	const struct stack *stack = model_stack(model, id);
	union verdict verdict = { .value = 0 };
	size_t depth = 0;

	verdict.is_known = true;
	for (size_t i = 0; i < model_depth(model, id); i++) {
		const struct frame *frame = model_frame(model, stack->frames[i]);
		const char *name = model_frame_name(model, stack->frames[i]);

		/* --lines must not change the verdict. */
		if (frame->inlined)
			continue;
		if (!fnmatch(INTERRUPT_FUNCTIONS, name, FNM_EXTMATCH))
			return verdict;
		/*
		 * Our module allocates in whichever task loads another. That is no leak of the
		 * task's.
		 */
		verdict.is_inner |= is_other_allocator(name, depth, own) ||
				    is_in(model, frame, "[stackring]");
		/*
		 * A file system allocates its own inodes, but a module's pages are its own affair.
		 */
		verdict.has_owner |= own == PAGES && !is_in(model, frame, KERNEL_OBJECT);
		look_for_owner(&verdict, name, depth++, own);
	}
	verdict.is_doubtful = stack->flags & SR_STACK_TRUNCATED && depth < LEAKS_DEPTH;
	return verdict;
}

void find_owner(struct map *verdicts, struct model *model, struct memory_change *change,
		bool is_movable)
{
	model_id stack = change->sample->kernel;
	union verdict *verdict = (union verdict *)map_at(verdicts, stack << 3 | change->allocator);

	if (!verdict->is_known)
		*verdict = judge_stack(model, stack, change->allocator);
	change->is_inner = verdict->is_inner;
	change->is_doubtful = verdict->is_doubtful;
	change->owner = verdict->owner;
	/* A page table is made on the way to such a page, and is not movable. */
	if (change->allocator == PAGES && !is_movable && change->owner == OWNER_ANONYMOUS)
		change->owner = OWNER_KERNEL;
}
