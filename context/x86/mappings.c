// SPDX-License-Identifier: GPL-2.0-only
#include <linux/sched/mm.h>
#include <linux/siphash.h>

#include "context/compat.h"
#include "context/defer.h"
#include "context/user.h"

/* Each takes an interrupt, which can fire events that take the lock again. */
#define SR_RELEASES_PER_TICK 16

/* A file that is rewritten, or that gets the inode number of a deleted one, is at new places. */
static u64 sr_file_place(const struct inode *inode)
{
	static const siphash_key_t key;
	struct timespec64 written = sr_inode_mtime(inode);

	return siphash_4u64((u64)inode->i_sb->s_dev << 32 | inode->i_generation, inode->i_ino,
			    timespec64_to_ns(&written), i_size_read(inode), &key) & PAGE_MASK;
}

/* Fails for the kernel's other special mappings, such as the return trampoline of uprobes. */
static bool sr_describe_vma(struct vm_area_struct *vma, struct sr_mapping *mapping)
{
	const u64 vdso_place = BIT_ULL(63);

	*mapping = (struct sr_mapping) { vma->vm_start, vma->vm_end - vma->vm_start, 0, U64_MAX };
	if (vma->vm_file)
		mapping->bias = sr_file_place(file_inode(vma->vm_file)) +
				((u64)vma->vm_pgoff << PAGE_SHIFT) - vma->vm_start;
	else if (vma->vm_start == (__force unsigned long)vma->vm_mm->context.vdso)
		mapping->bias = vdso_place - vma->vm_start;
	else
		mapping->mask = 0;
	return mapping->mask || vma_is_anonymous(vma);
}

/* Of an address of the caller's own, by the very steps that a walk takes. May sleep. */
int sr_user_place(unsigned long address, u64 *place)
{
	struct sr_mapping mapping;
	struct vm_area_struct *vma;
	int err = mmap_read_lock_killable(current->mm);

	if (err)
		return err;
	vma = vma_lookup(current->mm, address);
	if (vma && sr_describe_vma(vma, &mapping))
		*place = sr_mapping_place(&mapping, address);
	else
		err = -EFAULT;
	mmap_read_unlock(current->mm);
	return err;
}

/*
 * Letting go of the lock may wake a writer. With interrupts off we could be inside
 * the scheduler or the lock's own code, so then an irq_work has to do it. On
 * PREEMPT_RT that runs in a thread, as it must: the unlock turns interrupts on.
 */
static bool sr_may_release_later(struct sr_mappings *mappings)
{
	unsigned long now = jiffies;

	if (mappings->tick != now) {
		mappings->tick = now;
		mappings->releases = 0;
	}
	return mappings->releases < SR_RELEASES_PER_TICK && !irq_work_is_busy(&mappings->release) &&
	       sr_irq_work_will_run();
}

/* Not through mmap_read_trylock(), which has tracepoints. */
static bool sr_mappings_lock(struct sr_mappings *mappings)
{
	if (!mappings->locked && (!irqs_disabled() || sr_may_release_later(mappings)))
		mappings->locked = down_read_trylock(&current->mm->mmap_lock);
	return mappings->locked;
}

static void sr_mappings_release(struct irq_work *work)
{
	struct mm_struct *mm = container_of(work, struct sr_mappings, release)->to_release;

	up_read_non_owner(&mm->mmap_lock);
	mmput_async(mm);
}

/* At the end of a walk that left @mappings->locked. */
void sr_mappings_unlock(struct sr_mappings *mappings)
{
	struct mm_struct *mm = current->mm;

	mappings->locked = false;
	if (!irqs_disabled()) {
		up_read(&mm->mmap_lock);
		return;
	}
	/* The task may be on its way off this CPU, and exit on another. */
	mmget(mm);
	rwsem_release(&mm->mmap_lock.dep_map, _RET_IP_);
	mappings->to_release = mm;
	mappings->releases++;
	irq_work_queue(&mappings->release);
}

/* While the lock is taken, as it is for half of the allocator's events, the old will have to do. */
bool sr_space_renew(struct sr_mappings *mappings, struct sr_space *space, u64 stamp)
{
	u64 id = current->mm->context.ctx_id;

	if (sr_is_mid_exec())
		return false;
	if (space->id != id || sr_mappings_lock(mappings))
		*space = (struct sr_space) { .id = id, .stamp = stamp };
	return true;
}

/* Looks @address up. NULL means that it is not code or, unless @mappings->locked, not known. */
const struct sr_mapping *sr_space_add(struct sr_mappings *mappings, struct sr_space *space,
				      unsigned long address)
{
	struct vm_area_struct *vma;
	struct sr_mapping found, *slot;

	if (!sr_mappings_lock(mappings))
		return NULL;
	vma = vma_lookup(current->mm, address);
	if (!vma || !(vma->vm_flags & VM_EXEC) || !sr_describe_vma(vma, &found))
		return NULL;
	slot = &space->mappings[space->added++ % SR_SPACE_MAPPINGS];
	*slot = found;
	return slot;
}

void sr_mappings_init(struct sr_mappings *mappings)
{
	init_irq_work(&mappings->release, sr_mappings_release);
}

/* No walk may still be running. */
void sr_mappings_destroy(struct sr_mappings *mappings)
{
	irq_work_sync(&mappings->release);
}
