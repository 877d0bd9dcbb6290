# SPDX-License-Identifier: GPL-2.0-only
# libstackring, the CLI and the example. Included by the top Makefile.

WARNINGS = -Wall -Wextra -Wno-missing-field-initializers -Wshadow $(if $(WERROR),-Werror)
COMPILE = $(CC) -std=gnu11 -D_GNU_SOURCE -I. $(CPPFLAGS) $(CFLAGS)

PACKAGES = libtracefs libtraceevent libdw libelf libzstd zlib
CLI_CFLAGS = $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(PACKAGES)))
CLI_LIBS = $(shell pkg-config --libs $(PACKAGES)) -liberty

LIB_SOURCES = $(wildcard tools/lib/*.c) ringbuf/reader.c ringbuf/stream.c
CLI_SOURCES = $(wildcard tools/trace/*.c tools/cli/*.c)
LIB_OBJECTS = $(LIB_SOURCES:%.c=build/obj/%.o)
CLI_OBJECTS = $(CLI_SOURCES:%.c=build/obj/%.o)

tools: build/stackring build/libstackring.a build/reader

.PHONY: have-libraries
have-libraries:
	@pkg-config --exists $(PACKAGES) || { \
		echo "The CLI needs $(PACKAGES) and libiberty; 'scripts/deps build' installs them." >&2; exit 1; }

$(LIB_OBJECTS): build/obj/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) $(WARNINGS) -fPIC -MMD -MP -c -o $@ $<

$(CLI_OBJECTS): build/obj/%.o: %.c | have-libraries
	@mkdir -p $(@D)
	$(COMPILE) $(WARNINGS) $(CLI_CFLAGS) -MMD -MP -c -o $@ $<

build/obj/tools/cli/export-html.o build/asan/tools/cli/export-html.o: tools/cli/flame-graph.html

build/libstackring.a: $(LIB_OBJECTS)
	rm -f $@
	$(AR) rcs $@ $^

build/stackring: $(CLI_OBJECTS) build/libstackring.a
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(CLI_LIBS)

build/reader: tools/examples/reader.c build/libstackring.a
	$(COMPILE) $(WARNINGS) -Itools/lib $(LDFLAGS) -o $@ $^

-include $(LIB_OBJECTS:.o=.d) $(CLI_OBJECTS:.o=.d)
