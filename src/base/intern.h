/* Distinct byte strings under small ids. All zeros is an empty table. */
#pragma once

#include "base/arena.h"
#include "base/index.h"

struct interner {
	struct arena arena;
	struct index index;
	VEC(struct bytes) strings;
};

u32 intern(struct interner *table, struct bytes string);
/* Escapes what is not printable, and cuts at LIMIT_NAME_BYTES. Not to be mixed with intern(). */
u32 intern_printable(struct interner *table, struct bytes string);
/* NO_ID if the string was never interned. */
u32 intern_find(const struct interner *table, struct bytes string);
void interner_release(struct interner *table);

/* NUL-terminated; stays in place until the table is released. */
static inline const char *interned(const struct interner *table, u32 id)
{
	return (const char *)table->strings.items[id].data;
}

static inline const char *intern_string(struct interner *table, struct bytes string)
{
	return interned(table, intern(table, string));
}
