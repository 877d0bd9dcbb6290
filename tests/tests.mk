# SPDX-License-Identifier: GPL-2.0-only
# The programs that tests and benchmarks run. Included by the top Makefile.

RING_SOURCES = ringbuf/reader.c ringbuf/stream.c ringbuf/writer.c
RING_FILES = $(RING_SOURCES) $(wildcard abi/*.h ringbuf/*.h tests/unit/*.h)
IS_X86 = $(filter x86_64-%,$(shell $(CC) -dumpmachine 2>/dev/null))
# Every call is a frame, and every frame has its pointer.
KEEP_FRAMES = -O1 -fno-inline -fno-optimize-sibling-calls -fno-omit-frame-pointer -mno-omit-leaf-frame-pointer

# objects BUILD-KIND,FOLDERS: those of some folders under tools/.
objects = $(patsubst %.c,$(BUILD)/$1/%.o,$(wildcard $(2:%=tools/%/*.c)))

$(BUILD)/tests:
	mkdir -p $@

$(BUILD)/tests/loops: tests/bench/loops.c | $(BUILD)/tests
	$(COMPILE) $(KEEP_FRAMES) -o $@ $<

$(BUILD)/tests/touches.so: tests/bench/touches.c tests/bench/qemu.h | $(BUILD)/tests
	$(COMPILE) -shared -fPIC -o $@ $<

$(BUILD)/tests/attach: tests/bench/attach.c $(BUILD)/libstackring.a | $(BUILD)/tests
	$(COMPILE) -o $@ $^

$(BUILD)/tests/nothing: tests/bench/nothing.c | $(BUILD)/tests
	$(COMPILE) -nostdlib -static -fno-pie -o $@ $<

$(BUILD)/tests/trace-processor: tests/unit/trace-processor.c | $(BUILD)/tests
	$(COMPILE) -o $@ $<

$(BUILD)/tests/ring-bench: tests/bench/ring-bench.c $(RING_FILES) | $(BUILD)/tests
	$(COMPILE) -pthread -o $@ $< $(RING_SOURCES)

$(BUILD)/tests/replay: tests/bench/replay.c $(RING_FILES) $(filter-out $(BUILD)/obj/tools/cli/%,$(CLI_OBJECTS)) \
		$(BUILD)/libstackring.a | $(BUILD)/tests
	$(COMPILE) $(CLI_CFLAGS) -o $@ $(RING_SOURCES) $(filter-out %.h $(RING_SOURCES),$^) $(CLI_LIBS)

$(addprefix $(BUILD)/tests/,known mark hide app stall caught-up habits resident fred embed paths bank holder): $(BUILD)/tests/%: tests/programs/%.c | $(BUILD)/tests
	$(COMPILE) $(KEEP_FRAMES) -O0 -pthread -o $@ $<

LAYOUTS = fixed other gold lld static packed
LINK_fixed = -no-pie
LINK_other = -no-pie -Dgamma_=other_
LINK_gold = -fuse-ld=gold
LINK_lld = -fuse-ld=lld
LINK_static = -static
LINK_packed = -no-pie -Wl,-z,noseparate-code,-Ttext-segment=0x7000000

$(LAYOUTS:%=$(BUILD)/tests/known-%): $(BUILD)/tests/known-%: tests/programs/known.c | $(BUILD)/tests
	$(COMPILE) $(KEEP_FRAMES) -O0 -pthread $(LINK_$*) -o $@ $<

NO_FRAMES = -O2 -fno-inline -fno-optimize-sibling-calls -fomit-frame-pointer -fno-stack-clash-protection \
	$(if $(IS_X86),,-mbranch-protection=standard)

$(addprefix $(BUILD)/tests/,frameless crowd): $(BUILD)/tests/%: tests/programs/%.c | $(BUILD)/tests
	$(COMPILE) $(NO_FRAMES) -pthread -o $@ $<

$(BUILD)/tests/relay%.so: tests/programs/frameless.c | $(BUILD)/tests
	$(COMPILE) $(NO_FRAMES) -shared -fPIC -DRELAY=relay$* -DROOM=$* -o $@ $<

TOWERS = one two 32 32-fp debug-frame undescribed label
TOWER_two = -DTOP=two
TOWER_one = -DTOP=one
TOWER_32 = -m32 -idirafter /usr/include/x86_64-linux-gnu
TOWER_32-fp = $(TOWER_32) -fno-omit-frame-pointer
TOWER_label = -DLABEL -fno-toplevel-reorder -rdynamic -s
TOWER_debug-frame = -fno-asynchronous-unwind-tables
TOWER_undescribed = -fno-asynchronous-unwind-tables -g0

$(TOWERS:%=$(BUILD)/tests/tower-%): $(BUILD)/tests/tower-%: tests/programs/tower.c | $(BUILD)/tests
	$(COMPILE) $(NO_FRAMES) -g $(TOWER_$*) -pthread -o $@ $<

$(addprefix $(BUILD)/tests/,jit filters): $(BUILD)/tests/%: tests/programs/%.c | $(BUILD)/tests
	$(COMPILE) $(KEEP_FRAMES) -o $@ $<

$(BUILD)/tests/inner.so: tests/programs/inner.c | $(BUILD)/tests
	$(COMPILE) $(NO_FRAMES) -shared -nostdlib -o $@ $<

$(BUILD)/tests/libc-calls: tests/programs/libc-calls.c | $(BUILD)/tests
	$(COMPILE) $(NO_FRAMES) -fno-builtin -fuse-ld=lld -o $@ $< -lm

INLINED = plain split lto
INLINED_split = -gsplit-dwarf
INLINED_lto = -flto

$(INLINED:%=$(BUILD)/tests/inlined-%): $(BUILD)/tests/inlined-%: tests/programs/inlined.c | $(BUILD)/tests
	$(CC) -O2 -g $(INLINED_$*) -o $@ $<

$(BUILD)/tests/sleep-musl: | $(BUILD)/tests
	echo 'int usleep(unsigned); int main(void) { return usleep(1); }' | musl-gcc -o $@ -x c -

$(BUILD)/tests/thrower: tests/programs/thrower.cc | $(BUILD)/tests
	$(CXX) -O2 -o $@ $<

$(BUILD)/tests/tails: tests/programs/tails.c | $(BUILD)/tests
	$(COMPILE) -O2 -rdynamic -s -o $@ $<

$(addprefix $(BUILD)/tests/,gopher climber): $(BUILD)/tests/%: tests/programs/%.go | $(BUILD)/tests
	CGO_ENABLED=0 GOARCH=$(if $(IS_X86),amd64,arm64) GOCACHE=$(abspath $(BUILD))/go go build -ldflags='-s -w' -o $@ $<

$(BUILD)/tests/Tower.class: tests/programs/Tower.java | $(BUILD)/tests
	javac -d $(@D) $<

$(BUILD)/tests/known-undescribed: tests/programs/known.c | $(BUILD)/tests
	$(COMPILE) $(KEEP_FRAMES) -O0 -pthread -fno-asynchronous-unwind-tables -o $@ $<

$(BUILD)/tests/symbols: tests/programs/symbols.cc | $(BUILD)/tests
	$(CXX) -g -O0 -o $@ $<

$(BUILD)/tests/%_plugin.so: tests/programs/symbols.cc | $(BUILD)/tests
	$(CXX) -O0 -shared -fPIC -DPLUGIN=$*_plugin -o $@ $<

$(BUILD)/tests/model-test: tests/unit/model-test.c $(call objects,obj,util trace trace/fields) | $(BUILD)/tests
	$(COMPILE) -o $@ $^ $(CLI_LIBS)

$(BUILD)/tests/bare32 $(BUILD)/tests/bare64: $(BUILD)/tests/bare%: tests/programs/bare.c | $(BUILD)/tests
	$(CC) $(if $(IS_X86),-m$*) -I. $(KEEP_FRAMES) -O0 -nostdlib -static -fno-pie -fno-stack-protector -o $@ $<

$(addprefix $(BUILD)/tests/,device rules): $(BUILD)/tests/%: tests/programs/%.c $(BUILD)/libstackring.a | $(BUILD)/tests
	$(COMPILE) $(KEEP_FRAMES) -o $@ $^

$(BUILD)/tests/torture: $(wildcard tests/torture/*.[ch]) $(BUILD)/libstackring.a | $(BUILD)/tests
	$(COMPILE) -pthread -o $@ $(filter-out %.h,$^)

# Debian's gcc-multilib, which would supply asm/, cannot be installed beside a cross compiler.
$(BUILD)/tests/reader32: tools/examples/reader.c $(LIB_OBJECTS) | $(BUILD)/tests
	$(COMPILE) -m32 -Itools/lib -idirafter /usr/include/x86_64-linux-gnu -o $@ $< $(LIB_SOURCES)

ASAN = -fsanitize=address,undefined -fno-sanitize-recover=all

$(BUILD)/tests/ring-stress-asan: tests/unit/ring-stress.c $(RING_FILES) | $(BUILD)/tests
	$(COMPILE) $(ASAN) -pthread -o $@ $<

$(BUILD)/tests/ring-stress-tsan: tests/unit/ring-stress.c $(RING_FILES) | $(BUILD)/tests
	$(COMPILE) -fsanitize=thread -pthread -o $@ $<

$(BUILD)/tests/decode-test: tests/unit/decode-test.c $(LIB_OBJECTS) | $(BUILD)/tests
	$(COMPILE) $(ASAN) -o $@ $< $(LIB_SOURCES)

# On the host, the tests read traces with this build of the CLI.
ASAN_OBJECTS = $(patsubst %.c,$(BUILD)/asan/%.o,$(CLI_SOURCES) $(LIB_SOURCES))

$(ASAN_OBJECTS): $(BUILD)/asan/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) -O1 $(ASAN) $(CLI_CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/asan/stackring: $(ASAN_OBJECTS)
	$(CC) $(ASAN) -o $@ $^ $(CLI_LIBS)

TSAN_OBJECTS = $(ASAN_OBJECTS:$(BUILD)/asan/%=$(BUILD)/tsan/%)

$(TSAN_OBJECTS): $(BUILD)/tsan/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) -O1 -fsanitize=thread $(CLI_CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/tsan/stackring: $(TSAN_OBJECTS)
	$(CC) -fsanitize=thread -o $@ $^ $(CLI_LIBS)

-include $(ASAN_OBJECTS:.o=.d) $(TSAN_OBJECTS:.o=.d)

$(BUILD)/tests/elf-test: tests/unit/elf-test.c $(call objects,$(if $(IS_X86),asan,obj),util trace trace/fields symbols unwind) | $(BUILD)/tests
	$(COMPILE) $(if $(IS_X86),$(ASAN)) -o $@ $^ $(CLI_LIBS)

$(BUILD)/tests/dump-fuzz: tests/unit/dump-fuzz.c $(filter-out $(BUILD)/asan/tools/cli/%,$(ASAN_OBJECTS)) | $(BUILD)/tests
	$(COMPILE) $(ASAN) $(CLI_CFLAGS) -Wl,--wrap=dump_read,--wrap=dump_word -o $@ $^ $(CLI_LIBS)

$(BUILD)/tests/simulate: $(addprefix tests/unit/,simulate.c world.c world.h) \
		$(filter-out $(BUILD)/asan/tools/cli/%,$(ASAN_OBJECTS)) | $(BUILD)/tests
	$(COMPILE) $(ASAN) $(CLI_CFLAGS) -o $@ $(filter-out %.h,$^) $(CLI_LIBS)

# The fuzzers call the CLI's own main(), and come back from its exit().
FUZZ = clang -std=gnu11 -D_GNU_SOURCE -I. -O1 -g $(ASAN) $(CLI_CFLAGS)
FUZZ_OBJECTS = $(patsubst %.c,$(BUILD)/fuzz/%.o,$(CLI_SOURCES) $(LIB_SOURCES))
FUZZERS = $(patsubst tests/fuzz/%.c,fuzz-%,$(wildcard tests/fuzz/*.c))

$(FUZZ_OBJECTS): $(BUILD)/fuzz/%.o: %.c
	@mkdir -p $(@D)
	$(FUZZ) -fsanitize=fuzzer-no-link -Dmain=cli_main -MMD -MP -c -o $@ $<

$(BUILD)/tests/fuzz-%: tests/fuzz/%.c tests/fuzz/fuzz.h $(FUZZ_OBJECTS) | $(BUILD)/tests
	$(FUZZ) -fsanitize=fuzzer -Wl,--wrap=exit -o $@ $< $(FUZZ_OBJECTS) $(CLI_LIBS)

-include $(FUZZ_OBJECTS:.o=.d)

$(BUILD)/tests/file-test: tests/unit/file-test.c $(call objects,obj,util trace trace/fields) | $(BUILD)/tests
	$(COMPILE) -o $@ $^ $(CLI_LIBS)

PORTABLE = known mark hide bare64 app stall known-fixed known-other known-gold known-static known-packed device torture \
	loops known-undescribed frameless relay32.so relay64.so rules gopher climber tails caught-up habits resident embed \
	paths bank holder
X86_ONLY = bare32 reader32 known-lld symbols first_plugin.so other_plugin.so crowd $(TOWERS:%=tower-%) jit filters \
	inner.so libc-calls Tower.class thrower $(INLINED:%=inlined-%) sleep-musl fred
ON_HOST = ring-bench ring-stress-asan ring-stress-tsan decode-test model-test file-test elf-test dump-fuzz simulate $(FUZZERS)

.PHONY: tour-programs guest-programs host-programs
tour-programs: $(BUILD)/tests/app $(BUILD)/tests/bank
guest-programs: $(addprefix $(BUILD)/tests/,$(PORTABLE) $(if $(IS_X86),$(X86_ONLY),elf-test))
host-programs: $(addprefix $(BUILD)/tests/,$(ON_HOST))
