#include "cli/options.h"

#define DEFAULT_STRICT_PERCENT 5

#define AT(kind, field) .type = OPTION_##kind, .offset = offsetof(struct settings, field)
#define BY(function) .type = OPTION_CUSTOM, .parse = function

static bool parse_json(struct settings *settings, const char *value)
{
	(void)value;
	settings->format = "json";
	return true;
}

static bool parse_weight(struct settings *settings, const char *value)
{
	settings->profile.weigh_samples = same_string(value, "samples");
	return settings->profile.weigh_samples || same_string(value, "period");
}

static bool parse_all(struct settings *settings, const char *value)
{
	(void)value;
	settings->marks = (struct marks){true, true, true};
	return true;
}

static bool parse_strict(struct settings *settings, const char *value)
{
	settings->strict = DEFAULT_STRICT_PERCENT;
	return !value || (parse_number(value, &settings->strict) && settings->strict <= 100);
}

/* clang-format off */
const struct option_spec option_specs[] = {
	{"output", 'o', OPTIONS_OUTPUT, "FILE", "write to FILE instead of standard output", AT(STRING, output)},
	{"format", 0, OPTIONS_OUTPUT, "FORMAT", "what to write", AT(STRING, format)},
	{"json", 0, OPTIONS_OUTPUT, NULL, "short for --format json", BY(parse_json)},

	{"symbols", 's', OPTIONS_SYMBOLS, "PATH", "a cache, folder, archive or file of symbols, or MODULE=FILE; repeatable", AT(LIST, symbols.paths)},
	{"buildid-dir", 0, OPTIONS_SYMBOLS | OPTIONS_CACHE, "DIR", "the build-id cache to use instead of ~/.debug", AT(STRING, symbols.buildid_dir)},
	{"symfs", 0, OPTIONS_SYMBOLS, "DIR", "look for recorded paths under DIR, and trust what is there", AT(STRING, symbols.symfs)},
	{"kallsyms", 0, OPTIONS_SYMBOLS, "FILE", "a copy of the recording machine's /proc/kallsyms", AT(STRING, symbols.kallsyms)},
	{"vmlinux", 0, OPTIONS_SYMBOLS, "FILE", "the recorded kernel's image", AT(STRING, symbols.vmlinux)},
	{"debuginfod", 0, OPTIONS_SYMBOLS, NULL, "ask the servers in DEBUGINFOD_URLS for missing files", AT(FLAG, symbols.use_debuginfod)},
	{"no-host-symbols", 0, OPTIONS_SYMBOLS, NULL, "use only what the options name and what lies beside the capture", AT(FLAG_OFF, symbols.use_host)},

	{"event", 'e', OPTIONS_EVENT, "NAME", "the event to show (default: the first with samples)", AT(STRING, profile.event)},
	{"weight", 0, OPTIONS_EVENT, "period|samples", "what a sample weighs (default: period)", BY(parse_weight)},

	{"by", 0, OPTIONS_FRAMES, "function|module|line|address", "what a frame is", AT(CHOICE, profile.detail)},
	{"no-inline", 0, OPTIONS_FRAMES, NULL, "leave out inlined frames", AT(FLAG, profile.no_inline)},
	{"full-names", 0, OPTIONS_FRAMES, NULL, "keep return types, parameters and Rust hashes", AT(FLAG, profile.full_names)},
	{"pid", 0, OPTIONS_FRAMES, NULL, "add the process id to the root frame", AT(FLAG, profile.with_pid)},
	{"tid", 0, OPTIONS_FRAMES, NULL, "add the process and thread ids to the root frame", AT(FLAG, profile.with_tid)},
	{"kernel", 0, OPTIONS_FRAMES, NULL, "in folded text, mark kernel frames with _[k]", AT(FLAG, marks.kernel)},
	{"jit", 0, OPTIONS_FRAMES, NULL, "in folded text, mark JIT frames with _[j]", AT(FLAG, marks.jit)},
	{"all", 0, OPTIONS_FRAMES, NULL, "both of those, and mark inlined frames with _[i]", BY(parse_all)},
	{"addrs", 0, OPTIONS_FRAMES, NULL, "add the address to frames that have no name", AT(FLAG, profile.with_addresses)},

	{"jobs", 'j', OPTIONS_RUN, "N", "threads to use (default: the usable cores)", AT(COUNT, jobs), 1, 1024},
	{"strict", 0, OPTIONS_RUN, "[=PERCENT]", "exit 3 if the file was recovered, or over 5% is unresolved, cut or lost", BY(parse_strict)},
	{"perf-compat", 0, OPTIONS_RUN, NULL, "give the frames of perf script --no-inline", AT(FLAG, profile.like_perf)},
	{"max-spool", 0, OPTIONS_RUN, "BYTES", "the largest temporary copy of an input (default: 256G)", AT(COUNT, spool_limit), 1, 0x1p62},
	{"quiet", 'q', OPTIONS_RUN | OPTIONS_CACHE, NULL, "print no warnings or progress", AT(FLAG, quiet)},
	{"verbose", 'v', OPTIONS_RUN, NULL, "list every symbol file tried, and why it was turned down", AT(FLAG, verbose)},
	{"help", 'h', OPTIONS_RUN | OPTIONS_CACHE, NULL, "show this help", AT(FLAG, wants_help)},
	{0},
};
/* clang-format on */
