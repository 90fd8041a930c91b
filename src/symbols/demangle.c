#include "symbols/demangle.h"

#include <libiberty/demangle.h>
#include <setjmp.h>

#include "base/limits.h"
#include "base/lines.h"

/* The demangler keeps tables of about 100 bytes per input byte on the stack. */
#define LONGEST_MANGLED (16 * KIB)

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

/* libiberty leaves the escapes of legacy Rust names alone from the first that is not ASCII. */
static void decode_rust_escapes(struct text *name, size_t start)
{
	SCOPED(memory) char *escaped = string_copy(bytes_from(text_bytes(name), start));
	static const char *const named[][2] = {{"SP$", "@"}, {"BP$", "*"}, {"RF$", "&"},
	                                       {"LT$", "<"}, {"GT$", ">"}, {"LP$", "("},
	                                       {"RP$", ")"}, {"C$", ","}};
	struct bytes rest = bytes_of(escaped);

	name->count = start;
	for (bool past_escape = false; rest.size;) {
		struct bytes digits = bytes_from(rest, 2);
		size_t before = name->count;
		u64 code;

		if (bytes_start_with(rest, "$u") && take_hex(&digits, &code) && code < 0x110000 &&
		    bytes_start_with(digits, "$")) {
			text_add_code_point(name, (u32)code);
			rest = bytes_from(digits, 1);
			past_escape = true;
		} else if (past_escape && bytes_start_with(rest, "..")) {
			text_add(name, "::");
			rest = bytes_from(rest, 2);
		}
		for (size_t i = 0; i < COUNT_OF(named) && name->count == before; i++) {
			if (rest.data[0] == '$' &&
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

	if (!run(rust_demangle_callback, mangled, style == NAMES_FULL ? DMGL_VERBOSE : 0, name))
		return false;
	if (strchr(mangled, '$'))
		decode_rust_escapes(name, start);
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
	text_add_bytes(name, symbol);
}
