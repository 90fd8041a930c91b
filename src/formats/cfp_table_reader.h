/* Checks the columns of a .cfp's blocks, and appends their rows to a profile. */
#pragma once

#include "formats/cfp_blocks.h"
#include "model/profile.h"

struct table_reader {
	struct profile *profile;
	bool has_strings;
	u32 *callees; /* null until the stacks start, after which no location may come */
	u32 frames;   /* of the last stack */
};

/* Destroys the profile too. */
void table_reader_release(struct table_reader *reader);
/* Both fail if the message is null. */
bool cfp_read_tables(struct table_reader *reader, const Cfp__Tables *message, struct error *error);
bool cfp_read_samples(struct profile *profile, const Cfp__Samples *message);
