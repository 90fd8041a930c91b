#include "perfdata/decoding.h"

/* Read no further ahead than the cache holds. */
#define STEP_BYTES SHRUNK_FOR_FUZZING(256 * KIB)
/* Only long damage and large payloads keep the scanner waiting for more than this. */
#define MOST_UNSCANNED (BUFFER_BYTES / 2)
#define GIVEN_BACK_AT_ONCE (2 * MIB)

static void add_compressed(struct decoding *decoding, const struct record *record)
{
	const struct scanner *scanner = decoding->scanner;

	inflater_add(&decoding->inflater, record, scanner->capture->swap, scanner->damage.gaps);
}

void decoding_start_fed(struct decoding *decoding, struct scanner *scanner)
{
	*decoding = (struct decoding){scanner, .is_fed = true};
	fed_data_start(&decoding->fed, scanner->capture);
	scanner->data = (struct bytes){0};
	scanner->has_more = true;
}

void decoding_start_compressed(struct decoding *decoding, struct scanner *scanner,
                               const struct blob *blob, const struct record *first_compressed)
{
	*decoding = (struct decoding){scanner, .blob = blob};
	add_compressed(decoding, first_compressed);
}

void decoding_release(struct decoding *decoding)
{
	inflater_release(&decoding->inflater);
	text_release(&decoding->unscanned);
}

/* Returns how much the scanner has not passed, which is now at `to`. */
static size_t move_unscanned(struct decoding *decoding, u8 *to)
{
	struct scanner *scanner = decoding->scanner;
	struct bytes rest = bytes_from(scanner->data, scanner->position);

	if (rest.size)
		memmove(to, rest.data, rest.size);
	decoding->scanned_before += scanner->position;
	scanner->data = (struct bytes){to, rest.size};
	scanner->position = 0;
	return rest.size;
}

static u8 *keep_unscanned(struct decoding *decoding)
{
	if (!decoding->unscanned.items)
		vec_reserve(&decoding->unscanned, BUFFER_BYTES);
	move_unscanned(decoding, (u8 *)decoding->unscanned.items);
	return (u8 *)decoding->unscanned.items;
}

/* For a scanner that has stopped. Ends the stream unless it can be given more. */
static bool can_go_on(struct decoding *decoding)
{
	struct scanner *scanner = decoding->scanner;

	if (scanner->has_more && scanner->data.size - scanner->position <= MOST_UNSCANNED)
		return true;
	if (scanner->has_more)
		scanner->capture->ending->needs_whole_file = true;
	else if (decoding->is_fed)
		fed_data_finish(&decoding->fed);
	decoding->has_ended = true;
	return false;
}

/* `buffer` has the scanner's data at its start, and room for more. */
static void read_more(struct decoding *decoding, u8 *buffer)
{
	struct scanner *scanner = decoding->scanner;
	size_t wanted = MIN(STEP_BYTES, BUFFER_BYTES - scanner->data.size);
	size_t size = fed_data_read(&decoding->fed, buffer + scanner->data.size, wanted);

	scanner->data.size += size;
	scanner->has_more = size == wanted;
}

static bool next_outer_record(struct decoding *decoding, struct record *record)
{
	struct scanner *scanner = decoding->scanner;

	if (!scanner_next(scanner, record))
		return false;
	if (decoding->is_fed && record->type >= RECORD_FIRST_OF_PERF)
		fed_data_note(&decoding->fed, record,
		              decoding->scanned_before +
		                      (u64)(record_start(record) - scanner->data.data));
	return true;
}

/* The feed writes straight into the segment's buffer, up to the first compressed record. */
static void fill_with_plain(struct decoding *decoding, struct segment *segment, u8 *buffer)
{
	struct scanner *scanner = decoding->scanner;
	struct record record;

	move_unscanned(decoding, buffer);
	while (!decoding->inflater.zstd) {
		if (!next_outer_record(decoding, &record)) {
			if (!can_go_on(decoding) || scanner->data.size == BUFFER_BYTES)
				break;
			read_more(decoding, buffer);
		} else if (record_is_compressed(&record)) {
			add_compressed(decoding, &record);
		} else {
			segment_add_scanned(segment, scanner, &record, SIZE_MAX);
		}
	}
	if (!decoding->has_ended)
		keep_unscanned(decoding);
}

static void take_outer_record(struct decoding *decoding, struct segment *segment)
{
	struct record record;

	if (!next_outer_record(decoding, &record)) {
		if (can_go_on(decoding))
			read_more(decoding, keep_unscanned(decoding));
	} else if (record_is_compressed(&record)) {
		add_compressed(decoding, &record);
	} else {
		inflater_keep(&decoding->inflater, &record);
		segment_add(segment, decoding->scanner, &record, (struct bytes){0}, 0);
	}
}

static void fill_with_inflated(struct decoding *decoding, struct segment *segment, u8 *buffer)
{
	struct inflater *inflater = &decoding->inflater;
	struct record record;

	inflater_start_buffer(inflater, buffer, BUFFER_BYTES);
	while (!decoding->has_ended) {
		if (inflater_next(inflater, decoding->scanner->capture, &record))
			inflater->consumed += segment_add(segment, decoding->scanner, &record,
			                                  inflater_unconsumed(inflater), SIZE_MAX);
		else if (inflater_is_full(inflater))
			break;
		else
			take_outer_record(decoding, segment);
	}
	inflater_end_buffer(inflater);
}

static void give_back_scanned(struct decoding *decoding)
{
	const struct scanner *scanner = decoding->scanner;
	size_t size = scanner->position - decoding->given_back;

	if (size < GIVEN_BACK_AT_ONCE && !decoding->has_ended)
		return;
	blob_give_back(decoding->blob, bytes_slice(scanner->data, decoding->given_back, size));
	decoding->given_back = scanner->position;
}

void decoding_fill(struct decoding *decoding, struct chunk *chunk)
{
	struct segment *segment = &chunk->segment;
	u8 *buffer = (u8 *)chunk->bytes.data;

	if (!decoding->has_ended) {
		if (decoding->inflater.zstd)
			fill_with_inflated(decoding, segment, buffer);
		else
			fill_with_plain(decoding, segment, buffer);
		if (!decoding->is_fed)
			give_back_scanned(decoding);
	}
	segment->position = decoding->scanned_before + decoding->scanner->position;
	segment->is_last = decoding->has_ended;
}
