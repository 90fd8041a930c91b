#include "cli/output.h"
#include "cli/products.h"

static const struct product *choose_product(const struct settings *settings)
{
	const char *name = settings->output ? settings->output : "";
	bool is_text =
		ends_with(name, ".txt") || ends_with(name, ".script") || ends_with(name, ".perf");

	return find_product(bytes_of(settings->format           ? settings->format
	                             : ends_with(name, ".json") ? "speedscope"
	                             : is_text                  ? "script"
	                                                        : "pprof"));
}

static enum exit_status run(struct session *session)
{
	const struct product *product = choose_product(session->settings);
	SCOPED(profile) struct profile profile;
	SCOPED(output) struct output output = {0};

	product_prepare(product, session->settings);
	profile_init(&profile);
	if (!session_load_arguments(session, &profile) ||
	    !output_open(session, product->needs_lines ? product->suffix : NULL, &output) ||
	    !product->write(session, &profile, &output.writer) || !output_commit(session, &output))
		return session_fail(session);
	return session_conclude(session, &profile);
}

const struct command command_export = {
	.name = "export",
	.arguments = "[INPUT...]",
	.summary = "write a profile for pprof, speedscope or the readers of perf script",
	.formats = "pprof|speedscope|script",
	.examples = "  coldflame export perf.data -o cpu.pb.gz\n"
		    "  coldflame export perf.data --format script > flamescope.txt\n",
	.options = OPTIONS_OUTPUT | OPTIONS_READING,
	.most_arguments = SIZE_MAX,
	.run = run,
};
