/* Loads each module's symbols and debug information while the reading goes on. */
#pragma once

#include "ingest/options.h"
#include "symbols/resolver.h"
#include "symbols/symbolizer.h"

struct preload {
	struct task task;
	struct resolver *resolver;
	const struct module *module, *kernel_image;
	struct symbolizer_options naming;
	const struct binding *binding;
	_Atomic bool is_ready; /* nothing else here may be read before */
};

struct preloader {
	struct resolver *resolver;
	struct pool *pool;
	struct symbolizer_options naming;
	pthread_mutex_t lock;
	VEC(struct preload *) preloads; /* by the module's index */
};

struct symbolizer_options symbolizer_options_for(const struct ingest_options *options);
struct preloader preloader_for(struct resolver *resolver, const struct ingest_options *options,
                               const struct resources *resources);
/* The first thread to ask loads what is quick, and leaves the rest to the pool. */
const struct preload *preloader_ask(struct preloader *preloader, const struct module *module,
                                    const struct module *kernel_image);
/* Waits for all, and frees them. */
void preloader_finish(struct preloader *preloader);
