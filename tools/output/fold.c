// SPDX-License-Identifier: GPL-2.0-only
#include <fnmatch.h>

#include "tools/output/cause.h"
#include "tools/output/describe.h"
#include "tools/output/fold.h"

#define WIDTH		110
#define NAME_MAX_BYTES	72
#define INNER_FRAMES	3	/* that are always shown */
#define MODULE_FRAMES	3

/* Every stack of its kind begins with these. */
static const char *const entry_functions[] = {
	"entry_*", "do_syscall_64", "x64_sys_call", "ia32_sys_call", "*do_fast_syscall_32",
	"do_int80*", "asm_int80*", "do_SYSENTER_32",
	"syscall_trace_enter*", "trace_syscall_enter*", "trace_sys_enter", "ret_from_fork*",
	"kthread", "asm_exc_*", "asm_sysvec_*",
	"asm_common_interrupt", "secondary_startup_64*", "common_startup_64", "start_secondary",
	"x86_64_start_*", "start_kernel", "rest_init",
	"arch_call_rest_init", "cpu_startup_entry", "el0t_*", "el0_svc*", "do_el0_svc*",
	"invoke_syscall*", "__secondary_switched",
	"__primary_switched", "secondary_start_kernel",
	"_start", "__libc_start_*", "start_thread", "*clone", "*clone3", "thread_start",
	"libc.so.6+0x*", "runtime.goexit", "runtime.main",
};

/* Frames get the places that there are in this order, and the last kind gets none. */
enum rank { RANK_TELLING, RANK_NAMELESS, RANK_PLUMBING };

/* A frame, as often as it comes in a row. */
struct run {
	model_id frame;
	uint32_t repeats;
	enum rank rank;
	bool is_shown;
};

struct runs {
	size_t count;
	struct run at[SR_DEPTH_MAX];
};

static void find_runs(const struct model *model, model_id stack, struct runs *runs)
{
	const model_id *frames = model_stack(model, stack)->frames;

	runs->count = 0;
	for (size_t i = 0, depth = model_depth(model, stack); i < depth; i++) {
		if (i && frames[i] == frames[i - 1])
			runs->at[runs->count - 1].repeats++;
		else
			runs->at[runs->count++] = (struct run) { .frame = frames[i], .repeats = 1 };
	}
}

static bool is_entry(struct model *model, model_id frame)
{
	for (size_t i = 0; i < ARRAY_SIZE(entry_functions); i++) {
		if (!fnmatch(entry_functions[i], model_frame_name(model, frame), 0))
			return true;
	}
	return false;
}

static const char *module_of(const struct model *model, model_id id)
{
	const char *path = model_frame_path(model, id), *name = lbasename(path);
	const char *package = name > path && !strcmp(name, "__init__.py") ?
			      memrchr(path, '/', name - 1 - path) : NULL;

	if (!model_frame(model, id)->function || !strcmp(name, KERNEL_OBJECT))
		return "";
	return package ? package + 1 : name;
}

/* The caller frees it. */
static char *text_of(struct model *model, const struct run *run)
{
	const char *title = frame_title(model, run->frame), *module = module_of(model, run->frame);
	size_t length = strlen(title), kept = length > NAME_MAX_BYTES ? NAME_MAX_BYTES - 3 : length;
	char *name;
	char *place = escaped(module + (*module == '['), strcspn(module + (*module == '['), "]"),
			      "");
	char *text;

	while (kept < length && kept && (title[kept] & 0xc0) == 0x80)
		kept--;
	name = escaped(title, kept, "");
	text = concat(name, kept < length ? "..." : "", *place ? " [" : "", place, *place ? "]" :
		      "", run->repeats > 1 ? short_text(" x%u", run->repeats) : "", NULL);
	free(name);
	free(place);
	return text;
}

static void show(struct model *model, struct run *run, long *room)
{
	char *text = run->is_shown ? NULL : text_of(model, run);

	*room -= text ? strlen(text) + strlen(" < ") : 0;
	run->is_shown = true;
	free(text);
}

static model_id stack_of(const struct model *model, model_id site, bool is_user)
{
	return is_user ? model_site(model, site)->user : model_site(model, site)->kernel;
}

static bool is_in_interpreter(struct model *model, model_id frame)
{
	const char *name = model_frame_name(model, frame), *file = module_of(model, frame);

	return starts_with(name + (*name == '_'), "Py") || starts_with(file, "python3") ||
	       starts_with(file, "libpython3");
}

/* A Python programmer wants the Python frames, and the native call that the last one made. */
static void rank_frames(struct model *model, struct runs *runs)
{
	size_t count = runs->count, python = 0;

	while (python < count && !is_python_frame(model, runs->at[python].frame))
		python++;
	for (size_t i = 0; i < count; i++) {
		struct run *run = &runs->at[i];

		run->rank = model_frame(model, run->frame)->function ? RANK_TELLING : RANK_NAMELESS;
		if (python < count && !is_python_frame(model, run->frame) &&
		    (i > python || run->rank || is_in_interpreter(model, run->frame)))
			run->rank = RANK_PLUMBING;
	}
}

/* Returns the first of @runs that differs from @other, among those up to the rank @least. */
static size_t find_difference(const struct runs *runs, const struct runs *other, enum rank least)
{
	size_t at = 0, beside = 0;

	for (;; at++, beside++) {
		while (at < runs->count && runs->at[at].rank > least)
			at++;
		while (beside < other->count && other->at[beside].rank > least)
			beside++;
		if (at == runs->count || beside == other->count ||
		    runs->at[at].frame != other->at[beside].frame ||
		    runs->at[at].repeats != other->at[beside].repeats)
			return at;
	}
}

/*
 * Shows the first frame, from the inside, in which it differs from each stack that begins as it
 * does. That is one with no name only if the two have all the same names.
 */
static void show_differences(struct model *model, struct runs *runs, bool is_user,
			     struct neighbours neighbours, long *room)
{
	struct runs other;

	for (size_t i = 0; i < neighbours.count; i++) {
		size_t first, at;

		find_runs(model, stack_of(model, neighbours.sites[i], is_user), &other);
		rank_frames(model, &other);
		first = find_difference(runs, &other, RANK_PLUMBING);
		at = find_difference(runs, &other, RANK_TELLING);
		at = at < runs->count ? at : first;
		if (first && at < runs->count)
			show(model, &runs->at[at], room);
	}
}

/*
 * Returns how many outer frames this stack shares with all its neighbours of the same kind, or 0 if
 * it has none.
 */
static size_t count_shared(struct model *model, const struct runs *runs, bool is_user,
			   struct neighbours neighbours)
{
	size_t least = runs->count;
	struct runs other;

	for (size_t i = 0; i < neighbours.count; i++) {
		size_t shared = 0;

		find_runs(model, stack_of(model, neighbours.sites[i], is_user), &other);
		while (shared < least &&
		       shared < other.count && runs->at[runs->count - 1 - shared].frame ==
		       other.at[other.count - 1 - shared].frame)
			shared++;
		least = other.count ? shared : least;
	}
	return least < runs->count ? least : 0;
}

/* Shows frames of one rank from the inside out, for as long as they fit. */
static void fill(struct model *model, struct runs *runs, size_t count, enum rank rank, long *room)
{
	for (size_t i = 0; i < count && *room > 0; i++) {
		bool was_shown = runs->at[i].is_shown;

		if (runs->at[i].rank != rank)
			continue;
		*room -= !was_shown && i && !runs->at[i - 1].is_shown ? strlen(" < ..") : 0;
		show(model, &runs->at[i], room);
		runs->at[i].is_shown = *room >= 0 || was_shown;
	}
}

/* Returns how many are no entry frames. */
static size_t choose(struct model *model, struct runs *runs, bool is_user,
		     struct neighbours neighbours, long room)
{
	size_t count = runs->count, in_modules = 0, inner = 0;
	size_t own = count - count_shared(model, runs, is_user, neighbours);
	size_t least = count && !strcmp(model_frame_name(model, runs->at->frame), OVERDUE_FRAME) ?
		       2 : is_user;

	/* A stripped program's _start has no name. */
	count -= is_user && count > 2 &&
		 !strcmp(model_frame_name(model, runs->at[count - 2].frame), "__libc_start_main");
	while (count > least && is_entry(model, runs->at[count - 1].frame))
		count--;
	rank_frames(model, runs);
	show_differences(model, runs, is_user, neighbours, &room);
	for (size_t i = 0; i < count; i++) {
		bool is_inner = (!i || runs->at[i].rank == RANK_TELLING) && inner++ < INNER_FRAMES;
		bool in_module = !is_user && *module_of(model, runs->at[i].frame) &&
				 in_modules++ < MODULE_FRAMES;

		if (is_inner || in_module || (i + 1 == count && !is_user))
			show(model, &runs->at[i], &room);
	}
	fill(model, runs, MIN(count, own), RANK_TELLING, &room);
	fill(model, runs, MIN(count, own), RANK_NAMELESS, &room);
	return count;
}

static void put_word(const char *word, int *column, int indent, const char *tag)
{
	if (!*column)
		*column = printf("%*s%s %s", indent, "", tag, word);
	else if (*column + strlen(" < ") + strlen(word) > WIDTH && strcmp(word, ".."))
		*column = printf("\n%*s  < %s", indent, "", word) - 1;
	else
		*column += printf(" < %s", word);
}

static void print_stack(struct model *model, model_id site, bool is_user,
			struct neighbours neighbours, int indent)
{
	model_id stack = stack_of(model, site, is_user);
	uint64_t flags = model_stack(model, stack)->flags;
	const char *tag = is_user ? "[u]" : "[k]";
	struct runs runs;
	int column = 0;
	size_t count;

	find_runs(model, stack, &runs);
	count = choose(model, &runs, is_user, neighbours,
		       (WIDTH - indent - 12) * (is_user ? 1 : 2) - (is_user ? 0 : 20));
	for (size_t i = 0; i < runs.count; i++) {
		char *text = runs.at[i].is_shown ? text_of(model, &runs.at[i]) : NULL;

		if (text || (i < count && (!i || runs.at[i - 1].is_shown)))
			put_word(text ?: "..", &column, indent, tag);
		free(text);
	}
	if (flags & (SR_STACK_TRUNCATED | SR_STACK_INCOMPLETE))
		put_word(flags & SR_STACK_INCOMPLETE ? "(incomplete)" : "(cut at the depth limit)",
			 &column, indent, tag);
	if (column)
		putchar('\n');
}

/* Returns the stacks of a site's cause as a site of their own. */
static model_id site_of_cause(struct model *model, model_id site)
{
	const struct cause *cause = model_cause(model, model_site(model, site)->cause);

	return MODEL_ADD(model, KIND_SITE, site, .kernel = cause->kernel, .user = cause->user,
			 .cause = cause->cause);
}

static void print_folded_cause(struct model *model, model_id site, struct neighbours neighbours,
			       int indent)
{
	model_id *sites = xcalloc(neighbours.count + 1, sizeof(*sites));

	for (size_t i = 0; i < neighbours.count; i++)
		sites[i] = site_of_cause(model, neighbours.sites[i]);
	print_cause_title(model, model_site(model, site)->cause, indent);
	print_folded(model, site_of_cause(model, site), (struct neighbours) {
		.sites = sites, .count = neighbours.count
	}, indent + 2);
	free(sites);
}

void print_folded(struct model *model, model_id site, struct neighbours neighbours, int indent)
{
	print_stack(model, site, false, neighbours, indent);
	if (neighbours.above && model_depth(model, model_site(model, site)->user) > 1 &&
	    model_site(model, site)->user == model_site(model, neighbours.above)->user)
		printf("%*s[u] the same\n", indent, "");
	else
		print_stack(model, site, true, neighbours, indent);
	if (model_site(model, site)->cause)
		print_folded_cause(model, site, neighbours, indent);
}

void print_labels(const struct model *model, model_id site, const char *except)
{
	const struct label *label;

	model_for_each_label(label, model, model_site(model, site)->labels) {
		if (except && !strcmp(model_string(model, label->key), except))
			continue;
		fputs("  ", stdout);
		put_text(stdout, model_string(model, label->text));
	}
}
