# SPDX-License-Identifier: GPL-2.0-only
# What this kernel has, going by its headers. Its version would not tell, since distributions
# backport. Included by Kbuild; compat.h uses the answers.

# sr_has FEATURE,HEADER,WORD: defines SR_HAVE_FEATURE if the header has that word.
sr_has = $(shell grep -qsw -e '$3' $(srctree)/$2 && echo -DSR_HAVE_$1)

sr_features := \
	$(call sr_has,VM_FLAGS_SET,include/linux/mm.h,vm_flags_set) \
	$(call sr_has,MODULE_MEMORY,include/linux/module.h,struct module_memory) \
	$(call sr_has,INODE_GET_MTIME,include/linux/fs.h,inode_get_mtime) \
	$(call sr_has,I_MTIME_SEC,include/linux/fs.h,i_mtime_sec;) \
	$(call sr_has,HIDDEN_I_MTIME,include/linux/fs.h,__i_mtime;) \
	$(call sr_has,HRTIMER_SETUP,include/linux/hrtimer.h,void hrtimer_setup) \
	$(call sr_has,HRTIMER_BASES,include/linux/hrtimer_bases.h,hrtimer_callback_running) \
	$(call sr_has,SYSTEM_DFL_WQ,include/linux/workqueue.h,system_dfl_wq) \
	$(call sr_has,SHRINKER_ALLOC,include/linux/shrinker.h,shrinker_alloc) \
	$(call sr_has,FPROBE_RET_IP,include/linux/fprobe.h,ret_ip) \
	$(call sr_has,FPROBE_POOL,include/linux/fprobe.h,nr_maxactive;) \
	$(call sr_has,RETHOOK_OBJPOOL,include/linux/rethook.h,struct objpool_head) \
	$(call sr_has,FIXED_PERCPU_DATA,arch/x86/include/asm/processor.h,struct fixed_percpu_data) \
	$(call sr_has,PCPU_HOT,arch/x86/include/asm/current.h,pcpu_hot) \
	$(call sr_has,STRIP_USER_PAC,arch/arm64/include/asm/compiler.h,ptrauth_strip_user_insn_pac)
