#include "base/event_name.h"

#include <fnmatch.h>

#include "base/alloc.h"
#include "base/lines.h"
#include "base/text.h"

#define MODIFIERS "ukhIGHpPSDWebRX"

static struct bytes without_modifiers(struct bytes name)
{
	size_t start = name.size;

	while (start && strchr(MODIFIERS, name.data[start - 1]))
		start--;
	return start && name.data[start - 1] == ':' ? bytes_slice(name, 0, start - 1) : name;
}

struct bytes event_base_name(const char *name)
{
	struct bytes rest = bytes_of(name);
	struct bytes before_slash = take_until(&rest, '/');
	struct bytes terms = take_until(&rest, '/');
	struct bytes first_term = take_until(&terms, ',');

	if (!first_term.size)
		return without_modifiers(before_slash);
	if (!memchr(first_term.data, '=', first_term.size) &&
	    !bytes_equal(first_term, bytes_of("no-inherit")))
		return without_modifiers(first_term);
	/* cpu/event=0x3c/ has nothing but its terms to tell it from its neighbours. */
	if (bytes_start_with(first_term, "event=") || bytes_start_with(first_term, "config="))
		return bytes_slice(bytes_of(name), 0, (u64)(strrchr(name, '/') - name) + 1);
	return without_modifiers(before_slash);
}

bool event_names_split_over_cores(const char *a, const char *b)
{
	return strchr(a, '/') && strchr(b, '/') && strncmp(a, b, strcspn(a, "/") + 1) != 0 &&
	       bytes_equal(event_base_name(a), event_base_name(b));
}

unsigned event_name_levels(const char *name)
{
	const char *modifiers = name + strlen(name);
	unsigned levels = 0;

	while (modifiers > name && strchr(MODIFIERS, modifiers[-1]))
		modifiers--;
	if (modifiers == name || !strchr(":/", modifiers[-1]))
		return 0;
	if (strchr(modifiers, 'u'))
		levels |= LEVEL_USER;
	if (strchr(modifiers, 'k'))
		levels |= LEVEL_KERNEL;
	return !levels && strchr(modifiers, 'h') ? LEVEL_HYPERVISOR : levels;
}

struct bytes event_name_pmu(const char *name)
{
	struct bytes rest = bytes_of(name);
	struct bytes before_slash = take_until(&rest, '/');

	/* In cycles/period=1000/ that part is the event. */
	if (!rest.size || event_base_name(name).data == before_slash.data)
		return (struct bytes){0};
	return before_slash;
}

static struct bytes usual_name(const char *name)
{
	static const char *const aliases[][2] = {
		{"cpu-cycles", "cycles"},   {"branch-instructions", "branches"},
		{"faults", "page-faults"},  {"cpu", "cpu-clock"}, /* in Go's profiles */
		{"cs", "context-switches"}, {"migrations", "cpu-migrations"}};
	struct bytes base = event_base_name(name);

	for (size_t i = 0; i < COUNT_OF(aliases); i++)
		if (bytes_equal(base, bytes_of(aliases[i][0])))
			return bytes_of(aliases[i][1]);
	return base;
}

bool event_names_match(const char *a, const char *b)
{
	return bytes_equal(usual_name(a), usual_name(b));
}

/* A comma between slashes separates the terms of one event. */
static size_t first_member_size(const char *list)
{
	bool in_terms = false;
	size_t size = 0;

	for (; list[size] && (list[size] != ',' || in_terms); size++)
		in_terms ^= list[size] == '/';
	return size;
}

bool event_name_is_pattern(const char *name)
{
	return name && (strpbrk(name, "*?") || name[first_member_size(name)]);
}

static bool member_matches(const char *member, const char *name)
{
	SCOPED(memory) char *base = string_copy(event_base_name(name));
	unsigned levels = event_name_levels(member), own_levels = event_name_levels(name);

	if (fnmatch(member, name, 0) == 0 || fnmatch(member, base, 0) == 0)
		return true;
	return event_names_match(member, name) && (!levels || !own_levels || levels & own_levels);
}

bool event_pattern_matches(const char *pattern, const char *name)
{
	while (*pattern) {
		size_t size = first_member_size(pattern);
		SCOPED(memory)
		char *member = string_copy((struct bytes){(const u8 *)pattern, size});

		if (member_matches(member, name))
			return true;
		pattern += size + (pattern[size] == ',');
	}
	return false;
}
