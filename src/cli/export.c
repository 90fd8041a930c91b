#include "cli/products.h"

static const char *format_for(const char *name)
{
	if (ends_with(name, ".txt") || ends_with(name, ".script") || ends_with(name, ".perf"))
		return "script";
	return ends_with(name, ".json") ? "speedscope" : "pprof";
}

static enum exit_status run(struct session *session)
{
	const char *format = session->settings->format, *output = session->settings->output;

	return product_run(format ? format : format_for(output ? output : ""), session);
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
