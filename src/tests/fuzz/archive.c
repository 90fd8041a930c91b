/* Compressed files, archives, and the layout of the symbol files in them. */
#include "input/unwrap.h"
#include "symbols/collection.h"
#include "tests/fuzz/loading.h"

/* A stream of any length is read to its end, which would look like a hang. */
#define LARGEST_LOADED MIB

static bool is_short(struct bytes bytes)
{
	struct spool_options spooling = {LARGEST_LOADED, NULL};
	SCOPED(blob) struct blob plain = {0};
	enum wrapping_state state;
	struct error error;

	return !kind_is_compressed(kind_of(bytes)) ||
	       unwrap(bytes, &spooling, &plain, &state, &error);
}

static void collect_symbol_files(struct bytes bytes)
{
	struct spool_options spooling = {FUZZ_SPOOL_LIMIT, NULL};
	SCOPED(unpacked) struct unpacked archive = {0};
	struct error error;

	if (!archive_unpack(bytes, &spooling, &archive, &error))
		return;
	struct collection *collection = collection_create(&spooling);

	collection_add_unpacked(collection, "fuzz", &archive);
	collection_destroy(collection);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct bytes bytes = {data, size};

	elf_version(EV_CURRENT);
	if (is_short(bytes))
		load_and_check(bytes, choices_for(size));
	if (size)
		collect_symbol_files(bytes);
	return 0;
}
