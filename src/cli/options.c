#include "cli/options.h"

#include <getopt.h>
#include <math.h>

#include "base/limits.h"
#include "cli/missing_symbols.h"

#define FIRST_LONG_VALUE 256
#define PLAIN_ARGUMENT 1
#define USUAL_ROW_HEIGHT 17
#define USUAL_FONT_SIZE 12

struct settings default_settings(const struct command *command)
{
	return (struct settings){
		.command = command,
		.symbols = {.use_host = true, .spool_limit_name = "--max-spool"},
		.spool_limit = LIMIT_DEFAULT_SPOOL,
		.strict = -1,
		.batch = {.shard = 1, .shards = 1, .timeout = 3600},
		.limit = UINT64_MAX,
		.order = -1,
		.percent_limit = -1,
		.graph = {.advice = {"--off-cpu", summarize_fix},
	                  .width = 1200,
	                  .min_width = {0.5}},
		.comparison = {.min_change = 1, .min_change_name = "--min-change"},
		.failing_regression = -1,
	};
}

void settings_release(struct settings *settings)
{
	vec_free(&settings->given);
	vec_free(&settings->arguments);
	for (int side = 0; side < SIDES; side++)
		vec_free(&settings->side_inputs[side]);
	text_release(&settings->filter_words);
	text_release(&settings->result_words);
	text_release(&settings->reading_words);
	for (const struct option_spec *spec = option_specs; spec->name; spec++)
		if (spec->type == OPTION_LIST)
			vec_free((string_vec *)(void *)((char *)settings + spec->offset));
}

bool parse_number(const char *text, double *number)
{
	char *end;

	*number = strtod(text, &end);
	return end != text && (!*end || same_string(end, "%")) && isfinite(*number) && *number >= 0;
}

int choice_index(const char *choices, struct bytes word)
{
	struct bytes rest = bytes_of(choices);

	for (int index = 0; rest.size; index++)
		if (bytes_equal(take_until(&rest, '|'), word))
			return index;
	return -1;
}

static bool parse_count(const char *text, u64 *count)
{
	static const char suffixes[] = "KMGT";
	struct bytes rest = bytes_of(text);

	if (!take_decimal(&rest, count))
		return false;
	const char *suffix = rest.size == 1 ? strchr(suffixes, rest.data[0] & ~0x20) : NULL;

	return !rest.size ||
	       (suffix && *suffix &&
	        !__builtin_mul_overflow(*count, BIT(10 * (suffix - suffixes + 1)), count));
}

static bool store(struct settings *settings, const struct option_spec *spec, const char *value)
{
	void *field = (char *)settings + spec->offset;

	switch (spec->type) {
	case OPTION_FLAG:
	case OPTION_FLAG_OFF:
		*(bool *)field = spec->type == OPTION_FLAG;
		return true;
	case OPTION_STRING:
		*(const char **)field = value;
		return true;
	case OPTION_LIST:
		vec_push((string_vec *)field, value);
		return true;
	case OPTION_CHOICE:
		*(int *)field = choice_index(spec->argument, bytes_of(value));
		return *(int *)field >= 0;
	case OPTION_COUNT:
		return parse_count(value, field) && (double)*(u64 *)field >= spec->least &&
		       (double)*(u64 *)field <= spec->most;
	case OPTION_NUMBER:
		return parse_number(value, field) && *(double *)field >= spec->least &&
		       *(double *)field <= spec->most;
	default:
		return spec->parse(settings, value);
	}
}

static bool refuse_value(const struct option_spec *spec, const char *value, struct error *error)
{
	if (spec->type == OPTION_COUNT || spec->type == OPTION_NUMBER)
		return FAIL(error, "--%s takes a number from %g to %g, not '%s'", spec->name,
		            spec->least, spec->most, value);
	return FAIL(error, "--%s takes %s, not '%s'", spec->name, spec->argument, value);
}

typedef VEC(struct option) getopt_vec;

static int argument_rule(const struct option_spec *spec)
{
	if (!spec->argument)
		return no_argument;
	return *spec->argument == '[' ? optional_argument : required_argument;
}

static void describe_for_getopt(getopt_vec *longs, struct text *letters)
{
	/* Arguments come back in order, and a missing value is told from an unknown option. */
	text_add(letters, "-:");
	for (const struct option_spec *spec = option_specs; spec->name; spec++) {
		vec_push(longs, (struct option){spec->name, argument_rule(spec), NULL,
		                                FIRST_LONG_VALUE + (int)(spec - option_specs)});
		if (spec->letter)
			text_format(letters, "%c%s", spec->letter, spec->argument ? ":" : "");
	}
	vec_push(longs, (struct option){0});
}

static const struct option_spec *spec_for(int value)
{
	for (const struct option_spec *spec = option_specs; spec->name; spec++)
		if (value == spec->letter || value == FIRST_LONG_VALUE + (spec - option_specs))
			return spec;
	return NULL;
}

static void repeat_option(struct text *words, const struct option_spec *spec, const char *value)
{
	text_format(words, " --%s%s", spec->name, value ? " " : "");
	if (value)
		text_add_shell_word(words, value);
	text_string(words);
}

bool bears_on_reading(const struct option_spec *spec)
{
	if (choice_index("time|kernel|jit|all", bytes_of(spec->name)) >= 0)
		return false;
	return spec->groups & OPTIONS_READING & ~(unsigned)OPTIONS_RUN ||
	       same_string(spec->name, "perf-compat") || same_string(spec->name, "no-join");
}

static bool take_option(struct settings *settings, int value, const char *word, struct error *error)
{
	const struct option_spec *spec = spec_for(value);

	if (value == ':')
		return FAIL(error, "%s needs a value", word);
	if (!spec && optopt > 0 && optopt < FIRST_LONG_VALUE)
		return FAIL(error, "unknown option -%c", optopt);
	if (!spec)
		return FAIL(error, optopt ? "%s takes no value" : "unknown option %s", word);
	if (!(spec->groups & settings->command->options))
		return FAIL(error, "--%s does not apply to %s", spec->name,
		            settings->command->name);
	vec_push(&settings->given, (struct given_option){spec, optarg});
	if (spec->groups & OPTIONS_SAMPLES || same_string(spec->name, "where") ||
	    starts_with(spec->name, "hide"))
		repeat_option(&settings->filter_words, spec, optarg);
	if (bears_on_reading(spec))
		repeat_option(&settings->reading_words, spec, optarg);
	if (!(spec->groups & (OPTIONS_BATCH | OPTIONS_RUN)) ||
	    choice_index("perf-compat|no-join|strict", bytes_of(spec->name)) >= 0)
		repeat_option(&settings->result_words, spec, optarg);
	return store(settings, spec, optarg) || refuse_value(spec, optarg, error);
}

static bool check_format(const struct command *command, struct bytes format, struct error *error)
{
	return choice_index(command->formats, format) >= 0 ||
	       FAIL(error, "%s writes %s, not '%.*s'", command->name, command->formats,
	            (int)format.size, format.data);
}

static bool check_formats(const struct command *command, struct bytes list, struct error *error)
{
	if (!command->takes_many_formats)
		return check_format(command, list, error);
	do {
		if (!check_format(command, take_until(&list, ','), error))
			return false;
	} while (list.size);
	return true;
}

/* The stacks of the two events must be alike, or there would be nothing to divide. */
static bool check_ratio(const struct settings *settings, struct error *error)
{
	if (!settings->view.query.other_events.count)
		return true;
	if (settings->view.root == ROOT_EVENT)
		return FAIL(error, "--with and --root event exclude each other");
	vec_each(option, &settings->given)
		if (choice_index("off-cpu|wall|wakers|latency|field|flamechart|tree",
		                 bytes_of(option->spec->name)) >= 0)
			return FAIL(error, "--with and --%s exclude each other",
			            option->spec->name);
	return true;
}

static bool check_weighing(const struct settings *settings, struct error *error)
{
	const struct query *query = &settings->view.query;
	bool shows_waits = settings->off_cpu || settings->wall || query->by_waker;

	if (shows_waits && query->weight_field)
		return FAIL(error, "--off-cpu, --wall and --wakers weigh by time, not by a field");
	if (query->weighs_latency && shows_waits)
		return FAIL(error, "--latency divides the time on a CPU, and so excludes "
		                   "--off-cpu, --wall and --wakers");
	if (query->weighs_latency && (query->weighs_samples || query->weight_field))
		return FAIL(
			error,
			"--latency divides each sample's period, and so excludes another --weight");
	return true;
}

static bool check(const struct settings *settings, struct error *error)
{
	const struct command *command = settings->command;

	if (settings->wants_help)
		return true;
	if (settings->side_inputs[BEFORE].count || settings->side_inputs[AFTER].count) {
		if (settings->arguments.count || !settings->side_inputs[BEFORE].count ||
		    !settings->side_inputs[AFTER].count)
			return FAIL(error,
			            "--before and --after go together, in place of BEFORE and "
			            "AFTER; repeat them for each run, or name a folder");
	} else if (settings->arguments.count < command->fewest_arguments ||
	           settings->arguments.count > command->most_arguments) {
		return FAIL(error, "usage: coldflame %s %s", command->name, command->arguments);
	}
	if (settings->callers && settings->callees)
		return FAIL(error, "--callers and --callees exclude each other");
	if (!check_ratio(settings, error) || !check_weighing(settings, error))
		return false;
	return !settings->format || check_formats(command, bytes_of(settings->format), error);
}

/* Whichever of the two was not given, and is still 0, makes room for the other. */
static void fit_rows_and_font(struct graph_options *graph)
{
	if (graph->row_height == 0)
		graph->row_height = MAX(USUAL_ROW_HEIGHT, ceil(graph->font_size * USUAL_ROW_HEIGHT /
		                                               USUAL_FONT_SIZE));
	/* Letters with their descenders take a fifth more than the font's size. */
	if (graph->font_size == 0)
		graph->font_size =
			MIN(USUAL_FONT_SIZE, MAX(floor((graph->row_height - 1) / 1.2), 1));
}

bool parse_options(struct settings *settings, char **words, size_t count, struct error *error)
{
	SCOPED(vec) getopt_vec longs = {0};
	SCOPED(text) struct text letters = {0};
	/* getopt skips the first word, which is the command's name or the program's. */
	char **vector = words - 1;

	describe_for_getopt(&longs, &letters);
	optind = opterr = 0;
	for (int value; (value = getopt_long((int)count + 1, vector, text_string(&letters),
	                                     longs.items, NULL)) != -1;) {
		if (value == PLAIN_ARGUMENT)
			vec_push(&settings->arguments, optarg);
		else if (!take_option(settings, value, vector[optind - 1], error))
			return false;
	}
	for (size_t i = (size_t)optind; i <= count; i++)
		vec_push(&settings->arguments, vector[i]);
	if (!check(settings, error))
		return false;
	fit_rows_and_font(&settings->graph);
	/* The last of each stands for its side, as in the name of the output. */
	for (int side = 0; side < SIDES; side++)
		if (settings->side_inputs[side].count)
			vec_push(&settings->arguments, vec_last(&settings->side_inputs[side]));
	if (!settings->arguments.count && settings->command != &command_batch)
		vec_push(&settings->arguments, "perf.data");
	return true;
}

const char *first_argument(char **words, size_t count)
{
	SCOPED(vec) getopt_vec longs = {0};
	SCOPED(text) struct text letters = {0};

	describe_for_getopt(&longs, &letters);
	optind = opterr = 0;
	for (int value; (value = getopt_long((int)count + 1, words - 1, text_string(&letters),
	                                     longs.items, NULL)) != -1;)
		if (value == PLAIN_ARGUMENT)
			return optarg;
	return NULL;
}
