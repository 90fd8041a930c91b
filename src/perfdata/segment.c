#include "perfdata/segment.h"

static void start_stretch(struct segment *segment)
{
	vec_push(&segment->stretches, (struct stretch){(u32)segment->sequences.count});
	for (int list = 0; list < LIST_COUNT; list++)
		segment->open_sequence[list] = NO_ID;
}

void segment_clear(struct segment *segment)
{
	for (int list = 0; list < LIST_COUNT; list++)
		segment->lists[list].count = 0;
	segment->tails.count = segment->sequences.count = segment->stretches.count = 0;
	start_stretch(segment);
}

void segment_release(struct segment *segment)
{
	for (int list = 0; list < LIST_COUNT; list++)
		vec_free(&segment->lists[list]);
	vec_free(&segment->tails);
	vec_free(&segment->sequences);
	vec_free(&segment->stretches);
}

static void list_record(struct segment *segment, struct stretch *stretch,
                        const struct record *record)
{
	enum record_list list = record->run_tail.last_time ? LIST_OF_RUNS : LIST_OF_OTHERS;
	u64 time = segment->by_time && record->time != UINT64_MAX ? record->time : 0;
	u32 place =
		(u32)(segment->lists[LIST_OF_RUNS].count + segment->lists[LIST_OF_OTHERS].count);
	struct record_header header = {record->type, record->misc, (u16)record_size(record)};

	if (segment->open_sequence[list] == NO_ID || time < segment->open_until[list]) {
		segment->open_sequence[list] = (u32)segment->sequences.count;
		vec_push(&segment->sequences,
		         (struct sequence){list, (u32)segment->lists[list].count});
		stretch->sequence_count++;
	}
	segment->sequences.items[segment->open_sequence[list]].count++;
	segment->open_until[list] = time ? MAX(time, record->run_tail.last_time) : 0;
	stretch->newest = MAX(stretch->newest, segment->open_until[list]);
	vec_push(&segment->lists[list], (struct listed_record){time, record_start(record), header,
	                                                       place, record->event->index});
	if (list == LIST_OF_RUNS)
		vec_push(&segment->tails, record->run_tail);
}

size_t segment_add(struct segment *segment, struct scanner *scanner, struct record *record,
                   struct bytes rest, size_t reach)
{
	struct stretch *stretch = &vec_last(&segment->stretches);

	/* The scanner may have skipped text after the sample. */
	if (segment->gathers_runs && record->type == RECORD_SAMPLE && record->event &&
	    rest.data == record->body.data + record->body.size)
		sample_run_gather(scanner, rest, reach, record);
	stretch->bytes += record_size(record) + record->run_tail.bytes;
	if (record->type <= RECORD_LAST_OF_KERNEL && record->event) {
		list_record(segment, stretch, record);
	} else if (record->type == RECORD_SAMPLE) {
		stretch->ownerless_samples++;
	} else if (record->type == RECORD_FINISHED_ROUND) {
		stretch->ends_with_marker = true;
		start_stretch(segment);
	} else if (!record_type_is_known(record->type)) {
		stretch->unknown_records++;
		stretch->an_unknown_type = record->type;
	}
	return record->run_tail.bytes;
}

void segment_add_scanned(struct segment *segment, struct scanner *scanner, struct record *record,
                         size_t end)
{
	scanner->position +=
		segment_add(segment, scanner, record, bytes_from(scanner->data, scanner->position),
	                    end - MIN(scanner->position, end));
}
