#include "symbols/source_files.h"

#include "base/lines.h"
#include "base/new_file.h"
#include "symbols/cache.h"
#include "symbols/confine.h"
#include "symbols/host.h"
#include "symbols/search.h"

static bool lies_in(const char *folder, const struct symbol_file *file)
{
	return folder && path_below(folder, file->location);
}

static bool was_given(const struct symbol_options *options, const struct symbol_file *file)
{
	vec_each(path, &options->paths) {
		const char *equals = strchr(*path, '=');

		if (starts_with(file->location, *path) ||
		    (equals && starts_with(file->location, equals + 1)))
			return true;
	}
	return same_string(options->vmlinux, file->location);
}

struct source_access source_access_for(const struct symbol_options *options,
                                       const struct capture *capture, const struct binding *binding)
{
	const struct symbol_file *file = binding->chosen->debug;
	const struct source_access none = {0};

	if (!file || !file->on_disk)
		return none;
	if (options->symfs)
		return lies_in(options->symfs, file) ? (struct source_access){options->symfs, false}
		                                     : none;
	if (!options->use_host || file->filed_under.size ||
	    strstr(file->location, "/" CACHE_NO_ID_PREFIX))
		return none;
	/* The user chose it, but may not have built it. */
	if (was_given(options, file))
		return (struct source_access){"", true};
	/* perf archive has its user unpack other machines' files into the cache. */
	if (strstr(file->location, "/.debug/") && lies_in(getenv("HOME"), file))
		return (struct source_access){"", !host_made_capture(capture)};
	SCOPED(memory) char *folder = parent_folder(binding->module->path);

	return lies_in(folder, file) || lies_in(DEBUG_ROOT, file)
	               ? (struct source_access){"", false}
	               : none;
}

static bool is_source_code(const char *path)
{
	static const char *const suffixes[] = {
		".c",     ".h",   ".cc", ".hh",  ".cpp", ".hpp", ".cxx", ".hxx", ".tcc",
		".inl",   ".ipp", ".cu", ".s",   ".asm", ".rs",  ".go",  ".zig", ".d",
		".swift", ".ml",  ".hs", ".adb", ".ads", ".f",   ".f90", ".f95", ".f03",
		".f08",   ".m",   ".mm", ".pyx", ".y",   ".l"};
	const char *suffix = strrchr(path_base(path), '.');

	for (size_t i = 0; suffix && i < COUNT_OF(suffixes); i++)
		if (strcasecmp(suffix, suffixes[i]) == 0)
			return true;
	return false;
}

static bool open_in(const char *root, const char *path, struct source_file *file)
{
	char *confined = confine_path(root, path, NULL);
	struct error ignored;

	if (!confined || !blob_open(confined, &file->blob, &ignored)) {
		free(confined);
		return false;
	}
	file->location = confined;
	file->unread = file->blob.bytes;
	return true;
}

/* In each folder, ever shorter ends of the recorded path are tried. */
static bool open_source(const struct source_files *sources, const char *path,
                        struct source_file *file)
{
	if (!*path)
		return false;
	vec_each(folder, sources->folders)
		for (const char *end = path; end; end = strchr(end + 1, '/'))
			if (!strstr(end, "../") && open_in(**folder ? *folder : "/", end, file))
				return true;
	return sources->access.root &&
	       (!sources->access.only_source_code || is_source_code(path)) &&
	       open_in(sources->access.root, path, file);
}

struct bytes source_files_line(struct source_files *sources, const char *path, u32 line)
{
	u32 number = intern(&sources->paths, bytes_of(path));

	if (number == sources->files.count) {
		struct source_file added = {0};

		sources->found_count += open_source(sources, path, &added);
		vec_push(&sources->files, added);
	}
	struct source_file *file = &sources->files.items[number];

	while (file->lines.count < line && file->unread.size)
		vec_push(&file->lines, take_line(&file->unread));
	return line && line <= file->lines.count ? file->lines.items[line - 1] : (struct bytes){0};
}

void source_files_release(struct source_files *sources)
{
	vec_each(file, &sources->files) {
		free(file->location);
		blob_release(&file->blob);
		vec_free(&file->lines);
	}
	vec_free(&sources->files);
	interner_release(&sources->paths);
}
