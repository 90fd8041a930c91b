#include "symbols/evidence.h"

#include "objfile/disassembler.h"

/* So many return addresses, spread over the module, settle the matter. */
#define CALLS_CHECKED 96
#define FEWEST_FAILURES 3

bool evidence_fits_mapping(const struct capture *capture, const struct module *module,
                           const struct elf_file *elf, struct error *why)
{
	u64 page = elf->arch->largest_page;
	u64 end = saturating_add(module->offset, module->size);

	if (!arch_can_run(capture->arch, elf->arch))
		return FAIL(why, "it is for another architecture");
	if (module->kind == MODULE_VDSO)
		return true;
	vec_each(segment, &elf->segments) {
		const struct segment *last = &vec_last(&elf->segments);
		u64 first_page = segment->offset & ~(page - 1);
		u64 segment_end = saturating_add(segment->offset, segment->size);
		u64 span = last->address + last->size - elf->segments.items[0].address;

		if (!segment->executable || module->offset < first_page ||
		    module->offset >= segment_end)
			continue;
		/* A loader's first mapping reserves room for the whole file and its .bss. */
		if (end < saturating_add(segment_end, page) ||
		    (segment == elf->segments.items && module->size >= span))
			return true;
	}
	return FAIL(why, "none of its executable segments fits the recorded mapping");
}

/* A signal handler returns to the start of a function, and junk may point there too. */
static bool is_function_start(const struct candidate *candidate, u64 address)
{
	const struct symbol *symbol = candidate_symbol(candidate, address);

	return symbol && symbol->start == address;
}

static bool calls_refute(struct binding *binding, const struct candidate *candidate,
                         const struct sampled_offset *offsets, size_t count)
{
	size_t calls = 0, seen = 0, checked = 0, failed = 0;

	for (size_t i = 0; i < count; i++)
		calls += offsets[i].is_call;
	struct disassembler *disassembler = calls >= FEWEST_FAILURES && candidate->code
	                                            ? disassembler_create(&candidate->code->elf)
	                                            : NULL;

	for (size_t i = 0; disassembler && i < count; i++) {
		u64 address;

		if (!offsets[i].is_call || seen++ % (calls / CALLS_CHECKED + 1))
			continue;
		bool in_code =
			candidate_address(candidate, binding->module, offsets[i].offset, &address);
		bool fits = in_code && disassembler_call_ends_at(disassembler, address + 1);

		if (!fits && in_code && is_function_start(candidate, address + 1))
			continue;
		checked++;
		failed += !fits;
	}
	disassembler_destroy(disassembler);
	if (failed < FEWEST_FAILURES || 2 * failed <= checked)
		return false;
	binding_reject(binding, candidate_location(candidate),
	               "%zu of %zu return addresses do not follow a call in it", failed, checked);
	return true;
}

static struct bytes name_at(const struct binding *binding, const struct candidate *candidate,
                            u64 offset)
{
	u64 address;

	if (binding->module->kind == MODULE_JIT && candidate->table) {
		u32 function = jit_find(&candidate->table->jit, offset, UINT64_MAX);

		return function == NO_ID ? (struct bytes){0}
		                         : candidate->table->jit.functions.items[function].name;
	}
	const struct symbol *symbol =
		candidate_address(candidate, binding->module, offset, &address)
			? candidate_symbol(candidate, address)
			: NULL;

	return symbol ? symbol_name(symbol) : (struct bytes){0};
}

static bool agree(const struct binding *binding, const struct candidate *rival,
                  const struct sampled_offset *offsets, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (!bytes_equal(name_at(binding, binding->chosen, offsets[i].offset),
		                 name_at(binding, rival, offsets[i].offset)))
			return false;
	return true;
}

static void refuse_if_ambiguous(struct binding *binding, const struct sampled_offset *offsets,
                                size_t count)
{
	const struct candidate *chosen = binding->chosen;
	SCOPED(text) struct text rivals = {0};

	if (!chosen || chosen->provenance == FOUND_BY_ID)
		return;
	vec_each(rival, &binding->candidates)
		if (rival != chosen && !rival->refuted && rival->provenance == chosen->provenance &&
		    !rival->table == !chosen->table && !agree(binding, rival, offsets, count))
			text_format(&rivals, ", %s", candidate_location(rival));
	if (!rivals.count)
		return;
	binding_reject(binding, "several files fit and disagree", "%s%s",
	               candidate_location(chosen), text_string(&rivals));
	vec_each(candidate, &binding->candidates)
		candidate->refuted = true;
	binding->chosen = NULL;
}

void evidence_check(struct binding *binding, const struct sampled_offset *offsets, size_t count)
{
	const struct module *module = binding->module;

	vec_each(candidate, &binding->candidates) {
		bool by_id = candidate->provenance == FOUND_BY_ID;
		/* A running kernel patches its own calls, so only an image without an id is
		 * checked. */
		bool certain = by_id && (module->id_from_kernel || module->kind != MODULE_FILE);

		if (candidate->refuted || certain || module->kind == MODULE_KERNEL_MODULE ||
		    !calls_refute(binding, candidate, offsets, count))
			continue;
		candidate->refuted = true;
		if (by_id)
			notes_add(&binding->warnings,
			          "%s has the recorded build id, but cannot be the file that ran: "
			          "was it replaced during "
			          "the recording? Its names are not used; perf record "
			          "--buildid-mmap prevents this",
			          module->path);
	}
	binding_choose(binding);
	refuse_if_ambiguous(binding, offsets, count);
}
