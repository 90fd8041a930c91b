/* The one table of options, from which both the parser and the help are made. */
#pragma once

#include "cli/format_choice.h"

enum option_type {
	OPTION_FLAG,     /* sets a bool */
	OPTION_FLAG_OFF, /* clears one */
	OPTION_STRING,
	OPTION_LIST,   /* adds to a string_vec */
	OPTION_CHOICE, /* sets an enum to the place of the value among those in `argument` */
	OPTION_COUNT,  /* a u64 from `least` to `most`, perhaps with K, M or G */
	OPTION_NUMBER, /* a double from `least` to `most` */
	OPTION_CUSTOM,
};

struct option_spec {
	const char *name;
	char letter;
	unsigned groups;
	const char *argument; /* null for none; in brackets if it may be left out */
	const char *help;
	enum option_type type;
	size_t offset; /* in the settings */
	double least, most;
	bool (*parse)(struct settings *settings, const char *value);
};

/* Ends with a null name. */
extern const struct option_spec option_specs[];

struct settings default_settings(const struct command *command);
/* `words` are those after the command's name. */
bool parse_options(struct settings *settings, char **words, size_t count, struct error *error);
/* The first word that is neither an option nor its value, or null. */
const char *first_argument(char **words, size_t count);
void settings_release(struct settings *settings);
/* Whether another command needs the option to see the same stacks. --time is not counted. */
bool bears_on_reading(const struct option_spec *spec);
/* A finite number that is not negative, with nothing after it but perhaps '%'. */
bool parse_number(const char *text, double *number);
/* The place of the word in "a|b|c", or -1. */
int choice_index(const char *choices, struct bytes word);
