/* The bindings of one capture, each made when its module is first needed. Any thread may call. */
#pragma once

#include "symbols/search.h"

struct resolver;

/* For a capture that lacks its ending it guesses the build ids, so its bindings need confirming. */
struct resolver *resolver_create(struct symbol_store *store, const struct capture *capture);
void resolver_destroy(struct resolver *resolver);

/* `kernel` is the capture's kernel image, or null. */
struct binding *resolver_bind(struct resolver *resolver, const struct module *module,
                              const struct module *kernel);
/* Binds every module that `before` has bound. No thread may be using either. */
bool resolver_finds_same_files(struct resolver *resolver, const struct resolver *before,
                               const struct module *kernel);
/* What could not be read of the archives beside the capture. */
void resolver_damage(const struct resolver *resolver, struct notes *notes);
const struct symbol_options *resolver_options(const struct resolver *resolver);
