#include "formats/pprof.h"
#include "formats/pprof.pb-c.h"
#include "formats/text_input.h"
#include "profile/groups.h"

struct import {
	const Pprof__Profile *message;
	struct profile *profile;
	struct source *source;
	const struct profile_options *options;
	size_t weight_column, count_column; /* the latter is SIZE_MAX if there is none */
	struct numbering mapping_ids, function_ids, location_ids;
	id_vec frames, first_frames; /* of each location, outermost first */
	VEC(bool) is_nameless;       /* for each of `frames`, which --by module has renamed */
	struct text scratch;
};

static struct bytes string_at(const struct import *import, i64 index)
{
	const Pprof__Profile *message = import->message;

	return (u64)index < message->n_strings
	               ? (struct bytes){message->strings[index].data, message->strings[index].len}
	               : (struct bytes){0};
}

static const char *copy_at(const struct import *import, i64 index)
{
	return interned(&import->profile->strings,
	                profile_string(import->profile, string_at(import, index)));
}

static bool choose_columns(struct import *import, struct error *error)
{
	const Pprof__Profile *message = import->message;
	const char *wanted = import->options->weigh_samples ? "samples" : import->options->event;
	SCOPED(text) struct text names = {0};

	import->weight_column = wanted ? SIZE_MAX : message->n_sample_types - 1;
	import->count_column = SIZE_MAX;
	for (size_t i = 0; i < message->n_sample_types; i++) {
		const char *name = copy_at(import, message->sample_types[i]->name);

		text_format(&names, "%s%s", i ? ", " : "", name);
		if (same_string(name, "samples"))
			import->count_column = i;
		if (wanted ? event_names_match(wanted, name)
		           : message->sample_types[i]->name == message->default_sample_type)
			import->weight_column = i;
	}
	if (import->weight_column == SIZE_MAX)
		return FAIL(error, "has no sample type '%s'; it has %s", wanted ? wanted : "",
		            text_string(&names));
	const Pprof__ValueType *type = message->sample_types[import->weight_column];
	const char *name = copy_at(import, type->name), *unit = copy_at(import, type->unit);
	bool is_count = import->weight_column == import->count_column,
	     is_plain = same_string(name, "count");

	import->profile->counts_samples &= import->count_column != SIZE_MAX;
	if (!same_string(unit, "count") && !same_string(unit, "nanoseconds"))
		import->profile->weight_name = unit;
	return profile_accept_event(import->profile, is_count || is_plain ? NULL : name,
	                            is_count                           ? UNIT_SAMPLES
	                            : is_plain                         ? UNIT_UNKNOWN
	                            : same_string(unit, "nanoseconds") ? UNIT_NANOSECONDS
	                                                               : UNIT_EVENTS,
	                            error);
}

static void add_frame(struct import *import, struct frame frame, const Pprof__Line *line)
{
	const struct profile_options *options = import->options;
	struct profile *profile = import->profile;
	u32 number = line ? numbering_find(&import->function_ids, line->function) : NO_ID;
	const Pprof__Function *function =
		number == NO_ID ? NULL : import->message->functions[number];
	struct bytes name = function ? string_at(import, function->name) : (struct bytes){0};
	const char *file = function ? copy_at(import, function->file) : "";
	struct text *label = &import->scratch;

	label->count = 0;
	vec_push(&import->is_nameless,
	         !name.size || frame_from_text(profile, name, frame).nameless);
	if (!name.size || (options->detail == BY_MODULE && frame.module))
		text_format(label, "[%s]",
		            frame.module ? interned(&profile->strings, frame.module) : "unknown");
	else
		text_add_bytes(label, name);
	if (options->detail == BY_LINE && *file)
		text_format(label, " %s:%u", path_base(file), (u32)line->number);
	if (options->keep_lines && *file) {
		frame.file = profile_string(profile, bytes_of(file));
		frame.line = (u32)line->number;
	}
	frame = frame_from_text(profile, text_bytes(label), frame);
	frame.nameless &= options->detail != BY_MODULE;
	vec_push(&import->frames, profile_frame(profile, frame));
}

static void add_location(struct import *import, const Pprof__Location *location)
{
	u32 mapping = numbering_find(&import->mapping_ids, location->mapping);
	const struct module_report *module =
		mapping == NO_ID ? NULL : &import->source->modules.items[mapping];
	struct frame frame = {0};
	size_t count = import->options->no_inline || import->options->detail == BY_MODULE
	                       ? MIN(location->n_lines, 1)
	                       : location->n_lines;

	import->scratch.count = 0;
	frame.kind =
		(u8)describe_module_path(bytes_of(module ? module->path : ""), &import->scratch);
	frame.module = profile_string(import->profile, text_bytes(&import->scratch));
	vec_push(&import->first_frames, (u32)import->frames.count);
	if (!count)
		add_frame(import, frame, NULL);
	for (size_t i = 0; i < count; i++, frame.inlined = true)
		add_frame(import, frame, location->lines[location->n_lines - 1 - i]);
}

static bool add_tables(struct import *import)
{
	const Pprof__Profile *message = import->message;
	bool distinct = true;

	for (size_t i = 0; i < message->n_mappings; i++) {
		const Pprof__Mapping *mapping = message->mappings[i];

		import->scratch.count = 0;
		describe_module_path(string_at(import, mapping->path), &import->scratch);
		vec_push(&import->source->modules,
		         (struct module_report){
				 copy_at(import, mapping->path),
				 profile_copy(import->profile, text_string(&import->scratch)),
				 .id = build_id_parse(string_at(import, mapping->build_id)),
				 .status = STATUS_UNVERIFIED});
		distinct &= numbering_add(&import->mapping_ids, mapping->id) == i;
	}
	for (size_t i = 0; i < message->n_functions; i++)
		distinct &= numbering_add(&import->function_ids, message->functions[i]->id) == i;
	for (size_t i = 0; i < message->n_locations && distinct; i++) {
		distinct &= numbering_add(&import->location_ids, message->locations[i]->id) == i;
		add_location(import, message->locations[i]);
	}
	vec_push(&import->first_frames, (u32)import->frames.count);
	return distinct;
}

/* NO_ID if the filters leave the sample out. */
static u32 root_of(struct import *import, const Pprof__Sample *sample)
{
	const struct profile_options *options = import->options;
	struct traits traits = {.pid = NO_ID, .tid = NO_ID, .cpu = NO_ID};
	bool has_root = false;

	for (size_t i = 0; i < sample->n_labels && !has_root; i++)
		if ((has_root = bytes_equal(string_at(import, sample->labels[i]->key),
		                            bytes_of(PPROF_ROOT_LABEL))))
			traits.comm = string_at(import, sample->labels[i]->text);
	if (options->selection && !selection_accepts(options->selection, &traits))
		return NO_ID;
	if (options->root == ROOT_HOST)
		traits.comm = bytes_of(import->source->host ? import->source->host
		                                            : path_base(import->source->name));
	else if ((!has_root || options->root == ROOT_NONE) && sample->n_locations &&
	         options->detail != BY_THREAD)
		return ROOT;
	return tree_child(&import->profile->tree, ROOT,
	                  profile_plain_frame(import->profile,
	                                      has_root || traits.comm.size ? traits.comm
	                                                                   : bytes_of("[unknown]"),
	                                      FRAME_GROUP));
}

static bool add_sample(struct import *import, const Pprof__Sample *sample, struct error *error)
{
	struct profile *profile = import->profile;
	struct health *health = &import->source->health;
	u32 node = root_of(import, sample), depth = 0;
	bool is_cut = false, is_unresolved = false;

	if (sample->n_values != import->message->n_sample_types)
		return FAIL(error, "corrupt: a sample has the wrong number of values");
	i64 weight = sample->values[import->weight_column],
	    samples = import->count_column == SIZE_MAX ? 0 : sample->values[import->count_column];

	if (weight < 0 || samples < 0)
		return FAIL(error, "has negative weights, as a profile made with pprof -base does; "
		                   "give both profiles to diff");
	for (size_t i = import->options->detail == BY_THREAD ? 0 : sample->n_locations;
	     node != NO_ID && i--;) {
		u32 location = numbering_find(&import->location_ids, sample->locations[i]);

		if (location == NO_ID)
			return FAIL(error, "corrupt: a sample has a location that is not there");
		for (u32 at = import->first_frames.items[location];
		     at < import->first_frames.items[location + 1]; at++) {
			// NOLINTNEXTLINE(*.NullDereference): first_frames points into frames.
			u32 frame = import->frames.items[at];

			if (++depth > LIMIT_STACK_DEPTH)
				return FAIL(error, "a sample has more than %d frames",
				            LIMIT_STACK_DEPTH);
			is_unresolved = import->is_nameless.items[at];
			is_cut |= profile->frames.items[frame].kind == FRAME_MARKER;
			if (import->options->detail != BY_MODULE ||
			    profile->tree.nodes.items[node].item != frame)
				node = tree_child(&profile->tree, node, frame);
		}
	}
	if (node == NO_ID || (!weight && !samples))
		return true;
	amount_add(&profile->tree.own.items[node], (struct amount){(u64)weight, (u64)samples});
	if (import->options->keep_moments)
		vec_push(&profile->moments, (struct moment){.weight = (u64)weight, .node = node});
	health_add_weight(health, (u64)weight, !is_unresolved);
	health->samples += (u64)samples;
	health->cut += is_cut ? (u64)samples : 0;
	health->unresolved += is_unresolved ? (u64)samples : 0;
	return true;
}

static bool add_message(struct import *import, struct error *error)
{
	const Pprof__Profile *message = import->message;
	struct source *source = import->source;

	source->format = "pprof";
	source->wall_clock = (u64)MAX(message->start_time, 0);
	source->last_time = (u64)MAX(message->duration, 0);
	for (size_t i = 0; i < message->n_comments; i++)
		if (starts_with(copy_at(import, message->comments[i]), PPROF_HOST_COMMENT))
			source->host =
				copy_at(import, message->comments[i]) + strlen(PPROF_HOST_COMMENT);
	if (!choose_columns(import, error))
		return false;
	if (!add_tables(import))
		return FAIL(error, "corrupt: two of its entries have one id");
	for (size_t i = 0; i < message->n_samples; i++)
		if (!add_sample(import, message->samples[i], error))
			return false;
	return true;
}

bool profile_add_pprof(struct profile *profile, const char *name, struct bytes data,
                       const struct profile_options *options, struct error *error)
{
	struct import import = {pprof__profile__unpack(NULL, data.size, data.data), profile,
	                        profile_add_source(profile, name), options};
	bool ok = import.message && import.message->n_sample_types && import.message->n_strings
	                  ? true
	                  : FAIL(error, "is a pprof profile that is cut short or corrupt");

	if (ok && (needs_capture(options) || options->with_pid || options->with_tid ||
	           options->root == ROOT_CPU))
		ok = FAIL(
			error,
			"is a pprof profile, which lacks what these options need; use the capture");
	ok = ok && add_message(&import, error);
	pprof__profile__free_unpacked((Pprof__Profile *)import.message, NULL);
	numbering_release(&import.mapping_ids);
	numbering_release(&import.function_ids);
	numbering_release(&import.location_ids);
	vec_free(&import.frames);
	vec_free(&import.is_nameless);
	vec_free(&import.first_frames);
	text_release(&import.scratch);
	return ok;
}
