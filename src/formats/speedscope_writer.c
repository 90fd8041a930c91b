#include "formats/speedscope_writer.h"

#include "base/json.h"
#include "base/sort.h"
#include "base/weight.h"
#include "view/idle.h"

struct speedscope {
	const struct view *view;
	struct numbering names; /* in order of use */
	id_vec path;
	struct time_axis axis;
};

/* Leaves out the thread unless it is all there is. Returns its name, or "all". */
static const char *add_stack(struct speedscope *speedscope, u32 node, struct text *out)
{
	const struct view *view = speedscope->view;
	id_vec *path = &speedscope->path;
	const char *thread = "all";

	view_path(view, node, path);
	if (view->frames.items[vec_last(path)].kind == FRAME_GROUP) {
		thread = frame_name(view, vec_last(path));
		if (path->count > 1)
			path->count--;
	}
	text_add_char(out, '[');
	for (size_t i = path->count; i--;) {
		text_add_number(out, numbering_add(&speedscope->names,
		                                   view->frames.items[path->items[i]].name));
		text_add_char(out, i ? ',' : ']');
	}
	return thread;
}

/* The frame that groups the stack, or NO_ID. */
static u32 group_of(const struct view *view, u32 node)
{
	const struct node *nodes = view->tree.nodes.items;

	while (nodes[node].parent != ROOT)
		node = nodes[node].parent;
	return view->frames.items[nodes[node].item].kind == FRAME_GROUP ? nodes[node].item : NO_ID;
}

/*
 * Their indexes, keyed by the profile that they go in. A profile has one name, so there is one for
 * each first frame of each thread. An input may have no thread ids at all.
 */
static keyed_vec samples_by_profile(const struct view *view)
{
	SCOPED(numbering) struct numbering profiles = {0};
	keyed_vec order = samples_by_thread(view);

	vec_each(entry, &order) {
		const struct view_sample *sample = &view->samples.items[entry->value];

		entry->key = numbering_add(&profiles, pack_pair(sample_task(view, sample).tid,
		                                                group_of(view, sample->node)));
	}
	keyed_sort(order.items, order.count);
	return order;
}

static void add_thread(struct speedscope *speedscope, const struct keyed *first,
                       const struct keyed *end, struct writer *writer)
{
	const struct view *view = speedscope->view;
	SCOPED(text) struct text weights = {0}, name = {0};
	struct text *out = &writer->text;
	const char *thread = "";
	u32 tid = sample_task(view, &view->samples.items[first->value]).tid;
	u64 total = 0;

	text_format(out, "{\"type\":\"sampled\",\"unit\":\"%s\",\"samples\":[",
	            view->unit == UNIT_NANOSECONDS ? "nanoseconds" : "none");
	for (const struct keyed *entry = first; entry < end && writer_drain(writer); entry++) {
		const struct view_sample *sample = &view->samples.items[entry->value];
		u64 idle = idle_before(&speedscope->axis, sample, total);

		text_add(out, entry > first ? ",\n" : "\n");
		text_add(&weights, entry > first ? "," : "");
		/* An empty stack is idle time, and in no total. */
		if (idle) {
			text_add(out, "[],\n");
			text_add_number(&weights, idle);
			text_add_char(&weights, ',');
			total = saturating_add(total, idle);
		}
		thread = add_stack(speedscope, sample->node, out);
		add_weight(&weights, sample->weight, view->decimals);
		total = saturating_add(total, sample->weight);
	}
	text_add(&name, thread);
	if (tid)
		text_format(&name, " (%d)", (int)tid);
	text_format(out,
	            "],\n\"weights\":[%s],\"startValue\":0,\"endValue\":", text_string(&weights));
	add_weight(out, MAX(total, speedscope->axis.length), view->decimals);
	text_add(out, ",\"name\":");
	add_json_string(out, text_string(&name));
	text_add_char(out, '}');
}

bool write_speedscope(const struct view *view, const struct write_options *options,
                      struct writer *writer, struct error *error)
{
	struct speedscope speedscope = {.view = view, .axis = time_axis_of(view)};
	SCOPED(text) struct text title = {0};
	SCOPED(vec) keyed_vec order = samples_by_profile(view);
	struct text *out = &writer->text;

	(void)options;
	(void)error;
	text_add(out, "{\"$schema\":\"https://www.speedscope.app/"
	              "file-format-schema.json\",\"exporter\":\"coldflame\",\"name\":");
	add_view_name(view, false, &title);
	add_json_string(out, text_string(&title));
	text_add(out, ",\"profiles\":[");
	for (size_t first = 0, end = 0; first < order.count; first = end) {
		while (end < order.count && order.items[end].key == order.items[first].key)
			end++;
		text_add(out, first ? ",\n" : "\n");
		add_thread(&speedscope, order.items + first, order.items + end, writer);
	}
	text_add(out, "],\n\"shared\":{\"frames\":[");
	vec_each(name, &speedscope.names.keys) {
		text_add(out,
		         name > speedscope.names.keys.items ? ",\n{\"name\":" : "\n{\"name\":");
		add_json_string(out, interned(&view->strings, (u32)*name));
		text_add_char(out, '}');
	}
	text_add(out, "]}}\n");
	numbering_release(&speedscope.names);
	vec_free(&speedscope.path);
	return true;
}
