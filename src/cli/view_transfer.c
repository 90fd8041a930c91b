#include "cli/view_transfer.h"

void pack_string(struct text *out, const char *string)
{
	text_add(out, string ? string : "");
	text_add_char(out, '\0');
}

void pack_number(struct text *out, u64 number)
{
	text_add_bytes(out, (struct bytes){(const u8 *)&number, sizeof(number)});
}

void pack_view(struct text *out, const struct view *view)
{
	pack_string(out, view->event);
	pack_number(out, view->unit);
	pack_number(out, view->decimals);
	pack_number(out, view->counts_samples);
	pack_number(out, view->frames.count);
	for (u32 i = 0; i < view->frames.count; i++) {
		pack_string(out, frame_name(view, i));
		pack_string(out, frame_module(view, i));
		text_add_char(out, (char)view->frames.items[i].kind);
	}
	pack_number(out, view->tree.nodes.count);
	for (size_t i = 1; i < view->tree.nodes.count; i++) {
		pack_number(out, pack_pair(view->tree.nodes.items[i].parent,
		                           view->tree.nodes.items[i].item));
		pack_number(out, view->tree.own.items[i].weight);
		pack_number(out, view->tree.own.items[i].samples);
	}
}

void pack_modules(struct text *out, const struct view_source *source)
{
	pack_number(out, source->health.samples);
	pack_number(out, source->modules.count);
	vec_each(module, &source->modules) {
		struct module_samples use = samples_in_module(module);

		pack_string(out, use.name);
		pack_number(out, use.samples);
		pack_number(out, use.self_samples);
		pack_number(out, use.has_names);
	}
}

const char *unpack_string(struct cursor *cursor)
{
	struct bytes string = cursor_string(cursor);

	return string.size ? (const char *)string.data : "";
}

void unpack_view(struct cursor *cursor, struct view *view)
{
	const char *event = unpack_string(cursor);

	view_init(view);
	view->event = *event ? view_copy(view, event) : NULL;
	view->unit = (enum unit)cursor_u64(cursor);
	view->decimals = (unsigned)cursor_u64(cursor);
	view->counts_samples = cursor_u64(cursor);
	for (u64 left = cursor_u64(cursor); left; left--) {
		struct frame frame = {view_string(view, cursor_string(cursor))};

		frame.module = view_string(view, cursor_string(cursor));
		frame.kind = cursor_u8(cursor);
		vec_push(&view->frames, frame);
	}
	for (u64 left = cursor_u64(cursor); left > 1; left--) {
		u64 pair = cursor_u64(cursor);
		u32 node = tree_append(&view->tree, (u32)(pair >> 32), (u32)pair);

		view->tree.own.items[node].weight = cursor_u64(cursor);
		view->tree.own.items[node].samples = cursor_u64(cursor);
	}
}

void unpack_modules(struct cursor *cursor, struct module_counts *counts)
{
	counts->samples += cursor_u64(cursor);
	for (u64 left = cursor_u64(cursor); left; left--) {
		struct module_samples use = {unpack_string(cursor)};

		use.samples = cursor_u64(cursor);
		use.self_samples = cursor_u64(cursor);
		use.has_names = cursor_u64(cursor);
		module_counts_add(counts, use);
	}
}
