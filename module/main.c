// SPDX-License-Identifier: GPL-2.0-only
#include <linux/module.h>

#include "abi/version.h"
#include "history/history.h"
#include "module/file.h"
#include "session/source.h"

static bool replay = true;
module_param(replay, bool, 0444);
MODULE_PARM_DESC(replay, "Unwind by learnt rules; 0 uses the kernel's own, slower unwinder");

static int __init sr_init(void)
{
	int err;

	sr_names_init(&sr_named_ops);
	err = sr_kernel_init(replay);
	if (err)
		return err;
	err = sr_symbol_init();
	if (err)
		goto out_kernel;
	err = sr_source_init();
	if (err)
		goto out_symbol;
	err = sr_driver_init();
	if (err)
		goto out_source;
	err = sr_hotplug_init();
	if (err)
		goto out_driver;
	err = sr_reclaim_init();
	if (err)
		goto out_hotplug;
	err = sr_anchor_init();
	if (err)
		goto out_reclaim;
	err = sr_panic_init();
	if (err)
		goto out_anchor;
	err = sr_boot_init();
	if (err)
		goto out_panic;
	err = sr_device_init();
	if (err)
		goto out_boot;
	return 0;

out_boot:
	sr_boot_exit();
out_panic:
	sr_panic_exit();
out_anchor:
	sr_anchor_exit();
out_reclaim:
	sr_reclaim_exit();
out_hotplug:
	sr_hotplug_exit();
out_driver:
	sr_driver_exit();
out_source:
	sr_source_exit();
out_symbol:
	sr_symbol_exit();
out_kernel:
	sr_kernel_exit();
	return err;
}

static void __exit sr_exit(void)
{
	sr_device_exit();
	sr_boot_exit();
	sr_panic_exit();
	sr_anchor_exit();
	sr_reclaim_exit();
	sr_hotplug_exit();
	sr_driver_exit();
	sr_source_exit();
	sr_symbol_exit();
	sr_kernel_exit();
}

module_init(sr_init);
module_exit(sr_exit);
MODULE_DESCRIPTION("Kernel and user callstacks on any tracepoint");
MODULE_VERSION(STACKRING_VERSION);
MODULE_LICENSE("GPL");
