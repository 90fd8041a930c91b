#include "machine/space.h"

/* A layer is cheaper to add than a node of the tree, and most processes never have this many. */
#define MOST_LAYERS 24

static struct space *allocate(struct space space)
{
	struct space *made = alloc_resize(NULL, 1, sizeof(*made));

	*made = space;
	made->references = 1;
	return made;
}

void space_drop(struct space *space)
{
	while (space && !--space->references) {
		struct space *below = space->below;

		mapping_tree_drop(space->tree);
		free(space);
		space = below;
	}
}

static struct mapping clipped(struct mapping mapping, struct mapping bounds)
{
	mapping.start = MAX(mapping.start, bounds.start);
	mapping.end = MIN(mapping.end, bounds.end);
	return mapping;
}

struct mapping space_find(const struct space *space, u64 address)
{
	struct mapping gap = {.end = UINT64_MAX};

	for (; space && space->layers; space = space->below) {
		const struct mapping *layer = &space->mapping;

		if (address < layer->start)
			gap.end = MIN(gap.end, layer->start);
		else if (address >= layer->end)
			gap.start = MAX(gap.start, layer->end);
		else
			return clipped(*layer, gap);
	}
	return space ? clipped(mapping_tree_find(space->tree, address), gap) : gap;
}

static struct mapping_tree *merge_layers(const struct space *space)
{
	struct mapping layers[MOST_LAYERS];
	size_t count = 0;

	for (; space && space->layers; space = space->below)
		layers[count++] = space->mapping;
	struct mapping_tree *tree = space ? mapping_tree_hold(space->tree) : NULL;

	while (count--)
		tree = mapping_tree_add(tree, layers[count]);
	return tree;
}

struct space *space_add(struct space *space, struct mapping mapping, u64 serial)
{
	u32 layers = space ? space->layers + 1 : 1;

	if (layers < MOST_LAYERS)
		return allocate((struct space){serial, .layers = layers, .below = space,
		                               .mapping = mapping});
	struct mapping_tree *tree = mapping_tree_add(merge_layers(space), mapping);

	space_drop(space);
	return allocate((struct space){serial, .tree = tree});
}

struct space *space_copy(struct space_copier *copier, const struct space *space)
{
	struct mapping_tree_copier *trees = &copier->trees;
	struct space *top = NULL, **link = &top;

	for (; space; space = space->below) {
		u32 number = numbering_add(&copier->originals, (uintptr_t)space);

		if (number < copier->copies.count) {
			*link = space_hold(copier->copies.items[number]);
			break;
		}
		struct space *copy = *link = allocate(*space);

		if (space->mapping.module)
			copy->mapping.module =
				trees->copy_module(trees->context, space->mapping.module);
		if (space->tree)
			copy->tree = mapping_tree_copy(trees, space->tree);
		vec_push(&copier->copies, copy);
		link = &copy->below;
	}
	return top;
}

void space_copier_release(struct space_copier *copier)
{
	mapping_tree_copier_release(&copier->trees);
	numbering_release(&copier->originals);
	vec_free(&copier->copies);
}
