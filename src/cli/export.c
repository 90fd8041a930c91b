#include "cli/format_choice.h"
#include "cli/products.h"

static enum exit_status run(struct session *session)
{
	return product_run(find_product(chosen_format(session->settings))->name, session);
}

const struct command command_export = {
	.name = "export",
	.arguments = "[INPUT...]",
	.summary = "write a profile for pprof, speedscope, DevTools or readers of perf script",
	.formats = "pprof|speedscope|cpuprofile|script",
	.examples = "  coldflame export perf.data -o cpu.pb.gz\n"
		    "  coldflame export perf.data --format script > flamescope.txt\n",
	.options = OPTIONS_OUTPUT | OPTIONS_READING,
	.most_arguments = SIZE_MAX,
	.run = run,
};
