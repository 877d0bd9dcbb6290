// SPDX-License-Identifier: GPL-2.0-only
/* Only such comparisons are rewritten. All else is the kernel's to parse, and to refuse. */
#include <ctype.h>
#include <tracefs.h>

#include "tools/events/filter.h"
#include "tools/trace/comparison.h"
#include "tools/trace/meaning.h"

struct rewriter {
	const struct evlist *evlist;
	const struct sr_add_event *event;
	struct model model;
	struct fields fields;
	model_id format;		/* once it has been read */
	FILE *out;
};

static struct meaning meaning_in_event(struct rewriter *rewriter, const char *field)
{
	const struct sr_add_event *event = rewriter->event;
	struct model *model = &rewriter->model;

	if (!rewriter->format) {
		char *layout = tracefs_event_file_read(NULL, event->system, event->name, "format",
						       NULL);

		layout = layout && strstr(layout, "__print_") ?
			 kernel_resolve_names(rewriter->evlist->kernel, layout) : layout;
		rewriter->format = MODEL_ADD(model, KIND_FORMAT,
					     format, model_add_string(model, event->label),
					     model_add_string(model, layout ?: ""));
		free(layout);
	}
	return meaning_of(&rewriter->fields, rewriter->format, field);
}

/* With no offset, a symbol stands for all of its function or variable. */
static bool put_symbol(struct rewriter *rewriter, const struct comparison *comparison)
{
	const char *field = comparison->field, *plus = strchrnul(comparison->value, '+');
	char *name = xstrndup(comparison->value, plus - comparison->value);
	struct sr_symbol symbol = { .size = sizeof(symbol) };
	struct kallsym found;
	bool is_known = kallsyms_find(&rewriter->evlist->kernel->kallsyms, name, &found) &&
			found.address;

	free(name);
	if (!is_known)
		return false;
	symbol.address = found.address + (*plus ? strtoull(plus + 1, NULL, 0) : 0);
	if (*plus || comparison->test > TEST_UNEQUAL ||
	    stackring_symbol(rewriter->evlist->session, &symbol))
		fprintf(rewriter->out, "%s %s %#llx", field, test_names[comparison->test],
			symbol.address);
	else
		fprintf(rewriter->out, comparison->test == TEST_EQUAL ? "(%s "
			">= %#llx && %s < %#llx)" : "(%s < %#llx || %s >= %#llx)",
			field, symbol.start, field, symbol.start + symbol.length);
	return true;
}

static void put_number(FILE *out, const struct comparison *comparison,
		       const struct meaning *meaning, uint64_t number)
{
	const char *field = comparison->field, *test = test_names[comparison->test];
	unsigned int spare = 64 - 8 * meaning->field->size;

	/* A function that returns an int leaves the rest of the register zero. */
	if (meaning->is_probe && !spare && comparison->test <= TEST_UNEQUAL)
		fprintf(out, "(%s %s %#" PRIx32 " %s ", field, test, (uint32_t)number,
			comparison->test == TEST_EQUAL ? "||" : "&&");
	else
		putc('(', out);
	if (meaning->field->is_signed)
		fprintf(out, "%s %s %" PRId64 ")", field, test, number);
	else
		fprintf(out, "%s %s %#" PRIx64 ")", field, test, number << spare >> spare);
}

/* Returns false if it is to stay as it is. */
static bool rewrite(struct rewriter *rewriter, const struct comparison *comparison)
{
	const char *value = comparison->value;
	struct meaning meaning;
	uint64_t number;

	if (comparison->test == TEST_GLOB || strchr(value, '{') ||
	    (isdigit((unsigned char)value[*value == '-']) && !strpbrk(value, ":|")))
		return false;
	meaning = meaning_in_event(rewriter, comparison->field);
	if (meaning.kind == MEANS_BYTES || strstr(meaning.field->type, "char *"))
		return false;
	if (meaning_parse(&rewriter->fields, &meaning, value, &number))
		put_number(rewriter->out, comparison, &meaning, number);
	else if (!field_may_be_address(meaning.field) || !put_symbol(rewriter, comparison))
		die("--filter: %s of %s cannot be \"%s\"; give %s", comparison->field,
		    rewriter->event->label, value, meaning_hint(&meaning));
	return true;
}

char *filter_resolve(const struct evlist *evlist, const struct sr_add_event *event,
		     const char *expression)
{
	struct rewriter rewriter = {
		.evlist = evlist, .event = event, .fields.model = &rewriter.model
	};
	char *result;
	size_t size;

	rewriter.out = open_memstream(&result, &size);
	if (!rewriter.out)
		xmalloc_failed(0);
	for (const char *at = expression, *end; *at; at = end) {
		struct comparison comparison;

		end = comparison_parse(at, &comparison);
		if (!end || !rewrite(&rewriter, &comparison)) {
			end = end ?: at + 1;
			fwrite(at, 1, end - at, rewriter.out);
		}
		comparison_free(&comparison);
	}
	fclose(rewriter.out);
	fields_free(&rewriter.fields);
	model_reset(&rewriter.model);
	return result;
}
