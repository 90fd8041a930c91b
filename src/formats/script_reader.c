/* The text that perf script prints, with its default fields or the usual choices of -F. */
#include <inttypes.h>

#include "formats/text_input.h"
#include "names/tidy.h"
#include "profile/groups.h"

#define LINES_TO_RECOGNISE 200
#define WORDS_BEFORE_EVENT 24

/* "comm pid/tid [cpu] seconds: period event: rest", where most parts may be absent. */
struct header {
	struct bytes comm, event, rest;
	u32 pid, tid, cpu;
	u64 time, period;
	bool has_period;
};

struct script_frame {
	struct bytes symbol, module;
	u64 address;
};

struct script_reading {
	struct profile *profile;
	struct source *source;
	const struct profile_options *options;
	struct interner events;
	VEC(struct script_frame) frames; /* of the current sample, leaf first */
	struct text scratch;
};

static bool is_number(struct bytes word, u64 *value)
{
	return take_decimal(&word, value) && !word.size;
}

static bool is_task_id(struct bytes word, u32 *id)
{
	u64 value = NO_ID;
	bool ok = bytes_equal(word, bytes_of("-1")) || is_number(word, &value);

	*id = (u32)value;
	return ok;
}

static bool is_time(struct bytes word, u64 *time)
{
	u64 seconds, fraction;

	if (!take_decimal(&word, &seconds) || !bytes_start_with(word, ".") ||
	    !bytes_end_with(word, ":") || word.size > 11)
		return false;
	word = bytes_slice(word, 1, word.size - 2);
	if (!is_number(word, &fraction))
		return false;
	for (size_t digits = word.size; digits < 9; digits++)
		fraction *= 10;
	*time = seconds * NS_PER_SECOND + fraction;
	return true;
}

/* Takes the CPU and the ids from the end of what precedes the time; the rest is the thread's name.
 */
static bool parse_thread(struct bytes text, struct header *header)
{
	struct bytes word = take_last_word(&text);
	u64 cpu;

	if (bytes_start_with(word, "[") && bytes_end_with(word, "]") &&
	    is_number(bytes_slice(word, 1, word.size - 2), &cpu)) {
		header->cpu = (u32)cpu;
		word = take_last_word(&text);
	}
	struct bytes first = take_until(&word, '/');

	header->comm = trim(text);
	if (!is_task_id(first, &header->pid))
		return false;
	header->tid = header->pid;
	return !word.size || is_task_id(word, &header->tid);
}

static void parse_event(struct bytes text, struct header *header)
{
	struct bytes rest = text, word = take_word(&rest);

	header->has_period = is_number(word, &header->period);
	if (header->has_period) {
		text = rest;
		word = take_word(&rest);
	}
	if (word.size > 1 && bytes_end_with(word, ":")) {
		header->event = bytes_slice(word, 0, word.size - 1);
		text = rest;
	}
	header->rest = trim(text);
}

static bool parse_header(struct bytes line, struct header *header)
{
	struct bytes rest = line, previous = line;

	*header = (struct header){.cpu = NO_ID};
	for (int i = 0; i < WORDS_BEFORE_EVENT && rest.size && !bytes_start_with(line, "\t"); i++) {
		struct bytes before = bytes_slice(line, 0, line.size - rest.size);
		struct bytes word = take_word(&rest);

		if (is_time(word, &header->time) && parse_thread(before, header)) {
			parse_event(rest, header);
			return true;
		}
		/* A recording per thread has no times. */
		if (i > 2 && bytes_end_with(word, ":") && !is_digit(word.data[0]) &&
		    !memchr(line.data, ';', before.size) &&
		    parse_thread(bytes_slice(line, 0, line.size - previous.size), header)) {
			parse_event(previous, header);
			return header->has_period;
		}
		previous = bytes_from(line, before.size);
	}
	return false;
}

/* LLVM's "(.llvm.123)" or "(.cold)", which stands where the module would. */
static bool is_clone_suffix(struct bytes text)
{
	return bytes_start_with(text, "(.") && !memchr(text.data, '/', text.size);
}

/* "address symbol+0x12 (module)" */
static bool parse_frame(struct bytes line, struct script_frame *frame)
{
	struct bytes address = take_word(&line);
	size_t open = line.size, depth = 0;

	*frame = (struct script_frame){0};
	if (!take_hex(&address, &frame->address) || address.size)
		return false;
	while (bytes_end_with(line, ")") && open-- &&
	       (depth += (size_t)(line.data[open] == ')') - (line.data[open] == '(')))
		;
	if (open && open < line.size && line.data[open - 1] == ' ' &&
	    !is_clone_suffix(bytes_from(line, open))) {
		frame->module = bytes_slice(line, open + 1, line.size - open - 2);
		line.size = open;
	}
	frame->symbol = trim(line);
	const u8 *plus =
		frame->symbol.size ? memrchr(frame->symbol.data, '+', frame->symbol.size) : NULL;

	if (plus &&
	    bytes_start_with(bytes_from(frame->symbol, (u64)(plus - frame->symbol.data)), "+0x"))
		frame->symbol.size = (size_t)(plus - frame->symbol.data);
	return true;
}

/* A chain of inlined methods becomes a frame for each. */
static void add_frame(struct script_reading *reading, struct script_frame frame)
{
	size_t first = reading->frames.count;

	if (reading->options->like_perf || !is_inline_chain(frame.symbol)) {
		vec_push(&reading->frames, frame);
		return;
	}
	for (struct bytes chain = frame.symbol; chain.size; take_outermost_method(&chain))
		vec_push(&reading->frames, frame);
	struct bytes chain = frame.symbol;

	for (size_t i = reading->frames.count; i-- > first;) {
		reading->frames.items[i].symbol = take_outermost_method(&chain);
		if (i + 1 < reading->frames.count)
			reading->frames.items[i].module = bytes_of("inlined");
	}
}

bool looks_like_script(struct bytes text)
{
	struct header header;

	for (int lines = 0; text.size && lines < LINES_TO_RECOGNISE;) {
		struct bytes line = take_line(&text);

		if (parse_header(line, &header))
			return true;
		lines += !bytes_start_with(line, "#");
	}
	return false;
}

/* An inlined frame belongs to the module of the frame that it was inlined into: `frame` on entry.
 */
static void convert_frame(struct script_reading *reading, const struct script_frame *raw,
                          struct frame *frame)
{
	const struct profile_options *options = reading->options;
	struct profile *profile = reading->profile;
	struct text *text = &reading->scratch;

	text->count = 0;
	frame->inlined = bytes_equal(raw->module, bytes_of("inlined"));
	if (!frame->inlined) {
		frame->kind = (u8)describe_module_path(raw->module, text);
		frame->module = profile_string(profile, text_bytes(text));
		text->count = 0;
	}
	frame->nameless = !raw->symbol.size || bytes_equal(raw->symbol, bytes_of("[unknown]"));
	frame->kind = (u8)kind_from_name(raw->symbol, frame->kind);
	if (!frame_is_code(frame)) {
		text_add_bytes(text, raw->symbol);
	} else if (!frame->nameless && options->detail != BY_MODULE) {
		tidy_name(raw->symbol, options->full_names ? NAMES_FULL : NAMES_SHORT, text);
	} else {
		text_format(text, "[%s",
		            frame->module ? interned(&profile->strings, frame->module) : "unknown");
		if (options->with_addresses && options->detail != BY_MODULE)
			text_format(text, " <%" PRIx64 ">", raw->address);
		text_add_char(text, ']');
	}
	frame->name = profile_string(profile, text_bytes(text));
}

static bool add_sample(struct script_reading *reading, const struct header *header,
                       struct error *error)
{
	const struct profile_options *options = reading->options;
	struct profile *profile = reading->profile;
	struct source *source = reading->source;
	struct amount amount = {header->has_period && !options->weigh_samples ? header->period : 1,
	                        1};
	struct traits traits = {header->comm, {0}, header->pid, header->tid, header->cpu};
	struct frame frame = {0};
	u32 node = ROOT;
	bool is_cut = false;

	if (options->selection && !selection_accepts(options->selection, &traits))
		return true;
	if (options->detail == BY_THREAD)
		reading->frames.count = 0;
	if (reading->frames.count > LIMIT_STACK_DEPTH)
		return FAIL(error, "a sample has more than %d frames", LIMIT_STACK_DEPTH);
	reading->scratch.count = 0;
	root_label(options->root <= ROOT_PROCESS ? header->comm
	           : options->root == ROOT_HOST  ? bytes_of(path_base(source->name))
	                                         : (struct bytes){0},
	           &traits, options, &reading->scratch);
	if (options->root != ROOT_NONE || !reading->frames.count)
		node = tree_child(
			&profile->tree, ROOT,
			profile_plain_frame(profile, text_bytes(&reading->scratch), FRAME_GROUP));
	for (size_t i = reading->frames.count; i--;) {
		convert_frame(reading, &reading->frames.items[i], &frame);
		struct frame shown = frame;

		is_cut |= frame.kind == FRAME_MARKER;
		shown.nameless &= options->detail != BY_MODULE;
		if (frame.inlined && (options->no_inline || options->detail == BY_MODULE))
			continue;
		u32 id = profile_frame(profile, shown);

		if (options->detail != BY_MODULE || profile->tree.nodes.items[node].item != id)
			node = tree_child(&profile->tree, node, id);
	}
	amount_add(&profile->tree.own.items[node], amount);
	if (options->keep_moments)
		vec_push(&profile->moments,
		         (struct moment){header->time, amount.weight, node, header->tid});
	source->health.samples++;
	health_add_weight(&source->health, amount.weight, !frame.nameless);
	source->health.cut += is_cut;
	source->health.unresolved += frame.nameless;
	return true;
}

static void survey(struct script_reading *reading, struct bytes text)
{
	struct source *source = reading->source;
	struct header header;

	while (text.size) {
		if (!parse_header(take_line(&text), &header))
			continue;
		u32 number = intern(&reading->events, header.event);

		if (number == source->events.count) {
			const char *name =
				header.event.size ? profile_copy(reading->profile,
			                                         interned(&reading->events, number))
						  : "unnamed";
			bool is_clock = event_names_match(name, "cpu-clock") ||
			                event_names_match(name, "task-clock") ||
			                event_names_match(name, OFF_CPU_EVENT) ||
			                same_string(name, WALL_EVENT) ||
			                same_string(name, "off-cpu");

			vec_push(&source->events,
			         (struct event_report){.name = name,
			                               .stacks = STACKS_NONE,
			                               .unit = !header.has_period ? UNIT_SAMPLES
			                                       : is_clock         ? UNIT_NANOSECONDS
			                                                          : UNIT_EVENTS});
		}
		struct event_report *event = &source->events.items[number];

		amount_add(&event->amount,
		           (struct amount){header.has_period ? header.period : 1, 1});
		if (bytes_start_with(text, "\t") ||
		    (bytes_start_with(text, " ") && !header.rest.size))
			event->stacks = STACKS_FRAME_POINTER;
		source->health.recorded++;
		source->first_time =
			source->first_time ? MIN(source->first_time, header.time) : header.time;
		source->last_time = MAX(source->last_time, header.time);
	}
}

/* Text has no header to say which event comes first, so the busiest does. */
static bool choose_event(struct script_reading *reading, struct error *error)
{
	const char *wanted = reading->options->event;
	struct event_report *best = NULL;
	SCOPED(text) struct text names = {0};

	vec_each(event, &reading->source->events) {
		text_format(&names, "%s%s", names.count ? ", " : "", event->name);
		if (wanted && (!event_names_match(wanted, event->name) ||
		               (best && same_string(wanted, best->name))))
			continue;
		if (!best || event->amount.samples > best->amount.samples ||
		    same_string(wanted, event->name))
			best = event;
	}
	if (!best)
		return FAIL(error, "has no samples of '%s'; it has samples of %s",
		            wanted ? wanted : "", text_string(&names));
	vec_each(event, &reading->source->events)
		event->chosen =
			event == best || (!same_string(wanted, best->name) &&
		                          event_names_split_over_cores(best->name, event->name));
	return profile_accept_event(
		reading->profile, same_string(best->name, "unnamed") ? NULL : best->name,
		reading->options->weigh_samples ? UNIT_SAMPLES : best->unit, error);
}

static bool read_samples(struct script_reading *reading, struct bytes text, struct error *error)
{
	struct header header, next;
	struct script_frame frame;
	struct bad_lines bad = {0};
	bool in_sample = false, wanted = false;

	for (u64 number = 1; text.size; number++) {
		struct bytes line = take_line(&text);

		if (parse_header(line, &next)) {
			if (wanted && !add_sample(reading, &header, error))
				return false;
			header = next;
			const struct event_report *event =
				&reading->source->events
					 .items[intern(&reading->events, header.event)];

			in_sample = true;
			wanted = event->chosen;
			reading->frames.count = 0;
			if (event->stacks == STACKS_NONE && parse_frame(header.rest, &frame) &&
			    frame.module.size)
				add_frame(reading, frame);
		} else if (in_sample && line.size && is_blank(line.data[0]) &&
		           parse_frame(line, &frame)) {
			add_frame(reading, frame);
		} else if (line.size && line.data[0] != '#' &&
		           !(in_sample && bytes_start_with(line, "  "))) {
			/* Other indented lines are source lines and registers. */
			bad_lines_add(&bad, number, line);
		}
	}
	bad_lines_report(&bad, reading->source);
	return !wanted || add_sample(reading, &header, error);
}

bool read_script(struct profile *profile, struct source *source, struct bytes text,
                 const struct profile_options *options, struct error *error)
{
	struct script_reading reading = {.profile = profile, .source = source, .options = options};

	source->format = "script";
	survey(&reading, text);
	bool ok = choose_event(&reading, error) && read_samples(&reading, text, error);

	interner_release(&reading.events);
	vec_free(&reading.frames);
	text_release(&reading.scratch);
	return ok;
}
