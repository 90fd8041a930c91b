#include "perfdata/capture.h"

#include "base/cursor.h"
#include "base/limits.h"
#include "perfdata/arch_guess.h"
#include "perfdata/features.h"
#include "perfdata/pmu.h"
#include "perfdata/scanner.h"
#include "perfdata/tracepoint.h"

#define PIPE_HEADER_BYTES 16
#define HEADER_BYTES_WITHOUT_FEATURES 72
#define HEADER_BYTES 104
#define SECTION_BYTES 16
/* perf writes what a file's own records say about it before the first mapping. */
#define PRELUDE_RECORDS 16
#define UPDATE_OF_NAME 2

struct section {
	u64 offset, size;
};

static struct section read_section(struct cursor *cursor)
{
	u64 offset = cursor_u64(cursor);

	return (struct section){offset, cursor_u64(cursor)};
}

static u32 own_attr_size(struct bytes attr, bool swap)
{
	struct cursor cursor = cursor_over(bytes_from(attr, sizeof(u32)), swap);
	u32 size = cursor_u32(&cursor);

	return size ? size : ATTR_SMALLEST_BYTES;
}

static bool add_event(struct capture *capture, struct bytes attr, struct bytes ids,
                      struct error *error)
{
	struct event event = event_parse(attr, capture->swap);

	if (capture->events.count == LIMIT_EVENTS)
		return FAIL(error, "has more than %d events", LIMIT_EVENTS);
	event.index = (u32)capture->events.count;
	vec_push(&capture->events, event);
	for (size_t at = 0; at + sizeof(u64) <= ids.size; at += sizeof(u64)) {
		u32 number =
			numbering_add(&capture->sample_ids, load_u64(ids.data + at, capture->swap));

		if (number == capture->event_of_sample_id.count)
			vec_push(&capture->event_of_sample_id, event.index);
	}
	return true;
}

static bool read_attrs(struct capture *capture, struct bytes file, struct section attrs,
                       u64 entry_size, struct error *error)
{
	u64 id_bytes = 0;

	if (entry_size < ATTR_SMALLEST_BYTES + SECTION_BYTES || attrs.size % entry_size)
		return FAIL(error, "corrupt header: the list of events has an impossible size");
	if (!bytes_hold(file, attrs.offset, attrs.size))
		return FAIL(
			error,
			"cut short or corrupt: the list of events lies beyond the end of the file");
	for (u64 at = 0; at < attrs.size; at += entry_size) {
		struct bytes entry = bytes_slice(file, attrs.offset + at, entry_size);
		u64 attr_size = entry_size - SECTION_BYTES;
		struct cursor cursor = cursor_over(bytes_from(entry, attr_size), capture->swap);
		struct section ids = read_section(&cursor);

		/* Overlapping lists would cost time in the square of the file's size. */
		if (!bytes_hold(file, ids.offset, ids.size) || (id_bytes += ids.size) > file.size) {
			notes_add(&capture->damage, "the ids of an event are damaged");
			ids.size = 0;
		}
		if (!add_event(capture, bytes_slice(entry, 0, attr_size),
		               bytes_slice(file, ids.offset, ids.size), error))
			return false;
	}
	return true;
}

static bool has_feature(const u8 *bitmap, unsigned feature, size_t word_size, bool swap)
{
	size_t word_bits = 8 * word_size;

	return load_sized(bitmap + feature / word_bits * word_size, word_size, swap) >>
	               feature % word_bits &
	       1;
}

/* The bitmap is made of the writer's longs, whose size matters only on a big-endian machine. */
static size_t bitmap_word_size(const u8 *bitmap, bool swap)
{
	int lead_of_64_bits = 0;

	for (unsigned feature = FEATURE_HOSTNAME; feature <= FEATURE_NRCPUS; feature++)
		lead_of_64_bits += has_feature(bitmap, feature, 8, swap) -
		                   has_feature(bitmap, feature, 4, swap);
	return lead_of_64_bits >= 0 ? 8 : 4;
}

static bool promises_feature(const struct capture *capture, unsigned feature)
{
	const u8 *bitmap = capture->feature_bitmap;

	return bitmap &&
	       has_feature(bitmap, feature, bitmap_word_size(bitmap, capture->swap), capture->swap);
}

/* `ending` is all of the file after the data. */
static void read_features(struct capture *capture, struct bytes ending)
{
	struct cursor table = cursor_over(ending, capture->swap);
	u64 table_offset = capture->data_offset + capture->data_size, end = 0;
	unsigned lost = 0, total = 0;

	for (unsigned feature = 0; feature < FEATURE_BITS; feature++) {
		if (!promises_feature(capture, feature))
			continue;
		struct section section = read_section(&table);

		total++;
		if (table.overrun || section.offset < table_offset ||
		    !bytes_hold(ending, section.offset - table_offset, section.size)) {
			lost++;
			continue;
		}
		feature_read(capture, feature,
		             bytes_slice(ending, section.offset - table_offset, section.size));
		end = MAX(end, section.offset - table_offset + section.size);
	}
	if (kind_of(bytes_from(ending, end)) == KIND_CAPTURE)
		notes_add(&capture->damage,
		          "a second capture follows it in the same file, and is not read");
	if (lost)
		notes_add(&capture->damage,
		          "%u of the %u feature sections after the samples are missing", lost,
		          total);
}

static void read_ending_of_file(struct capture *capture, u64 data_bytes, struct bytes ending)
{
	capture->cut = data_bytes < capture->data_size;
	if (capture->cut)
		notes_add(&capture->damage, "the file is cut short: it holds %.0f%% of its data",
		          (double)(u64)(100 * share_of(data_bytes, capture->data_size)));
	else if (!capture->unfinished)
		read_features(capture, ending);
}

static void add_streams(struct capture *capture, struct bytes data)
{
	const struct input *input = capture->input;

	vec_push(&capture->streams, (struct input_part){data, input->parts.items[0].blob});
	for (size_t i = 1; i < input->parts.count; i++)
		vec_push(&capture->streams, input->parts.items[i]);
}

static bool read_file_header(struct capture *capture, struct bytes file, u64 header_size,
                             struct error *error)
{
	struct cursor cursor = cursor_over(bytes_from(file, PIPE_HEADER_BYTES), capture->swap);
	u64 entry_size = cursor_u64(&cursor);
	struct section attrs = read_section(&cursor), data = read_section(&cursor);

	read_section(&cursor); /* event types, unused since perf 3.10 */
	struct bytes bitmap =
		cursor_take(&cursor, header_size >= HEADER_BYTES ? FEATURE_BITS / 8 : 0);

	if (header_size < HEADER_BYTES_WITHOUT_FEATURES || header_size > UINT16_MAX)
		return FAIL(error, "corrupt header: its size is impossible");
	if (cursor.overrun)
		return FAIL(error, "cut short inside its header, after %zu bytes", file.size);
	if (!read_attrs(capture, file, attrs, entry_size, error))
		return false;
	if (data.offset < HEADER_BYTES_WITHOUT_FEATURES)
		return FAIL(error, "corrupt header: the data would start inside it");
	capture->data_offset = data.offset;
	capture->data_size = data.size;
	capture->feature_bitmap = bitmap.size ? bitmap.data : NULL;
	capture->unfinished = data.size == 0;
	add_streams(capture,
	            bytes_slice(file, data.offset, capture->unfinished ? UINT64_MAX : data.size));
	if (capture->unfinished)
		notes_add(&capture->damage,
		          "the recording never finished (perf was killed, or is still running)");
	if (!capture->lacks_ending)
		read_ending_of_file(capture, capture->streams.items[0].bytes.size,
		                    bytes_from(bytes_from(file, data.offset), data.size));
	return true;
}

static void read_event_update(struct capture *capture, struct cursor *cursor)
{
	u64 what = cursor_u64(cursor), id = cursor_u64(cursor);
	struct bytes name = cursor_string(cursor);
	const struct event *event = capture_event_by_id(capture, id);

	if (what == UPDATE_OF_NAME && event && name.size && !cursor->overrun)
		capture->events.items[event->index].name = intern_string(&capture->strings, name);
}

static void read_id_index(struct capture *capture, struct cursor *cursor)
{
	for (u64 left = cursor_u64(cursor); left && !cursor->overrun; left--) {
		cursor_u64(cursor); /* id */
		u64 buffer = cursor_u64(cursor);

		cursor_take(cursor, 16); /* CPU and thread */
		if (!cursor->overrun && buffer < LIMIT_STREAMS)
			capture->buffers = MAX(capture->buffers, buffer + 1);
	}
}

static bool read_metadata_record(struct capture *capture, const struct record *record,
                                 struct error *error)
{
	struct cursor cursor = cursor_over(record->body, capture->swap);

	if (record->type == RECORD_ATTR && capture->is_pipe) {
		struct bytes attr =
			cursor_take(&cursor, own_attr_size(record->body, capture->swap));

		if (attr.size < ATTR_SMALLEST_BYTES)
			return FAIL(error, "corrupt: the description of an event is damaged");
		return add_event(capture, attr, bytes_from(record->body, attr.size), error);
	}
	if (record->type == RECORD_FEATURE) {
		u64 feature = cursor_u64(&cursor);

		feature_read(capture, feature, cursor_take(&cursor, cursor.left));
	} else if (record->type == RECORD_BUILD_ID) {
		feature_read_build_id(capture, record->misc, record->body);
	} else if (record_is_of_simpleperf(record)) {
		simpleperf_read_record(capture, record);
	} else if (record->type == RECORD_TRACING_DATA) {
		capture->tracing_data = record->payload;
	} else if (record->type == RECORD_EVENT_UPDATE) {
		read_event_update(capture, &cursor);
	} else if (record->type == RECORD_ID_INDEX) {
		read_id_index(capture, &cursor);
	} else if (record->type == RECORD_TIME_CONV) {
		capture->time_conversion.shift = cursor_u64(&cursor);
		capture->time_conversion.multiplier = cursor_u64(&cursor);
		capture->time_conversion.zero = cursor_u64(&cursor);
	}
	capture->has_aux_trace |= record->type == RECORD_AUXTRACE_INFO;
	capture->is_stat |= record->type == RECORD_STAT;
	return true;
}

/*
 * A pipe may describe itself anywhere: `perf inject` puts a build id after the mapping that it is
 * for. Reading all such records first lets the rest of the program treat a pipe as a file.
 * simpleperf too may add to its description at any point.
 */
static bool read_metadata_records(struct capture *capture, struct error *error)
{
	struct input_part stream = capture->streams.items[0];
	struct scanner scanner;
	struct record record;
	size_t given_back = 0;
	u64 count = 0;

	scanner_start(&scanner, capture, stream.bytes);
	scanner.has_more = capture->lacks_ending;
	for (; (capture->is_pipe || capture->simpleperf.is_recorder || count < PRELUDE_RECORDS) &&
	       scanner_next(&scanner, &record);
	     count++) {
		if (record_describes_capture(&record) &&
		    !read_metadata_record(capture, &record, error))
			return false;
		if (scanner.position - given_back > 8 * MIB) {
			blob_give_back(stream.blob, bytes_slice(stream.bytes, given_back,
			                                        scanner.position - given_back));
			given_back = scanner.position;
		}
	}
	capture->described_bytes = scanner.position;
	if (capture->ending)
		capture->ending->needs_whole_file = count < PRELUDE_RECORDS;
	return true;
}

static void finish_events(struct capture *capture)
{
	vec_each(event, &capture->events) {
		SCOPED(text) struct text name = {0};

		event->nests_sample =
			same_string(event->name, OFF_CPU_EVENT) && event->sample_type & SAMPLE_RAW;
		if (same_string(event->name, OFF_CPU_EVENT)) {
			event->max_stack = OFF_CPU_MAX_STACK;
			capture->ends_with_totals = true;
		}
		if (event->name)
			continue;
		event_default_name(event, &name);
		event->name = intern_string(&capture->strings, text_bytes(&name));
	}
}

/* perf record --threads writes a file for each ring buffer. Their names cannot show that the last
 * is gone. */
static void check_stream_count(struct capture *capture)
{
	size_t found = capture->streams.count - 1;

	if (found && found < capture->buffers)
		notes_add(&capture->damage, "it has only %zu of its %zu data.N files", found,
		          (size_t)capture->buffers);
}

static void draw_conclusions(struct capture *capture)
{
	check_stream_count(capture);
	finish_events(capture);
	pmu_assign_lbr_depths(capture);
	tracepoint_assign_formats(capture);
	capture_identify_arch(capture);
}

static bool expects_ids(const struct capture *capture)
{
	if (capture->is_pipe)
		return capture->recorded_ids.count;
	return !capture->unfinished && promises_feature(capture, FEATURE_BUILD_ID);
}

bool capture_open(const struct input *input, struct capture *capture, struct error *error)
{
	struct bytes file = input->parts.items[0].bytes;

	*capture = (struct capture){.input = input, .lacks_ending = input->feed != NULL};
	if (input->feed)
		capture->ending = NEW(struct ending);
	notes_append(&capture->damage, NULL, &input->damage);
	if (file.size < PIPE_HEADER_BYTES)
		return FAIL(error, "cut short inside its header, after %zu bytes", file.size);
	/* The oldest magic reads the same in both byte orders; the header's small size does not. */
	capture->swap = load_u64(file.data + 8, true) < load_u64(file.data + 8, false);
	u64 header_size = load_u64(file.data + 8, capture->swap);

	capture->is_pipe = header_size == PIPE_HEADER_BYTES;
	if (capture->is_pipe) {
		capture->data_offset = PIPE_HEADER_BYTES;
		add_streams(capture, bytes_from(file, PIPE_HEADER_BYTES));
	} else if (!read_file_header(capture, file, header_size, error)) {
		return false;
	}
	if (!read_metadata_records(capture, error))
		return false;
	if (!capture->events.count)
		return FAIL(error, capture->is_pipe
		                           ? "cut short or corrupt: the stream describes no event"
		                           : "corrupt header: it describes no event");
	draw_conclusions(capture);
	capture->expects_ids = expects_ids(capture);
	return true;
}

static bool read_ending_of_pipe(struct capture *capture, struct bytes ending)
{
	bool has_only_ids = true;
	struct record record;
	struct error none; /* only a new event can fail, and an ending has none */

	for (; record_frame(capture, ending, &record) == FRAMING_GOOD;
	     ending = bytes_from(ending, record_size(&record))) {
		read_metadata_record(capture, &record, &none);
		has_only_ids &= record.type == RECORD_BUILD_ID;
	}
	return has_only_ids;
}

bool capture_take_ending(struct capture *capture)
{
	struct notes of_head = capture->damage;
	struct bytes ending = text_bytes(&capture->ending->bytes);
	bool has_only_ids = true;

	capture->lacks_ending = false;
	capture->damage = (struct notes){0};
	notes_append(&capture->damage, NULL, &capture->input->damage);
	notes_append(&capture->damage, NULL, &of_head);
	notes_release(&of_head);
	if (capture->is_pipe) {
		has_only_ids = read_ending_of_pipe(capture, ending);
	} else {
		capture->host = capture->kernel = capture->arch_name = NULL;
		read_ending_of_file(capture, capture->ending->data_bytes, ending);
	}
	draw_conclusions(capture);
	return has_only_ids;
}

void capture_release(struct capture *capture)
{
	if (capture->ending)
		text_release(&capture->ending->bytes);
	free(capture->ending);
	vec_free(&capture->streams);
	vec_free(&capture->events);
	numbering_release(&capture->sample_ids);
	vec_free(&capture->event_of_sample_id);
	vec_free(&capture->command);
	interner_release(&capture->pmu_names);
	vec_free(&capture->pmus);
	vec_free(&capture->recorded_ids);
	vec_free(&capture->last_id_of_string);
	simpleperf_release(&capture->simpleperf);
	interner_release(&capture->strings);
	notes_release(&capture->damage);
}
