#include "symbols/file.h"

#include "input/unwrap.h"

struct symbol_file *symbol_file_create(const char *location, struct bytes given,
                                       const struct spool_options *spooling)
{
	struct symbol_file *file = NEW(struct symbol_file);

	file->location = string_copy(bytes_of(location));
	file->on_disk = !given.data;
	file->given = given;
	file->spooling = spooling;
	pthread_mutex_init(&file->lock, NULL);
	pthread_mutex_init(&file->debug_info_lock, NULL);
	return file;
}

static void release_contents(struct symbol_file *file)
{
	if (file->kind == KIND_ELF) {
		if (file->attachment)
			file->attachment->destroy(file->attachment);
		debug_info_destroy(file->debug_info);
		elf_symbols_release(&file->symbols);
		vec_free(&file->unwind_ranges);
		elf_file_release(&file->elf);
	} else if (file->kind == KIND_KALLSYMS) {
		kallsyms_release(&file->kallsyms);
	} else {
		jit_code_release(&file->jit);
	}
}

void symbol_file_close(struct symbol_file *file)
{
	if (!file->opened)
		return;
	release_contents(file);
	blob_release(&file->plain);
	blob_release(&file->stored);
	/* The state that symbol_file_open() sets is all at the end of the struct. */
	memset(&file->opened, 0, sizeof(*file) - offsetof(struct symbol_file, opened));
}

void symbol_file_destroy(struct symbol_file *file)
{
	if (!file)
		return;
	symbol_file_close(file);
	free(file->location);
	free(file);
}

static bool load_bytes(struct symbol_file *file)
{
	enum wrapping_state state;

	if (file->on_disk && !blob_open(file->location, &file->stored, &file->problem))
		return false;
	file->bytes = file->on_disk ? file->stored.bytes : file->given;
	if (!kind_is_compressed(kind_of(file->bytes)))
		return true;
	if (!unwrap(file->bytes, file->spooling, &file->plain, &state, &file->problem))
		return false;
	file->bytes = file->plain.bytes;
	return state == WRAPPING_WHOLE ||
	       FAIL(&file->problem, "its compression is cut short or corrupt");
}

/* For a part that was read through once. What is needed again is paged in again. */
static void give_back(const struct symbol_file *file, struct bytes part)
{
	blob_give_back(file->plain.bytes.size ? &file->plain : &file->stored, part);
}

static bool parse_kallsyms(struct symbol_file *file)
{
	bool ok = kallsyms_parse(file->bytes, &file->kallsyms, &file->problem);

	give_back(file, file->bytes);
	return ok;
}

static bool parse(struct symbol_file *file)
{
	if (file->kind == KIND_ELF)
		return elf_file_parse(file->bytes, &file->elf, &file->problem);
	if (file->kind == KIND_KALLSYMS)
		return parse_kallsyms(file);
	if (file->kind == KIND_JITDUMP)
		return jit_parse_dump(file->bytes, &file->jit, &file->problem);
	return jit_parse_map(file->bytes, &file->jit, &file->problem);
}

bool symbol_file_open(struct symbol_file *file, enum kind kind)
{
	pthread_mutex_lock(&file->lock);
	if (!file->opened) {
		file->opened = true;
		file->kind = kind;
		file->usable = load_bytes(file) && parse(file);
	}
	pthread_mutex_unlock(&file->lock);
	return file->usable && file->kind == kind;
}

static void load_symbols(struct symbol_file *file)
{
	elf_symbols_load(&file->elf, file->spooling, &file->symbols);
	vec_each(section, &file->elf.sections)
		if (section->type == SHT_SYMTAB)
			give_back(file, section->bytes);
}

const struct elf_symbols *symbol_file_symbols(struct symbol_file *file)
{
	if (file->has_symbols)
		return &file->symbols;
	pthread_mutex_lock(&file->lock);
	if (!file->has_symbols)
		load_symbols(file);
	file->has_symbols = true;
	pthread_mutex_unlock(&file->lock);
	return &file->symbols;
}

const keyed_vec *symbol_file_unwind_ranges(struct symbol_file *file)
{
	if (file->has_unwind_ranges)
		return &file->unwind_ranges;
	pthread_mutex_lock(&file->lock);
	if (!file->has_unwind_ranges)
		file->unwind_ranges = read_unwind_ranges(&file->elf);
	file->has_unwind_ranges = true;
	pthread_mutex_unlock(&file->lock);
	return &file->unwind_ranges;
}

struct debug_info *symbol_file_lock_debug_info(struct symbol_file *file, struct debug_source source)
{
	pthread_mutex_lock(&file->debug_info_lock);
	if (!file->debug_info || source.with_lines > file->debug_info_has_lines) {
		source.elf = &file->elf;
		debug_info_destroy(file->debug_info);
		file->debug_info = debug_info_create(&source);
		file->debug_info_has_lines = source.with_lines;
		vec_each(section, &file->elf.sections)
			if (section->flags & SHF_COMPRESSED)
				give_back(file, section->bytes);
	}
	return file->debug_info;
}

struct debug_info *symbol_file_try_debug_info(struct symbol_file *file)
{
	return pthread_mutex_trylock(&file->debug_info_lock) ? NULL : file->debug_info;
}

void symbol_file_unlock_debug_info(struct symbol_file *file)
{
	pthread_mutex_unlock(&file->debug_info_lock);
}

struct attachment *
symbol_file_attachment(struct symbol_file *file,
                       struct attachment *(*create)(const struct symbol_file *file))
{
	if (file->attachment)
		return file->attachment;
	pthread_mutex_lock(&file->lock);
	if (!file->attachment)
		file->attachment = create(file);
	pthread_mutex_unlock(&file->lock);
	return file->attachment;
}
