/* SPDX-License-Identifier: GPL-2.0-only */
/* The registers and the memory of a user task on x86-64. Through context/user/uaccess.h. */
#include <asm/syscall.h>

/*
 * The bits that a user address may have. Masked with them, not even speculation leaves user space.
 */
#define SR_USER_BITS (TASK_SIZE_MAX | ~PAGE_MASK)

#define sr_is_native(regs)		((u16)(regs)->cs == __USER_CS)
#define sr_user_bx(regs)		((regs)->bx)
#define sr_user_di(regs)		((regs)->di)
#define sr_saved_thread_pointer(task)	((task)->thread.fsbase)
#define sr_thread_pointer()		sr_saved_thread_pointer(current)
#define sr_mm_id(mm)			((mm)->context.ctx_id)
#define sr_user_open()			__uaccess_begin()
#define sr_user_shut()			__uaccess_end()
#define sr_read_user(to, from, size)	copy_from_user_nmi(to, from, size)

static inline bool sr_follows_syscall(unsigned long ip)
{
	u8 code[2];

	return !sr_read_user(code, (const void __user *)ip - sizeof(code), sizeof(code)) &&
	       code[0] == 0x0f && code[1] == 0x05;
}

/*
 * In a system call, ip is a return address unless an exec, a restart or a signal has moved it.
 * SYSCALL leaves a copy in cx, but not under FRED, where only the code can tell. A call that has
 * returned 0 may be a new thread's, which never made it.
 */
static __always_inline bool sr_user_ip_is_exact(struct pt_regs *regs)
{
	return syscall_get_nr(current, regs) < 0 || !regs->ax ||
	       (regs->cx != regs->ip && !sr_follows_syscall(regs->ip));
}

/* The bits around these hold the PCID, memory encryption and address masking. */
#define SR_CR3_TABLES GENMASK(45, 12)

static __always_inline u64 sr_loaded_page_tables(void)
{
	return __read_cr3() & SR_CR3_TABLES;
}

/* It stands for nmi_uaccess_okay(), which is not exported. */
static __always_inline bool sr_page_tables_are_loaded(void)
{
	return !((__read_cr3() + PAGE_OFFSET - (unsigned long)current->mm->pgd) & SR_CR3_TABLES);
}

#define SR_OPERAND(name)%[name]
#define SR_ZERO_ON_FAULT _ASM_EXTABLE_TYPE_REG(1b, 2b, EX_TYPE_ZERO_REG, SR_OPERAND(word))

/*
 * Between sr_user_open() and sr_user_shut(). A fault gives 0. unsafe_get_user() would double its
 * cost.
 */
static __always_inline unsigned long sr_load_user(unsigned long address)
{
	unsigned long word;

	asm volatile("1:	movq %1, %0\n"
		     "2:\n"
		     SR_ZERO_ON_FAULT
		     : [word] "=r" (word) : "m" (*(const unsigned long *)address));
	return word;
}

#define SR_CHECK(index, jump)							\
	"	mov " #index "*16(%[at]), %[address]\n"				\
	"1:	mov (%[address]), %[word]\n"					\
	"	cmp " #index "*16+8(%[at]), %[word]\n"				\
	"	" jump "\n"							\
	_ASM_EXTABLE(1b, 3f)

/* It goes on until one fails or faults. All but the one at @end were masked into user space. */
static __always_inline bool sr_checks_hold(const struct sr_check *at, const struct sr_check *end)
{
	unsigned long address, word;

	static_assert(sizeof(*at) == 16);
	__uaccess_begin();
	asm volatile("2:	add $64, %[at]\n"
		     SR_CHECK(-4, "jne 3f") SR_CHECK(-3, "jne 3f")
		     SR_CHECK(-2, "jne 3f") SR_CHECK(-1, "je 2b")
		     "3:\n"
		     : [at] "+&r" (at), [address] "=&r" (address), [word] "=&r" (word)
		     : : "cc", "memory");
	__uaccess_end();
	return (long)address < 0;
}

/* Returns which of them it has. */
static inline u32 sr_copy_registers(u64 to[SR_REGS], const struct pt_regs *regs)
{
	const u64 values[SR_REGS] = {
		regs->ax, regs->dx, regs->cx, regs->bx, regs->si, regs->di, regs->bp, regs->sp,
		regs->r8,
		regs->r9, regs->r10, regs->r11, regs->r12, regs->r13, regs->r14, regs->r15,
		regs->ip,
	};

	memcpy(to, values, sizeof(values));
	return GENMASK(SR_REGS - 1, 0);
}
