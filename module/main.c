// SPDX-License-Identifier: GPL-2.0-only
#include <linux/module.h>

#include "abi/version.h"
#include "context/kernel/unwind.h"
#include "context/user/hidden.h"
#include "history/history.h"
#include "module/file.h"
#include "session/modules.h"
#include "sources/native/native.h"
#include "sources/sources.h"

static bool replay = true;
module_param(replay, bool, 0444);
MODULE_PARM_DESC(replay, "Unwind by learnt rules; 0 uses the kernel's own, slower unwinder");

static int sr_unwind_init(void)
{
	sr_hidden_init();
	return sr_kernel_init(replay);
}

/* The parts come up in this order, and go in reverse. */
static const struct {
	int (*init)(void);
	void (*exit)(void);
} sr_parts[] = {
	{ .init = sr_unwind_init,	.exit = sr_kernel_exit },
	{ .init = sr_symbol_init,	.exit = sr_symbol_exit },
	{ .init = sr_native_init,	.exit = sr_scratch_exit },
	{ .init = sr_modules_init,	.exit = sr_modules_exit },
	{ .init = sr_functions_init,	.exit = sr_functions_exit },
	{ .init = sr_driver_init,	.exit = sr_driver_exit },
	{ .init = sr_hotplug_init,	.exit = sr_hotplug_exit },
	{ .init = sr_reclaim_init,	.exit = sr_reclaim_exit },
	{ .init = sr_anchor_init,	.exit = sr_anchor_exit },
	{ .init = sr_panic_init,	.exit = sr_panic_exit },
	{ .init = sr_boot_init,		.exit = sr_boot_exit },
	{ .init = sr_device_init,	.exit = sr_device_exit },
};

static void sr_exit_parts(size_t count)
{
	while (count--)
		sr_parts[count].exit();
}

static int __init sr_init(void)
{
	sr_names_init(&sr_named_ops, &sr_text_ops);
	for (size_t i = 0; i < ARRAY_SIZE(sr_parts); i++) {
		int err = sr_parts[i].init();

		if (err) {
			sr_exit_parts(i);
			return err;
		}
	}
	return 0;
}

static void __exit sr_exit(void)
{
	sr_exit_parts(ARRAY_SIZE(sr_parts));
}

module_init(sr_init);
module_exit(sr_exit);
MODULE_DESCRIPTION("Kernel and user callstacks on any tracepoint");
MODULE_VERSION(STACKRING_VERSION);
MODULE_LICENSE("GPL");
