#include "ingest/naming.h"

#include <inttypes.h>

/* A large module is named by several workers, unless they would queue for its debug information. */
#define LOCATIONS_PER_PART 8192

/* A run of one module's locations, and their names under ids of its own. */
struct part {
	const struct binding *binding;
	u32 first, count;
	struct symbolizer symbolizer;
	id_vec names, ends;            /* each location's names end at its entry in `ends` */
	VEC(struct named_frame) lines; /* parallel to `names`, if lines are kept */
	id_vec functions;              /* for each location, the name of its physical function */
};

struct job {
	const struct location_index *locations_seen;
	const struct profile_options *options;
	struct symbolizer_options naming;
	VEC(struct part) parts;
};

static enum landmark landmark_of(const char *name)
{
	static const char *const outermost[] = {"_start",         "_dl_start_user",
	                                        "clone",          "__clone",
	                                        "clone3",         "__clone3",
	                                        "__GI___clone",   "__GI___clone3",
	                                        "thread_start",   "__start_context",
	                                        "runtime.goexit", "runtime.goexit.abi0",
	                                        "runtime.rt0_go", "runtime.rt0_go.abi0",
	                                        "runtime.mstart", "runtime.mstart.abi0"};
	static const char *const entries[] = {"main",
	                                      "__libc_start_main",
	                                      "__libc_start_call_main",
	                                      "start_thread",
	                                      "_dl_start",
	                                      "_dl_init",
	                                      "runtime.main",
	                                      "runtime.mcall",
	                                      "runtime.systemstack.abi0",
	                                      "runtime.morestack.abi0"};
	struct bytes rest = bytes_of(name);
	struct bytes unversioned = take_until(&rest, '@');

	for (size_t i = 0; i < COUNT_OF(outermost); i++)
		if (*name == *outermost[i] && bytes_equal(unversioned, bytes_of(outermost[i])))
			return LANDMARK_OUTERMOST;
	for (size_t i = 0; i < COUNT_OF(entries); i++)
		if (*name == *entries[i] && bytes_equal(unversioned, bytes_of(entries[i])))
			return LANDMARK_ENTRY;
	return LANDMARK_NONE;
}

/* The address as the frame had it: for a caller, its return address. */
static u64 shown_address(const struct code_address *location, const struct binding *binding)
{
	u64 offset = location->offset + (location->flags & FRAME_IS_CALLER ? 1 : 0), address;

	return binding && binding->chosen &&
	                       candidate_address(binding->chosen, binding->module, location->offset,
	                                         &address)
	               ? address + (offset - location->offset)
	               : offset;
}

static void add_module_label(const struct code_address *location, const struct binding *binding,
                             bool has_name, const struct profile_options *options,
                             struct text *label)
{
	bool with_address = options->detail == BY_ADDRESS ||
	                    (options->with_addresses && options->detail != BY_MODULE);

	text_add_char(label, '[');
	if (!binding || (!has_name && is_beyond_kernel(binding->module, location)))
		text_add(label, "unknown");
	else if (options->like_perf && options->detail != BY_MODULE)
		text_add(label, path_base(binding->module->path));
	else
		module_short_name(binding->module, label);
	if (with_address)
		text_format(label, " <%" PRIx64 ">", shown_address(location, binding));
	text_add_char(label, ']');
}

static u32 label_frame(const struct job *job, struct part *part,
                       const struct code_address *location, size_t level)
{
	const struct profile_options *options = job->options;
	struct symbolizer *symbolizer = &part->symbolizer;
	const struct named_frame *frame = &symbolizer->frames.items[level];
	struct text *label = &symbolizer->scratch;
	bool has_line = options->detail == BY_LINE && frame->file;
	bool has_address = options->detail == BY_ADDRESS && level + 1 == symbolizer->frames.count;

	label->count = 0;
	if (frame->name == NO_ID || options->detail == BY_MODULE)
		add_module_label(location, part->binding, frame->name != NO_ID, options, label);
	else if (has_line)
		text_format(label, "%s %s:%u", interned(&symbolizer->names, frame->name),
		            path_base(frame->file), frame->line);
	else if (has_address)
		text_format(label, "%s <%" PRIx64 ">", interned(&symbolizer->names, frame->name),
		            shown_address(location, part->binding));
	else
		return frame->name;
	return intern(&symbolizer->names, text_bytes(label));
}

static void name_part(void *context, size_t number)
{
	const struct job *job = context;
	const struct profile_options *options = job->options;
	struct part *part = &job->parts.items[number];

	symbolizer_start(&part->symbolizer, part->binding, job->naming);
	for (u32 i = part->first; i < part->first + part->count; i++) {
		const struct code_address *location =
			&job->locations_seen->table.locations
				 .items[job->locations_seen->order.items[i]];
		/* perf looks a return address up as it is, unless it unwound the frame itself. */
		bool as_recorded =
			options->like_perf &&
			(location->flags & (FRAME_IS_CALLER | FRAME_UNWOUND)) == FRAME_IS_CALLER;

		part->symbolizer.frames.count = 0;
		if (location->is_in_tree)
			symbolizer_lookup(&part->symbolizer, location->offset + as_recorded,
			                  location->version);
		vec_push(&part->functions,
		         location->is_in_tree ? part->symbolizer.frames.items[0].name : NO_ID);
		for (size_t level = 0; level < part->symbolizer.frames.count; level++)
			vec_push(&part->names, label_frame(job, part, location, level));
		for (size_t level = 0; options->keep_lines && level < part->symbolizer.frames.count;
		     level++)
			vec_push(&part->lines, part->symbolizer.frames.items[level]);
		vec_push(&part->ends, (u32)part->names.count);
	}
	symbolizer_stop(&part->symbolizer);
}

static enum frame_kind kind_of_module(const struct module *module, struct bytes name)
{
	return module_is_in_kernel(module)  ? CODE_KERNEL
	       : module->kind == MODULE_JIT ? CODE_JIT
	                                    : kind_of_user_module(name);
}

static void adopt_part(struct naming *naming, const struct job *job, const struct part *part,
                       struct profile *profile)
{
	const struct interner *names = &part->symbolizer.names;
	SCOPED(memory)
	u32 *frames = NEW_ARRAY(u32, 2 * names->strings.count); /* plus one; physical and inlined */
	SCOPED(text) struct text module_name = {0};
	u32 last_function = NO_ID;
	enum landmark landmark = LANDMARK_NONE;

	module_short_name(part->binding->module, &module_name);
	struct frame frame = {
		.module = profile_string(profile, text_bytes(&module_name)),
		.kind = (u8)kind_of_module(part->binding->module, text_bytes(&module_name))};

	for (u32 i = 0, at = 0; i < part->count; i++) {
		u32 function = part->functions.items[i], first = at;

		if (function != last_function)
			landmark = function == NO_ID ? LANDMARK_NONE
			                             : landmark_of(interned(names, function));
		last_function = function;
		naming->locations[job->locations_seen->order.items[part->first + i]] =
			(struct named_location){(u32)naming->frames.count, part->ends.items[i] - at,
		                                part->binding->module->index, function != NO_ID,
		                                (u8)landmark};
		for (; at < part->ends.items[i]; at++) {
			u32 *known = &frames[2 * part->names.items[at] + (at > first)];

			if (job->options->keep_locations)
				frame.location =
					job->locations_seen->order.items[part->first + i] + 1;
			if (part->lines.count) {
				frame.file = part->lines.items[at].file
				                     ? profile_string(
							       profile,
							       bytes_of(part->lines.items[at].file))
				                     : 0;
				frame.line = frame.file ? part->lines.items[at].line : 0;
			}
			if (!*known || frame.location || part->lines.count) {
				frame.name = profile_string(
					profile, names->strings.items[part->names.items[at]]);
				frame.inlined = at > first;
				frame.nameless = function == NO_ID && at == first &&
				                 job->options->detail != BY_MODULE;
				*known = profile_frame(profile, frame) + 1;
			}
			vec_push(&naming->frames, *known - 1);
		}
	}
}

static void name_unmapped(struct naming *naming, const struct job *job, struct profile *profile)
{
	SCOPED(text) struct text label = {0};

	for (size_t i = 0; i < job->locations_seen->table.locations.count; i++) {
		const struct code_address *location =
			&job->locations_seen->table.locations.items[i];

		if (location->module != NO_ID || !location->is_in_tree)
			continue;
		label.count = 0;
		add_module_label(location, NULL, false, job->options, &label);
		naming->locations[i] = (struct named_location){
			.first = (u32)naming->frames.count, .count = 1, .module = NO_ID};
		vec_push(&naming->frames,
		         profile_frame(profile, (struct frame){.name = profile_string(
								       profile, text_bytes(&label)),
		                                               .nameless = true}));
	}
}

static void add_parts(struct job *job, bool with_debug_info)
{
	vec_each(module, &job->locations_seen->modules) {
		if (!module->count ||
		    candidate_has_debug_info(module->binding->chosen) != with_debug_info)
			continue;
		u32 step = with_debug_info ? module->count : LOCATIONS_PER_PART;

		for (u32 done = 0; done < module->count; done += step)
			vec_push(&job->parts,
			         (struct part){.binding = module->binding,
			                       .first = module->first + done,
			                       .count = MIN(step, module->count - done)});
	}
}

void naming_run(struct naming *naming, const struct location_index *locations_seen,
                const struct profile_options *options, const struct resources *resources,
                struct profile *profile)
{
	struct job job = {locations_seen, options, symbolizer_options_for(options, resources), {0}};

	*naming = (struct naming){.locations = NEW_ARRAY(struct named_location,
	                                                 locations_seen->table.locations.count)};
	/* The slow ones first, so that the others fill the gaps. */
	add_parts(&job, true);
	add_parts(&job, false);
	pool_for_each(resources->pool, job.parts.count, name_part, &job);
	vec_each(part, &job.parts) {
		adopt_part(naming, &job, part, profile);
		symbolizer_release(&part->symbolizer);
		vec_free(&part->names);
		vec_free(&part->ends);
		vec_free(&part->lines);
		vec_free(&part->functions);
	}
	vec_free(&job.parts);
	name_unmapped(naming, &job, profile);
}

void naming_release(struct naming *naming)
{
	free(naming->locations);
	vec_free(&naming->frames);
}
