/* The fields of a sample record. Arrays point into the record, in the capture's byte order. */
#pragma once

#include "perfdata/record.h"

#define SAMPLE_MEMORY_ACCESS (SAMPLE_WEIGHT | SAMPLE_WEIGHT_STRUCT | SAMPLE_DATA_SRC)

struct sample {
	u64 ip, time, id, period, cgroup;
	u32 pid, tid;
	u32 cpu; /* NO_ID if it was not recorded; so are pid and tid */
	u16 misc;
	bool swap;
	u64 registers_abi;
	u64 weight, data_source; /* of a memory access; unset unless the event has them */
	struct bytes counters;   /* see sample_counter() */
	struct bytes chain, raw, branches, registers;
	struct bytes stack; /* only the part that the kernel could copy */
};

enum sample_fit {
	SAMPLE_FITS,
	SAMPLE_HAS_MORE,
	SAMPLE_OVERRUNS,
};

enum sample_fit sample_parse(const struct record *record, bool swap, struct sample *sample);
/* Only the fields up to the period, which say whose sample it is. */
void sample_parse_identity(const struct record *record, bool swap, struct sample *sample);

/* One member's running total in a sample of a group's leader. */
struct counter {
	u64 id, value;
};

size_t sample_counter_count(const struct sample *sample, const struct event *event);
struct counter sample_counter(const struct sample *sample, const struct event *event, size_t i);

/* By perf's number for the architecture. False if the sample lacks it. */
static inline bool sample_register(const struct sample *sample, const struct event *event,
                                   unsigned number, u64 *value)
{
	if (!sample->registers.size || !(event->user_registers & BIT(number)))
		return false;
	size_t slot = count_bits(event->user_registers & (BIT(number) - 1));

	*value = load_u64(sample->registers.data + slot * sizeof(u64), sample->swap);
	return true;
}

/* Whether the user frames come in a later record, and the cookie that it will carry. */
bool sample_is_deferred(const struct sample *sample, u64 *cookie);

/* perf record --off-cpu writes a long wait when it ends, whereas the model has it at its start. */
static inline u64 sample_start(const struct sample *sample, const struct event *event)
{
	if (!event->nests_sample || !sample->time || sample->time >= FIRST_FAKE_TIME)
		return sample->time;
	return sample->time - MIN(sample->period, sample->time - 1);
}
