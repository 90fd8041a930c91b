/* The searches for what runs in a process: binaries, the vdso and generated code. */
#include "symbols/evidence.h"
#include "symbols/host.h"
#include "symbols/search.h"
#include "symbols/store_log.h"

static void add_if_it_fits(const struct search *search, struct candidate candidate)
{
	struct error why;

	if (evidence_fits_mapping(search->scope->capture, search->binding->module,
	                          candidate_elf(&candidate), &why))
		search_add(search, candidate);
	else
		binding_reject(search->binding, candidate_location(&candidate), "%s", why.message);
}

static void add_each(const struct search *search, file_vec *files, enum provenance provenance)
{
	struct candidate candidate;

	vec_each(file, files)
		if (search_complete(search, *file, provenance, &candidate))
			add_if_it_fits(search, candidate);
	files->count = 0;
}

static void add_at_root(const struct search *search, const char *root, const char *path,
                        file_vec *files)
{
	struct symbol_file *file = *path == '/' ? search_in_root(search, root, "%s", path) : NULL;

	if (file)
		vec_push(files, file);
}

/* Files at the module's path or with its name are looked at too, so that a mismatch is noticed. */
static bool find_by_id(const struct search *search, const struct build_id *id, const char *path,
                       struct candidate *candidate)
{
	SCOPED(vec) file_vec files = {0};

	search_pinned(search, NULL, KIND_ELF, &files);
	search_named(search, bytes_of(path_base(path)), (struct bytes){0}, KIND_ELF, &files);
	add_at_root(search, search_root(search), path, &files);
	return search_gather_build(search, id, &files, candidate);
}

static void find_without_id(const struct search *search, const char *path)
{
	const struct symbol_options *options = search->scope->store->options;
	struct bytes name = bytes_of(path_base(path));
	SCOPED(vec) file_vec files = {0};
	struct error why;

	search_pinned(search, NULL, KIND_ELF, &files);
	if (files.count) {
		add_each(search, &files, FOUND_BY_PIN);
		return;
	}
	if (options->use_host && !options->symfs && *path == '/') {
		symbol_store_depend(search->scope->store, path);
		if (host_file_is_recorded(search->scope->capture, search->binding->module, path,
		                          &why))
			add_at_root(search, "", path, &files);
		else
			notes_add(&search->binding->trace, "%s: %s", path, why.message);
		add_each(search, &files, FOUND_BY_INODE);
	}
	add_at_root(search, options->symfs, path, &files);
	search_named(search, name, bytes_of(path), KIND_ELF, &files);
	/* perf files a binary that was already deleted under the kernel's name for it. */
	if (!same_string(path, search->binding->module->path))
		search_named(search, bytes_of(path_base(search->binding->module->path)),
		             (struct bytes){0}, KIND_ELF, &files);
	add_each(search, &files, FOUND_BY_PATH);
	search_named(search, name, (struct bytes){0}, KIND_ELF, &files);
	add_each(search, &files, FOUND_BY_NAME);
}

void search_binary(const struct search *search)
{
	const struct module *module = search->binding->module;
	const struct capture *capture = search->scope->capture;
	SCOPED(memory) char *path = string_copy(module_file_path(module));
	struct candidate candidate;

	if (module->id.size) {
		if (find_by_id(search, &module->id, path, &candidate))
			search_add(search, candidate);
		return;
	}
	/* Several binaries had this path, as in two containers, and the table cannot say which is
	 * which. */
	for (u32 i = module->rival_ids; i != NO_ID; i = capture->recorded_ids.items[i].previous) {
		if (find_by_id(search, &capture->recorded_ids.items[i].id, path, &candidate)) {
			candidate.provenance = FOUND_BY_PATH;
			add_if_it_fits(search, candidate);
		}
	}
	find_without_id(search, path);
}

/* The number in a vdso's note, from a release such as "6.12.95+deb13"; 0 if it is unknown. */
static u32 version_code(const char *release)
{
	struct bytes rest = bytes_of(release ? release : "");
	u64 code = 0, part;

	for (int i = 0; i < 3; i++) {
		if (!take_decimal(&rest, &part))
			return 0;
		code = code << 8 | MIN(part, 255);
		rest = bytes_from(rest, 1);
	}
	return (u32)code;
}

void search_vdso(const struct search *search)
{
	const struct search_scope *scope = search->scope;
	const struct module *module = search->binding->module;
	SCOPED(vec) file_vec files = {0}, own = {0};
	struct candidate candidate;

	if (scope->store->options->use_host && !module->is_32_bit &&
	    host_runs_kernel(scope->capture, search->kernel) && symbol_store_own_vdso(scope->store))
		vec_push(&own, symbol_store_own_vdso(scope->store));
	if (module->id.size) {
		if (search_gather_build(search, &module->id, &own, &candidate))
			search_add(search, candidate);
		return;
	}
	search_pinned(search, NULL, KIND_ELF, &files);
	add_each(search, &files, FOUND_BY_PIN);
	add_each(search, &own, FOUND_BY_INODE);
	search_named(search, bytes_of("[vdso]"), (struct bytes){0}, KIND_ELF, &files);
	search_named(search, bytes_of("[vdso32]"), (struct bytes){0}, KIND_ELF, &files);
	search_named(search, bytes_of("vdso"), (struct bytes){0}, KIND_ELF, &files);
	vec_each(file, &files) {
		if (!search_complete(search, *file, FOUND_BY_PATH, &candidate))
			continue;
		const struct elf_file *elf = candidate_elf(&candidate);

		if (elf->kernel_version &&
		    elf->kernel_version == version_code(scope->capture->kernel) &&
		    elf->is_64_bit != module->is_32_bit)
			add_if_it_fits(search, candidate);
		else
			notes_add(&search->binding->trace,
			          "%s: not the vdso of the recorded kernel version",
			          (*file)->location);
	}
}

static bool add_jit_files(const struct search *search, file_vec *files, enum kind kind,
                          enum provenance provenance)
{
	size_t before = search->binding->candidates.count;

	vec_each(file, files) {
		if (!search_open(search, *file, kind))
			continue;
		if ((*file)->jit.damage.message[0])
			notes_add(&search->binding->warnings, "%s: %s", (*file)->location,
			          (*file)->jit.damage.message);
		search_add(search, (struct candidate){.provenance = provenance, .table = *file});
	}
	files->count = 0;
	return search->binding->candidates.count > before;
}

/* `path` is where the runtime wrote the file. */
static bool find_jit_file(const struct search *search, const char *path, enum kind kind)
{
	const struct capture *capture = search->scope->capture;
	const struct symbol_options *options = search->scope->store->options;
	SCOPED(vec) file_vec files = {0};

	search_named(search, bytes_of(path_base(path)), (struct bytes){0}, kind, &files);
	add_at_root(search, options->symfs, path, &files);
	if (add_jit_files(search, &files, kind, FOUND_BY_PATH))
		return true;
	search_beside(search, capture->input->folder, path_base(path), &files);
	if (!files.count && options->use_host && !options->symfs && host_made_capture(capture))
		add_at_root(search, "", path, &files);
	return add_jit_files(search, &files, kind, FOUND_BY_NAME);
}

void search_jit(const struct search *search)
{
	const struct module *module = search->binding->module;
	SCOPED(memory) char *map = string_format("/tmp/perf-%d.map", (int)module->pid);
	SCOPED(memory) char *dump = string_format("jit-%d.dump", (int)module->pid);
	SCOPED(memory) char *pid = string_format("%d", (int)module->pid);
	const char *aliases[] = {path_base(map), dump, pid};
	SCOPED(vec) file_vec files = {0};

	for (size_t i = 0; i < COUNT_OF(aliases); i++) {
		search_pinned(search, aliases[i], KIND_JITDUMP, &files);
		add_jit_files(search, &files, KIND_JITDUMP, FOUND_BY_PIN);
		search_pinned(search, aliases[i], KIND_PERF_MAP, &files);
		add_jit_files(search, &files, KIND_PERF_MAP, FOUND_BY_PIN);
	}
	if (!search->binding->candidates.count &&
	    !(module->jitdump_path && find_jit_file(search, module->jitdump_path, KIND_JITDUMP)) &&
	    !find_jit_file(search, dump, KIND_JITDUMP))
		find_jit_file(search, map, KIND_PERF_MAP);
}
