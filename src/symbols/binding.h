/* The files that name one module of one capture, and how far they can be trusted. */
#pragma once

#include "base/text.h"
#include "machine/module.h"
#include "symbols/file.h"

enum module_status {
	STATUS_MISSING,
	STATUS_MISMATCH, /* files were found, but none can be the one that ran */
	STATUS_UNVERIFIED,
	STATUS_STRIPPED, /* verified, but it names only what it exports */
	STATUS_VERIFIED,
};

/* How a candidate was found. Only the best kind that survives the evidence counts. */
enum provenance {
	FOUND_BY_ID,
	FOUND_BY_PIN,
	FOUND_IN_CAPTURE,
	FOUND_BY_INODE,
	FOUND_BY_PATH,
	FOUND_BY_NAME,
};

/* One build of a module. It has ELF files, or else `table`. */
struct candidate {
	enum provenance provenance;
	struct symbol_file *code;            /* for instructions and unwinding */
	struct symbol_file *debug;           /* for names; often the same file */
	struct symbol_file *supplement;      /* dwz's */
	struct split_dwarf *split;           /* owned; null without debug information */
	struct symbol_file *table;           /* a kallsyms, perf map or jitdump */
	const struct symtab *kernel_symbols; /* the module's part of a kallsyms or capture */
	u64 shift; /* added to an offset into the kernel or a kernel module */
	bool refuted;
};

struct binding {
	const struct module *module;
	VEC(struct candidate) candidates;
	const struct candidate *chosen; /* null if there is none */
	struct symbol_file *carried;    /* owned; the table of the symbols that the capture has */
	bool has_mismatch;
	char *reason;       /* why no file is used, if more can be said than that none was found */
	struct notes trace; /* every file tried */
	struct notes warnings; /* about files that are corrupt, or cannot be the ones that ran */
};

/* Whether it is one of the files in which perf inject --jit wraps each generated function. */
static inline bool is_injected_code(const struct module *module)
{
	return module->kind == MODULE_FILE && starts_with(path_base(module->path), "jitted-") &&
	       ends_with(module->path, ".so");
}

/* Either ELF file has the segments. Null if there is none. */
static inline const struct elf_file *candidate_elf(const struct candidate *candidate)
{
	const struct symbol_file *file = candidate->code ? candidate->code : candidate->debug;

	return file ? &file->elf : NULL;
}

/* It may be null. A kernel module's would need relocating first. */
static inline bool candidate_has_debug_info(const struct candidate *candidate)
{
	return candidate && candidate->debug && candidate->debug->elf.has_dwarf &&
	       candidate->debug->elf.type != ET_REL;
}

static inline const char *candidate_location(const struct candidate *candidate)
{
	if (candidate->table)
		return candidate->table->location;
	if (candidate->code)
		return candidate->code->location;
	return candidate->debug ? candidate->debug->location : "";
}

/* Turns an offset into the module into an address as the candidate's files have it. */
bool candidate_address(const struct candidate *candidate, const struct module *module, u64 offset,
                       u64 *address);
/* Empty for generated code. */
const struct symtab *candidate_symtab(const struct candidate *candidate);
/* Null in a gap. */
const struct symbol *candidate_symbol(const struct candidate *candidate, u64 address);
/* Where the unwind range starts that has this offset into the module; 0 if a symbol covers it. */
u64 binding_unwind_start(const struct binding *binding, u64 offset);
/* Null unless it has ELF files. `location`, if not null, gets that of the file they are from. */
const struct elf_symbols *candidate_elf_symbols(const struct candidate *candidate,
                                                const char **location);

/* Chooses the first of the best candidates that are not refuted. */
void binding_choose(struct binding *binding);
PRINTF_LIKE(3)
void binding_reject(struct binding *binding, const char *location, const char *format, ...);
/* Whether they unwind and name alike, however their files were found. */
bool binding_has_same_files(const struct binding *a, const struct binding *b);
enum module_status binding_status(const struct binding *binding);
const char *module_status_name(enum module_status status);
void binding_release(struct binding *binding);
