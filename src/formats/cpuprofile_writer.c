#include "formats/cpuprofile_writer.h"

#include <inttypes.h>

#include "base/json.h"
#include "base/weight.h"
#include "view/idle.h"

#define ROOT_ID 1
#define IDLE_ID 2
#define LARGEST_EXACT_NUMBER 0x1p53

/* What has been written of one node. */
struct call {
	u32 id;
	u64 weight, microseconds;
};

struct cpuprofile {
	const struct view *view;
	struct writer *writer;
	double scale; /* microseconds for each unit of weight */

	struct tree tree; /* the view's, with one frame for all the lines of a function */
	u32 *nodes;       /* in that tree, by the view's node */
	struct children children;
	id_vec order;       /* its nodes below the root, by id */
	struct call *calls; /* by its node */
	struct call idle;
	struct numbering scripts;

	struct text deltas; /* each sample's time since the one before */
	u64 last_length, end_time;
};

static void cpuprofile_release(struct cpuprofile *profile)
{
	tree_release(&profile->tree);
	free(profile->nodes);
	children_release(&profile->children);
	vec_free(&profile->order);
	free(profile->calls);
	numbering_release(&profile->scripts);
	text_release(&profile->deltas);
}

static bool has_earlier_line(const struct view *view, u32 a, u32 b)
{
	bool a_has_file = view->frames.items[a].file, b_has_file = view->frames.items[b].file;

	return a_has_file == b_has_file ? compare_frames(view, a, b) < 0 : a_has_file;
}

/* DevTools tells functions apart by their line, so each gets the first at which it was seen. */
static void merge_lines(struct cpuprofile *profile)
{
	const struct view *view = profile->view;
	const struct node *nodes = view->tree.nodes.items;
	SCOPED(memory) struct amount *totals = tree_totals(&view->tree);
	SCOPED(memory) u32 *function_of_frame = NEW_ARRAY(u32, view->frames.count);
	SCOPED(numbering) struct numbering functions = {0};
	SCOPED(vec) id_vec first_frames = {0};

	vec_reserve(&first_frames, view->frames.count + 1);
	for (size_t node = 1; node < view->tree.nodes.count; node++) {
		if (amount_is_empty(totals[node]))
			continue;
		u32 id = nodes[node].item;
		const struct frame *frame = &view->frames.items[id];
		u32 function = numbering_add(&functions, pack_pair(frame->name, frame->module));

		if (function == first_frames.count)
			vec_push(&first_frames, id);
		else if (has_earlier_line(view, id, first_frames.items[function]))
			first_frames.items[function] = id;
		function_of_frame[id] = function;
	}
	tree_init(&profile->tree);
	profile->nodes = NEW_ARRAY(u32, view->tree.nodes.count);
	for (size_t node = 1; node < view->tree.nodes.count; node++) {
		if (amount_is_empty(totals[node]))
			continue;
		u32 merged = tree_child(&profile->tree, profile->nodes[nodes[node].parent],
		                        first_frames.items[function_of_frame[nodes[node].item]]);

		amount_add(&profile->tree.own.items[merged], view->tree.own.items[node]);
		profile->nodes[node] = merged;
	}
}

static void number_calls(struct cpuprofile *profile)
{
	profile->children = children_by_name(profile->view, &profile->tree);
	profile->calls = NEW_ARRAY(struct call, profile->tree.nodes.count);
	profile->calls[ROOT].id = ROOT_ID;
	SCOPED(traversal) struct traversal traversal = traversal_start(&profile->children);

	for (u32 node; traversal_next(&traversal, &node);) {
		if (traversal.leaving)
			continue;
		vec_push(&profile->order, node);
		profile->calls[node].id = IDLE_ID + (u32)profile->order.count;
	}
}

/* A sample lasts until the next one. Each call's sum is rounded, so that errors do not add up. */
static void add_sample(struct cpuprofile *profile, struct call *call, u64 weight)
{
	struct text *out = &profile->writer->text;
	u64 before = call->microseconds;

	if (profile->deltas.count) {
		text_add_char(out, ',');
		text_add_char(&profile->deltas, ',');
	}
	text_add_number(out, call->id);
	text_add_number(&profile->deltas, profile->last_length);
	call->weight = saturating_add(call->weight, weight);
	call->microseconds = rounded_weight((double)call->weight * profile->scale);
	profile->last_length = call->microseconds - before;
	profile->end_time += profile->last_length;
}

/* Threads that ran together follow each other, or their calls would be cut into single samples. */
static void add_busy_period(struct cpuprofile *profile, keyed_vec *by_thread)
{
	keyed_sort(by_thread->items, by_thread->count);
	for (size_t i = 0; i < by_thread->count && writer_drain(profile->writer); i++) {
		const struct view_sample *sample =
			&profile->view->samples.items[by_thread->items[i].value];

		add_sample(profile, &profile->calls[profile->nodes[sample->node]], sample->weight);
	}
	by_thread->count = 0;
}

static void add_samples_by_time(struct cpuprofile *profile)
{
	const struct view *view = profile->view;
	SCOPED(vec) keyed_vec by_thread = {0};
	struct time_axis axis = time_axis_of(view);
	u64 busy_until = 0;

	for (size_t i = 0; i < view->samples.count; i++) {
		const struct view_sample *sample = &view->samples.items[i];
		u64 idle = idle_before(&axis, sample, busy_until);

		if (idle) {
			add_busy_period(profile, &by_thread);
			add_sample(profile, &profile->idle, idle);
		}
		vec_push(&by_thread, (struct keyed){sample_task(view, sample).tid, i});
		busy_until = MAX(busy_until, sample_end(&axis, sample));
	}
	add_busy_period(profile, &by_thread);
}

static void add_samples_by_name(struct cpuprofile *profile)
{
	vec_each(node, &profile->order)
		if (!amount_is_empty(profile->tree.own.items[*node]))
			add_sample(profile, &profile->calls[*node],
			           profile->tree.own.items[*node].weight);
}

/*
 * Leaves the node open for its children. DevTools takes every hit to be equally long, which samples
 * are not, so a hit is a microsecond. Its lines count from 0, and -1 is unknown.
 */
static void start_node(struct cpuprofile *profile, const struct call *call, const char *name,
                       struct frame frame)
{
	struct text *out = &profile->writer->text;
	u32 url = frame.file ? frame.file : frame.module;
	u32 script = url ? numbering_add(&profile->scripts, pack_pair(url, frame.module)) + 1 : 0;

	text_format(out, "%s\n{\"id\":%u,\"callFrame\":{\"functionName\":",
	            call->id == ROOT_ID ? "" : ",", call->id);
	add_json_string(out, name);
	text_format(out, ",\"scriptId\":\"%u\",\"url\":", script);
	add_json_string(out, interned(&profile->view->strings, url));
	text_format(out,
	            ",\"lineNumber\":%" PRId64 ",\"columnNumber\":%d},\"hitCount\":%" PRIu64
	            ",\"children\":[",
	            (i64)frame.line - 1, frame.line ? 0 : -1, call->microseconds);
}

static void finish_node(struct cpuprofile *profile, u32 node)
{
	const struct children *children = &profile->children;
	struct text *out = &profile->writer->text;

	for (u32 i = children->starts[node]; i < children->starts[node + 1]; i++) {
		if (node == ROOT || i > children->starts[node])
			text_add_char(out, ',');
		text_add_number(out, profile->calls[children->ids[i]].id);
	}
	text_add(out, "]}");
}

static void add_nodes(struct cpuprofile *profile)
{
	const struct view *view = profile->view;
	struct text *out = &profile->writer->text;

	start_node(profile, &profile->calls[ROOT], "(root)", (struct frame){0});
	text_add_number(out, IDLE_ID);
	finish_node(profile, ROOT);
	start_node(profile, &profile->idle, "(idle)", (struct frame){0});
	text_add(out, "]}");
	for (size_t i = 0; i < profile->order.count && writer_drain(profile->writer); i++) {
		u32 node = profile->order.items[i], frame = profile->tree.nodes.items[node].item;

		start_node(profile, &profile->calls[node], frame_name(view, frame),
		           view->frames.items[frame]);
		finish_node(profile, node);
	}
}

/* DevTools shows milliseconds, which then read as millions of cycles or as single events. */
static double microseconds_per_weight(const struct view *view)
{
	double per_unit = view->unit == UNIT_NANOSECONDS || view_weighs_cycles(view) ? 0.001 : 1000;

	return per_unit / (double)power_of_ten(view->decimals);
}

bool write_cpuprofile(const struct view *view, const struct write_options *options,
                      struct writer *writer, struct error *error)
{
	SCOPED(cpuprofile)
	struct cpuprofile profile = {view, writer, microseconds_per_weight(view),
	                             .idle.id = IDLE_ID};
	struct text *out = &writer->text;

	(void)options;
	if ((double)view_total(view).weight * profile.scale > LARGEST_EXACT_NUMBER) {
		error_set(error, "its total is too large for a cpuprofile");
		return fail_about_view(view, error);
	}
	merge_lines(&profile);
	number_calls(&profile);
	text_add(out, "{\"samples\":[");
	if (view_has(view, HAS_TIMES))
		add_samples_by_time(&profile);
	else
		add_samples_by_name(&profile);
	/* The last sample needs one after it to have a length. */
	add_sample(&profile, &profile.idle, 0);
	text_add(out, "],\n\"timeDeltas\":[");
	text_add_bytes(out, text_bytes(&profile.deltas));
	text_format(out, "],\n\"startTime\":0,\"endTime\":%" PRIu64 ",\"nodes\":[",
	            profile.end_time);
	add_nodes(&profile);
	text_add(out, "]}\n");
	return true;
}
