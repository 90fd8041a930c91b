#include "ingest/span.h"

struct span find_span(const struct capture *capture, enum span_need need, struct span *of_events,
                      const struct resources *resources)
{
	struct span span = {0};
	struct record record;
	struct sample sample;

	if (need == SPAN_NOT_NEEDED)
		return span;
	struct reader *reader =
		reader_create(capture, (struct reader_options){resources->pool, resources->progress,
	                                                       .gathers_runs = true});

	while (!(need == SPAN_START && span.first) && reader_next(reader, &record)) {
		if (record.type == RECORD_SAMPLE) {
			sample_parse_identity(&record, capture->swap, &sample);
			span_include(&span, span_of_sample(&record, &sample));
			span_include(&of_events[record.event->index],
			             span_of_sample(&record, &sample));
		}
		reader_reclaim(reader, reader_delivered(reader));
	}
	reader_destroy(reader);
	return span;
}
