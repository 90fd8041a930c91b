#include "machine/mappings.h"

#define HUGE_PAGE (2 * MIB)

static struct mapping mapping_of(u64 start, u64 size, u64 offset, const struct module *module)
{
	return (struct mapping){start, saturating_add(start, size), offset - start, module};
}

static void lay_over(struct machine *machine, struct space **space, struct mapping mapping)
{
	if (mapping.start < mapping.end)
		*space = space_add(*space, mapping, ++machine->last_serial);
}

static struct module module_from(const struct mapping_record *record, enum module_kind kind)
{
	return (struct module){.kind = kind,
	                       .id = record->id,
	                       .id_from_kernel = record->id.size > 0,
	                       .inode = record->inode,
	                       .start = record->start,
	                       .size = record->size,
	                       .offset = record->offset};
}

/* perf inject -B names the kernel by its image, if it found one. */
static bool names_kernel_image(struct bytes path)
{
	const u8 *slash = bytes_start_with(path, "/") ? memrchr(path.data, '/', path.size) : NULL;

	return slash && bytes_start_with(bytes_from(path, (u64)(slash - path.data)), "/vmlinux");
}

static struct mapping kernel_mapping(struct machine *machine, const struct mapping_record *record,
                                     struct bytes reference_symbol)
{
	struct module module = module_from(record, MODULE_KERNEL);

	module.reference_symbol = intern_string(&machine->modules->strings, reference_symbol);
	/* perf inject -B drops the symbol and its address, which was also the start. */
	if (!reference_symbol.size && !module.offset)
		module.offset = module.start;
	machine->kernel_image = module_table_add(machine->modules, module, bytes_of(KERNEL_PATH));
	/* The size is 0 where kptr_restrict hid the addresses. */
	return mapping_of(record->start, record->size ? record->size : UINT64_MAX, record->start,
	                  machine->kernel_image);
}

void map_in_kernel(struct machine *machine, const struct mapping_record *record)
{
	struct mapping mapping = mapping_of(record->start, record->size, 0, NULL);

	if (bytes_start_with(record->path, KERNEL_PATH)) {
		mapping = kernel_mapping(machine, record,
		                         bytes_from(record->path, strlen(KERNEL_PATH)));
	} else if (names_kernel_image(record->path)) {
		mapping = kernel_mapping(machine, record, (struct bytes){0});
	} else if (bytes_start_with(record->path, "/") || bytes_start_with(record->path, "[")) {
		mapping.module = module_table_add(
			machine->modules, module_from(record, MODULE_KERNEL_MODULE), record->path);
	} else if (!record->offset) {
		/* perf inject -B repeats a KSYMBOL record as a mapping. */
		mapping.module = module_table_add(
			machine->modules, (struct module){.kind = MODULE_KSYMBOL}, record->path);
	} else if (machine->kernel_image) {
		/* A second view of the kernel's own text, as for x86's entry trampolines. */
		mapping = mapping_of(record->start, record->size, record->offset,
		                     machine->kernel_image);
	}
	lay_over(machine, &machine->kernel, mapping);
}

void map_ksymbol(struct machine *machine, const struct ksymbol_record *record)
{
	struct mapping mapping = mapping_of(record->start, record->size, 0, NULL);

	if (!record->removed)
		mapping.module = module_table_add(
			machine->modules, (struct module){.kind = MODULE_KSYMBOL}, record->name);
	lay_over(machine, &machine->kernel, mapping);
}

void map_guest(struct machine *machine)
{
	const struct module *kernel = module_table_add(
		machine->modules, (struct module){.kind = MODULE_KERNEL, .reference_symbol = ""},
		bytes_of(GUEST_KERNEL_PATH));
	/* Such a module is one function, which is named by its path. */
	const struct module *marker = module_table_add(
		machine->modules, (struct module){.kind = MODULE_KSYMBOL}, bytes_of("[guest]"));

	lay_over(machine, &machine->guest, mapping_of(0, UINT64_MAX, 0, kernel));
	lay_over(machine, &machine->guest, mapping_of(GUEST_MARKER_ADDRESS, 1, 0, marker));
}

static bool is_anonymous(const struct mapping_record *record)
{
	static const char *const prefixes[] = {"//anon", "/dev/zero", "/anon_hugepage", "[heap]",
	                                       "[stack", "[anon",     "/SYSV"};

	for (size_t i = 0; i < COUNT_OF(prefixes); i++)
		if (bytes_start_with(record->path, prefixes[i]))
			return true;
	/* perf inject -B writes the name that perf gives such memory. */
	if (bytes_start_with(record->path, "/tmp/perf-") && bytes_end_with(record->path, ".map"))
		return true;
	return record->huge_pages && !record->id.size;
}

static bool is_whole_huge_pages(struct mapping mapping)
{
	return mapping.start % HUGE_PAGE == 0 && mapping.end % HUGE_PAGE == 0;
}

static bool is_file(struct mapping mapping)
{
	return mapping.module && mapping.module->kind == MODULE_FILE;
}

static struct mapping as_remapped_text(struct machine *machine, struct mapping anonymous,
                                       struct mapping file)
{
	struct module module = *file.module;

	module.remapped = true;
	anonymous.module = module_table_add(machine->modules, module, bytes_of(module.path));
	anonymous.bias = file.bias;
	return anonymous;
}

/*
 * A program that moves its text onto huge pages leaves anonymous memory in its place. The file's
 * other segments surround its text, so no unrelated memory can lie inside it or touch it.
 */
static struct mapping reclaim_from_text_before(struct machine *machine,
                                               const struct process *process,
                                               struct mapping anonymous)
{
	struct mapping under = space_find(process->space, anonymous.start);
	struct mapping before = space_find(process->space, anonymous.start - 1);

	if (is_file(under) && under.end >= anonymous.end)
		return as_remapped_text(machine, anonymous, under);
	if (is_file(before) && !before.module->remapped && before.end == anonymous.start)
		return as_remapped_text(machine, anonymous, before);
	return anonymous;
}

static void reclaim_for_text_after(struct machine *machine, struct process *process,
                                   struct mapping file)
{
	struct mapping before = space_find(process->space, file.start - 1);

	if (before.module && before.module->kind == MODULE_JIT && before.end == file.start &&
	    is_whole_huge_pages(before) && file.start + file.bias >= before.end - before.start)
		lay_over(machine, &process->space, as_remapped_text(machine, before, file));
}

static const struct module *generated_code(struct machine *machine, const struct process *process,
                                           struct bytes path)
{
	struct module module = {
		.kind = MODULE_JIT, .pid = process->pid, .jitdump_path = process->jitdump_path};
	SCOPED(text) struct text map_path = {0};

	text_format(&map_path, "/tmp/perf-%d.map", (int)process->pid);
	return module_table_add(machine->modules, module, path.size ? path : text_bytes(&map_path));
}

static struct mapping code_mapping(struct machine *machine, struct process *process,
                                   const struct mapping_record *record)
{
	struct mapping mapping = mapping_of(record->start, record->size, record->start, NULL);
	struct module module = module_from(record, MODULE_FILE);
	bool may_be_remapped = machine->repairs && record->start % HUGE_PAGE == 0;

	if (is_anonymous(record)) {
		if (may_be_remapped && is_whole_huge_pages(mapping))
			mapping = reclaim_from_text_before(machine, process, mapping);
		if (!mapping.module)
			mapping.module = generated_code(machine, process, (struct bytes){0});
		return mapping;
	}
	if (bytes_start_with(record->path, "/memfd:") && !record->id.size &&
	    capture_find_recorded_id(machine->capture, record->path) == NO_ID) {
		mapping.module = generated_code(machine, process, record->path);
		return mapping;
	}
	if (bytes_equal(record->path, bytes_of("[vdso]")))
		module = (struct module){.kind = MODULE_VDSO,
		                         .id = record->id,
		                         .size = record->size,
		                         .is_32_bit = record->start <= UINT32_MAX};
	else if (bytes_start_with(record->path, "["))
		module = (struct module){.kind = MODULE_OTHER};
	mapping.bias = module.offset - record->start;
	mapping.module = module_table_add(machine->modules, module, record->path);
	if (may_be_remapped && is_file(mapping))
		reclaim_for_text_after(machine, process, mapping);
	return mapping;
}

static void add_code(struct machine *machine, struct process *process, struct mapping mapping)
{
	if (mapping.module->kind == MODULE_JIT) {
		process->generated_start = MIN(process->generated_start, mapping.start);
		process->generated_end = MAX(process->generated_end, mapping.end);
	}
	lay_over(machine, &process->space, mapping);
}

static bool covers_code(const struct space *space, struct mapping mapping)
{
	struct mapping found = space_find(space, mapping.start);

	return found.module || found.end < mapping.end;
}

/* A runtime maps its jitdump only so that the path is recorded. */
static bool announces_jitdump(struct bytes path)
{
	return bytes_end_with(path, ".dump") && memmem(path.data, path.size, "/jit-", 5);
}

/* Python maps its first code before it announces the dump. */
static void adopt_jitdump(struct machine *machine, struct process *process, struct bytes path)
{
	bool is_first = !process->jitdump_path;

	process->jitdump_path = intern_string(&machine->modules->strings, path);
	for (struct mapping mapping = {.end = process->generated_start};
	     is_first && mapping.end < process->generated_end;) {
		mapping = space_find(process->space, mapping.end);
		if (mapping.module && mapping.module->kind == MODULE_JIT &&
		    mapping.module->pid == process->pid && !mapping.module->jitdump_path) {
			mapping.module =
				generated_code(machine, process, bytes_of(mapping.module->path));
			lay_over(machine, &process->space, mapping);
		}
	}
}

/* simpleperf has symbols also for bytecode, which is mapped as data and may be anonymous. */
static bool is_android_code(const struct machine *machine, const struct mapping_record *record)
{
	const struct simpleperf *simpleperf = &machine->capture->simpleperf;

	if (!simpleperf->is_recorder)
		return false;
	const struct carried_file *file = simpleperf_file(simpleperf, record->path);

	return record->is_android_jit || (file && file->type == CARRIED_DEX);
}

static struct mapping android_code_mapping(struct machine *machine,
                                           const struct mapping_record *record)
{
	struct module module = module_from(record, MODULE_FILE);

	if (record->is_android_jit)
		module.offset = module.start;
	return mapping_of(record->start, record->size, module.offset,
	                  module_table_add(machine->modules, module, record->path));
}

/* simpleperf records no mapping for the code of a perf map, only its symbols. */
static void map_carried_perf_map(struct machine *machine, struct process *process,
                                 const struct mapping_record *record, bool is_first)
{
	SCOPED(memory) char *path = string_format("perf-%d.map", (int)process->pid);
	const struct carried_file *file =
		simpleperf_file(&machine->capture->simpleperf, bytes_of(path));

	if (!file || file->type != CARRIED_PERF_MAP || file->start >= file->end)
		return;
	u64 start = is_first ? file->start : MAX(file->start, record->start);
	u64 end =
		is_first ? file->end : MIN(file->end, saturating_add(record->start, record->size));
	const struct module *module = module_table_add(
		machine->modules, (struct module){.kind = MODULE_FILE}, bytes_of(path));

	lay_over(machine, &process->space, (struct mapping){start, end, 0, module});
}

void map_in_process(struct machine *machine, struct process *process,
                    const struct mapping_record *record)
{
	struct mapping data = mapping_of(record->start, record->size, 0, NULL);
	bool is_android = machine->capture->simpleperf.is_recorder;

	if (is_android && !process->space)
		map_carried_perf_map(machine, process, record, true);
	if (announces_jitdump(record->path))
		adopt_jitdump(machine, process, record->path);
	else if (is_android_code(machine, record))
		add_code(machine, process, android_code_mapping(machine, record));
	else if (record->executable)
		add_code(machine, process, code_mapping(machine, process, record));
	/* A runtime flips its code between writable and executable while frames point into it. */
	else if (covers_code(process->space, data) &&
	         !(is_anonymous(record) && !is_file(space_find(process->space, data.start))))
		lay_over(machine, &process->space, data);
	if (is_android && is_anonymous(record) && !is_android_code(machine, record))
		map_carried_perf_map(machine, process, record, false);
}
