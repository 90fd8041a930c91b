/*
 * One file that may name addresses. It is opened and parsed on first use, by whichever thread
 * asks first, and is then shared by the captures of a run until it is closed.
 */
#pragma once

#include <pthread.h>

#include "input/kind.h"
#include "objfile/debug_info.h"
#include "objfile/elf_symbols.h"
#include "objfile/jit.h"
#include "objfile/kallsyms.h"
#include "objfile/unwind_ranges.h"

/* Data that the unwinder derives from an ELF file, kept here so that captures share it too. */
struct attachment {
	void (*destroy)(struct attachment *attachment);
};

/* For symbols/open_files.c, and guarded by its lock. */
struct file_use {
	bool is_managed; /* it lives as long as the store, so it is closed when no longer needed */
	bool is_listed;
	u32 references;
	u64 last_release;
};

struct symbol_file {
	char *location;              /* for messages */
	bool on_disk;                /* the location is its path */
	struct bytes given;          /* its contents, if it is not on disk */
	struct build_id filed_under; /* by a cache; all the identity that a kallsyms has */
	const struct spool_options *spooling;
	pthread_mutex_t lock, debug_info_lock;
	struct file_use use;

	/* All from here on is set by symbol_file_open(), and cleared by symbol_file_close(). */
	bool opened, usable;
	struct error problem; /* why it cannot be used */
	struct blob stored, plain;
	struct bytes bytes;
	enum kind kind;
	union {
		struct { /* KIND_ELF; all but the outline is made on first use */
			struct elf_file elf;
			_Atomic bool has_symbols;
			struct elf_symbols symbols;
			_Atomic bool has_unwind_ranges;
			keyed_vec unwind_ranges;
			struct debug_info *debug_info;
			bool debug_info_has_lines;
			struct attachment *_Atomic attachment;
		};
		struct kallsyms kallsyms; /* KIND_KALLSYMS */
		struct jit_code jit;      /* KIND_JITDUMP and KIND_PERF_MAP */
	};
};

typedef VEC(struct symbol_file *) file_vec;

/* `given` is empty for a file on disk. */
struct symbol_file *symbol_file_create(const char *location, struct bytes given,
                                       const struct spool_options *spooling);
void symbol_file_destroy(struct symbol_file *file);

/* Reads it as `kind`. False if it is something else or corrupt; `problem` then says so. */
bool symbol_file_open(struct symbol_file *file, enum kind kind);
/* Frees all that was read from it. Nobody may be using it; it can be opened again. */
void symbol_file_close(struct symbol_file *file);
/* Of an open ELF file. */
const struct elf_symbols *symbol_file_symbols(struct symbol_file *file);
const keyed_vec *symbol_file_unwind_ranges(struct symbol_file *file);

/* Locks the debug information of an open ELF file for this thread. Fills in the source's file. */
struct debug_info *symbol_file_lock_debug_info(struct symbol_file *file,
                                               struct debug_source source);
/* Likewise once that has been done, but null if another thread has it. */
struct debug_info *symbol_file_try_debug_info(struct symbol_file *file);
void symbol_file_unlock_debug_info(struct symbol_file *file);

struct attachment *
symbol_file_attachment(struct symbol_file *file,
                       struct attachment *(*create)(const struct symbol_file *file));
