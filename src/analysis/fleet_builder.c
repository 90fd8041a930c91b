#include "analysis/fleet_builder.h"

/*
 * The captures of one host and step are spread over at most so many groups, which tells how much
 * they differ and still bounds the memory. A prime, so that no regular naming fills only a few.
 */
#define GROUPS_PER_CELL 7
#define UNKNOWN_STEP "undated"

/* It has no padding, since it is interned. */
struct column_key {
	u32 step, host, event, part;
};

static struct column_key key_of_column(const struct fleet_builder *builder, u32 column)
{
	struct column_key key;

	memcpy(&key, builder->columns.strings.items[column].data, sizeof(key));
	return key;
}

void fleet_builder_start(struct fleet_builder *builder, struct fleet *fleet)
{
	*fleet = (struct fleet){0};
	*builder = (struct fleet_builder){fleet};
	matrix_init(&builder->table.matrix);
	intern(&builder->events, bytes_of(""));
}

void fleet_builder_release(struct fleet_builder *builder)
{
	fleet_table_release(&builder->table);
	interner_release(&builder->steps);
	interner_release(&builder->hosts);
	interner_release(&builder->events);
	interner_release(&builder->columns);
	module_counts_release(&builder->modules);
}

static const char *keep(struct fleet *fleet, const char *string)
{
	return string ? intern_string(&fleet->strings, bytes_of(string)) : NULL;
}

void fleet_builder_add(struct fleet_builder *builder, const struct capture_label *label,
                       const struct view *view)
{
	struct fleet *fleet = builder->fleet;
	struct column_key key = {intern_printable(&builder->steps, bytes_of(label->step)),
	                         intern_printable(&builder->hosts, bytes_of(label->host)),
	                         intern(&builder->events, bytes_of(view->event ? view->event : "")),
	                         (u32)(label->number % GROUPS_PER_CELL)};
	u32 column = intern(&builder->columns, (struct bytes){(const u8 *)&key, sizeof(key)});

	matrix_add(&builder->table.matrix, column, view);
	vec_push(&fleet->captures,
	         (struct fleet_capture){keep(fleet, label->path), keep(fleet, label->origin),
	                                key.step, key.host, column,
	                                view->counts_samples ? view_total(view).samples : 0,
	                                keep(fleet, label->flaws)});
}

void fleet_leave_out(struct fleet *fleet, const char *path, const char *reason)
{
	struct left_out_input input = {keep(fleet, path), keep(fleet, reason)};

	vec_push(&fleet->left_out, input);
}

static const char *event_of(const struct fleet_builder *builder,
                            const struct fleet_capture *capture)
{
	return interned(&builder->events, key_of_column(builder, capture->group).event);
}

/* Null if no capture names one. */
static const char *commonest_event(const struct fleet_builder *builder)
{
	const char *commonest = NULL;
	size_t most = 0;

	for (u32 id = 1; id < builder->events.strings.count; id++) {
		const char *event = interned(&builder->events, id);
		size_t count = 0;

		vec_each(capture, &builder->fleet->captures)
			count += event_names_match(event, event_of(builder, capture));
		if (!commonest || count > most || (count == most && strcmp(event, commonest) < 0)) {
			commonest = event;
			most = count;
		}
	}
	return commonest;
}

static void leave_out_misfits(struct fleet_builder *builder)
{
	struct fleet *fleet = builder->fleet;
	size_t kept = 0;

	fleet->event = keep(fleet, commonest_event(builder));
	vec_each(capture, &fleet->captures) {
		const char *event = event_of(builder, capture);
		SCOPED(text) struct text reason = {0};

		if (*event && !event_names_match(event, fleet->event))
			text_format(&reason, "its event is %s, and that of the others %s", event,
			            fleet->event);
		else if (!*interned(&builder->steps, capture->step) &&
		         builder->steps.strings.count > 1)
			text_add(&reason, "it has no date in its path and no wall clock");
		if (reason.count)
			fleet_leave_out(fleet, capture->origin ? capture->origin : capture->path,
			                text_string(&reason));
		else
			fleet->captures.items[kept++] = *capture;
	}
	fleet->captures.count = kept;
}

static int compare_names(const void *left, const void *right)
{
	return strverscmp(*(const char *const *)left, *(const char *const *)right);
}

/* Lists the names that are used in natural order, and returns each id's place there. */
static u32 *order_names(struct fleet *fleet, const struct interner *names, const bool *is_used,
                        string_vec *ordered)
{
	u32 *places = NEW_ARRAY(u32, names->strings.count);

	for (u32 id = 0; id < names->strings.count; id++)
		if (is_used[id])
			vec_push(ordered, keep(fleet, interned(names, id)));
	vec_sort(ordered, compare_names);
	for (u32 i = 0; i < ordered->count; i++)
		places[intern_find(names, bytes_of(ordered->items[i]))] = i;
	return places;
}

static void order_steps_and_hosts(struct fleet_builder *builder)
{
	struct fleet *fleet = builder->fleet;
	SCOPED(memory) bool *has_step = NEW_ARRAY(bool, builder->steps.strings.count);
	SCOPED(memory) bool *has_host = NEW_ARRAY(bool, builder->hosts.strings.count);

	vec_each(capture, &fleet->captures)
		has_step[capture->step] = has_host[capture->host] = true;
	SCOPED(memory) u32 *steps = order_names(fleet, &builder->steps, has_step, &fleet->steps);
	SCOPED(memory) u32 *hosts = order_names(fleet, &builder->hosts, has_host, &fleet->hosts);

	vec_each(capture, &fleet->captures) {
		capture->step = steps[capture->step];
		capture->host = hosts[capture->host];
	}
	vec_each(step, &fleet->steps)
		if (!**step)
			*step = UNKNOWN_STEP;
}

static int compare_captures(const void *left, const void *right)
{
	const struct fleet_capture *a = left, *b = right;
	int order = COMPARE(pack_pair(a->step, a->host), pack_pair(b->step, b->host));

	order = order ? order : strverscmp(a->path, b->path);
	return order || !a->origin || !b->origin ? order : strverscmp(a->origin, b->origin);
}

static int compare_left_out(const void *left, const void *right)
{
	const struct left_out_input *a = left, *b = right;
	int order = strverscmp(a->path, b->path);

	return order ? order : strcmp(a->reason, b->reason);
}

static void make_cells_and_groups(struct fleet_builder *builder)
{
	struct fleet *fleet = builder->fleet;
	struct fleet_table *table = &builder->table;
	SCOPED(numbering) struct numbering columns = {0};

	for (u32 i = 0; i < fleet->captures.count; i++) {
		struct fleet_capture *capture = &fleet->captures.items[i];
		u32 column = capture->group;

		if (!i || capture->step != capture[-1].step || capture->host != capture[-1].host)
			vec_push(&fleet->cells, (struct fleet_cell){capture->step, capture->host});
		vec_last(&fleet->cells).capture_count++;
		vec_last(&fleet->cells).samples =
			saturating_add(vec_last(&fleet->cells).samples, capture->samples);
		capture->group = numbering_add(&columns, column);
		if (capture->group == table->groups.count)
			vec_push(&table->groups,
			         (struct fleet_group){capture->step, capture->host, column});
	}
	table->step_count = (u32)fleet->steps.count;
	table->host_count = (u32)fleet->hosts.count;
}

static void mark_uneven_names(struct fleet_builder *builder)
{
	const struct view *common = &builder->table.matrix.common;
	SCOPED(vec) string_vec modules = unevenly_named_callers(&builder->modules);
	bool *marks = NEW_ARRAY(bool, common->frames.count);

	vec_each(module, &modules) {
		for (u32 frame = 0; frame < common->frames.count; frame++)
			marks[frame] |= strcmp(frame_module(common, frame), *module) == 0;
		notes_add(&builder->fleet->limits,
		          "only some captures have the names of %s, so it is left out as a caller",
		          *module);
	}
	builder->table.unevenly_named = marks;
}

bool fleet_builder_finish(struct fleet_builder *builder)
{
	struct fleet *fleet = builder->fleet;

	leave_out_misfits(builder);
	vec_sort(&fleet->left_out, compare_left_out);
	if (!fleet->captures.count)
		return false;
	order_steps_and_hosts(builder);
	vec_sort(&fleet->captures, compare_captures);
	make_cells_and_groups(builder);
	mark_uneven_names(builder);
	fleet_table_finish(&builder->table);
	return true;
}
