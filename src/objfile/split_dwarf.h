/*
 * The split DWARF of one module of one capture. Files are looked for when a unit is first needed,
 * and matched by its id. For the thread that holds the module's debug information.
 */
#pragma once

#include "objfile/elf_file.h"
#include "objfile/inlined_calls.h"

/* A file that may hold split DWARF. */
struct split_source {
	const struct elf_file *elf;
	const char *location;
};

typedef VEC(struct split_source) split_source_vec;

/* From the cheapest way to look to the most expensive. */
enum split_search {
	SPLIT_PACKAGES, /* .dwp files named after the binary */
	SPLIT_BY_NAME,  /* the .dwo file that the skeleton names */
	SPLIT_ANYWHERE, /* every supplied file that could hold split DWARF */
};

struct split_finder {
	/* Adds to `files`. Only SPLIT_BY_NAME is asked more than once. */
	void (*find)(void *context, enum split_search search, const struct skeleton *skeleton,
	             split_source_vec *files);
	void *context; /* is freed with the split DWARF */
};

struct split_dwarf;

struct split_dwarf *split_dwarf_create(struct split_finder finder);
void split_dwarf_destroy(struct split_dwarf *split);

/* The file with the skeleton's unit, or null. */
const struct split_source *split_dwarf_file(struct split_dwarf *split,
                                            const struct skeleton *skeleton);
/* Like function_index_lookup() on the split unit, which replaces the query's root. False if it is
 * missing. */
bool split_dwarf_lookup(struct split_dwarf *split, struct unit_query query,
                        source_frame_vec *frames);
/* Warns of the units that were needed and are missing or corrupt. */
void split_dwarf_report(const struct split_dwarf *split, const char *binary,
                        struct notes *warnings);
