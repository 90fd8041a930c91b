#include "view/packages.h"

#include "names/package.h"
#include "view/reshape.h"

static u32 package_name(struct view *view, const struct frame *frame)
{
	const char *name = interned(&view->strings, frame->name);
	SCOPED(text) struct text package = {0};

	if (frame->nameless)
		return frame->function ? frame->function : frame->name;
	/* A dot in the name of a kernel function starts a compiler's suffix. */
	if (frame->kind != CODE_KERNEL || strstr(name, "::"))
		add_package(&package, bytes_of(name));
	if (!package.count && frame->module)
		text_format(&package, "[%s]", interned(&view->strings, frame->module));
	return package.count ? view_string(view, text_bytes(&package)) : frame->name;
}

/* For each frame, that of its package. What is not code stays. The caller frees the array. */
static u32 *package_frames(struct view *view)
{
	u32 count = (u32)view->frames.count, *frames = NEW_ARRAY(u32, count);
	SCOPED(memory) u32 *numbers = NEW_ARRAY(u32, count);
	SCOPED(numbering) struct numbering names = {0};
	SCOPED(vec) VEC(struct frame) packages = {0};

	vec_reserve(&packages, 1);
	for (u32 i = 0; i < count; i++) {
		struct frame frame = view->frames.items[i];

		frames[i] = i;
		if (!frame_is_code(&frame))
			continue;
		u32 name = package_name(view, &frame);

		numbers[i] = numbering_add(&names, name);
		if (numbers[i] == packages.count)
			vec_push(&packages,
			         (struct frame){name, frame.module, .kind = frame.kind,
			                        .nameless = frame.nameless && !frame.module});
		struct frame *package = &packages.items[numbers[i]];

		/* Whichever function came first must not show. */
		if (package->module != frame.module)
			package->module = 0;
		package->kind = MIN(package->kind, frame.kind);
		package->nameless &= frame.nameless && !frame.module;
	}
	for (size_t i = 0; i < count; i++)
		if (frame_is_code(&view->frames.items[i]))
			frames[i] = view_frame(view, packages.items[numbers[i]]);
	return frames;
}

void group_by_package(struct view *view)
{
	const struct tree *old = &view->tree;
	SCOPED(memory) u32 *frames = package_frames(view);
	SCOPED(memory) u32 *new_nodes = NEW_ARRAY(u32, old->nodes.count);
	struct tree tree;

	tree_init(&tree);
	for (u32 i = 1; i < old->nodes.count; i++) {
		u32 frame = frames[old->nodes.items[i].item];
		u32 node = new_nodes[old->nodes.items[i].parent];

		if (tree.nodes.items[node].item != frame)
			node = tree_child(&tree, node, frame);
		new_nodes[i] = node;
		amount_add(&tree.own.items[node], old->own.items[i]);
	}
	view_replace_tree(view, tree, new_nodes);
}
