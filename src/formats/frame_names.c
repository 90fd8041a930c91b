#include "formats/frame_names.h"

#include "model/wakers.h"

#include "base/lines.h"
#include "base/text.h"
#include "input/kind.h"

static bool is_bracketed(struct bytes name)
{
	return bytes_start_with(name, "[") && bytes_end_with(name, "]");
}

static struct bytes without_suffix(struct bytes text, const char *suffix)
{
	if (bytes_end_with(text, suffix))
		text.size -= strlen(suffix);
	return text;
}

static struct bytes base_name(struct bytes path)
{
	const u8 *slash = path.size ? memrchr(path.data, '/', path.size - 1) : NULL;

	if (is_bracketed(path))
		return bytes_slice(path, 1, path.size - 2);
	return slash ? bytes_from(path, (u64)(slash - path.data) + 1) : path;
}

/* The kernel's modules and a process's special regions are both written in brackets. */
static bool is_kernel_module_name(struct bytes name)
{
	static const char *const regions[] = {"anon",    "heap", "sigpage", "stack",   "unknown",
	                                      "uprobes", "vvar", "vectors", "vsyscall"};

	for (size_t i = 0; i < COUNT_OF(regions); i++)
		if (bytes_equal(name, bytes_of(regions[i])))
			return false;
	for (size_t i = 0; i < name.size; i++) {
		u8 byte = name.data[i];
		if (!is_letter(byte) && !is_digit(byte) && byte != '_' && byte != '-')
			return false;
	}
	return name.size > 0;
}

static enum mapping_kind kind_of_path(struct bytes path)
{
	struct bytes name = base_name(path);

	if (bytes_start_with(path, "[kernel.") || bytes_start_with(path, "[guest.kernel") ||
	    bytes_start_with(name, "vmlinux"))
		return MAPPING_KERNEL;
	if (bytes_start_with(path, "bpf_prog_") || bytes_start_with(path, "bpf_trampoline_"))
		return MAPPING_KERNEL_SYMBOL;
	if (bytes_start_with(path, "[vdso"))
		return MAPPING_VDSO;
	if (is_bracketed(path))
		return is_kernel_module_name(name) ? MAPPING_KERNEL_MODULE : MAPPING_OTHER;
	if (bytes_end_with(without_compression_suffix(name), ".ko"))
		return MAPPING_KERNEL_MODULE;
	if (bytes_start_with(name, "perf-") && bytes_end_with(name, ".map"))
		return MAPPING_JIT;
	return MAPPING_FILE;
}

struct source_mapping mapping_from_path(struct source *source, struct bytes path)
{
	struct bytes file = without_suffix(path, " (deleted)");
	struct source_mapping mapping = {.path = source_bytes(source, path),
	                                 .kind = kind_of_path(file),
	                                 .status = SYMBOLS_UNVERIFIED};
	SCOPED(text) struct text name = {0};

	if (mapping.kind == MAPPING_KERNEL_MODULE) {
		text_add_bytes(&name,
		               without_suffix(without_compression_suffix(base_name(file)), ".ko"));
		text_replace(&name, 0, '-', '_');
	} else {
		text_add_bytes(&name, base_name(file));
	}
	mapping.name = source_bytes(source, text_bytes(&name));
	return mapping;
}

struct location location_in_mapping(const struct source *source, u32 id)
{
	struct location location = {.mapping = id, .kind = CODE_PROGRAM};

	if (id == NO_ID)
		return location;
	const struct source_mapping *mapping = &source->mappings.items[id];

	location.is_in_kernel = mapping_is_in_kernel(mapping);
	if (location.is_in_kernel)
		location.kind = CODE_KERNEL;
	else if (mapping->kind == MAPPING_JIT)
		location.kind = CODE_JIT;
	else
		location.kind = (u8)kind_of_user_module(bytes_of(mapping->name));
	return location;
}

/* NOT_WAITING unless it is one of wait_reason_name(). */
static enum wait_reason wait_reason_from_name(struct bytes name)
{
	for (enum wait_reason reason = WAIT_BLOCKED; reason < WAIT_REASON_COUNT; reason++)
		if (bytes_equal(name, bytes_of(wait_reason_name(reason))))
			return reason;
	return NOT_WAITING;
}

enum frame_kind kind_from_name(struct bytes name, enum frame_kind otherwise)
{
	if (!is_bracketed(name))
		return otherwise;
	if (wait_reason_from_name(name) != NOT_WAITING)
		return FRAME_WAIT;
	for (enum waker_marker marker = 0; marker < WAKER_MARKER_COUNT; marker++)
		if (bytes_equal(name, bytes_of(waker_marker_name(marker))))
			return FRAME_WAIT;
	return bytes_equal(name, bytes_of("[truncated]")) ? FRAME_MARKER : otherwise;
}

bool is_placeholder(struct bytes name, enum frame_kind kind)
{
	return kind < FRAME_GROUP && is_bracketed(name);
}

enum wait_reason wait_reason_at(const struct profile *profile, u32 id)
{
	const struct location *location = &profile->locations.items[id];

	if (location->kind != FRAME_WAIT || location->line_count != 1)
		return NOT_WAITING;
	return wait_reason_from_name(
		profile->functions.items[location_lines(profile, location)->function].name);
}
