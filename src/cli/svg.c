#include "cli/products.h"

static enum exit_status run(struct session *session)
{
	return product_run(session_format_is(session, "html") ? "html" : "svg", session);
}

const struct command command_svg = {
	.name = "svg",
	.arguments = "[INPUT...]",
	.summary = "draw an icicle graph",
	.formats = "svg|html",
	.examples = "  coldflame svg perf.data -o out.svg\n"
		    "  coldflame svg --flame --title 'Checkout, Monday' prod.data.zst -s "
		    "symbols.tar.bz2 -o out.svg\n",
	.options = OPTIONS_OUTPUT | OPTIONS_READING | OPTIONS_GRAPH | OPTIONS_CHART | OPTIONS_PAGE |
                   OPTIONS_RATIO,
	.most_arguments = SIZE_MAX,
	.run = run,
};
