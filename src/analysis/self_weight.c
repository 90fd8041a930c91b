#include "analysis/self_weight.h"

/* What the frames from the root down to a node say. Calls are nodes, and ROOT is none. */
struct path_facts {
	u32 user_call;   /* the last before the kernel */
	u32 kernel_call; /* the last before the scheduler, if there is any such */
	bool is_in_kernel, is_wait;
};

static const struct frame *frame_at(const struct view *view, u32 node)
{
	return &view->frames.items[view->tree.nodes.items[node].item];
}

static bool is_scheduler(const struct view *view, u32 node)
{
	const char *name = frame_name(view, view->tree.nodes.items[node].item);

	return strstr(name, "schedule") || strstr(name, "sched_switch");
}

static u32 place_of(struct path_facts path)
{
	return path.user_call != ROOT ? path.user_call : path.kernel_call;
}

/* Whatever the kernel calls is in the kernel, though a comparison may join it to a namesake. */
static void add_callee(const struct view *view, u32 node, struct path_facts *path)
{
	path->is_in_kernel |= frame_at(view, node)->kind == CODE_KERNEL;
	if (!path->is_in_kernel)
		path->user_call = node;
	else if (path->kernel_call == ROOT || !is_scheduler(view, node) ||
	         is_scheduler(view, path->kernel_call))
		path->kernel_call = node;
}

static void add_caller(const struct view *view, u32 node, struct path_facts *path)
{
	if (frame_at(view, node)->kind == CODE_KERNEL)
		path->user_call = ROOT;
	else if (path->user_call == ROOT)
		path->user_call = node;
	if (path->kernel_call == ROOT ||
	    (is_scheduler(view, path->kernel_call) && !is_scheduler(view, node)))
		path->kernel_call = node;
}

/* The frames of a waker lie on the leaf's side of the wait, and change nothing. */
static void move_waits_to_places(const struct view *view, u32 *selves)
{
	const struct tree *tree = &view->tree;
	SCOPED(memory) struct path_facts *paths = NEW_ARRAY(struct path_facts, tree->nodes.count);

	for (u32 node = 1; node < tree->nodes.count; node++) {
		const struct frame *frame = frame_at(view, node);
		struct path_facts path = paths[tree->nodes.items[node].parent];

		if (frame->kind == FRAME_WAIT && view->is_reversed)
			path = (struct path_facts){.is_wait = true};
		else if (frame->kind == FRAME_WAIT)
			path.is_wait = true;
		else if (frame_is_code(frame) && view->is_reversed)
			add_caller(view, node, &path);
		else if (frame_is_code(frame) && !path.is_wait)
			add_callee(view, node, &path);
		paths[node] = path;
		if (path.is_wait)
			selves[node] = place_of(path);
	}
}

u32 *self_nodes(const struct view *view)
{
	const struct tree *tree = &view->tree;
	u32 *selves = NEW_ARRAY(u32, tree->nodes.count);

	for (u32 node = 1; node < tree->nodes.count; node++) {
		u32 above = selves[tree->nodes.items[node].parent];
		bool is_innermost = !view->is_reversed || above == ROOT;

		selves[node] = frame_is_code(frame_at(view, node)) && is_innermost ? node : above;
	}
	if (view_has_waits(view))
		move_waits_to_places(view, selves);
	return selves;
}

u32 *leaf_functions(const struct view *view)
{
	u32 *leaves = self_nodes(view);

	for (size_t i = 0; i < view->tree.nodes.count; i++)
		leaves[i] = leaves[i] == ROOT ? NO_ID : view->tree.nodes.items[leaves[i]].item;
	return leaves;
}

bool *waiting_nodes(const struct view *view)
{
	bool *is_wait = NEW_ARRAY(bool, view->tree.nodes.count);

	if (!view_has_waits(view))
		return is_wait;
	for (u32 node = 1; node < view->tree.nodes.count; node++)
		is_wait[node] = is_wait[view->tree.nodes.items[node].parent] ||
		                frame_at(view, node)->kind == FRAME_WAIT;
	return is_wait;
}

bool view_has_waits(const struct view *view)
{
	vec_each(frame, &view->frames)
		if (frame->kind == FRAME_WAIT)
			return true;
	return false;
}
