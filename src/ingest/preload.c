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

static void open_debug_info(struct task *task, unsigned worker)
{
	struct preload *preload = (struct preload *)task;
	struct symbolizer symbolizer;

	(void)worker;
	symbolizer_start(&symbolizer, preload->binding, preload->naming);
	symbolizer_release(&symbolizer);
	preload->is_ready = true;
}

static void load_symbols(struct preload *preload)
{
	preload->binding = resolver_bind(preload->resolver, preload->module, preload->kernel_image);
	if (preload->binding->chosen)
		candidate_symtab(preload->binding->chosen);
}

static void load_kernel(struct task *task, unsigned worker)
{
	load_symbols((struct preload *)task);
	open_debug_info(task, worker);
}

static void load(struct preloader *preloader, struct preload *preload, const struct module *module,
                 const struct module *kernel_image)
{
	preload->resolver = preloader->resolver;
	preload->naming = preloader->naming;
	preload->module = module;
	preload->kernel_image = kernel_image;
	/* Its symbols take so long that the reader would wait for the samples that asked. */
	if (module->kind == MODULE_KERNEL) {
		preload->task.run = load_kernel;
		pool_submit_long(preloader->pool, &preload->task);
		return;
	}
	load_symbols(preload);
	preload->task.run = open_debug_info;
	if (symbolizer_needs_debug_info(preload->binding, preload->naming))
		pool_submit_long(preloader->pool, &preload->task);
	else
		preload->is_ready = true;
}

const struct preload *preloader_ask(struct preloader *preloader, const struct module *module,
                                    const struct module *kernel_image)
{
	pthread_mutex_lock(&preloader->lock);
	vec_extend_to(&preloader->preloads, (size_t)module->index + 1);
	struct preload *preload = preloader->preloads.items[module->index];
	bool is_first = !preload;

	if (is_first)
		preload = preloader->preloads.items[module->index] = NEW(struct preload);
	pthread_mutex_unlock(&preloader->lock);
	if (is_first)
		load(preloader, preload, module, kernel_image);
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
