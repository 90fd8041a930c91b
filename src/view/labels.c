#include "view/labels.h"

#include <inttypes.h>

#include "model/wakers.h"

struct labeller labeller_start(struct view *view, const struct profile *profile,
                               const struct view_options *options, struct view_needs needs)
{
	const struct source *source = &profile->source;
	struct labeller labeller = {
		view,
		profile,
		options,
		needs,
		.of_locations = NEW_ARRAY(struct frame_run, profile->locations.count),
		.of_functions = NEW_ARRAY(struct known_frame, 2 * profile->functions.count),
		.module_names = NEW_ARRAY(u32, source->mappings.count)};

	for (size_t i = 0; i < source->mappings.count; i++)
		labeller.module_names[i] =
			view_string(view, bytes_of(source->mappings.items[i].name));
	return labeller;
}

void labeller_release(struct labeller *labeller)
{
	vec_free(&labeller->frames);
	free(labeller->of_locations);
	free(labeller->of_functions);
	free(labeller->module_names);
	text_release(&labeller->scratch);
}

static struct bytes function_name(const struct labeller *labeller, const struct line *line)
{
	const struct function *function = &labeller->profile->functions.items[line->function];

	return labeller->options->full_names ? function->full_name : function->name;
}

/* Leaves the bracket open, for an address. */
static void start_module_label(struct labeller *labeller, const struct location *location,
                               bool is_nameless, bool by_file_name)
{
	const struct source *source = &labeller->profile->source;
	struct text *label = &labeller->scratch;

	label->count = 0;
	text_add_char(label, '[');
	if (location->mapping == NO_ID || (is_nameless && location->is_outside_mapping))
		text_add(label, "unknown");
	else if (by_file_name && source_has(source, HAS_RECORDS))
		text_add(label, path_base(source->mappings.items[location->mapping].path));
	else
		text_add(label, source->mappings.items[location->mapping].name);
}

struct bytes function_label(struct labeller *labeller, const struct location *location,
                            const struct line *line)
{
	if (line->function != NO_ID)
		return function_name(labeller, line);
	start_module_label(labeller, location, true, labeller->options->labels_by_file_name);
	text_add_char(&labeller->scratch, ']');
	return text_bytes(&labeller->scratch);
}

static struct bytes nameless_label(struct labeller *labeller, const struct location *location)
{
	const struct view_options *options = labeller->options;
	struct text *label = &labeller->scratch;

	start_module_label(labeller, location, true, options->labels_by_file_name);
	if (options->splits_unnamed && location->unwind_start && !location->is_outside_mapping) {
		text_format(label, "+0x%" PRIx64, location->unwind_start);
		labeller->view->has_split_frames = true;
	}
	if (options->detail == BY_ADDRESS ||
	    (options->with_addresses && source_has(&labeller->profile->source, HAS_ADDRESSES)))
		text_format(label, " <%" PRIx64 ">", location->address);
	text_add_char(label, ']');
	return text_bytes(label);
}

static struct bytes line_label(struct labeller *labeller, const struct location *location,
                               const struct line *line, bool is_innermost)
{
	enum frame_detail detail = labeller->options->detail;
	struct text *label = &labeller->scratch;

	if (line->function == NO_ID)
		return nameless_label(labeller, location);
	if (!(detail == BY_LINE && line->file) && !(detail == BY_ADDRESS && is_innermost))
		return function_name(labeller, line);
	label->count = 0;
	text_add_bytes(label, function_name(labeller, line));
	if (detail == BY_LINE)
		text_format(label, " %s:%u",
		            path_base(interned(&labeller->profile->strings, line->file)),
		            line->number);
	else
		text_format(label, " <%" PRIx64 ">", location->address);
	return text_bytes(label);
}

static struct frame frame_in_module(const struct labeller *labeller,
                                    const struct location *location)
{
	struct frame frame = {.kind = location->kind};

	if (location->mapping != NO_ID)
		frame.module = labeller->module_names[location->mapping];
	return frame;
}

/*
 * perf shows the offset in the file for user code, and the address for the kernel and generated
 * code. A caller is at its return address, or one byte before if perf unwound it with DWARF.
 */
static u64 address_as_in_perf(const struct source *source, const struct location *location)
{
	if (!source_has(source, HAS_RECORDS))
		return location->address;
	u64 address = location->offset + (location->is_caller && !location->is_unwound);

	if (location->mapping == NO_ID)
		return address;
	const struct source_mapping *mapping = &source->mappings.items[location->mapping];

	return mapping->kind == MAPPING_KERNEL_MODULE ? mapping->origin.start + address : address;
}

static u32 address_id(struct labeller *labeller, const struct location *location)
{
	const struct source *source = &labeller->profile->source;
	struct view *view = labeller->view;
	struct frame_address shown = {address_as_in_perf(source, location),
	                              .has_symbol =
	                                      location->has_symbol || location->function_start};

	if (shown.has_symbol)
		shown.symbol_offset = location->address -
		                      (location->is_caller && location->is_unwound) -
		                      location->function_start;
	if (location->mapping != NO_ID && !(location->is_outside_mapping && !location->has_symbol))
		shown.path =
			view_string(view, bytes_of(source->mappings.items[location->mapping].path));
	return intern(&view->addresses, (struct bytes){(const u8 *)&shown, sizeof(shown)});
}

static u32 make_line_frame(struct labeller *labeller, u32 id, const struct line *line,
                           bool is_innermost)
{
	const struct location *location = &labeller->profile->locations.items[id];
	struct frame frame = frame_in_module(labeller, location);

	frame.name =
		view_string(labeller->view, line_label(labeller, location, line, is_innermost));
	if (labels_add_places(labeller->options))
		frame.function =
			view_string(labeller->view, function_label(labeller, location, line));
	if (frame.function == frame.name)
		frame.function = 0;
	frame.inlined = line->is_inlined;
	frame.nameless = line->is_nameless;
	if (labeller->needs.lines && line->file) {
		frame.file =
			view_string(labeller->view, profile_string(labeller->profile, line->file));
		frame.line = line->number;
	}
	if (labeller->needs.locations && location->mapping != NO_ID)
		frame.location = id + 1;
	else if (labeller->needs.origins)
		frame.location = address_id(labeller, location) + 1;
	return view_frame(labeller->view, frame);
}

static u32 line_frame(struct labeller *labeller, u32 id, const struct line *line, bool is_innermost)
{
	const struct location *location = &labeller->profile->locations.items[id];
	enum frame_detail detail = labeller->options->detail;

	if (line->function == NO_ID || location->mapping == NO_ID || detail == BY_LINE ||
	    detail == BY_ADDRESS || labeller->needs.lines || labeller->needs.locations ||
	    labeller->needs.origins)
		return make_line_frame(labeller, id, line, is_innermost);
	struct known_frame *known = &labeller->of_functions[2 * line->function + line->is_inlined];

	if (!known->frame_plus_one || known->mapping != location->mapping)
		*known = (struct known_frame){make_line_frame(labeller, id, line, is_innermost) + 1,
		                              location->mapping};
	return known->frame_plus_one - 1;
}

static u32 module_frame(struct labeller *labeller, const struct location *location)
{
	struct frame frame = frame_in_module(labeller, location);

	start_module_label(labeller, location,
	                   location_lines(labeller->profile, location)->is_nameless, false);
	text_add_char(&labeller->scratch, ']');
	frame.name = view_string(labeller->view, text_bytes(&labeller->scratch));
	frame.nameless = location->mapping == NO_ID;
	return view_frame(labeller->view, frame);
}

struct frame_run label_location(struct labeller *labeller, u32 id)
{
	const struct view_options *options = labeller->options;
	const struct location *location = &labeller->profile->locations.items[id];
	const struct line *lines = location_lines(labeller->profile, location);
	struct frame_run run = {(u32)labeller->frames.count, .is_known = true};
	u32 count = location->line_count;

	if (options->hides_inlined || options->detail == BY_MODULE)
		count = lines[0].is_inlined ? 0 : 1;
	for (u32 i = 0; i < count; i++) {
		u32 frame = options->detail == BY_MODULE && location->kind < FRAME_GROUP
		                    ? module_frame(labeller, location)
		                    : line_frame(labeller, id, &lines[i], i + 1 == count);

		vec_push(&labeller->frames, frame);
	}
	run.count = count;
	labeller->of_locations[id] = run;
	return run;
}

static void start_thread_label(struct labeller *labeller, u32 name)
{
	struct bytes text = profile_string(labeller->profile, name);

	labeller->scratch.count = 0;
	if (text.size || labeller->options->keeps_empty_thread_names)
		text_add_bytes(&labeller->scratch, text);
	else
		text_add(&labeller->scratch, "[unnamed]");
	text_replace(&labeller->scratch, 0, ' ', '_');
}

struct bytes thread_label(struct labeller *labeller, const struct context *context)
{
	start_thread_label(labeller, labeller->profile->threads.rows.items[context->thread].name);
	return text_bytes(&labeller->scratch);
}

static void add_task_id(struct labeller *labeller, char separator, u32 id, unsigned content)
{
	if (source_has(&labeller->profile->source, content))
		text_format(&labeller->scratch, "%c%d", separator, (int)id);
	else
		text_format(&labeller->scratch, "%c?", separator);
}

static void make_task_label(struct labeller *labeller, const struct profile_thread *thread)
{
	const struct view_options *options = labeller->options;
	bool is_process = options->root == ROOT_PROCESS && thread->process_name != NO_ID;

	start_thread_label(labeller, is_process ? thread->process_name : thread->name);
	if (options->with_pid || options->with_tid)
		add_task_id(labeller, '-', thread->pid, HAS_PIDS);
	if (options->with_tid)
		add_task_id(labeller, '/', thread->tid, HAS_TIDS);
}

u32 task_frame(struct labeller *labeller, u32 thread)
{
	make_task_label(labeller, &labeller->profile->threads.rows.items[thread]);
	return view_plain_frame(labeller->view, text_bytes(&labeller->scratch), FRAME_GROUP);
}

static void make_place_label(struct labeller *labeller, const struct context *context)
{
	enum grouping root = labeller->options->root;
	struct text *label = &labeller->scratch;

	label->count = 0;
	if (root == ROOT_CPU && context->cpu != NO_ID)
		text_format(label, "cpu%u", context->cpu);
	else if (root == ROOT_CGROUP)
		text_add_bytes(label, profile_string(labeller->profile, context->cgroup));
	else if (root == ROOT_HOST)
		text_add_bytes(label, context_host(labeller->profile, context));
	else if (root == ROOT_EVENT)
		text_add(label, labeller->profile->source.events.items[context->event].name);
	if (!label->count)
		text_add(label, "[unknown]");
	text_replace(label, 0, ' ', '_');
}

u32 root_frame(struct labeller *labeller, const struct context *context)
{
	const struct profile *profile = labeller->profile;
	const struct view_options *options = labeller->options;
	bool is_task = options->root == ROOT_THREAD || options->root == ROOT_PROCESS;

	if (options->root == ROOT_NONE || (is_task && profile->source.root_is_frame))
		return NO_ID;
	bool has_thread =
		context->thread != NO_ID && (source_has(&profile->source, HAS_THREAD_NAMES) ||
	                                     options->with_pid || options->with_tid);

	if (is_task && has_thread)
		make_task_label(labeller, &profile->threads.rows.items[context->thread]);
	else if (is_task && options->detail != BY_THREAD)
		return NO_ID;
	else
		make_place_label(labeller, context);
	return view_plain_frame(labeller->view, text_bytes(&labeller->scratch), FRAME_GROUP);
}

static enum wait_reason shown_wait(const struct selection *selection, const struct context *context)
{
	if (context->wait == NOT_WAITING && selection->events.roles[context->event] == ROLE_WAITS)
		return WAIT_BLOCKED;
	return context->wait;
}

struct frame_run leaf_frames(struct labeller *labeller, const struct selection *selection,
                             const struct context *context)
{
	const struct field_list *fields = selection->fields.fields;
	const u64 *values = selection_values(selection, context);
	struct frame_run run = {(u32)labeller->frames.count, .is_known = true};
	enum wait_reason wait = shown_wait(selection, context);
	struct text *label = &labeller->scratch;

	for (size_t i = 0; values && i < selection->fields.leaves.count; i++) {
		u32 field = selection->fields.leaves.items[i];

		label->count = 0;
		text_format(label, "%s=", fields->types.items[field].name);
		add_field_value(fields, field, values[field], &labeller->profile->strings, label);
		vec_push(&labeller->frames,
		         view_plain_frame(labeller->view, text_bytes(label), FRAME_FIELD));
	}
	if (wait != NOT_WAITING) {
		bool is_runnable = context->part == WAIT_AFTER_WAKEUP && selection->query->by_waker;
		const char *name =
			is_runnable ? waker_marker_name(MARKER_RUNNABLE) : wait_reason_name(wait);

		vec_push(&labeller->frames,
		         view_plain_frame(labeller->view, bytes_of(name), FRAME_WAIT));
	}
	run.count = (u32)labeller->frames.count - run.first;
	return run;
}
