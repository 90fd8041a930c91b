#include "formats/script_line.h"

#include "base/lines.h"

#define MOST_HEADER_WORDS 24
#define SIDE_BAND_PREFIX "PERF_RECORD_"
#define MISC_LETTERS "KUHGgMESp"

/* The widths to which perf pads its fields. An id is 7 wide in newer versions. */
#define COMM_WIDTH 16
#define ID_WIDTH 5
#define MISC_WIDTH 6
#define PERIOD_WIDTH 10
#define ADDRESS_WIDTH 16

static bool contains(struct bytes text, const char *part)
{
	return text.size && memmem(text.data, text.size, part, strlen(part));
}

/* The part of `whole` that precedes `part`, which lies in it. */
static struct bytes before(struct bytes whole, struct bytes part)
{
	return bytes_slice(whole, 0, (u64)(part.data - whole.data));
}

static struct bytes starting_at(struct bytes whole, struct bytes part)
{
	return bytes_from(whole, (u64)(part.data - whole.data));
}

/* Of a word of the line with its padding, but without the blank that ends the field before. */
static size_t field_width(struct bytes line, struct bytes word)
{
	struct bytes earlier = before(line, word);
	size_t used = trim_right(earlier).size;

	return earlier.size - used + word.size - (used > 0);
}

static bool is_number(struct bytes word, u64 *value)
{
	return take_decimal(&word, value) && !word.size;
}

static bool is_hex_number(struct bytes word, u64 *value)
{
	return take_hex(&word, value) && !word.size;
}

static bool is_padded_address(struct bytes line, struct bytes word)
{
	u64 address;

	/*
	 * Some addresses follow the field before them without a blank. A padded comm, which can be
	 * "add" or "cc", ends one column before the earliest address does.
	 */
	return word.size && word.size <= ADDRESS_WIDTH &&
	       field_width(line, word) >= ADDRESS_WIDTH - 1 &&
	       before(line, word).size + word.size > COMM_WIDTH && is_hex_number(word, &address);
}

/* A comm can be a number. */
static bool is_padded_comm(struct bytes line, struct bytes word)
{
	struct bytes padding = before(line, word);

	return padding.size + word.size == COMM_WIDTH && padding.size && !trim(padding).size;
}

static bool is_task_id(struct bytes word, u32 *id)
{
	u64 value = NO_ID;

	if (!bytes_equal(word, bytes_of("-1")) && !is_number(word, &value))
		return false;
	*id = (u32)value;
	return true;
}

static bool is_time(struct bytes word, u64 *time)
{
	u64 seconds, fraction;

	if (!bytes_end_with(word, ":") || !take_decimal(&word, &seconds) ||
	    !bytes_start_with(word, ".") || word.size > strlen(".123456789:"))
		return false;
	word = bytes_slice(word, 1, word.size - 2);
	if (!is_number(word, &fraction))
		return false;
	for (size_t digits = word.size; digits < 9; digits++)
		fraction *= 10;
	*time = seconds * NS_PER_SECOND + fraction;
	return true;
}

static bool is_page_size(struct bytes word)
{
	u64 size;

	if (bytes_equal(word, bytes_of("N/A")))
		return true;
	return take_decimal(&word, &size) && word.size == 1 && word.data[0] &&
	       strchr("KMG", word.data[0]);
}

/* The first word of the fields that follow a sample's frame: registers, branches, instructions. */
static bool starts_later_field(struct bytes word)
{
	return bytes_equal(word, bytes_of("ilen:")) || bytes_equal(word, bytes_of("insn:")) ||
	       bytes_equal(word, bytes_of("IPC:")) || bytes_start_with(word, "ABI:") ||
	       is_page_size(word) || contains(word, "/-/-/") || contains(word, "/X/-/") ||
	       contains(word, "/X/A/");
}

static bool is_event(struct bytes word)
{
	if (word.size < 2 || !bytes_end_with(word, ":") || starts_later_field(word))
		return false;
	/* cpu/event=0x3c/ is an event, and comm=sshd: is part of a payload. */
	return !contains(word, "=") || contains(word, "/");
}

static void take_cpu(struct bytes *text, u32 *cpu)
{
	struct bytes rest = *text;
	struct bytes word = take_last_word(&rest);
	bool follows_id = rest.size && is_digit(rest.data[rest.size - 1]);

	if (bytes_start_with(word, "[") && bytes_end_with(word, "]") &&
	    (follows_id || word.size >= strlen("[000]")) &&
	    is_task_id(bytes_slice(word, 1, word.size - 2), cpu))
		*text = rest;
}

/* In `shape`, '0' stands for any digit. */
static bool starts_with_shape(struct bytes word, const char *shape)
{
	for (size_t i = 0; shape[i]; i++) {
		if (i == word.size)
			return false;
		if (shape[i] == '0' ? !is_digit(word.data[i]) : word.data[i] != (u8)shape[i])
			return false;
	}
	return true;
}

static void drop_time_of_day(struct bytes *text)
{
	struct bytes rest = *text;

	if (starts_with_shape(take_last_word(&rest), "00:00:00") &&
	    starts_with_shape(take_last_word(&rest), "0000-00-00"))
		*text = rest;
}

/* The blanks that start the text, less those that belong to a period there. */
static size_t own_padding(struct bytes text)
{
	size_t blanks = text.size - trim_left(text).size;
	struct bytes word = take_word(&text);
	u64 period;

	if (word.size < PERIOD_WIDTH && is_number(word, &period))
		return blanks - MIN(blanks, PERIOD_WIDTH - word.size);
	return blanks;
}

static void drop_misc(struct bytes line, struct bytes *text)
{
	struct bytes rest = *text;
	struct bytes word = take_last_word(&rest);

	if (!word.size || word.size >= MISC_WIDTH)
		return;
	for (size_t i = 0; i < word.size; i++)
		if (!word.data[i] || !strchr(MISC_LETTERS, word.data[i]))
			return;
	struct bytes after = bytes_from(starting_at(line, word), word.size);
	size_t padding = own_padding(after);
	bool follows_id =
		rest.size && (is_digit(rest.data[rest.size - 1]) || bytes_end_with(rest, "]"));
	/* A comm can be "U" as well, but is not padded on the right. */
	bool is_padded = field_width(line, word) == word.size && word.size + padding >= MISC_WIDTH;

	if (follows_id || is_padded)
		*text = rest;
}

/* A lone id is the thread's, as in perf's default fields. */
static bool parse_ids(struct bytes word, struct script_header *header)
{
	bool has_both = word.size && memchr(word.data, '/', word.size);
	u32 pid = NO_ID, tid;

	if ((has_both && !is_task_id(take_until(&word, '/'), &pid)) || !is_task_id(word, &tid))
		return false;
	header->pid = pid;
	header->tid = tid;
	header->has_pid = has_both;
	header->has_tid = true;
	return true;
}

/* Takes the fields that precede the time from the end of `text`; what is left is the comm. */
static void parse_thread(struct bytes line, struct bytes text, struct script_header *header)
{
	drop_time_of_day(&text);
	drop_misc(line, &text);
	take_cpu(&text, &header->cpu);
	header->comm_and_id = trim(text);
	header->comm = header->comm_and_id;
	struct bytes word = take_last_word(&text);

	if (!is_padded_comm(line, word) && parse_ids(word, header)) {
		header->comm = trim(text);
		header->has_padded_id = header->has_pid || field_width(line, word) >= ID_WIDTH;
	}
}

/* Without a time between them, an id and a period are both just numbers. */
static void parse_thread_and_period(struct bytes line, struct bytes text,
                                    struct script_header *header)
{
	struct script_header with_period = *header;
	struct bytes rest = text;
	struct bytes word = take_last_word(&rest);

	if (is_number(word, &with_period.period) && !is_padded_comm(line, word)) {
		size_t width = field_width(line, word);

		parse_thread(line, rest, &with_period);
		with_period.has_period = true;
		if (width >= PERIOD_WIDTH || has_certain_id(&with_period) ||
		    with_period.cpu != NO_ID || (with_period.has_tid && width < ID_WIDTH)) {
			*header = with_period;
			return;
		}
	}
	parse_thread(line, text, header);
}

/* With neither a time nor an event, only a padded id shows where a tracepoint's payload starts. */
static void parse_thread_before_payload(struct bytes line, struct bytes text,
                                        struct script_header *header)
{
	const struct script_header empty = *header;
	struct bytes rest = text;

	parse_thread_and_period(line, text, header);
	if (header->comm.size < COMM_WIDTH && header->has_padded_id)
		return;
	struct script_header longest = empty;

	for (int i = 0; i < MOST_HEADER_WORDS && take_word(&rest).size; i++) {
		struct script_header shorter = empty;

		parse_thread_and_period(line, bytes_slice(text, 0, text.size - rest.size),
		                        &shorter);
		if (shorter.has_padded_id &&
		    (!longest.has_padded_id || bytes_equal(shorter.comm, longest.comm)))
			longest = shorter;
	}
	if (longest.has_padded_id && longest.comm.size < COMM_WIDTH)
		*header = longest;
}

static void parse_period_and_event(struct bytes line, struct bytes text,
                                   struct script_header *header)
{
	struct bytes rest = text;
	struct bytes word = take_word(&rest);
	struct bytes later = rest;

	header->has_period = is_number(word, &header->period) &&
	                     (!is_padded_address(line, word) || is_event(take_word(&later)));
	if (header->has_period) {
		text = rest;
		word = take_word(&rest);
	}
	if (bytes_start_with(word, SIDE_BAND_PREFIX)) {
		header->is_side_band = true;
	} else if (is_event(word)) {
		header->event = bytes_slice(word, 0, word.size - 1);
		text = rest;
	}
	header->rest = trim(text);
}

/*
 * A data address or a weight is padded as the sampled address is, and comes before it; a physical
 * address comes after it, but has no names. A branch goes on with "=>" and its target.
 */
static struct bytes find_padded_frame(struct bytes line, struct script_header *header)
{
	struct bytes rest = header->rest, frame = {0}, address = {0};
	bool has_names = false;

	for (struct bytes word; (word = take_word(&rest)).size;) {
		if (is_padded_address(line, word)) {
			header->has_padded_address = true;
			address = word;
			if (!has_names)
				frame = word;
		} else if (address.size) {
			if (starts_later_field(word) || bytes_equal(word, bytes_of("=>")))
				break;
			/* Not names, but the source of the data, as in "|OP LOAD", or a cgroup. */
			if (word.data == address.data + address.size + 1 &&
			    (word.data[0] == '|' || word.data[0] == '/')) {
				address = frame = (struct bytes){0};
				has_names = false;
				continue;
			}
			frame = (struct bytes){address.data,
			                       (size_t)(word.data - address.data) + word.size};
			has_names = true;
			/* Nothing after the module is part of this frame. */
			if (bytes_end_with(word, ")") &&
			    (contains(frame, " (/") || contains(frame, " ([")) &&
			    !bytes_start_with(rest, " (deleted)"))
				address.size = 0;
		}
	}
	return frame;
}

static void find_frame(struct bytes line, struct script_header *header)
{
	struct script_frame frame;

	if (!header->rest.size || header->is_side_band)
		return;
	header->frame = find_padded_frame(line, header);
	if (header->has_padded_address || !parse_script_frame(header->rest, &frame))
		return;
	/* The text has lost its padding. A payload can start with a number, but has no module. */
	bool may_be_payload = contains(header->rest, "=") || contains(header->event, "_");

	if (frame.module.size || (frame.symbol.size && !may_be_payload))
		header->frame = header->rest;
}

/* A word of the comm can end in a colon, as in "sshd: root". `rest` follows the word. */
static bool is_part_of_comm(struct bytes line, struct bytes word, struct bytes rest)
{
	struct bytes next = take_word(&rest);
	u64 number;

	if (before(line, word).size + word.size > COMM_WIDTH ||
	    memchr(word.data, ':', word.size - 1))
		return false;
	if (is_hex_number(next, &number))
		return is_event(take_word(&rest));
	return next.size > 0 && !starts_later_field(next);
}

struct script_header parse_script_header(struct bytes line)
{
	struct script_header header = {.pid = NO_ID, .tid = NO_ID, .cpu = NO_ID};
	struct bytes rest = line;
	struct bytes event = {0}, end = {0};

	for (int i = 0; i < MOST_HEADER_WORDS && !end.size; i++) {
		struct bytes word = take_word(&rest);

		if (!word.size)
			break;
		if (is_time(word, &header.time)) {
			header.has_time = true;
			parse_thread(line, before(line, word), &header);
			parse_period_and_event(line, rest, &header);
			find_frame(line, &header);
			return header;
		}
		if (bytes_start_with(word, SIDE_BAND_PREFIX) || is_padded_address(line, word))
			end = word;
		else if (!event.size && is_event(word) && !is_part_of_comm(line, word, rest))
			event = word;
	}
	if (event.size && !bytes_start_with(end, SIDE_BAND_PREFIX))
		end = event;
	struct bytes thread = end.size ? before(line, end) : line;

	if (event.size)
		parse_thread_and_period(line, thread, &header);
	else
		parse_thread_before_payload(line, thread, &header);
	if (end.size) {
		struct script_header later = {0};

		parse_period_and_event(line, starting_at(line, end), &later);
		header.event = later.event;
		header.rest = later.rest;
		header.is_side_band = later.is_side_band;
		find_frame(line, &header);
	}
	return header;
}

bool script_header_is_certain(const struct script_header *header)
{
	/* A line of folded stacks can have anything in its frames. */
	bool may_be_folded = contains(header->comm, ";");

	if (header->has_time)
		return header->has_tid || (!may_be_folded && header->comm.size <= COMM_WIDTH);
	if (may_be_folded)
		return false;
	if (header->is_side_band)
		return header->comm.size <= COMM_WIDTH;
	return header->event.size && header->has_tid &&
	       (header->has_period || header->has_padded_address || !header->rest.size ||
	        (header->has_padded_id && contains(header->event, ":")));
}

/* LLVM's "(.llvm.123)" or "(.cold)", which stands where the module would. */
static bool is_clone_suffix(struct bytes text)
{
	return bytes_start_with(text, "(.") && !contains(text, "/");
}

/* Takes " (...)" from the end, and returns what is in it. Paths can have parentheses too. */
static struct bytes take_module(struct bytes *text)
{
	size_t open = text->size, depth = 0;

	if (!bytes_end_with(*text, ")"))
		return (struct bytes){0};
	do {
		open--;
		if (text->data[open] == ')')
			depth++;
		else if (text->data[open] == '(')
			depth--;
	} while (open && depth);
	struct bytes module = bytes_from(*text, open);

	if (!open || text->data[open - 1] != ' ' || is_clone_suffix(module))
		return (struct bytes){0};
	text->size = open;
	return bytes_slice(module, 1, module.size - 2);
}

static struct bytes without_offset(struct bytes name)
{
	const u8 *plus = name.size ? memrchr(name.data, '+', name.size) : NULL;

	if (plus && bytes_start_with(bytes_from(name, (u64)(plus - name.data)), "+0x"))
		name.size = (size_t)(plus - name.data);
	return name;
}

bool parse_script_frame(struct bytes line, struct script_frame *frame)
{
	*frame = (struct script_frame){0};
	if (!is_hex_number(take_word(&line), &frame->address))
		return false;
	struct bytes module = without_offset(take_module(&line));

	frame->is_inlined = bytes_equal(module, bytes_of("inlined"));
	if (!frame->is_inlined)
		frame->module = module;
	frame->symbol = without_offset(trim(line));
	return true;
}

/* Where perf knows no line, it prints "??:0", ":0", "dso[address]" or "symbol+offset". */
bool parse_script_source_line(struct bytes line, struct script_source_line *source_line)
{
	struct bytes rest = bytes_from(line, 2), text = {rest.data, 0};
	u64 number;

	*source_line = (struct script_source_line){0};
	if (!bytes_start_with(line, "  ") || !rest.size || is_blank(rest.data[0]))
		return false;
	for (struct bytes word; (word = take_word(&rest)).size && !starts_later_field(word);) {
		if (bytes_equal(word, bytes_of("(inlined)")))
			source_line->is_inlined = true;
		else if (!is_padded_address(line, word))
			text.size = (size_t)(word.data - text.data) + word.size;
	}
	const u8 *colon = memrchr(text.data, ':', text.size);

	if (!colon || !is_number(bytes_from(text, (u64)(colon - text.data) + 1), &number))
		return !contains(text, " ") && (bytes_end_with(text, "]") || contains(text, "+"));
	struct bytes file = bytes_slice(text, 0, (u64)(colon - text.data));

	if (number && !bytes_equal(file, bytes_of("??"))) {
		source_line->file = file;
		source_line->number = (u32)number;
	}
	return true;
}

bool is_padded_frame(struct bytes line)
{
	struct bytes rest = line;

	return bytes_start_with(line, "\t") && is_padded_address(line, take_word(&rest)) &&
	       line.size - rest.size == 1 + ADDRESS_WIDTH;
}

bool starts_with_padded_comm(struct bytes line)
{
	return line.size > COMM_WIDTH && line.data[0] == ' ' &&
	       !is_blank(line.data[COMM_WIDTH - 1]) && line.data[COMM_WIDTH] == ' ';
}
