#include "formats/script_scanner.h"

#include "formats/script_words.h"
#include "formats/tabbed_lines.h"
#include "input/text_stream.h"

#define LINES_TO_RECOGNIZE 200
#define LINES_TO_FIND_CUT 500

struct script_line {
	struct bytes text, untrimmed;
	struct bytes following; /* the lines after it */
};

static ALWAYS_INLINE struct script_line peek_line(struct bytes text)
{
	struct bytes line = without_byte_order_mark(take_until(&text, '\n'));

	return (struct script_line){trim_right(line), line, text};
}

/* As every field of a header does. */
static bool ends_in_blank(struct script_line line)
{
	return bytes_end_with(line.untrimmed, " ") || bytes_end_with(line.untrimmed, " \r");
}

/* A thread's name may start with '#' too. */
static bool is_comment(struct bytes line, const struct script_header *header)
{
	if (!bytes_equal(take_word(&line), bytes_of("#")))
		return false;
	return !header->has_time || !header->has_tid;
}

/* Some choices of fields give headers that only their padding and their place reveal. */
static bool is_laid_out_as_header(struct script_line line, const struct script_header *header)
{
	u64 number;
	struct bytes frame = header->frame;

	if (is_padded_frame(peek_line(line.following).text))
		return true;
	if (header->comm.size && memchr(header->comm.data, ';', header->comm.size))
		return false;
	if (starts_with_padded_comm(line.text) &&
	    (ends_in_blank(line) || header->event.size || header->has_pid || header->cpu != NO_ID))
		return true;
	/* The weight of a folded stack can be padded too. */
	return header->has_padded_address && (!take_decimal(&frame, &number) || frame.size);
}

struct script_layout script_layout_of(struct bytes text)
{
	struct script_layout layout = {0};

	for (int count = 0; text.size && count < LINES_TO_RECOGNIZE && !layout.has_times;) {
		struct script_line line = peek_line(text);
		struct script_header header = parse_script_header(line.untrimmed);
		struct script_source_line source_line;

		text = line.following;
		if (is_comment(line.text, &header))
			continue;
		count++;
		if (!line.text.size || bytes_start_with(line.text, "\t")) {
			layout.is_script |= is_padded_frame(line.text);
		} else if (script_header_is_certain(&header)) {
			layout.has_times = header.has_time;
			layout.has_headers |= !header.is_side_band;
			layout.is_script = true;
		} else if (!parse_script_source_line(line.text, &source_line) &&
		           is_laid_out_as_header(line, &header)) {
			layout.has_headers = true;
			layout.is_script = true;
		}
	}
	layout.has_headers |= layout.has_times;
	layout.is_final = text.size > 0;
	return layout;
}

void script_scanner_start(struct script_scanner *scanner, struct bytes text,
                          struct script_layout layout)
{
	*scanner = (struct script_scanner){text, layout, .sample.frames = scanner->sample.frames};
	scanner->sample.frames.count = 0;
}

void script_scanner_release(struct script_scanner *scanner)
{
	vec_free(&scanner->sample.frames);
}

static void advance(struct script_scanner *scanner, struct script_line line)
{
	scanner->rest = line.following;
	scanner->line_number++;
}

static bool is_header(struct script_layout layout, struct script_line line,
                      const struct script_header *header)
{
	if (is_comment(line.text, header))
		return false;
	if (script_header_is_certain(header))
		return true;
	if (layout.has_times || !layout.has_headers)
		return false;
	bool has_empty_chain = ends_in_blank(line) && line.text.data[0] != '|' &&
	                       line.following.size && !peek_line(line.following).text.size;

	return has_empty_chain || header->has_padded_address || is_laid_out_as_header(line, header);
}

static void count_lost(struct script_scanner *scanner, struct bytes record)
{
	struct bytes name = take_word(&record);
	struct bytes last = take_last_word(&record);
	u64 count;

	if (bytes_equal(name, bytes_of("PERF_RECORD_LOST")) && take_decimal(&last, &count))
		scanner->lost = saturating_add(scanner->lost, count);
}

/* perf script --header prints "# hostname : NAME". */
static void note_comment(struct script_scanner *scanner, struct bytes line)
{
	if (bytes_equal(take_until(&line, ':'), bytes_of("# hostname ")) && !scanner->host.size)
		scanner->host = trim(line);
}

/* Lines of source code start with '|'. Other fields are indented, except for named branches. */
static bool is_other_field(struct bytes line)
{
	return line.data[0] == ' ' || line.data[0] == '|' || has_branch(line);
}

/* With no field but the call chain, a sample is an empty line, its frames and another. */
static bool take_empty_header(struct script_scanner *scanner, struct script_line line)
{
	if (bytes_start_with(line.text, "\t"))
		return true;
	struct script_line next = peek_line(line.following);

	if (line.text.size || !line.following.size || next.text.size)
		return false;
	advance(scanner, line);
	return true;
}

/* Takes all up to the next sample's frames. False at the end of the text. */
static bool find_header(struct script_scanner *scanner, struct script_header *header)
{
	bool is_in_side_band = false, follows_record = scanner->line_number > 0;

	while (scanner->rest.size) {
		struct script_line line = peek_line(scanner->rest);
		bool is_frame = bytes_start_with(line.text, "\t");

		scanner->sample.text = scanner->rest;
		is_in_side_band &= is_frame;
		if (!scanner->layout.has_headers && !is_in_side_band &&
		    take_empty_header(scanner, line)) {
			*header = parse_script_header(bytes_of(""));
			return true;
		}
		advance(scanner, line);
		if (!line.text.size || is_in_side_band)
			continue;
		*header = parse_script_header(line.untrimmed);
		if (!is_frame && is_header(scanner->layout, line, header)) {
			if (!header->is_side_band)
				return true;
			is_in_side_band = true;
			follows_record = true;
			count_lost(scanner, header->rest);
		} else if (line.text.data[0] == '#') {
			note_comment(scanner, line.text);
		} else if (!(follows_record && is_other_field(line.text))) {
			bad_lines_add(&scanner->bad, scanner->line_number, line.text);
		}
	}
	return false;
}

static void add_chain_frame(struct script_scanner *scanner, struct bytes line)
{
	struct script_sample *sample = &scanner->sample;

	/* What looked like the header's frame was a data address. */
	if (!sample->has_call_chain)
		sample->frames.count = 0;
	sample->has_call_chain = true;
	vec_push(&sample->frames, (struct frame_text){line, scanner->line_number + 1});
}

/* Text that was pasted has spaces or nothing in place of the tab before each frame. */
static bool is_pasted_frame(const struct script_sample *sample, struct script_line line)
{
	struct script_frame frame;

	if (sample->has_call_chain && bytes_start_with(vec_last(&sample->frames).line, "\t"))
		return false;
	if (sample->header.frame.size || !script_header_is_certain(&sample->header) ||
	    !parse_script_frame(line.text, &frame))
		return false;
	if (!frame.module.size && !frame.is_inlined &&
	    (line.text.data[0] != ' ' || ends_in_blank(line)))
		return false;
	struct script_header header = parse_script_header(line.untrimmed);

	/* After an empty call chain, a physical address looks like a frame without names. */
	if (header.has_padded_address && header.frame.size == take_word(&line.text).size)
		return false;
	return !script_header_is_certain(&header);
}

/* The instructions between two branches, and the labels among them, are indented as frames are. */
static bool is_disassembly(struct bytes line)
{
	if (bytes_end_with(line, ":") && !is_padded_frame(line))
		return true;
	return bytes_start_with(line, "\t0") && memchr(line.data + 1, '\t', line.size - 1);
}

/* False if the line is not part of the sample. */
static bool add_line(struct script_scanner *scanner, struct script_line line)
{
	struct script_sample *sample = &scanner->sample;
	struct script_source_line source;

	if (!line.text.size)
		return scanner->layout.has_times && !sample->has_call_chain;
	if (line.text.data[0] == '\t') {
		if (!is_disassembly(line.text))
			add_chain_frame(scanner, line.text);
		return true;
	}
	if (sample->frames.count && parse_script_source_line(line.text, &source)) {
		struct script_header header = parse_script_header(line.untrimmed);

		if (script_header_is_certain(&header) ||
		    (header.event.size && starts_with_padded_comm(line.text)))
			return false;
		vec_last(&sample->frames).source = source;
		return true;
	}
	if (!is_pasted_frame(sample, line))
		return false;
	add_chain_frame(scanner, line.text);
	return true;
}

/* The fields that follow a call chain take the place of its empty line. */
static bool ends_call_chain(struct script_line line)
{
	if (!bytes_start_with(line.text, " ") && !has_branch(line.text))
		return !line.text.size;
	struct script_header header = parse_script_header(line.untrimmed);

	return !header.event.size && !header.has_time && !header.is_side_band;
}

/* False at the end of the sample. */
static bool take_line_of_sample(struct script_scanner *scanner)
{
	if (!scanner->rest.size)
		return false;
	struct script_line line = peek_line(scanner->rest);

	if (add_line(scanner, line)) {
		advance(scanner, line);
		return true;
	}
	if ((scanner->sample.has_call_chain || !scanner->layout.has_headers) &&
	    ends_call_chain(line))
		advance(scanner, line);
	return false;
}

static bool has_whole_leaf(const struct script_sample *sample)
{
	return sample->has_call_chain &&
	       !bytes_end_with(vec_last(&sample->frames).line, "(inlined)");
}

const struct script_sample *script_scanner_next_leaf(struct script_scanner *scanner)
{
	struct script_sample *sample = &scanner->sample;

	if (!find_header(scanner, &sample->header))
		return NULL;
	sample->frames.count = 0;
	sample->has_call_chain = false;
	if (sample->header.frame.size)
		vec_push(&sample->frames,
		         (struct frame_text){sample->header.frame, scanner->line_number});
	do
		scanner->is_in_sample = take_line_of_sample(scanner);
	while (scanner->is_in_sample && !has_whole_leaf(sample));
	return sample;
}

struct bytes script_scanner_peek_callers(const struct script_scanner *scanner)
{
	struct bytes lines = tabbed_lines(scanner->rest);
	struct bytes following = bytes_from(scanner->rest, lines.size);

	if (!bytes_start_with(following, "\n") && !bytes_start_with(following, "\r\n"))
		lines.size = 0;
	return lines;
}

void script_scanner_skip(struct script_scanner *scanner, size_t size, u64 line_count)
{
	scanner->rest = bytes_from(scanner->rest, size);
	scanner->line_number += line_count;
}

void script_scanner_finish_sample(struct script_scanner *scanner)
{
	while (scanner->is_in_sample)
		scanner->is_in_sample = take_line_of_sample(scanner);
}

const struct script_sample *script_scanner_next(struct script_scanner *scanner)
{
	const struct script_sample *sample = script_scanner_next_leaf(scanner);

	script_scanner_finish_sample(scanner);
	return sample;
}

/* Whether some sample could take the line as one of its frames or source lines. */
static bool may_continue_sample(struct bytes line)
{
	struct script_source_line source_line;
	struct script_frame frame;

	return bytes_start_with(line, "\t") || parse_script_frame(line, &frame) ||
	       parse_script_source_line(line, &source_line);
}

/* Whether a record starts at the line, whatever came before the previous one. */
static bool surely_starts_record(struct script_layout layout, struct script_line previous,
                                 struct script_line line)
{
	if (!line.text.size)
		return false;
	if (line.text.data[0] == '\t')
		return !layout.has_headers && !previous.text.size;
	struct script_header header = parse_script_header(line.untrimmed);

	if (!is_header(layout, line, &header))
		return false;
	if (script_header_is_certain(&header) || !previous.text.size)
		return true;
	return !may_continue_sample(previous.text) && !may_continue_sample(line.text);
}

static size_t start_of_last_sample(struct bytes lines, struct script_layout layout)
{
	SCOPED(script_scanner) struct script_scanner scanner = {0};
	size_t start = 0;

	script_scanner_start(&scanner, lines, layout);
	for (const struct script_sample *sample; (sample = script_scanner_next(&scanner));)
		start = lines.size - sample->text.size;
	return start;
}

/* `end` is that of a line, behind its newline. */
static size_t start_of_line(struct bytes lines, size_t end)
{
	return end ? whole_lines(bytes_slice(lines, 0, end - 1)).size : 0;
}

size_t script_last_cut(struct bytes lines, struct script_layout layout)
{
	size_t cut = start_of_line(lines, lines.size);

	for (int count = 0; cut && count < LINES_TO_FIND_CUT; count++) {
		size_t previous = start_of_line(lines, cut);

		if (surely_starts_record(layout, peek_line(bytes_from(lines, previous)),
		                         peek_line(bytes_from(lines, cut))))
			return cut;
		cut = previous;
	}
	/* With few fields a header can look like a frame, and only what came before tells. */
	return start_of_last_sample(lines, layout);
}
