#include "objfile/symtab.h"

#include "base/index.h"
#include "names/demangle.h"

/* How far back to look for a function that encloses a smaller symbol. */
#define ENCLOSING_SEARCH 8
/* A linker that folds identical code can give one address thousands of names. */
#define ALIASES_COMPARED 256

void symtab_finish(struct symtab *table)
{
	vec_reserve(&table->by_start, table->symbols.count);
	for (size_t i = 0; i < table->symbols.count; i++)
		vec_push(&table->by_start, (struct keyed){table->symbols.items[i].start, i});
	keyed_sort(table->by_start.items, table->by_start.count);
	table->buckets = buckets_of(&table->by_start);
}

void symtab_release(struct symtab *table)
{
	vec_free(&table->symbols);
	vec_free(&table->by_start);
	buckets_release(&table->buckets);
}

static size_t count_up_to(const struct symtab *table, u64 address)
{
	return buckets_count_up_to(&table->buckets, &table->by_start, address);
}

static const struct symbol *nth(const struct symtab *table, size_t position)
{
	return &table->symbols.items[table->by_start.items[position].value];
}

/* Fewer leading underscores, then the longer name: perf's choice, so that results line up. */
static bool has_better_name(const struct symbol *a, const struct symbol *b)
{
	SCOPED(text) struct text name_a = {0}, name_b = {0};

	demangle(symbol_name(a), NAMES_PERF, &name_a);
	demangle(symbol_name(b), NAMES_PERF, &name_b);
	size_t underscores_a = strspn(text_string(&name_a), "_");
	size_t underscores_b = strspn(text_string(&name_b), "_");

	return underscores_a != underscores_b ? underscores_a < underscores_b
	                                      : name_a.count > name_b.count;
}

static size_t first_alias(const struct symtab *table, size_t last)
{
	size_t first = last;

	while (first && last - first < ALIASES_COMPARED &&
	       table->by_start.items[first - 1].key == table->by_start.items[last].key)
		first--;
	return first;
}

/* Of the unsized symbols that start at one address, only the last extends to the next. */
static bool covers(const struct symtab *table, size_t position, size_t last, u64 address)
{
	return address < nth(table, position)->end &&
	       (!nth(table, position)->is_unsized || position == last);
}

/* Among the symbols that start where the one at `last` does. */
static const struct symbol *best_alias(const struct symtab *table, size_t last, u64 address)
{
	const struct symbol *best = NULL;

	for (size_t i = first_alias(table, last); i <= last; i++) {
		const struct symbol *symbol = nth(table, i);

		if (covers(table, i, last, address) &&
		    (!best || symbol->rank > best->rank ||
		     (symbol->rank == best->rank && has_better_name(symbol, best))))
			best = symbol;
	}
	return best;
}

static const struct symbol *enclosing(const struct symtab *table, size_t count, u64 address)
{
	for (size_t back = 2; back <= MIN(count, ENCLOSING_SEARCH); back++)
		if (!nth(table, count - back)->is_unsized &&
		    address < nth(table, count - back)->end)
			return best_alias(table, count - back, address);
	return NULL;
}

const struct symbol *symtab_find(const struct symtab *table, u64 address)
{
	size_t count = count_up_to(table, address);
	const struct symbol *symbol = count ? best_alias(table, count - 1, address) : NULL;

	return symbol ? symbol : enclosing(table, count, address);
}

bool symtab_has_start(const struct symtab *table, u64 address)
{
	size_t count = count_up_to(table, address);

	return count && table->by_start.items[count - 1].key == address;
}

u64 symtab_region(const struct symtab *table, u64 address)
{
	size_t count = count_up_to(table, address);
	u32 covering = 0;

	for (size_t i = count ? first_alias(table, count - 1) : 0; i < count; i++)
		covering += covers(table, i, count - 1, address);
	if (covering)
		return pack_pair((u32)count, covering);
	const struct symbol *symbol = enclosing(table, count, address);

	return symbol ? pack_pair((u32)(symbol - table->symbols.items) + 1, 0) : 0;
}

void symtab_prefetch(const struct symtab_query *queries, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		const struct symtab *table = queries[i].table;

		if (!table->by_start.count)
			continue;
		u32 first = table->buckets.starts[bucket_of(&table->buckets, queries[i].address)];

		prefetch(&table->by_start.items[first ? first - 1 : 0]);
		prefetch(&table->by_start.items[first]);
	}
	for (size_t i = 0; i < count; i++) {
		size_t found = count_up_to(queries[i].table, queries[i].address);

		if (found)
			prefetch(&nth(queries[i].table, found - 1)->end);
	}
}

const struct symbol *symtab_find_name(const struct symtab *table, const char *name)
{
	struct bytes wanted = bytes_of(name);

	vec_each(symbol, &table->symbols)
		if (bytes_equal(symbol_name(symbol), wanted))
			return symbol;
	return NULL;
}
