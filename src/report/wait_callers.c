#include "report/wait_callers.h"

#define LEAST_SHARE_OF_PLACE 0.05
#define LEAST_SHARE_OF_CHAIN 0.01
#define CHAINS_LISTED 3
#define CALLERS_LISTED 7
#define LONGEST_CALLER 40

/* The nearest callers of the waits at a place, innermost first. Items are names. */
static struct tree chains_of_callers(const struct view *view, const struct frame *place)
{
	const struct node *nodes = view->tree.nodes.items;
	SCOPED(memory) u32 *selves = self_nodes(view);
	SCOPED(memory) bool *is_wait = waiting_nodes(view);
	struct tree chains;

	tree_init(&chains);
	for (u32 node = 1; node < view->tree.nodes.count; node++) {
		if (!is_wait[node] || selves[node] == ROOT)
			continue;
		const struct frame *own = &view->frames.items[nodes[selves[node]].item];
		u32 chain = ROOT, caller = nodes[selves[node]].parent;

		if (own->name != place->name || own->module != place->module)
			continue;
		for (int depth = 0; depth < CALLERS_LISTED && caller != ROOT; depth++) {
			chain = tree_child(&chains, chain,
			                   view->frames.items[nodes[caller].item].name);
			caller = nodes[caller].parent;
		}
		amount_add(&chains.own.items[chain], view->tree.own.items[node]);
	}
	return chains;
}

struct chain_line {
	u64 weight;
	struct text words;
};

static struct chain_line describe_chain(const struct view *view, const struct tree *chains, u32 end)
{
	struct chain_line line = {chains->own.items[end].weight};
	u32 names[CALLERS_LISTED], count = 0;

	for (u32 node = end; node != ROOT; node = chains->nodes.items[node].parent)
		names[count++] = chains->nodes.items[node].item;
	while (count--) {
		text_add(&line.words, " < ");
		add_fitted_name(&line.words, interned(&view->strings, names[count]),
		                LONGEST_CALLER);
	}
	text_string(&line.words);
	return line;
}

static int compare_lines(const void *left, const void *right)
{
	const struct chain_line *a = left, *b = right;

	if (a->weight != b->weight)
		return COMPARE(b->weight, a->weight);
	return strcmp(a->words.items, b->words.items);
}

void add_wait_callers(const struct view *view, const struct rank *rank,
                      const struct terminal *terminal, struct text *out)
{
	const struct frame *place = &view->frames.items[rank->frame];

	if (!rank->waiting || !frame_is_code(place) || view->is_reversed)
		return;
	u64 total = view_total(view).weight;

	if (share_of(rank->waiting, total) < LEAST_SHARE_OF_PLACE)
		return;
	SCOPED(tree) struct tree chains = chains_of_callers(view, place);
	SCOPED(vec) VEC(struct chain_line) lines = {0};

	for (u32 end = 1; end < chains.nodes.count; end++)
		if (share_of(chains.own.items[end].weight, total) >= LEAST_SHARE_OF_CHAIN)
			vec_push(&lines, describe_chain(view, &chains, end));
	vec_sort(&lines, compare_lines);
	for (size_t i = 0; i < MIN(lines.count, CHAINS_LISTED); i++) {
		set_tone(out, terminal, TONE_FAINT);
		text_format(out, "%8.2f%%", 100 * share_of(lines.items[i].weight, total));
		add_fitted_line(out, terminal, strlen("  100.00%"), lines.items[i].words.items);
	}
	vec_each(line, &lines)
		text_release(&line->words);
}
