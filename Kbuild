# SPDX-License-Identifier: GPL-2.0-only
obj-m := stackring.o $(if $(wildcard $(src)/examples/Kbuild),examples/)

stackring-y := compat/requirements.o
stackring-y += $(addprefix ringbuf/, reader.o stream.o writer.o)
stackring-y += $(addprefix context/, context.o intern.o local.o kernel/unwind.o)
stackring-$(CONFIG_X86_64) += context/kernel/x86/regs.o context/user/x86/chain.o
stackring-$(CONFIG_ARM64) += context/kernel/chain.o context/user/arm64/chain.o
stackring-$(CONFIG_UNWINDER_ORC) += $(addprefix context/kernel/x86/, cache.o replay.o rules.o)
stackring-$(CONFIG_UNWINDER_FRAME_POINTER) += context/kernel/chain.o

sr_objects = $(sort $(patsubst $(src)/%.c,%.o,$(wildcard $(1:%=$(src)/%/*.c))))
stackring-y += $(call sr_objects, context/python context/user session event sources \
				sources/syscall history module)
stackring-$(CONFIG_DYNAMIC_FTRACE) += $(call sr_objects, sources/causes sources/function)

# The probes' table runs from the first of these to the last.
sr_probes := $(addprefix sources/native/, probes-core.o probes-memory.o probes-io.o)
stackring-y += sources/native/scratch.o sources/native/native.o $(sr_probes) sources/native/last.o

include $(src)/compat/features.mk
subdir-ccflags-y := -I$(src) $(sr_features) -Wno-declaration-after-statement $(if $(WERROR),-Werror)

# The function-graph tracer would swap the return address that a probe starts from.
ccflags-remove-y := $(CC_FLAGS_FTRACE)

CFLAGS_module/main.o := -DSTACKRING_COMMIT='"$(STACKRING_COMMIT)"'

# The event path's frames hold small structures, all initialised, and no buffer that could overflow.
# Its functions begin a cache line, and so take fewer.
sr_event_flags := -fno-stack-protector -falign-functions=64 \
	$(call cc-option,-ftrivial-auto-var-init=uninitialized)
sr_event_path := $(call sr_objects, event) context/python/recall.o context/user/replay.o \
	$(addprefix sources/, marker.o probe.o sampler.o syscall/source.o tracepoint.o watchpoint.o) \
	$(call sr_objects, sources/causes) session/links.o \
	$(addprefix sources/function/, entries.o fprobe.o kretprobe.o values.o)
$(foreach object,$(sr_event_path),$(eval CFLAGS_$(object) := $(sr_event_flags)))

# They are mostly macros, whose debug information would take as long to make as their code.
sr_probe_flags := $(sr_event_flags) -g0 $(call cc-option,-fno-tree-loop-distribute-patterns)
$(foreach object,$(sr_probes),$(eval CFLAGS_$(object) := $(sr_probe_flags)))
$(addprefix $(obj)/,$(sr_probes)): $(src)/sources/native/headers
$(addprefix $(obj)/,$(sr_probes)): private LINUXINCLUDE := -I$(src)/sources/native/include $(LINUXINCLUDE)
sr_exports := $(objtree)/Module.symvers
$(addprefix $(obj)/,$(sr_probes)): private override CC := NATIVE='$(NATIVE)' bash $(src)/sources/native/compile $(sr_exports) $(NM) $(CC)

ifdef STACKRING_TESTS
obj-m += tests/module/
obj-$(if $(filter drivers,$(STACKRING_TESTS)),,$(if $(CONFIG_KUNIT),m)) += kunit/
endif
