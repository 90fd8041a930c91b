#include "perfdata/simpleperf.h"

#include "base/lines.h"
#include "perfdata/record.h"

enum wire_type { WIRE_NUMBER = 0, WIRE_FIXED_64 = 1, WIRE_BYTES = 2, WIRE_FIXED_32 = 5 };
enum file_field {
	FILE_PATH = 1,
	FILE_TYPE = 2,
	FILE_CODE_ADDRESS = 3,
	FILE_SYMBOL = 4,
	FILE_ELF = 6,
	FILE_KERNEL_MODULE = 7,
};
enum symbol_field { SYMBOL_START = 1, SYMBOL_SIZE = 2, SYMBOL_NAME = 3 };

/* Of a protocol buffer. */
struct wire_field {
	u64 tag, number;
	struct bytes bytes;
};

const struct carried_file *simpleperf_file(const struct simpleperf *simpleperf, struct bytes path)
{
	u32 id = intern_find(&simpleperf->paths, path);

	return id == NO_ID ? NULL : &simpleperf->files.items[id];
}

/* Takes over the file's symbols. */
static void add_file(struct simpleperf *simpleperf, struct bytes path, struct carried_file file)
{
	/* An offset of all ones stands for none. */
	file.has_code_offset &= file.code_offset != UINT64_MAX;
	file.start = UINT64_MAX;
	vec_each(symbol, &file.symbols) {
		file.start = MIN(file.start, symbol->start);
		file.end = MAX(file.end, saturating_add(symbol->start, symbol->size));
	}
	if (intern(&simpleperf->paths, path) == simpleperf->files.count)
		vec_push(&simpleperf->files, file);
	else
		vec_free(&file.symbols);
}

static bool read_file(struct simpleperf *simpleperf, struct cursor entry)
{
	struct bytes path = cursor_string(&entry);
	struct carried_file file = {.type = cursor_u32(&entry)};

	file.code_address = cursor_u64(&entry);
	for (u32 left = cursor_u32(&entry); left && !entry.overrun; left--) {
		struct carried_symbol symbol = {.start = cursor_u64(&entry)};

		symbol.size = cursor_u32(&entry);
		symbol.name = cursor_string(&entry);
		vec_push(&file.symbols, symbol);
	}
	/* Older versions end here. */
	file.has_code_offset = entry.left && file.type != CARRIED_DEX;
	if (file.has_code_offset)
		file.code_offset = cursor_u64(&entry);
	if (entry.overrun) {
		vec_free(&file.symbols);
		return false;
	}
	add_file(simpleperf, path, file);
	return true;
}

/* Unlike cursor_leb128(), it reads all 64 bits, which the kernel's addresses need. */
static u64 take_varint(struct cursor *cursor)
{
	u64 value = 0;

	for (unsigned shift = 0; shift < 64; shift += 7) {
		u8 byte = cursor_u8(cursor);

		value |= (u64)(byte & 0x7f) << shift;
		if (byte < 0x80)
			return value;
	}
	cursor->overrun = true;
	return 0;
}

static bool next_field(struct cursor *message, struct wire_field *field)
{
	if (!message->left)
		return false;
	u64 key = take_varint(message), type = key % 8;

	*field = (struct wire_field){.tag = key / 8};
	if (type == WIRE_NUMBER)
		field->number = take_varint(message);
	else if (type == WIRE_BYTES)
		field->bytes = cursor_take(message, take_varint(message));
	else if (type == WIRE_FIXED_64 || type == WIRE_FIXED_32)
		cursor_take(message, type == WIRE_FIXED_64 ? sizeof(u64) : sizeof(u32));
	else
		message->overrun = true;
	return !message->overrun;
}

static bool read_symbol_message(struct carried_file *file, struct cursor message)
{
	struct carried_symbol symbol = {0};

	for (struct wire_field field; next_field(&message, &field);) {
		if (field.tag == SYMBOL_START)
			symbol.start = field.number;
		else if (field.tag == SYMBOL_SIZE)
			symbol.size = field.number;
		else if (field.tag == SYMBOL_NAME)
			symbol.name = bytes_until_nul(field.bytes);
	}
	if (symbol.name.size)
		vec_push(&file->symbols, symbol);
	return !message.overrun;
}

/* Its one field is left out if it is 0. */
static bool read_offset_message(struct carried_file *file, struct cursor message)
{
	file->has_code_offset = true;
	for (struct wire_field field; next_field(&message, &field);)
		if (field.tag == 1)
			file->code_offset = field.number;
	return !message.overrun;
}

static bool read_file_message(struct simpleperf *simpleperf, struct cursor message)
{
	struct carried_file file = {0};
	struct bytes path = bytes_of("");
	bool is_whole = true;

	for (struct wire_field field; is_whole && next_field(&message, &field);) {
		if (field.tag == FILE_PATH && field.bytes.size)
			path = field.bytes;
		else if (field.tag == FILE_TYPE)
			file.type = (u32)field.number;
		else if (field.tag == FILE_CODE_ADDRESS)
			file.code_address = field.number;
		else if (field.tag == FILE_SYMBOL)
			is_whole = read_symbol_message(&file, cursor_over(field.bytes, false));
		else if (field.tag == FILE_ELF || field.tag == FILE_KERNEL_MODULE)
			is_whole = read_offset_message(&file, cursor_over(field.bytes, false));
	}
	if (!is_whole || message.overrun) {
		vec_free(&file.symbols);
		return false;
	}
	add_file(simpleperf, path, file);
	return true;
}

/* A line of "name,type,config" for each event, in their order. */
static void read_event_names(struct capture *capture, struct bytes lines)
{
	vec_each(event, &capture->events) {
		struct bytes line = take_line(&lines), name = take_until(&line, ',');
		struct bytes type_text = take_until(&line, ',');
		u64 type, config;

		if (name.size && take_decimal(&type_text, &type) && take_decimal(&line, &config) &&
		    type == event->type && config == event->config)
			event->name = intern_string(&capture->strings, name);
	}
}

static bool read_meta_info(struct capture *capture, struct cursor cursor)
{
	while (cursor.left) {
		struct bytes key = cursor_string(&cursor), value = cursor_string(&cursor);

		if (bytes_equal(key, bytes_of("event_type_info")))
			read_event_names(capture, value);
		else if (bytes_equal(key, bytes_of("trace_offcpu")))
			capture->simpleperf.traces_off_cpu = bytes_equal(value, bytes_of("true"));
	}
	return !cursor.overrun;
}

bool simpleperf_read_feature(struct capture *capture, u64 feature, struct bytes section)
{
	struct simpleperf *simpleperf = &capture->simpleperf;
	struct cursor cursor = cursor_over(section, capture->swap);
	bool is_whole = true;

	simpleperf->is_recorder = true;
	if (feature == FEATURE_SIMPLEPERF_META_INFO)
		return read_meta_info(capture, cursor);
	while (cursor.left) {
		struct cursor entry =
			cursor_over(cursor_take(&cursor, cursor_u32(&cursor)), capture->swap);

		if (cursor.overrun)
			return false;
		if (feature == FEATURE_SIMPLEPERF_FILE)
			is_whole &= read_file(simpleperf, entry);
		else
			is_whole &= read_file_message(simpleperf, entry);
	}
	return is_whole;
}

/* The ids of counters that were opened after the header was written. */
static void read_event_ids(struct capture *capture, struct cursor *cursor)
{
	for (u64 left = cursor_u64(cursor); left && !cursor->overrun; left--) {
		u64 event = cursor_u64(cursor), id = cursor_u64(cursor);

		if (!cursor->overrun && event < capture->events.count &&
		    numbering_add(&capture->sample_ids, id) == capture->event_of_sample_id.count)
			vec_push(&capture->event_of_sample_id, (u32)event);
	}
}

static void copy_sized_data(struct cursor *cursor, struct text *copy)
{
	copy->count = 0;
	text_add_bytes(copy, cursor_take(cursor, cursor_u32(cursor)));
}

/* The records of call chains and of unwinding are for debugging: the samples have the result. */
static void read_whole_record(struct capture *capture, u32 type, struct cursor body)
{
	struct simpleperf *simpleperf = &capture->simpleperf;

	if (type == RECORD_SIMPLEPERF_KALLSYMS) {
		copy_sized_data(&body, &simpleperf->kallsyms);
	} else if (type == RECORD_SIMPLEPERF_TRACING_DATA || type == RECORD_TRACING_DATA) {
		copy_sized_data(&body, &simpleperf->tracing_data);
		capture->tracing_data = text_bytes(&simpleperf->tracing_data);
	} else if (type == RECORD_SIMPLEPERF_EVENT_IDS) {
		read_event_ids(capture, &body);
	}
	if (body.overrun)
		notes_add(&capture->damage, "a record of simpleperf is damaged");
}

void simpleperf_read_record(struct capture *capture, const struct record *record)
{
	struct text *split = &capture->simpleperf.split;

	capture->simpleperf.is_recorder = true;
	if (record->type == RECORD_SIMPLEPERF_SPLIT) {
		text_add_bytes(split, record->body);
	} else if (record->type == RECORD_SIMPLEPERF_SPLIT_END) {
		struct cursor whole = cursor_over(text_bytes(split), capture->swap);
		u32 type = cursor_u32(&whole);

		cursor_u32(&whole); /* its size */
		read_whole_record(capture, type, whole);
		split->count = 0;
	} else {
		read_whole_record(capture, record->type, cursor_over(record->body, capture->swap));
	}
}

void simpleperf_release(struct simpleperf *simpleperf)
{
	vec_each(file, &simpleperf->files)
		vec_free(&file->symbols);
	vec_free(&simpleperf->files);
	interner_release(&simpleperf->paths);
	text_release(&simpleperf->kallsyms);
	text_release(&simpleperf->tracing_data);
	text_release(&simpleperf->split);
}
