#include "ingest/pack.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <zstd.h>

#include "base/json.h"
#include "symbols/cache.h"
#include "symbols/symbolizer.h"

#define WRITTEN_AT_ONCE MIB

struct packed_file {
	const char *path;
	struct bytes bytes;
	const char *link;        /* the target, for a symbolic link */
	const struct blob *blob; /* whose pages can go once they are written; or null */
};

struct packing {
	struct interner paths, links;
	VEC(struct packed_file) files;
};

static const char *add_file(struct packing *packing, const char *path, struct bytes bytes,
                            const char *link)
{
	u32 number = intern(&packing->paths, bytes_of(path));

	if (number == packing->files.count)
		vec_push(&packing->files,
		         (struct packed_file){interned(&packing->paths, number), bytes,
		                              link ? intern_string(&packing->links, bytes_of(link))
		                                   : NULL});
	return interned(&packing->paths, number);
}

static const char *add_cache_entry(struct packing *packing, struct bytes recorded_path,
                                   struct build_id id, const char *leaf, struct bytes bytes)
{
	/* Without an id the entry is found by its path; the number only keeps builds apart. */
	u64 identity[] = {hash_bytes(bytes), bytes.size};
	struct build_id folder_id =
		id.size ? id : build_id_of((struct bytes){(const u8 *)identity, sizeof(identity)});
	SCOPED(cache_entry)
	struct cache_entry entry = cache_entry_for(recorded_path, &folder_id, id.size > 0);
	SCOPED(memory) char *path = string_format("%s/%s", entry.folder, leaf);

	if (id.size)
		add_file(packing, entry.link, (struct bytes){0}, entry.link_target);
	return add_file(packing, path, bytes, NULL);
}

static void add_elf_files(struct packing *packing, const struct binding *binding, json_t *names)
{
	const struct candidate *files = binding->chosen;
	const struct module *module = binding->module;
	struct bytes path = module_file_path(module);
	struct build_id id = candidate_elf(files)->id;
	const char *added;

	if (files->code) {
		added = add_cache_entry(packing, path, id,
		                        module->kind == MODULE_VDSO ? "vdso" : "elf",
		                        files->code->bytes);
		json_array_append_new(names, json_text(added));
	}
	if (files->debug && files->debug != files->code) {
		struct bytes link = files->code && !id.size
		                            ? elf_debug_link(&files->code->elf, NULL)
		                            : (struct bytes){0};

		/* With no id to join them, the two files are joined by the name that one has for
		 * the other. */
		added = add_cache_entry(packing, link.size ? link : path, id, "debug",
		                        files->debug->bytes);
		json_array_append_new(names, json_text(added));
	}
	if (files->supplement) {
		added = add_cache_entry(packing, bytes_of("[dwz]"), files->supplement->elf.id,
		                        "debug", files->supplement->bytes);
		json_array_append_new(names, json_text(added));
	}
}

/* Only the files for the units that the capture's stacks pass through. */
static void add_split_dwarf(struct packing *packing, const struct location_index *index,
                            const struct visited_module *module, json_t *names)
{
	SCOPED(numbering) struct numbering seen = {0};
	SCOPED(symbolizer) struct symbolizer symbolizer;

	symbolizer_start(&symbolizer, module->binding,
	                 (struct symbolizer_options){.with_inlines = true});
	for (u32 i = module->first; i < module->first + module->count; i++) {
		const struct split_source *file =
			symbolizer_split_file(&symbolizer, index->offsets[i].offset);
		size_t count = seen.keys.count;

		if (!file || numbering_add(&seen, (uintptr_t)file) < count)
			continue;
		SCOPED(memory) char *path = string_format("[split]/%s", path_base(file->location));

		json_array_append_new(names, json_text(add_cache_entry(packing, bytes_of(path),
		                                                       (struct build_id){0},
		                                                       "debug", file->elf->bytes)));
	}
}

static void add_table(struct packing *packing, const struct ingestion *ingestion,
                      const struct binding *binding, json_t *names)
{
	const struct symbol_file *table = binding->chosen->table;
	const struct module *module = binding->module;
	const char *added;

	if (binding->chosen->provenance == FOUND_IN_CAPTURE)
		return;
	if (module_is_guest_kernel(module)) {
		added = add_file(packing, GUEST_KALLSYMS_NAME, table->bytes, NULL);
	} else if (table->kind == KIND_KALLSYMS) {
		struct build_id id = binding->chosen->provenance == FOUND_BY_ID
		                             ? ingestion->pass.machine.kernel_image->id
		                             : (struct build_id){0};

		added = add_cache_entry(packing, bytes_of(KERNEL_PATH), id, "kallsyms",
		                        table->bytes);
	} else {
		SCOPED(memory)
		char *name =
			string_format(table->kind == KIND_JITDUMP ? "jit-%d.dump" : "perf-%d.map",
		                      (int)module->pid);

		added = add_file(packing, name, table->bytes, NULL);
	}
	json_array_append_new(names, json_text(added));
}

static json_t *add_modules(struct packing *packing, const struct ingestion *ingestion)
{
	json_t *modules = json_array();

	vec_each(visited, &ingestion->index.modules) {
		const struct binding *binding = visited->binding;

		if (!binding)
			continue;
		json_t *names = json_array();
		const struct build_id *id = &binding->module->id;

		if (binding->chosen && binding->chosen->table)
			add_table(packing, ingestion, binding, names);
		else if (binding->chosen)
			add_elf_files(packing, binding, names);
		if (candidate_has_debug_info(binding->chosen))
			add_split_dwarf(packing, &ingestion->index, visited, names);
		json_array_append_new(
			modules,
			json_pack("{so ss? ss so}", "path", json_text(binding->module->path),
		                  "build_id", id->size ? build_id_text(id).hex : NULL, "status",
		                  module_status_name(binding_status(binding)), "files", names));
	}
	return modules;
}

static void add_capture(struct packing *packing, const struct input *input)
{
	for (size_t i = 0; i < input->parts.count; i++) {
		const char *first = input->parts.count > 1 ? "perf.data/data" : "perf.data";
		SCOPED(memory)
		char *name =
			i ? string_format("%s.%zu", first, i - 1) : string_copy(bytes_of(first));

		add_file(packing, name, input->parts.items[i].bytes, NULL);
		vec_last(&packing->files).blob = input->parts.items[i].blob;
	}
}

static bool write_member(struct archive *archive, const struct packed_file *file)
{
	struct archive_entry *entry = archive_entry_new();

	archive_entry_copy_pathname(entry, file->path);
	archive_entry_set_filetype(entry, file->link ? AE_IFLNK : AE_IFREG);
	/* A capture can hold stack memory, so what is unpacked is private too. */
	archive_entry_set_perm(entry, file->link ? 0777 : 0600);
	archive_entry_set_size(entry, (la_int64_t)file->bytes.size);
	archive_entry_copy_symlink(entry, file->link);
	bool ok = archive_write_header(archive, entry) >= ARCHIVE_WARN;

	for (struct bytes rest = file->bytes; ok && rest.size;
	     rest = bytes_from(rest, WRITTEN_AT_ONCE)) {
		struct bytes part = bytes_slice(rest, 0, WRITTEN_AT_ONCE);

		ok = archive_write_data(archive, part.data, part.size) >= 0;
		blob_give_back(file->blob, part);
	}
	archive_entry_free(entry);
	return ok;
}

/* libarchive's own zstd filter cannot be asked for a checksum. */
struct compressor {
	ZSTD_CCtx *context;
	int fd;
};

static bool compress(struct archive *archive, const struct compressor *compressor,
                     struct bytes bytes, ZSTD_EndDirective directive)
{
	ZSTD_inBuffer input = {bytes.data, bytes.size, 0};
	u8 buffer[64 * KIB];
	size_t pending;

	do {
		ZSTD_outBuffer output = {buffer, sizeof(buffer), 0};

		pending = ZSTD_compressStream2(compressor->context, &output, &input, directive);
		if (ZSTD_isError(pending))
			return false;
		if (!write_fully(compressor->fd, (struct bytes){buffer, output.pos})) {
			archive_set_error(archive, errno, "write");
			return false;
		}
	} while (input.pos < input.size || (directive == ZSTD_e_end && pending));
	return true;
}

static la_ssize_t compress_block(struct archive *archive, void *compressor, const void *data,
                                 size_t size)
{
	return compress(archive, compressor, (struct bytes){data, size}, ZSTD_e_continue)
	               ? (la_ssize_t)size
	               : -1;
}

static bool write_members(const struct packing *packing, struct bytes manifest, int fd,
                          struct error *error)
{
	struct compressor compressor = {ZSTD_createCCtx(), fd};
	struct archive *archive = archive_write_new();

	if (!compressor.context || !archive)
		out_of_memory();
	ZSTD_CCtx_setParameter(compressor.context, ZSTD_c_checksumFlag, 1);
	bool ok = archive_write_set_format_gnutar(archive) == ARCHIVE_OK &&
	          archive_write_set_bytes_in_last_block(archive, 1) == ARCHIVE_OK &&
	          archive_write_open(archive, &compressor, NULL, compress_block, NULL) ==
	                  ARCHIVE_OK &&
	          write_member(archive, &(struct packed_file){PACK_MANIFEST, manifest, NULL});

	vec_each(file, &packing->files)
		ok = ok && write_member(archive, file);
	ok = ok && archive_write_close(archive) == ARCHIVE_OK &&
	     compress(archive, &compressor, (struct bytes){0}, ZSTD_e_end);
	if (!ok)
		error_set(error, "%s",
		          archive_errno(archive) > 0 ? strerror(archive_errno(archive))
		                                     : "the archive cannot be written");
	archive_write_free(archive);
	ZSTD_freeCCtx(compressor.context);
	return ok;
}

bool write_pack(const struct ingestion *ingestion, int fd, struct error *error)
{
	struct packing packing = {0};
	struct writer manifest = {.fd = -1};

	add_capture(&packing, ingestion->capture.input);
	write_json(json_pack("{si ss so so}", "version", PACK_VERSION, "capture", "perf.data",
	                     "damage", json_notes(&ingestion->capture.input->damage), "modules",
	                     add_modules(&packing, ingestion)),
	           &manifest);
	bool ok = write_members(&packing, text_bytes(&manifest.text), fd, error);

	text_release(&manifest.text);
	interner_release(&packing.paths);
	interner_release(&packing.links);
	vec_free(&packing.files);
	return ok;
}

void report_pack_gaps(const struct ingestion *ingestion, struct notes *warnings)
{
	vec_each(visited, &ingestion->index.modules)
		if (visited->binding)
			symbolizer_report_damage(visited->binding, warnings);
}

bool check_pack(struct input *input, struct error *error)
{
	vec_each(member, &input->archive.members) {
		if (!same_string(path_base(member->path), PACK_MANIFEST))
			continue;
		struct bytes text = member_bytes(&input->archive, member);
		json_t *manifest =
			text.size ? json_loadb((const char *)text.data, text.size, 0, NULL) : NULL;
		json_int_t version = json_integer_value(json_object_get(manifest, "version"));
		json_t *damage = json_object_get(manifest, "damage");

		for (size_t i = 0; i < json_array_size(damage); i++)
			if (json_is_string(json_array_get(damage, i)))
				notes_add(&input->damage, "%s",
				          json_string_value(json_array_get(damage, i)));
		json_decref(manifest);
		if (version < 1)
			notes_add(&input->damage, "the pack's manifest is corrupt");
		if (version > PACK_VERSION)
			return FAIL(error,
			            "is a pack of version %lld, and this coldflame reads up to "
			            "version %d; upgrade it",
			            version, PACK_VERSION);
	}
	return true;
}
