// SPDX-License-Identifier: GPL-2.0-only
#include "tools/events/filter.h"
#include "tools/kernel/host.h"
#include "tools/kernel/event-layout.h"
#include "tools/trace/notes.h"
#include "tools/trace/fields/predicate.h"

struct writer {
	const struct evlist *evlist;
	struct evsel *evsel;
	struct sr_add_event *event;
	struct model model;
	struct fields fields;
	model_id format;
	FILE *out;
};

/* One comparison, on its way out. */
struct term {
	const struct comparison *comparison;
	const char *name;		/* of the field, as the kernel knows it */
	struct meaning meaning;
	struct predicate predicate;
	size_t alternatives;		/* that have been written */
};

static void __noreturn refuse(const struct writer *writer, const struct comparison *comparison,
			      const char *reason)
{
	die("--filter: %s %s \"%s\" makes no sense for %s: %s", comparison->field,
	    test_names[comparison->test], comparison->value, writer->event->label, reason);
}

static void begin_alternative(struct writer *writer, struct term *term)
{
	fputs(term->alternatives++ ? " || " : "", writer->out);
}

static void put_bound(struct writer *writer, const struct term *term, const char *test,
		      uint64_t bits)
{
	const struct field *field = term->meaning.field;
	unsigned int spare = 64 - 8 * field->size;

	if (field->is_signed)
		fprintf(writer->out, "%s %s %" PRId64, term->name, test,
			(int64_t)(bits << spare) >> spare);
	else
		fprintf(writer->out, "%s %s %#" PRIx64, term->name, test, bits);
}

/* @bits is 32 or 64 for a range that holds only in such system calls, and otherwise 0. */
static void put_range(struct writer *writer, struct term *term, struct range range, int bits)
{
	begin_alternative(writer, term);
	fprintf(writer->out, bits ? "(common_type == %d && " : "(", bits);
	if (range.low == range.high) {
		put_bound(writer, term, "==", range.low);
	} else {
		put_bound(writer, term, ">=", range.low);
		fputs(" && ", writer->out);
		put_bound(writer, term, "<=", range.high);
	}
	putc(')', writer->out);
}

/* With no offset, a symbol stands for all of its function or variable. */
static void put_symbol(struct writer *writer, struct term *term, const char *text)
{
	const char *plus = strchrnul(text, '+');
	char *name = xstrndup(text, plus - text);
	struct sr_symbol symbol = { .size = sizeof(symbol) };
	struct kallsym_list found = kallsyms_named(&writer->evlist->kernel->kallsyms, name);

	vector_for_each(each, &found.symbols) {
		struct range range = { .low = each->address + strtoull(plus + !!*plus, NULL, 0) };

		symbol.address = range.high = range.low;
		if (!*plus && !stackring_symbol(writer->evlist->session, &symbol))
			range.high = symbol.start + symbol.length - 1;
		put_range(writer, term, range, 0);
	}
	if (!found.symbols.count)
		refuse(writer, term->comparison, "give a number, or a kernel symbol");
	if (!found.symbols.at->address)
		refuse(writer, term->comparison, KPTR_ADVICE);
	kallsym_list_free(&found);
	free(name);
}

static void put_string(struct writer *writer, struct term *term, const char *test, const char *text)
{
	char quote = strchr(text, '"') ? '\'' : '"';

	if (strchr(text, quote))
		refuse(writer, term->comparison,
		       "the kernel takes no text with both kinds of quote");
	begin_alternative(writer, term);
	fprintf(writer->out, "%s %s %c%s%c", term->name, test, quote, text, quote);
}

static void put_alternatives(struct writer *writer, struct term *term)
{
	const struct predicate *predicate = &term->predicate;
	const struct field *field = term->meaning.field;
	bool is_text = field->is_string || strstr(field->type, "char *");
	bool by_bits = predicate->depends_on_bits && !strcmp(field->name, "id");

	if (!is_text && (predicate->glob || !term->meaning.segment_count))
		refuse(writer, term->comparison, "the kernel cannot compare that; "
		       "select by it when you read the trace, with --where");
	writer->event->flags |= by_bits ? SR_ADD_FILTER_BITS : 0;
	vector_for_each(range, &predicate->ranges.list)
		put_range(writer, term, *range, by_bits ? 64 : 0);
	for (size_t i = 0; by_bits && i < predicate->ranges_32_bit.list.count; i++)
		put_range(writer, term, predicate->ranges_32_bit.list.at[i], 32);
	if (predicate->any_bit) {
		begin_alternative(writer, term);
		put_bound(writer, term, "&", predicate->any_bit);
	}
	if (predicate->glob)
		put_string(writer, term, "~", predicate->glob);
	vector_for_each(text, &predicate->texts.items) {
		if (is_text)
			put_string(writer, term, "==", *text);
		else
			put_symbol(writer, term, *text);
	}
	if (!term->alternatives)
		refuse(writer, term->comparison, "only 32-bit programs have that call; "
		       "use raw_syscalls:sys_enter");
}

/* The module matches a system call's strings. Returns the result's bit in common_type. */
static unsigned int add_glob(struct writer *writer, const struct term *term, const char *text,
			     bool is_literal)
{
	struct sr_glob glob = { .offset = term->meaning.field->offset };
	size_t length = 0, tails = 0;

	for (; *text; text++) {
		if (length + 3 > sizeof(glob.pattern))
			refuse(writer, term->comparison, "that is too long for the kernel; "
			       "use ~ and a shorter glob");
		if (is_literal && strchr("*?[\\", *text))
			glob.pattern[length++] = '\\';
		glob.pattern[length++] = *text;
	}
	vector_for_each(known, &writer->evsel->globs) {
		if (!memcmp(known, &glob, sizeof(glob)))
			return 1U << (known - writer->evsel->globs.at);
		tails += strlen(strchrnul(known->pattern, '*'));
	}
	if (tails + strlen(strchrnul(glob.pattern, '*')) > SR_GLOB_TAILS_MAX)
		refuse(writer, term->comparison, "one event's globs can have 256 bytes in all from "
		       "their first * on; shorten them, or use --where");
	if (writer->evsel->globs.count == SR_GLOBS_MAX)
		refuse(writer, term->comparison,
		       short_text("one event's filters can test %d texts; join some in a glob",
				  SR_GLOBS_MAX));
	return 1U << vector_push(&writer->evsel->globs, glob);
}

/* Text that could not be read is neither equal to any, nor unequal. */
static void put_pointee(struct writer *writer, const struct term *term)
{
	const struct predicate *predicate = &term->predicate;
	unsigned int bits = predicate->glob ? add_glob(writer, term, predicate->glob, false) : 0;

	if (starts_with(writer->event->name, "sys_exit_execve"))
		warn("%s has its path only if it has failed; for the others, use --syscalls execve",
		     writer->event->name);
	vector_for_each(text, &predicate->texts.items)
		bits |= add_glob(writer, term, *text, true);
	if (predicate->is_negated)
		fprintf(writer->out, "(common_type & %#x && !(common_type & %#x))",
			add_glob(writer, term, "*", false), bits);
	else
		fprintf(writer->out, "(common_type & %#x)", bits);
}

/* The kernel has room for one id of the running task. */
static void choose_id(struct writer *writer, const struct comparison *comparison, uint32_t flag)
{
	writer->event->flags |= flag;
	if (writer->event->flags & SR_ADD_FILTER_PID && writer->event->flags & SR_ADD_FILTER_TID)
		refuse(writer, comparison, "one event's filters can test pid or tid, but not both");
}

/* Finds what every event has. Fails for a name that is none of that. */
static bool find_common(struct writer *writer, struct term *term)
{
	static const struct field number = {
		.name = "", .type = "int", .size = sizeof(int), .is_signed = true
	};
	static const struct field comm = {
		.name = "", .type = "char[16]", .size = 16, .is_array = true, .is_string = true
	};
	const char *name = term->comparison->field;

	term->meaning = meaning_of_plain(&number);
	if (!strcasecmp(name, "comm") || !strcasecmp(name, "common_comm")) {
		term->name = "COMM";
		term->meaning = meaning_of_plain(&comm);
	} else if (!strcasecmp(name, "cpu") || !strcasecmp(name, "common_cpu")) {
		term->name = "CPU";
	} else if (!strcasecmp(name, "pid") || !strcasecmp(name, "tid") ||
		   !strcmp(name, "common_pid")) {
		term->name = "common_pid";
		choose_id(writer, term->comparison,
			  strcasecmp(name, "pid") ? SR_ADD_FILTER_TID : SR_ADD_FILTER_PID);
	}
	return term->name;
}

/* These are the kernel's own to parse, and to refuse. */
static bool is_kernels_own(const struct comparison *comparison)
{
	return (!comparison->is_quoted && strchr(comparison->value, '{')) ||
	       strstr(comparison->field, ".ustring") || strstr(comparison->field, ".function") ||
	       strstr(" common_flags common_preempt_count common_type ",
		      short_text(" %s ", comparison->field));
}

static void put_comparison(struct writer *writer, const struct comparison *comparison)
{
	const char *name = comparison->field, *quote = comparison->is_quoted ? "\"" : "";
	struct term term = { .comparison = comparison };
	char *fault;

	if (is_kernels_own(comparison)) {
		fprintf(writer->out, "%s %s %s%s%s", name, test_names[comparison->test], quote,
			comparison->value, quote);
		return;
	}
	name = without_field_prefix(name);
	term.meaning = meaning_of(&writer->fields, writer->format, name);
	if (term.meaning.field)
		term.name = term.meaning.field->name;
	else if (!strcasecmp(name, "ret") && starts_with(writer->event->name, "sys_enter_"))
		die("--filter: a system call's entry has no result yet; choose by that with "
		    "--failed or --where, or filter -e sys_exit_%s",
		    writer->event->name + strlen("sys_enter_"));
	else if (!find_common(writer, &term))
		die("--filter: %s has no field \"%s\"; "
		    "it has: %s; and all have comm, pid, tid and cpu",
		    writer->event->label, name, fields_list(&writer->fields, writer->format));
	fault = predicate_init(&term.predicate, &writer->fields, &term.meaning, comparison);
	if (fault)
		refuse(writer, comparison, fault);
	if (term.meaning.field->pointee_of && !(writer->evlist->flags & SR_ADD_PERF)) {
		put_pointee(writer, &term);
		predicate_free(&term.predicate);
		return;
	}
	putc('(', writer->out);
	/* A number that could not be read is neither equal to any, nor unequal. */
	if (term.meaning.field->unread)
		fprintf(writer->out, "!(%s & %#x) && ", UNREAD_FIELD,
			term.meaning.field->unread_bit);
	fputs(term.predicate.is_negated ? "!(" : "(", writer->out);
	put_alternatives(writer, &term);
	fputs("))", writer->out);
	predicate_free(&term.predicate);
}

static void put_condition(struct writer *writer, const struct condition *condition)
{
	if (!condition->operator) {
		put_comparison(writer, &condition->comparison);
		return;
	}
	fputs(condition->right ? "(" : "!(", writer->out);
	put_condition(writer, condition->left);
	if (condition->right) {
		fputs(condition->operator == '&' ? " && " : " || ", writer->out);
		put_condition(writer, condition->right);
	}
	putc(')', writer->out);
}

char *filter_resolve(const struct evlist *evlist, struct evsel *evsel, const char *expression)
{
	struct sr_add_event *event = &evsel->request;
	struct writer writer = {
		.evlist = evlist, .evsel = evsel, .event = event, .fields.model = &writer.model
	};
	char *layout = evsel->probe.loads ? evsel_format(evsel) :
		       evsel_syscall_format(evlist, evsel) ?:
		       event_layout(evlist->kernel, event->system, event->name, event->label);
	struct condition *condition = condition_parse("--filter", expression);
	char *result;
	size_t size;

	writer.fields.syscalls = notes_get(evlist->notes, NOTE_SYSCALLS);
	writer.format = MODEL_ADD(&writer.model, KIND_FORMAT, format,
				  model_add_string(&writer.model, event->label),
				  model_add_string(&writer.model, layout ?: ""));
	writer.out = open_memstream(&result, &size);
	if (!writer.out)
		xmalloc_failed(0);
	put_condition(&writer, condition);
	fclose(writer.out);
	condition_free(condition);
	fields_free(&writer.fields);
	model_reset(&writer.model);
	free(layout);
	return result;
}
