/*
 * Finds where one record ends, which event it belongs to, and when it happened.
 *
 * Records lie in a mapped file, which another program may rewrite at any time. So a size is checked
 * whenever it is read from there, and one that was checked is passed on rather than read again.
 */
#pragma once

#include "base/cursor.h"
#include "perfdata/capture.h"

/* The rest of a run: samples of the same thread right after a first one, handled along with it. */
struct run_tail {
	u32 count, bytes;
	u64 period; /* their sum */
	u64 last_time;
};

struct record_header {
	u32 type;
	u16 misc, size;
};

struct record {
	u32 type;
	u16 misc;
	struct bytes body;         /* after the header */
	struct bytes payload;      /* the bytes that two types keep outside their own size */
	const struct event *event; /* null for a sample that no event owns */
	u64 time;                  /* 0 if it has none */
	struct run_tail run_tail;
};

enum framing {
	FRAMING_GOOD,
	FRAMING_DOUBTFUL, /* an unknown type, or a sample with bytes to spare */
	FRAMING_CUT,      /* it may be good, but the bytes end first */
	FRAMING_BAD,
};

/* Checks a sample against its event field by field. */
enum framing record_frame(const struct capture *capture, struct bytes rest, struct record *record);

static inline size_t record_size(const struct record *record)
{
	return RECORD_HEADER_BYTES + record->body.size + record->payload.size;
}

static inline const u8 *record_start(const struct record *record)
{
	return record->body.data - RECORD_HEADER_BYTES;
}

/* For at least RECORD_HEADER_BYTES bytes. */
static inline struct record_header header_at(const u8 *start, bool swap)
{
	return (struct record_header){load_u32(start, swap), load_u16(start + 4, swap),
	                              load_u16(start + 6, swap)};
}

static inline bool header_is_possible(struct record_header header)
{
	return header.type - 1 < UINT16_MAX && header.size >= RECORD_HEADER_BYTES;
}

/*
 * For a header whose size has been checked. It fills the record in place, because copying one that
 * was just built stalls on store forwarding.
 */
static inline void record_set(struct record *record, const u8 *start, struct record_header header)
{
	memset(record, 0, sizeof(*record));
	record->type = header.type;
	record->misc = header.misc;
	record->body.data = start + RECORD_HEADER_BYTES;
	record->body.size = (size_t)header.size - RECORD_HEADER_BYTES;
}

/* The record that `rest` starts with. False if no whole one is there. */
static inline bool record_read(struct bytes rest, bool swap, struct record *record)
{
	if (rest.size < RECORD_HEADER_BYTES)
		return false;
	struct record_header header = header_at(rest.data, swap);

	record_set(record, rest.data, header);
	return header.size >= RECORD_HEADER_BYTES && header.size <= rest.size;
}

static inline bool record_type_is_known(u32 type)
{
	return (type >= RECORD_MMAP && type <= RECORD_LAST_OF_KERNEL) ||
	       (type >= RECORD_FIRST_OF_PERF && type <= RECORD_LAST_OF_PERF) ||
	       (type >= RECORD_FIRST_OF_SIMPLEPERF && type <= RECORD_LAST_OF_SIMPLEPERF);
}

/* perf's record of tracing data holds only a size and padding. simpleperf's holds the data too. */
static inline bool record_is_of_simpleperf(const struct record *record)
{
	if (record->type == RECORD_TRACING_DATA)
		return record->body.size > sizeof(u64);
	return record->type >= RECORD_FIRST_OF_SIMPLEPERF &&
	       record->type <= RECORD_LAST_OF_SIMPLEPERF;
}

/* Whether it is one of perf's own that capture_open() takes facts from. */
static inline bool record_describes_capture(const struct record *record)
{
	switch (record->type) {
	case RECORD_ATTR:
	case RECORD_TRACING_DATA:
	case RECORD_BUILD_ID:
	case RECORD_ID_INDEX:
	case RECORD_AUXTRACE_INFO:
	case RECORD_STAT:
	case RECORD_EVENT_UPDATE:
	case RECORD_TIME_CONV:
	case RECORD_FEATURE:
		return true;
	default:
		return record_is_of_simpleperf(record);
	}
}

static inline bool record_is_compressed(const struct record *record)
{
	return record->type == RECORD_COMPRESSED || record->type == RECORD_COMPRESSED2;
}

/* The fields that the kernel appends to records other than samples; empty if there are none. */
struct bytes record_trailer(const struct record *record);
