/* The data section of a capture that comes from a feed. Keeps the capture's ending on the way. */
#pragma once

#include "perfdata/record.h"

struct fed_data {
	const struct capture *capture;
	struct bytes head; /* what is still to be read of the feed's head */
	u64 position, size;
};

/* Rewinds the feed. */
void fed_data_start(struct fed_data *data, const struct capture *capture);
/* Fills the buffer unless the data ends first. */
size_t fed_data_read(struct fed_data *data, u8 *buffer, size_t capacity);
/* For each record that is not compressed, with its offset in the data. */
void fed_data_note(struct fed_data *data, const struct record *record, u64 offset);
/* After the last record. */
void fed_data_finish(struct fed_data *data);
