#include "perfdata/sample.h"

#define FIELDS_AFTER_STACK                                                                         \
	(SAMPLE_WEIGHT | SAMPLE_WEIGHT_STRUCT | SAMPLE_DATA_SRC | SAMPLE_TRANSACTION |             \
	 SAMPLE_REGS_INTR | SAMPLE_PHYS_ADDR | SAMPLE_CGROUP | SAMPLE_DATA_PAGE_SIZE |             \
	 SAMPLE_CODE_PAGE_SIZE | SAMPLE_AUX)

static ALWAYS_INLINE u64 optional_u64(struct cursor *cursor, u64 present)
{
	return present ? cursor_u64(cursor) : 0;
}

static ALWAYS_INLINE void parse_identity(struct cursor *cursor, const struct record *record,
                                         struct sample *sample)
{
	const struct event *event = record->event;
	u64 type = event->sample_type;

	sample->misc = record->misc;
	sample->swap = cursor->swap;
	sample->id = optional_u64(cursor, type & SAMPLE_IDENTIFIER);
	sample->ip = optional_u64(cursor, type & SAMPLE_IP);
	sample->pid = type & SAMPLE_TID ? cursor_u32(cursor) : NO_ID;
	sample->tid = type & SAMPLE_TID ? cursor_u32(cursor) : NO_ID;
	sample->time = optional_u64(cursor, type & SAMPLE_TIME);
	optional_u64(cursor, type & SAMPLE_ADDR);
	if (type & SAMPLE_ID)
		sample->id = cursor_u64(cursor);
	optional_u64(cursor, type & SAMPLE_STREAM_ID);
	sample->cpu = NO_ID;
	if (type & SAMPLE_CPU) {
		sample->cpu = cursor_u32(cursor);
		cursor_u32(cursor);
	}
	sample->period = type & SAMPLE_PERIOD ? cursor_u64(cursor) : event_fixed_period(event);
}

void sample_parse_identity(const struct record *record, bool swap, struct sample *sample)
{
	struct cursor cursor = cursor_over(record->body, swap);

	if (record->event->nests_sample) {
		sample_parse(record, swap, sample);
		return;
	}
	parse_identity(&cursor, record, sample);
	sample->cgroup = 0;
	sample->raw = (struct bytes){0};
}

static size_t counter_bytes(const struct event *event)
{
	u64 fields = READ_ID | READ_LOST;

	/* A group states its times once, before the members. */
	if (!(event->read_format & READ_GROUP))
		fields |= READ_TIME_ENABLED | READ_TIME_RUNNING;
	return sizeof(u64) * (1 + count_bits(event->read_format & fields));
}

static struct bytes take_counters(struct cursor *cursor, const struct event *event)
{
	u64 count = 1;

	if (event->read_format & READ_GROUP) {
		count = cursor_u64(cursor);
		optional_u64(cursor, event->read_format & READ_TIME_ENABLED);
		optional_u64(cursor, event->read_format & READ_TIME_RUNNING);
	}
	return cursor_take_array(cursor, count, counter_bytes(event));
}

size_t sample_counter_count(const struct sample *sample, const struct event *event)
{
	return sample->counters.size / counter_bytes(event);
}

struct counter sample_counter(const struct sample *sample, const struct event *event, size_t i)
{
	size_t size = counter_bytes(event);
	const u8 *start = sample->counters.data + i * size;
	size_t id_from_end = event->read_format & READ_LOST ? 16 : 8;

	return (struct counter){event->read_format & READ_ID
	                                ? load_u64(start + size - id_from_end, sample->swap)
	                                : 0,
	                        load_u64(start, sample->swap)};
}

static struct bytes take_branches(struct cursor *cursor, const struct event *event)
{
	u64 count = cursor_u64(cursor);

	optional_u64(cursor, event->branch_options & BRANCH_HW_INDEX);
	struct bytes entries = cursor_take_array(cursor, count, BRANCH_ENTRY_BYTES);

	if (event->branch_options & BRANCH_COUNTERS)
		cursor_take_array(cursor, count, sizeof(u64));
	return entries;
}

static struct bytes take_registers(struct cursor *cursor, u64 mask, u64 *abi)
{
	*abi = cursor_u64(cursor);
	struct bytes values = cursor_take_array(cursor, *abi ? count_bits(mask) : 0, sizeof(u64));

	if (*abi & REGS_SIMD) {
		u64 vectors = cursor_u64(cursor), vector_words = cursor_u64(cursor);
		u64 predicates = cursor_u64(cursor), predicate_words = cursor_u64(cursor);

		cursor_take_array(cursor, vectors, vector_words * sizeof(u64));
		cursor_take_array(cursor, predicates, predicate_words * sizeof(u64));
	}
	return values;
}

static struct bytes take_stack(struct cursor *cursor)
{
	struct bytes stack = cursor_take(cursor, cursor_u64(cursor));
	u64 copied = optional_u64(cursor, stack.size);

	cursor->overrun |= copied > stack.size;
	return bytes_slice(stack, 0, copied);
}

/* The order of the fields is not that of their bits. */
static void parse_last_fields(struct cursor *cursor, const struct event *event,
                              struct sample *sample)
{
	u64 type = event->sample_type, abi;

	sample->weight = optional_u64(cursor, type & (SAMPLE_WEIGHT | SAMPLE_WEIGHT_STRUCT));
	sample->data_source = optional_u64(cursor, type & SAMPLE_DATA_SRC);
	optional_u64(cursor, type & SAMPLE_TRANSACTION);
	if (type & SAMPLE_REGS_INTR)
		take_registers(cursor, event->interrupt_registers, &abi);
	optional_u64(cursor, type & SAMPLE_PHYS_ADDR);
	sample->cgroup = optional_u64(cursor, type & SAMPLE_CGROUP);
	optional_u64(cursor, type & SAMPLE_DATA_PAGE_SIZE);
	optional_u64(cursor, type & SAMPLE_CODE_PAGE_SIZE);
	if (type & SAMPLE_AUX)
		cursor_take(cursor, cursor_u64(cursor));
}

static bool parse_nested_sample(struct sample *sample)
{
	struct cursor cursor = cursor_over(sample->raw, sample->swap);

	sample->pid = cursor_u32(&cursor);
	sample->tid = cursor_u32(&cursor);
	sample->period = cursor_u64(&cursor);
	sample->chain = cursor_take_array(&cursor, cursor_u64(&cursor), sizeof(u64));
	sample->cgroup = cursor_u64(&cursor);
	return !cursor.overrun;
}

enum sample_fit sample_parse(const struct record *record, bool swap, struct sample *sample)
{
	static const struct bytes absent;
	struct cursor cursor = cursor_over(record->body, swap);
	const struct event *event = record->event;
	u64 type = event->sample_type;

	parse_identity(&cursor, record, sample);
	sample->cgroup = sample->registers_abi = 0;
	sample->counters = type & SAMPLE_READ ? take_counters(&cursor, event) : absent;
	sample->chain = type & SAMPLE_CALLCHAIN
	                        ? cursor_take_array(&cursor, cursor_u64(&cursor), sizeof(u64))
	                        : absent;
	sample->raw = type & SAMPLE_RAW ? cursor_take(&cursor, cursor_u32(&cursor)) : absent;
	sample->branches = type & SAMPLE_BRANCH_STACK ? take_branches(&cursor, event) : absent;
	sample->registers = type & SAMPLE_REGS_USER ? take_registers(&cursor, event->user_registers,
	                                                             &sample->registers_abi)
	                                            : absent;
	sample->stack = type & SAMPLE_STACK_USER ? take_stack(&cursor) : absent;
	if (type & FIELDS_AFTER_STACK)
		parse_last_fields(&cursor, event, sample);
	if (cursor.overrun || (event->nests_sample && !parse_nested_sample(sample)))
		return SAMPLE_OVERRUNS;
	return cursor.left ? SAMPLE_HAS_MORE : SAMPLE_FITS;
}

bool sample_is_deferred(const struct sample *sample, u64 *cookie)
{
	struct bytes chain = sample->chain;

	if (chain.size < 16 ||
	    load_u64(chain.data + chain.size - 16, sample->swap) != CHAIN_USER_DEFERRED)
		return false;
	*cookie = load_u64(chain.data + chain.size - 8, sample->swap);
	return true;
}
