/* The samples of one function, instruction by instruction. */
#pragma once

#include "analysis/ratio.h"
#include "model/instructions.h"

struct instruction_samples {
	struct amount self;
	struct amount calls; /* of the stacks that go on from here */
};

/* The same counts for another event of the view. */
struct other_annotation {
	struct ratio_scale scale;
	struct instruction_samples *samples;
	struct instruction_samples total;
};

struct annotation {
	const char *name, *module;
	const struct location *location; /* some place in the function */
	struct instruction_list instructions;
	struct instruction_samples *samples; /* for each instruction */
	struct instruction_samples total;
	VEC(struct other_annotation) others;
	bool is_by_line; /* each row is a source line with samples, and has no address or text */
};

/*
 * `wanted` is a name or a pattern, perhaps followed by @MODULE or @0xADDRESS. The view must be of
 * this profile alone, and have kept its locations. Needs annotation_release() even if it fails.
 */
bool annotation_choose(struct annotation *annotation, const char *wanted, const struct view *view,
                       const struct profile *profile, struct error *error);
/* Once it has its instructions, of which there must be some. */
void annotation_count(struct annotation *annotation, const struct view *view,
                      const struct profile *profile);
/* Instead of that, from the lines that the profile has. False if it has none for the function. */
bool annotation_count_lines(struct annotation *annotation, const struct view *view,
                            const struct profile *profile);
/* Of any event. */
bool annotation_has_samples(const struct annotation *annotation, size_t row);
void annotation_release(struct annotation *annotation);
