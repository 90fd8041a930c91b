#include "profile/preload.h"

struct namer_options namer_options_for(const struct profile_options *options,
                                       const struct workshop *workshop)
{
	return (struct namer_options){.style = options->full_names  ? NAMES_FULL
	                                       : options->like_perf ? NAMES_PERF
	                                                            : NAMES_SHORT,
	                              .with_inlines = !options->no_inline && !options->like_perf &&
	                                              options->detail != BY_MODULE,
	                              .with_lines =
	                                      options->detail == BY_LINE || options->keep_lines,
	                              .may_follow_paths = workshop->symbols->options->use_host};
}

struct preloader preloader_for(struct resolver *resolver, const struct profile_options *options,
                               const struct workshop *workshop)
{
	return (struct preloader){resolver, workshop->pool, namer_options_for(options, workshop),
	                          PTHREAD_MUTEX_INITIALIZER};
}

static void run(struct task *task, unsigned worker)
{
	struct preload *preload = (struct preload *)task;
	const struct binding *binding =
		resolver_bind(preload->preloader->resolver, preload->module, preload->kernel_image);
	struct namer namer;

	(void)worker;
	if (binding->chosen)
		candidate_symtab(binding->chosen);
	namer_start(&namer, binding, preload->preloader->naming);
	namer_release(&namer);
	preload->binding = binding;
}

const struct preload *preloader_ask(struct preloader *preloader, const struct module *module,
                                    const struct module *kernel_image)
{
	pthread_mutex_lock(&preloader->lock);
	vec_extend_to(&preloader->preloads, (size_t)module->index + 1);
	struct preload *preload = preloader->preloads.items[module->index];

	if (!preload) {
		preload = preloader->preloads.items[module->index] = NEW(struct preload);
		*preload = (struct preload){{.run = run}, preloader, module, kernel_image};
		pool_submit_long(preloader->pool, &preload->task);
	}
	pthread_mutex_unlock(&preloader->lock);
	return preload;
}

void preloader_finish(struct preloader *preloader)
{
	vec_each(preload, &preloader->preloads) {
		if (*preload)
			pool_wait(preloader->pool, &(*preload)->task);
		free(*preload);
	}
	vec_free(&preloader->preloads);
}
