// SPDX-License-Identifier: GPL-2.0-only
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "session/cpu.h"

/* Fail, rather than call up the OOM killer for a tracer's sake. */
#define SR_GFP (GFP_KERNEL | __GFP_ZERO | __GFP_RETRY_MAYFAIL | __GFP_NOWARN)

/* Returns zeroed pages of one node, for vfree(). No exported vmalloc() does that with SR_GFP. */
void *sr_alloc_on(int node, size_t size)
{
	unsigned int count = size >> PAGE_SHIFT, have = 0;
	struct page **pages = kvcalloc(count, sizeof(*pages), GFP_KERNEL | __GFP_NOWARN);
	void *memory = NULL;

	if (!pages)
		return NULL;
	for (; have < count && !fatal_signal_pending(current); have++) {
		pages[have] = alloc_pages_node(node, SR_GFP, 0);
		if (!pages[have])
			break;
		cond_resched();
	}
	if (have == count)
		memory = vmap(pages, count, VM_MAP | VM_MAP_PUT_PAGES, PAGE_KERNEL);
	if (!memory) {
		while (have)
			__free_page(pages[--have]);
		kvfree(pages);
	}
	return memory;
}

static void sr_cpu_wakeup(struct irq_work *work)
{
	struct sr_cpu *cpu = container_of(work, struct sr_cpu, wakeup);

	cpu->session->consumer->wake(cpu);
}

/* Returns the end of the @memory that they take. */
static void *sr_cpu_init_walks(struct sr_cpu *cpu, void *memory)
{
	const struct sr_session *session = cpu->session;
	const struct sr_geometry *geometry = &session->geometry;

	if (session->user_rules) {
		sr_replayer_init(memory, session->user_rules, session->maps);
		for (u32 level = 0; level < SR_LEVELS; level++) {
			cpu->levels[level].context.walk.replayer = memory;
			cpu->levels[level].context.walk.maps = session->maps;
		}
		memory += sr_replayer_size();
		for (u32 level = 0; level < SR_LEVELS; level++) {
			size_t table = sr_geometry_table_size(geometry, level);

			sr_python_init(&cpu->levels[level].context.walk.python, memory,
				       geometry->depth, table);
			memory += sr_python_size(geometry->depth, table);
		}
	}
	if (session->flags & SR_CONFIG_USER_COPIES) {
		cpu->levels->context.walk.copy = memory;
		cpu->levels->context.walk.verify = session->user_rules &&
						   session->flags & SR_CONFIG_VERIFY;
		memory += SR_COPY_ROOM;
	}
	return memory;
}

/*
 * Gives @session a ring on CPU @index, unless it has one. The caller holds the hotplug lock,
 * whose assertion is not exported.
 */
int sr_cpu_create(struct sr_session *session, unsigned int index)
{
	const struct sr_geometry *geometry = &session->geometry;
	struct sr_cpu *cpu;
	void *memory;

	if (sr_cpu_find(session, index))
		return 0;

	cpu = sr_alloc_on(cpu_to_node(index), sr_geometry_private_size(geometry));
	memory = cpu ? sr_alloc_on(cpu_to_node(index), sr_geometry_map_size(geometry)) : NULL;
	if (!memory) {
		vfree(cpu);
		return -ENOMEM;
	}
	sr_ring_init(&cpu->ring, memory, PAGE_SIZE, geometry->chunks, geometry->chunk_size,
		     SR_LEVELS);
	init_irq_work(&cpu->wakeup, sr_cpu_wakeup);
	cpu->session = session;
	cpu->index = index;
	cpu->ring.wake_at = geometry->wake_at;

	memory = sr_cpu_init_walks(cpu, cpu + 1);
	for (u32 level = 0; level < SR_LEVELS; level++) {
		size_t table = sr_geometry_table_size(geometry, level);

		sr_writer_init(&cpu->levels[level].writer, &cpu->ring, level);
		sr_context_init(&cpu->levels[level].context, memory, geometry->depth, table);
		cpu->levels[level].context.pid_ns = session->pid_ns;
		memory += sr_context_size(geometry->depth, table);
		memory += sr_totals_init(&cpu->levels[level].totals, memory,
					 sr_geometry_totals_room(geometry, level));
	}
	if (session->consumer->add_cpu && session->consumer->add_cpu(cpu)) {
		sr_cpu_destroy(cpu);
		return -ENOMEM;
	}

	/* Publishes all of the above to sr_cpu_find(). */
	smp_store_release(per_cpu_ptr(session->cpus, index), cpu);
	return 0;
}

/* Returns NULL for a CPU that has not been online, or cannot be. */
struct sr_cpu *sr_cpu_find(struct sr_session *session, unsigned long index)
{
	if (index >= nr_cpu_ids || !cpu_possible(index))
		return NULL;
	/* Pairs with the release in sr_cpu_create(). */
	return smp_load_acquire(per_cpu_ptr(session->cpus, index));
}

/* No probe may still be running. */
void sr_cpu_destroy(struct sr_cpu *cpu)
{
	if (!cpu)
		return;
	irq_work_sync(&cpu->wakeup);
	sr_replayer_destroy(cpu->levels->context.walk.replayer);
	vfree(cpu->ring.header);
	vfree(cpu);
}

int sr_cpu_map(struct sr_cpu *cpu, struct vm_area_struct *vma)
{
	size_t size = sr_geometry_map_size(&cpu->session->geometry);
	int err = vma->vm_end - vma->vm_start == size ? 0 : -EINVAL;

	for (size_t offset = 0; offset < size && !err; offset += PAGE_SIZE) {
		err = vm_insert_page(vma, vma->vm_start + offset,
				     vmalloc_to_page((void *)cpu->ring.header + offset));
		cond_resched();
	}
	return err;
}

/* Exact once the session has stopped. Until then, each counter is a moment's value. */
void sr_cpu_stats(struct sr_cpu *cpu, u64 stats[SR_STATS])
{
	u64 stacks = 0;

	memset(stats, 0, SR_STATS * sizeof(*stats));
	for (u32 level = 0; level < SR_LEVELS; level++) {
		const struct sr_writer *writer = &cpu->levels[level].writer;
		const struct sr_context *context = &cpu->levels[level].context;
		u64 recalled = READ_ONCE(context->walk.cache.hits);

		stats[SR_STAT_RECORDS] += READ_ONCE(writer->results[SR_WRITE_DONE]);
		stats[SR_STAT_BYTES] += READ_ONCE(writer->bytes);
		stats[SR_STAT_DROPPED_FULL] += READ_ONCE(writer->results[SR_WRITE_FULL]);
		stats[SR_STAT_DROPPED_OVERSIZE] += READ_ONCE(writer->results[SR_WRITE_OVERSIZE]);
		stats[SR_STAT_DROPPED_STOPPED] += READ_ONCE(writer->results[SR_WRITE_STOPPED]);
		stats[SR_STAT_REWRITES] += READ_ONCE(writer->rewrites);
		stats[SR_STAT_STACKS_DEFINED] += READ_ONCE(context->table.stacks_defined);
		stats[SR_STAT_GENERATIONS] += READ_ONCE(context->table.restarts);
		stats[SR_STAT_UNWIND_HITS] += READ_ONCE(context->kernel.hits) +
					      READ_ONCE(context->kernel_cache.frames);
		stats[SR_STAT_UNWIND_MISSES] += READ_ONCE(context->kernel.misses);
		stats[SR_STAT_VERIFIED] += READ_ONCE(context->kernel.verified);
		stats[SR_STAT_MISMATCHES] += READ_ONCE(context->kernel.mismatches);
		stats[SR_STAT_USER_REPLAYED] += READ_ONCE(context->walk.replayed) +
						(cpu->session->user_rules ? recalled : 0);
		stats[SR_STAT_USER_RECALLED] += recalled;
		stats[SR_STAT_USER_COPIED] += READ_ONCE(context->walk.copied);
		stats[SR_STAT_USER_GUESSED] += READ_ONCE(context->walk.guessed);
		stacks += READ_ONCE(context->stacks) + READ_ONCE(context->kernel_cache.hits) +
			  recalled;
	}
	stats[SR_STAT_STACKS_REUSED] = stacks - min(stacks, stats[SR_STAT_STACKS_DEFINED]);
	stats[SR_STAT_FILTERED] = local_read(&cpu->filtered);
	stats[SR_STAT_DROPPED_NESTED] = local_read(&cpu->nested);
	stats[SR_STAT_DROPPED_OVERSIZE] += local_read(&cpu->oversize);
	stats[SR_STAT_DROPPED_HIDDEN] = local_read(&cpu->hidden);
	stats[SR_STAT_WAKEUPS] = local_read(&cpu->wakeups);
	stats[SR_STAT_ATTACH_FAILURES] = atomic_read(&cpu->attach_failures);
	stats[SR_STAT_THROTTLES] = local_read(&cpu->throttles);
	stats[SR_STAT_STALLS] = local_read(&cpu->stalls);
	stats[SR_STAT_STALL_NS] = local_read(&cpu->stall_ns);
	stats[SR_STAT_PAIRS_UNTIMED] = local_read(&cpu->pairs_untimed);
	if (cpu->session->consumer->stats)
		cpu->session->consumer->stats(cpu, stats);
}
