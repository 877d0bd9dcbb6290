/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The profile model: what a recording and a trace file both come down to, and
 * what every report and export is written on.
 *
 * Each distinct entry is interned once, and refers only to older entries. An id
 * carries the model's generation, so one kept across model_reset() is caught.
 * Id 0 is valid for ever: it is the empty string, and the blank of every kind.
 */
#ifndef TRACE_MODEL_H
#define TRACE_MODEL_H

#include "abi/record.h"
#include "tools/util/map.h"

typedef uint64_t model_id;

/* The numbers are those of the trace file. */
enum kind {
	KIND_STRING = 1,
	KIND_OBJECT,
	KIND_FUNCTION,
	KIND_FRAME,
	KIND_STACK,
	KIND_TASK,
	KIND_FORMAT,
	KIND_POINTER,
	KIND_CAUSE,
	KIND_LABEL,
	KIND_LABELS,
	KIND_SITE,
	KINDS
};

/* But for strings, an entry is 64-bit words alone, as its schema in model.c lists them. */

#define KERNEL_OBJECT "[kernel.kallsyms]"
/* The first frame of a sample that was due while interrupts were off. The next turned them on. */
#define OVERDUE_FRAME "[interrupts off]"

/* A file of code, the kernel, or a module, whose path is its name in brackets. */
struct object {
	model_id path;
	model_id build_id;	/* in hexadecimal */
	uint64_t code_address;	/* of a file: where its code is linked, */
	uint64_t code_offset;	/* where that lies in it, */
	uint64_t code_size;
	uint64_t is_program;	/* and 1 unless it is a library */
	uint64_t is_python;	/* 1 for a source file, whose frames have a line but no file */
};

struct function {
	model_id name;
	model_id object;
	uint64_t mangled;	/* 1 if @name is still as the linker has it */
};

struct frame {
	model_id object;
	model_id function;
	uint64_t address;	/* in user code, the offset in the object's file */
	uint64_t offset;	/* from the start of the function; see also frame_awaits_name() */
	model_id file;	/* the source's, if it was asked for; for a pointer, the string there */
	uint64_t line;
	uint64_t inlined;	/* 1 if the next frame is the same code */
	uint64_t start;		/* if it has no function: where the unwind data begins one, or 0 */
};

/* Generated code that its map may yet name. @offset then stands for the map. */
static inline bool frame_awaits_name(const struct frame *frame)
{
	return !frame->object && !frame->function && frame->offset;
}

/* The frame beyond an interrupt's entry code is where it struck, and no return address. */
static inline bool is_entry_code(const char *name)
{
	return !strncmp(name, "asm_", 4) || !strcmp(name, "end_repeat_nmi") ||
	       (!strncmp(name, "el1h_64_", 8) && !strstr(name, "_handler"));
}

struct stack {
	uint64_t flags;		/* SR_STACK_* */
	model_id frames[];	/* innermost first; see model_depth() */
};

struct task {
	uint64_t pid;
	uint64_t tid;
	model_id comm;
};

struct format {
	model_id name;		/* system:event */
	model_id layout;	/* tracefs's format file; empty without fields */
	model_id strings;	/* tracefs's printk_formats, if the layout needs it */
};

/* A kernel address that some event's fields hold. */
struct pointer {
	model_id frame;
	uint64_t turn;			/* so that an address can go back to an earlier meaning */
};

#define CAUSES_MAX	4	/* in a chain */
/* The name that stands for whichever task an interrupt has struck. */
#define INTERRUPT_COMM	"[interrupt]"

/* Who queued the deferred work in which an event fired. */
struct cause {
	model_id via;			/* one of SR_LINK_KINDS */
	model_id task;
	model_id kernel;
	model_id user;
	model_id cause;			/* if that was in deferred work itself */
	uint64_t count;			/* of the requests for that work; this was the first */
	uint64_t skips;			/* 1 if steps between this and @cause are left out */
};

/* A label has either a text, or a number and perhaps its unit. A label set is a list of them. */
struct label {
	model_id key;
	model_id text;
	uint64_t number;
	model_id unit;
};

/* Profiles add samples up by their site. */
struct site {
	model_id labels;
	model_id kernel;
	model_id user;
	model_id waker;		/* for time off the CPU: the site that ended it */
	model_id cause;
};

/*
 * An event; or if @count is not 0, the *total* of so many that are alike; or if @lost is not 0, a
 * gap, which has only its times and a CPU.
 */
struct sample {
	uint64_t time;
	uint64_t lost;
	uint32_t cpu;
	uint32_t context;	/* enum sr_event_context */
	bool bystander;		/* see SR_EVENT_BYSTANDER */
	bool only_returns;	/* with @missed_until: only probes on returns missed them */
	model_id format;
	model_id task;
	model_id kernel;
	model_id user;
	model_id cause;		/* or 0 */
	const void *fields;	/* from SR_FIELDS_OFFSET on */
	size_t fields_size;
	uint64_t lost_since;	/* of a gap: its events came after this, and before @time; */
	uint64_t missed_until;	/* or if they are calls that kprobes missed, before this */
	uint64_t count;
	uint64_t sum;		/* of the field that its trace has added up */
	uint64_t likeness;	/* 0, or a number that only events which are alike share */
};

static inline uint64_t sample_events(const struct sample *sample)
{
	return sample->count ?: !sample->lost;
}

/* Returns whether the two differ at most in their times, their counts and their fields' bytes. */
static inline bool samples_are_alike(const struct sample *a, const struct sample *b)
{
	return a->user == b->user && a->kernel == b->kernel && a->task == b->task &&
	       a->format == b->format && a->cpu == b->cpu && a->context == b->context &&
	       a->bystander == b->bystander && a->fields_size == b->fields_size &&
	       a->cause == b->cause;
}

/* Samples that are alike have the same. Its upper bits are the good ones. */
static inline uint64_t sample_hash(const struct sample *sample)
{
	return (sample->user + sample->cause + (sample->kernel << 16) + (sample->task << 32) +
		((sample->format + sample->cpu) << 48)) * 0x9e3779b97f4a7c15ULL;
}

/* A field can hold anything, so sums stop at the most that every output can take. */
static inline void add_weight(uint64_t *sum, uint64_t weight)
{
	*sum = weight > INT64_MAX - *sum ? INT64_MAX : *sum + weight;
}

struct model_entry {
	uint32_t kind;
	uint32_t size;		/* in bytes; a string has a NUL beyond it */
	uint32_t same_hash;	/* the index of an older entry, or 0 */
	uint32_t name;	/* of a frame with no function: the string's index, once it is made */
	uint64_t words[];
};

/* All zeroes is an empty model. */
struct model {
	VECTOR(struct model_entry *) entries;	/* index N is at N - 1 */
	struct map by_hash;
	struct objalloc *memory;	/* of the entries */
	uint32_t generation;
	/* No name is shown from this model, and whoever reads its trace will demangle them. */
	bool keeps_mangled;
	bool gave_up_demangling;
};

/* Each word is a number (0) or an id of the given kind. */
struct schema {
	uint8_t count;
	uint8_t words[8];
	uint8_t repeated;	/* the kind of any further words; 0 if there are none */
};

extern const struct schema schemas[KINDS];

model_id model_add(struct model *model, enum kind kind, const void *data, size_t size);
model_id model_add_string(struct model *model, const char *text);
const struct model_entry *model_entry(const struct model *model, model_id id, enum kind kind);
void model_reset(struct model *model);
/* Resets @model, but hands its entries over to the result. The caller resets that in turn. */
struct model model_retire(struct model *model);
/* Adds the entry @id of another model, with all that it refers to. */
model_id model_copy(struct model *model, const struct model *from, model_id id);

static inline uint32_t model_index(model_id id)
{
	return (uint32_t)id;
}

static inline model_id model_id_at(const struct model *model, uint32_t index)
{
	return (uint64_t)model->generation << 32 | index;
}

/* For caches: is @id set, and of this generation? */
static inline bool model_has(const struct model *model, model_id id)
{
	return id && id >> 32 == model->generation;
}

#define MODEL_ADD(model, kind, type, ...) \
	model_add(model, kind, &(struct type) { __VA_ARGS__ }, sizeof(struct type))

#define model_for_each_label(label, model, labels)					\
	for (const model_id *__at = model_entry(model, labels, KIND_LABELS)->words,	\
	     *__end = __at + model_entry(model, labels, KIND_LABELS)->size / sizeof(*__at); \
	     __at < __end && (label = model_label(model, *__at)); __at++)

#define MODEL_GETTER(name, type, kind)						\
static inline const type *model_##name(const struct model *model, model_id id)	\
{										\
	return (const type *)model_entry(model, id, kind)->words;		\
}

MODEL_GETTER(string, char, KIND_STRING)
MODEL_GETTER(object, struct object, KIND_OBJECT)
MODEL_GETTER(function, struct function, KIND_FUNCTION)
MODEL_GETTER(frame, struct frame, KIND_FRAME)
MODEL_GETTER(stack, struct stack, KIND_STACK)
MODEL_GETTER(task, struct task, KIND_TASK)
MODEL_GETTER(format, struct format, KIND_FORMAT)
MODEL_GETTER(pointer, struct pointer, KIND_POINTER)
MODEL_GETTER(cause, struct cause, KIND_CAUSE)
MODEL_GETTER(label, struct label, KIND_LABEL)
MODEL_GETTER(site, struct site, KIND_SITE)

size_t model_depth(const struct model *model, model_id stack);
model_id model_add_stack(struct model *model, uint64_t flags, const model_id *frames, size_t depth);
/* Returns a kernel stack as far as the entry code of its innermost interrupt. */
model_id model_interrupt_alone(struct model *model, model_id stack);
size_t model_chain_length(const struct model *model, model_id cause);
/*
 * @symbol is as the linker has it: C++ and Rust names are demangled, and a version is cut off, but
 * not "@plt".
 */
model_id model_add_function(struct model *model, const char *symbol, model_id object);
model_id model_add_jit_frame(struct model *model, uint64_t address, const char *name,
			     uint64_t offset);
void model_demangle(struct model *model, struct function *function);
/* Returns the name of the frame's function or, failing that, its file and offset. */
model_id model_name_frame(struct model *model, model_id frame);
/* The text of the label @key of @site, or "". */
const char *model_site_text(const struct model *model, model_id site, const char *key);
/* The module of a kernel frame's @path, or "" for the kernel itself. The caller frees it. */
char *model_module_name(const char *path);
const char *model_event_name(const struct model *model, model_id format);

/* A task outside the recorder's pid namespace has no id either. */
static inline bool is_idle_task(const struct model *model, model_id id)
{
	return !model_task(model, id)->tid &&
	       !strncmp(model_string(model, model_task(model, id)->comm), "swapper",
			strlen("swapper"));
}

static inline bool is_python_frame(const struct model *model, model_id frame)
{
	return model_object(model, model_frame(model, frame)->object)->is_python;
}

static inline const char *model_frame_path(const struct model *model, model_id frame)
{
	return model_string(model, model_object(model, model_frame(model, frame)->object)->path);
}

static inline const char *model_frame_name(struct model *model, model_id frame)
{
	return model_string(model, model_name_frame(model, frame));
}

#endif
