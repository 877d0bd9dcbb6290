// SPDX-License-Identifier: GPL-2.0-only
#include <linux/pagemap.h>

#include "context/user/copy-in.h"
#include "context/user/uaccess.h"

/* User memory is read in blocks of this size, and so aligned. */
#define SR_USER_BLOCK 64

/*
 * A reference could turn out to be the last, and freeing takes locks. So the page may go meanwhile,
 * and what was read counts only if the file still has it afterwards.
 */
static bool sr_read_cached(u64 *block, struct address_space *mapping, pgoff_t index, u32 offset)
{
	struct folio *folio = xa_load(&mapping->i_pages, index);
	unsigned long within, pfn;

	if (!folio || xa_is_value(folio) || !test_bit(PG_uptodate, (unsigned long *)&folio->flags))
		return false;
	/* Pairs with the barrier in folio_mark_uptodate(). */
	smp_rmb();
	within = index - READ_ONCE(folio->index);
	pfn = folio_pfn(folio) + within;
	if (within >= PMD_SIZE / PAGE_SIZE || !pfn_valid(pfn) || PageHWPoison(pfn_to_page(pfn)) ||
	    copy_from_kernel_nofault(block, __va(PFN_PHYS(pfn)) + offset, SR_USER_BLOCK))
		return false;
	/* Read the data before looking again. Pairs with the unlock that follows a removal. */
	smp_rmb();
	return xa_load(&mapping->i_pages, index) == folio;
}

/* A constant is often the first thing used in its page, which only the page cache has so far. */
static noinline bool sr_read_untouched(u64 *block, unsigned long address)
{
	struct mm_struct *mm = current->mm;
	struct vm_area_struct *vma;
	bool has_read;

	if (irqs_disabled() || !down_read_trylock(&mm->mmap_lock))
		return false;
	vma = vma_lookup(mm, address);
	/* With an anon_vma, the process may have a copy of its own in swap. */
	has_read = vma && vma->vm_file && vma->vm_flags & VM_READ && !vma->anon_vma &&
		   vma->vm_ops && vma->vm_ops->map_pages &&
		   sr_read_cached(block, vma->vm_file->f_mapping,
				  vma->vm_pgoff + PFN_DOWN(address - vma->vm_start),
				  offset_in_page(address));
	up_read(&mm->mmap_lock);
	return has_read;
}

/**
 * sr_copy_in() - copies from user memory
 * @to: is left in any state on failure
 * @address: any
 * @size: the most to copy
 * @how: SR_COPY_*
 *
 * Context: any, inside the guard.
 * Return: how many bytes it has copied, or -EFAULT.
 */
int sr_copy_in(void *to, unsigned long address, u32 size, u32 how)
{
	u64 block[SR_USER_BLOCK / sizeof(u64)];
	u32 length = 0, piece, found;

	if (address < PAGE_SIZE || address >= TASK_SIZE_MAX || !current->mm || !sr_walk_begin())
		return -EFAULT;
	do {
		u32 skipped = (address + length) % SR_USER_BLOCK;
		unsigned long start = address + length - skipped;

		if (!sr_read_stack(block, start, sizeof(block)) &&
		    !(how & SR_COPY_IN_SYSCALL && sr_read_untouched(block, start))) {
			sr_walker_leave();
			return -EFAULT;
		}
		piece = min(SR_USER_BLOCK - skipped, size - length);
		found = how & SR_COPY_STRING ? strnlen((char *)block + skipped, piece) : piece;
		memcpy(to + length, (const char *)block + skipped, found);
		length += found;
	} while (found == piece && length < size);
	sr_walker_leave();
	return length;
}
