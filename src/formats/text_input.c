#include "formats/text_input.h"

#include <inttypes.h>

#define SHOWN_BYTES 120

void bad_lines_add(struct bad_lines *bad, u64 number, struct bytes line)
{
	if (!bad->count++) {
		bad->first_number = number;
		bad->first = line;
	}
}

void bad_lines_report(const struct bad_lines *bad, struct source *source)
{
	SCOPED(text) struct text shown = {0};

	text_add_printable(&shown, bytes_slice(bad->first, 0, SHOWN_BYTES));
	if (bad->count)
		notes_add(&source->damage,
		          "%" PRIu64 " line%s cannot be read; the first is line %" PRIu64 ": %s%s",
		          bad->count, plural(bad->count), bad->first_number, text_string(&shown),
		          bad->first.size > SHOWN_BYTES ? "..." : "");
}

enum frame_kind describe_module_path(struct bytes path, struct text *name)
{
	SCOPED(memory) char *copy = string_copy(path);
	struct bytes plain = without_compression_suffix(path);
	struct module module = {.kind = bytes_end_with(plain, ".ko") ? MODULE_KERNEL_MODULE
	                                                             : MODULE_FILE,
	                        .path = copy};
	bool is_users = bytes_start_with(path, "[vdso") || bytes_start_with(path, "[vsyscall") ||
	                bytes_start_with(path, "[vectors");

	if (!path.size || bytes_equal(path, bytes_of("[unknown]")))
		return CODE_PROGRAM;
	module_short_name(&module, name);
	if (module.kind == MODULE_KERNEL_MODULE || (bytes_start_with(path, "[") && !is_users) ||
	    starts_with(path_base(copy), "vmlinux"))
		return CODE_KERNEL;
	return is_perf_map(path_base(copy)) ? CODE_JIT : kind_of_user_module(text_bytes(name));
}

enum frame_kind kind_from_name(struct bytes name, enum frame_kind otherwise)
{
	static const char *const waits[] = {"[sleeping]", "[uninterruptible]", "[preempted]",
	                                    "[blocked]"};

	if (!bytes_start_with(name, "["))
		return otherwise;
	for (size_t i = 0; i < COUNT_OF(waits); i++)
		if (bytes_equal(name, bytes_of(waits[i])))
			return FRAME_WAIT;
	return bytes_equal(name, bytes_of(TRUNCATED_NAME)) ? FRAME_MARKER : otherwise;
}

struct frame frame_from_text(struct profile *profile, struct bytes name, struct frame frame)
{
	frame.kind = (u8)kind_from_name(name, frame.kind);
	frame.nameless =
		frame_is_code(&frame) && bytes_start_with(name, "[") && bytes_end_with(name, "]");
	frame.name = profile_string(profile, name);
	return frame;
}

/* PowerShell's ">" writes UTF-16. */
static void decode_utf16(struct bytes text, struct text *decoded)
{
	struct cursor cursor =
		cursor_over(bytes_from(text, 2), (text.data[0] == 0xfe) != HOST_IS_BIG_ENDIAN);

	while (cursor.left >= 2) {
		u32 code = cursor_u16(&cursor);

		if ((code & 0xfc00) == 0xd800)
			code = 0x10000 + ((code & 0x3ff) << 10 | (cursor_u16(&cursor) & 0x3ffU));
		text_add_code_point(decoded, code);
	}
}

static struct bytes as_utf8_lines(struct bytes text, struct text *copy)
{
	if (bytes_start_with(text, "\xff\xfe") || bytes_start_with(text, "\xfe\xff")) {
		decode_utf16(text, copy);
		text = text_bytes(copy);
	}
	if (text.size && !memchr(text.data, '\n', text.size - 1) &&
	    memchr(text.data, '\r', text.size)) {
		if (!copy->count)
			text_add_bytes(copy, text);
		text_replace(copy, 0, '\r', '\n');
		text = text_bytes(copy);
	}
	return text;
}

bool profile_add_text(struct profile *profile, const char *name, struct bytes text,
                      enum column column, const struct profile_options *options,
                      struct error *error)
{
	SCOPED(text) struct text copy = {0};
	struct source *source = profile_add_source(profile, name);

	text = as_utf8_lines(text, &copy);
	if (bytes_start_with(text, "\xef\xbb\xbf"))
		text = bytes_from(text, 3);
	bool is_script = looks_like_script(text);

	if (needs_capture(options) || options->detail == BY_LINE)
		return FAIL(error, "is text, which lacks what these options need; use the capture");
	if (!is_script && (options->detail == BY_MODULE || options->with_pid || options->with_tid ||
	                   options->root == ROOT_CPU || options->root == ROOT_HOST))
		return FAIL(error, "is folded text, which has no modules, process ids, CPUs or "
		                   "hosts; use the capture");
	return is_script ? read_script(profile, source, text, options, error)
	                 : read_folded(profile, source, text, column, options, error);
}
