/* SPDX-License-Identifier: GPL-2.0-only */
/* The registers and the memory of a user task on arm64. Through context/user/uaccess.h. */
#include <asm/pointer_auth.h>

#include "compat/compat.h"

/*
 * The bits that a user address may have. Masked with them, not even speculation leaves user space.
 */
#define SR_USER_BITS (TASK_SIZE_64 - 1)

#define sr_is_native(regs) \
	(((regs)->pstate & (PSR_MODE32_BIT | PSR_MODE_MASK)) == PSR_MODE_EL0t)
#define sr_user_bx(regs)	((void)(regs), 0)
#define sr_user_di(regs)	sr_strip_pac(sr_link_register(regs))
#define sr_saved_thread_pointer(task) ((task)->thread.uw.tp_value)
/* A process sets it without the kernel, which saves it only at the next switch. */
#define sr_thread_pointer()	((unsigned long)read_sysreg(tpidr_el0))
/* An ASID and its generation. One that changes, when they run out, only costs look-ups. */
#define sr_mm_id(mm)		((u64)atomic64_read(&(mm)->context.id))
#define sr_user_open()		uaccess_ttbr0_enable()
#define sr_user_shut()		uaccess_ttbr0_disable()
/* Without the check of the buffer's size, which can take vmalloc's lock. */
#define sr_read_user(to, from, size) (!access_ok(from, size) || raw_copy_from_user(to, from, size))

/* An exec leaves a system call with x0 at 0, and so does a new thread, which never made it. */
static __always_inline bool sr_user_ip_is_exact(struct pt_regs *regs)
{
	return !in_syscall(regs) || !regs->regs[0];
}

/*
 * Software PAN loads the current task's own for each access. A top table may be as small as 64
 * bytes.
 */
static __always_inline bool sr_page_tables_are_loaded(void)
{
	return system_uses_ttbr0_pan() ||
	       !((read_sysreg(ttbr0_el1) ^ virt_to_phys(current->mm->pgd)) & GENMASK_ULL(47, 6));
}

static __always_inline u64 sr_loaded_page_tables(void)
{
	return system_uses_ttbr0_pan() ? (u64)current->mm->pgd :
	       read_sysreg(ttbr0_el1) & GENMASK_ULL(47, 6);
}

/* Between sr_user_open() and sr_user_shut(). A fault gives 0. */
static __always_inline unsigned long sr_load_user(unsigned long address)
{
	unsigned long word = 0;

	asm volatile("1:	ldtr %0, [%1]\n"
		     "2:\n"
		     _ASM_EXTABLE_UACCESS(1b, 2b)
		     : "+r" (word) : "r" (address));
	return word;
}

/* The addresses are ours, and were masked into user space. */
static __always_inline bool sr_checks_hold(const struct sr_check *at, const struct sr_check *end)
{
	sr_user_open();
	while (at != end && sr_load_user(at->address) == at->value)
		at++;
	sr_user_shut();
	return at == end;
}

/* Returns which of them it has. */
static inline u32 sr_copy_registers(u64 to[SR_REGS], struct pt_regs *regs)
{
	to[SR_REG_IP] = regs->pc;
	to[SR_REG_SP] = regs->sp;
	to[SR_REG_BP] = frame_pointer(regs);
	to[SR_REG_DI] = sr_user_di(regs);
	return BIT(SR_REG_IP) | BIT(SR_REG_SP) | BIT(SR_REG_BP) | BIT(SR_REG_DI);
}
