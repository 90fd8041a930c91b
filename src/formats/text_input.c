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

	if (options->off_cpu || options->wall || options->fields.count || options->where ||
	    options->weight_field || options->detail == BY_LINE || options->detail == BY_ADDRESS ||
	    options->root == ROOT_CGROUP)
		return FAIL(error, "is text, which lacks what these options need; use the capture");
	if (!is_script && (options->detail == BY_MODULE || options->with_pid || options->with_tid ||
	                   options->root == ROOT_CPU || options->root == ROOT_HOST))
		return FAIL(error, "is folded text, which has no modules, process ids, CPUs or "
		                   "hosts; use the capture");
	return is_script ? read_script(profile, source, text, options, error)
	                 : read_folded(profile, source, text, column, options, error);
}
