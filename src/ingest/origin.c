#include "ingest/origin.h"

static const enum mapping_kind mapping_kinds[] = {
	[MODULE_FILE] = MAPPING_FILE,
	[MODULE_VDSO] = MAPPING_VDSO,
	[MODULE_KERNEL_MODULE] = MAPPING_KERNEL_MODULE,
	[MODULE_KSYMBOL] = MAPPING_KERNEL_SYMBOL,
	[MODULE_KERNEL] = MAPPING_KERNEL,
	[MODULE_JIT] = MAPPING_JIT,
	[MODULE_OTHER] = MAPPING_OTHER,
};

enum mapping_kind mapping_kind_of(const struct module *module)
{
	return mapping_kinds[module->kind];
}

static enum module_kind module_kind_of(const struct source_mapping *mapping)
{
	enum module_kind kind = 0;

	while (kind < MODULE_OTHER && mapping_kinds[kind] != mapping->kind)
		kind++;
	return kind;
}

static const char *exact_copy(struct source *source, const char *string)
{
	return string ? intern_string(&source->strings, bytes_of(string)) : NULL;
}

struct mapping_origin origin_of(const struct capture *capture, const struct module *module,
                                struct source *source)
{
	SCOPED(text) struct text rivals = {0};

	for (u32 i = module->rival_ids; i != NO_ID; i = capture->recorded_ids.items[i].previous)
		text_format(&rivals, "%s ", build_id_text(&capture->recorded_ids.items[i].id).hex);
	return (struct mapping_origin){
		.path = exact_copy(source, module->path),
		.jitdump_path = exact_copy(source, module->jitdump_path),
		.reference_symbol = exact_copy(source, module->reference_symbol),
		.rival_ids = rivals.count ? exact_copy(source, text_string(&rivals)) : NULL,
		.start = module->start,
		.size = module->size,
		.offset = module->offset,
		.inode = module->inode.number,
		.inode_generation = module->inode.generation,
		.device_major = module->inode.major,
		.device_minor = module->inode.minor,
		.pid = module->pid,
		.id_from_kernel = module->id_from_kernel,
		.is_32_bit = module->is_32_bit,
		.is_remapped = module->remapped};
}

/* Returns the entry that leads to the others, in the order of the list; or NO_ID. */
static u32 recall_rival_ids(struct capture *capture, const char *path, const char *list)
{
	u32 first = (u32)capture->recorded_ids.count;

	for (const char *end; list && (end = strchr(list, ' ')); list = end + 1) {
		struct bytes hex = {(const u8 *)list, (size_t)(end - list)};
		struct recorded_id entry = {path, build_id_parse(hex),
		                            (u32)capture->recorded_ids.count + 1};

		vec_push(&capture->recorded_ids, entry);
	}
	if (capture->recorded_ids.count == first)
		return NO_ID;
	vec_last(&capture->recorded_ids).previous = NO_ID;
	return first;
}

static const struct module *recall_module(struct recalled_capture *recalled,
                                          const struct source_mapping *mapping)
{
	const struct mapping_origin *origin = &mapping->origin;
	const char *path = origin->path ? origin->path : mapping->path;
	struct module *module = arena_alloc(&recalled->modules.arena, sizeof(*module));

	*module = (struct module){
		.index = (u32)recalled->modules.modules.count,
		.kind = module_kind_of(mapping),
		.path = path,
		.id = mapping->id,
		.id_from_kernel = origin->id_from_kernel,
		.is_32_bit = origin->is_32_bit,
		.remapped = origin->is_remapped,
		.rival_ids = recall_rival_ids(&recalled->capture, path, origin->rival_ids),
		.pid = origin->pid,
		.inode = {origin->device_major, origin->device_minor, origin->inode,
	                  origin->inode_generation},
		.jitdump_path = origin->jitdump_path,
		.start = origin->start,
		.size = origin->size,
		.offset = origin->offset,
		.reference_symbol = origin->reference_symbol ? origin->reference_symbol : ""};
	vec_push(&recalled->modules.modules, module);
	return module;
}

void recall_capture(struct recalled_capture *recalled, const struct input *input,
                    const struct source *source)
{
	const struct cycle_clock *cycles = &source->cycle_clock;
	const struct source_mapping kernel = {
		.id = source->kernel_id, .kind = MAPPING_KERNEL, .origin = source->kernel_origin};

	*recalled = (struct recalled_capture){
		.input = {.path = input->path,
	                  .name = input->name,
	                  .folder = input->folder,
	                  .archive = input->archive,
	                  .modified.tv_sec = (time_t)(source->file_time / NS_PER_SECOND)},
		.capture = {.input = &recalled->input,
	                    .host = source->host,
	                    .kernel = source->kernel,
	                    .arch = source->arch ? arch_by_uname(source->arch) : &arch_unknown,
	                    .wall_clock = source->wall_clock,
	                    .time_conversion = {cycles->shift, cycles->multiplier, cycles->zero}},
		.modules.capture = &recalled->capture};
	vec_each(mapping, &source->mappings) {
		const struct module *module = recall_module(recalled, mapping);

		if (module->kind == MODULE_KERNEL && module->start == kernel.origin.start &&
		    !module_is_guest_kernel(module))
			recalled->kernel_image = module;
	}
	if (!recalled->kernel_image && kernel.origin.path)
		recalled->kernel_image = recall_module(recalled, &kernel);
}

void recalled_capture_release(struct recalled_capture *recalled)
{
	module_table_release(&recalled->modules);
	vec_free(&recalled->capture.recorded_ids);
}
