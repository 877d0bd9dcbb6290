// SPDX-License-Identifier: GPL-2.0-only
/* An entry that is recorded once for each word of an array; see SR_ADD_EACH. */
#include <linux/uaccess.h>

#include "sources/function/call.h"

static bool sr_is_argument(const struct sr_value *value)
{
	return value->base >= SR_BASE_ARGUMENT && !value->loads && value->size == sizeof(u64);
}

bool sr_values_fit_each(const struct sr_values *values)
{
	const struct sr_value *count = values->first;

	return values->end - count >= 2 && sr_is_argument(count) && sr_is_argument(count + 1);
}

void sr_record_each(const struct sr_functions *source, struct sr_moment moment)
{
	struct sr_cpu *cpu = sr_this_cpu(source->source.session);
	u64 bases[SR_BASES], count, *word = bases + source->values.first[1].base;
	struct sr_made_frame frame;
	const struct sr_origin origin = sr_entry_origin(&frame, &moment);
	const u64 *words;

	sr_copy_arguments(bases + SR_BASE_ARGUMENT, moment.regs);
	words = (const u64 *)*word;
	count = bases[source->values.first->base];
	for (u64 i = 0; i < (words ? count : !!count); i++) {
		if (i == SR_EACH_MAX ||
		    (words && copy_from_kernel_nofault(word, words + i, sizeof(*word)))) {
			sr_count_lost(cpu, &cpu->oversize);
			break;
		}
		sr_function_event(source, &moment, bases, &origin, source->without, false);
	}
}
