# SPDX-License-Identifier: GPL-2.0-only
# libstackring, the CLI and the example. Included by the top Makefile.

WARNINGS = -Wall -Wextra -Wno-missing-field-initializers -Wno-unused-parameter -Wshadow $(if $(WERROR),-Werror)
COMPILE = $(CC) -std=gnu11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -I. $(STAMP) $(CPPFLAGS) $(CFLAGS)

PKG_CONFIG ?= pkg-config
PACKAGES = libtracefs libdw libelf libbpf libseccomp libzstd liblzma zlib
# The first releases that have every call that we make.
OLDEST = libtracefs >= 1.6, libbpf >= 0.6, libdw >= 0.171
CLI_CFLAGS = $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(PACKAGES) capstone))
CLI_LIBS = $(shell $(PKG_CONFIG) --libs $(PACKAGES)) -lkdumpfile -liberty -pthread

LIB_SOURCES = $(wildcard tools/lib/*.c) ringbuf/reader.c ringbuf/stream.c
CLI_SOURCES := $(sort $(shell find tools -name '*.c' ! -path 'tools/lib/*' ! -path 'tools/examples/*' \
	! -path '*/static/*'))
LIB_OBJECTS = $(LIB_SOURCES:%.c=$(BUILD)/obj/%.o)
CLI_OBJECTS = $(CLI_SOURCES:%.c=$(BUILD)/obj/%.o)
# A source may have a stand-in of the same name in static/.
STATIC_OBJECTS = $(foreach object,$(CLI_OBJECTS),\
	$(if $(wildcard $(dir $(object:$(BUILD)/obj/%=%))static/$(notdir $(object:.o=.c))),\
		$(dir $(object))static/$(notdir $(object)),$(object)))
LAST_OBJECT = $(BUILD)/obj/tools/symbols/static/eu-search.o

SONAME = libstackring.so.1

tools: $(BUILD)/stackring $(BUILD)/libstackring.a $(BUILD)/$(SONAME) $(BUILD)/reader
static: $(BUILD)/static/stackring

.PHONY: have-libraries FORCE
have-libraries:
	@$(PKG_CONFIG) --exists $(PACKAGES) capstone libkdumpfile libdebuginfod || { \
		echo "The CLI needs $(PACKAGES), capstone, libkdumpfile, libdebuginfod and libiberty; 'scripts/deps build' installs or names them." >&2; exit 1; }
	@$(PKG_CONFIG) --print-errors --exists '$(OLDEST)' || { \
		echo "A library is too old: the CLI needs $(OLDEST). Build on a newer system with 'make static', and copy that program here." >&2; exit 1; }

$(LIB_OBJECTS): $(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) $(WARNINGS) -fPIC -MMD -MP -c -o $@ $<

$(sort $(CLI_OBJECTS) $(STATIC_OBJECTS) $(LAST_OBJECT)): $(BUILD)/obj/%.o: %.c | have-libraries
	@mkdir -p $(@D)
	$(COMPILE) $(WARNINGS) $(CLI_CFLAGS) -MMD -MP -c -o $@ $<

$(foreach kind,obj asan tsan,$(BUILD)/$(kind)/tools/output/export/html.o): $(wildcard tools/output/export/page/*)

# These show the commit, and are compiled again when it changes.
STAMPED = $(foreach kind,obj asan tsan,$(addprefix $(BUILD)/$(kind)/tools/,cli/main.o cli/commands/check.o lib/error.o))
$(STAMPED): STAMP = -DSTACKRING_COMMIT='"$(COMMIT)"'
$(STAMPED): $(BUILD)/commit

$(BUILD)/commit: FORCE
	@mkdir -p $(@D)
	@echo '$(COMMIT)' | cmp -s - $@ || echo '$(COMMIT)' >$@

# As one object, so that only the API is left for a program's names to clash with.
$(BUILD)/libstackring.a: $(LIB_OBJECTS)
	$(CC) -r -o $(BUILD)/obj/libstackring.o $^
	$$($(CC) -print-prog-name=objcopy) -w -G 'stackring_*' -G '__x86.*' $(BUILD)/obj/libstackring.o
	rm -f $@
	$(AR) rcs $@ $(BUILD)/obj/libstackring.o

$(BUILD)/$(SONAME): $(LIB_OBJECTS) tools/lib/stackring.map
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-soname,$(SONAME),--version-script,tools/lib/stackring.map \
		-o $@ $(LIB_OBJECTS)

$(BUILD)/static/stackring: $(STATIC_OBJECTS) $(BUILD)/libstackring.a | $(LAST_OBJECT)
	@mkdir -p $(@D)
	$(AR) rcs $(@D)/last.a $(LAST_OBJECT)
	$(CC) $(CFLAGS) $(LDFLAGS) -static -s -Wl,--gc-sections -o $@ $^ -liberty \
		$(shell $(PKG_CONFIG) --static --libs $(PACKAGES) capstone) $(@D)/last.a

$(BUILD)/stackring: $(CLI_OBJECTS) $(BUILD)/libstackring.a
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(CLI_LIBS)

$(BUILD)/reader: tools/examples/reader.c $(BUILD)/libstackring.a
	$(COMPILE) $(WARNINGS) -Itools/lib $(LDFLAGS) -o $@ $^

-include $(LIB_OBJECTS:.o=.d) $(CLI_OBJECTS:.o=.d)
