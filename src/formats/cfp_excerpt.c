#include "formats/cfp_excerpt.h"

bool is_all_time(struct window window)
{
	return window.from == ALL_TIME.from && window.to == ALL_TIME.to;
}

bool cut_to_window(const struct profile *profile, struct window window,
                   struct profile_sample *sample)
{
	if (is_all_time(window))
		return true;
	const struct time_slices slices = {window, .count = 1, .keeps_inside = true,
	                                   .cuts_waits = true};
	u32 context = profile->totals.items[sample->total].context;
	struct slice_part parts[2];

	if (!time_slices_split(&slices, sample->time, sample->weight,
	                       context_is_wait(profile, &profile->contexts.rows.items[context]),
	                       parts))
		return false;
	sample->time = MAX(sample->time, window.from);
	sample->weight = parts[0].weight;
	return true;
}

struct amount *excerpt_amounts(const struct profile *profile, struct cfp_excerpt excerpt)
{
	struct amount *amounts = NEW_ARRAY(struct amount, profile->totals.count);

	if (is_all_time(excerpt.window)) {
		for (size_t i = 0; i < profile->totals.count; i++)
			amounts[i] = profile->totals.items[i].amount;
	} else {
		SCOPED(sample_reader)
		struct sample_reader reader = sample_reader_start(&profile->samples);

		for (struct profile_sample sample; sample_reader_next(&reader, &sample);)
			if (cut_to_window(profile, excerpt.window, &sample))
				amount_add(&amounts[sample.total],
				           (struct amount){sample.weight, 1});
	}
	for (size_t i = 0; excerpt.keeps_total && i < profile->totals.count; i++)
		if (!excerpt.keeps_total[i])
			amounts[i] = (struct amount){0};
	return amounts;
}
