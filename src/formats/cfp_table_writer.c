#include "formats/cfp_table_writer.h"

#include "formats/cfp_columns.h"

/* A block ends with the row that reaches either. */
#define BLOCK_ROWS ((size_t)32768)
#define BLOCK_NAME_BYTES MIB

/* Makes room for a column of a message, in the memory of the block that is being filled. */
#define START_COLUMN(writer, message, column, capacity)                                            \
	((message)->column = arena_alloc(&(writer)->columns,                                       \
	                                 (capacity) * sizeof(__typeof__(*(message)->column))))
#define ADD(message, column, value) ((message)->column[(message)->n_##column++] = (value))

struct column_writer {
	struct block_writer *blocks;
	struct arena columns; /* of the block that is being filled */
};

struct table_writer {
	struct column_writer *writer;
	const struct source *source;
	const u32 *mappings; /* their ids in the file */
	const struct profile *tables;
	enum block_kind kind;
};

static void end_block(struct column_writer *writer, enum block_kind kind, Cfp__Block *block)
{
	block_writer_add(writer->blocks, kind, block);
	arena_release(&writer->columns);
}

static void end_tables(const struct table_writer *out, Cfp__Tables *tables)
{
	Cfp__Block block = CFP__BLOCK__INIT;

	if (out->kind == BLOCK_SUMMARY)
		block.summary = tables;
	else
		block.tables = tables;
	end_block(out->writer, out->kind, &block);
}

static ProtobufCBinaryData binary_of(struct bytes bytes)
{
	return (ProtobufCBinaryData){bytes.size, (u8 *)bytes.data};
}

/* Each of these writes one block that starts at a row, and returns the row after it. */
static size_t write_strings(const struct table_writer *out, size_t row, size_t end)
{
	Cfp__Tables tables = CFP__TABLES__INIT;

	START_COLUMN(out->writer, &tables, strings, end - row);
	for (size_t bytes = 0; row < end && bytes < BLOCK_NAME_BYTES; row++) {
		struct bytes string = profile_string(out->tables, (u32)row);

		ADD(&tables, strings, binary_of(string));
		bytes += string.size;
	}
	end_tables(out, &tables);
	return row;
}

static size_t write_functions(const struct table_writer *out, size_t row, size_t end)
{
	Cfp__Tables tables = CFP__TABLES__INIT;
	Cfp__Functions message = CFP__FUNCTIONS__INIT;

	START_COLUMN(out->writer, &message, names, end - row);
	START_COLUMN(out->writer, &message, full_names, end - row);
	for (size_t bytes = 0; row < end && bytes < BLOCK_NAME_BYTES; row++) {
		struct function function = out->tables->functions.items[row];

		if (bytes_equal(function.name, function.full_name))
			function.full_name.size = 0;
		ADD(&message, names, binary_of(function.name));
		ADD(&message, full_names, binary_of(function.full_name));
		bytes += function.name.size + function.full_name.size;
	}
	tables.functions = &message;
	end_tables(out, &tables);
	return row;
}

static u32 flag_if(bool holds, u32 flag)
{
	return holds ? flag : 0;
}

static void add_lines(const struct table_writer *out, size_t row, size_t end,
                      Cfp__Locations *message)
{
	const struct location *last = &out->tables->locations.items[end - 1];
	u32 first = out->tables->locations.items[row].first_line;
	size_t count = last->first_line + last->line_count - first;

	START_COLUMN(out->writer, message, functions, count);
	START_COLUMN(out->writer, message, files, count);
	START_COLUMN(out->writer, message, line_numbers, count);
	START_COLUMN(out->writer, message, line_flags, count);
	for (size_t i = 0; i < count; i++) {
		const struct line *line = &out->tables->lines.items[first + i];

		ADD(message, functions, to_optional(line->function));
		ADD(message, files, line->file);
		ADD(message, line_numbers, line->number);
		ADD(message, line_flags,
		    flag_if(line->is_inlined, LINE_IS_INLINED) |
		            flag_if(line->is_nameless, LINE_IS_NAMELESS));
	}
}

/* The column stays empty unless a row needs it. */
static void add_unwind_starts(const struct table_writer *out, size_t row, size_t end,
                              Cfp__Locations *message)
{
	bool is_needed = false;

	START_COLUMN(out->writer, message, unwind_starts, end - row);
	for (; row < end; row++) {
		u64 start = out->tables->locations.items[row].unwind_start;

		ADD(message, unwind_starts, start);
		is_needed |= start != 0;
	}
	if (!is_needed)
		message->n_unwind_starts = 0;
}

static size_t write_locations(const struct table_writer *out, size_t row, size_t end)
{
	Cfp__Tables tables = CFP__TABLES__INIT;
	Cfp__Locations message = CFP__LOCATIONS__INIT;

	START_COLUMN(out->writer, &message, mappings, end - row);
	START_COLUMN(out->writer, &message, offset_steps, end - row);
	START_COLUMN(out->writer, &message, address_gaps, end - row);
	START_COLUMN(out->writer, &message, function_offsets, end - row);
	START_COLUMN(out->writer, &message, kinds, end - row);
	START_COLUMN(out->writer, &message, flags, end - row);
	START_COLUMN(out->writer, &message, line_counts, end - row);
	START_COLUMN(out->writer, &message, possible_callers, end - row);
	add_lines(out, row, end, &message);
	add_unwind_starts(out, row, end, &message);
	for (u64 offset = 0; row < end; row++) {
		const struct location *location = &out->tables->locations.items[row];
		u32 mapping = location->mapping;

		ADD(&message, mappings,
		    to_optional(mapping == NO_ID ? NO_ID : out->mappings[mapping]));
		ADD(&message, offset_steps, (i64)(location->offset - offset));
		ADD(&message, address_gaps, (i64)(location->address - location->offset));
		ADD(&message, function_offsets,
		    location->has_symbol || location->kind == CODE_JIT
		            ? (i64)(location->address - location->function_start)
		            : 0);
		ADD(&message, kinds, location->kind);
		ADD(&message, flags,
		    flag_if(location->is_caller, LOCATION_IS_CALLER) |
		            flag_if(location->is_in_kernel, LOCATION_IS_IN_KERNEL) |
		            flag_if(location->has_symbol, LOCATION_HAS_SYMBOL) |
		            flag_if(location->is_outside_mapping, LOCATION_IS_OUTSIDE_MAPPING) |
		            flag_if(location->is_unwound, LOCATION_IS_UNWOUND) |
		            flag_if(location->is_doubtful, LOCATION_IS_DOUBTFUL) |
		            flag_if(location->has_possible_caller, LOCATION_HAS_POSSIBLE_CALLER));
		if (location->has_possible_caller)
			ADD(&message, possible_callers, location->possible_caller);
		ADD(&message, line_counts, location->line_count);
		offset = location->offset;
	}
	tables.locations = &message;
	end_tables(out, &tables);
	return row;
}

static Cfp__Root *root_message(struct column_writer *writer, struct stack_root root)
{
	Cfp__Root *message = arena_alloc(&writer->columns, sizeof(*message));

	cfp__root__init(message);
	message->has_end = message->has_chain_depth = message->has_is_guessed = true;
	message->end = root.end;
	message->chain_depth = root.chain_depth;
	message->is_guessed = root.is_guessed;
	message->has_is_joined = message->is_joined = root.is_joined;
	return message;
}

static void write_stacks(const struct table_writer *out)
{
	const struct profile *profile = out->tables;
	const struct stack *stacks = profile->stacks.items;
	SCOPED(memory) u32 *callees = NEW_ARRAY(u32, profile->locations.count + 1);

	for (u32 id = 1; id < profile->stacks.count;) {
		size_t rows = MIN(BLOCK_ROWS, profile->stacks.count - id);
		Cfp__Tables tables = CFP__TABLES__INIT;
		Cfp__Stacks message = CFP__STACKS__INIT;

		START_COLUMN(out->writer, &message, climbs, rows);
		START_COLUMN(out->writer, &message, location_steps, rows);
		START_COLUMN(out->writer, &message, roots, rows);
		for (; message.n_climbs < rows; id++) {
			u32 climb = 0;

			for (u32 above = id - 1; above != stacks[id].parent;
			     above = stacks[above].parent)
				climb++;
			ADD(&message, climbs, climb);
			if (stack_is_root(&stacks[id])) {
				ADD(&message, roots, root_message(out->writer, stacks[id].root));
				continue;
			}
			u32 *callee = last_callee(callees, profile, stacks[id].parent);

			ADD(&message, location_steps, (i32)(stacks[id].location - *callee));
			*callee = stacks[id].location;
		}
		tables.stacks = &message;
		end_tables(out, &tables);
	}
}

static size_t write_threads(const struct table_writer *out, size_t row, size_t end)
{
	Cfp__Tables tables = CFP__TABLES__INIT;
	Cfp__Threads message = CFP__THREADS__INIT;

	START_COLUMN(out->writer, &message, names, end - row);
	START_COLUMN(out->writer, &message, process_names, end - row);
	START_COLUMN(out->writer, &message, pids, end - row);
	START_COLUMN(out->writer, &message, tids, end - row);
	for (; row < end; row++) {
		const struct profile_thread *thread = &out->tables->threads.rows.items[row];

		ADD(&message, names, to_optional(thread->name));
		ADD(&message, process_names, to_optional(thread->process_name));
		ADD(&message, pids, to_optional(thread->pid));
		ADD(&message, tids, to_optional(thread->tid));
	}
	tables.threads = &message;
	end_tables(out, &tables);
	return row;
}

static void add_wakers(const struct table_writer *out, size_t row, size_t end,
                       Cfp__Contexts *message)
{
	START_COLUMN(out->writer, message, wait_parts, end - row);
	START_COLUMN(out->writer, message, waker_kinds, end - row);
	START_COLUMN(out->writer, message, waker_threads, end - row);
	START_COLUMN(out->writer, message, waker_stacks, end - row);
	for (; row < end; row++) {
		const struct context *context = &out->tables->contexts.rows.items[row];

		ADD(message, wait_parts, context->part);
		ADD(message, waker_kinds, context->waker.kind);
		ADD(message, waker_threads, context->waker.thread);
		ADD(message, waker_stacks, context->waker.stack);
	}
}

static size_t write_contexts(const struct table_writer *out, size_t row, size_t end)
{
	Cfp__Tables tables = CFP__TABLES__INIT;
	Cfp__Contexts message = CFP__CONTEXTS__INIT;
	SCOPED(vec) u64_vec values = {0};

	START_COLUMN(out->writer, &message, events, end - row);
	START_COLUMN(out->writer, &message, threads, end - row);
	START_COLUMN(out->writer, &message, cpus, end - row);
	START_COLUMN(out->writer, &message, cgroups, end - row);
	START_COLUMN(out->writer, &message, hosts, end - row);
	START_COLUMN(out->writer, &message, waits, end - row);
	START_COLUMN(out->writer, &message, has_values, end - row);
	START_COLUMN(out->writer, &message, parallelisms, end - row);
	for (; row < end && values.count < 8 * BLOCK_ROWS; row++) {
		const struct context *context = &out->tables->contexts.rows.items[row];
		const struct field_list *fields = &out->source->events.items[context->event].fields;

		ADD(&message, events, context->event);
		ADD(&message, threads, to_optional(context->thread));
		ADD(&message, cpus, to_optional(context->cpu));
		ADD(&message, cgroups, to_optional(context->cgroup));
		ADD(&message, waits, context->wait);
		if (source_has(out->source, HAS_SAMPLE_HOSTS))
			ADD(&message, hosts, context->host);
		if (source_has(out->source, HAS_PARALLELISM))
			ADD(&message, parallelisms, context->parallelism);
		ADD(&message, has_values, context->values != NO_ID);
		for (size_t i = 0; context->values != NO_ID && i < fields->types.count; i++)
			vec_push(&values, context_values(out->tables, context)[i]);
	}
	if (source_has(out->source, HAS_WAKEUPS))
		add_wakers(out, row - message.n_events, row, &message);
	message.values = values.items;
	message.n_values = values.count;
	tables.contexts = &message;
	end_tables(out, &tables);
	return row;
}

/* Divides weights by the greatest factor that they share, which is often the period. */
static u64 take_common_factor(u64 *weights, size_t count)
{
	u64 factor = 0;

	for (size_t i = 0; i < count && factor != 1; i++) {
		for (u64 rest = weights[i]; rest && rest != factor;) {
			u64 remainder = factor % rest;

			factor = rest;
			rest = remainder;
		}
	}
	for (size_t i = 0; i < count && factor > 1; i++)
		weights[i] = weights[i] == factor ? 1 : weights[i] / factor;
	return MAX(factor, 1);
}

static size_t write_totals(const struct table_writer *out, size_t row, size_t end)
{
	Cfp__Tables tables = CFP__TABLES__INIT;
	Cfp__Totals message = CFP__TOTALS__INIT;

	START_COLUMN(out->writer, &message, stack_steps, end - row);
	START_COLUMN(out->writer, &message, contexts, end - row);
	START_COLUMN(out->writer, &message, samples, end - row);
	START_COLUMN(out->writer, &message, weights, end - row);
	for (u32 stack = 0; row < end; row++) {
		const struct total *total = &out->tables->totals.items[row];

		ADD(&message, stack_steps, total->stack - stack);
		ADD(&message, contexts, total->context);
		ADD(&message, samples, total->amount.samples);
		ADD(&message, weights, total->amount.weight);
		stack = total->stack;
	}
	message.has_weight_factor = true;
	message.weight_factor = take_common_factor(message.weights, message.n_weights);
	tables.totals = &message;
	end_tables(out, &tables);
	return row;
}

static void write_table(const struct table_writer *out, size_t count,
                        size_t (*write_block)(const struct table_writer *, size_t, size_t))
{
	for (size_t row = 0; row < count;)
		row = write_block(out, row, MIN(count, row + BLOCK_ROWS));
}

void cfp_write_tables(struct block_writer *blocks, enum block_kind kind,
                      const struct source *source, const struct profile *tables,
                      const u32 *mappings)
{
	struct column_writer writer = {blocks};
	const struct table_writer *out =
		&(struct table_writer){&writer, source, mappings, tables, kind};

	write_table(out, tables->strings.strings.count, write_strings);
	write_table(out, tables->functions.count, write_functions);
	write_table(out, tables->locations.count, write_locations);
	write_stacks(out);
	write_table(out, tables->threads.rows.count, write_threads);
	write_table(out, tables->contexts.rows.count, write_contexts);
	write_table(out, tables->totals.count, write_totals);
}

void cfp_write_samples(struct block_writer *blocks, const struct profile *profile,
                       struct window window, const u32 *totals)
{
	struct column_writer writer = {blocks};
	SCOPED(sample_reader) struct sample_reader reader = sample_reader_start(&profile->samples);
	struct profile_sample sample;

	for (size_t row = 0; row < profile->samples.count;) {
		size_t rows = MIN(BLOCK_ROWS, profile->samples.count - row);
		Cfp__Block block = CFP__BLOCK__INIT;
		Cfp__Samples message = CFP__SAMPLES__INIT;

		START_COLUMN(&writer, &message, totals, rows);
		START_COLUMN(&writer, &message, time_steps, rows);
		START_COLUMN(&writer, &message, weights, rows);
		for (u64 time = 0; message.n_totals < rows && sample_reader_next(&reader, &sample);
		     row++) {
			if (totals[sample.total] == NO_ID ||
			    !cut_to_window(profile, window, &sample))
				continue;
			ADD(&message, totals, totals[sample.total]);
			ADD(&message, time_steps, (i64)(sample.time - time));
			ADD(&message, weights, sample.weight);
			time = sample.time;
		}
		message.has_weight_factor = true;
		message.weight_factor = take_common_factor(message.weights, message.n_weights);
		block.samples = &message;
		end_block(&writer, BLOCK_SAMPLES, &block);
	}
}
