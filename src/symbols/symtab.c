#include "symbols/symtab.h"

#include "symbols/demangle.h"

/* How far back to look for a function that encloses a smaller symbol. */
#define ENCLOSING_SEARCH 8
/* A linker that folds identical code can give one address thousands of names. */
#define ALIASES_COMPARED 256

void symtab_finish(struct symtab *table)
{
	table->by_start.count = 0;
	vec_reserve(&table->by_start, table->symbols.count);
	for (size_t i = 0; i < table->symbols.count; i++)
		vec_push(&table->by_start, (struct keyed){table->symbols.items[i].start, i});
	keyed_sort(table->by_start.items, table->by_start.count);
}

void symtab_release(struct symtab *table)
{
	vec_free(&table->symbols);
	vec_free(&table->by_start);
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

/* Among the symbols that start where the one at `last` does. Only the last of them stretches. */
static const struct symbol *best_alias(const struct symtab *table, size_t last, u64 address)
{
	const struct symbol *best = NULL;
	size_t first = last;

	while (first && last - first < ALIASES_COMPARED &&
	       table->by_start.items[first - 1].key == table->by_start.items[last].key)
		first--;
	for (size_t i = first; i <= last; i++) {
		const struct symbol *symbol = nth(table, i);

		if (address >= symbol->end || (symbol->stretches && i != last))
			continue;
		if (!best || symbol->rank > best->rank ||
		    (symbol->rank == best->rank && has_better_name(symbol, best)))
			best = symbol;
	}
	return best;
}

const struct symbol *symtab_find(const struct symtab *table, u64 address)
{
	size_t count = keyed_count_up_to(table->by_start.items, table->by_start.count, address);
	const struct symbol *symbol = count ? best_alias(table, count - 1, address) : NULL;

	for (size_t back = 2; !symbol && back <= MIN(count, ENCLOSING_SEARCH); back++)
		if (!nth(table, count - back)->stretches && address < nth(table, count - back)->end)
			symbol = best_alias(table, count - back, address);
	return symbol;
}

const struct symbol *symtab_find_name(const struct symtab *table, const char *name)
{
	struct bytes wanted = bytes_of(name);

	vec_each(symbol, &table->symbols)
		if (bytes_equal(symbol_name(symbol), wanted))
			return symbol;
	return NULL;
}
