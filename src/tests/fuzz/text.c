/* Folded stacks, perf script text and pprof. */
#include "formats/folded_writer.h"
#include "formats/pprof.h"
#include "formats/text_input.h"
#include "input/kind.h"
#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct profile_options options = {.detail = size % 4 == 1 ? BY_MODULE : BY_FUNCTION,
	                                  .keep_moments = true};
	SCOPED(profile) struct profile profile;
	struct writer writer = {.fd = -1};
	struct error error;

	profile_init(&profile);
	if (kind_of((struct bytes){data, size}) == KIND_PPROF) {
		if (profile_add_pprof(&profile, "fuzz", (struct bytes){data, size}, &options,
		                      &error))
			write_pprof(&profile, &writer, &error);
	} else if (size &&
	           profile_add_text(&profile, "fuzz", (struct bytes){data, size},
	                            size % 2 ? COLUMN_FIRST : COLUMN_LAST, &options, &error))
		write_folded(&profile, (struct marks){true, true, true}, &writer);
	text_release(&writer.text);
	return 0;
}
