// SPDX-License-Identifier: GPL-2.0-only
#include <fnmatch.h>

#include "tools/analysis/memory/memory.h"
#include "tools/trace/preset.h"

#define GFP_MOVABLE	0x08
#define GFP_RECLAIMABLE	0x10
#define ORDER_MAX	13
/* Addresses below this are kmalloc()'s for nothing, or an offset that stands for one. */
#define ADDRESS_MIN	4096

const char *const allocator_names[ALLOCATORS] = { "slab", "pages", "vmalloc", "percpu" };

enum action { ALLOCATES, FREES, FREES_BY_RCU, ASKS, RETURNS };

static const struct memory_event {
	const char *name;
	enum allocator allocator;
	enum action action;
	const char *address, *size, *requested;
	const char *freed_by;	/* without which its allocations would all look like leaks */
} events[] = {
	{ "kmem:kmalloc", SLAB, ALLOCATES, "ptr", "bytes_alloc", "bytes_req", "kmem:kfree" },
	{ "kmem:kmem_cache_alloc", SLAB, ALLOCATES, "ptr", "bytes_alloc", "bytes_req",
	  "kmem:kmem_cache_free" },
	{ "kmem:kfree", SLAB, FREES, "ptr" },
	{ "kmem:kmem_cache_free", SLAB, FREES, "ptr" },
	{ "memory:free_bulk", SLAB, FREES, "ptr" },
	{ "memory:free_rcu", SLAB, FREES_BY_RCU, "ptr", "head" },
	{ "kmem:mm_page_alloc", PAGES, ALLOCATES, "pfn", "order", .freed_by = "kmem:mm_page_free" },
	{ "kmem:mm_page_free", PAGES, FREES, "pfn", "order" },
	{ "memory:vmalloc", VMALLOC, ASKS, NULL, "size" },
	{ "memory:vmalloc_return", VMALLOC, RETURNS, "ptr" },
	{ "memory:vfree", VMALLOC, FREES, "ptr" },
	{ "memory:vfree_atomic", VMALLOC, FREES, "ptr" },
	{ "percpu:percpu_alloc_percpu", PERCPU, ALLOCATES, "ptr", "bytes_alloc", "size",
	  "percpu:percpu_free_percpu" },
	{ "percpu:percpu_free_percpu", PERCPU, FREES, "ptr" },
};

/*
 * An allocation made inside one of these functions belongs to that allocator, which counts it
 * itself.
 */
static const struct {
	const char *glob;
	enum allocator allocator;
} allocator_functions[] = {
	{ "___slab_alloc*", SLAB }, { "allocate_slab*", SLAB }, { "new_slab*", SLAB },
	{ "*kmalloc_large*", SLAB },
	{ "kmalloc_order*", SLAB }, { "stack_depot_*", SLAB }, { "__vmalloc_node_range*", VMALLOC },
	{ "pcpu_alloc*", PERCPU },
};

/*
 * These functions allocate memory that the kernel takes back when it is short, or a task's stack,
 * which it keeps for the next task.
 */
#define CACHE_DEPTH 4

static const char *const cache_functions[] = {
	"kmem_cache_alloc_lru*", "alloc_inode", "alloc_buffer_head", "radix_tree_node_alloc*",
	"alloc_thread_stack_node",
	"__pcs_replace_*", "*alloc_empty_sheaf*", "__kfree_rcu_sheaf",
};

/* Beyond these lies whatever an interrupt struck. */
static const char *const interrupt_functions[] = { "asm_*", "el1h_64_*", "handle_softirqs",
						   "__do_softirq" };

/* These flags describe a stack. Below them, bit N says that it is inside allocator N. */
#define STACK_CACHES	(1U << ALLOCATORS)
#define STACK_KNOWN	(2U << ALLOCATORS)

struct rule {
	const struct memory_event *event;	/* or NULL */
	const struct field *address, *size, *requested, *flags;
};

struct asked {
	struct asked *outer;
	struct sample sample;
	uint64_t size;
};

void memory_check(const struct input *input, const char *option)
{
	if (strstr(input->merge.presets, LEAKS_PRESET "\n"))
		return;
	for (size_t i = 0; i < ARRAY_SIZE(events); i++) {
		if (events[i].freed_by && input_has_event(input, events[i].name) &&
		    input_has_event(input, events[i].freed_by)) {
			warn("the trace was not recorded with --leaks, so it may lack frees: "
			     "those of other tasks, and those in bulk");
			return;
		}
	}
	die("%s needs allocations and their frees, which the trace lacks; record it with --leaks",
	    option);
}

static __noinline const struct rule *find_rule(struct memory *memory, struct input *input,
					       model_id format)
{
	struct rule *rule = xcalloc(1, sizeof(*rule));
	struct fields *fields = input->fields;

	*map_at(&memory->rules, format) = (uintptr_t)rule;
	for (const struct memory_event *event = events; event < events + ARRAY_SIZE(events);
	     event++) {
		if (strcmp(event->name, model_event_name(fields->model, format)) ||
		    (event->freed_by && !strstr(input->merge.presets, LEAKS_PRESET "\n") &&
		     !input_has_event(input, event->freed_by)))
			continue;
		*rule = (struct rule) {
			.event = event,
			.address = fields_find(fields, format, event->address ?: ""),
			.size = fields_find(fields, format, event->size ?: ""),
			.requested = fields_find(fields, format, event->requested ?: ""),
			.flags = fields_find(fields, format, "gfp_flags"),
		};
		if (!rule->address && event->address)
			die("%s has no fields in this trace; record it with --leaks", event->name);
	}
	return rule;
}

static bool is_any_of(const char *name, const char *const *globs, size_t count)
{
	while (count && fnmatch(globs[count - 1], name, 0))
		count--;
	return count;
}

/* The allocators that were under way, apart from the @own one that fired the event. */
static uint64_t judge_stack(struct memory *memory, struct model *model, model_id stack,
			    enum allocator own)
{
	uint64_t *verdict = map_at(&memory->stacks, stack);

	if (*verdict)
		return *verdict;
	*verdict = STACK_KNOWN;
	for (size_t at = 0, i = -1, depth = model_depth(model, stack); at < depth; at++) {
		const char *name = model_frame_name(model, model_stack(model, stack)->frames[at]);

		/* --lines must not change the verdict. */
		if (model_frame(model, model_stack(model, stack)->frames[at])->inlined)
			continue;
		i++;
		if (is_any_of(name, interrupt_functions, ARRAY_SIZE(interrupt_functions)))
			break;
		*verdict |= i < CACHE_DEPTH &&
			    (is_any_of(name, cache_functions, ARRAY_SIZE(cache_functions)) ||
			     (own == VMALLOC &&
			      strstr(" copy_process dup_task_struct ", short_text(" %s ", name)))) ?
			    STACK_CACHES : 0;
		for (size_t j = 0; j < ARRAY_SIZE(allocator_functions); j++) {
			enum allocator allocator = allocator_functions[j].allocator;

			/*
			 * Slab's and per-CPU's events come from inside their own functions, and the
			 * probe of vmalloc from its start.
			 */
			if ((allocator != own || (own == VMALLOC && i)) &&
			    !fnmatch(allocator_functions[j].glob, name, 0))
				*verdict |= 1U << allocator;
		}
	}
	return *verdict;
}

/* Its size is known as it is called, and its address as it returns. It may call itself. */
static bool feed_vmalloc(struct memory *memory, struct input *input, const struct rule *rule,
			 struct memory_change *change)
{
	uint64_t *slot = map_at(&memory->asked,
				model_task(input->fields->model, change->sample->task)->tid);
	struct asked asked = {
		.outer = (struct asked *)*slot,
		.sample = *change->sample,
		.size = field_get(rule->size, change->sample),
	};
	uint64_t page = input->merge.page_size;

	if (rule->event->action == ASKS) {
		asked.sample.fields_size = 0;
		*slot = (uintptr_t)xmemdup(&asked, sizeof(asked), sizeof(asked));
		return false;
	}
	if (!asked.outer)
		return false;
	free(memory->returned);
	memory->returned = asked.outer;
	*slot = (uintptr_t)asked.outer->outer;
	change->sample = &asked.outer->sample;
	change->requested = asked.outer->size;
	change->bytes = (change->requested + page - 1) / page * page;
	return true;
}

static void forget_calls(struct memory *memory)
{
	map_for_each(entry, &memory->asked) {
		for (struct asked *asked = (struct asked *)entry->value,
		     *outer; asked; asked = outer) {
			outer = asked->outer;
			free(asked);
		}
	}
	map_clear(&memory->asked);
}

bool memory_feed(struct memory *memory, struct input *input, const struct sample *sample,
		 struct memory_change *change)
{
	const struct rule *rule;
	uint64_t size, verdict;

	if (input->gap.to && !input->gap.is_of_kprobes)
		forget_calls(memory);
	if (sample->lost)
		return false;
	rule = (const struct rule *)map_get(&memory->rules, sample->format) ?:
	       find_rule(memory, input, sample->format);
	if (!rule->event)
		return false;

	size = field_get(rule->size, sample);
	*change = (struct memory_change) {
		.sample = sample,
		.allocator = rule->event->allocator,
		.is_free = rule->event->action == FREES || rule->event->action == FREES_BY_RCU,
		.is_deferred = rule->event->action == FREES_BY_RCU,
		.address = field_get(rule->address, sample),
		.bytes = size,
		.requested = field_get(rule->requested, sample),
	};
	/* Before Linux 6.3, it is given where the object's RCU head lies in it. */
	if (change->is_deferred && change->address < ADDRESS_MIN)
		change->address = size - change->address;
	/* The event's own figure has the allocator's bookkeeping too. */
	if (change->allocator == PERCPU && input->merge.cpus)
		change->bytes = change->requested * input->merge.cpus;
	if (change->allocator == PAGES) {
		change->bytes = size <= ORDER_MAX ? input->merge.page_size << size : 0;
		change->requested = change->bytes;
	}
	if (rule->event->action >= ASKS && !feed_vmalloc(memory, input, rule, change))
		return false;
	if (change->allocator == PAGES ? change->address == UINT64_MAX :
	    change->address < ADDRESS_MIN)
		return false;

	verdict = judge_stack(memory, input->fields->model,
			      change->is_free ? 0 : change->sample->kernel, change->allocator);
	change->is_inner = verdict % STACK_CACHES;
	change->is_cache = verdict & STACK_CACHES ||
			   field_get(rule->flags, sample) & (GFP_MOVABLE | GFP_RECLAIMABLE);
	return true;
}

void memory_free(struct memory *memory)
{
	map_for_each(entry, &memory->rules)
		free((void *)entry->value);
	forget_calls(memory);
	map_clear(&memory->rules);
	map_clear(&memory->stacks);
	free(memory->returned);
}
