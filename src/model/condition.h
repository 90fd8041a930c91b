/*
 * Conditions on a tracepoint's fields, in the kernel's filter syntax. libtraceevent has a filter
 * too, but it lacks the kernel's ~ and compares signed fields as unsigned, so "ret < 0" never
 * holds.
 */
#pragma once

#include "model/fields.h"

enum relation {
	IS_EQUAL,
	IS_UNEQUAL,
	IS_AT_MOST,
	IS_AT_LEAST,
	IS_LESS,
	IS_MORE,
	IS_LIKE,
	HAS_BITS,
	AND,
	OR,
	NOT
};

struct term {
	enum relation relation;
	u32 field;
	u64 number;
	char *string;
};

/* Its terms are in postfix order. With none it always holds. */
struct condition {
	VEC(struct term) terms;
};

/* Needs condition_release() even if it fails. */
bool condition_parse(const char *text, const struct field_list *fields, struct condition *condition,
                     struct error *error);
void condition_release(struct condition *condition);
/* `values` has one for each field, and `strings` is the profile's. */
bool condition_holds(const struct condition *condition, const struct field_list *fields,
                     const u64 *values, const struct interner *strings);
