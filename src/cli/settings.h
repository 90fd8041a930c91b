/* Everything that the command line says. Nothing changes it once it is parsed. */
#pragma once

#include "batch/options.h"
#include "formats/folded_writer.h"
#include "graph/graph.h"
#include "symbols/store.h"
#include "view/options.h"

enum exit_status {
	EXIT_WRITTEN = 0,
	EXIT_NO_RESULT = 1,
	EXIT_USAGE = 2,
	EXIT_OBJECTION = 3,
};

struct given_option {
	const struct option_spec *spec;
	const char *value; /* null if it has none */
};

struct settings {
	const struct command *command;
	VEC(struct given_option) given;
	string_vec arguments;
	const char *output, *format;
	struct view_options view; /* but for what the session compiles from the following */
	const char *trait_lists[TRAIT_COUNT];
	string_vec rules[RULE_KINDS];
	struct symbol_options symbols;
	const char *time;
	struct time_range time_range;
	/*
	 * As they were given, each after a space: the filters, and all about reading but --time.
	 * Like result_words, they end in a NUL unless they are empty.
	 */
	struct text filter_words, reading_words;
	const char *callers, *callees;
	double percent_limit; /* negative if it was not given */
	const char *step_pattern, *host_pattern, *function_pattern;
	u64 limit; /* UINT64_MAX if it was not given */
	string_vec source_folders;
	struct batch_options batch;
	struct text result_words; /* likewise, all options that bear on a batch's results */
	struct marks marks;
	struct graph_options graph;
	struct comparison_options comparison;
	string_vec side_inputs[SIDES], side_symbols[SIDES];
	double failing_regression; /* a percentage; negative if none fails */
	u64 jobs, spool_limit;
	double strict;         /* a percentage; negative without --strict */
	unsigned hidden_kinds; /* a set of enum hidden_kind */
	int order;             /* an enum rank_order; negative if it was not given */
	bool off_cpu, wall, perf_compat, no_join;
	bool no_idle, short_names, merge_tiers, collapse_recursion;
	bool as_tree, embeds_source, quiet, verbose, wants_help;
};

/* Sets of options. */
enum option_group {
	OPTIONS_OUTPUT = 1 << 0,
	OPTIONS_SYMBOLS = 1 << 1,
	OPTIONS_EVENT = 1 << 2,
	OPTIONS_SAMPLES = 1 << 3,
	OPTIONS_FRAMES = 1 << 4,
	OPTIONS_RUN = 1 << 5,
	OPTIONS_GRAPH = 1 << 6,
	OPTIONS_DIFF = 1 << 7,
	OPTIONS_CACHE = 1 << 8,
	OPTIONS_CHART = 1 << 9,
	OPTIONS_TOP = 1 << 10,
	OPTIONS_ANNOTATE = 1 << 11,
	OPTIONS_BATCH = 1 << 12,
	OPTIONS_PAGE = 1 << 13,
	OPTIONS_FLEET = 1 << 14,
	OPTIONS_RATIO = 1 << 15,
	OPTIONS_READING =
		OPTIONS_SYMBOLS | OPTIONS_EVENT | OPTIONS_SAMPLES | OPTIONS_FRAMES | OPTIONS_RUN,
};

struct session;

struct command {
	const char *name, *arguments, *summary;
	const char *formats; /* separated by '|', the default first */
	bool takes_many_formats;
	const char *examples;
	unsigned options;
	size_t fewest_arguments, most_arguments;
	size_t leading_words; /* arguments that name no file */
	enum exit_status (*run)(struct session *session);
};

extern const struct command command_svg, command_fold, command_diff, command_top, command_info,
	command_timeline, command_annotate, command_export, command_batch, command_pack,
	command_cache, command_fleet;
