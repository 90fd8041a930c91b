/* Loads each module's symbols and debug information while the reading goes on. */
#pragma once

#include "profile/options.h"
#include "symbols/namer.h"
#include "symbols/resolver.h"

struct preload {
	struct task task;
	struct preloader *preloader;
	const struct module *module, *kernel_image;
	const struct binding *_Atomic binding; /* null until all is loaded */
};

struct preloader {
	struct resolver *resolver;
	struct pool *pool;
	struct namer_options naming;
	pthread_mutex_t lock;
	VEC(struct preload *) preloads; /* by the module's index */
};

struct namer_options namer_options_for(const struct profile_options *options,
                                       const struct workshop *workshop);

struct preloader preloader_for(struct resolver *resolver, const struct profile_options *options,
                               const struct workshop *workshop);
/* Starts the module's unless that was done before. Any thread may call. */
const struct preload *preloader_ask(struct preloader *preloader, const struct module *module,
                                    const struct module *kernel_image);
/* Waits for all, and frees them. */
void preloader_finish(struct preloader *preloader);
