#include "view/entry_points.h"

#include "base/lines.h"

static bool is_among(struct bytes name, const char *const *names, size_t count)
{
	for (size_t i = 0; i < count && name.size; i++)
		if (name.data[0] == (u8)names[i][0] && bytes_equal(name, bytes_of(names[i])))
			return true;
	return false;
}

static enum entry_kind entry_kind_of(struct bytes function)
{
	static const char *const outermost[] = {"_start",         "_dl_start_user",
	                                        "clone",          "__clone",
	                                        "clone3",         "__clone3",
	                                        "__GI___clone",   "__GI___clone3",
	                                        "thread_start",   "__start_context",
	                                        "runtime.goexit", "runtime.goexit.abi0",
	                                        "runtime.rt0_go", "runtime.rt0_go.abi0",
	                                        "runtime.mstart", "runtime.mstart.abi0"};
	static const char *const below_start_up[] = {"main",
	                                             "__libc_start_main",
	                                             "__libc_start_call_main",
	                                             "start_thread",
	                                             "_dl_start",
	                                             "_dl_init",
	                                             "runtime.main",
	                                             "runtime.mcall",
	                                             "runtime.systemstack.abi0",
	                                             "runtime.morestack.abi0"};
	struct bytes unversioned = take_until(&function, '@');

	if (is_among(unversioned, outermost, COUNT_OF(outermost)))
		return ENTRY_OUTERMOST;
	if (is_among(unversioned, below_start_up, COUNT_OF(below_start_up)))
		return ENTRY_BELOW_START_UP;
	return NO_ENTRY;
}

enum entry_kind entry_kind_at(const struct profile *profile, const struct location *location)
{
	const struct line *line = location_lines(profile, location);

	if (line->is_nameless)
		return NO_ENTRY;
	return entry_kind_of(profile->functions.items[line->function].name);
}

bool is_dynamic_loader(const struct source_mapping *mapping)
{
	return starts_with(mapping->name, "ld-") || starts_with(mapping->name, "ld64.");
}

bool is_c_library(const struct source_mapping *mapping)
{
	return starts_with(mapping->name, "libc.") || starts_with(mapping->name, "libc-") ||
	       starts_with(mapping->name, "libpthread") || is_dynamic_loader(mapping);
}
