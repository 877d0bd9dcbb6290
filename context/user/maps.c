// SPDX-License-Identifier: GPL-2.0-only
#include <linux/magic.h>
#include <linux/siphash.h>
#include <linux/vmalloc.h>

#include "compat/compat.h"
#include "context/user/unwind.h"

#define SR_BCACHEFS_MAGIC 0xca451a4e

/*
 * Subvolumes share a device and repeat each other's inode numbers. There only its address
 * tells an inode apart, and that stays for as long as the reader holds the file.
 */
static u64 sr_inode_number(const struct inode *inode)
{
	unsigned long magic = inode->i_sb->s_magic;

	return magic == BTRFS_SUPER_MAGIC || magic == SR_BCACHEFS_MAGIC ?
	       (u64)inode->i_ino << 32 ^ (unsigned long)inode : inode->i_ino;
}

/* A file that is rewritten, or that gets the inode number of a deleted one, is at new places. */
static u64 sr_file_place(const struct inode *inode)
{
	static const siphash_key_t key;
	struct timespec64 written = sr_inode_mtime(inode);

	return siphash_4u64((u64)inode->i_sb->s_dev << 32 | inode->i_generation,
			    sr_inode_number(inode), timespec64_to_ns(&written), i_size_read(inode),
			    &key) & PAGE_MASK;
}

/* A JIT's, which writes to it through another mapping. As a file it would keep changing places. */
static bool sr_is_shared_memory(const struct vm_area_struct *vma)
{
	return vma->vm_flags & VM_MAYSHARE && vma->vm_file &&
	       file_inode(vma->vm_file)->i_sb->s_flags & SB_KERNMOUNT;
}

/* Fails for the kernel's other special mappings, such as the return trampoline of uprobes. */
bool sr_describe_vma(struct vm_area_struct *vma, struct sr_mapping *mapping)
{
	const u64 vdso_place = BIT_ULL(63);

	*mapping = (struct sr_mapping) {
		.start = vma->vm_start, .size = vma->vm_end - vma->vm_start, .bias = 0
	};
	if (sr_is_shared_memory(vma))
		return true;
	if (vma->vm_file)
		mapping->bias = sr_file_place(file_inode(vma->vm_file)) +
				((u64)vma->vm_pgoff << PAGE_SHIFT) - vma->vm_start;
	else if (vma->vm_start == (__force unsigned long)vma->vm_mm->context.vdso)
		mapping->bias = vdso_place - vma->vm_start;
	return mapping->bias || vma_is_anonymous(vma);
}

/* Finds the place of one of the caller's own addresses, just as a walk would. May sleep. */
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

/* Returns the time in eighths of the expiry. It wraps, which only makes a slot look newer. */
static u32 sr_maps_clock(void)
{
	return jiffies / BIT(SR_MAPS_EXPIRY_SHIFT - 3) % PAGE_SIZE;
}

/*
 * The first that is empty or has expired, or else the oldest. Nobody tells us when a process exits.
 */
static struct sr_maps_slot *sr_maps_victim(struct sr_maps *maps, u64 key, unsigned long address)
{
	u32 now = sr_maps_clock(), oldest = 0, first = hash_32(jiffies + address, 16);
	struct sr_maps_slot *victim = sr_maps_slot(maps, key, address, first % SR_MAPS_PROBES);

	for (u32 probe = 0; probe < SR_MAPS_PROBES; probe++) {
		struct sr_maps_slot *slot = sr_maps_slot(maps, key, address, probe);
		u32 age = (now - READ_ONCE(slot->start)) & ~PAGE_MASK;

		if (!READ_ONCE(slot->extent) || age > 8)
			return slot;
		if (age > oldest) {
			oldest = age;
			victim = slot;
		}
	}
	return victim;
}

/* Caches @mapping, in place of any other that @key has at @address. Any context. */
void sr_maps_store(struct sr_maps *maps, u64 key, u32 stamp, unsigned long address,
		   const struct sr_mapping *mapping)
{
	u64 extent = min_t(u64, mapping->size >> PAGE_SHIFT, U32_MAX) << 32 | stamp;
	u64 start = mapping->start | sr_maps_clock();
	struct sr_maps_slot *slot;
	struct sr_mapping old;

	slot = sr_maps_find(maps, key, address, &old, &stamp) ?: sr_maps_victim(maps, key, address);
	WRITE_ONCE(slot->start, start);
	WRITE_ONCE(slot->bias, mapping->bias);
	WRITE_ONCE(slot->extent, extent);
	WRITE_ONCE(slot->seal, key + start + mapping->bias + extent);
}

/* Looks @address up in @mm itself, and caches the answer. Fails if it is not code. Any context. */
bool sr_maps_refresh(struct sr_maps *maps, struct mm_struct *mm, const struct sr_space *space,
		     unsigned long address, struct sr_mapping *found)
{
	struct vm_area_struct *vma;
	struct sr_maps_slot *slot;
	u32 stamp;

	mmap_assert_locked(mm);
	vma = vma_lookup(mm, address);
	if (vma && vma->vm_flags & VM_EXEC && sr_describe_vma(vma, found)) {
		sr_maps_store(maps, space->key, space->stamp, address, found);
		return true;
	}
	slot = sr_maps_find(maps, space->key, address, found, &stamp);
	if (slot)
		WRITE_ONCE(slot->extent, 0);
	return false;
}

/* May be called in any context. Two calls that race add only one, which is enough. */
void sr_maps_next_generation(struct sr_maps *maps, pid_t tgid)
{
	u8 *generation = &maps->generations[(u32)tgid % SR_MAPS_GENERATIONS];

	WRITE_ONCE(*generation, READ_ONCE(*generation) + 1);
}

int sr_maps_forget(struct sr_maps *maps, pid_t pid)
{
	struct task_struct *task;

	rcu_read_lock();
	task = pid_task(find_vpid(pid), PIDTYPE_PID);
	if (task)
		sr_maps_next_generation(maps, task->tgid);
	rcu_read_unlock();
	return task ? 0 : -ESRCH;
}

/* @slots is a power of two. */
size_t sr_maps_size(u32 slots)
{
	return PAGE_ALIGN(sizeof(struct sr_maps) + slots * sizeof(struct sr_maps_slot));
}

/* The caller frees it with vfree(). */
struct sr_maps *sr_maps_create(u32 slots)
{
	struct sr_maps *maps = vzalloc(sr_maps_size(slots));

	if (maps)
		maps->mask = slots - 1;
	return maps;
}
