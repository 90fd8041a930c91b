/* Folded stacks and perf script text. */
#include "formats/folded_writer.h"
#include "formats/text_input.h"
#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct profile_options options = {.detail = size % 4 == 1 ? BY_MODULE : BY_FUNCTION,
	                                  .keep_moments = true};
	SCOPED(profile) struct profile profile;
	struct writer writer = {.fd = -1};
	struct error error;

	profile_init(&profile);
	if (size && profile_add_text(&profile, "fuzz", (struct bytes){data, size},
	                             size % 2 ? COLUMN_FIRST : COLUMN_LAST, &options, &error))
		write_folded(&profile, (struct marks){true, true, true}, &writer);
	text_release(&writer.text);
	return 0;
}
