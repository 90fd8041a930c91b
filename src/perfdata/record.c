#include "perfdata/record.h"

#include "perfdata/sample.h"

#define TRAILER_FIELDS                                                                             \
	(SAMPLE_TID | SAMPLE_TIME | SAMPLE_ID | SAMPLE_STREAM_ID | SAMPLE_CPU | SAMPLE_IDENTIFIER)
#define KSYMBOL_NAME_OFFSET 16

static size_t size_of_fields(const struct event *event, u64 fields)
{
	return sizeof(u64) * count_bits(event->sample_type & fields);
}

static const struct event *event_with_id_at(const struct capture *capture, struct bytes body,
                                            size_t offset)
{
	const struct event *first = capture->events.items;

	if (capture->events.count < 2 || !(first->sample_type & (SAMPLE_ID | SAMPLE_IDENTIFIER)))
		return first;
	if (!bytes_hold(body, offset, sizeof(u64)))
		return NULL;
	return capture_event_by_id(capture, load_u64(body.data + offset, capture->swap));
}

/* Every event keeps its id where the first one does. */
static const struct event *event_of_sample(const struct capture *capture, struct bytes body)
{
	const struct event *first = capture->events.items;

	if (capture->events.count < 2)
		return first;
	return event_with_id_at(capture, body,
	                        first->sample_type & SAMPLE_IDENTIFIER
	                                ? 0
	                                : size_of_fields(first, SAMPLE_IP | SAMPLE_TID |
	                                                                SAMPLE_TIME | SAMPLE_ADDR));
}

static const struct event *event_of_trailer(const struct capture *capture, struct bytes body)
{
	const struct event *first = capture->events.items;
	size_t from_end =
		first->sample_type & SAMPLE_IDENTIFIER
			? sizeof(u64)
			: size_of_fields(first, SAMPLE_ID | SAMPLE_STREAM_ID | SAMPLE_CPU);
	const struct event *event =
		first->sample_id_all ? event_with_id_at(capture, body, body.size - from_end) : NULL;

	return event ? event : first;
}

struct bytes record_trailer(const struct record *record)
{
	struct bytes body = record->body;
	size_t size = record->event && record->event->sample_id_all
	                      ? size_of_fields(record->event, TRAILER_FIELDS)
	                      : 0;

	/* With several listeners some kernels overstate this record's size. */
	if (record->type == RECORD_KSYMBOL) {
		size_t name_size = bytes_until_nul(bytes_from(body, KSYMBOL_NAME_OFFSET)).size;

		body = bytes_slice(body, 0, KSYMBOL_NAME_OFFSET + (name_size / 8 + 1) * 8 + size);
	}
	return bytes_from(body, size <= body.size ? body.size - size : body.size);
}

static enum framing frame_sample(const struct capture *capture, struct record *record)
{
	struct sample sample;

	record->event = event_of_sample(capture, record->body);
	if (!record->event)
		return FRAMING_DOUBTFUL;
	enum sample_fit fit = sample_parse(record, capture->swap, &sample);

	record->time = sample.time;
	if (fit == SAMPLE_FITS)
		return FRAMING_GOOD;
	return fit == SAMPLE_HAS_MORE ? FRAMING_DOUBTFUL : FRAMING_BAD;
}

static void read_trailer_time(const struct capture *capture, struct record *record)
{
	record->event = event_of_trailer(capture, record->body);
	struct cursor cursor = cursor_over(record_trailer(record), capture->swap);

	cursor_take(&cursor, size_of_fields(record->event, SAMPLE_TID));
	if (record->event->sample_type & SAMPLE_TIME)
		record->time = cursor_u64(&cursor);
}

enum framing record_frame(const struct capture *capture, struct bytes rest, struct record *record)
{
	if (rest.size < RECORD_HEADER_BYTES)
		return FRAMING_CUT;
	struct record_header header = header_at(rest.data, capture->swap);

	if (!header_is_possible(header))
		return FRAMING_BAD;
	record_set(record, rest.data, header);
	if (record_size(record) > rest.size)
		return FRAMING_CUT;
	if (record->type == RECORD_SAMPLE)
		return frame_sample(capture, record);
	if (record->type <= RECORD_LAST_OF_KERNEL && capture->events.count)
		read_trailer_time(capture, record);
	if (record_is_of_simpleperf(record))
		return FRAMING_GOOD;
	if (record->type == RECORD_TRACING_DATA || record->type == RECORD_AUXTRACE) {
		struct cursor cursor = cursor_over(record->body, capture->swap);
		u64 size = cursor_sized(&cursor, record->type == RECORD_AUXTRACE ? 8 : 4);

		if (cursor.overrun)
			return FRAMING_BAD;
		if (!bytes_hold(rest, record_size(record), size))
			return FRAMING_CUT;
		record->payload = bytes_slice(rest, record_size(record), size);
	}
	return record_type_is_known(record->type) ? FRAMING_GOOD : FRAMING_DOUBTFUL;
}
