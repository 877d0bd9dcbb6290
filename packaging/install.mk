# SPDX-License-Identifier: GPL-2.0-only
# Installing, and Debian packages. Included by the top Makefile.

PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
VERSION := $(shell sed -n 's/.*STACKRING_RELEASE "\(.*\)"/\1/p' abi/version.h)
MODULE_DIR = $(DESTDIR)/lib/modules/$(RELEASE)/updates
DKMS_DIR = $(DESTDIR)/usr/src/stackring-$(VERSION)
INCLUDE_DIR = $(DESTDIR)$(PREFIX)/include/stackring
FILL_IN = sed 's|@VERSION@|$(VERSION)|; s|@COMMIT@|$(COMMIT)|; s|@PREFIX@|$(PREFIX)|; s|@LIBDIR@|$(LIBDIR)|'
# A staged install leaves the system's indexes alone.
UNLESS_STAGED = $(if $(DESTDIR),@true)

.PHONY: install install-tools install-module install-dkms uninstall deb

install: install-tools install-module

$(BUILD)/stackring.1: packaging/man packaging/stackring.1.in $(BUILD)/stackring
	packaging/man $(BUILD)/stackring | $(FILL_IN) >$@

install-tools: tools $(BUILD)/stackring.1
	install -D -t '$(DESTDIR)$(PREFIX)/bin' $(BUILD)/stackring
	install -D -m 644 -t '$(DESTDIR)$(LIBDIR)' $(BUILD)/libstackring.a $(BUILD)/$(SONAME)
	ln -sf $(SONAME) '$(DESTDIR)$(LIBDIR)/libstackring.so'
	install -D -m 644 -t '$(INCLUDE_DIR)' tools/lib/stackring.h
	install -D -m 644 -t '$(INCLUDE_DIR)/abi' abi/*.h
	$(FILL_IN) packaging/stackring.pc.in | install -D -m 644 /dev/stdin '$(DESTDIR)$(LIBDIR)/pkgconfig/stackring.pc'
	install -D -m 644 -t '$(DESTDIR)$(PREFIX)/share/man/man1' $(BUILD)/stackring.1
	install -D -m 644 packaging/completion.bash '$(DESTDIR)$(PREFIX)/share/bash-completion/completions/stackring'
	$(if $(filter 0,$(shell id -u)),$(UNLESS_STAGED) /sbin/ldconfig)

install-module: module
	install -D -m 644 -t '$(MODULE_DIR)' $(BUILD)/$(RELEASE)/stackring.ko
	install -D -m 644 $(BUILD)/$(RELEASE)/Module.symvers '$(DESTDIR)$(PREFIX)/share/stackring/$(RELEASE).symvers'
	$(UNLESS_STAGED) /sbin/depmod $(RELEASE)

install-dkms:
	mkdir -p '$(DKMS_DIR)'
	cp -r Kbuild $(MODULE_FOLDERS) '$(DKMS_DIR)'
	$(FILL_IN) packaging/dkms.conf.in >'$(DKMS_DIR)/dkms.conf'
	$(UNLESS_STAGED) dkms install stackring/$(VERSION)

uninstall:
	$(if $(wildcard $(DKMS_DIR)),$(UNLESS_STAGED) dkms remove stackring/$(VERSION) --all || true)
	rm -rf '$(INCLUDE_DIR)' '$(DESTDIR)$(PREFIX)/share/stackring' '$(DKMS_DIR)'
	rm -f '$(DESTDIR)$(PREFIX)'/bin/stackring '$(DESTDIR)$(PREFIX)'/share/man/man1/stackring.1 \
		'$(DESTDIR)$(PREFIX)'/share/bash-completion/completions/stackring \
		$(foreach file,libstackring.a libstackring.so $(SONAME) pkgconfig/stackring.pc,'$(DESTDIR)$(LIBDIR)/$(file)')
	$(if $(filter 0,$(shell id -u)),$(UNLESS_STAGED) /sbin/ldconfig)
	for module in '$(DESTDIR)'/lib/modules/*/updates/stackring.ko; do \
		[ ! -e "$$module" ] || { rm "$$module" && $(if $(DESTDIR),true,/sbin/depmod "$$(echo $$module | cut -d/ -f4)"); } || exit; done

deb:
	@scripts/deps deb
	@packaging/deb $(VERSION)
