#include "cli/fixed_options.h"

#include "base/lines.h"
#include "cli/options.h"

static const char *const fixed_options[] = {"--perf-compat", "--no-join"};

static bool is_chosen(const struct settings *settings, struct bytes option)
{
	vec_each(given, &settings->given)
		if (bytes_equal(bytes_of(given->spec->name), bytes_from(option, strlen("--"))))
			return true;
	return false;
}

static bool lists(struct bytes words, const char *option)
{
	while (words.size)
		if (bytes_equal(take_until(&words, ' '), bytes_of(option)))
			return true;
	return false;
}

void add_fixed_options(const struct settings *settings, struct text *words)
{
	for (size_t i = 0; i < COUNT_OF(fixed_options); i++)
		if (is_chosen(settings, bytes_of(fixed_options[i])))
			text_format(words, "%s%s", words->count ? " " : "", fixed_options[i]);
}

bool check_fixed_options(const struct settings *settings, const struct source *source,
                         struct error *error)
{
	if (!source->storage.file)
		return true;
	struct bytes stored = bytes_of(source->storage.reading ? source->storage.reading : "");

	for (size_t i = 0; i < COUNT_OF(fixed_options); i++)
		if (is_chosen(settings, bytes_of(fixed_options[i])) &&
		    !lists(stored, fixed_options[i]))
			return FAIL(error,
			            "was stored without %s, which changes how a capture is read; "
			            "leave it out, or export the capture again with it",
			            fixed_options[i]);
	/* These may include one that only a later version has. */
	while (stored.size) {
		struct bytes option = take_until(&stored, ' ');

		if (!is_chosen(settings, option))
			return FAIL(
				error,
				"was stored with %.*s, which changes how a capture is read; give "
				"it here too, or export the capture again without it",
				(int)option.size, option.data);
	}
	return true;
}
