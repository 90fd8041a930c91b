/* What a capture knows about each piece of code that was mapped. Constant during a pass. */
#pragma once

#include "perfdata/sideband.h"

#define KERNEL_PATH "[kernel.kallsyms]"
#define GUEST_KERNEL_PATH "[guest.kernel.kallsyms]"

/* The kind also says what an offset into the module means. */
enum module_kind {
	MODULE_FILE,          /* the offset in the file */
	MODULE_VDSO,          /* the offset in its image */
	MODULE_KERNEL_MODULE, /* the distance from its start */
	MODULE_KSYMBOL,       /* likewise: one BPF program or trampoline, named by its path */
	MODULE_KERNEL,        /* the address itself */
	MODULE_JIT,           /* likewise: all generated code of one process */
	MODULE_OTHER,         /* [vsyscall] and the like, for which no file exists */
};

struct module {
	u32 index;
	enum module_kind kind;
	const char *path; /* as recorded */
	struct build_id id;
	/* The kernel read the id from the file that ran. The header's table is written later. */
	bool id_from_kernel;
	bool is_32_bit; /* of the vdso */
	bool remapped;  /* anonymous memory that its neighbours show to be this file's text */
	/* Finds the ids if the table has several for the path, and `id` is empty; else NO_ID. */
	u32 rival_ids;
	u32 pid; /* of generated code */
	struct inode inode;
	const char *jitdump_path;

	/* The first executable mapping of it. */
	u64 start, size, offset;
	/* For the kernel, the symbol at run-time address `offset`, which is 0 if hidden. */
	const char *reference_symbol;
};

struct module_table {
	const struct capture *capture;
	VEC(struct module *) modules;
	struct index index;
	struct interner strings;
	struct arena arena;
};

/*
 * The module with the identity of `wanted`, added if it is new. `path` replaces the one in
 * `wanted`. Modules stay in place, so other threads may use them while the table grows.
 */
const struct module *module_table_add(struct module_table *table, struct module wanted,
                                      struct bytes path);
/*
 * Gives the modules the ids that the capture has got since they were added. False if they would
 * then have been other modules. No thread may be using them.
 */
bool module_table_take_late_ids(struct module_table *table);
void module_table_release(struct module_table *table);

static inline bool module_is_in_kernel(const struct module *module)
{
	return module->kind == MODULE_KERNEL || module->kind == MODULE_KERNEL_MODULE ||
	       module->kind == MODULE_KSYMBOL;
}

static inline bool module_is_guest_kernel(const struct module *module)
{
	return module->kind == MODULE_KERNEL && same_string(module->path, GUEST_KERNEL_PATH);
}

/* The path without the " (deleted)" that the kernel appends. */
struct bytes module_file_path(const struct module *module);
/* For display: the base name, with no brackets around it, and a kernel module's own name. */
void module_short_name(const struct module *module, struct text *name);
/* The name of a kernel module, from its path or from "[name]". */
void kernel_module_name(struct bytes path, struct text *name);
