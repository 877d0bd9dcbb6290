// SPDX-License-Identifier: GPL-2.0-only
/* CTF 1.8 as LTTng lays it out: a metadata file, and a stream of packets for each CPU. */
#include <endian.h>
#include <glob.h>
#include <unistd.h>

#include "tools/output/export.h"
#include "tools/util/output-file.h"

#define PACKET_MAGIC	0xc1fc1fc1
#define PACKET_HEAD	48
#define PACKET_TARGET	(64U << 10)

static const char preamble[] =
	"/* CTF 1.8 */\n"
	"typealias integer { size = 32; align = 8; signed = false; } := uint32_t;\n"
	"typealias integer { size = 64; align = 8; signed = false; } := uint64_t;\n"
	"typealias integer { size = 64; align = 8; signed = true; } := int64_t;\n"
	"typealias integer { size = 64; align = 8; signed = false; base = 16; } := address_t;\n"
	"trace { major = 1; minor = 8; byte_order = le; packet.header := struct { uint32_t magic; }; };\n"
	/* Trace Compass picks the names of events and fields by the tracer's, and ours are perf's. */
	"env { domain = \"kernel\"; sysname = \"Linux\"; tracer_name = \"perf\"; generator = \"stackring\"; };\n"
	"clock { name = monotonic; freq = 1000000000; offset_s = %" PRId64 "; offset = %" PRId64 "; absolute = true; };\n"
	"typealias integer { size = 64; align = 8; signed = false; map = clock.monotonic.value; } := time_t;\n"
	"stream {\n"
	"\tpacket.context := struct {\n"
	"\t\ttime_t timestamp_begin; time_t timestamp_end; uint64_t content_size; uint64_t packet_size;\n"
	"\t\tuint64_t events_discarded; uint32_t cpu_id;\n"
	"\t};\n"
	"\tevent.header := struct { uint32_t id; time_t timestamp; };\n"
	"\tevent.context := struct {\n"
	"\t\tuint32_t _pid; uint32_t _tid; string _procname;\n"
	"\t\tuint32_t __callstack_kernel_length; address_t _callstack_kernel[__callstack_kernel_length];\n"
	"\t\tstring _symbols_kernel[__callstack_kernel_length];\n"
	"\t\tuint32_t __callstack_user_length; address_t _callstack_user[__callstack_user_length];\n"
	"\t\tstring _symbols_user[__callstack_user_length];\n"
	"\t};\n"
	"};\n";

struct stream {
	FILE *file;
	uint32_t cpu;
	FILE *packet;			/* its events so far */
	char *bytes;
	size_t size;
	uint64_t begin, end, discarded;
};

struct ctf {
	struct fields *fields;
	const char *folder;
	FILE *metadata;
	struct map streams;		/* by CPU */
	struct map declared;		/* formats */
};

static FILE *create(const struct ctf *ctf, const char *name)
{
	char *path = xasprintf("%s/%s", ctf->folder, name);
	FILE *file = fopen(path, "we");

	if (!file)
		die("cannot write %s: %m; choose another folder with -o", path);
	free(path);
	return file;
}

static void put_number(FILE *out, uint64_t value, size_t size)
{
	value = htole64(value);
	fwrite_unlocked(&value, size, 1, out);
}

static void put_string(FILE *out, const char *text, size_t size)
{
	put_escaped(out, text, size, "");
	putc_unlocked('\0', out);
}

static void begin_packet(struct stream *stream)
{
	stream->packet = open_memstream(&stream->bytes, &stream->size);
	if (!stream->packet)
		xmalloc_failed(0);
	stream->begin = stream->end;
}

static void end_packet(struct stream *stream)
{
	if (fclose(stream->packet))
		xmalloc_failed(stream->size);
	put_number(stream->file, PACKET_MAGIC, 4);
	put_number(stream->file, stream->begin, 8);
	put_number(stream->file, stream->end, 8);
	put_number(stream->file, 8 * (PACKET_HEAD + stream->size), 8);
	put_number(stream->file, 8 * (PACKET_HEAD + stream->size), 8);
	put_number(stream->file, stream->discarded, 8);
	put_number(stream->file, stream->cpu, 4);
	fwrite(stream->bytes, 1, stream->size, stream->file);
	free(stream->bytes);
}

static struct stream *stream_of(struct ctf *ctf, const struct sample *sample)
{
	uint64_t *slot = map_at(&ctf->streams, sample->cpu);
	struct stream *stream = (struct stream *)*slot;
	char name[32];

	if (!stream) {
		snprintf(name, sizeof(name), "channel0_%u", sample->cpu);
		stream = xmalloc(sizeof(*stream));
		*stream = (struct stream) { create(ctf, name), sample->cpu, .end = sample->time };
		begin_packet(stream);
		*slot = (uintptr_t)stream;
	}
	return stream;
}

static bool is_identifier(const char *name)
{
	return !name[strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")];
}

/* Every number is written as 64 bits, and every array with its length. */
static void declare(struct ctf *ctf, model_id format)
{
	const struct tep_format_field *field = fields_of_format(ctf->fields, format);
	const char *name = model_event_name(ctf->fields->model, format);
	char *plain = escaped(name, strlen(name), "\"");

	fputs("event {\n\tname = \"", ctf->metadata);
	for (const char *c = plain; *c; c++)
		fprintf(ctf->metadata, *c == '\\' ? "\\%c" : "%c", *c);
	fprintf(ctf->metadata, "\";\n\tid = %u;\n\tfields := struct {\n", model_index(format));
	for (; field; field = field->next) {
		const char *type = field->flags & TEP_FIELD_IS_SIGNED ? "int64_t" :
				   field->flags & TEP_FIELD_IS_POINTER ? "address_t" : "uint64_t";

		if (!is_identifier(field->name))
			continue;
		if (field_is_string(field))
			fprintf(ctf->metadata, "\t\tstring _%s;\n", field->name);
		else if (field_is_array(field))
			fprintf(ctf->metadata, "\t\tuint32_t __%1$s_length; %2$s _%1$s[__%1$s_length];\n",
				field->name, type);
		else
			fprintf(ctf->metadata, "\t\t%s _%s;\n", type, field->name);
	}
	fputs("\t};\n};\n", ctf->metadata);
	free(plain);
}

static void put_stack(FILE *out, struct model *model, model_id id)
{
	const struct stack *stack = model_stack(model, id);
	size_t depth = model_depth(model, id);

	put_number(out, depth, 4);
	for (size_t i = 0; i < depth; i++)
		put_number(out, model_frame(model, stack->frames[i])->address, 8);
	for (size_t i = 0; i < depth; i++) {
		const char *name = frame_title(model, stack->frames[i]);

		put_string(out, name, strlen(name));
	}
}

static void put_field(FILE *out, const struct tep_format_field *field, const struct sample *sample)
{
	struct field_value value;

	if (!field_read(field, sample, &value))
		value.count = 0;
	if (field_is_string(field)) {
		put_string(out, value.count ? (const char *)value.data : "", value.count);
	} else if (field_is_array(field)) {
		put_number(out, value.count, 4);
		for (size_t i = 0; i < value.count; i++)
			put_number(out, field_number(&value, i), 8);
	} else {
		put_number(out, value.count ? field_number(&value, 0) : 0, 8);
	}
}

static void put_event(struct ctf *ctf, struct stream *stream, const struct sample *sample)
{
	const struct tep_format_field *field = fields_of_format(ctf->fields, sample->format);
	struct model *model = ctf->fields->model;
	const struct task *task = model_task(model, sample->task);
	const char *comm = model_string(model, task->comm);

	if (!(*map_at(&ctf->declared, sample->format))++)
		declare(ctf, sample->format);
	put_number(stream->packet, model_index(sample->format), 4);
	put_number(stream->packet, stream->end, 8);
	put_number(stream->packet, task->pid, 4);
	put_number(stream->packet, task->tid, 4);
	put_string(stream->packet, comm, strlen(comm));
	put_stack(stream->packet, model, sample->kernel);
	put_stack(stream->packet, model, sample->user);
	for (; field; field = field->next) {
		if (is_identifier(field->name))
			put_field(stream->packet, field, sample);
	}
}

/* A reader takes every file there for a stream, so those of an earlier export must go. */
static void prepare_folder(const char *folder)
{
	char *pattern = xasprintf("%s/channel0_[0-9]*", folder);
	glob_t old = { 0 };

	if (mkdir(folder, 0777) && errno != EEXIST)
		die("cannot make the folder %s: %m; choose another with -o", folder);
	if (!strpbrk(folder, "*?[\\"))
		glob(pattern, 0, NULL, &old);
	for (size_t i = 0; i < old.gl_pathc; i++)
		unlink(old.gl_pathv[i]);
	globfree(&old);
	free(pattern);
}

void export_ctf(struct input *input, const char *folder)
{
	int64_t realtime = input->merge.realtime > 0 ? input->merge.realtime : 0;
	struct ctf ctf = { input->fields, folder };
	struct sample sample;

	prepare_folder(folder);
	ctf.metadata = create(&ctf, "metadata");
	fprintf(ctf.metadata, preamble, realtime / (int64_t)NS_PER_S, realtime % (int64_t)NS_PER_S);
	while (input_next(input, &sample)) {
		struct stream *stream = stream_of(&ctf, &sample);

		/* Readers tell a loss from the difference between two packets. */
		if (sample.lost || ftell(stream->packet) >= PACKET_TARGET) {
			end_packet(stream);
			begin_packet(stream);
			stream->discarded += sample.lost;
		}
		/* In a stream, time may not step back. */
		stream->end = sample.time > stream->end ? sample.time : stream->end;
		if (!sample.lost)
			put_event(&ctf, stream, &sample);
	}

	map_for_each(entry, &ctf.streams) {
		struct stream *stream = (struct stream *)entry->value;

		end_packet(stream);
		finish_output(stream->file, folder);
		fclose(stream->file);
		free(stream);
	}
	finish_output(ctf.metadata, folder);
	fclose(ctf.metadata);
	map_clear(&ctf.streams);
	map_clear(&ctf.declared);
}
