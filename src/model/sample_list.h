/* A profile's samples in the order in which they came. Most of a long list can be in a spool. */
#pragma once

#include "base/spool.h"
#include "base/vec.h"

struct profile_sample {
	u64 time; /* 0 if it has none */
	u64 weight;
	u32 total;
	u32 worker; /* that counted it; 0 if there were none */
};

typedef VEC(struct profile_sample) profile_sample_vec;

/* All zeros is an empty list that stays in memory. */
struct sample_list {
	size_t count;
	u64 spool_limit;                 /* in bytes. What the spool cannot take stays in memory */
	struct spooled_samples *spooled; /* the earlier ones; or null */
	profile_sample_vec recent;
	/* Each worker numbers its totals from 0. By worker, where they start in the profile's. */
	id_vec first_totals;
};

void sample_list_add(struct sample_list *list, const struct profile_sample *samples, size_t count);
void sample_list_release(struct sample_list *list);

/* The list must not change while it is read. */
struct sample_reader {
	const struct sample_list *list;
	struct blob spooled;
	struct bytes part; /* of those, that is being read */
	const struct profile_sample *next;
	size_t left_in_part, done;
};

struct sample_reader sample_reader_start(const struct sample_list *list);
void sample_reader_release(struct sample_reader *reader);
/* For sample_reader_next(). False at the end. */
bool sample_reader_next_part(struct sample_reader *reader);

/* The sample's total is the profile's. False at the end. */
static inline bool sample_reader_next(struct sample_reader *reader, struct profile_sample *sample)
{
	if (!reader->left_in_part && !sample_reader_next_part(reader))
		return false;
	reader->left_in_part--;
	*sample = *reader->next++;
	if (reader->list->first_totals.count)
		sample->total += reader->list->first_totals.items[sample->worker];
	return true;
}
