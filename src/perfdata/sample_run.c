#include "perfdata/sample_run.h"

#include "perfdata/sample.h"

#define LONGEST_RUN_BYTES (128 * KIB)

/* What such samples mean depends on the samples before them, or differs within a thread. */
#define FIELDS_THAT_SET_APART                                                                      \
	(SAMPLE_READ | SAMPLE_RAW | SAMPLE_CGROUP | SAMPLE_WEIGHT | SAMPLE_WEIGHT_STRUCT)
#define LEADING_FIELDS                                                                             \
	(SAMPLE_IDENTIFIER | SAMPLE_IP | SAMPLE_TID | SAMPLE_TIME | SAMPLE_ADDR | SAMPLE_ID |      \
	 SAMPLE_STREAM_ID | SAMPLE_CPU | SAMPLE_PERIOD)

/* Offsets into a record. A field that tells samples apart but is absent has that of the thread. */
struct offsets {
	size_t identifier, thread, time, id, cpu, period, rest;
};

static size_t next_field(size_t *end, u64 present, size_t otherwise)
{
	*end += present ? sizeof(u64) : 0;
	return present ? *end - sizeof(u64) : otherwise;
}

static struct offsets offsets_of(u64 type)
{
	struct offsets at = {.identifier = RECORD_HEADER_BYTES, .rest = RECORD_HEADER_BYTES};

	next_field(&at.rest, type & SAMPLE_IDENTIFIER, 0);
	next_field(&at.rest, type & SAMPLE_IP, 0);
	at.thread = next_field(&at.rest, type & SAMPLE_TID, 0);
	at.identifier = type & SAMPLE_IDENTIFIER ? at.identifier : at.thread;
	at.time = next_field(&at.rest, type & SAMPLE_TIME, 0);
	next_field(&at.rest, type & SAMPLE_ADDR, 0);
	at.id = next_field(&at.rest, type & SAMPLE_ID, at.thread);
	next_field(&at.rest, type & SAMPLE_STREAM_ID, 0);
	at.cpu = next_field(&at.rest, type & SAMPLE_CPU, at.thread);
	at.period = next_field(&at.rest, type & SAMPLE_PERIOD, 0);
	return at;
}

static bool can_start_run(const struct record *sample)
{
	const struct event *event = sample->event;

	return (event->sample_type & (SAMPLE_TID | SAMPLE_TIME | FIELDS_THAT_SET_APART)) ==
	               (SAMPLE_TID | SAMPLE_TIME) &&
	       !event->defers_chains && !event->nests_sample && !misc_is_guest(sample->misc) &&
	       sample->time;
}

static ALWAYS_INLINE u64 difference(const u8 *a, const u8 *b, size_t offset)
{
	return load_u64(a + offset, false) ^ load_u64(b + offset, false);
}

/* perf records a data source with every DWARF stack, and for a clock it is always the same. */
static u64 data_source_of(const struct record *record, bool swap)
{
	struct sample sample;

	if (!(record->event->sample_type & SAMPLE_DATA_SRC))
		return 0;
	sample_parse(record, swap, &sample);
	return sample.data_source;
}

static bool fits_run(const u8 *start, struct record_header header, const struct event *event,
                     u64 data_source, bool swap)
{
	struct record record;
	struct sample sample;

	record_set(&record, start, header);
	record.event = event;
	return sample_parse(&record, swap, &sample) == SAMPLE_FITS &&
	       (!(event->sample_type & SAMPLE_DATA_SRC) || sample.data_source == data_source);
}

static ALWAYS_INLINE struct run_tail gather(struct scanner *scanner, struct bytes rest,
                                            size_t reach, const struct record *sample, bool swap)
{
	const struct event *event = sample->event;
	const struct offsets at = offsets_of(event->sample_type);
	const u8 *first = record_start(sample);
	bool only_chain = (event->sample_type & ~(u64)LEADING_FIELDS) == SAMPLE_CALLCHAIN;
	u64 data_source = data_source_of(sample, swap);
	struct run_tail found = {.last_time = sample->time};

	while (found.bytes < reach && rest.size - found.bytes >= RECORD_HEADER_BYTES) {
		const u8 *next = rest.data + found.bytes;
		struct record_header header = header_at(next, swap);
		size_t size = header.size, left = rest.size - found.bytes;

		if (header.type != RECORD_SAMPLE || size < at.rest + sizeof(u64) * only_chain ||
		    size + RECORD_HEADER_BYTES > left || misc_is_guest(header.misc) ||
		    difference(first, next, at.identifier) | difference(first, next, at.thread) |
		            difference(first, next, at.id) | difference(first, next, at.cpu))
			break;
		scanner_fetch_ahead((struct bytes){next + size, left - size}, size);
		u64 time = load_u64(next + at.time, swap), period;
		bool fits = only_chain ? size % sizeof(u64) == 0 &&
		                                 load_u64(next + at.rest, swap) ==
		                                         (size - at.rest) / sizeof(u64) - 1
		                       : fits_run(next, header, event, data_source, swap);

		if (!fits || time < found.last_time || time >= FIRST_FAKE_TIME ||
		    !header_is_possible(header_at(next + size, swap)) ||
		    __builtin_add_overflow(found.period,
		                           at.period ? load_u64(next + at.period, swap)
		                                     : event_fixed_period(event),
		                           &period))
			break;
		scanner_note_ending(scanner, load_u64(next + size - sizeof(u64), false));
		found = (struct run_tail){found.count + 1, found.bytes + (u32)size, period, time};
	}
	return found;
}

void sample_run_gather(struct scanner *scanner, struct bytes rest, size_t reach,
                       struct record *sample)
{
	if (!can_start_run(sample))
		return;
	reach = MIN(reach, LONGEST_RUN_BYTES);
	sample->run_tail = scanner->capture->swap ? gather(scanner, rest, reach, sample, true)
	                                          : gather(scanner, rest, reach, sample, false);
}

bool sample_run_split(struct record *sample, bool swap, u64 time, struct record *next)
{
	const struct offsets at = offsets_of(sample->event->sample_type);
	struct run_tail kept = {.last_time = sample->time}, left = sample->run_tail;
	const u8 *start = sample->body.data + sample->body.size;

	while (record_read((struct bytes){start, left.bytes}, swap, next) &&
	       record_size(next) >= at.rest) {
		u32 size = (u32)record_size(next);
		u64 period = at.period ? load_u64(start + at.period, swap)
		                       : event_fixed_period(sample->event);

		next->time = load_u64(start + at.time, swap);
		left = (struct run_tail){left.count - 1, left.bytes - size, left.period - period,
		                         left.last_time};
		if (next->time > time || !left.count) {
			next->event = sample->event;
			next->run_tail = left;
			sample->run_tail = kept;
			return true;
		}
		kept = (struct run_tail){kept.count + 1, kept.bytes + size, kept.period + period,
		                         next->time};
		start += size;
	}
	sample->run_tail = kept;
	return false;
}
