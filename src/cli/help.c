#include "cli/help.h"

#include "cli/options.h"

#define HELP_COLUMN 28

void write_overview(const struct command *const *commands, struct text *out)
{
	text_add(out, "usage: coldflame COMMAND [OPTION...] [INPUT...]\n"
	              "       coldflame FILE              short for: coldflame svg FILE\n\n"
	              "Turns perf.data into folded stacks and graphs, without perf or the "
	              "recording machine.\n\n"
	              "commands:\n");
	for (; *commands; commands++)
		text_format(out, "  %-9s %s\n", (*commands)->name, (*commands)->summary);
	text_add(
		out,
		"\nINPUT is a capture, a pack, a stored profile (.cfp), folded stacks, perf script "
		"text or pprof,\n"
		"plain or compressed. It defaults to perf.data, and - is standard input.\n\n"
		"examples:\n"
		"  perf record -g ./server && coldflame svg -o server.svg\n"
		"  coldflame fold prod.data.zst -s prod-symbols.tar.bz2 > prod.folded\n"
		"  coldflame diff monday.data tuesday.data -o change.svg\n"
		"  coldflame info incident.data\n\n"
		"coldflame COMMAND --help lists its options; see also man coldflame.\n");
}

static void write_option(const struct command *command, const struct option_spec *spec,
                         struct text *out)
{
	size_t start = out->count;
	const char *argument =
		same_string(spec->name, "format") ? command->formats : spec->argument;

	if (spec->letter)
		text_format(out, "  -%c, --%s", spec->letter, spec->name);
	else
		text_format(out, "      --%s", spec->name);
	if (argument)
		text_format(out, "%s%s", *argument == '[' ? "" : " ", argument);
	if (out->count - start + 2 > HELP_COLUMN) {
		text_add_char(out, '\n');
		start = out->count;
	}
	text_format(out, "%*s%s\n", (int)(HELP_COLUMN - (out->count - start)), "", spec->help);
}

void write_command_help(const struct command *command, struct text *out)
{
	unsigned shown_group = 0;

	text_format(out, "usage: coldflame %s [OPTION...] %s\n\n%s\n", command->name,
	            command->arguments, command->summary);
	for (const struct option_spec *spec = option_specs; spec->name; spec++) {
		unsigned group = spec->groups & command->options;

		if (!group || (same_string(spec->name, "json") &&
		               choice_index(command->formats, bytes_of("json")) < 0))
			continue;
		if (!(group & shown_group) && !(group & (OPTIONS_CHART | OPTIONS_RATIO)))
			text_add_char(out, '\n');
		if (group != OPTIONS_RATIO)
			shown_group = group;
		write_option(command, spec, out);
	}
	text_format(out, "\nexamples:\n%s", command->examples);
}
