#include "names/package.h"

#include "base/lines.h"
#include "base/substring.h"
#include "names/jit_tier.h"
#include "names/name_syntax.h"

/* All of the text if the mark is not there. */
static struct bytes after_last(struct bytes text, const char *mark)
{
	while (contains(text, mark))
		text = bytes_from(text, find(text, mark) + strlen(mark));
	return text;
}

/* Drops ":3" or ":3:17". */
static struct bytes without_position(struct bytes place)
{
	for (size_t end = place.size; end--;) {
		if (place.data[end] == ':')
			place.size = end;
		else if (!is_digit(place.data[end]))
			break;
	}
	return place;
}

/* What npm installed, a part of Node, or else the file. */
static struct bytes javascript_package(struct bytes function_and_place)
{
	struct bytes place = function_and_place, function = take_until(&place, ' ');
	bool is_accessor =
		bytes_equal(function, bytes_of("get")) || bytes_equal(function, bytes_of("set"));

	if (is_accessor && find(place, " ") < find(place, "/"))
		take_until(&place, ' ');
	place = without_position(place);
	if (bytes_start_with(place, "node:"))
		return take_until(&place, '/');
	if (!contains(place, "node_modules/"))
		return place;
	place = after_last(place, "node_modules/");
	size_t scope = bytes_start_with(place, "@") ? find(place, "/") + 1 : 0;

	return bytes_slice(place, 0, scope + find(bytes_from(place, scope), "/"));
}

/* The top-level package of what is installed, or else the file. */
static struct bytes python_package(struct bytes file)
{
	struct bytes rest;

	if (contains(file, "/site-packages/") || contains(file, "/dist-packages/")) {
		rest = after_last(file, "-packages/");
	} else if (contains(file, "/lib/python3") || contains(file, "/lib64/python3")) {
		rest = after_last(file, "/python3");
		take_until(&rest, '/');
	} else {
		return file;
	}
	struct bytes package = take_until(&rest, '/');

	return take_until(&package, '.');
}

/* The file of "py::parse:/app/main.py" or of py-spy's "parse (app/main.py:3)"; else nothing. */
static struct bytes python_file(struct bytes name)
{
	struct bytes rest = bytes_from(name, strlen(PYTHON_TAG));

	/* After one colon, where a C++ namespace called py would have two or none. */
	if (bytes_start_with(name, PYTHON_TAG) && find(rest, ":") < find(rest, "::"))
		return bytes_from(rest, find(rest, ":") + 1);
	rest = bytes_from(name, find(name, " (") + strlen(" ("));
	if (!bytes_end_with(rest, ")"))
		return (struct bytes){0};
	rest = without_position(bytes_slice(rest, 0, rest.size - 1));
	return bytes_end_with(rest, ".py") ? rest : (struct bytes){0};
}

/* Of "<a::Type as b::Trait>": the type's crate, or the trait's if the type has none. */
static struct bytes crate_of_impl(struct bytes part)
{
	size_t end = find(part, "::"), start = end;

	if (end == part.size)
		return (struct bytes){0};
	while (start && !strchr("<&*([ ,", part.data[start - 1]))
		start--;
	return bytes_slice(part, start, end - start);
}

static bool is_lambda(struct bytes part)
{
	return bytes_start_with(bytes_from(part, 1), "lambda") && !is_letter(part.data[0]);
}

/* Inner namespaces cannot be told from classes, nor Rust's modules from either. */
static struct bytes outermost_namespace(struct bytes name, const name_part_vec *parts)
{
	const struct name_part *first = parts->items;
	struct bytes outermost = bytes_slice(name, first->start, first->end - first->start);

	if (bytes_start_with(outermost, "<"))
		return crate_of_impl(outermost);
	/* An anonymous namespace, or the function that a local name is in. */
	if (contains(outermost, "(") || is_lambda(bytes_from(name, first[1].start)))
		return (struct bytes){0};
	return outermost;
}

static u8 separator_after(struct bytes name, const struct name_part *part)
{
	return name.data[part[1].start - 1];
}

static bool is_capitalised(struct bytes name, const struct name_part *part)
{
	return part->start < name.size && name.data[part->start] >= 'A' &&
	       name.data[part->start] <= 'Z';
}

/* The last part of the package, in a name of Go, the JVM or .NET. */
static const struct name_part *end_of_dotted_package(struct bytes name, const name_part_vec *parts)
{
	const struct name_part *first = parts->items, *function = &vec_last(parts);
	const struct name_part *after_slash = NULL;

	for (const struct name_part *part = first; part < function; part++) {
		if (separator_after(name, part) == ':')
			return part - 1;
		if (separator_after(name, part) == '/')
			after_slash = part + 1;
	}
	/* java/util/HashMap.get ends in a class, and net/http.Get in a package. */
	if (after_slash)
		return is_capitalised(name, after_slash) ? after_slash - 1 : after_slash;
	for (const struct name_part *part = first + 1; part < function; part++)
		if (is_capitalised(name, part))
			return part - 1;
	return first;
}

static void add_qualifier(struct text *out, struct bytes name)
{
	SCOPED(text) struct text without_templates = {0};

	add_without_templates(&without_templates, after_last(name, "thunk to "));
	struct bytes plain = text_bytes(&without_templates);
	SCOPED(vec) name_part_vec parts = split_name(plain);
	size_t start = parts.items[0].start;

	if (parts.count == 1)
		return;
	if (separator_after(plain, parts.items) == ':')
		text_add_bytes(out, outermost_namespace(plain, &parts));
	else
		text_add_bytes(out, bytes_slice(plain, start,
		                                end_of_dotted_package(plain, &parts)->end - start));
}

void add_package(struct text *out, struct bytes name)
{
	if (!name.size || bytes_start_with(name, "[") || bytes_start_with(name, "RegExp:"))
		return;
	if (v8_prefix_size(name))
		text_add_bytes(out, javascript_package(bytes_from(name, v8_prefix_size(name))));
	else if (python_file(name).size)
		text_add_bytes(out, python_package(python_file(name)));
	else
		add_qualifier(out, name);
}
