#include "machine/space.h"

#include "base/sort.h"

#define FEWEST_LAYERS 24

static struct space *allocate(size_t mappings, u64 serial)
{
	struct space *space =
		alloc_resize(NULL, 1, sizeof(*space) + mappings * sizeof(struct mapping));

	*space = (struct space){.serial = serial, .references = 1};
	return space;
}

void space_drop(struct space *space)
{
	while (space && !--space->references) {
		struct space *below = space->below;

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
		const struct mapping *layer = space->mappings;

		if (address < layer->start)
			gap.end = MIN(gap.end, layer->start);
		else if (address >= layer->end)
			gap.start = MAX(gap.start, layer->end);
		else
			return clipped(*layer, gap);
	}
	for (size_t low = 0, high = space ? space->flat_count : 0; low < high;) {
		size_t middle = low + (high - low) / 2;
		const struct mapping *mapping = &space->mappings[middle];

		if (address < mapping->start) {
			gap.end = MIN(gap.end, mapping->start);
			high = middle;
		} else if (address >= mapping->end) {
			gap.start = MAX(gap.start, mapping->end);
			low = middle + 1;
		} else {
			return clipped(*mapping, gap);
		}
	}
	return gap;
}

static void append(struct space *flat, struct mapping mapping)
{
	struct mapping *next = flat->mappings + flat->flat_count;

	if (!mapping.module || mapping.start >= mapping.end)
		return;
	if (flat->flat_count && next[-1].end == mapping.start &&
	    next[-1].module == mapping.module && next[-1].bias == mapping.bias) {
		next[-1].end = mapping.end;
		return;
	}
	*next = mapping;
	flat->flat_count++;
}

/* Between two neighbouring edges of layers, either one layer shows or the old array does. */
static struct space *flatten(const struct space *top)
{
	struct space *flat = allocate(top->flat_count + 2 * (size_t)top->layers + 1, top->serial);
	SCOPED(vec) keyed_vec edges = {0};
	const struct space *old = top;
	size_t next_old = 0;
	u64 from = 0;

	for (; old && old->layers; old = old->below) {
		vec_push(&edges, (struct keyed){.key = old->mappings->start});
		vec_push(&edges, (struct keyed){.key = old->mappings->end});
	}
	vec_push(&edges, (struct keyed){.key = UINT64_MAX});
	keyed_sort(edges.items, edges.count);
	vec_each(edge, &edges) {
		struct mapping piece = {.start = from, .end = edge->key};
		const struct space *layer = top;

		while (layer != old &&
		       (from < layer->mappings->start || from >= layer->mappings->end))
			layer = layer->below;
		if (layer != old)
			append(flat, clipped(*layer->mappings, piece));
		for (;
		     old && next_old < old->flat_count && old->mappings[next_old].start < piece.end;
		     next_old++) {
			if (layer == old)
				append(flat, clipped(old->mappings[next_old], piece));
			if (old->mappings[next_old].end > piece.end)
				break;
		}
		from = edge->key;
	}
	return flat;
}

struct space *space_add(struct space *space, struct mapping mapping, u64 serial)
{
	struct space *top = allocate(1, serial);

	top->below = space;
	top->layers = space ? space->layers + 1 : 1;
	top->flat_count = space ? space->flat_count : 0;
	top->mappings[0] = mapping;
	/* Layers cost each search their number; flattening costs the size of the array. */
	if (top->layers < FEWEST_LAYERS || (u64)top->layers * top->layers < top->flat_count)
		return top;
	struct space *flat = flatten(top);

	space_drop(top);
	return flat;
}
