#include "formats/registry.h"

#include "formats/cfp_reader.h"
#include "formats/cpuprofile_writer.h"
#include "formats/folded_reader.h"
#include "formats/folded_writer.h"
#include "formats/pprof_reader.h"
#include "formats/pprof_writer.h"
#include "formats/script_reader.h"
#include "formats/script_writer.h"
#include "formats/speedscope_writer.h"
#include "formats/text_input.h"

struct input_format {
	enum kind kind;
	/* Tells it from the later formats of its kind; null for the last of them. */
	bool (*recognizes)(struct bytes data);
	bool (*read)(struct bytes data, const struct request *request, struct profile *profile,
	             struct error *error);
};

static const struct input_format input_formats[] = {
	{KIND_PPROF, NULL, read_pprof},
	{KIND_TEXT, looks_like_script, read_script},
	{KIND_TEXT, NULL, read_folded},
};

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

static const struct input_format *find_input_format(enum kind kind, struct bytes data)
{
	for (size_t i = 0; i < COUNT_OF(input_formats); i++) {
		const struct input_format *format = &input_formats[i];

		if (format->kind == kind && (!format->recognizes || format->recognizes(data)))
			return format;
	}
	return NULL;
}

bool read_named_stacks(const struct input *input, const struct request *request,
                       struct profile_sink *sink, struct error *error)
{
	SCOPED(text) struct text decoded = {0};
	struct bytes data = input->parts.items[0].bytes;

	/* The one format that holds several profiles. */
	if (input->kind == KIND_CFP)
		return read_cfp(input, request, sink, error);
	if (input->kind == KIND_TEXT)
		data = text_as_lines(data, &decoded);
	const struct input_format *format = find_input_format(input->kind, data);

	if (!format)
		return FAIL(error, "is not a profile");
	struct profile *profile = profile_create(input->name);

	notes_append(&profile->source.damage, NULL, &input->damage);
	if (!format->read(data, request, profile, error)) {
		profile_destroy(profile);
		return false;
	}
	return sink->take(sink, profile, error);
}
