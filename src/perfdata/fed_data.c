#include "perfdata/fed_data.h"

#define STEP_BYTES (64 * KIB)
/* A longer ending is read from a temporary file instead. */
#define LONGEST_ENDING (64 * MIB)

void fed_data_start(struct fed_data *data, const struct capture *capture)
{
	struct bytes head = capture->input->parts.items[0].bytes;

	*data = (struct fed_data){capture, bytes_from(head, capture->data_offset), 0,
	                          capture->data_size ? capture->data_size : UINT64_MAX};
	if (!capture->ending->is_read)
		capture->ending->bytes.count = 0;
	feed_rewind(capture->input->feed);
}

static size_t read_file(struct fed_data *data, u8 *buffer, size_t capacity)
{
	struct bytes part = bytes_slice(data->head, 0, capacity);

	if (part.size)
		memcpy(buffer, part.data, part.size);
	data->head = bytes_from(data->head, part.size);
	if (part.size == capacity)
		return capacity;
	return part.size +
	       feed_read(data->capture->input->feed, buffer + part.size, capacity - part.size);
}

size_t fed_data_read(struct fed_data *data, u8 *buffer, size_t capacity)
{
	size_t size = read_file(data, buffer, (size_t)MIN(capacity, data->size - data->position));

	data->position += size;
	return size;
}

static void add_to_ending(struct ending *ending, struct bytes bytes)
{
	ending->needs_whole_file |= ending->bytes.count + bytes.size > LONGEST_ENDING;
	if (!ending->needs_whole_file)
		text_add_bytes(&ending->bytes, bytes);
}

void fed_data_note(struct fed_data *data, const struct record *record, u64 offset)
{
	const struct capture *capture = data->capture;

	if (!capture->is_pipe || capture->ending->is_read || offset < capture->described_bytes ||
	    !record_describes_capture(record))
		return;
	/* Records before it have been framed without the event. */
	capture->ending->needs_whole_file |= record->type == RECORD_ATTR;
	add_to_ending(capture->ending, (struct bytes){record_start(record), record_size(record)});
}

void fed_data_finish(struct fed_data *data)
{
	struct ending *ending = data->capture->ending;

	if (ending->is_read)
		return;
	SCOPED(memory) u8 *buffer = alloc_resize(NULL, STEP_BYTES, 1);

	for (size_t size = STEP_BYTES; size == STEP_BYTES && !ending->needs_whole_file;) {
		size = read_file(data, buffer, STEP_BYTES);
		add_to_ending(ending, (struct bytes){buffer, size});
	}
	ending->data_bytes = data->position;
	ending->is_read = true;
}
