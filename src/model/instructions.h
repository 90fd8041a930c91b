/* The instructions of one function, with their source lines. */
#pragma once

#include "base/intern.h"

/* Strings are printable, and belong to the list. */
struct listed_instruction {
	u64 address;
	const char *text;
	const char *target;  /* the name of what it calls or jumps to, or null */
	const char *inlined; /* the calls inlined here, outermost first, or null */
	const char *file;    /* null if the line is not known */
	u32 line;
	const char *source_text; /* of that line; null if it was not asked for or not found */
};

struct instruction_list {
	VEC(struct listed_instruction) rows; /* by address */
	bool lacks_source;                   /* it was asked for, and no file of it was found */
	struct interner strings;
};

static inline void instruction_list_release(struct instruction_list *list)
{
	vec_free(&list->rows);
	interner_release(&list->strings);
}
