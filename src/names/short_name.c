#include "names/short_name.h"

#include "base/lines.h"
#include "base/substring.h"
#include "names/jit_tier.h"
#include "names/name_syntax.h"

static struct bytes after_last(struct bytes text, char byte)
{
	const u8 *found = text.size ? memrchr(text.data, byte, text.size) : NULL;

	return found ? bytes_from(text, (u64)(found - text.data) + 1) : text;
}

/* "JS:*parse /app/main.js:3:17" or "py::parse:/app/main.py". */
static void add_script_name(struct text *out, struct bytes name, size_t tag_size,
                            const char *before_place, enum shortening step)
{
	struct bytes rest = bytes_from(name, tag_size);
	size_t size = find(rest, before_place);

	/* The names of accessors have a space in them. */
	if (*before_place == ' ' &&
	    (bytes_start_with(rest, "get ") || bytes_start_with(rest, "set "))) {
		struct bytes more = bytes_from(rest, size + 1);

		if (contains(more, " ") && find(more, " ") <= find(more, "/"))
			size += 1 + find(more, " ");
	}
	struct bytes file = after_last(bytes_from(rest, size + 1), '/');

	if (step < WITHOUT_PATHS) {
		text_add_bytes(out, name);
	} else if (step == WITHOUT_PATHS) {
		text_add_bytes(out, bytes_slice(name, 0, MIN(tag_size + size + 1, name.size)));
		text_add_bytes(out, file);
	} else {
		text_add_bytes(out, size ? bytes_slice(rest, 0, size) : file);
	}
}

/* After one colon, where a C++ namespace called py would have two or none. */
static bool is_python_place(struct bytes name)
{
	struct bytes rest = bytes_from(name, strlen(PYTHON_TAG));

	return find(rest, ":") < find(rest, "::");
}

static struct bytes text_of(struct bytes name, const struct name_part *part)
{
	return bytes_slice(name, part->start, part->end - part->start);
}

/* A lambda or closure, whose name means nothing without that of its function. */
static bool is_anonymous(struct bytes part)
{
	static const char *const numbered[] = {"func", "gowrap", "deferwrap", "$_"};

	for (size_t i = 0; i < COUNT_OF(numbered); i++)
		if (bytes_start_with(part, numbered[i]) && part.size > strlen(numbered[i]) &&
		    is_digit(part.data[strlen(numbered[i])]))
			return true;
	return bytes_start_with(part, "{") || bytes_start_with(part, "<lambda") ||
	       bytes_start_with(part, "'lambda");
}

static const struct name_part *first_of_own_name(struct bytes name, const name_part_vec *parts)
{
	const struct name_part *part = &vec_last(parts);

	while (part > parts->items &&
	       (is_anonymous(text_of(name, part)) || is_anonymous(text_of(name, part - 1))))
		part--;
	return part;
}

/* A name does not say which of its parts are classes, so this goes by how they are written. */
static bool is_class_of(struct bytes name, const struct name_part *owner,
                        const struct name_part *function)
{
	struct bytes text = text_of(name, owner), member = text_of(name, function);

	if (bytes_equal(text, bytes_of("std")) || bytes_start_with(text, "(anonymous "))
		return false;
	if (owner->has_arguments || starts_with_operator(member) || bytes_start_with(member, "~"))
		return true;
	for (size_t i = 0; i < text.size; i++)
		if ((text.data[i] >= 'A' && text.data[i] <= 'Z') || strchr("(<", text.data[i]))
			return true;
	return false;
}

/* Of Rust's "<a::Type as b::Trait>" and "<impl b::Trait for a::Type>", only "Type". */
static void add_class(struct text *out, struct bytes part)
{
	SCOPED(text) struct text plain = {0};

	add_without_templates(&plain, part);
	struct bytes type = text_bytes(&plain);

	if (bytes_start_with(type, "<") && bytes_end_with(type, ">")) {
		type = bytes_slice(type, 1, type.size - 2);
		type = bytes_slice(type, 0, find(type, " as "));
		if (contains(type, " for "))
			type = bytes_from(type, find(type, " for ") + strlen(" for "));
		else if (bytes_start_with(type, "impl "))
			type = bytes_from(type, strlen("impl "));
		if (!contains(type, "(") && !contains(type, "["))
			type = after_last(type, ':');
	}
	text_add_bytes(out, type);
}

/* Of the words that have both a slash and a dot or colon after it, as "(lib/a.py:3)" has. */
static void add_without_folders(struct text *out, struct bytes text)
{
	for (size_t at = 0, end; at < text.size; at = end + 1) {
		for (end = at; end < text.size && !strchr(" (", text.data[end]);)
			end++;
		struct bytes word = bytes_slice(text, at, end - at), file = after_last(word, '/');
		bool is_file = contains(file, ".") || contains(file, ":");

		text_add_bytes(out, is_file ? file : word);
		if (end < text.size)
			text_add_char(out, (char)text.data[end]);
	}
}

/* As in "I2C/C2I adapters", where the later words are as much the name as the first. */
static bool is_more_words(struct bytes rest)
{
	return rest.size > 1 && rest.data[0] == ' ' && is_letter(rest.data[1]) &&
	       !contains(rest, ":");
}

static void add_qualified_name(struct text *out, struct bytes name, enum shortening step)
{
	SCOPED(vec) name_part_vec parts = split_name(name);
	const struct name_part *own = first_of_own_name(name, &parts);
	struct bytes rest = bytes_from(name, vec_last(&parts).end);
	SCOPED(text) struct text kept = {0};
	size_t start = own->start, end = name.size;

	if (step == OWN_NAME_ONLY && !is_more_words(rest))
		end -= rest.size;
	if (step < OWN_NAME_ONLY && own > parts.items && is_class_of(name, own - 1, own)) {
		add_class(out, text_of(name, own - 1));
		text_add_bytes(out, bytes_slice(name, own[-1].end, start - own[-1].end));
	}
	add_without_templates(&kept, bytes_slice(name, start, end - start));
	if (step >= WITHOUT_PATHS && !starts_with_operator(text_bytes(&kept)))
		add_without_folders(out, text_bytes(&kept));
	else
		text_add_bytes(out, text_bytes(&kept));
}

void add_short_name(struct text *out, struct bytes name, enum shortening step)
{
	size_t before = out->count;

	if (v8_prefix_size(name))
		add_script_name(out, name, v8_prefix_size(name), " ", step);
	else if (bytes_start_with(name, PYTHON_TAG) && is_python_place(name))
		add_script_name(out, name, strlen(PYTHON_TAG), ":", step);
	else if (bytes_start_with(name, "[") || bytes_start_with(name, "RegExp:"))
		text_add_bytes(out, name);
	else if (step == WITHOUT_TEMPLATES)
		add_without_templates(out, name);
	else
		add_qualified_name(out, name, step);
	if (out->count == before)
		text_add_bytes(out, name);
}

void add_fitted_name(struct text *out, const char *name, size_t width)
{
	SCOPED(text) struct text form = {0};

	/* No character is wider than it has bytes. */
	if (strlen(name) <= width) {
		text_add(out, name);
		return;
	}
	text_add(&form, name);
	for (enum shortening step = 0;
	     step <= OWN_NAME_ONLY && text_width(text_bytes(&form)) > width; step++) {
		form.count = 0;
		add_short_name(&form, bytes_of(name), step);
	}
	text_add_shortened(out, text_string(&form), width);
}

size_t own_name_width(const char *name)
{
	SCOPED(text) struct text own = {0};

	add_short_name(&own, bytes_of(name), OWN_NAME_ONLY);
	return text_width(text_bytes(&own));
}
