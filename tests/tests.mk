# SPDX-License-Identifier: GPL-2.0-only
# The programs that tests and benchmarks run. Included by the top Makefile.

RING_SOURCES = ringbuf/reader.c ringbuf/stream.c ringbuf/writer.c
RING_FILES = $(RING_SOURCES) $(wildcard abi/*.h ringbuf/*.h tests/host/*.h)
# Every call is a frame, and every frame has its pointer.
KEEP_FRAMES = -O1 -fno-inline -fno-optimize-sibling-calls -fno-omit-frame-pointer

build/tests:
	mkdir -p $@

build/tests/loops: tests/bench/loops.c | build/tests
	$(COMPILE) $(KEEP_FRAMES) -o $@ $<

build/tests/ring-bench: tests/bench/ring-bench.c $(RING_FILES) | build/tests
	$(COMPILE) -pthread -o $@ $< $(RING_SOURCES)

$(addprefix build/tests/,known mark hide app): build/tests/%: tests/programs/%.c | build/tests
	$(COMPILE) $(KEEP_FRAMES) -O0 -pthread -o $@ $<

LAYOUTS = fixed other gold lld static packed
LINK_fixed = -no-pie
LINK_other = -no-pie -Dgamma_=other_
LINK_gold = -fuse-ld=gold
LINK_lld = -fuse-ld=lld
LINK_static = -static
LINK_packed = -no-pie -Wl,-z,noseparate-code,-Ttext-segment=0x7000000

$(LAYOUTS:%=build/tests/known-%): build/tests/known-%: tests/programs/known.c | build/tests
	$(COMPILE) $(KEEP_FRAMES) -O0 -pthread $(LINK_$*) -o $@ $<

NO_FRAMES = -O2 -fno-inline -fno-optimize-sibling-calls -fomit-frame-pointer -fno-stack-clash-protection

build/tests/frameless: tests/programs/frameless.c | build/tests
	$(COMPILE) $(NO_FRAMES) -pthread -o $@ $<

build/tests/relay%.so: tests/programs/frameless.c | build/tests
	$(COMPILE) $(NO_FRAMES) -shared -fPIC -DRELAY=relay$* -DROOM=$* -o $@ $<

build/tests/known-undescribed: tests/programs/known.c | build/tests
	$(COMPILE) $(KEEP_FRAMES) -O0 -pthread -fno-asynchronous-unwind-tables -o $@ $<

build/tests/symbols: tests/programs/symbols.cc | build/tests
	$(CXX) -g -O0 -o $@ $<

build/tests/%_plugin.so: tests/programs/symbols.cc | build/tests
	$(CXX) -O0 -shared -fPIC -DPLUGIN=$*_plugin -o $@ $<

build/tests/model-test: tests/host/model-test.c $(patsubst %,build/obj/tools/trace/%.o,model map text util) | build/tests
	$(COMPILE) -o $@ $^ -liberty

build/tests/bare32 build/tests/bare64: build/tests/bare%: tests/programs/bare.c | build/tests
	$(CC) -m$* -O0 -nostdlib -static -fno-pie -fno-stack-protector -o $@ $<

build/tests/device build/tests/rules: build/tests/%: tests/programs/%.c build/libstackring.a | build/tests
	$(COMPILE) $(KEEP_FRAMES) -o $@ $^

ASAN = -fsanitize=address,undefined -fno-sanitize-recover=all

build/tests/ring-stress-asan: tests/host/ring-stress.c $(RING_FILES) | build/tests
	$(COMPILE) $(ASAN) -pthread -o $@ $<

build/tests/ring-stress-tsan: tests/host/ring-stress.c $(RING_FILES) | build/tests
	$(COMPILE) -fsanitize=thread -pthread -o $@ $<

build/tests/decode-test: tests/host/decode-test.c $(LIB_OBJECTS) | build/tests
	$(COMPILE) $(ASAN) -o $@ $< $(LIB_SOURCES)

# On the host, the tests read traces with this build of the CLI.
ASAN_OBJECTS = $(patsubst %.c,build/asan/%.o,$(CLI_SOURCES) $(LIB_SOURCES))

$(ASAN_OBJECTS): build/asan/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) -O1 $(ASAN) $(CLI_CFLAGS) -MMD -MP -c -o $@ $<

build/asan/stackring: $(ASAN_OBJECTS)
	$(CC) $(ASAN) -o $@ $^ $(CLI_LIBS)

-include $(ASAN_OBJECTS:.o=.d)

.PHONY: test-programs
test-programs: build/asan/stackring $(addprefix build/tests/,loops ring-bench known mark hide bare32 bare64 \
	app $(LAYOUTS:%=known-%) symbols first_plugin.so other_plugin.so model-test \
	known-undescribed frameless relay32.so relay64.so device rules ring-stress-asan ring-stress-tsan decode-test)
