/* Functions by address. Names are borrowed. All zeros is an empty table. */
#pragma once

#include "base/buckets.h"

/* Where several symbols share an address, a higher rank wins. */
enum symbol_rank {
	RANK_WEAK = 0,
	RANK_LOCAL = 1,
	RANK_GLOBAL = 2,
	RANK_TYPED = 4, /* a function rather than a label; adds to the others */
};

struct symbol {
	u64 start;
	u64 end; /* if `is_unsized`, the furthest that it can reach */
	const u8 *name;
	u32 name_size; /* 0 if the name ends at a NUL */
	u8 rank;
	bool is_unsized; /* it has no size, and so runs to the next symbol */
	bool is_thumb;
};

struct symtab {
	VEC(struct symbol) symbols;
	keyed_vec by_start;
	struct buckets buckets; /* of those */
};

static inline struct bytes symbol_name(const struct symbol *symbol)
{
	return symbol->name_size ? (struct bytes){symbol->name, symbol->name_size}
	                         : bytes_of((const char *)symbol->name);
}

/* After the last symbol was added and before the first search. */
void symtab_finish(struct symtab *table);
void symtab_release(struct symtab *table);

/* Whether some symbol starts exactly there. It spares the choice among aliases. */
bool symtab_has_start(const struct symtab *table, u64 address);
/* Null in a gap: the nearest symbol below is not the answer. */
const struct symbol *symtab_find(const struct symtab *table, u64 address);
/* Addresses in one region have one symbol, and 0 has none. It spares the choice among aliases. */
u64 symtab_region(const struct symtab *table, u64 address);

#define SYMTAB_MOST_QUERIES 32

struct symtab_query {
	const struct symtab *table;
	u64 address;
};

/* Brings what the searches will read into the CPU's cache, so that they wait together. */
void symtab_prefetch(const struct symtab_query *queries, size_t count);
/* A linear search. */
const struct symbol *symtab_find_name(const struct symtab *table, const char *name);
