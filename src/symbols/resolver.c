#include "symbols/resolver.h"

#include "symbols/id_guess.h"
#include "symbols/store_log.h"

struct slot {
	pthread_mutex_t lock;
	struct binding binding;
	const struct module *module;
	struct module guessed; /* a copy for the binding, if the id had to be guessed */
};

struct resolver {
	struct search_scope scope;
	struct collection *packed; /* what came in one archive with the capture */
	file_vec references;
	bool guesses_ids;
	pthread_mutex_t lock;
	VEC(struct slot *) slots;
};

static void add_archive_beside(struct resolver *resolver, struct bytes stem)
{
	static const char *const suffixes[] = {".tar.bz2", ".tar.gz", ".tar.xz", ".tar.zst",
	                                       ".tar"};
	struct search_scope *scope = &resolver->scope;

	for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
		SCOPED(memory)
		char *path = string_format("%s/%.*s%s", scope->capture->input->folder,
		                           (int)stem.size, stem.data, suffixes[i]);
		const struct collection *archive = symbol_store_archive(scope->store, path);

		if (archive)
			vec_push(&scope->collections, archive);
	}
}

struct resolver *resolver_create(struct symbol_store *store, const struct capture *capture)
{
	struct resolver *resolver = NEW(struct resolver);
	const struct input *input = capture->input;
	struct bytes own_name = without_compression_suffix(bytes_of(path_base(input->path)));

	pthread_mutex_init(&resolver->lock, NULL);
	resolver->scope = (struct search_scope){
		.store = store, .capture = capture, .references = &resolver->references};
	resolver->guesses_ids = capture->lacks_ending && capture->expects_ids;
	resolver->packed = collection_create(&store->spooling);
	collection_add_unpacked(resolver->packed, input->name, &input->archive);
	vec_push(&resolver->scope.collections, store->supplied);
	vec_push(&resolver->scope.collections, resolver->packed);
	if (input->folder && !input->archive.members.count) {
		add_archive_beside(resolver, own_name);
		if (resolver->scope.collections.count == 2 &&
		    !bytes_equal(own_name, bytes_of("perf.data")))
			add_archive_beside(resolver, bytes_of("perf.data"));
	}
	/* Only now, since the captures of a series share one. */
	symbol_store_free_archives(store);
	if (store->options->use_host && capture->host)
		symbol_store_log(store, LOOKUP_HOST, capture->host);
	if (store->options->use_host && capture->kernel)
		symbol_store_log(store, LOOKUP_RELEASE, capture->kernel);
	return resolver;
}

void resolver_destroy(struct resolver *resolver)
{
	if (!resolver)
		return;
	vec_each(slot, &resolver->slots) {
		if (*slot)
			binding_release(&(*slot)->binding);
		free(*slot);
	}
	vec_free(&resolver->slots);
	open_files_drop(&resolver->scope.store->open_files, &resolver->references);
	vec_each(collection, &resolver->scope.collections)
		symbol_store_leave_archive(resolver->scope.store, *collection);
	vec_free(&resolver->scope.collections);
	collection_destroy(resolver->packed);
	free(resolver);
}

static struct slot *slot_of(struct resolver *resolver, u32 index)
{
	pthread_mutex_lock(&resolver->lock);
	vec_extend_to(&resolver->slots, (size_t)index + 1);
	if (!resolver->slots.items[index]) {
		resolver->slots.items[index] = NEW(struct slot);
		pthread_mutex_init(&resolver->slots.items[index]->lock, NULL);
	}
	struct slot *slot = resolver->slots.items[index];

	pthread_mutex_unlock(&resolver->lock);
	return slot;
}

static bool needs_guess(const struct resolver *resolver, const struct module *module)
{
	return resolver->guesses_ids && !module->id.size && module->rival_ids == NO_ID;
}

/* NOLINTNEXTLINE(misc-no-recursion): a kernel module needs the kernel, which needs nothing */
struct binding *resolver_bind(struct resolver *resolver, const struct module *module,
                              const struct module *kernel)
{
	const struct binding *kernel_binding = module->kind == MODULE_KERNEL_MODULE && kernel
	                                               ? resolver_bind(resolver, kernel, kernel)
	                                               : NULL;
	struct slot *slot = slot_of(resolver, module->index);
	struct search search = {&resolver->scope, kernel, &slot->binding};

	pthread_mutex_lock(&slot->lock);
	if (!slot->module) {
		slot->module = slot->binding.module = module;
		if (needs_guess(resolver, module)) {
			slot->guessed = *module;
			slot->guessed.id = guess_build_id(&search);
			slot->binding.module = &slot->guessed;
		}
		search_match_pins(&search);
		/* These searches scan all listings, and so bypass the logged lookups. */
		if (module->kind == MODULE_KERNEL || module->kind == MODULE_KERNEL_MODULE)
			symbol_store_log(resolver->scope.store, LOOKUP_KERNEL_FILES, "");
		if (module->kind == MODULE_FILE)
			search_binary(&search);
		else if (module->kind == MODULE_VDSO)
			search_vdso(&search);
		else if (module->kind == MODULE_KERNEL)
			search_kernel(&search);
		else if (module->kind == MODULE_KERNEL_MODULE)
			search_kernel_module(&search, kernel_binding);
		else if (module->kind == MODULE_JIT)
			search_jit(&search);
		search_carried(&search);
		binding_choose(&slot->binding);
	}
	pthread_mutex_unlock(&slot->lock);
	return &slot->binding;
}

bool resolver_finds_same_files(struct resolver *resolver, const struct resolver *before,
                               const struct module *kernel)
{
	vec_each(slot, &before->slots)
		if (*slot &&
		    !binding_has_same_files(&(*slot)->binding,
		                            resolver_bind(resolver, (*slot)->module, kernel)))
			return false;
	return true;
}

void resolver_damage(const struct resolver *resolver, struct notes *notes)
{
	for (size_t i = 1; i < resolver->scope.collections.count; i++)
		notes_append(notes, NULL, &resolver->scope.collections.items[i]->damage);
}

const struct symbol_options *resolver_options(const struct resolver *resolver)
{
	return resolver->scope.store->options;
}
