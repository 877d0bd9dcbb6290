// SPDX-License-Identifier: GPL-2.0-only
/* CTF 1.8 as LTTng lays it out: a metadata file, and a stream of packets for each CPU. */
#include <dirent.h>
#include <endian.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <unistd.h>

#include "tools/output/export/export.h"
#include "tools/trace/output-file.h"
#include "tools/util/values.h"

#define METADATA	"metadata"
#define STREAM		"channel0_"
#define GENERATOR	"generator = \"stackring\";"
#define PACKET_MAGIC	0xc1fc1fc1
#define PACKET_HEAD	48
#define PACKET_TARGET	(64U << 10)

static const char preamble[] =
	"/* CTF 1.8 */\n"
	"typealias integer { size = 32; align = 8; signed = false; } := uint32_t;\n"
	"typealias integer { size = 64; align = 8; signed = false; } := uint64_t;\n"
	"typealias integer { size = 64; align = 8; signed = true; } := int64_t;\n"
	"typealias integer { size = 64; align = 8; signed = false; base = 16; } := address_t;\n"
	"trace { major = 1; minor = 8; byte_order = le; packet.header := struct { uint32_t magic; "
	"}; };\n"
	/*
	 * Trace Compass picks the names of events and fields by the tracer's, and ours are perf's.
	 */
	"env { domain = \"kernel\"; sysname = \"Linux\"; tracer_name = \"perf\"; " GENERATOR " };\n"
	"clock { name = monotonic; freq = 1000000000; offset_s = %" PRId64 "; offset = %" PRId64
	"; absolute = true; };\n"
	"typealias integer { size = 64; align = 8; signed = false; map = clock.monotonic.value; "
	"} := time_t;\n"
	"stream {\n"
	"\tpacket.context := struct {\n"
	"\t\ttime_t timestamp_begin; time_t timestamp_end; uint64_t content_size; "
	"uint64_t packet_size;\n"
	"\t\tuint64_t events_discarded; uint32_t cpu_id;\n"
	"\t};\n"
	"\tevent.header := struct { uint32_t id; time_t timestamp; };\n"
	"\tevent.context := struct {\n"
	"\t\tuint32_t _pid; uint32_t _tid; string _procname;\n"
	"\t\tuint32_t __callstack_kernel_length; "
	"address_t _callstack_kernel[__callstack_kernel_length];\n"
	"\t\tstring _symbols_kernel[__callstack_kernel_length];\n"
	"\t\tuint32_t __callstack_user_length; "
	"address_t _callstack_user[__callstack_user_length];\n"
	"\t\tstring _symbols_user[__callstack_user_length];\n"
	"\t};\n"
	"};\n";

struct stream {
	size_t output;			/* its index */
	FILE *file;
	uint32_t cpu;
	FILE *packet;			/* its events so far */
	char *bytes;
	size_t size;
	uint64_t begin, end, discarded;
};

struct ctf {
	VECTOR(struct output) outputs;
	struct fields *fields;
	const char *folder;
	struct drafts *drafts;
	FILE *metadata;
	struct map streams;		/* by CPU */
	struct map declared;		/* formats */
};

static FILE *create(struct ctf *ctf, const char *name)
{
	size_t index = vector_push(&ctf->outputs, (struct output) { 0 });

	return output_open_export(&ctf->outputs.at[index], ctf->drafts,
				  xasprintf("%s/%s", ctf->folder, name));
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

	if (!stream) {
		stream = xmalloc(sizeof(*stream));
		*stream = (struct stream) {
			.file = create(ctf, short_text(STREAM "%u", sample->cpu)),
			.cpu = sample->cpu,
			.end = sample->time,
		};
		stream->output = ctf->outputs.count - 1;
		begin_packet(stream);
		*slot = (uintptr_t)stream;
	}
	return stream;
}

static bool is_identifier(const char *name)
{
	return !name[strspn(name,
			    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")];
}

static const char *number_type(const struct field *field)
{
	if (field->is_signed)
		return "int64_t";
	return field->is_pointer ? "address_t" : "uint64_t";
}

/* Every number is written as 64 bits, and every array with its length. */
static void declare(struct ctf *ctf, model_id format)
{
	const struct field *field = fields_of_format(ctf->fields, format);
	const char *name = model_event_name(ctf->fields->model, format);
	char *plain = escaped(name, strlen(name), "\"");

	fputs("event {\n\tname = \"", ctf->metadata);
	for (const char *c = plain; *c; c++)
		fprintf(ctf->metadata, *c == '\\' ? "\\%c" : "%c", *c);
	fprintf(ctf->metadata, "\";\n\tid = %u;\n\tfields := struct {\n", model_index(format));
	for (; field; field = field->next) {
		const char *type = number_type(field);

		if (!is_identifier(field->name))
			continue;
		if (field->is_string)
			fprintf(ctf->metadata, "\t\tstring _%s;\n", field->name);
		else if (field->is_array)
			fprintf(ctf->metadata, "\t\tuint32_t __%1$s_length; "
				"%2$s _%1$s[__%1$s_length];\n", field->name, type);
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

static void put_field(FILE *out, const struct field *field, const struct sample *sample)
{
	struct field_value value;

	if (!field_read(field, sample, &value))
		value.count = 0;
	if (field->is_string) {
		put_string(out, value.count ? (const char *)value.data : "", value.count);
	} else if (field->is_array) {
		put_number(out, value.count, 4);
		for (size_t i = 0; i < value.count; i++)
			put_number(out, field_number(&value, i), 8);
	} else {
		put_number(out, value.count && !value.is_unread ? field_number(&value, 0) : 0, 8);
	}
}

static void put_event(struct ctf *ctf, struct stream *stream, const struct sample *sample)
{
	const struct field *field = fields_of_format(ctf->fields, sample->format);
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
	put_stack(stream->packet, model, cause_join(model, sample->user, sample->cause));
	for (; field; field = field->next) {
		if (is_identifier(field->name))
			put_field(stream->packet, field, sample);
	}
}

/*
 * Lists the files of an earlier export, and returns whether the folder has no others.
 * Dies if files of those names are anything else, such as a trace that LTTng made.
 */
static bool find_earlier_export(const char *folder, struct list *files)
{
	char *path = concat(folder, "/" METADATA, NULL), *metadata = NULL;
	DIR *entries = opendir(folder);
	bool is_alone = true;
	struct stat file;

	if (!entries)
		die("cannot write in %s: %m; choose another folder with -o", folder);
	if (!stat(path, &file) && S_ISREG(file.st_mode))
		metadata = read_text(NULL, "/proc/self/fd/%d/" METADATA, dirfd(entries));
	for (const struct dirent *entry; (entry = readdir(entries));) {
		const char *name = entry->d_name;

		if (strcmp(name, METADATA) && fnmatch(STREAM "[0-9]*", name, 0)) {
			is_alone &= !strcmp(name, ".") || !strcmp(name, "..");
			continue;
		}
		path = reconcat(path, folder, "/", name, NULL);
		if (!metadata || !strstr(metadata, GENERATOR) || is_trace_file(path, 0))
			die("%s is not from an earlier export, and would be lost; "
			    "choose another folder with -o", path);
		vector_push(&files->items, xstrdup(path));
	}
	closedir(entries);
	free(metadata);
	free(path);
	return is_alone;
}

/* A reader takes every file in the folder for a stream, so those of an earlier export must go. */
static void publish(struct ctf *ctf, const struct list *earlier)
{
	vector_for_each(path, &earlier->items)
		unlink(*path);
	vector_for_each(output, &ctf->outputs) {
		output_publish_export(output);
		free((char *)output->name);
	}
	free(ctf->outputs.at);
}

void export_ctf(struct input *input, struct drafts *drafts, const char *folder)
{
	int64_t realtime = input->merge.realtime > 0 ? input->merge.realtime : 0;
	struct ctf ctf = { .fields = input->fields, .folder = folder, .drafts = drafts };
	struct list earlier = { 0 };
	struct sample sample;
	bool is_new, is_alone;

	is_new = output_make_folder(drafts, folder);
	is_alone = find_earlier_export(folder, &earlier);
	ctf.metadata = create(&ctf, METADATA);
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

	where_check(input->selection->where, input->fields);
	map_for_each(entry, &ctf.streams) {
		struct stream *stream = (struct stream *)entry->value;

		end_packet(stream);
		output_close_export(&ctf.outputs.at[stream->output], stream->file);
		free(stream);
	}
	output_close_export(ctf.outputs.at, ctf.metadata);
	publish(&ctf, &earlier);
	/* A folder that was empty may be a shared one, such as /var/tmp. */
	if (is_new || (is_alone && earlier.items.count))
		output_make_folder_private(folder);
	list_free(&earlier);
	map_clear(&ctf.streams);
	map_clear(&ctf.declared);
}
