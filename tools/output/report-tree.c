// SPDX-License-Identifier: GPL-2.0-only
/* Caller and callee trees. */
#include "tools/output/report.h"

#define LEAST_PERCENT 0.5

struct node {
	uint64_t step;
	uint64_t number;
	uint64_t weight;
	VECTOR(struct node *) children;
};

static struct node *child_of(struct map *children, struct node *parent, uint64_t step)
{
	uint64_t *child = map_at(children, parent->number << 34 | step);

	if (!*child) {
		struct node new = { step, children->used };

		*child = (uintptr_t)xmemdup(&new, sizeof(new), sizeof(new));
		vector_push(&parent->children, (struct node *)*child);
	}
	return (struct node *)*child;
}

static int heaviest_first(const void *left, const void *right)
{
	const struct node *a = *(struct node *const *)left, *b = *(struct node *const *)right;

	return compare_values(b->weight, a->weight) ?: compare_values(a->step, b->step);
}

/* Only a fork indents, so that a long chain does not run off the screen. */
static void print_node(const struct report *report, struct node *node, int indent, bool is_branch)
{
	const struct profile *profile = &report->profile;
	uint64_t rest = 0;
	bool forks;

	printf("%15s %5.1f%%  %*s%s", weight_text(profile, node->weight),
	       percent(node->weight, profile->weight), indent, "", is_branch ? "+ " : "  ");
	print_step(profile->model, node->step);
	vector_sort(&node->children, heaviest_first);
	forks = node->children.count > 1;
	vector_for_each(child, &node->children) {
		if (report->top == SIZE_MAX ||
		    percent((*child)->weight, profile->weight) >= LEAST_PERCENT)
			print_node(report, *child, indent + 2 * forks, forks);
		else
			add_weight(&rest, (*child)->weight);
	}
	if (rest)
		printf("%15s %5.1f%%  %*s+ ... smaller branches\n", weight_text(profile, rest),
		       percent(rest, profile->weight), indent + 2, "");
}

static void free_children(struct node *node)
{
	vector_for_each(child, &node->children) {
		free_children(*child);
		free(*child);
	}
	free(node->children.at);
}

static void print_tree(const struct report *report, bool outwards)
{
	struct model *model = report->profile.model;
	struct map children = { 0 };
	struct node root = { 0 };
	struct path path;

	vector_for_each(row, &report->profile.rows) {
		struct node *node = &root;

		site_path(model, row->site, &path);
		for (size_t i = 0; i < path.count; i++) {
			uint64_t step = path.steps[outwards ? path.count - 1 - i : i];

			if (node == &root && report->function &&
			    strcmp(step_name(model, step), report->function))
				continue;
			node = child_of(&children, node, step);
			add_weight(&node->weight, row->weight);
		}
	}
	if (report->function && !root.children.count)
		die("no selected stack has the function \"%s\"; --functions lists them", report->function);

	vector_sort(&root.children, heaviest_first);
	for (size_t i = 0; i < root.children.count && i < report->top; i++) {
		putchar('\n');
		print_node(report, root.children.at[i], 0, true);
	}
	print_left_out(report, root.children.count, "trees");
	free_children(&root);
	map_clear(&children);
}

void report_callers(const struct report *report)
{
	print_tree(report, true);
}

void report_callees(const struct report *report)
{
	print_tree(report, false);
}
