#include "names/demangle.h"

#include <libiberty/demangle.h>
#include <setjmp.h>

#include "base/limits.h"
#include "base/lines.h"
#include "base/substring.h"

/* The demangler keeps tables of about 100 bytes per input byte on the stack. */
#define LONGEST_MANGLED (16 * KIB)
/* "::h" and sixteen digits. */
#define RUST_HASH_SIZE 19

struct sink {
	struct text *name;
	size_t start;
	jmp_buf too_long;
};

typedef int demangler(const char *mangled, int options, demangle_callbackref callback, void *sink);

/* Back references let a short symbol stand for gigabytes, and libiberty has no way to stop. */
static void collect(const char *part, size_t size, void *opaque)
{
	struct sink *sink = opaque;

	if (sink->name->count - sink->start + size > LIMIT_NAME_BYTES)
		longjmp(sink->too_long, 1);
	text_add_bytes(sink->name, (struct bytes){(const u8 *)part, size});
}

static bool run(demangler *decode, const char *mangled, int options, struct text *name)
{
	struct sink sink = {.name = name, .start = name->count};

	if (!setjmp(sink.too_long)) {
		if (decode(mangled, options, collect, &sink))
			return true;
	}
	sink.name->count = sink.start;
	return false;
}

/* With `has_dots`, ".." means "::" from the start, not only after the first code point. */
static void decode_rust_escapes(struct bytes rest, bool has_dots, struct text *name)
{
	static const char *const named[][2] = {{"SP$", "@"}, {"BP$", "*"}, {"RF$", "&"},
	                                       {"LT$", "<"}, {"GT$", ">"}, {"LP$", "("},
	                                       {"RP$", ")"}, {"C$", ","}};

	/* The compiler puts an underscore before an escape that would begin a component. */
	if (bytes_start_with(rest, "_$"))
		rest = bytes_from(rest, 1);
	while (rest.size) {
		struct bytes digits = bytes_from(rest, 2);
		size_t before = name->count;
		u64 code;

		if (bytes_start_with(rest, "$u") && take_hex(&digits, &code) && code &&
		    code < 0x110000 && bytes_start_with(digits, "$")) {
			text_add_code_point(name, (u32)code);
			rest = bytes_from(digits, 1);
			has_dots = true;
		} else if (bytes_start_with(rest, "::_$")) {
			text_add(name, "::");
			rest = bytes_from(rest, 3);
		} else if (has_dots && bytes_start_with(rest, "..")) {
			text_add(name, "::");
			rest = bytes_from(rest, 2);
		}
		for (size_t i = 0; i < COUNT_OF(named) && name->count == before; i++) {
			if (bytes_start_with(rest, "$") &&
			    bytes_start_with(bytes_from(rest, 1), named[i][0])) {
				text_add(name, named[i][1]);
				rest = bytes_from(rest, 1 + strlen(named[i][0]));
			}
		}
		if (name->count == before) {
			text_add_char(name, (char)rest.data[0]);
			rest = bytes_from(rest, 1);
		}
	}
}

static bool demangle_rust(const char *mangled, enum name_style style, struct text *name)
{
	size_t start = name->count;

	/* Legacy names end in a hash, and libiberty is slow to find that a C++ name has none. */
	if (!starts_with(mangled, "_R") && !strstr(mangled, "17h"))
		return false;
	if (!run(rust_demangle_callback, mangled, style == NAMES_FULL ? DMGL_VERBOSE : 0, name))
		return false;
	/* libiberty leaves the escapes of legacy names alone from the first that is not ASCII. */
	if (strchr(mangled, '$')) {
		SCOPED(memory) char *escaped = string_copy(bytes_from(text_bytes(name), start));

		name->count = start;
		decode_rust_escapes(bytes_of(escaped), false, name);
	}
	return true;
}

static bool ends_in_rust_hash(struct bytes path)
{
	struct bytes hash = bytes_from(path, path.size - RUST_HASH_SIZE),
		     digits = bytes_from(hash, 3);
	u64 value;

	return path.size > RUST_HASH_SIZE && bytes_start_with(hash, "::h") &&
	       take_hex(&digits, &value) && !digits.size;
}

bool demangle_rest_of_rust(struct bytes readable, enum name_style style, struct text *name)
{
	size_t end = MIN(find(readable, ".llvm."), find(readable, " (.llvm."));
	struct bytes path = bytes_slice(readable, 0, MIN(end, find(readable, " [clone .llvm.")));

	if (ends_in_rust_hash(path)) {
		if (style != NAMES_FULL)
			path.size -= RUST_HASH_SIZE;
	} else if (!(contains(path, "$LT$") && contains(path, "$GT$")) &&
	           !contains(path, "$u7b$$u7b$")) {
		return false;
	}
	decode_rust_escapes(path, contains(path, "$"), name);
	return true;
}

static bool is_capital(struct bytes text)
{
	return text.size && text.data[0] >= 'A' && text.data[0] <= 'Z';
}

/* Takes the escape and two hexadecimal digits. */
static bool take_ocaml_escape(struct bytes *rest, const char *escape, struct text *name)
{
	struct bytes digits = bytes_slice(*rest, strlen(escape), 2);

	if (!bytes_start_with(*rest, escape) || digits.size < 2 || hex_digit(digits.data[0]) < 2 ||
	    hex_digit(digits.data[1]) < 0)
		return false;
	text_add_char(name, (char)(16 * hex_digit(digits.data[0]) + hex_digit(digits.data[1])));
	*rest = bytes_from(*rest, strlen(escape) + 2);
	return true;
}

/*
 * A module and its function are joined by "__" up to OCaml 5.0, and later by "." or "$".
 * Other characters are $XX, or $$XX where "$" joins.
 */
bool demangle_ocaml(struct bytes symbol, struct text *name)
{
	struct bytes rest = bytes_from(symbol, strlen("caml"));

	if (!bytes_start_with(symbol, "caml") || !is_capital(rest) ||
	    !(contains(rest, "__") || contains(rest, ".") || contains(rest, "$")) ||
	    contains(rest, "::"))
		return false;
	bool dollar_may_join = !contains(rest, "."), in_module = true;
	const char *escape = "$";

	while (rest.size) {
		if (bytes_start_with(rest, "__")) {
			text_add_char(name, '.');
			rest = bytes_from(rest, 2);
			in_module = is_capital(rest);
		} else if (dollar_may_join && in_module && rest.data[0] == '$') {
			text_add_char(name, '.');
			rest = bytes_from(rest, 1);
			in_module = is_capital(rest);
			escape = "$$";
		} else if (!take_ocaml_escape(&rest, escape, name)) {
			text_add_char(name, (char)rest.data[0]);
			rest = bytes_from(rest, 1);
		}
	}
	return true;
}

static bool demangle_cxx(const char *mangled, enum name_style style, struct text *name)
{
	int options = DMGL_ANSI | DMGL_NO_RECURSE_LIMIT | (style == NAMES_FULL ? DMGL_PARAMS : 0);
	const char *clone = strchr(mangled, '.');

	if (!run(cplus_demangle_v3_callback, mangled, options, name))
		return false;
	if (clone && style == NAMES_SHORT)
		text_format(name, " [clone %s]", clone);
	return true;
}

void demangle(struct bytes symbol, enum name_style style, struct text *name)
{
	if ((bytes_start_with(symbol, "_Z") || bytes_start_with(symbol, "_R")) &&
	    symbol.size <= LONGEST_MANGLED) {
		struct bytes rest = symbol;
		SCOPED(memory) char *mangled = string_copy(take_until(&rest, '@'));
		struct bytes suffix = bytes_from(symbol, strlen(mangled));

		if (demangle_rust(mangled, style, name) || demangle_cxx(mangled, style, name)) {
			if (style != NAMES_PERF || bytes_equal(suffix, bytes_of("@plt")))
				text_add_bytes(name, suffix);
			return;
		}
	}
	if (!demangle_ocaml(symbol, name))
		text_add_bytes(name, symbol);
}
