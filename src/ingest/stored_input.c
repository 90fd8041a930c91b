#include "ingest/stored_input.h"

/* Stands between the reader and the loader's sink. */
struct naming_sink {
	struct profile_sink sink;
	const struct loader *loader;
	const struct input *input;
	bool searches;
	struct late_symbols *kept;
	const char *command;
	size_t taken;
};

static bool take(struct profile_sink *sink, struct profile *profile, struct error *error)
{
	struct naming_sink *naming = (struct naming_sink *)sink;
	const struct loader *loader = naming->loader;

	if (naming->kept && naming->taken++) {
		profile_destroy(profile);
		return FAIL(error,
		            "holds several recordings, and %s takes one; export the one that you "
		            "want from its capture",
		            naming->command);
	}
	profile->source.is_stored = true;
	if (naming->searches && source_has(&profile->source, HAS_RECORDS)) {
		struct late_symbols own, *late = naming->kept ? naming->kept : &own;

		late_symbols_add(late, naming->input, profile, loader->options.perf,
		                 loader->resources);
		if (!naming->kept)
			late_symbols_release(late);
	}
	return loader->sink->take(loader->sink, profile, error);
}

static void start_again(struct profile_sink *sink)
{
	struct profile_sink *next = ((struct naming_sink *)sink)->loader->sink;

	next->start_again(next);
}

bool read_stored_input(const struct loader *loader, const struct input *input,
                       struct late_symbols *kept, const char *command, struct error *error)
{
	struct naming_sink naming = {
		{take, start_again},
		loader,
		input,
		symbol_options_name_a_place(loader->resources->symbols->options),
		kept,
		command};
	struct request request = *loader->options.request;

	/* The search needs every address, and a jitdump the time of each sample. */
	if (naming.searches) {
		const struct request everything = request_everything();

		request_add(&request, &everything);
	}
	return loader->read_named_stacks(input, &request, &naming.sink, error);
}
