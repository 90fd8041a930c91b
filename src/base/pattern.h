/*
 * Regular expressions, in PCRE2's syntax. A pattern is for one thread at a time. In a name, a byte
 * that is not UTF-8 counts as one character, which \xNN matches.
 */
#pragma once

#include "base/error.h"
#include "base/text.h"

struct pattern;

/* With `whole`, it must match all of a name rather than any part. */
struct pattern *pattern_create(struct bytes source, bool whole, struct error *error);
void pattern_destroy(struct pattern *pattern);

bool pattern_matches(struct pattern *pattern, struct bytes name);
/* Of the first match; all of it if the pattern has no group. Empty if there is none. */
struct bytes pattern_first_group(struct pattern *pattern, struct bytes text);
/* Replaces every match; $1 and the like stand for groups. False if the replacement is invalid. */
bool pattern_replace(struct pattern *pattern, struct bytes name, const char *replacement,
                     struct text *result);
