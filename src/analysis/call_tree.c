#include "analysis/call_tree.h"

#include "analysis/self_weight.h"

/*
 * The tree is grown only as far as it is shown, since reversing all stacks takes longer than
 * reading them.
 */

/* A node of the view that a row stands for. Towards callers, the amount is that of `origin`. */
struct member {
	u32 node, origin;
};

typedef VEC(struct member) member_vec;

struct branch {
	struct tree_row row;
	member_vec members;
};

struct growth {
	const struct view *view;
	const struct call_tree_options *options;
	struct amount *totals, *selves;
	struct children children;
	u32 *function_of_frame;  /* numbers them by name and module */
	u32 *branch_of_function; /* plus one, among the children that are being made */
	u64 whole;
	VEC(struct branch) pending; /* the next row is the last */
	tree_row_vec rows;
};

/* By node. A wait is the self of its place; any other stack, of its last frame. */
static struct amount *self_amounts(const struct view *view)
{
	struct amount *amounts = NEW_ARRAY(struct amount, view->tree.nodes.count);
	SCOPED(memory) bool *is_wait = waiting_nodes(view);
	SCOPED(memory) u32 *places = self_nodes(view);

	for (u32 node = 1; node < view->tree.nodes.count; node++) {
		u32 owner = is_wait[node] && places[node] != ROOT ? places[node] : node;

		amount_add(&amounts[owner], view->tree.own.items[node]);
	}
	return amounts;
}

static void number_functions(struct growth *growth)
{
	const struct view *view = growth->view;
	SCOPED(numbering) struct numbering functions = {0};

	growth->function_of_frame = NEW_ARRAY(u32, view->frames.count);
	growth->branch_of_function = NEW_ARRAY(u32, view->frames.count);
	for (size_t i = 0; i < view->frames.count; i++)
		growth->function_of_frame[i] =
			numbering_add(&functions, pack_pair(view->frames.items[i].name,
		                                            view->frames.items[i].module));
}

static void add_member(struct growth *growth, struct member member, u32 depth)
{
	const struct tree *tree = &growth->view->tree;
	u32 frame = tree->nodes.items[member.node].item;
	u32 *place = &growth->branch_of_function[growth->function_of_frame[frame]];
	bool is_from_leaves = growth->options->to_callers && !growth->options->is_start;
	struct amount amount =
		is_from_leaves ? growth->selves[member.origin] : growth->totals[member.origin];

	if (amount_is_empty(amount))
		return;
	if (!*place) {
		vec_push(&growth->pending, (struct branch){{frame, depth}});
		*place = (u32)growth->pending.count;
	}
	struct branch *branch = &growth->pending.items[*place - 1];

	vec_push(&branch->members, member);
	amount_add(&branch->row.total, amount);
	if (member.node == member.origin)
		amount_add(&branch->row.self, growth->selves[member.node]);
}

/* Only the outermost of a stack, so that recursion counts once. */
static void add_starts(struct growth *growth)
{
	const struct tree *tree = &growth->view->tree;
	SCOPED(memory) bool *is_covered = NEW_ARRAY(bool, tree->nodes.count);

	for (u32 i = 1; i < tree->nodes.count; i++) {
		struct node node = tree->nodes.items[i];

		is_covered[i] = is_covered[node.parent] || growth->options->is_start[node.item];
		if (is_covered[i] && !is_covered[node.parent])
			add_member(growth, (struct member){i, i}, 1);
	}
}

static void add_callees(struct growth *growth, u32 node, u32 depth)
{
	const struct children *children = &growth->children;

	for (u32 i = children->starts[node]; i < children->starts[node + 1]; i++)
		add_member(growth, (struct member){children->ids[i], children->ids[i]}, depth);
}

static void add_first_level(struct growth *growth)
{
	if (growth->options->is_start)
		add_starts(growth);
	else if (!growth->options->to_callers)
		add_callees(growth, ROOT, 1);
	else
		for (u32 i = 1; i < growth->view->tree.nodes.count; i++)
			add_member(growth, (struct member){i, i}, 1);
}

static void add_children(struct growth *growth, const struct branch *branch)
{
	u32 depth = branch->row.depth + 1;

	vec_each(member, &branch->members) {
		u32 caller = growth->view->tree.nodes.items[member->node].parent;

		if (!growth->options->to_callers)
			add_callees(growth, member->node, depth);
		else if (caller != ROOT)
			add_member(growth, (struct member){caller, member->origin}, depth);
	}
}

static int compare_narrowest_first(const void *left, const void *right, void *view)
{
	const struct tree_row *a = &((const struct branch *)left)->row;
	const struct tree_row *b = &((const struct branch *)right)->row;

	if (a->total.weight != b->total.weight)
		return COMPARE(a->total.weight, b->total.weight);
	return compare_frames(view, b->frame, a->frame);
}

static void count_as_pruned(struct tree_row *parent, const struct tree_row *child)
{
	amount_add(&parent->pruned, child->total);
	parent->pruned_count++;
}

/* The branches from `first` on are the children of the last row. */
static void prune_and_order(struct growth *growth, size_t first)
{
	size_t kept = first;

	for (size_t i = first; i < growth->pending.count; i++) {
		struct branch branch = growth->pending.items[i];

		growth->branch_of_function[growth->function_of_frame[branch.row.frame]] = 0;
		if (share_of(branch.row.total.weight, growth->whole) >=
		    growth->options->least_share) {
			growth->pending.items[kept++] = branch;
		} else {
			count_as_pruned(&vec_last(&growth->rows), &branch.row);
			vec_free(&branch.members);
		}
	}
	growth->pending.count = kept;
	if (kept > first)
		qsort_r(growth->pending.items + first, kept - first, sizeof(struct branch),
		        compare_narrowest_first, (void *)growth->view);
}

/* A row is no wider than its parent and comes after it, so what is kept is still a tree. */
static void keep_widest(tree_row_vec *rows, size_t most)
{
	SCOPED(vec) keyed_vec order = {0};
	SCOPED(vec) id_vec path = {0}; /* by depth: where the row is now, or NO_ID */
	SCOPED(memory) bool *is_kept = NEW_ARRAY(bool, rows->count);
	u32 kept = 0;

	vec_reserve(&path, 1);
	for (size_t i = 0; i < rows->count; i++)
		vec_push(&order, (struct keyed){~rows->items[i].total.weight, i});
	keyed_sort(order.items, order.count);
	for (size_t i = 0; i < MIN(most + 1, order.count); i++)
		is_kept[order.items[i].value] = true;
	for (size_t i = 0; i < rows->count; i++) {
		struct tree_row row = rows->items[i];

		path.count = row.depth;
		if (!is_kept[i] && vec_last(&path) != NO_ID)
			count_as_pruned(&rows->items[vec_last(&path)], &row);
		vec_push(&path, is_kept[i] ? kept : NO_ID);
		if (is_kept[i])
			rows->items[kept++] = row;
	}
	rows->count = kept;
}

tree_row_vec call_tree_rows(const struct view *view, const struct call_tree_options *options)
{
	struct growth growth = {view, options, tree_totals(&view->tree), self_amounts(view)};

	growth.whole = growth.totals[ROOT].weight;
	if (!options->to_callers)
		growth.children = tree_children(&view->tree);
	number_functions(&growth);
	vec_reserve(&growth.pending, 1);
	vec_push(&growth.rows, (struct tree_row){NO_ID, .total = growth.totals[ROOT]});
	add_first_level(&growth);
	prune_and_order(&growth, 0);
	while (growth.pending.count) {
		struct branch branch = growth.pending.items[--growth.pending.count];
		size_t first = growth.pending.count;

		vec_push(&growth.rows, branch.row);
		add_children(&growth, &branch);
		prune_and_order(&growth, first);
		vec_free(&branch.members);
	}
	if (options->most_rows)
		keep_widest(&growth.rows, options->most_rows);
	free(growth.totals);
	free(growth.selves);
	children_release(&growth.children);
	free(growth.function_of_frame);
	free(growth.branch_of_function);
	vec_free(&growth.pending);
	return growth.rows;
}
