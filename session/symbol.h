/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef SR_SESSION_SYMBOL_H
#define SR_SESSION_SYMBOL_H

#include <linux/atomic.h>
#include <linux/module.h>

#include "abi/dump.h"

/* With no session, nobody will ask after code that goes. */
extern atomic_t sr_session_count;

int sr_symbol_find(struct sr_symbol *symbol);
void sr_find_build_id(const struct module *mod, u8 id[SR_BUILD_ID_SIZE]);
void sr_symbol_tell_anchor(struct sr_anchor *anchor);
int sr_symbol_init(void);
void sr_symbol_exit(void);

#endif
