#include "formats/script_stacks.h"

#include "formats/frame_names.h"
#include "names/tidy.h"

#define UNKNOWN "[unknown]"

static void add_function(struct script_stacks *stacks, struct bytes symbol)
{
	const struct request *request = stacks->request;
	struct text *name = &stacks->name, *full_name = &stacks->full_name;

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
	profile_add_function(stacks->profile, text_bytes(name), text_bytes(full_name));
}

static struct function_run functions_of(struct script_stacks *stacks, struct bytes symbol)
{
	if (!symbol.size || bytes_equal(symbol, bytes_of(UNKNOWN)))
		return (struct function_run){0};
	u32 id = intern(&stacks->symbols, symbol);
	struct function_run run = {(u32)stacks->profile->functions.count};

	if (id < stacks->functions.count)
		return stacks->functions.items[id];
	if (is_inline_chain(symbol) && !stacks->request->keeps_method_chains) {
		while (symbol.size)
			add_function(stacks, take_outermost_method(&symbol));
	} else {
		add_function(stacks, symbol);
	}
	run.count = (u32)stacks->profile->functions.count - run.first;
	vec_push(&stacks->functions, run);
	return run;
}

static u32 mapping_of(struct script_stacks *stacks, struct bytes path)
{
	struct source *source = &stacks->profile->source;

	if (path.size)
		source->content |= HAS_MODULES | HAS_CODE_KINDS;
	if (!path.size || bytes_equal(path, bytes_of(UNKNOWN)))
		return NO_ID;
	u32 id = intern(&stacks->paths, path);

	if (id == source->mappings.count)
		vec_push(&source->mappings, mapping_from_path(source, path));
	return id;
}

static u32 frame_of(struct script_stacks *stacks, struct bytes text)
{
	u32 id = intern(&stacks->frame_texts, text);
	struct script_frame parsed;

	if (id < stacks->frames.count)
		return id;
	struct known_frame frame = {.is_readable = parse_script_frame(text, &parsed),
	                            .lone_location = NO_ID};

	if (frame.is_readable) {
		frame.address = parsed.address;
		frame.functions = functions_of(stacks, parsed.symbol);
		frame.mapping = mapping_of(stacks, parsed.module);
		frame.is_inlined = parsed.is_inlined;
	}
	if (frame.address)
		stacks->profile->source.content |= HAS_ADDRESSES;
	vec_push(&stacks->frames, frame);
	return id;
}

static struct known_frame *frame_at(struct script_stacks *stacks, size_t index)
{
	return &stacks->frames.items[stacks->sample_frames.items[index]];
}

static bool is_inlined(const struct known_frame *frame, const struct frame_text *text)
{
	return frame->is_inlined || text->source.is_inlined;
}

static void add_lines(struct script_stacks *stacks, const struct known_frame *frame,
                      const struct frame_text *text)
{
	struct line line = {NO_ID, .is_inlined = is_inlined(frame, text), .is_nameless = true};

	if (!frame->functions.count)
		vec_push(&stacks->lines, line);
	for (u32 i = 0; i < frame->functions.count; i++) {
		line.function = frame->functions.first + i;
		line.is_nameless = false;
		vec_push(&stacks->lines, line);
		line.is_inlined = true;
	}
	if (text->source.file.size && stacks->request->lines) {
		vec_last(&stacks->lines).file =
			intern(&stacks->profile->strings, text->source.file);
		vec_last(&stacks->lines).number = text->source.number;
	}
}

static void add_to_key(struct text *key, u64 value)
{
	text_add_bytes(key, (struct bytes){(const u8 *)&value, sizeof(value)});
}

/* The location that has `stacks->lines`. */
static u32 location_of(struct script_stacks *stacks, u64 address, u32 mapping)
{
	struct profile *profile = stacks->profile;
	struct text *key = &stacks->key;

	key->count = 0;
	add_to_key(key, stacks->request->addresses ? address : 0);
	add_to_key(key, mapping);
	vec_each(line, &stacks->lines) {
		add_to_key(key, pack_pair(line->function, line->is_inlined));
		add_to_key(key, pack_pair(line->file, line->number));
	}
	u32 id = intern(&stacks->location_keys, text_bytes(key));

	if (id < profile->locations.count)
		return id;
	struct location location = location_in_mapping(&profile->source, mapping);
	u32 function = stacks->lines.items[0].function;

	location.address = address;
	if (function != NO_ID)
		location.kind =
			(u8)kind_from_name(profile->functions.items[function].name, location.kind);
	return profile_add_location(profile, location, stacks->lines.items, stacks->lines.count);
}

/* Of the frames from `inner` to `outer`, which have one address. */
static u32 location_of_frames(struct script_stacks *stacks, const struct frame_text *texts,
                              size_t inner, size_t outer)
{
	struct known_frame *frame = frame_at(stacks, outer);
	bool is_lone = inner == outer && !(texts[outer].source.file.size && stacks->request->lines);

	if (is_lone && frame->lone_location != NO_ID)
		return frame->lone_location;
	stacks->lines.count = 0;
	for (size_t i = outer + 1; i-- > inner;)
		add_lines(stacks, frame_at(stacks, i), &texts[i]);
	/*
	 * The outermost is a real function. perf calls it inlined, and gives no module, if its
	 * symbol is not the name in the debug information, as with a clone or an alias.
	 */
	stacks->lines.items[0].is_inlined = false;
	u32 location = location_of(stacks, frame->address, frame->mapping);

	if (is_lone)
		frame->lone_location = location;
	return location;
}

void script_stacks_locate(struct script_stacks *stacks, const struct script_sample *sample,
                          struct bad_lines *bad)
{
	const struct frame_text *texts = sample->frames.items;

	stacks->sample_frames.count = 0;
	stacks->locations.count = 0;
	vec_each(text, &sample->frames) {
		vec_push(&stacks->sample_frames, frame_of(stacks, text->line));
		if (text->source.file.size)
			stacks->profile->source.content |= HAS_LINES;
	}
	for (size_t left = sample->frames.count; left;) {
		size_t outer = --left;
		const struct known_frame *frame = frame_at(stacks, outer);

		if (!frame->is_readable) {
			bad_lines_add(bad, texts[outer].line_number, texts[outer].line);
			continue;
		}
		while (left && frame_at(stacks, left - 1)->is_readable &&
		       is_inlined(frame_at(stacks, left - 1), &texts[left - 1]) &&
		       frame_at(stacks, left - 1)->address == frame->address)
			left--;
		u32 location = location_of_frames(stacks, texts, left, outer);

		vec_push(&stacks->locations, location);
	}
}

void script_stacks_release(struct script_stacks *stacks)
{
	interner_release(&stacks->frame_texts);
	vec_free(&stacks->frames);
	interner_release(&stacks->symbols);
	vec_free(&stacks->functions);
	interner_release(&stacks->paths);
	interner_release(&stacks->location_keys);
	vec_free(&stacks->sample_frames);
	vec_free(&stacks->lines);
	text_release(&stacks->key);
	text_release(&stacks->name);
	text_release(&stacks->full_name);
	vec_free(&stacks->locations);
}
