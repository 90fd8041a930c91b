/* A sample that must wait for a later record, and so outlive the input that it came in. */
#pragma once

#include "ingest/job_queue.h"

struct held_sample {
	struct sample_job job;
	struct record_header header;
	struct text record;
};

static inline void hold_sample(struct held_sample *held, const struct sample_job *job,
                               const struct record *record)
{
	held->job = *job;
	held->header = (struct record_header){record->type, record->misc, (u16)record_size(record)};
	held->record.count = 0;
	text_add_bytes(&held->record, (struct bytes){record_start(record), record_size(record)});
}
