# SPDX-License-Identifier: GPL-2.0-only
#
#   make [KDIR=DIR]   build/stackring and build/RELEASE/stackring.ko; installs nothing
#   make install      also uninstall, install-dkms, deb and static; see docs/install.md
#   make demo         record in a QEMU guest: a flame graph, a latency report and a timeline
#   make picture      redraw the README's picture from that
#   make test         the tests; T=PATTERN for some of them
#   make test-slow    installing, the manual, crash dumps, memory pressure and a short torture
#   make torture      the long forms of the torture, model and fuzz tests; and make torture-hooks
#   make test-kernels the guest tests on PREEMPT_RT, the newest kernel, arm64 and a frame-pointer kernel too
#   make test-pythons the frames of each version of Python, from conda-forge
#   make test-checkers the guest tests on parallel CPUs, under KCSAN, and with the tool under ASan and TSan
#   make test-install the Debian packages and DKMS in a guest, and the demo in bare Debian roots
#   make vm           a root shell in a guest with the module loaded; KERNEL=6.1|6.12|host|debug|DIR
#   make bench        the benchmarks, or only PARTS="..."; bench-full compares with LTTng
#   make lint         the linters
#   make deps         the Debian packages that all of these need

KDIR ?= /lib/modules/$(shell uname -r)/build
KERNEL ?= $(if $(shell bash -c '. tests/vm/common.sh; debian_release'),6.12,host)
BUILD = build
CFLAGS ?= -O2 -g
WERROR ?= $(if $(CI),1)
# What follows the release in a version. A tree with no git has none.
COMMIT := $(or $(STACKRING_COMMIT),$(shell [ ! -e .git ] || git describe --always --dirty --exclude='*' 2>/dev/null | sed 's/^/+g/'))
export WERROR
export STACKRING_COMMIT = $(COMMIT)

MAKEFLAGS += --no-print-directory
.DELETE_ON_ERROR:
.PHONY: all module tools static deps demo picture test test-slow test-install torture torture-hooks test-kernels test-pythons test-checkers vm bench bench-full lint clean

all: tools module

include tools/tools.mk
include packaging/install.mk
-include tests/tests.mk

# kbuild writes beside its sources, so each kernel gets a tree of links to them.
RELEASE = $(shell 2>/dev/null sed -n 's/.*UTS_RELEASE "\(.*\)"/\1/p' $(KDIR)/include/generated/utsrelease.h)
# A kernel that clang built passes flags that gcc does not take.
is_set = $(shell grep -s '^CONFIG_$1=y' $(KDIR)/include/config/auto.conf)
TOOLCHAIN = $(if $(call is_set,CC_IS_CLANG),$(if $(call is_set,LD_IS_LLD),LLVM=$(or $(LLVM),1),CC=clang))
MODULE_FOLDERS = abi compat ringbuf context session event sources history module
MODULE_SOURCES = Kbuild $(MODULE_FOLDERS) examples $(if $(STACKRING_TESTS),kunit tests/module)

module:
	@test -e $(KDIR)/include/generated/utsrelease.h || { \
		echo "No kernel headers in $(KDIR). Install linux-headers-$$(uname -r), or set KDIR;"; \
		echo "or try it in a guest with 'make demo'."; exit 1; } >&2
	@mkdir -p $(BUILD)/$(RELEASE)
	@find $(BUILD)/$(RELEASE) -xtype l -delete
	@for source in $(MODULE_SOURCES); do \
		mkdir -p $(BUILD)/$(RELEASE)/$$(dirname $$source) && \
		cp -rsf $(CURDIR)/$$source $(BUILD)/$(RELEASE)/$$(dirname $$source) || exit; done
	$(MAKE) -C $(KDIR) M=$(CURDIR)/$(BUILD)/$(RELEASE) $(TOOLCHAIN) CONFIG_DEBUG_INFO_BTF_MODULES= modules

deps:
	@scripts/deps all

demo:
	@scripts/deps guest '$(KERNEL)'
	@scripts/demo '$(KERNEL)'

picture: deps demo
	@bash -ec '. tests/browser.sh; cd build/demo; browse flame-graph.html --screenshot=$(CURDIR)/docs/flame-graph.png'

vm:
	@scripts/deps guest '$(KERNEL)'
	@STACKRING_TESTS=drivers tests/vm/prepare '$(KERNEL)' tour-programs
	@tests/vm/boot '$(KERNEL)' $(if $(DUMP),--dump kdump-zlib) --shell

test: deps
	@tests/run $(if $(T),'$(T)')

test-slow: deps
	@SLOW=1 FOLDERS='slow witness recorder kernel' KERNELS="$${KERNELS:-debug 6.12 debug+parallel}" \
		tests/run $(if $(T),'$(T)')

torture: deps
	@FULL=1 FOLDERS='slow unit kernel' KERNELS=debug \
		tests/run '/(torture|ring|model|fuzz|building)\.sh:$(if $(T),.*$(T))'

torture-hooks: deps
	@FULL=1 FOLDERS=slow KERNELS=debug+parallel tests/run '/torture-hooks\.sh:$(if $(T),.*$(T))'

test-kernels:
	@scripts/deps kernels
	@FULL=1 FOLDERS='witness recorder kernel' KERNELS="$${KERNELS:-debug arm64 arm64-16k arm64-nmi fp newest rt 6.1 6.12 6.12+server 6.12+many}" \
		tests/run $(if $(T),'$(T)')

test-pythons: deps
	@mkdir -p build && pythons=$$(tests/vm/kernel pythons) && ln -sfn "$$pythons" build/pythons
	@FOLDERS=pythons KERNELS="$${KERNELS:-6.12}" tests/run $(if $(T),'$(T)')

test-checkers: deps
	@EVERY=1 FOLDERS='slow witness recorder kernel' GUESTS_ONLY=1 \
		KERNELS="$${KERNELS:-debug+parallel kcsan+parallel 6.12+asan 6.12+tsan}" tests/run $(if $(T),'$(T)')

test-install: deps
	@FULL=1 FOLDERS=slow KERNELS=6.12 tests/run '/(install|distributions)\.sh:'

bench:
	@scripts/deps kernels
	@tests/bench/run $(PARTS)

bench-full:
	@scripts/deps peers
	@tests/bench/run events:lttng

lint: deps
	@scripts/lint

clean:
	rm -rf build
