#include "cli/page_source.h"

#include "base/lines.h"
#include "cli/output.h"

#define LONGEST_LINE 300

/* If several binaries have the name, the least trusted decides. */
static struct source_access access_of_module(const struct collector *collector, const char *module)
{
	struct source_access access = {0};

	vec_each(profile, &collector->profiles) {
		vec_each(mapping, &(*profile)->source.mappings) {
			if (!same_string(mapping->name, module))
				continue;
			if (!mapping->source_root)
				return (struct source_access){0};
			access.root = mapping->source_root;
			access.only_source_code |= mapping->only_source_code;
		}
	}
	return access;
}

static struct bytes find_line(struct source_text *text, const char *module, const char *file,
                              u32 line)
{
	struct page_source *source = (struct page_source *)text;
	u32 number = intern(&source->modules, bytes_of(module));

	if (number == source->files.count)
		vec_push(&source->files,
		         (struct source_files){&source->settings->source_folders,
		                               access_of_module(source->collector, module)});
	struct bytes found = source_files_line(&source->files.items[number], file, line);

	source->line.count = 0;
	text_add_bytes(&source->line, trim(bytes_slice(found, 0, LONGEST_LINE)));
	text_replace(&source->line, 0, '\t', ' ');
	return text_bytes(&source->line);
}

struct page_source page_source_start(const struct settings *settings,
                                     const struct collector *collector)
{
	return (struct page_source){{find_line}, settings, collector};
}

void page_source_conclude(const struct page_source *source, struct session *session,
                          struct notes *warnings)
{
	size_t found = 0;

	vec_each(files, &source->files) {
		found += files->found_count;
		vec_each(file, &files->files)
			if (file->location)
				output_protect(session, file->location);
	}
	if (!source->files.count)
		notes_add(warnings,
		          "--source has no effect: no frame of the page has a source line");
	else if (!found)
		notes_add(warnings,
		          "--source found no source file; give its folder to --source-dir");
}

void page_source_release(struct page_source *source)
{
	vec_each(files, &source->files)
		source_files_release(files);
	vec_free(&source->files);
	interner_release(&source->modules);
	text_release(&source->line);
}
