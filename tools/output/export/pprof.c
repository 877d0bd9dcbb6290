// SPDX-License-Identifier: GPL-2.0-only
/* pprof's profile.proto, gzipped. Its ids are made from the model's. */
#include <zlib.h>

#include "tools/output/export/export.h"
#include "tools/output/export/protobuf.h"

/* The numbers of the fields that we write, by message. */
enum {
	SAMPLE_TYPE = 1, SAMPLE, MAPPING, LOCATION, FUNCTION, STRING, TIME = 9, DURATION,
	PERIOD_TYPE, PERIOD, COMMENT
};
enum { TYPE_NAME = 1, TYPE_UNIT };
enum { SAMPLE_LOCATION = 1, SAMPLE_VALUE, SAMPLE_LABEL };
enum { LABEL_KEY = 1, LABEL_TEXT, LABEL_NUMBER, LABEL_UNIT };
enum {
	ID = 1, MAPPING_START, MAPPING_LIMIT, MAPPING_OFFSET, MAPPING_FILE, MAPPING_BUILD_ID,
	MAPPING_HAS_FUNCTIONS
};
enum { LOCATION_MAPPING = 2, LOCATION_ADDRESS, LOCATION_LINE };
enum { LINE_FUNCTION = 1, LINE_NUMBER };
enum { FUNCTION_NAME = 2, FUNCTION_FILE = 4 };

enum naming { ALL_NAMED = 1, SOME_UNNAMED };

struct pprof {
	struct model *model;
	struct message profile;
	struct map strings;		/* to their places in the table */
	struct map written;		/* locations */
	struct map objects;		/* to an enum naming */
};

static void put_string(struct pprof *pprof, struct message *message, int field, const char *text)
{
	uint64_t *place = map_at(&pprof->strings, model_add_string(pprof->model, text));

	if (!*place) {
		char *plain = escaped(text, strlen(text), "");

		*place = pprof->strings.used;
		proto_bytes(&pprof->profile, STRING, plain, strlen(plain));
		free(plain);
	}
	if (message)
		proto_number(message, field, *place - 1);
}

static void put_type(struct pprof *pprof, int field, const char *name, const char *unit)
{
	struct message type = { 0 };

	put_string(pprof, &type, TYPE_NAME, name);
	put_string(pprof, &type, TYPE_UNIT, unit);
	proto_message(&pprof->profile, field, &type);
}

/*
 * A file is mapped where it was linked. The kernel, and a file of the first format, fill the
 * address space.
 */
static void put_mapping(struct pprof *pprof, model_id id)
{
	const struct object *object = model_object(pprof->model, id);
	struct message mapping = { 0 };

	proto_number(&mapping, ID, model_index(id));
	proto_number(&mapping, MAPPING_START, object->code_address);
	proto_number(&mapping, MAPPING_LIMIT,
		     object->code_size ? object->code_address + object->code_size + 1 : UINT64_MAX);
	proto_number(&mapping, MAPPING_OFFSET, object->code_offset);
	put_string(pprof, &mapping, MAPPING_FILE, model_string(pprof->model, object->path));
	put_string(pprof, &mapping, MAPPING_BUILD_ID, model_string(pprof->model, object->build_id));
	/* Without this, pprof looks for the file, and names its frames if it finds that. */
	proto_number(&mapping, MAPPING_HAS_FUNCTIONS, map_get(&pprof->objects, id) == ALL_NAMED);
	proto_message(&pprof->profile, MAPPING, &mapping);
}

static const char *function_name(struct model *model, model_id id)
{
	struct frame frame = *model_frame(model, id);

	frame.address = frame.start ?: frame.address;
	return model_frame_name(model, model_add(model, KIND_FRAME, &frame, sizeof(frame)));
}

/* A frame from a damaged block has index 0, which is no id in pprof. */
static uint64_t location_id(model_id frame, bool is_call)
{
	return 2ULL * model_index(frame) + is_call + 1;
}

/* pprof takes an address as it is, so that of a call must lie within the instruction. */
static void put_location(struct pprof *pprof, model_id id, bool is_call)
{
	const struct frame *frame = model_frame(pprof->model, id);
	const struct object *object = model_object(pprof->model, frame->object);
	struct message location = { 0 }, line = { 0 }, function = { 0 };
	uint64_t number = location_id(id, is_call), *naming;

	if ((*map_at(&pprof->written, number))++)
		return;
	naming = map_at(&pprof->objects, frame->object);
	*naming = frame->function && *naming != SOME_UNNAMED ? ALL_NAMED : SOME_UNNAMED;
	proto_number(&function, ID, number);
	put_string(pprof, &function, FUNCTION_NAME, function_name(pprof->model, id));
	put_string(pprof, &function, FUNCTION_FILE,
		   model_string(pprof->model, object->is_python ? object->path : frame->file));
	proto_message(&pprof->profile, FUNCTION, &function);

	proto_number(&line, LINE_FUNCTION, number);
	proto_number(&line, LINE_NUMBER, frame->line);
	proto_number(&location, ID, number);
	proto_number(&location, LOCATION_MAPPING, model_index(frame->object));
	proto_number(&location, LOCATION_ADDRESS,
		     frame->address - is_call - object->code_offset + object->code_address);
	proto_message(&location, LOCATION_LINE, &line);
	proto_message(&pprof->profile, LOCATION, &location);
}

static void put_stack(struct pprof *pprof, struct message *sample, model_id stack)
{
	for (size_t i = 0; i < model_depth(pprof->model, stack); i++) {
		model_id frame = model_stack(pprof->model, stack)->frames[i];
		const struct frame *place = model_frame(pprof->model, frame);
		bool is_call = place->address && place->address != place->start &&
			       (place->offset || !place->function) &&
			       (i || !(model_stack(pprof->model, stack)->flags & SR_STACK_EXACT));

		put_location(pprof, frame, is_call);
		proto_number(sample, SAMPLE_LOCATION, location_id(frame, is_call));
	}
}

static void put_label(struct pprof *pprof, struct message *sample, const char *prefix,
		      const struct label *label)
{
	char *key = concat(prefix, model_string(pprof->model, label->key), NULL);
	struct message message = { 0 };

	put_string(pprof, &message, LABEL_KEY, key);
	put_string(pprof, &message, LABEL_TEXT, model_string(pprof->model, label->text));
	proto_number(&message, LABEL_NUMBER, label->number);
	put_string(pprof, &message, LABEL_UNIT, model_string(pprof->model, label->unit));
	proto_message(sample, SAMPLE_LABEL, &message);
	free(key);
}

static void put_sample(struct pprof *pprof, const struct profile_row *row, bool weighed)
{
	const struct site *site = model_site(pprof->model, row->site);
	struct message sample = { 0 };
	const struct label *label;

	put_stack(pprof, &sample, site->kernel);
	put_stack(pprof, &sample, cause_join(pprof->model, site->user, site->cause));
	proto_number(&sample, SAMPLE_VALUE, row->count);
	if (weighed)
		proto_number(&sample, SAMPLE_VALUE, row->weight);
	model_for_each_label(label, pprof->model, site->labels)
		put_label(pprof, &sample, "", label);
	model_for_each_label(label, pprof->model, model_site(pprof->model, site->waker)->labels)
		put_label(pprof, &sample, "waker_", label);
	proto_message(&pprof->profile, SAMPLE, &sample);
}

/*
 * pprof takes the first mapping for the main program's. This is the one that the heaviest stack
 * has.
 */
static model_id main_program(const struct profile *profile)
{
	const struct model *model = profile->model;

	vector_for_each(row, &profile->rows) {
		model_id stack = model_site(model, row->site)->user;

		for (size_t i = model_depth(model, stack); i--;) {
			model_id object = model_frame(model,
						      model_stack(model, stack)->frames[i])->object;

			if (model_object(model, object)->is_program)
				return object;
		}
	}
	return 0;
}

static void write_gzip(const struct message *message, FILE *out)
{
	z_stream stream = { .next_in = message->bytes.at, .avail_in = message->bytes.count };
	unsigned char buffer[1 << 16];
	int result;

	if (message->bytes.count > INT32_MAX)
		die("the profile is over pprof's limit of 2 GiB; select less of the trace");
	/* Adding 16 to the window's bits asks for gzip's framing. */
	if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS + 16, 8, Z_DEFAULT_STRATEGY))
		xmalloc_failed(0);
	do {
		stream.next_out = buffer;
		stream.avail_out = sizeof(buffer);
		result = deflate(&stream, Z_FINISH);
		fwrite(buffer, 1, sizeof(buffer) - stream.avail_out, out);
	} while (result == Z_OK);
	deflateEnd(&stream);
}

void export_pprof(const struct profile *profile, FILE *out)
{
	struct pprof pprof = { .model = profile->model };
	model_id program = main_program(profile);
	char *comment = xasprintf("%" PRIu64 " events lost; of %" PRIu64 " stacks, %" PRIu64
				  " cut and %" PRIu64 " incomplete", profile->lost, profile->events,
				  profile->truncated, profile->incomplete);

	put_string(&pprof, NULL, 0, "");
	put_type(&pprof, SAMPLE_TYPE, "events", "count");
	if (profile->weighed_by)
		put_type(&pprof, SAMPLE_TYPE, profile->weighed_by, weight_unit(profile));
	vector_for_each(row, &profile->rows)
		put_sample(&pprof, row, profile->weighed_by);
	if (program)
		put_mapping(&pprof, program);
	map_for_each(entry, &pprof.objects) {
		if (entry->key && entry->key != program)
			put_mapping(&pprof, entry->key);
	}
	put_type(&pprof, PERIOD_TYPE, profile->hz ? "cpu" : "events",
		 profile->hz ? "nanoseconds" : "count");
	proto_number(&pprof.profile, PERIOD, profile->hz ? NS_PER_S / profile->hz : 1);
	proto_number(&pprof.profile, TIME, profile->began);
	proto_number(&pprof.profile, DURATION, profile->duration);
	put_string(&pprof, &pprof.profile, COMMENT, comment);

	write_gzip(&pprof.profile, out);
	free(comment);
	free(pprof.profile.bytes.at);
	map_clear(&pprof.strings);
	map_clear(&pprof.written);
	map_clear(&pprof.objects);
}
