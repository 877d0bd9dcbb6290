// SPDX-License-Identifier: GPL-2.0-only
/*
 * Names for kernel addresses. An event is named some time after it fired, when its
 * code may have gone, so the functions and variables of modules and of their
 * init text are kept here as they go.
 */
#include <linux/kallsyms.h>
#include <linux/module.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "compat/compat.h"
#include "session/symbol.h"

#define SR_GONE_CODE_MAX	SZ_8M
#define SR_NT_GNU_BUILD_ID	3

/* Each follows its node, in whole pages, since a dump must have it. */
#define sr_gone_text(node)	((struct sr_gone_text *)((struct list_head *)(node) + 1))
#define sr_gone_size(text)	PAGE_ALIGN(sizeof(struct list_head) + (text)->size)

atomic_t sr_session_count;

static DEFINE_MUTEX(sr_gone_code_lock);
static LIST_HEAD(sr_gone_code);		/* oldest first */
static size_t sr_gone_code_size;
static u64 sr_forgotten_until;		/* code that went before then may have no names here */

/* The kernel exports only one way to ask, which prints "name+0xoffset/0xlength [module]". */
static int sr_symbol_find_live(struct sr_symbol *symbol)
{
	char *text = kmalloc(KSYM_SYMBOL_LEN, GFP_KERNEL), *rest = text;
	int err = -ENOENT;
	u64 offset;

	if (!text)
		return -ENOMEM;
	/* It reads a module's name with nothing else to hold the module. */
	preempt_disable();
	sprint_symbol(text, symbol->address);
	preempt_enable();

	strscpy_pad(symbol->name, strsep(&rest, "+"), sizeof(symbol->name));
	memset(symbol->module, 0, sizeof(symbol->module));
	/*
	 * Without CONFIG_KALLSYMS_ALL, a module's variable is given as its last function, and far
	 * past the end.
	 */
	if (rest && sscanf(strsep(&rest, "["), "%llx/%llx", &offset, &symbol->length) == 2 &&
	    offset < symbol->length) {
		symbol->start = symbol->address - offset;
		if (rest)
			strscpy(symbol->module, strsep(&rest, "]"), sizeof(symbol->module));
		err = 0;
	}
	kfree(text);
	return err;
}

static bool sr_gone_text_find(const struct sr_gone_text *gone, struct sr_symbol *symbol)
{
	for (u32 i = 0; i < gone->count; i++) {
		if (symbol->address - gone->functions[i].start >= gone->functions[i].length)
			continue;
		symbol->start = gone->functions[i].start;
		symbol->length = gone->functions[i].length;
		symbol->until = gone->until;
		strscpy_pad(symbol->name, (const char *)gone + gone->functions[i].name,
			    sizeof(symbol->name));
		strscpy_pad(symbol->module, gone->module, sizeof(symbol->module));
		memcpy(symbol->build_id, gone->build_id, sizeof(symbol->build_id));
		return true;
	}
	return false;
}

/* Such a name has no module, though it is none of the kernel's own. */
static bool sr_is_bpf_code(const char *name)
{
	size_t prefix = str_has_prefix(name, "bpf_prog_") ?:
			str_has_prefix(name, "bpf_trampoline_");

	return str_has_prefix(name, "bpf__") ||
	       (prefix && strspn(name + prefix, "0123456789abcdef") >= 8);
}

/* Fills in @symbol from its address and time. */
int sr_symbol_find(struct sr_symbol *symbol)
{
	const struct list_head *node;
	u64 now = ktime_get_ns();
	/* This first: names are kept before their code goes, so one of the two looks finds it. */
	int err = sr_symbol_find_live(symbol);

	memset(symbol->build_id, 0, sizeof(symbol->build_id));
	symbol->reserved = 0;
	/*
	 * Modules, JIT code and trampolines all take turns at the same addresses. The kernel stays.
	 */
	symbol->until = !err && !*symbol->module && !sr_is_bpf_code(symbol->name) ? U64_MAX : now;
	if (!symbol->time || symbol->until == U64_MAX)
		return err;

	mutex_lock(&sr_gone_code_lock);
	list_for_each(node, &sr_gone_code) {
		if (sr_gone_text(node)->until >= symbol->time &&
		    sr_gone_text_find(sr_gone_text(node), symbol)) {
			err = 0;
			break;
		}
	}
	/* No name is better than that of whatever came next. */
	if (symbol->time <= sr_forgotten_until)
		err = -ENOENT;
	mutex_unlock(&sr_gone_code_lock);
	return err;
}

/* Adds @node, or notes that one is missing. Drops the oldest until @limit bytes are left. */
static void sr_gone_code_keep(struct list_head *node, size_t limit)
{
	mutex_lock(&sr_gone_code_lock);
	if (node) {
		list_add_tail(node, &sr_gone_code);
		sr_gone_code_size += sr_gone_size(sr_gone_text(node));
	} else {
		sr_forgotten_until = ktime_get_ns();
	}
	while (sr_gone_code_size > limit) {
		node = sr_gone_code.next;
		sr_forgotten_until = max(sr_forgotten_until, sr_gone_text(node)->until);
		sr_gone_code_size -= sr_gone_size(sr_gone_text(node));
		list_del(node);
		vfree(node);
	}
	mutex_unlock(&sr_gone_code_lock);
}

static bool sr_is_going(const struct module *mod, unsigned long state, const Elf_Sym *symbol)
{
	return (ELF_ST_TYPE(symbol->st_info) == STT_FUNC ||
		ELF_ST_TYPE(symbol->st_info) == STT_OBJECT) &&
	       (state == MODULE_STATE_GOING || within_module_init(symbol->st_value, mod));
}

/*
 * Only the loader knows where a module's note is, so this searches its constants. KASAN's red zones
 * lie between those.
 */
__no_sanitize_address noinline void sr_find_build_id(const struct module *mod,
						     u8 id[SR_BUILD_ID_SIZE])
{
	const struct {
		struct elf_note head;
		__le32 name;
		u8 id[SR_BUILD_ID_SIZE];
	} *note;

	for (size_t at = 0; at + sizeof(*note) <= mod->sr_constants_size;
	     at += __alignof__(*note)) {
		note = mod->sr_constants + at;
		if (note->head.n_namesz == sizeof(note->name) && note->head.n_descsz ==
		    SR_BUILD_ID_SIZE && note->head.n_type == SR_NT_GNU_BUILD_ID &&
		    note->name == cpu_to_le32('G' | 'N' << 8 | 'U' << 16)) {
			memcpy(id, note->id, SR_BUILD_ID_SIZE);
			return;
		}
	}
}

/* A module that goes live is about to lose its init text. */
static int sr_keep_names(struct notifier_block *block, unsigned long state, void *data)
{
	const struct module *mod = data;
	/* Only the loader, which is calling us, changes this. */
	const struct mod_kallsyms *symbols = rcu_dereference_protected(mod->kallsyms, true);
	size_t names = 0, at;
	struct sr_gone_text *gone;
	struct list_head *node;
	u32 count = 0;

	if ((state != MODULE_STATE_LIVE && state != MODULE_STATE_GOING) ||
	    !atomic_read(&sr_session_count))
		return NOTIFY_DONE;

	for (u32 i = 0; i < symbols->num_symtab; i++) {
		if (sr_is_going(mod, state, &symbols->symtab[i])) {
			names += strlen(symbols->strtab + symbols->symtab[i].st_name) + 1;
			count++;
		}
	}
	if (!count)
		return NOTIFY_DONE;
	at = struct_size(gone, functions, count);
	node = __vmalloc(sizeof(*node) + at + names, GFP_KERNEL | __GFP_ZERO | __GFP_NOWARN);
	if (!node) {
		sr_gone_code_keep(NULL, SR_GONE_CODE_MAX);
		return NOTIFY_DONE;
	}

	gone = sr_gone_text(node);
	gone->until = ktime_get_ns();
	gone->size = at + names;
	strscpy(gone->module, mod->name, sizeof(gone->module));
	sr_find_build_id(mod, gone->build_id);
	for (u32 i = 0; i < symbols->num_symtab; i++) {
		const Elf_Sym *symbol = &symbols->symtab[i];

		if (!sr_is_going(mod, state, symbol))
			continue;
		gone->functions[gone->count].start = symbol->st_value;
		gone->functions[gone->count].length = symbol->st_size;
		gone->functions[gone->count++].name = at;
		at += strscpy((char *)gone + at, symbols->strtab + symbol->st_name,
			      gone->size - at) + 1;
	}
	sr_gone_code_keep(node, SR_GONE_CODE_MAX);
	return NOTIFY_OK;
}

static struct notifier_block sr_symbol_notifier = { .notifier_call = sr_keep_names };

void sr_symbol_tell_anchor(struct sr_anchor *anchor)
{
	anchor->gone_code = (unsigned long)&sr_gone_code;
	anchor->forgotten_until = (unsigned long)&sr_forgotten_until;
}

int sr_symbol_init(void)
{
	return register_module_notifier(&sr_symbol_notifier);
}

void sr_symbol_exit(void)
{
	unregister_module_notifier(&sr_symbol_notifier);
	sr_gone_code_keep(NULL, 0);
}
