/* Filters and edits by the names of frames: --focus, --ignore, --hide, --rename,
 * --collapse-recursion. */
#pragma once

#include "base/pattern.h"
#include "profile/profile.h"

enum rewrite_kind { REWRITE_FOCUS, REWRITE_IGNORE, REWRITE_HIDE, REWRITE_RENAME, REWRITE_KINDS };

struct rewrite_options {
	string_vec rules[REWRITE_KINDS];
	bool collapse_recursion;
};

struct rewrite_rule {
	enum rewrite_kind kind;
	const char *source, *replacement;
	struct pattern *pattern;
};

struct rewrite {
	VEC(struct rewrite_rule) rules;
	bool collapse_recursion;
};

/* Needs rewrite_release() even if it fails. */
bool rewrite_compile(struct rewrite *rewrite, const struct rewrite_options *options,
                     struct error *error);
void rewrite_release(struct rewrite *rewrite);

/* Patterns see the names as they were. Fails, listing some, if no stack is left. */
bool rewrite_apply(const struct rewrite *rewrite, struct profile *profile, struct error *error);

/* The widest few, for an error. */
void list_widest_functions(const struct profile *profile, struct text *text);
