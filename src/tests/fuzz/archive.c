/* Compressed files, archives, and the layout of the symbol files in them. */
#include "ingest/pack.h"
#include "input/unwrap.h"
#include "symbols/collection.h"
#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct spool_options spooling = {FUZZ_SPOOL_LIMIT, NULL};
	struct bytes bytes = {data, size};
	SCOPED(input) struct input input = {0};
	SCOPED(blob) struct blob plain = {0};
	enum wrapping_state state;
	struct error error;

	elf_version(EV_CURRENT);
	if (kind_is_compressed(kind_of(bytes)))
		unwrap(bytes, &spooling, &plain, &state, &error);
	if (size && archive_unpack(bytes, &spooling, &input.archive, &error) &&
	    check_pack(&input, &error)) {
		struct collection *collection = collection_create(&spooling);

		collection_add_unpacked(collection, "fuzz", &input.archive);
		collection_destroy(collection);
	}
	return 0;
}
