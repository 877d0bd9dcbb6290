// SPDX-License-Identifier: GPL-2.0-only
/* The page by which "stackring recover" finds the histories in a memory dump. */
#include <linux/elf.h>
#include <linux/fs.h>
#include <linux/fs_struct.h>
#include <linux/io.h>
#include <linux/kexec.h>
#include <linux/module.h>
#include <linux/mount.h>
#include <linux/sched/task.h>
#include <linux/utsname.h>

#include "history/drain.h"

#define SR_ANCHOR_ORDER	get_order(SR_ANCHOR_ALIGN)

static DEFINE_MUTEX(sr_anchor_lock);
static struct sr_anchor *sr_anchor;

static const u32 sr_offsets[SR_MEMBERS] = {
	[SR_HISTORY_ANCHOR] = offsetof(struct sr_history, anchor),
	[SR_HISTORY_NAME] = offsetof(struct sr_history, name),
	[SR_HISTORY_INFO] = offsetof(struct sr_history, info),
	[SR_HISTORY_STORE] = offsetof(struct sr_history, store),
	[SR_HISTORY_JOURNAL] = offsetof(struct sr_history, journal),
	[SR_HISTORY_JOURNAL_PUSH] = offsetof(struct sr_history, journal_push.index),
	[SR_HISTORY_JOURNAL_TIME] = offsetof(struct sr_history, journal_time),
	[SR_HISTORY_NOTES] = offsetof(struct sr_history, notes),
	[SR_HISTORY_NAMESPACED] = offsetof(struct sr_history, namespaced),
	[SR_HISTORY_CPUS] = offsetof(struct sr_history, drains),

	[SR_STORE_EPOCH] = offsetof(struct sr_store, epoch),
	[SR_STORE_FLOOR] = offsetof(struct sr_store, floor),
	[SR_STORE_HEAD] = offsetof(struct sr_store, head),
	[SR_STORE_TAIL] = offsetof(struct sr_store, tail),
	[SR_STORE_BLOCKS] = offsetof(struct sr_store, blocks),
	[SR_STORE_SLOTS] = offsetof(struct sr_store, slots),
	[SR_STORE_EPOCHS] = offsetof(struct sr_store, epochs),
	[SR_STORE_FROZEN] = offsetof(struct sr_store, frozen),
	[SR_STORE_FROZEN_TIME] = offsetof(struct sr_store, frozen_time),

	[SR_CPU_RING] = offsetof(struct sr_drain, header),
	[SR_CPU_POSITION] = offsetof(struct sr_drain, reader.position),
	[SR_CPU_STAGE] = offsetof(struct sr_drain, stage),
	[SR_CPU_STAGE_FIRST] = offsetof(struct sr_drain, first),
	[SR_CPU_STAGE_END] = offsetof(struct sr_drain, end),
	[SR_CPU_PUSH_INDEX] = offsetof(struct sr_drain, push.index),
	[SR_CPU_PUSH_SIZE] = offsetof(struct sr_drain, push.size),
	[SR_CPU_LOST] = offsetof(struct sr_drain, trails[0].lost),
	[SR_CPU_UNTOLD] = offsetof(struct sr_drain, trails[0].untold),
	[SR_CPU_BROKEN] = offsetof(struct sr_drain, trails[0].broken),
	[SR_CPU_BROKEN_EPOCH] = offsetof(struct sr_drain, trails[0].epoch),
	[SR_CPU_TRAIL_SIZE] = sizeof(struct sr_trail),

	[SR_MODULE_LIST] = offsetof(struct module, list),
	[SR_MODULE_NAME] = offsetof(struct module, name),
	[SR_MODULE_SELF] = offsetof(struct module, mkobj.mod),
	[SR_MODULE_SYMBOLS] = offsetof(struct module, kallsyms),
	[SR_SYMBOLS_TABLE] = offsetof(struct mod_kallsyms, symtab),
	[SR_SYMBOLS_COUNT] = offsetof(struct mod_kallsyms, num_symtab),
	[SR_SYMBOLS_NAMES] = offsetof(struct mod_kallsyms, strtab),

	[SR_TASK_LIST] = offsetof(struct task_struct, tasks),
	[SR_TASK_PID] = offsetof(struct task_struct, tgid),
	[SR_TASK_STARTED] = offsetof(struct task_struct, start_time),
	[SR_TASK_COMM] = offsetof(struct task_struct, comm),
	[SR_TASK_MM] = offsetof(struct task_struct, mm),
	[SR_TASK_FS] = offsetof(struct task_struct, fs),
	[SR_FS_ROOT] = offsetof(struct fs_struct, root),
	[SR_MM_TREE] = offsetof(struct mm_struct, mm_mt.ma_root),
	[SR_MM_VDSO] = offsetof(struct mm_struct, context.vdso),
	[SR_VMA_START] = offsetof(struct vm_area_struct, vm_start),
	[SR_VMA_END] = offsetof(struct vm_area_struct, vm_end),
	[SR_VMA_MM] = offsetof(struct vm_area_struct, vm_mm),
	[SR_VMA_FLAGS] = offsetof(struct vm_area_struct, vm_flags),
	[SR_VMA_PAGE] = offsetof(struct vm_area_struct, vm_pgoff),
	[SR_VMA_FILE] = offsetof(struct vm_area_struct, vm_file),
	[SR_FILE_MOUNT] = offsetof(struct file, f_path.mnt),
	[SR_FILE_DENTRY] = offsetof(struct file, f_path.dentry),
	[SR_FILE_INODE] = offsetof(struct file, f_inode),
	[SR_INODE_SIZE] = offsetof(struct inode, i_size),
	[SR_INODE_MTIME] = offsetof(struct inode, sr_i_mtime),
	[SR_DENTRY_PARENT] = offsetof(struct dentry, d_parent),
	[SR_DENTRY_NAME] = offsetof(struct dentry, d_name.name),
	[SR_MOUNT_ROOT] = offsetof(struct vfsmount, mnt_root),

	[SR_MODULE_CONSTANTS] = offsetof(struct module, sr_constants),
	[SR_MODULE_CONSTANTS_SIZE] = offsetof(struct module, sr_constants_size),

	[SR_CPU_LEVELS] = offsetof(struct sr_drain, cpu),
	[SR_LEVEL_SIZE] = sizeof(struct sr_level),
	[SR_LEVEL_TOTALS] = offsetof(struct sr_cpu, levels[0].totals.arena),
	[SR_LEVEL_TOTALS_WORDS] = offsetof(struct sr_cpu, levels[0].totals.used),
	[SR_LEVEL_GENERATION] = offsetof(struct sr_cpu, levels[0].totals.generation),
	[SR_LEVEL_EPOCH] = offsetof(struct sr_cpu, levels[0].writer.epoch),
	[SR_LEVEL_TIME] = offsetof(struct sr_cpu, levels[0].context.walk.time),
};

#ifdef CONFIG_X86_64
/*
 * The kernel's own top table is not exported. Every process has its entries, and those never
 * change.
 */
static void sr_anchor_map_kernel(struct sr_anchor *anchor)
{
	pgd_t *copy = (void *)anchor + PAGE_SIZE;

	preempt_disable();
	memcpy(copy + PTRS_PER_PGD / 2, (pgd_t *)__va(read_cr3_pa()) + PTRS_PER_PGD / 2,
	       PAGE_SIZE / 2);
	preempt_enable();
	anchor->page_table = virt_to_phys(copy);
	anchor->address_bits = pgtable_l5_enabled() ? 57 : 48;
}
#else
static void sr_anchor_map_kernel(struct sr_anchor *anchor)
{
	anchor->page_table = read_sysreg(ttbr1_el1) & GENMASK_ULL(47, 1);
	anchor->address_bits = vabits_actual;
}
#endif

static void sr_anchor_replace(const struct sr_history *old, const struct sr_history *new)
{
	mutex_lock(&sr_anchor_lock);
	for (u32 i = 0; i < SR_NAMES_MAX; i++) {
		if (sr_anchor->histories[i] == (unsigned long)old) {
			sr_anchor->histories[i] = (unsigned long)new;
			break;
		}
	}
	sr_anchor->booted = ktime_get_real_ns() - ktime_get_ns();
	strscpy(sr_anchor->host, init_utsname()->nodename, sizeof(sr_anchor->host));
	mutex_unlock(&sr_anchor_lock);
}

/* While it has its name, so that there is room. */
void sr_anchor_add(struct sr_history *history)
{
	strscpy(history->name, history->session->name, sizeof(history->name));
	history->namespaced = !!history->session->pid_ns;
	history->anchor = sr_anchor->physical;
	sr_anchor_replace(NULL, history);
}

void sr_anchor_remove(struct sr_history *history)
{
	sr_anchor_replace(history, NULL);
	history->anchor = 0;
}

int sr_anchor_init(void)
{
	BUILD_BUG_ON(ARRAY_SIZE(sr_offsets) > ARRAY_SIZE(sr_anchor->offsets));
	sr_anchor = (void *)__get_free_pages(GFP_KERNEL | __GFP_ZERO, SR_ANCHOR_ORDER);
	if (!sr_anchor)
		return -ENOMEM;
	sr_anchor->physical = virt_to_phys(sr_anchor);
	sr_anchor->version = SR_ANCHOR_VERSION;
	sr_anchor->members = SR_MEMBERS;
	sr_anchor->loaded = ktime_get_real_ns();
	sr_anchor->page_shift = PAGE_SHIFT;
	sr_anchor->machine = ELF_ARCH;
	sr_anchor->vmcoreinfo = sr_vmcoreinfo();
	sr_anchor->module = (unsigned long)THIS_MODULE;
	sr_anchor->tasks = (unsigned long)&init_task;
	sr_symbol_tell_anchor(sr_anchor);
	sr_anchor_map_kernel(sr_anchor);
	strscpy(sr_anchor->release, init_utsname()->release, sizeof(sr_anchor->release));
	memcpy(sr_anchor->offsets, sr_offsets, sizeof(sr_offsets));
	memcpy(sr_anchor->magic, SR_ANCHOR_MAGIC, sizeof(sr_anchor->magic));
	return 0;
}

void sr_anchor_exit(void)
{
	memzero_explicit(sr_anchor, sizeof(*sr_anchor));
	free_pages((unsigned long)sr_anchor, SR_ANCHOR_ORDER);
}
