// SPDX-License-Identifier: GPL-2.0-only
#include "tools/analysis/memory/memory.h"
#include "tools/analysis/memory/owner.h"
#include "tools/trace/preset.h"

#define GFP_MOVABLE	0x08
/* These are flags of a struct vm_struct. */
#define VM_IOREMAP	0x01
#define VM_NO_GUARD	0x40
#define ORDER_MAX	13
/* Addresses below this are kmalloc()'s for nothing, or an offset that stands for one. */
#define ADDRESS_MIN	4096

const char *const allocator_names[ALLOCATORS] = {
	"slab", "pages", "vmalloc", "percpu", "vmap", "ioremap"
};
const char *const owner_names[OWNERS] = { "kernel", "cache", "anonymous", "tmpfs" };

enum action { ALLOCATES, ALLOCATES_MANY, FREES, FREES_BY_RCU, ASKS, RETURNS };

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
	{ "memory:alloc_bulk", SLAB, ALLOCATES_MANY, "ptr", "bytes", "bytes" },
	{ "kmem:kfree", SLAB, FREES, "ptr" },
	{ "kmem:kmem_cache_free", SLAB, FREES, "ptr" },
	{ "memory:free_bulk", SLAB, FREES, "ptr" },
	{ "memory:free_rcu", SLAB, FREES_BY_RCU, "ptr", "head" },
	{ "kmem:mm_page_alloc", PAGES, ALLOCATES, "pfn", "order", .freed_by = "kmem:mm_page_free" },
	{ "memory:alloc_pages_bulk", PAGES, ALLOCATES_MANY, "pfn" },
	{ "kmem:mm_page_free", PAGES, FREES, "pfn", "order" },
	{ "memory:vmalloc", VMALLOC, ASKS, NULL, "size" },
	{ "memory:vmalloc_return", VMALLOC, RETURNS, "ptr" },
	{ "memory:vfree", VMALLOC, FREES, "ptr" },
	{ "memory:vfree_atomic", VMALLOC, FREES, "ptr" },
	{ "memory:map", VMAP, ALLOCATES, "ptr", "size", "size" },
	{ "memory:unmap", VMAP, FREES, "ptr" },
	{ "memory:vunmap", VMAP, FREES, "ptr" },
	{ "percpu:percpu_alloc_percpu", PERCPU, ALLOCATES, "ptr", "bytes_alloc", "size",
	  "percpu:percpu_free_percpu" },
	{ "percpu:percpu_free_percpu", PERCPU, FREES, "ptr" },
};

struct rule {
	const struct memory_event *event;	/* or NULL */
	const struct field *address, *size, *requested, *flags, *count, *done;
};

struct asked {
	struct asked *outer;
	struct sample sample;
	uint64_t size;
};

void memory_check(const struct input *input, const char *option)
{
	if (presets_have(input->merge.presets, LEAKS_PRESET))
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
		    (event->freed_by && !presets_have(input->merge.presets, LEAKS_PRESET) &&
		     !input_has_event(input, event->freed_by)))
			continue;
		*rule = (struct rule) {
			.event = event,
			.address = fields_find(fields, format, event->address ?: ""),
			.size = fields_find(fields, format, event->size ?: ""),
			.requested = fields_find(fields, format, event->requested ?: ""),
			.flags = fields_find(fields, format,
					     event->allocator == VMAP ? "flags" : "gfp_flags"),
			.count = fields_find(fields, format, "count"),
			.done = fields_find(fields, format, "done"),
		};
		if (!rule->address && event->address && event->action != ALLOCATES_MANY)
			die("%s has no fields in this trace; record it with --leaks", event->name);
	}
	return rule;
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

static void read_change(const struct input *input, const struct rule *rule,
			struct memory_change *change)
{
	uint64_t size = field_get(rule->size, change->sample), page = input->merge.page_size;
	uint64_t flags = field_get(rule->flags, change->sample);

	change->allocator = rule->event->allocator;
	change->is_free = rule->event->action == FREES || rule->event->action == FREES_BY_RCU;
	change->is_deferred = rule->event->action == FREES_BY_RCU;
	change->address = field_get(rule->address, change->sample);
	change->bytes = size;
	change->requested = field_get(rule->requested, change->sample);
	/* Before Linux 6.3, it is given where the object's RCU head lies in it. */
	if (change->is_deferred && change->address < ADDRESS_MIN)
		change->address = size - change->address;
	/* The event's own figure has the allocator's bookkeeping too. */
	if (change->allocator == PERCPU && input->merge.cpus)
		change->bytes = change->requested * input->merge.cpus;
	if (change->allocator == PAGES)
		change->bytes = change->requested = size <= ORDER_MAX ? page << size : 0;
	if (change->allocator == VMAP && !change->is_free) {
		change->allocator = flags & VM_IOREMAP ? IOREMAP : VMAP;
		change->bytes = change->requested = flags & VM_NO_GUARD ? size :
				size - MIN(size, page);
	}
}

static bool has_address(const struct rule *rule, const struct memory_change *change)
{
	if (change->allocator != PAGES)
		return change->address >= ADDRESS_MIN;
	return change->address != UINT64_MAX &&
	       (change->address || rule->event->action != ALLOCATES_MANY);
}

bool memory_feed(struct memory *memory, struct input *input, const struct sample *sample,
		 struct memory_change *change)
{
	const struct rule *rule;

	if (input->follows_gap)
		forget_calls(memory);
	if (sample->lost)
		return false;
	rule = (const struct rule *)map_get(&memory->rules, sample->format) ?:
	       find_rule(memory, input, sample->format);
	if (!rule->event || (rule->done && !field_get(rule->done, sample)))
		return false;

	*change = (struct memory_change) { .sample = sample };
	read_change(input, rule, change);
	if (rule->event->action >= ASKS && !feed_vmalloc(memory, input, rule, change))
		return false;
	if (!change->is_free)
		find_owner(&memory->stacks, input->fields->model, change,
			   field_get(rule->flags, sample) & GFP_MOVABLE);
	if (has_address(rule, change))
		return true;
	if (rule->event->action == ALLOCATES_MANY && !change->is_inner)
		memory->unfollowed += (uint32_t)field_get(rule->count, sample);
	return false;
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
