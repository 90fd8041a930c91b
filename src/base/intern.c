#include "base/intern.h"

#include "base/limits.h"
#include "base/text.h"

static u32 search(const struct interner *table, struct bytes string, struct probe *probe)
{
	*probe = index_probe(&table->index, hash_bytes(string));
	for (u32 id; index_next(&table->index, probe, &id);)
		if (bytes_equal(table->strings.items[id], string))
			return id;
	return NO_ID;
}

u32 intern_find(const struct interner *table, struct bytes string)
{
	struct probe probe;

	return search(table, string, &probe);
}

u32 intern(struct interner *table, struct bytes string)
{
	struct probe probe;
	u32 id = search(table, string, &probe);

	if (id != NO_ID)
		return id;
	index_insert(&table->index, &probe, table->strings.count);
	string.data = (const u8 *)arena_string(&table->arena, string);
	vec_push(&table->strings, string);
	return (u32)table->strings.count - 1;
}

void interner_release(struct interner *table)
{
	arena_release(&table->arena);
	index_release(&table->index);
	vec_free(&table->strings);
}

u32 intern_printable(struct interner *table, struct bytes string)
{
	u32 known = intern_find(table, string);
	SCOPED(text) struct text printable = {0};

	if (known != NO_ID)
		return known;
	text_add_printable(&printable, bytes_slice(string, 0, LIMIT_NAME_BYTES));
	if (string.size > LIMIT_NAME_BYTES)
		text_add(&printable, "...");
	return intern(table, text_bytes(&printable));
}
