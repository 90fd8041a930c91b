/* Nothing here recurses, since a capture can choose addresses that make the tree deep. */
#include "machine/mapping_tree.h"

struct mapping_tree {
	struct mapping mapping;
	struct mapping_tree *lower, *higher;
	u32 references;
	u32 priority; /* no less than its children's */
};

struct mapping_tree *mapping_tree_hold(struct mapping_tree *tree)
{
	if (tree)
		tree->references++;
	return tree;
}

void mapping_tree_drop(struct mapping_tree *tree)
{
	/* Unused nodes whose higher side is still to be dropped, linked through `lower`. */
	struct mapping_tree *unused = NULL;

	for (;;) {
		while (tree && !--tree->references) {
			struct mapping_tree *lower = tree->lower;

			tree->lower = unused;
			unused = tree;
			tree = lower;
		}
		if (!unused)
			return;
		struct mapping_tree *node = unused;

		unused = node->lower;
		tree = node->higher;
		free(node);
	}
}

static struct mapping_tree *new_node(struct mapping mapping)
{
	struct mapping_tree *node = alloc_resize(NULL, 1, sizeof(*node));

	*node = (struct mapping_tree){mapping, .references = 1,
	                              .priority = (u32)hash_pair(mapping.start, 0)};
	return node;
}

/* Copy on write: takes over a reference to a node, and returns one that may be changed. */
static struct mapping_tree *unshare(struct mapping_tree *node)
{
	if (node->references == 1)
		return node;
	struct mapping_tree *copy = new_node(node->mapping);

	copy->lower = mapping_tree_hold(node->lower);
	copy->higher = mapping_tree_hold(node->higher);
	node->references--;
	return copy;
}

/* Into the mappings that start before the address, and the others. */
static void split(struct mapping_tree *tree, u64 address, struct mapping_tree **lower,
                  struct mapping_tree **higher)
{
	while (tree) {
		tree = unshare(tree);
		if (tree->mapping.start < address) {
			*lower = tree;
			lower = &tree->higher;
			tree = tree->higher;
		} else {
			*higher = tree;
			higher = &tree->lower;
			tree = tree->lower;
		}
	}
	*lower = *higher = NULL;
}

static struct mapping_tree *join(struct mapping_tree *lower, struct mapping_tree *higher)
{
	struct mapping_tree *root, **link = &root;

	while (lower && higher) {
		if (lower->priority > higher->priority) {
			*link = lower = unshare(lower);
			link = &lower->higher;
			lower = lower->higher;
		} else {
			*link = higher = unshare(higher);
			link = &higher->lower;
			higher = higher->lower;
		}
	}
	*link = lower ? lower : higher;
	return root;
}

struct mapping mapping_tree_find(const struct mapping_tree *tree, u64 address)
{
	struct mapping gap = {.end = UINT64_MAX};

	while (tree) {
		if (address < tree->mapping.start) {
			gap.end = tree->mapping.start;
			tree = tree->lower;
		} else if (address >= tree->mapping.end) {
			gap.start = tree->mapping.end;
			tree = tree->higher;
		} else {
			return tree->mapping;
		}
	}
	return gap;
}

static bool mean_the_same(struct mapping a, struct mapping b)
{
	return a.module && a.module == b.module && a.bias == b.bias;
}

static struct mapping_tree *append(struct mapping_tree *tree, struct mapping mapping)
{
	return mapping.module && mapping.start < mapping.end ? join(tree, new_node(mapping)) : tree;
}

/* Takes out both neighbours with what lies between, and puts back what is left of them. */
struct mapping_tree *mapping_tree_add(struct mapping_tree *tree, struct mapping mapping)
{
	struct mapping before = mapping_tree_find(tree, mapping.start ? mapping.start - 1 : 0);
	struct mapping after = mapping_tree_find(tree, mapping.end);
	struct mapping_tree *lower, *rest, *replaced, *higher;

	split(tree, before.start, &lower, &rest);
	split(rest, after.end, &replaced, &higher);
	mapping_tree_drop(replaced);
	if (mean_the_same(before, mapping))
		mapping.start = before.start;
	if (mean_the_same(after, mapping))
		mapping.end = after.end;
	before.end = mapping.start;
	after.start = mapping.end;
	return join(append(append(append(lower, before), mapping), after), higher);
}

struct mapping_tree *mapping_tree_copy(struct mapping_tree_copier *copier,
                                       const struct mapping_tree *tree)
{
	struct pending {
		const struct mapping_tree *original;
		struct mapping_tree **link;
	};
	SCOPED(vec) VEC(struct pending) stack = {0};
	struct mapping_tree *root = NULL;

	vec_push(&stack, (struct pending){tree, &root});
	while (stack.count) {
		struct pending next = stack.items[--stack.count];

		if (!next.original)
			continue;
		u32 number = numbering_add(&copier->originals, (uintptr_t)next.original);

		if (number < copier->copies.count) {
			*next.link = mapping_tree_hold(copier->copies.items[number]);
			continue;
		}
		struct mapping_tree *copy = *next.link = new_node(next.original->mapping);

		copy->mapping.module = copier->copy_module(copier->context, copy->mapping.module);
		vec_push(&copier->copies, copy);
		vec_push(&stack, (struct pending){next.original->lower, &copy->lower});
		vec_push(&stack, (struct pending){next.original->higher, &copy->higher});
	}
	return root;
}

void mapping_tree_copier_release(struct mapping_tree_copier *copier)
{
	numbering_release(&copier->originals);
	vec_free(&copier->copies);
}
