// SPDX-License-Identifier: GPL-2.0-only
/* The last line of an event's format, on fields of each kind. */
#include "tests/fuzz/fuzz.h"
#include "tools/trace/fields/fields.h"

static const char head[] = "name: e\nID: 1\nformat:\n\tfield:unsigned short "
			   "common_type;\toffset:0;\tsize:2;\tsigned:0;\n\n"
	"\tfield:long n;\toffset:8;\tsize:8;\tsigned:1;\n"
	"\tfield:u8 a[8];\toffset:16;\tsize:8;\tsigned:0;\n"
	"\tfield:__data_loc char[] d;\toffset:24;\tsize:4;\tsigned:0;\n\nprint fmt: ";

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const uint8_t record[] = { 0, 0, 0, 0, 0, 0, 0, 0x80, 10, 0, 3, 4, 5, 6, 7, 8, 28, 0,
					  4, 0, 'a', 'b', 'c', 'd' };
	char *text = xmemdup(data, size, size + 1), *layout = concat(head, text, NULL);
	struct sample sample = { .fields = record, .fields_size = sizeof(record) };
	struct model model = { 0 };
	struct fields fields = { &model };

	sample.format = MODEL_ADD(&model, KIND_FORMAT, format, 0, model_add_string(&model, layout));
	assert(fields_text(&fields, &sample, &size));
	fields_free(&fields);
	model_reset(&model);
	free(layout);
	free(text);
	return 0;
}
