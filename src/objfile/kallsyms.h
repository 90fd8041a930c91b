/* A copy of /proc/kallsyms. Names point into its text. */
#pragma once

#include "base/error.h"
#include "base/intern.h"
#include "objfile/symtab.h"

struct kallsyms {
	struct symtab core;
	struct interner module_names;
	VEC(struct symtab) modules;
};

/* Needs kallsyms_release() even if it fails. */
bool kallsyms_parse(struct bytes text, struct kallsyms *kallsyms, struct error *error);
void kallsyms_release(struct kallsyms *kallsyms);

/* Null if the module was not loaded. */
const struct symtab *kallsyms_module(const struct kallsyms *kallsyms, struct bytes name);
