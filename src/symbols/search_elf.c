/* Gathers the ELF files of one build: the binary, its debug file and dwz's supplement. */
#include <libdeflate.h>

#include "base/new_file.h"
#include "symbols/search.h"

static int worth_for_names(const struct symbol_file *file)
{
	return file ? 2 * file->elf.has_symtab + file->elf.has_dwarf : 0;
}

static void give_roles(struct candidate *candidate, struct symbol_file *file)
{
	if (file->elf.has_code && !candidate->code)
		candidate->code = file;
	if (worth_for_names(file) > worth_for_names(candidate->debug))
		candidate->debug = file;
}

static bool lacks_debug_file(const struct candidate *candidate)
{
	return worth_for_names(candidate->debug) < 3;
}

static bool is_build(const struct search *search, struct symbol_file *file,
                     const struct build_id *id)
{
	if (!search_open(search, file, KIND_ELF))
		return false;
	if (build_id_matches(&file->elf.id, id))
		return true;
	binding_reject(search->binding, file->location, "another build (%s)",
	               file->elf.id.size ? build_id_text(&file->elf.id).hex : "it has no build id");
	return false;
}

static void offer(const struct search *search, struct candidate *candidate,
                  struct symbol_file *file, const struct build_id *id)
{
	if ((!candidate->code || lacks_debug_file(candidate)) && is_build(search, file, id))
		give_roles(candidate, file);
}

static struct symbol_file *installed_debug_file(const struct search *search,
                                                const struct build_id *id)
{
	struct build_id_text text = build_id_text(id);

	return search_in_root(search, search_root(search), DEBUG_ROOT "/.build-id/%.2s/%s.debug",
	                      text.hex, text.hex + 2);
}

static struct symbol_file *download(const struct search *search, const struct build_id *id,
                                    bool debug_file)
{
	struct error why = {""};
	struct symbol_file *file =
		symbol_store_download(search->scope->store, id, debug_file, &why);

	if (why.message[0])
		notes_add(&search->binding->trace, "debuginfod (%s): %s",
		          debug_file ? "debug file" : "executable", why.message);
	return file;
}

static void find_linked_files(const struct search *search, const struct symbol_file *code,
                              const char *name, file_vec *files)
{
	SCOPED(memory) char *recorded = parent_folder(search->binding->module->path);
	struct bytes listed_name = bytes_of(name);
	const char *root = search_root(search);

	if (bytes_end_with(listed_name, ".debug"))
		listed_name.size -= strlen(".debug");
	search_named(search, listed_name, (struct bytes){0}, KIND_ELF, files);
	vec_push(files, search_near(search, code, "%s", name));
	vec_push(files, search_near(search, code, ".debug/%s", name));
	if (*recorded != '/')
		return;
	vec_push(files, search_in_root(search, root, "%s/%s", recorded, name));
	vec_push(files, search_in_root(search, root, "%s/.debug/%s", recorded, name));
	vec_push(files, search_in_root(search, root, DEBUG_ROOT "%s/%s", recorded, name));
}

/* .gnu_debuglink holds a file's name and checksum, for a binary that may have no build id. */
static void follow_debug_link(const struct search *search, struct candidate *candidate)
{
	const struct elf_file *elf = &candidate->code->elf;
	u32 checksum = 0;
	struct bytes name = elf_debug_link(elf, &checksum);
	SCOPED(vec) file_vec files = {0};

	if (!name.size)
		return;
	find_linked_files(search, candidate->code, (const char *)name.data, &files);
	vec_each(entry, &files) {
		struct symbol_file *file = *entry;

		if (!lacks_debug_file(candidate) || file == candidate->code ||
		    !search_open(search, file, KIND_ELF))
			continue;
		if (elf->id.size
		            ? build_id_matches(&elf->id, &file->elf.id)
		            : libdeflate_crc32(0, file->bytes.data, file->bytes.size) == checksum)
			give_roles(candidate, file);
		else
			notes_add(&search->binding->trace, "%s: the debug file of another build",
			          file->location);
	}
}

static void find_supplement(const struct search *search, struct candidate *candidate)
{
	const struct section *link = elf_section(&candidate->debug->elf, ".gnu_debugaltlink");
	struct cursor cursor = cursor_over(link ? link->bytes : (struct bytes){0}, false);
	const char *path = (const char *)cursor_string(&cursor).data;
	struct build_id id = build_id_of(cursor_take(&cursor, cursor.left));
	SCOPED(vec) file_vec files = {0};

	if (!id.size || !path)
		return;
	search_by_id(search, &id, KIND_ELF, &files);
	vec_push(&files, installed_debug_file(search, &id));
	if (*path == '/')
		vec_push(&files, search_in_root(search, search_root(search), "%s", path));
	else
		vec_push(&files, search_near(search, candidate->debug, "%s", path));
	for (size_t i = 0; i <= files.count && !candidate->supplement; i++) {
		struct symbol_file *file =
			i < files.count ? files.items[i] : download(search, &id, true);

		if (search_open(search, file, KIND_ELF) && build_id_matches(&file->elf.id, &id))
			candidate->supplement = file;
	}
}

static void gather(const struct search *search, const struct build_id *id, const file_vec *known,
                   struct candidate *candidate)
{
	SCOPED(vec) file_vec files = {0};
	bool wants_code = search->binding->module->kind != MODULE_KERNEL;

	search_by_id(search, id, KIND_ELF, &files);
	vec_each(file, &files)
		offer(search, candidate, *file, id);
	vec_each(file, known)
		if (!candidate->code || !(*file)->filed_under.size)
			offer(search, candidate, *file, id);
	if (id->size && lacks_debug_file(candidate))
		offer(search, candidate, installed_debug_file(search, id), id);
	if (candidate->code && lacks_debug_file(candidate))
		follow_debug_link(search, candidate);
	if (id->size && lacks_debug_file(candidate))
		offer(search, candidate, download(search, id, true), id);
	if (id->size && !candidate->code && wants_code)
		offer(search, candidate, download(search, id, false), id);
	if (candidate->debug)
		find_supplement(search, candidate);
}

bool search_gather_build(const struct search *search, const struct build_id *id,
                         const file_vec *known, struct candidate *candidate)
{
	*candidate = (struct candidate){.provenance = FOUND_BY_ID};
	gather(search, id, known, candidate);
	return candidate_elf(candidate);
}

bool search_complete(const struct search *search, struct symbol_file *file,
                     enum provenance provenance, struct candidate *candidate)
{
	*candidate = (struct candidate){.provenance = provenance};
	if (!search_open(search, file, KIND_ELF))
		return false;
	give_roles(candidate, file);
	gather(search, &file->elf.id, &(file_vec){0}, candidate);
	return candidate_elf(candidate);
}
