/* Each change once, at the function that explains it: not at its callers, nor at its callees. */
#pragma once

#include "analysis/difference.h"
#include "analysis/row_table.h"

struct comparison;

enum cause_kind { CAUSE_WORSE, CAUSE_BETTER, CAUSE_MOVED };

struct cause {
	enum cause_kind kind;
	const char *name;
	string_vec path;         /* from the root to it, along which it changed most */
	const char *counterpart; /* a function that moved cost came from or went to; or null */
	bool is_self;            /* the difference is of its own weight, and not of its total */
	struct difference difference;
};

/* All zeros is an empty list. It borrows nothing. */
struct causes {
	VEC(struct cause) list; /* by kind, and then the largest first */
	struct interner names;
};

/* From the verdicts on the functions. */
void find_causes(struct causes *causes, const struct comparison *comparison,
                 const struct row_table *table);
void causes_release(struct causes *causes);
/* "worse", "better" or "moved". */
const char *cause_kind_name(enum cause_kind kind);
