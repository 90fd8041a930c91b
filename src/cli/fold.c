#include "cli/products.h"

static enum exit_status run(struct session *session)
{
	return product_run("folded", session);
}

const struct command command_fold = {
	.name = "fold",
	.arguments = "[INPUT...]",
	.summary = "write folded stacks",
	.formats = "folded",
	.examples = "  coldflame fold perf.data > out.folded\n"
		    "  coldflame fold --perf-compat perf.data | diff - archived.folded\n",
	.options = OPTIONS_OUTPUT | OPTIONS_READING,
	.most_arguments = SIZE_MAX,
	.run = run,
};
