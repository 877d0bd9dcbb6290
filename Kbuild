# SPDX-License-Identifier: GPL-2.0-only
obj-m := stackring.o $(if $(wildcard $(src)/examples/Kbuild),examples/)

stackring-y := context/requirements.o
stackring-y += $(addprefix ringbuf/, reader.o store.o stream.o writer.o)
stackring-y += $(addprefix context/, context.o intern.o kernel.o stack-cache.o user-rules.o)
stackring-y += $(addprefix session/, boot.o compose.o cpu.o device.o driver.o event.o follow.o geometry.o \
				     hotplug.o ioctl.o main.o marker.o named.o names.o scratch.o session.o \
				     symbol.o target.o wakeup.o)
stackring-y += $(addprefix session/history/, anchor.o drain.o history.o notes.o pairs.o panic.o reclaim.o)
stackring-y += $(addprefix session/sources/, catalog.o format.o modules.o perf-event.o source.o syscalls.o watchpoint.o)
# The probes' table runs from the first of these to the last.
sr_probes := $(addprefix session/native/, probes-core.o probes-memory.o probes-io.o)
stackring-y += session/native/native.o $(sr_probes) session/native/last.o
stackring-y += $(addprefix context/, lookup.o maps.o user-copy.o user-replay.o)
stackring-$(CONFIG_X86_64) += context/x86/regs.o context/x86/user.o
stackring-$(CONFIG_ARM64) += context/arm64/user.o
stackring-$(CONFIG_UNWINDER_ORC) += $(addprefix context/x86/, kernel-cache.o replay.o rules.o)
stackring-$(if $(CONFIG_UNWINDER_FRAME_POINTER)$(CONFIG_ARM64),y) += context/chain.o

subdir-ccflags-y := -I$(src) -Wno-declaration-after-statement $(if $(WERROR),-Werror)

# The function-graph tracer would swap the return address that a probe starts from.
ccflags-remove-y := $(CC_FLAGS_FTRACE)

CFLAGS_session/main.o := -DSTACKRING_COMMIT='"$(STACKRING_COMMIT)"'

# Its frames hold small structures, all initialised, and no buffer that could overflow.
CFLAGS_session/event.o := -fno-stack-protector $(call cc-option,-ftrivial-auto-var-init=uninitialized)
CFLAGS_session/compose.o := $(CFLAGS_session/event.o)
CFLAGS_session/sources/syscalls.o := $(CFLAGS_session/event.o)

# They are mostly macros, whose debug information would take as long to make as their code.
$(foreach probes,$(sr_probes),$(eval CFLAGS_$(probes) := $(CFLAGS_session/event.o) -g0 $(call cc-option,-fno-tree-loop-distribute-patterns)))
$(addprefix $(obj)/,$(sr_probes)): $(src)/session/native/headers
$(addprefix $(obj)/,$(sr_probes)): private LINUXINCLUDE := -I$(src)/session/native/include $(LINUXINCLUDE)
$(addprefix $(obj)/,$(sr_probes)): private override CC := NATIVE='$(NATIVE)' bash $(src)/session/native/compile $(objtree)/Module.symvers $(NM) $(CC)

ifdef STACKRING_TESTS
obj-m += tests/module/
obj-$(if $(filter drivers,$(STACKRING_TESTS)),,$(if $(CONFIG_KUNIT),m)) += kunit/
endif
