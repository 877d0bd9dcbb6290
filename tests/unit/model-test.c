// SPDX-License-Identifier: GPL-2.0-only
/* Checks the model's ids, and ends by using a stale one, which must be fatal. */
#include <assert.h>

#include "tools/trace/model.h"

int main(void)
{
	struct model model = { 0 };
	model_id old = model_add_string(&model, "old"), new;

	assert(old == model_add_string(&model, "old") && old != model_add_string(&model, "older"));
	assert(!model_add_string(&model, ""));
	model_reset(&model);
	new = model_add_string(&model, "new");
	assert(model_index(new) == model_index(old) && new != old && !model_has(&model, old));
	assert(!*model_string(&model, 0));
	puts(model_string(&model, old));
	return 0;
}
