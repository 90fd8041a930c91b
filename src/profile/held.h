/* A sample that must wait for a later record, and so outlive the input that it came in. */
#pragma once

#include "profile/crew.h"

struct held_sample {
	struct sample_job job;
	struct text record;
};

static inline struct bytes whole_record(const struct record *record)
{
	return (struct bytes){record->body.data - RECORD_HEADER_BYTES, record_size(record)};
}

static inline void hold_sample(struct held_sample *held, const struct sample_job *job,
                               const struct record *record)
{
	held->job = *job;
	held->record.count = 0;
	text_add_bytes(&held->record, whole_record(record));
}
