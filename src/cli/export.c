#include "cli/format_choice.h"
#include "cli/products.h"
#include "cli/storing.h"

static enum exit_status run(struct session *session)
{
	const struct product *product = find_product(chosen_format(session->settings));

	return product->is_stored ? store_inputs(session) : product_run(product->name, session);
}

const struct command command_export = {
	.name = "export",
	.arguments = "[INPUT...]",
	.summary = "store a profile, or write it for pprof, speedscope, DevTools and others",
	.formats = "pprof|cfp|speedscope|cpuprofile|script",
	.examples = "  coldflame export web1.data web2.data -o incident.cfp\n"
		    "  coldflame export perf.data -o cpu.pb.gz\n"
		    "  coldflame export perf.data --format script > flamescope.txt\n",
	.options = OPTIONS_OUTPUT | OPTIONS_READING,
	.most_arguments = SIZE_MAX,
	.run = run,
};
