// SPDX-License-Identifier: GPL-2.0-only
/*
 * Caller and callee trees. No tree is built: a node is a stretch of the rows, sorted as far as it
 * is printed.
 */
#include "tools/output/report/report.h"

#define LEAST_PERCENT 0.5

/* A row, and how far along its path it has been followed. */
struct walker {
	const struct profile_row *row;
	uint64_t step;			/* the one there, or 0 past the end */
	uint32_t at;
};

struct node {
	struct walker *first, *end;
	uint64_t step;
	uint64_t weight;
};

struct nodes {
	VECTOR(struct node) list;
};

struct tree {
	const struct report *report;
	bool outwards;
};

static uint64_t step_of(const struct tree *tree, const struct walker *walker)
{
	struct model *model = tree->report->profile->model;
	size_t length = site_length(model, walker->row->site);

	if (walker->at >= length)
		return 0;
	return site_exact_step(model, walker->row->site,
			       tree->outwards ? length - 1 - walker->at : walker->at);
}

static int by_step(const void *left, const void *right)
{
	const struct walker *a = left, *b = right;

	return compare_values(a->step, b->step);
}

static int heaviest_first(const void *left, const void *right)
{
	const struct node *a = left, *b = right;

	return compare_values(b->weight, a->weight) ?: compare_values(a->step, b->step);
}

/* Moves each walker one step on. */
static struct nodes children_of(const struct tree *tree, struct walker *first, struct walker *end)
{
	struct nodes children = { 0 };
	bool differ = false;

	for (struct walker *walker = first; walker < end; walker++) {
		walker->step = step_of(tree, walker);
		walker->at++;
		differ |= walker->step != first->step;
	}
	if (differ)
		qsort(first, end - first, sizeof(*first), by_step);
	for (struct walker *walker = first; walker < end; walker++) {
		if (!walker->step)
			continue;
		if (walker == first || walker->step != walker[-1].step)
			vector_push(&children.list, (struct node) {
				.first = walker, .step = walker->step
			});
		children.list.at[children.list.count - 1].end = walker + 1;
		add_weight(&children.list.at[children.list.count - 1].weight, walker->row->weight);
	}
	vector_sort(&children.list, heaviest_first);
	return children;
}

/* Only a fork indents, so that a long chain does not run off the screen. */
static void print_node(const struct tree *tree, const struct node *node, int indent, bool is_branch)
{
	const struct profile *profile = tree->report->profile;
	struct nodes children = children_of(tree, node->first, node->end);
	bool forks = children.list.count > 1;
	uint64_t rest = 0;

	printf("%15s %5.1f%%  %*s%s", weight_text(profile, node->weight),
	       percent(node->weight, profile->weight), indent, "", is_branch ? "+ " : "  ");
	print_step(profile->model, node->step);
	vector_for_each(child, &children.list) {
		if (tree->report->top == SIZE_MAX ||
		    percent(child->weight, profile->weight) >= LEAST_PERCENT)
			print_node(tree, child, indent + 2 * forks, forks);
		else
			add_weight(&rest, child->weight);
	}
	if (rest)
		printf("%15s %5.1f%%  %*s+ ... smaller branches\n", weight_text(profile, rest),
		       percent(rest, profile->weight), indent + 2, "");
	free(children.list.at);
}

static void print_tree(const struct tree *tree)
{
	const struct report *report = tree->report;
	struct walker *walkers = xcalloc(report->profile->rows.count + 1, sizeof(*walkers));
	struct walker *end = walkers;
	struct nodes roots;

	vector_for_each(row, &report->profile->rows) {
		*end = (struct walker) { .row = row };
		while (report->function && (end->step = step_of(tree, end)) &&
		       !step_is_of(report->profile->model, end->step, report->function))
			end->at++;
		end++;
	}
	roots = children_of(tree, walkers, end);
	if (report->function && !roots.list.count)
		die("no selected stack has the function \"%s\"; --functions lists them",
		    report->function);

	for (size_t i = 0; i < roots.list.count && i < report->top; i++) {
		putchar('\n');
		print_node(tree, &roots.list.at[i], 0, true);
	}
	print_left_out(report, roots.list.count, "trees");
	free(roots.list.at);
	free(walkers);
}

void report_callers(const struct report *report)
{
	print_tree(&(struct tree) { .report = report, .outwards = true });
}

void report_callees(const struct report *report)
{
	print_tree(&(struct tree) { .report = report, .outwards = false });
}
