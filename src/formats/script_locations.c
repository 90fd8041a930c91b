#include "formats/script_locations.h"

#include "formats/frame_names.h"
#include "names/tidy.h"

#define UNKNOWN "[unknown]"

static void add_function(struct script_locations *locations, struct bytes symbol)
{
	const struct request *request = locations->request;
	struct text *name = &locations->name, *full_name = &locations->full_name;

	name->count = 0;
	full_name->count = 0;
	if (request->full_names)
		tidy_name(symbol, NAMES_FULL, full_name);
	else
		full_name = name;
	if (request->short_names || !request->full_names)
		tidy_name(symbol, NAMES_SHORT, name);
	else
		name = full_name;
	profile_add_function(locations->profile, text_bytes(name), text_bytes(full_name));
}

static struct function_run functions_of(struct script_locations *locations, struct bytes symbol)
{
	if (!symbol.size || bytes_equal(symbol, bytes_of(UNKNOWN)))
		return (struct function_run){0};
	u32 id = intern(&locations->symbols, symbol);
	struct function_run run = {(u32)locations->profile->functions.count};

	if (id < locations->functions.count)
		return locations->functions.items[id];
	if (is_inline_chain(symbol) && !locations->request->keeps_method_chains) {
		while (symbol.size)
			add_function(locations, take_outermost_method(&symbol));
	} else {
		add_function(locations, symbol);
	}
	run.count = (u32)locations->profile->functions.count - run.first;
	vec_push(&locations->functions, run);
	return run;
}

static u32 mapping_of(struct script_locations *locations, struct bytes path)
{
	struct source *source = &locations->profile->source;

	if (path.size)
		source->content |= HAS_MODULES | HAS_CODE_KINDS;
	if (!path.size || bytes_equal(path, bytes_of(UNKNOWN)))
		return NO_ID;
	u32 id = intern(&locations->paths, path);

	if (id == source->mappings.count)
		vec_push(&source->mappings, mapping_from_path(source, path));
	return id;
}

/* Innermost first. */
static void add_lines(struct script_locations *locations, struct function_run functions,
                      const struct script_source_line *source_line)
{
	struct line line = {NO_ID, .is_inlined = true, .is_nameless = !functions.count};

	if (source_line->file.size && locations->request->lines) {
		line.file = intern(&locations->profile->strings, source_line->file);
		line.number = source_line->number;
	}
	if (!functions.count)
		vec_push(&locations->lines, line);
	for (u32 i = functions.count; i--;) {
		line.function = functions.first + i;
		vec_push(&locations->lines, line);
		line.file = 0;
		line.number = 0;
	}
}

static void reverse_lines(struct line *lines, size_t count)
{
	for (size_t i = 0; i < count / 2; i++) {
		struct line inner = lines[i];

		lines[i] = lines[count - 1 - i];
		lines[count - 1 - i] = inner;
	}
}

void script_locations_add(struct script_locations *locations, const struct script_sample *sample,
                          size_t first, size_t count)
{
	/* For a file that was rewritten since the frames were counted. */
	static const struct frame_text missing;
	struct profile *profile = locations->profile;
	struct script_frame frame = {0};
	u32 mapping = NO_ID;

	locations->lines.count = 0;
	for (size_t i = first; i < first + count; i++) {
		const struct frame_text *text =
			i < sample->frames.count ? &sample->frames.items[i] : &missing;

		parse_script_frame(text->line, &frame);
		add_lines(locations, functions_of(locations, frame.symbol), &text->source);
		mapping = mapping_of(locations, frame.module);
	}
	/*
	 * The outermost is a real function. perf calls it inlined, and gives no module, if its
	 * symbol is not the name in the debug information, as with a clone or an alias.
	 */
	vec_last(&locations->lines).is_inlined = false;
	struct location location = location_in_mapping(&profile->source, mapping);
	u32 function = vec_last(&locations->lines).function;

	location.address = frame.address;
	if (function != NO_ID)
		location.kind =
			(u8)kind_from_name(profile->functions.items[function].name, location.kind);
	reverse_lines(locations->lines.items, locations->lines.count);
	profile_add_location(profile, location, locations->lines.items, locations->lines.count);
}

void script_locations_release(struct script_locations *locations)
{
	interner_release(&locations->symbols);
	vec_free(&locations->functions);
	interner_release(&locations->paths);
	vec_free(&locations->lines);
	text_release(&locations->name);
	text_release(&locations->full_name);
}
