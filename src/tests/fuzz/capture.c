/* The reader, the process model and the unwinder. Some inputs are compressed first, to be streamed.
 */
#include <zstd.h>

#include "tests/fuzz/loading.h"

static void load_compressed(struct bytes plain, struct loading_choices choices)
{
	size_t capacity = ZSTD_compressBound(plain.size);
	SCOPED(memory) u8 *buffer = alloc_resize(NULL, capacity, 1);
	size_t size = ZSTD_compress(buffer, capacity, plain.data, plain.size, 1);

	load_and_check((struct bytes){buffer, size}, choices);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct bytes bytes = {data, size};

	/* Other kinds have their own harnesses. */
	if (kind_of(bytes) != KIND_CAPTURE)
		return 0;
	if (size % 3 == 1)
		load_compressed(bytes, choices_for(size));
	else
		load_and_check(bytes, choices_for(size));
	return 0;
}
