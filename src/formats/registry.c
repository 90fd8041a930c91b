#include "formats/registry.h"

#include "formats/cfp_reader.h"
#include "formats/cpuprofile_writer.h"
#include "formats/folded_writer.h"
#include "formats/pprof_reader.h"
#include "formats/pprof_writer.h"
#include "formats/script_writer.h"
#include "formats/speedscope_writer.h"

static const struct output_format output_formats[] = {
	{"cpuprofile",
         write_cpuprofile,
         {.samples = true, .threads = true, .lines = true, .aligned_recordings = true}},
	{"folded", write_folded},
	{"pprof", write_pprof, {.lines = true, .hosts = true}},
	{"script", write_script, {.samples = true, .threads = true, .origins = true}},
	{"speedscope",
         write_speedscope,
         {.samples = true, .threads = true, .aligned_recordings = true}},
};

const struct output_format *find_output_format(const char *name)
{
	for (size_t i = 0; i < COUNT_OF(output_formats); i++)
		if (same_string(name, output_formats[i].name))
			return &output_formats[i];
	return NULL;
}

bool read_named_stacks(const struct input *input, const struct request *request,
                       struct profile_sink *sink, struct error *error)
{
	/* The one format that holds several profiles. */
	if (input->kind == KIND_CFP)
		return read_cfp(input, request, sink, error);
	if (input->kind != KIND_PPROF)
		return FAIL(error, "is not a profile");
	struct profile *profile = profile_create(input->name);

	notes_append(&profile->source.damage, NULL, &input->damage);
	if (!read_pprof(input->parts.items[0].bytes, request, profile, error)) {
		profile_destroy(profile);
		return false;
	}
	return sink->take(sink, profile, error);
}
