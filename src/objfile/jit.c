#include "objfile/jit.h"

#include "base/cursor.h"
#include "base/index.h"
#include "base/lines.h"

#define MOST_FUNCTIONS_SCANNED 256
/* So that a short file cannot claim much memory: pages for each function, and 512 MiB of code. */
#define PAGES_PER_FUNCTION 16
#define SPARE_PAGES (128 * KIB)

#define DUMP_MAGIC 0x4A695444
#define DUMP_HEADER_BYTES 40
#define DUMP_RECORD_HEADER_BYTES 16
#define DUMP_COUNTS_CYCLES 1

enum dump_record { DUMP_LOAD = 0, DUMP_MOVE = 1, DUMP_UNWINDING = 4 };

static bool add_function(struct jit_code *code, struct jit_function function)
{
	if (function.start + function.size < function.start ||
	    code->functions.count == JIT_MOST_FUNCTIONS)
		return false;
	if (function.size && function.name.size)
		vec_push(&code->functions, function);
	return true;
}

/* Then a higher index means a newer function. A dump of several threads is only nearly in order. */
static void sort_by_time(struct jit_code *code)
{
	struct jit_function *functions = code->functions.items;
	size_t count = code->functions.count, ordered = 1;
	SCOPED(vec) keyed_vec by_time = {0};

	while (ordered < count && functions[ordered - 1].time <= functions[ordered].time)
		ordered++;
	if (ordered >= count)
		return;
	for (size_t i = 0; i < count; i++)
		vec_push(&by_time, (struct keyed){functions[i].time, i});
	keyed_sort(by_time.items, count);
	code->functions.items = NEW_ARRAY(struct jit_function, count);
	code->functions.capacity = count;
	for (size_t i = 0; i < count; i++)
		code->functions.items[i] = functions[by_time.items[i].value];
	free(functions);
}

/* Covers the function's part of the page with the fewest aligned blocks. */
static void index_by_block(struct jit_code *code, u64 page, u64 index)
{
	const struct jit_function *function = &code->functions.items[index];
	u64 page_start = page << JIT_PAGE_BITS;
	u64 at = MAX(function->start, page_start);
	u64 end = MIN(function->start + function->size,
	              saturating_add(page_start, BIT(JIT_PAGE_BITS)));

	while (at < end) {
		unsigned bits = JIT_PAGE_BITS;

		while (at % BIT(bits) || end - at < BIT(bits))
			bits--;
		vec_push(&code->by_block[bits], (struct keyed){at >> bits, index});
		at += BIT(bits);
	}
}

static void move_crowded_pages(struct jit_code *code)
{
	struct keyed *entries = code->by_page.items;
	size_t count = code->by_page.count, kept = 0;

	for (size_t first = 0, end = 0; first < count; first = end) {
		while (end < count && entries[end].key == entries[first].key)
			end++;
		for (size_t i = first; i < end; i++) {
			if (end - first > MOST_FUNCTIONS_SCANNED)
				index_by_block(code, entries[i].key, entries[i].value);
			else
				entries[kept++] = entries[i];
		}
	}
	code->by_page.count = kept;
	for (size_t bits = 0; bits <= JIT_PAGE_BITS; bits++)
		keyed_sort(code->by_block[bits].items, code->by_block[bits].count);
}

static bool build_index(struct jit_code *code, struct error *error)
{
	sort_by_time(code);
	for (size_t i = 0; i < code->functions.count; i++) {
		const struct jit_function *function = &code->functions.items[i];
		u64 first = function->start >> JIT_PAGE_BITS,
		    last = (function->start + function->size - 1) >> JIT_PAGE_BITS;

		if (code->by_page.count + (last - first) >
		    PAGES_PER_FUNCTION * code->functions.count + SPARE_PAGES)
			return FAIL(error, "its functions have impossible sizes");
		for (u64 page = first; page <= last; page++)
			vec_push(&code->by_page, (struct keyed){page, i});
	}
	keyed_sort(code->by_page.items, code->by_page.count);
	move_crowded_pages(code);
	return true;
}

static bool parse_map_line(struct jit_code *code, struct bytes line)
{
	struct bytes start = take_word(&line), size = take_word(&line);
	struct jit_function function = {.name = trim(line)};

	return take_hex(&start, &function.start) && take_hex(&size, &function.size) &&
	       !start.size && !size.size && add_function(code, function);
}

bool jit_parse_map(struct bytes text, struct jit_code *code, struct error *error)
{
	size_t bad_lines = 0, lines = 0;

	*code = (struct jit_code){0};
	if (bytes_start_with(text, "\xef\xbb\xbf"))
		text = bytes_from(text, 3);
	while (text.size) {
		struct bytes line = take_line(&text);

		lines += line.size > 0;
		bad_lines += line.size && !parse_map_line(code, line);
	}
	if (bad_lines && !code->functions.count)
		return FAIL(error, "it is not a perf map");
	/* V8 writes a few names with line breaks in them. */
	if (bad_lines * 100 > lines)
		error_set(&code->damage, "%zu of its %zu lines cannot be read", bad_lines, lines);
	return build_index(code, error);
}

/* What later records need of earlier ones. */
struct loads {
	u64_vec code_indexes; /* of each function */
	struct numbering numbering;
	id_vec function_of_number;
	size_t numbered;
	u32 next_eh_frame; /* an unwind record comes before the load that it describes */
};

/* Most dumps have no moves, so their index is built only on demand. */
static struct jit_function find_load(const struct jit_code *code, struct loads *loads,
                                     u64 code_index)
{
	for (; loads->numbered < loads->code_indexes.count; loads->numbered++) {
		u32 number = numbering_add(&loads->numbering,
		                           loads->code_indexes.items[loads->numbered]);

		vec_extend_to(&loads->function_of_number, (size_t)number + 1);
		loads->function_of_number.items[number] = (u32)loads->numbered;
	}
	u32 number = numbering_find(&loads->numbering, code_index);

	return number == NO_ID ? (struct jit_function){0}
	                       : code->functions.items[loads->function_of_number.items[number]];
}

/* Its data is an .eh_frame and then an .eh_frame_hdr. V8 often writes the latter alone. */
static bool parse_unwinding(struct jit_code *code, struct loads *loads, struct cursor *body)
{
	u64 size = cursor_u64(body), header_size = cursor_u64(body);

	cursor_u64(body); /* how much of it is mapped */
	struct bytes data = cursor_take(body, size);

	loads->next_eh_frame = 0;
	if (header_size < data.size && code->eh_frames.count < JIT_MOST_FUNCTIONS) {
		vec_push(&code->eh_frames, bytes_slice(data, 0, data.size - header_size));
		loads->next_eh_frame = (u32)code->eh_frames.count;
	}
	return !body->overrun;
}

static bool parse_dump_record(struct jit_code *code, struct loads *loads, struct cursor *dump)
{
	u32 type = cursor_u32(dump), size = cursor_u32(dump);
	struct jit_function function = {.time = cursor_u64(dump)};
	struct cursor body =
		cursor_over(cursor_take(dump, (u64)size - DUMP_RECORD_HEADER_BYTES), dump->swap);

	if (!dump->overrun && type == DUMP_UNWINDING)
		return parse_unwinding(code, loads, &body);
	if (dump->overrun || (type != DUMP_LOAD && type != DUMP_MOVE))
		return !dump->overrun;
	cursor_take(&body,
	            type == DUMP_MOVE ? 24 : 16); /* pid, tid, vma, and a move's old address */
	function.start = cursor_u64(&body);
	function.size = cursor_u64(&body);
	u64 code_index = cursor_u64(&body);

	if (type == DUMP_LOAD) {
		function.name = cursor_string(&body);
		function.eh_frame = loads->next_eh_frame;
		loads->next_eh_frame = 0;
	} else {
		struct jit_function moved = find_load(code, loads, code_index);

		function.name = moved.name;
		function.eh_frame = moved.eh_frame;
	}
	if (body.overrun || !add_function(code, function))
		return false;
	if (loads->code_indexes.count < code->functions.count)
		vec_push(&loads->code_indexes, code_index);
	return true;
}

bool jit_parse_dump(struct bytes dump, struct jit_code *code, struct error *error)
{
	struct loads loads = {0};

	*code = (struct jit_code){.has_times = true};
	if (dump.size < DUMP_HEADER_BYTES)
		return FAIL(error, "it is cut short inside its header");
	bool swap = load_u32(dump.data, false) != DUMP_MAGIC;
	u32 header_size = load_u32(dump.data + 8, swap);

	if (load_u32(dump.data, swap) != DUMP_MAGIC || header_size < DUMP_HEADER_BYTES ||
	    header_size > dump.size)
		return FAIL(error, "its header is corrupt");
	code->swap = swap;
	code->counts_cycles = load_u64(dump.data + 32, swap) & DUMP_COUNTS_CYCLES;
	for (struct cursor cursor = cursor_over(bytes_from(dump, header_size), swap);
	     cursor.left;) {
		size_t offset = dump.size - cursor.left;

		if (!parse_dump_record(code, &loads, &cursor)) {
			error_set(&code->damage, "it is cut short or corrupt at byte %zu of %zu",
			          offset, dump.size);
			break;
		}
	}
	vec_free(&loads.code_indexes);
	vec_free(&loads.function_of_number);
	numbering_release(&loads.numbering);
	return build_index(code, error);
}

void jit_code_release(struct jit_code *code)
{
	vec_free(&code->functions);
	vec_free(&code->eh_frames);
	vec_free(&code->by_page);
	for (size_t bits = 0; bits <= JIT_PAGE_BITS; bits++)
		vec_free(&code->by_block[bits]);
}

static u32 newest_in_block(const struct jit_code *code, const keyed_vec *blocks, u64 block,
                           u64 time)
{
	size_t low = 0, high = blocks->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;
		struct keyed entry = blocks->items[middle];

		if (entry.key < block ||
		    (entry.key == block && code->functions.items[entry.value].time <= time))
			low = middle + 1;
		else
			high = middle;
	}
	return low && blocks->items[low - 1].key == block ? (u32)blocks->items[low - 1].value
	                                                  : NO_ID;
}

static u32 find_by_block(const struct jit_code *code, u64 address, u64 time)
{
	u32 newest = NO_ID;

	for (size_t bits = 0; bits <= JIT_PAGE_BITS; bits++) {
		u32 found = newest_in_block(code, &code->by_block[bits], address >> bits, time);

		if (found != NO_ID && (newest == NO_ID || found > newest))
			newest = found;
	}
	return newest;
}

u32 jit_find(const struct jit_code *code, u64 address, u64 time)
{
	const struct keyed *entries = code->by_page.items;
	u64 page = address >> JIT_PAGE_BITS;

	for (size_t i = keyed_count_up_to(entries, code->by_page.count, page);
	     i-- && entries[i].key == page;) {
		const struct jit_function *function = &code->functions.items[entries[i].value];

		if (address - function->start < function->size && function->time <= time)
			return (u32)entries[i].value;
	}
	return find_by_block(code, address, time);
}
