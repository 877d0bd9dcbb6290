// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "tools/process/python.h"
#include "tools/symbols/dynamic.h"

#define MINOR_FIRST		11
#define MINOR_LAST		14
#define RELEASE_CANDIDATE	0xc0	/* in a version's last byte; the layouts are then final */

/*
 * From 3.13 on, _PyRuntime begins with a table of offsets for debuggers. These are the numbers of
 * the words at which its groups begin.
 */
struct groups {
	uint8_t thread, frame, code;
};

enum { WORD_FREE_THREADED = 2, WORD_INTERPRETERS = 5, GROUP_INTERPRETER, WORDS_READ = 64 };

static const struct groups groups_by_minor[MINOR_LAST + 1] = {
	[13] = { .thread = 19, .frame = 28, .code = 34 },
	[14] = { .thread = 22, .frame = 31, .code = 39 },
};

/* Here, @interpreters is the offset in _PyRuntime. */
static const struct sr_python layouts[MINOR_LAST + 1] = {
	[11] = {
		.interpreters = 40, .interpreter_next = 0, .interpreter_threads = 16,
		.thread_id = 152, .thread_frame = 56, .code_bytecode = 184, .ascii_text = 48,
	},
	[12] = {
		.interpreters = 40, .interpreter_id = 8, .interpreter_next = 0,
		.interpreter_threads = 72, .thread_id = 136, .thread_frame = 56,
		.frame_owner = 70, .code_bytecode = 192, .ascii_text = 40,
	},
	[13] = { .ascii_text = 40 },
	[14] = { .ascii_text = 40 },
};

/* Returns NULL, or else what is wrong with the build. */
static const char *read_offsets(struct sr_python *layout, struct cursor runtime)
{
	const struct groups groups = groups_by_minor[layout->minor];
	uint64_t words[WORDS_READ], widest = 0;
	const uint64_t *interpreter = words + GROUP_INTERPRETER, *thread = words + groups.thread;
	const uint64_t *frame = words + groups.frame, *code = words + groups.code;

	for (size_t i = 0; i < WORDS_READ; i++)
		words[i] = cursor_fixed(&runtime, sizeof(*words));
	if (words[WORD_FREE_THREADED] == 1)
		return "a free-threaded build";
#define TAKE(member, word) (layout->member = (word), widest |= (word))
	layout->interpreters = words[WORD_INTERPRETERS];
	TAKE(interpreter_id, interpreter[1]);
	TAKE(interpreter_next, interpreter[2]);
	TAKE(interpreter_threads, interpreter[3]);
	TAKE(thread_frame, thread[4]);
	TAKE(thread_id, thread[5]);
	TAKE(frame_owner, frame[5]);
	TAKE(code_bytecode, code[9]);
	if (memcmp(words, "xdebugpy", sizeof(*words)) || widest > UINT16_MAX ||
	    thread[2] != SR_PY_THREAD_NEXT || thread[3] != SR_PY_THREAD_INTERPRETER ||
	    frame[1] != SR_PY_FRAME_PREVIOUS || frame[2] != SR_PY_FRAME_CODE ||
	    frame[3] != SR_PY_FRAME_POSITION || code[1] != SR_PY_CODE_FILE ||
	    code[3] != SR_PY_CODE_NAME || code[4] != SR_PY_CODE_LINES ||
	    code[5] != SR_PY_CODE_FIRST_LINE)
		return "a build with other structures";
	return NULL;
}

static bool find(struct symtab *file, const char *name, uint64_t *address)
{
	GElf_Sym symbol = { 0 };
	bool is_found = dynamic_find(&file->image, file->elf, name, &symbol);

	*address = symbol.st_value;
	return is_found;
}

static const char *choose_layout(struct sr_python *layout, struct symtab *file, uint64_t version,
				 uint64_t runtime)
{
	uint32_t minor = version >> 16 & 0xff;

	if (version >> 24 != 3 || minor < MINOR_FIRST || minor > MINOR_LAST)
		return "not one of 3.11 to 3.14";
	if ((version & 0xff) < RELEASE_CANDIDATE)
		return "an alpha or a beta";
	if (gelf_getclass(file->elf) != ELFCLASS64)
		return "a 32-bit build";
	*layout = layouts[minor];
	layout->minor = minor;
	if (minor >= 13)
		return read_offsets(layout, image_loaded_at(&file->image, file->elf, runtime));
	if (find(file, "_Py_PrintReferences", &runtime))
		return "a build that traces references";
	return NULL;
}

void python_describe(struct python_build *build, struct symtab *file)
{
	uint64_t loop, runtime, version, page = sysconf(_SC_PAGESIZE);
	struct sr_python layout;
	const char *refusal;
	struct cursor bytes;

	if (!file->segments.count || !find(file, PYTHON_LOOP, &loop))
		return;
	if (!find(file, "Py_Version", &version) || !find(file, "_PyRuntime", &runtime)) {
		strcpy(build->refusal, "it is older than 3.11");
		return;
	}
	bytes = image_loaded_at(&file->image, file->elf, version);
	version = cursor_fixed(&bytes, 4);
	refusal = choose_layout(&layout, file, version, runtime);
	if (refusal) {
		snprintf(build->refusal, sizeof(build->refusal), "it is %u.%u, and %s",
			 (uint8_t)(version >> 24), (uint8_t)(version >> 16), refusal);
		return;
	}
	vector_for_each(segment, &file->segments) {
		uint64_t start = segment->p_vaddr & -page;

		if (loop - segment->p_vaddr >= segment->p_filesz)
			continue;
		build->layout = layout;
		build->layout.size = sizeof(layout);
		build->layout.place = segment->p_offset & -page;
		build->layout.code_size = segment->p_vaddr + segment->p_filesz - start;
		build->layout.interpreters += runtime - start;
	}
}
