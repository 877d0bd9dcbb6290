// SPDX-License-Identifier: GPL-2.0-only
/* An event's whole format file, with a record to print by it. */
#include "tests/fuzz/fuzz.h"
#include "tools/trace/fields/fields.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const uint8_t record[] = {
		0, 0, 0, 0, 0, 0, 0, 0x80, 'c', 'o', 'm', 'm', 5, 6, 7, 8,
		32, 0, 4, 0, 0, 0, 4, 0, 'a', 'b', 'c', 'd',
	};
	struct sample sample = { .fields = record, .fields_size = sizeof(record) };
	char *layout = xmemdup(data, size, size + 1);
	struct model model = { 0 };
	struct fields fields = { &model };

	sample.format = MODEL_ADD(&model, KIND_FORMAT, format, 0, model_add_string(&model, layout));
	assert(fields_text(&fields, &sample, &size));
	fields_free(&fields);
	model_reset(&model);
	free(layout);
	return 0;
}
