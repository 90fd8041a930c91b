#include "analysis/row_table.h"

#include "analysis/ranking.h"

static bool *find_outermost(const struct view *common)
{
	bool *is_outermost = NEW_ARRAY(bool, common->tree.nodes.count);
	SCOPED(memory) u32 *open = NEW_ARRAY(u32, common->frames.count);
	SCOPED(children) struct children children = tree_children(&common->tree);
	SCOPED(traversal) struct traversal traversal = traversal_start(&children);

	for (u32 node; traversal_next(&traversal, &node);) {
		u32 frame = common->tree.nodes.items[node].item;

		if (traversal.leaving)
			open[frame]--;
		else
			is_outermost[node] = !open[frame]++;
	}
	return is_outermost;
}

struct row_table row_table_start(const struct view *common)
{
	size_t count = 2 * (common->frames.count + common->tree.nodes.count);

	return (struct row_table){common,
	                          count,
	                          leaf_functions(common),
	                          find_outermost(common),
	                          NEW_ARRAY(struct amount, common->tree.nodes.count),
	                          NEW_ARRAY(struct amount, count)};
}

void row_table_release(struct row_table *table)
{
	free(table->leaves);
	free(table->is_outermost);
	free(table->own);
	free(table->rows);
}

void row_table_fill(struct row_table *table)
{
	const struct view *common = table->common;
	size_t nodes = common->tree.nodes.count;
	struct amount *totals = table->rows + common->frames.count, *selves = totals + nodes;
	struct amount *function_totals = selves + nodes;

	memset(table->rows, 0, table->count * sizeof(*table->rows));
	memcpy(selves, table->own, nodes * sizeof(*selves));
	memset(table->own, 0, nodes * sizeof(*selves));
	for (size_t id = nodes; id--;) {
		struct node node = common->tree.nodes.items[id];

		amount_add(&totals[id], selves[id]);
		if (id != ROOT)
			amount_add(&totals[node.parent], totals[id]);
		if (table->leaves[id] != NO_ID)
			amount_add(&table->rows[table->leaves[id]], selves[id]);
		if (table->is_outermost[id])
			amount_add(&function_totals[node.item], totals[id]);
	}
}
