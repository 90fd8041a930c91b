/* Hands samples to the workers in batches, and keeps alive what those batches point into. */
#pragma once

#include "perfdata/reader.h"
#include "profile/options.h"
#include "profile/profile.h"
#include "profile/tally.h"

/* So many moments in a row have nodes of that worker's tally. */
struct shift {
	u32 worker, moments;
};

/* What the workers have counted. */
struct tallies {
	VEC(struct tally *) all;
	moment_vec moments;
	VEC(struct shift) shifts;
};

struct crew;

struct crew *crew_create(const struct capture *capture, struct resolver *resolver,
                         struct reader *reader, const struct workshop *workshop,
                         const struct profile_options *options);
/* Waits for the workers, hands over what they counted, and destroys the crew. */
void crew_finish(struct crew *crew, struct tallies *tallies);
void tallies_release(struct tallies *tallies);

/* The job's records must be the last that the reader returned, or copies made by crew_keep(). */
void crew_add(struct crew *crew, const struct sample_job *job, const struct module *kernel_image);
/* A copy that lasts for the next job. */
const u8 *crew_keep(struct crew *crew, struct bytes record);
/* Call it now and then while no samples come, so that input is still given back. */
void crew_flush(struct crew *crew);
