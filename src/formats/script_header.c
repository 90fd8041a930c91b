#include "formats/script_header.h"

#include "formats/script_frame.h"
#include "formats/script_words.h"

#define MOST_HEADER_WORDS 24
#define SIDE_BAND_PREFIX "PERF_RECORD_"
#define MISC_LETTERS "KUHGgMESp"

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

static void find_frame(struct bytes line, struct script_header *header)
{
	struct script_frame frame;

	if (!header->rest.size || header->is_side_band)
		return;
	header->has_padded_address = find_padded_frame(line, header->rest, &header->frame);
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
	if (header->event.size && (header->has_pid || header->cpu != NO_ID) &&
	    header->comm.size < COMM_WIDTH)
		return true;
	return header->event.size && header->has_tid &&
	       (header->has_period || header->has_padded_address || !header->rest.size ||
	        (header->has_padded_id && contains(header->event, ":")));
}
