// SPDX-License-Identifier: GPL-2.0-only
#include <linux/kallsyms.h>
#include <linux/slab.h>

#include "session/session.h"

/*
 * Fills in @symbol from its address. Of the kernel's ways to ask, only the one
 * that answers in text is exported: "name+0xoffset/0xlength [module]".
 */
int sr_symbol_find(struct sr_symbol *symbol)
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
	if (rest && sscanf(strsep(&rest, "["), "%llx/%llx", &offset, &symbol->length) == 2) {
		symbol->start = symbol->address - offset;
		if (rest)
			strscpy(symbol->module, strsep(&rest, "]"), sizeof(symbol->module));
		err = 0;
	}
	kfree(text);
	return err;
}
