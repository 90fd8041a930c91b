#include "cli/format_choice.h"

#include "base/lines.h"
#include "cli/options.h"

struct suffix {
	const char *text;
	const char *formats; /* those that suit it, separated by '|' */
	bool may_hold_capture;
};

/* The first that fits counts. */
static const struct suffix suffixes[] = {
	{".svg", "svg"},
	{".html", "html"},
	{".htm", "html"},
	{".json", "json|speedscope|cpuprofile"},
	{".cpuprofile", "cpuprofile"},
	{".csv", "csv"},
	{".txt", "text|folded|script"},
	{".text", "text|folded|script"},
	{".folded", "folded"},
	{".script", "script"},
	{".perf", "script", .may_hold_capture = true},
	{".cfp", "cfp"},
	{".pprof", "pprof"},
	{".pb.gz", "pprof"},
	{".png", ""},
	{".jpg", ""},
	{".pdf", ""},
	{".svgz", ""},
	{".cfp.gz", ""},
	{".svg.gz", ""},
	{".html.gz", ""},
	{".json.gz", ""},
	{".folded.gz", ""},
	{".txt.gz", ""},
	{".tar.gz", "", .may_hold_capture = true},
	{".gz", "pprof", .may_hold_capture = true},
	{".zst", "pack", .may_hold_capture = true},
	{".tar", "", .may_hold_capture = true},
	{".tgz", "", .may_hold_capture = true},
	{".xz", "", .may_hold_capture = true},
	{".bz2", "", .may_hold_capture = true},
	{".zip", "", .may_hold_capture = true},
};

static const struct suffix *find_suffix(const char *path)
{
	for (size_t i = 0; path && i < COUNT_OF(suffixes); i++)
		if (ends_with(path, suffixes[i].text))
			return &suffixes[i];
	return NULL;
}

struct bytes chosen_format(const struct settings *settings)
{
	const struct suffix *suffix = find_suffix(settings->output);
	struct bytes formats = bytes_of(settings->command->formats);

	if (settings->format)
		return bytes_of(settings->format);
	for (struct bytes rest = bytes_of(suffix ? suffix->formats : ""); rest.size;) {
		struct bytes format = take_until(&rest, '|');

		if (choice_index(settings->command->formats, format) >= 0)
			return format;
	}
	return take_until(&formats, '|');
}

const char *merge_format(const char *path)
{
	static const char *const formats[] = {"svg", "html", "folded", "cfp"};
	const char *dot = strrchr(path, '.');

	for (size_t i = 0; dot && i < COUNT_OF(formats); i++)
		if (same_string(dot + 1, formats[i]))
			return formats[i];
	return "pprof";
}

const char *misleading_suffix(const char *path, struct bytes format)
{
	const struct suffix *suffix = find_suffix(path);

	return suffix && choice_index(suffix->formats, format) < 0 ? suffix->text : NULL;
}

bool is_named_like_result(const char *path)
{
	const struct suffix *suffix = find_suffix(path);

	return suffix && !suffix->may_hold_capture;
}
