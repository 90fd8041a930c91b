/* Profiles saved as text: folded stacks, and the output of perf script. */
#pragma once

#include "profile/options.h"
#include "profile/profile.h"

/* Which of a differential's two weights to read. Text with one weight has only the last. */
enum column { COLUMN_LAST, COLUMN_FIRST };

/* Tells the two apart, and adds a source and its stacks to the profile. */
bool profile_add_text(struct profile *profile, const char *name, struct bytes text,
                      enum column column, const struct profile_options *options,
                      struct error *error);

/* What the readers share. */
struct bad_lines {
	u64 count, first_number;
	struct bytes first;
};

void bad_lines_add(struct bad_lines *bad, u64 number, struct bytes line);
void bad_lines_report(const struct bad_lines *bad, struct source *source);

/* Adds the module's short name, which is empty for an unknown one, and returns its kind of code. */
enum frame_kind describe_module_path(struct bytes path, struct text *name);
/* Completes a frame from its name, which may show it to be a marker or nameless. */
struct frame frame_from_text(struct profile *profile, struct bytes name, struct frame frame);
/* The kind of one of our own frames that are not code, such as [truncated]. */
enum frame_kind kind_from_name(struct bytes name, enum frame_kind otherwise);

bool looks_like_script(struct bytes text);
bool read_script(struct profile *profile, struct source *source, struct bytes text,
                 const struct profile_options *options, struct error *error);
bool read_folded(struct profile *profile, struct source *source, struct bytes text,
                 enum column column, const struct profile_options *options, struct error *error);
