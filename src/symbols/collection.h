/* The symbol files in one directory, archive or single file, by build id and by name. */
#pragma once

#include "base/intern.h"
#include "input/archive.h"
#include "symbols/file.h"
#include "symbols/lookups.h"

struct listing {
	struct symbol_file *file;
	enum kind kind;
	struct build_id id;     /* empty if it has none, or was not opened to find out */
	const char *path;       /* where it was on its machine, as far as its place here tells */
	u32 same_id, same_name; /* the listing before it with that property, or NO_ID */
	u64 fingerprint;        /* of its location, and of the file or archive that holds it */
};

struct collection {
	const struct spool_options *spooling;
	VEC(struct listing) listings;
	struct interner names, ids, paths;
	id_vec last_of_name, last_of_id;
	VEC(struct unpacked *) archives;
	struct notes damage;
	u64 fingerprint;            /* of all listings */
	u64 kernel_fingerprint;     /* of the kallsyms and the kernel modules */
	u64 without_id_fingerprint; /* of the ELF files that have no build id */
	struct lookup_log *log;     /* of the finds; may be null */
};

struct collection *collection_create(const struct spool_options *spooling);
void collection_destroy(struct collection *collection);

/* A directory, an archive or one file. What cannot be read leaves a note in `damage`. */
void collection_add_path(struct collection *collection, const char *path);
/* Borrows the archive. */
void collection_add_unpacked(struct collection *collection, const char *location,
                             const struct unpacked *archive);

/* The last listing with the id or base name, or NO_ID. */
u32 collection_find_id(const struct collection *collection, const struct build_id *id);
u32 collection_find_name(const struct collection *collection, struct bytes name);
/* The fingerprint of all listings with the id or base name; 0 if there is none. */
u64 collection_fingerprint_id(const struct collection *collection, const struct build_id *id);
u64 collection_fingerprint_name(const struct collection *collection, struct bytes name);
