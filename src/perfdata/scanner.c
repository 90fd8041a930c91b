#include "perfdata/scanner.h"

/* Random bytes do not frame this many records in a row. */
#define RUN_LENGTH 3
/* How far past a position the search for a run may look. */
#define LOOKAHEAD ((RUN_LENGTH + 1) * (size_t)UINT16_MAX)

void scanner_start(struct scanner *scanner, const struct capture *capture, struct bytes data)
{
	*scanner = (struct scanner){.capture = capture, .data = data};
}

/* Stricter than framing, for bytes that are as likely to be anything else. */
static bool is_convincing(const struct record *record)
{
	if (record->type == RECORD_FINISHED_ROUND)
		return !record->body.size && !record->misc;
	if (record->type > RECORD_LAST_OF_KERNEL)
		return record->body.size && !record->misc && !record->payload.size;
	/* A chain of one small address, read at an odd offset, frames as many tiny records. */
	if (record->type != RECORD_SAMPLE && record->event && record->event->sample_id_all &&
	    record->event->sample_type & SAMPLE_TIME && !record_trailer(record).size)
		return false;
	return record->body.size && record->body.size % 8 == 0;
}

static bool run_starts_at(const struct scanner *scanner, size_t position)
{
	bool has_sample = false;

	for (int length = 0; length < RUN_LENGTH; length++) {
		struct bytes rest = bytes_from(scanner->data, position);
		struct record record;

		if (record_frame(scanner->capture, rest, &record) != FRAMING_GOOD ||
		    !is_convincing(&record))
			return false;
		has_sample |= record.type == RECORD_SAMPLE;
		position += record_size(&record);
		/* A sample that fits its event to the byte needs fewer good records after it. */
		if (has_sample && (length > 0 || position == scanner->data.size))
			return true;
	}
	return true;
}

/* The start of the first run in [from, to), or `to`. */
static size_t find_run(const struct scanner *scanner, size_t from, size_t to)
{
	const u8 *data = scanner->data.data;

	for (; from < to && scanner->data.size - from >= RECORD_HEADER_BYTES; from++)
		if (load_u32(data + from, scanner->capture->swap) - 1 < RECORD_LAST_OF_PERF &&
		    run_starts_at(scanner, from))
			return from;
	return to;
}

static struct bytes without_trailing_zeros(struct bytes bytes)
{
	while (bytes.size && !bytes.data[bytes.size - 1])
		bytes.size--;
	return bytes;
}

static bool depends_on_more(const struct scanner *scanner, size_t position)
{
	return scanner->has_more && scanner->data.size - position < LOOKAHEAD;
}

static bool skip_damage(struct scanner *scanner, enum framing framing)
{
	size_t resume = find_run(scanner, scanner->position + 1, scanner->data.size);
	struct bytes skipped =
		bytes_slice(scanner->data, scanner->position, resume - scanner->position);
	struct scan_damage *damage = &scanner->damage;
	bool at_end = resume == scanner->data.size;

	if (depends_on_more(scanner, resume))
		return false;
	scanner->position = resume;
	if (at_end && framing == FRAMING_CUT) {
		damage->cut_bytes = skipped.size;
	} else if (at_end && skipped.size >= RECORD_HEADER_BYTES &&
	           !without_trailing_zeros(skipped).size) {
		damage->zero_bytes = skipped.size;
	} else {
		damage->gaps++;
		damage->skipped_bytes += skipped.size;
	}
	return true;
}

static u64 last_word(const struct record *record)
{
	return record->body.size < 8 ? 0
	                             : load_u64(record->body.data + record->body.size - 8, false);
}

/*
 * Damage seldom starts at a record's edge, so the record before it is suspect. A sample is cleared
 * by ending as an earlier one did: stacks share their roots, and neither zeros nor noise do that.
 */
static bool survives_damage_after(struct scanner *scanner, struct record *record)
{
	u64 word = last_word(record);

	if (record_is_compressed(record)) {
		if (!word)
			record->body = without_trailing_zeros(record->body);
		return true;
	}
	if (record->type != RECORD_SAMPLE)
		return word || !record->body.size;
	if (word && *scanner_ending_slot(scanner, word) == word)
		return true;
	scanner->damage.doubted_samples++;
	return false;
}

/* With `perf record -o - >FILE 2>&1`, perf's closing words end up in the stream. */
static bool skip_messages_of_perf(struct scanner *scanner)
{
	struct bytes rest = bytes_from(scanner->data, scanner->position);
	size_t before = scanner->position;

	while (bytes_start_with(rest, "[ perf record: "))
		take_line(&rest);
	scanner->position = scanner->data.size - rest.size;
	return scanner->position > before;
}

static bool damage_follows(const struct scanner *scanner)
{
	return scanner->data.size - scanner->position >= RECORD_HEADER_BYTES &&
	       !header_is_possible(
		       header_at(scanner->data.data + scanner->position, scanner->capture->swap));
}

/* A corrupt size or type must not make us skip good records. */
static bool swallows_records(const struct scanner *scanner, const struct record *record)
{
	size_t end = scanner->position + record_size(record);

	return find_run(scanner, scanner->position + RECORD_HEADER_BYTES, end) < end;
}

/* Whether the record at the position is good, and so is the header after it. */
static bool is_ordinary(const struct scanner *scanner, enum framing framing,
                        const struct record *record)
{
	if (framing != FRAMING_GOOD)
		return false;
	struct bytes after = bytes_from(scanner->data, scanner->position + record_size(record));

	return after.size >= RECORD_HEADER_BYTES &&
	       header_is_possible(header_at(after.data, scanner->capture->swap));
}

static bool must_wait_for_more(const struct scanner *scanner, enum framing framing,
                               const struct record *record)
{
	if (!scanner->has_more || is_ordinary(scanner, framing, record))
		return false;
	if (framing == FRAMING_CUT)
		return true;
	return depends_on_more(scanner, scanner->position +
	                                        (framing == FRAMING_BAD ? 0 : record_size(record)));
}

static void step_over(struct scanner *scanner, const struct record *record)
{
	scanner->position += record_size(record);
	scanner_fetch_ahead(bytes_from(scanner->data, scanner->position), record_size(record));
}

bool scanner_next(struct scanner *scanner, struct record *record)
{
	while (scanner->position < scanner->data.size) {
		struct bytes rest = bytes_from(scanner->data, scanner->position);
		enum framing framing = record_frame(scanner->capture, rest, record);

		if (must_wait_for_more(scanner, framing, record))
			return false;
		if (framing == FRAMING_DOUBTFUL)
			framing = swallows_records(scanner, record) ? FRAMING_BAD : FRAMING_GOOD;
		if (framing != FRAMING_GOOD) {
			if (!skip_damage(scanner, framing))
				return false;
			if (scanner->damage.cut_bytes <= RECORD_HEADER_BYTES ||
			    !record_is_compressed(record))
				continue;
			record->body = bytes_from(rest, RECORD_HEADER_BYTES);
			return true;
		}
		step_over(scanner, record);
		if (damage_follows(scanner) && !skip_messages_of_perf(scanner) &&
		    !survives_damage_after(scanner, record))
			continue;
		if (record->type == RECORD_SAMPLE)
			scanner_note_ending(scanner, last_word(record));
		return true;
	}
	return false;
}

bool scanner_guess_start(struct scanner *scanner, size_t from)
{
	size_t to = MIN(from + UINT16_MAX, scanner->data.size);

	scanner->position = find_run(scanner, from, to);
	return scanner->position < to;
}

bool scanner_next_ordinary(struct scanner *scanner, struct record *record)
{
	struct bytes rest = bytes_from(scanner->data, scanner->position);

	if (!is_ordinary(scanner, record_frame(scanner->capture, rest, record), record) ||
	    record_is_compressed(record))
		return false;
	step_over(scanner, record);
	if (record->type == RECORD_SAMPLE)
		scanner_note_ending(scanner, last_word(record));
	return true;
}

void scanner_catch_up(struct scanner *scanner, const struct scanner *ahead)
{
	scanner->position = ahead->position;
	for (size_t i = 0; i < SCANNER_RECENT_ENDINGS; i++)
		if (ahead->recent_endings[i])
			scanner->recent_endings[i] = ahead->recent_endings[i];
}
