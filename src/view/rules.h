/* The user's patterns on the names of frames, which filter stacks or edit them. */
#pragma once

#include "base/pattern.h"

enum rule_kind { RULE_FOCUS, RULE_IGNORE, RULE_HIDE, RULE_HIDE_MODULE, RULE_RENAME, RULE_KINDS };

/* Kinds of frame that can be hidden. One frame may be of two. */
enum hidden_kind {
	HIDE_KERNEL = 1 << 0,
	HIDE_LIBRARY = 1 << 1,
	HIDE_INLINED = 1 << 2,
	HIDE_JIT = 1 << 3,
};

struct name_rule {
	enum rule_kind kind;
	const char *source;      /* as given */
	const char *replacement; /* of a renaming */
	struct pattern *pattern;
};

/* All zeros is no rules. */
struct rules {
	VEC(struct name_rule) list;        /* renamings apply in this order, and after all others */
	unsigned hidden_kinds;             /* a set of enum hidden_kind */
	bool shortens_names, merges_tiers; /* after the renamings */
	bool collapses_recursion;
};

/* The source of a renaming is PATTERN=TEXT. */
bool rules_add(struct rules *rules, enum rule_kind kind, const char *source, struct error *error);
void rules_release(struct rules *rules);

/* The rules may be null. */
bool rules_have(const struct rules *rules, enum rule_kind kind);

static inline bool rules_have_filters(const struct rules *rules)
{
	return rules_have(rules, RULE_FOCUS) || rules_have(rules, RULE_IGNORE);
}
