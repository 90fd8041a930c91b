#include "names/tidy.h"

#include "base/lines.h"
#include "base/substring.h"

#define NOWHERE SIZE_MAX
#define MOST_CLONE_SUFFIXES 8
#define LONGEST_INLINE_CHAIN 256

/* V8, CPython and others write "Tag:" or "py::" before text that may hold any bracket. */
static bool is_tagged(struct bytes name)
{
	size_t size = 0;

	while (size < name.size && is_letter(name.data[size]))
		size++;
	struct bytes rest = bytes_from(name, size);

	return bytes_start_with(name, "py::") ||
	       (bytes_start_with(rest, ":") && !bytes_start_with(rest, "::"));
}

/* "Lcom/acme/Cart;::total" or "Lcom/acme/Cart;total(I)J" becomes "com.acme.Cart::total". */
static bool tidy_jvm_descriptor(struct bytes readable, struct text *name)
{
	struct bytes method = readable;
	struct bytes class = take_until(&method, ';');
	size_t start = name->count;

	if (!bytes_start_with(class, "L") || class.size == readable.size || class.size < 2 ||
	    contains(class, " ") || contains(class, ":"))
		return false;
	text_add_bytes(name, bytes_from(class, 1));
	text_replace(name, start, '/', '.');
	while (bytes_start_with(method, ":") || bytes_start_with(method, "."))
		method = bytes_from(method, 1);
	if (method.size)
		text_add(name, "::");
	text_add_bytes(name, take_until(&method, '('));
	return true;
}

static struct bytes without_qualifiers(struct bytes name)
{
	static const char *const qualifiers[] = {" const", " volatile", " &&", " &", " noexcept"};

	for (size_t i = 0; i < COUNT_OF(qualifiers);) {
		if (bytes_end_with(name, qualifiers[i])) {
			name.size -= strlen(qualifiers[i]);
			i = 0;
		} else {
			i++;
		}
	}
	return name;
}

/* Where the bracket opens that the name ends with. */
static size_t opening_of_last(struct bytes name, u8 open, u8 close)
{
	size_t depth = 0;

	if (!name.size || name.data[name.size - 1] != close)
		return NOWHERE;
	for (size_t at = name.size; at--;) {
		depth += name.data[at] == close;
		if (name.data[at] == open && !--depth)
			return at;
	}
	return NOWHERE;
}

/* The return type ends at the last space outside brackets, short of any operator's name. */
static struct bytes without_return_type(struct bytes name)
{
	static const char *const special[] = {"thunk to ", " for "};
	size_t start = 0, depth = 0;

	for (size_t i = 0; i < COUNT_OF(special); i++)
		if (contains(name, special[i]))
			return name;
	for (size_t at = 0; at < name.size; at++) {
		u8 byte = name.data[at];
		bool starts_word = at == 0 || name.data[at - 1] == ':' || name.data[at - 1] == ' ';

		if (!depth && starts_word && bytes_start_with(bytes_from(name, at), "operator"))
			break;
		if (strchr("(<[{", byte))
			depth++;
		else if (strchr(")>]}", byte) && depth)
			depth--;
		else if (byte == ' ' && !depth &&
		         !bytes_start_with(bytes_from(name, at), " const::"))
			start = at + 1;
	}
	return bytes_from(name, start);
}

/* Takes GNU's " [clone .cold]" or LLVM's " (.cold)" from the end. Returns ".cold", or nothing. */
static struct bytes take_clone_suffix(struct bytes *name)
{
	static const char *const openings[] = {" [clone .", " (."};
	size_t bracket = MIN(opening_of_last(*name, '[', ']'), opening_of_last(*name, '(', ')'));
	struct bytes suffix = bytes_from(*name, bracket - 1);

	for (size_t i = 0; i < COUNT_OF(openings); i++) {
		size_t dot = strlen(openings[i]) - 1;

		if (bytes_start_with(suffix, openings[i]) &&
		    (is_letter(suffix.data[dot + 1]) || suffix.data[dot + 1] == '_')) {
			name->size -= suffix.size;
			return bytes_slice(suffix, dot, suffix.size - dot - 1);
		}
	}
	return (struct bytes){0};
}

/* Takes "@plt" or a symbol's version from the end. */
static struct bytes take_version(struct bytes *name)
{
	const u8 *at = name->size ? memchr(name->data, '@', name->size) : NULL;
	struct bytes version = bytes_from(*name, at ? (u64)(at - name->data) : name->size);

	if (contains(version, ")") || contains(version, " "))
		return (struct bytes){0};
	name->size -= version.size;
	return version;
}

static void tidy_signature(struct bytes readable, struct text *name)
{
	/* .NET's "[OptimizedTier1]" follows the parameters, and stays. */
	size_t suffix = MIN(opening_of_last(readable, '[', ']'), readable.size);
	struct bytes signature = trim_right(bytes_slice(readable, 0, suffix));
	struct bytes unqualified = without_qualifiers(signature);
	size_t parameters = opening_of_last(unqualified, '(', ')');
	struct bytes function = bytes_slice(unqualified, 0, parameters);

	if (parameters == NOWHERE || !parameters || strchr(" .:", function.data[parameters - 1]) ||
	    bytes_end_with(function, "operator")) {
		text_add_bytes(name, readable);
		return;
	}
	text_add_bytes(name, without_return_type(function));
	text_add_bytes(name, bytes_from(readable, signature.size));
}

void tidy_name(struct bytes readable, enum name_style style, struct text *name)
{
	if (bytes_start_with(readable, "_Z") || bytes_start_with(readable, "_R")) {
		demangle(readable, style, name);
		return;
	}
	if (!is_tagged(readable) &&
	    (demangle_ocaml(readable, name) || demangle_rest_of_rust(readable, style, name)))
		return;
	if (style == NAMES_FULL || is_tagged(readable)) {
		text_add_bytes(name, readable);
		return;
	}
	if (tidy_jvm_descriptor(readable, name))
		return;

	struct bytes version = take_version(&readable), clones[MOST_CLONE_SUFFIXES];
	size_t count = 0;

	while (count < MOST_CLONE_SUFFIXES && (clones[count] = take_clone_suffix(&readable)).size)
		count++;
	tidy_signature(readable, name);
	/* In the form that demangle() gives, so that a function has one name in every input. */
	if (count) {
		text_add(name, " [clone ");
		while (count--)
			text_add_bytes(name, clones[count]);
		text_add_char(name, ']');
	}
	text_add_bytes(name, version);
}

struct bytes take_outermost_method(struct bytes *chain)
{
	struct bytes method = bytes_slice(*chain, 0, find(*chain, "->"));

	*chain = bytes_from(*chain, method.size + strlen("->"));
	return method;
}

/* "Lcom/acme/Cart;::total" or "com.acme.Cart::total", with or without a signature. */
static bool is_jvm_method(struct bytes method)
{
	struct bytes parameters = method;
	struct bytes name = take_until(&parameters, '(');

	if (bytes_start_with(name, "L") && find(name, ";") < find(name, " "))
		return true;
	if (name.size < method.size && !contains(parameters, ")"))
		return false;
	return (contains(name, "::") || contains(name, ".")) && !contains(name, " ") &&
	       !bytes_end_with(name, "::operator") && !is_tagged(name);
}

bool is_inline_chain(struct bytes readable)
{
	if (!contains(readable, "->") || bytes_end_with(readable, "->"))
		return false;
	for (size_t count = 0; readable.size; count++)
		if (count == LONGEST_INLINE_CHAIN ||
		    !is_jvm_method(take_outermost_method(&readable)))
			return false;
	return true;
}
