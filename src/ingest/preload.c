#include "ingest/preload.h"

struct symbolizer_options symbolizer_options_for(const struct ingest_options *options)
{
	const struct request *request = options->request;
	struct symbolizer_options naming = {NAMES_FULL, request->inlined_calls, request->lines};

	if (request->short_names)
		naming.style = options->perf.drops_clone_suffixes ? NAMES_PERF : NAMES_SHORT;
	return naming;
}

struct preloader preloader_for(struct resolver *resolver, const struct ingest_options *options,
                               const struct resources *resources)
{
	return (struct preloader){resolver, resources->pool, symbolizer_options_for(options),
	                          PTHREAD_MUTEX_INITIALIZER};
}

static void load_symbols(struct preload *preload)
{
	preload->binding = resolver_bind(preload->resolver, preload->module, preload->kernel_image);
	if (preload->binding->chosen)
		candidate_symtab(preload->binding->chosen);
}

static void load_the_rest(struct task *task, unsigned worker)
{
	struct preload *preload = (struct preload *)task;
	struct symbolizer symbolizer;

	(void)worker;
	if (!preload->binding)
		load_symbols(preload);
	symbolizer_start(&symbolizer, preload->binding, preload->naming);
	symbolizer_release(&symbolizer);
	preload->is_ready = true;
}

/*
 * What is slow goes to the pool, or the reader would wait for the samples that asked. What is quick
 * must not queue behind that, for addresses are not merged until their module is ready.
 */
static void load(struct preload *preload, struct pool *pool)
{
	bool is_slow = preload->module->kind == MODULE_KERNEL;

	if (!is_slow) {
		load_symbols(preload);
		is_slow = symbolizer_needs_debug_info(preload->binding, preload->naming) &&
		          debug_info_is_slow_to_create(&preload->binding->chosen->debug->elf);
	}
	if (is_slow)
		pool_submit_long(pool, &preload->task);
	else
		load_the_rest(&preload->task, 0);
}

const struct preload *preloader_ask(struct preloader *preloader, const struct module *module,
                                    const struct module *kernel_image)
{
	pthread_mutex_lock(&preloader->lock);
	vec_extend_to(&preloader->preloads, (size_t)module->index + 1);
	struct preload *preload = preloader->preloads.items[module->index];
	bool is_first = !preload;

	if (is_first) {
		preload = preloader->preloads.items[module->index] = NEW(struct preload);
		*preload = (struct preload){{.run = load_the_rest},
		                            preloader->resolver,
		                            module,
		                            kernel_image,
		                            preloader->naming};
	}
	pthread_mutex_unlock(&preloader->lock);
	if (is_first)
		load(preload, preloader->pool);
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
