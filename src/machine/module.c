#include "machine/module.h"

/* A kernel module's symbols are tied to where it was loaded. */
static u64 place_of(const struct module *module)
{
	return module->kind == MODULE_KERNEL || module->kind == MODULE_KERNEL_MODULE ? module->start
	                                                                             : 0;
}

static u64 hash_identity(const struct module *module)
{
	const struct inode *inode = &module->inode;
	u64 hash = hash_pair((uintptr_t)module->path, (uintptr_t)module->jitdump_path);

	hash = hash_pair(hash + inode->number, pack_pair(inode->minor, (u32)inode->generation));
	hash = hash_pair(hash + place_of(module), module->pid);
	return hash_pair(hash + load_u64(module->id.bytes, false),
	                 load_u64(module->id.bytes + BUILD_ID_MAX - sizeof(u64), false));
}

static bool same_identity(const struct module *a, const struct module *b)
{
	return a->path == b->path && a->kind == b->kind && a->pid == b->pid &&
	       a->jitdump_path == b->jitdump_path && a->is_32_bit == b->is_32_bit &&
	       a->remapped == b->remapped && place_of(a) == place_of(b) &&
	       memcmp(a->id.bytes, b->id.bytes, BUILD_ID_MAX) == 0 &&
	       a->inode.number == b->inode.number && a->inode.major == b->inode.major &&
	       a->inode.minor == b->inode.minor && a->inode.generation == b->inode.generation;
}

static u32 find_table_entry(const struct capture *capture, const struct module *module)
{
	u32 entry = capture_find_recorded_id(
		capture, bytes_of(module->is_32_bit ? "[vdso32]" : module->path));

	/* What perf lists as [vdso] is its own. */
	if (entry == NO_ID && module->is_32_bit && capture->perf_is_32_bit)
		return capture_find_recorded_id(capture, bytes_of(module->path));
	if (entry != NO_ID || module->kind != MODULE_KERNEL || module_is_guest_kernel(module))
		return entry;
	/* A perf that had found the kernel's image lists the id under that file's path. */
	vec_each(recorded, &capture->recorded_ids)
		if (starts_with(path_base(recorded->path), "vmlinux"))
			return (u32)(recorded - capture->recorded_ids.items);
	return NO_ID;
}

static void take_id_from_table(const struct capture *capture, struct module *module)
{
	u32 entry = module->id.size ? NO_ID : find_table_entry(capture, module);

	module->rival_ids = NO_ID;
	if (entry != NO_ID && capture->recorded_ids.items[entry].previous != NO_ID)
		module->rival_ids = entry;
	else if (entry != NO_ID)
		module->id = capture->recorded_ids.items[entry].id;
}

const struct module *module_table_add(struct module_table *table, struct module wanted,
                                      struct bytes path)
{
	wanted.path = intern_string(&table->strings, path);
	take_id_from_table(table->capture, &wanted);
	struct probe probe = index_probe(&table->index, hash_identity(&wanted));

	for (u32 id; index_next(&table->index, &probe, &id);)
		if (same_identity(table->modules.items[id], &wanted))
			return table->modules.items[id];

	struct module *module = arena_alloc(&table->arena, sizeof(*module));

	*module = wanted;
	module->index = (u32)table->modules.count;
	index_insert(&table->index, &probe, module->index);
	vec_push(&table->modules, module);
	return module;
}

bool module_table_take_late_ids(struct module_table *table)
{
	/* Without an id such a mapping was taken for generated code. */
	vec_each(recorded, &table->capture->recorded_ids)
		if (starts_with(recorded->path, "/memfd:"))
			return false;
	index_release(&table->index);
	table->index = (struct index){0};
	vec_each(entry, &table->modules) {
		struct module *module = *entry;

		take_id_from_table(table->capture, module);
		struct probe probe = index_probe(&table->index, hash_identity(module));

		for (u32 id; index_next(&table->index, &probe, &id);)
			if (same_identity(table->modules.items[id], module))
				return false;
		index_insert(&table->index, &probe, module->index);
	}
	return true;
}

void module_table_release(struct module_table *table)
{
	vec_free(&table->modules);
	index_release(&table->index);
	interner_release(&table->strings);
	arena_release(&table->arena);
}

struct bytes module_file_path(const struct module *module)
{
	static const char deleted[] = " (deleted)";
	struct bytes path = bytes_of(module->path);

	if (bytes_end_with(path, deleted))
		path.size -= strlen(deleted);
	return path;
}

static struct bytes bare_base_name(struct bytes path)
{
	const u8 *slash = path.size ? memrchr(path.data, '/', path.size - 1) : NULL;

	if (bytes_start_with(path, "[") && bytes_end_with(path, "]"))
		return bytes_slice(path, 1, path.size - 2);
	return slash ? bytes_from(path, (u64)(slash - path.data) + 1) : path;
}

void kernel_module_name(struct bytes path, struct text *name)
{
	struct bytes base = without_compression_suffix(bare_base_name(path));
	size_t start = name->count;

	if (bytes_end_with(base, ".ko"))
		base.size -= strlen(".ko");
	text_add_bytes(name, base);
	text_replace(name, start, '-', '_');
}

void module_short_name(const struct module *module, struct text *name)
{
	if (module->kind == MODULE_KERNEL_MODULE)
		kernel_module_name(bytes_of(module->path), name);
	else
		text_add_bytes(name, bare_base_name(module_file_path(module)));
}
