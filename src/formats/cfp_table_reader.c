#include "formats/cfp_table_reader.h"

#include "base/limits.h"
#include "formats/cfp_columns.h"

/* Room for a walk at its limit, and for the calls that are inlined in it. */
#define MOST_FRAMES (16 * LIMIT_STACK_DEPTH)

void table_reader_release(struct table_reader *reader)
{
	profile_destroy(reader->profile);
	free(reader->callees);
}

static struct bytes bytes_in(ProtobufCBinaryData binary)
{
	return binary.len ? (struct bytes){binary.data, binary.len} : bytes_of("");
}

static bool is_row_or_none(u32 id, size_t count)
{
	return id == NO_ID || id < count;
}

static bool read_strings(struct table_reader *reader, const Cfp__Tables *message)
{
	struct interner *strings = &reader->profile->strings;

	for (size_t i = 0; i < message->n_strings; i++) {
		/* A new profile has the empty string already. */
		size_t expected = reader->has_strings ? strings->strings.count : 0;

		if (intern(strings, bytes_in(message->strings[i])) != expected)
			return false;
		reader->has_strings = true;
	}
	return true;
}

static bool read_functions(struct profile *profile, const Cfp__Functions *message)
{
	if (message->n_full_names != message->n_names)
		return false;
	for (size_t i = 0; i < message->n_names; i++) {
		struct bytes name = bytes_in(message->names[i]);
		struct bytes full_name = bytes_in(message->full_names[i]);

		profile_add_function(profile, name, full_name.size ? full_name : name);
	}
	return true;
}

static bool read_lines(struct profile *profile, const Cfp__Locations *message)
{
	size_t count = message->n_functions;

	if (message->n_files != count || message->n_line_numbers != count ||
	    message->n_line_flags != count)
		return false;
	for (size_t i = 0; i < count; i++) {
		struct line line = {from_optional(message->functions[i]), message->files[i],
		                    message->line_numbers[i],
		                    message->line_flags[i] & LINE_IS_INLINED,
		                    message->line_flags[i] & LINE_IS_NAMELESS};

		if (!is_row_or_none(line.function, profile->functions.count) ||
		    line.file >= profile->strings.strings.count)
			return false;
		vec_push(&profile->lines, line);
	}
	return true;
}

static bool is_valid_location(const struct profile *profile, const struct location *location)
{
	if (!is_row_or_none(location->mapping, profile->source.mappings.count) ||
	    !location->line_count || location->line_count > LIMIT_STACK_DEPTH ||
	    location->line_count > profile->lines.count - location->first_line)
		return false;
	const struct line *outermost = location_lines(profile, location);

	return outermost->is_nameless || outermost->function != NO_ID;
}

/* Takes it from the column, of which `*used` are gone. */
static bool read_possible_caller(const struct profile *profile, const Cfp__Locations *message,
                                 size_t *used, struct location *location)
{
	if (*used == message->n_possible_callers)
		return false;
	location->possible_caller = message->possible_callers[(*used)++];
	return location->possible_caller < profile->locations.count &&
	       !profile->locations.items[location->possible_caller].has_possible_caller;
}

static bool read_locations(struct profile *profile, const Cfp__Locations *message)
{
	size_t count = message->n_mappings, callers = 0;
	u32 line = (u32)profile->lines.count;
	u64 offset = 0;

	if (message->n_offset_steps != count || message->n_address_gaps != count ||
	    message->n_function_offsets != count || message->n_kinds != count ||
	    message->n_flags != count || message->n_line_counts != count ||
	    (message->n_unwind_starts && message->n_unwind_starts != count) ||
	    !read_lines(profile, message))
		return false;
	for (size_t i = 0; i < count; i++) {
		u32 flags = message->flags[i];

		offset += (u64)message->offset_steps[i];
		struct location location = {
			.offset = offset,
			.address = offset + (u64)message->address_gaps[i],
			.unwind_start = message->n_unwind_starts ? message->unwind_starts[i] : 0,
			.mapping = from_optional(message->mappings[i]),
			.first_line = line,
			.line_count = message->line_counts[i],
			.kind = (u8)message->kinds[i],
			.is_caller = flags & LOCATION_IS_CALLER,
			.is_in_kernel = flags & LOCATION_IS_IN_KERNEL,
			.has_symbol = flags & LOCATION_HAS_SYMBOL,
			.is_outside_mapping = flags & LOCATION_IS_OUTSIDE_MAPPING,
			.is_unwound = flags & LOCATION_IS_UNWOUND,
			.is_doubtful = flags & LOCATION_IS_DOUBTFUL,
			.has_possible_caller = flags & LOCATION_HAS_POSSIBLE_CALLER};

		if (location.has_possible_caller &&
		    !read_possible_caller(profile, message, &callers, &location))
			return false;
		if (location.has_symbol || location.kind == CODE_JIT)
			location.function_start =
				location.address - (u64)message->function_offsets[i];
		if (message->kinds[i] > FRAME_WAIT || !is_valid_location(profile, &location))
			return false;
		vec_push(&profile->locations, location);
		line += location.line_count;
	}
	return line == profile->lines.count && callers == message->n_possible_callers;
}

static bool read_root(struct profile *profile, const Cfp__Root *message)
{
	struct stack_root root = {(u16)message->chain_depth, (u8)message->end, message->is_guessed,
	                          message->is_joined};

	vec_push(&profile->stacks, (struct stack){NO_STACK, .root = root});
	return message->end < STACK_END_COUNT && message->chain_depth <= UINT16_MAX;
}

/* The ancestor of the last stack that is so far above it, or NO_ID. */
static u32 climb(struct table_reader *reader, u32 levels)
{
	const struct profile *profile = reader->profile;
	u32 id = (u32)profile->stacks.count - 1;

	for (; levels && id != NO_STACK; levels--) {
		const struct stack *stack = &profile->stacks.items[id];

		if (!stack_is_root(stack))
			reader->frames -= profile->locations.items[stack->location].line_count;
		id = stack->parent;
	}
	return levels ? NO_ID : id;
}

static bool read_stacks(struct table_reader *reader, const Cfp__Stacks *message)
{
	struct profile *profile = reader->profile;
	size_t roots = 0, steps = 0;

	if (!reader->callees)
		reader->callees = NEW_ARRAY(u32, profile->locations.count + 1);
	for (size_t i = 0; i < message->n_climbs; i++) {
		u32 parent = climb(reader, message->climbs[i]);

		if (parent == NO_STACK) {
			if (roots == message->n_roots ||
			    !read_root(profile, message->roots[roots++]))
				return false;
			continue;
		}
		if (parent == NO_ID || steps == message->n_location_steps)
			return false;
		u32 *callee = last_callee(reader->callees, profile, parent);

		*callee += (u32)message->location_steps[steps++];
		if (*callee >= profile->locations.count)
			return false;
		reader->frames += profile->locations.items[*callee].line_count;
		if (reader->frames > MOST_FRAMES)
			return false;
		vec_push(&profile->stacks, (struct stack){parent, {*callee}});
	}
	return roots == message->n_roots && steps == message->n_location_steps;
}

static bool read_threads(struct profile *profile, const Cfp__Threads *message)
{
	size_t count = message->n_names, strings = profile->strings.strings.count;

	if (message->n_process_names != count || message->n_pids != count ||
	    message->n_tids != count)
		return false;
	for (size_t i = 0; i < count; i++) {
		struct profile_thread thread = {
			from_optional(message->names[i]), from_optional(message->process_names[i]),
			from_optional(message->pids[i]), from_optional(message->tids[i])};
		size_t expected = profile->threads.rows.count;

		if (!is_row_or_none(thread.name, strings) ||
		    !is_row_or_none(thread.process_name, strings) ||
		    (thread.process_name == NO_ID &&
		     source_has(&profile->source, HAS_PROCESS_NAMES)) ||
		    profile_thread(profile, thread) != expected)
			return false;
	}
	return true;
}

/* Takes the context's values from the column, of which `*used` are gone. */
static bool read_values(struct profile *profile, const Cfp__Contexts *message, size_t *used,
                        struct context *context)
{
	const struct field_list *fields = &profile->source.events.items[context->event].fields;
	size_t count = fields->types.count;
	struct bytes values = bytes_of("");

	if (count > message->n_values - *used)
		return false;
	for (size_t i = 0; i < count; i++)
		if (fields->types.items[i].type == VALUE_STRING &&
		    message->values[*used + i] >= profile->strings.strings.count)
			return false;
	if (count)
		values = (struct bytes){(const u8 *)(message->values + *used), count * sizeof(u64)};
	context->values = intern(&profile->field_values, values);
	*used += count;
	return true;
}

static bool is_valid_context(const struct profile *profile, const struct context *context)
{
	return context->event < profile->source.events.count &&
	       is_row_or_none(context->thread, profile->threads.rows.count) &&
	       (context->thread != NO_ID || !source_has(&profile->source, HAS_PROCESS_NAMES)) &&
	       is_row_or_none(context->cgroup, profile->strings.strings.count) &&
	       context->host < profile->strings.strings.count && context->wait < WAIT_REASON_COUNT;
}

static bool read_waker(const struct profile *profile, const Cfp__Contexts *message, size_t row,
                       struct context *context)
{
	size_t count = message->n_events;

	if (message->n_wait_parts != count || message->n_waker_kinds != count ||
	    message->n_waker_threads != count || message->n_waker_stacks != count)
		return false;
	struct waker waker = {message->waker_kinds[row], message->waker_threads[row],
	                      message->waker_stacks[row]};

	context->part = message->wait_parts[row];
	context->waker = waker;
	if (context->part >= WAIT_PART_COUNT || waker.kind >= WAKER_KIND_COUNT)
		return false;
	if (waker.kind == NO_WAKER)
		return !waker.thread && !waker.stack;
	return waker.thread < profile->threads.rows.count && waker.stack != NO_STACK &&
	       waker.stack < profile->stacks.count;
}

static bool read_contexts(struct profile *profile, const Cfp__Contexts *message)
{
	size_t count = message->n_events, used_values = 0;

	if (message->n_threads != count || message->n_cpus != count ||
	    message->n_cgroups != count || message->n_waits != count ||
	    message->n_has_values != count || (message->n_hosts && message->n_hosts != count) ||
	    (message->n_parallelisms && message->n_parallelisms != count))
		return false;
	for (size_t i = 0; i < count; i++) {
		struct context context = {.event = message->events[i],
		                          .thread = from_optional(message->threads[i]),
		                          .cpu = from_optional(message->cpus[i]),
		                          .cgroup = from_optional(message->cgroups[i]),
		                          .values = NO_ID,
		                          .wait = message->waits[i],
		                          .host = message->n_hosts ? message->hosts[i] : 0};

		if (message->n_parallelisms)
			context.parallelism = message->parallelisms[i];
		if (!is_valid_context(profile, &context) ||
		    (message->n_wait_parts && !read_waker(profile, message, i, &context)) ||
		    (message->has_values[i] &&
		     !read_values(profile, message, &used_values, &context)))
			return false;
		/* Not by profile_context(): rows may differ only in a later version's columns. */
		vec_push(&profile->contexts.rows, context);
	}
	return used_values == message->n_values;
}

static bool read_totals(struct profile *profile, const Cfp__Totals *message)
{
	size_t count = message->n_stack_steps;
	u64 stack = 0;

	if (message->n_contexts != count || message->n_samples != count ||
	    message->n_weights != count)
		return false;
	for (size_t i = 0; i < count; i++) {
		struct amount amount = {
			saturating_product(message->weights[i], message->weight_factor),
			message->samples[i]};

		stack += message->stack_steps[i];
		if (stack == NO_STACK || stack >= profile->stacks.count ||
		    message->contexts[i] >= profile->contexts.rows.count)
			return false;
		vec_push(&profile->totals,
		         (struct total){message->contexts[i], (u32)stack, amount});
	}
	return true;
}

bool cfp_read_tables(struct table_reader *reader, const Cfp__Tables *message, struct error *error)
{
	struct profile *profile = reader->profile;

	if (!message)
		return FAIL_CORRUPT(error, "a block is not what its label says");
	if (!read_strings(reader, message))
		return FAIL_CORRUPT(error, "its strings are not valid");
	if (message->functions && !read_functions(profile, message->functions))
		return FAIL_CORRUPT(error, "its functions are not valid");
	if (message->locations && (reader->callees || !read_locations(profile, message->locations)))
		return FAIL_CORRUPT(error, "its locations are not valid");
	if (message->stacks && !read_stacks(reader, message->stacks))
		return FAIL_CORRUPT(error, "its stacks are not valid");
	if (message->threads && !read_threads(profile, message->threads))
		return FAIL_CORRUPT(error, "its threads are not valid");
	if (message->contexts && !read_contexts(profile, message->contexts))
		return FAIL_CORRUPT(error, "its contexts are not valid");
	if (message->totals && !read_totals(profile, message->totals))
		return FAIL_CORRUPT(error, "its totals are not valid");
	return true;
}

bool cfp_read_samples(struct profile *profile, const Cfp__Samples *message)
{
	u64 time = 0;

	if (!message || message->n_time_steps != message->n_totals ||
	    message->n_weights != message->n_totals)
		return false;
	for (size_t i = 0; i < message->n_totals; i++) {
		u32 total = message->totals[i];

		if (total >= profile->totals.count)
			return false;
		time += (u64)message->time_steps[i];
		profile_keep_sample(
			profile, (struct profile_sample){time,
		                                         saturating_product(message->weights[i],
		                                                            message->weight_factor),
		                                         total});
	}
	return true;
}
