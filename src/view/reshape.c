#include "view/reshape.h"

struct tree reversed_tree(const struct tree *tree, u32 *new_nodes)
{
	struct tree reversed;

	tree_init(&reversed);
	for (u32 leaf = 1; leaf < tree->nodes.count; leaf++) {
		u32 node = ROOT;

		if (amount_is_empty(tree->own.items[leaf]))
			continue;
		for (u32 at = leaf; at != ROOT; at = tree->nodes.items[at].parent)
			node = tree_child(&reversed, node, tree->nodes.items[at].item);
		amount_add(&reversed.own.items[node], tree->own.items[leaf]);
		if (new_nodes)
			new_nodes[leaf] = node;
	}
	return reversed;
}

/* The path of the last moment: its nodes in the profile, and theirs in the new tree. */
struct open_path {
	id_vec old_nodes, new_nodes, scratch;
	u32 own_time;
};

static void append_moment(struct tree *chart, const struct tree *tree, const struct moment *moment,
                          struct open_path *open)
{
	id_vec *path = &open->scratch;
	size_t shared = 0;

	path->count = 0;
	for (u32 at = moment->node; at != ROOT; at = tree->nodes.items[at].parent)
		vec_push(path, at);
	while (shared < MIN(path->count, open->old_nodes.count) &&
	       open->old_nodes.items[shared] == path->items[path->count - 1 - shared])
		shared++;
	if (shared != path->count || shared != open->old_nodes.count)
		open->own_time = ROOT;
	open->old_nodes.count = open->new_nodes.count = shared;
	for (size_t left = path->count - shared; left--;) {
		u32 node = tree_append(chart,
		                       open->new_nodes.count ? vec_last(&open->new_nodes) : ROOT,
		                       tree->nodes.items[path->items[left]].item);

		vec_push(&open->old_nodes, path->items[left]);
		vec_push(&open->new_nodes, node);
	}
	if (open->own_time == ROOT)
		open->own_time = tree_append(
			chart, open->new_nodes.count ? vec_last(&open->new_nodes) : ROOT, OWN_TIME);
	amount_add(&chart->own.items[open->own_time], (struct amount){moment->weight, 1});
}

struct tree chronological_tree(const struct profile *profile)
{
	SCOPED(vec) keyed_vec by_thread = moments_by_thread(profile);
	struct open_path open = {0};
	struct tree chart;

	tree_init(&chart);
	vec_each(entry, &by_thread) {
		if (entry != by_thread.items && entry->key != entry[-1].key)
			open.old_nodes.count = 0;
		append_moment(&chart, &profile->tree, &profile->moments.items[entry->value], &open);
	}
	vec_free(&open.old_nodes);
	vec_free(&open.new_nodes);
	vec_free(&open.scratch);
	return chart;
}

void profile_replace_tree(struct profile *profile, struct tree tree, const u32 *new_nodes)
{
	size_t kept = 0;

	tree_release(&profile->tree);
	profile->tree = tree;
	vec_each(moment, &profile->moments) {
		moment->node = new_nodes[moment->node];
		if (moment->node != NO_ID)
			profile->moments.items[kept++] = *moment;
	}
	profile->moments.count = kept;
}

void profile_drop_lines(struct profile *profile)
{
	const struct tree *old = &profile->tree;
	bool has_lines = false;
	struct tree tree;

	for (size_t i = 1; i < old->nodes.count && !has_lines; i++)
		has_lines = profile->frames.items[old->nodes.items[i].item].file;
	if (!has_lines)
		return;
	SCOPED(memory) u32 *new_nodes = NEW_ARRAY(u32, old->nodes.count);

	tree_init(&tree);
	for (size_t i = 1; i < old->nodes.count; i++) {
		struct frame frame = profile->frames.items[old->nodes.items[i].item];

		frame.file = frame.line = 0;
		new_nodes[i] = tree_child(&tree, new_nodes[old->nodes.items[i].parent],
		                          profile_frame(profile, frame));
		amount_add(&tree.own.items[new_nodes[i]], old->own.items[i]);
	}
	profile_replace_tree(profile, tree, new_nodes);
}

void profile_reverse(struct profile *profile)
{
	SCOPED(memory) u32 *new_nodes = NEW_ARRAY(u32, profile->tree.nodes.count);

	profile_replace_tree(profile, reversed_tree(&profile->tree, new_nodes), new_nodes);
	profile->is_reversed = true;
}
