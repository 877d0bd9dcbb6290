# SPDX-License-Identifier: GPL-2.0-only
obj-m := stackring.o $(if $(wildcard $(src)/examples/Kbuild),examples/)

stackring-y := context/requirements.o
stackring-y += $(addprefix ringbuf/, reader.o store.o stream.o writer.o)
stackring-y += $(addprefix context/, context.o intern.o kernel.o stack-cache.o user-rules.o)
stackring-y += $(addprefix session/, boot.o cpu.o device.o driver.o event.o follow.o geometry.o \
				     hotplug.o ioctl.o main.o marker.o named.o names.o session.o \
				     symbol.o target.o wakeup.o write.o)
stackring-y += $(addprefix session/history/, anchor.o drain.o history.o notes.o panic.o reclaim.o)
stackring-y += $(addprefix session/sources/, format.o perf-event.o source.o)
stackring-$(CONFIG_X86_64) += $(addprefix context/x86/, lookup.o maps.o regs.o user.o user-copy.o \
						       user-replay.o)
stackring-$(CONFIG_ARM64) += context/arm64/user.o
stackring-$(CONFIG_UNWINDER_ORC) += context/x86/replay.o context/x86/rules.o

subdir-ccflags-y := -I$(src) -Wno-declaration-after-statement $(if $(WERROR),-Werror)

# The function-graph tracer would swap the return address that a probe starts from.
ccflags-remove-y := $(CC_FLAGS_FTRACE)

# Its frames hold small structures, all initialised, and no buffer that could overflow.
CFLAGS_session/event.o := -fno-stack-protector $(call cc-option,-ftrivial-auto-var-init=uninitialized)

ifdef STACKRING_TESTS
obj-m += tests/module/
obj-$(if $(CONFIG_KUNIT),m) += kunit/
endif
