#include "view/view.h"

#include "model/event_choice.h"

void view_init(struct view *view)
{
	*view = (struct view){.counts_samples = true};
	tree_init(&view->tree);
	intern(&view->strings, bytes_of(""));
}

void view_release(struct view *view)
{
	vec_each(source, &view->sources) {
		free(source->event_roles);
		vec_free(&source->modules);
		vec_free(&source->processes);
	}
	vec_free(&view->sources);
	vec_each(other, &view->others)
		vec_free(&other->own);
	vec_free(&view->others);
	vec_free(&view->frames);
	vec_free(&view->samples);
	vec_free(&view->slices);
	vec_free(&view->joined);
	interner_release(&view->tasks);
	interner_release(&view->addresses);
	vec_free(&view->host_amounts);
	numbering_release(&view->host_keys);
	vec_free(&view->rule_has_matched);
	vec_free(&view->dropped_by_leaf);
	index_release(&view->frame_index);
	tree_release(&view->tree);
	interner_release(&view->strings);
}

const char *view_copy(struct view *view, const char *string)
{
	return string ? interned(&view->strings, view_string(view, bytes_of(string))) : NULL;
}

bool is_perf_map(const char *module)
{
	return starts_with(module, "perf-") && ends_with(module, ".map");
}

u32 view_frame(struct view *view, struct frame frame)
{
	if (frame.kind == CODE_JIT && !frame.nameless && !frame.location &&
	    is_perf_map(interned(&view->strings, frame.module)))
		frame.module = view_string(view, bytes_of(EVERY_PERF_MAP));
	struct probe probe =
		index_probe(&view->frame_index, hash_pair(pack_pair(frame.location, frame.name),
	                                                  pack_pair(frame.line, frame.module)));

	for (u32 id; index_next(&view->frame_index, &probe, &id);) {
		const struct frame *known = &view->frames.items[id];

		if (known->name == frame.name && known->module == frame.module &&
		    known->kind == frame.kind && known->location == frame.location &&
		    known->file == frame.file && known->line == frame.line &&
		    known->inlined == frame.inlined && known->nameless == frame.nameless)
			return id;
	}
	index_insert(&view->frame_index, &probe, view->frames.count);
	vec_push(&view->frames, frame);
	return (u32)view->frames.count - 1;
}

u32 view_plain_frame(struct view *view, struct bytes name, enum frame_kind kind)
{
	return view_frame(view, (struct frame){.name = view_string(view, name), .kind = (u8)kind});
}

struct amount view_total(const struct view *view)
{
	struct amount total = {0};

	vec_each(amount, &view->tree.own)
		amount_add(&total, *amount);
	return total;
}

struct health view_health(const struct view *view)
{
	struct health health = {0};

	vec_each(source, &view->sources)
		health_add(&health, &source->health);
	return health;
}

double view_source_seconds(const struct view_source *added)
{
	const struct source *source = added->source;

	return (double)(source->last_time - source->first_time - added->excluded_time) /
	       (double)NS_PER_SECOND;
}

double view_seconds(const struct view *view)
{
	double seconds = 0;

	vec_each(source, &view->sources)
		seconds += view_source_seconds(source);
	return seconds;
}

u64 view_wall_clock(const struct view *view)
{
	u64 earliest = 0;

	vec_each(added, &view->sources) {
		u64 start = added->source->wall_clock;

		if (start && (!earliest || start < earliest))
			earliest = start;
	}
	return earliest;
}

const char *view_host(const struct view *view)
{
	const char *first = view->sources.items->source->host;

	vec_each(added, &view->sources)
		if (first && !same_string(added->source->host, first))
			return "several hosts";
	return first;
}

bool view_has(const struct view *view, unsigned content)
{
	vec_each(added, &view->sources)
		if (added->emptiness == NOT_EMPTY && !source_has(added->source, content))
			return false;
	return true;
}

bool view_is_measured(const struct view *view)
{
	vec_each(added, &view->sources) {
		if (added->emptiness != NOT_EMPTY || added->event->waits == WAITS_MEASURED)
			continue;
		if (added->event_roles[added->event - added->source->events.items] != ROLE_WAITS)
			return false;
	}
	return view->sources.count > 0;
}

const struct source *view_source_with_inlined(const struct view *view)
{
	vec_each(added, &view->sources)
		if (added->shows_inlined)
			return added->source;
	return NULL;
}

const struct source *view_text_without_inlined(const struct view *view)
{
	vec_each(added, &view->sources)
		if (added->emptiness == NOT_EMPTY && !added->shows_inlined &&
		    !source_has(added->source, HAS_RECORDS) &&
		    source_has(added->source, HAS_SAMPLE_ORDER))
			return added->source;
	return NULL;
}

void add_view_name(const struct view *view, bool as_path, struct text *name)
{
	const char *first = view->sources.items->source->name;

	text_add(name, as_path ? first : path_base(first));
	if (view->sources.count > 1)
		text_format(name, " and %zu more", view->sources.count - 1);
}

bool fail_about_view(const struct view *view, struct error *error)
{
	SCOPED(text) struct text name = {0};

	add_view_name(view, true, &name);
	return FAIL_ABOUT(error, text_string(&name));
}

int compare_frames(const struct view *view, u32 a, u32 b)
{
	const struct frame *first = &view->frames.items[a], *second = &view->frames.items[b];

	if (first->name != second->name)
		return strcmp(frame_name(view, a), frame_name(view, b));
	if (first->module != second->module)
		return strcmp(frame_module(view, a), frame_module(view, b));
	if (first->file != second->file)
		return strcmp(interned(&view->strings, first->file),
		              interned(&view->strings, second->file));
	if (first->line != second->line)
		return COMPARE(first->line, second->line);
	return COMPARE(4 * first->kind + 2 * first->inlined + first->nameless,
	               4 * second->kind + 2 * second->inlined + second->nameless);
}

int compare_frame_ids(const void *left, const void *right, void *view)
{
	return compare_frames(view, *(const u32 *)left, *(const u32 *)right);
}

struct children children_by_name(const struct view *view, const struct tree *tree)
{
	struct children children = tree_children(tree);
	size_t count = view->frames.count;
	SCOPED(memory) u32 *order = NEW_ARRAY(u32, count), *ranks = NEW_ARRAY(u32, count);
	SCOPED(vec) keyed_vec keys = {0};

	for (u32 i = 0; i < count; i++)
		order[i] = i;
	qsort_r(order, count, sizeof(*order), compare_frame_ids, (void *)view);
	for (u32 i = 0; i < count; i++)
		ranks[order[i]] = i;
	for (size_t node = 0; node < tree->nodes.count; node++) {
		u32 *ids = children.ids + children.starts[node];
		size_t size = children.starts[node + 1] - children.starts[node];

		keys.count = 0;
		for (size_t i = 0; i < size && size > 1; i++)
			vec_push(&keys,
			         (struct keyed){ranks[tree->nodes.items[ids[i]].item], ids[i]});
		keyed_sort(keys.items, keys.count);
		vec_each(key, &keys)
			*ids++ = (u32)key->value;
	}
	return children;
}

void view_path(const struct view *view, u32 node, id_vec *frames)
{
	vec_reserve(frames, 1);
	for (frames->count = 0; node != ROOT; node = view->tree.nodes.items[node].parent)
		vec_push(frames, view->tree.nodes.items[node].item);
}

bool frame_matches(const struct view *view, const struct frame *frame, struct pattern *pattern)
{
	const struct bytes *strings = view->strings.strings.items;

	return pattern_matches(pattern, strings[frame->name]) ||
	       (frame->function && pattern_matches(pattern, strings[frame->function]));
}

struct view_task sample_task(const struct view *view, const struct view_sample *sample)
{
	struct view_task task;

	memcpy(&task, view->tasks.strings.items[sample->task].data, sizeof(task));
	return task;
}

int compare_tasks(const struct view *view, const struct view_task *a, const struct view_task *b)
{
	if (a->tid != b->tid)
		return COMPARE(a->tid, b->tid);
	return strcmp(interned(&view->strings, a->name), interned(&view->strings, b->name));
}

struct frame_address frame_address(const struct view *view, u32 frame)
{
	u32 location = view->frames.items[frame].location;
	struct frame_address address = {0};

	if (location)
		memcpy(&address, view->addresses.strings.items[location - 1].data, sizeof(address));
	return address;
}

keyed_vec samples_by_thread(const struct view *view)
{
	keyed_vec by_thread = {0};

	for (size_t i = 0; i < view->samples.count; i++)
		vec_push(&by_thread,
		         (struct keyed){sample_task(view, &view->samples.items[i]).tid, i});
	keyed_sort(by_thread.items, by_thread.count);
	return by_thread;
}
