#include "formats/folded_writer.h"

#include "base/weight.h"
#include "names/stable_name.h"

#define MOST_COLUMNS 2

/* Frames that read alike are one here, whatever their modules. */
struct folding {
	bool has_stable_names;
	struct interner labels;
	struct tree tree;
	size_t columns;
	VEC(struct amount) amounts[MOST_COLUMNS];
	unsigned decimals[MOST_COLUMNS];
	struct children children;
};

/* One child's own line, or all the lines below it. */
struct entry {
	struct bytes key; /* the text that those lines go on with */
	u32 node;
	bool is_line;
	size_t prefix_size; /* of the text before the key */
};

typedef VEC(struct entry) entry_vec;

static u32 label_of(struct folding *folding, const struct view *view, u32 id, struct marks marks,
                    struct text *label)
{
	const struct frame *frame = &view->frames.items[id];

	label->count = 0;
	if (folding->has_stable_names)
		stable_name(bytes_of(frame_name(view, id)), label);
	else
		text_add(label, frame_name(view, id));
	text_replace(label, 0, ';', ':');
	if (frame->inlined && (marks.inlined || view->has_marks))
		text_add(label, "_[i]");
	else if (frame->kind == CODE_KERNEL && (marks.kernel || view->has_marks))
		text_add(label, "_[k]");
	else if (frame->kind == CODE_JIT && (marks.jit || view->has_marks))
		text_add(label, "_[j]");
	else if (frame->kind == FRAME_WAIT && view->has_marks)
		text_add(label, "_[w]");
	text_add_char(label, ';');
	return intern(&folding->labels, text_bytes(label));
}

static void add_column(struct folding *folding, const struct view *view, struct marks marks)
{
	const struct tree *tree = &view->tree;
	SCOPED(memory) u32 *labels = NEW_ARRAY(u32, view->frames.count);
	SCOPED(memory) u32 *nodes = NEW_ARRAY(u32, tree->nodes.count);
	SCOPED(text) struct text label = {0};
	size_t column = folding->columns++;

	for (u32 i = 0; i < view->frames.count; i++)
		labels[i] = label_of(folding, view, i, marks, &label);
	for (size_t i = 1; i < tree->nodes.count; i++)
		nodes[i] = tree_child(&folding->tree, nodes[tree->nodes.items[i].parent],
		                      labels[tree->nodes.items[i].item]);
	for (size_t i = 0; i < folding->columns; i++)
		vec_extend_to(&folding->amounts[i], folding->tree.nodes.count);
	/* A stack whose weight is zero still has a line. */
	for (size_t i = 1; i < tree->nodes.count; i++)
		amount_add(&folding->amounts[column].items[nodes[i]], tree->own.items[i]);
	folding->decimals[column] = view->decimals;
}

/* Backwards, because entries are taken from the end. */
static int compare_entries(const void *left, const void *right)
{
	struct bytes a = ((const struct entry *)left)->key, b = ((const struct entry *)right)->key;
	int order = memcmp(b.data, a.data, MIN(a.size, b.size));

	return order ? order : COMPARE(b.size, a.size);
}

static void push_children(const struct folding *folding, u32 node, size_t prefix_size,
                          entry_vec *pending, struct arena *keys, struct text *scratch)
{
	const u32 *starts = folding->children.starts;
	size_t first = pending->count;

	for (u32 i = starts[node]; i < starts[node + 1]; i++) {
		u32 child = folding->children.ids[i];
		struct bytes label =
			folding->labels.strings.items[folding->tree.nodes.items[child].item];
		bool has_line = false;

		if (starts[child] < starts[child + 1])
			vec_push(pending, (struct entry){label, child, false, prefix_size});
		for (size_t column = 0; column < folding->columns; column++)
			has_line |= !amount_is_empty(folding->amounts[column].items[child]);
		if (!has_line)
			continue;
		scratch->count = 0;
		text_add_bytes(scratch, bytes_slice(label, 0, label.size - 1));
		for (size_t column = 0; column < folding->columns; column++) {
			text_add_char(scratch, ' ');
			add_weight(scratch, folding->amounts[column].items[child].weight,
			           folding->decimals[column]);
		}
		struct bytes key = {(const u8 *)arena_string(keys, text_bytes(scratch)),
		                    scratch->count};

		vec_push(pending, (struct entry){key, child, true, prefix_size});
	}
	if (pending->count - first > 1)
		qsort(pending->items + first, pending->count - first, sizeof(struct entry),
		      compare_entries);
}

/* Sorting each node's entries by the text that they start with sorts the lines as a whole. */
static void write_and_release(struct folding *folding, struct writer *writer)
{
	SCOPED(vec) entry_vec pending = {0};
	SCOPED(text) struct text prefix = {0}, scratch = {0};
	SCOPED(arena) struct arena keys = {0};

	folding->children = tree_children(&folding->tree);
	push_children(folding, ROOT, 0, &pending, &keys, &scratch);
	while (pending.count && writer_drain(writer)) {
		struct entry entry = pending.items[--pending.count];

		prefix.count = entry.prefix_size;
		text_add_bytes(&prefix, entry.key);
		if (entry.is_line) {
			text_add_bytes(&writer->text, text_bytes(&prefix));
			text_add_char(&writer->text, '\n');
		} else {
			push_children(folding, entry.node, prefix.count, &pending, &keys, &scratch);
		}
	}
	children_release(&folding->children);
	tree_release(&folding->tree);
	interner_release(&folding->labels);
	for (size_t i = 0; i < MOST_COLUMNS; i++)
		vec_free(&folding->amounts[i]);
}

bool write_folded(const struct view *view, const struct write_options *options,
                  struct writer *writer, struct error *error)
{
	struct folding folding = {0};

	(void)error;
	tree_init(&folding.tree);
	add_column(&folding, view, options->marks);
	write_and_release(&folding, writer);
	return true;
}

void write_folded_pair(const struct view *before, const struct view *after, double scale,
                       struct marks marks, struct writer *writer)
{
	struct folding folding = {.has_stable_names = true};

	tree_init(&folding.tree);
	add_column(&folding, before, marks);
	add_column(&folding, after, marks);
	vec_each(amount, &folding.amounts[0])
		if (scale != 1)
			amount->weight = rounded_weight((double)amount->weight * scale);
	write_and_release(&folding, writer);
}
