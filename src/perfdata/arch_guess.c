#include "perfdata/arch_guess.h"

#include "perfdata/stream.h"

#define RECORDS_SEARCHED 4096

static const struct arch *guess_from_registers(const struct capture *capture)
{
	vec_each(event, &capture->events) {
		const struct arch *arch = arch_by_register_mask(event->user_registers);

		if (arch != &arch_unknown)
			return arch;
	}
	return &arch_unknown;
}

/* Without times or runs, a stretch has all its records in one sequence. */
static void visit_stretch(const struct capture *capture, const struct segment *segment,
                          const struct stretch *stretch, size_t *left, mapping_visitor *visit,
                          void *context)
{
	struct record record;
	struct mapping_record mapping;

	if (!stretch->sequence_count)
		return;
	const struct sequence *all = &segment->sequences.items[stretch->first_sequence];

	for (u32 i = 0; i < all->count && *left; i++) {
		listed_record_read(&segment->lists[all->list].items[all->first + i], capture,
		                   &record);
		--*left;
		if (record_is_mapping(&record) && parse_mapping(&record, capture->swap, &mapping) &&
		    !visit(context, &mapping))
			*left = 0;
	}
}

void capture_visit_first_mappings(const struct capture *capture, mapping_visitor *visit,
                                  void *context)
{
	struct chunks chunks = {0};
	struct stream *stream =
		stream_create(capture, 0, &chunks, (struct stream_options){.stays_in_head = true});
	size_t left = RECORDS_SEARCHED;

	for (const struct stretch *stretch; left && (stretch = stream_next(stream));)
		visit_stretch(capture, &stream_chunk(stream)->segment, stretch, &left, visit,
		              context);
	stream_destroy(stream);
	chunks_release(&chunks);
}

struct path_evidence {
	const struct arch *arch;
	bool kernel_is_64_bit;
};

static bool weigh_mapping(void *context, const struct mapping_record *mapping)
{
	struct path_evidence *found = context;

	found->kernel_is_64_bit |= mapping->in_kernel && mapping->offset > UINT32_MAX;
	found->arch = arch_by_path(mapping->path);
	return found->arch == &arch_unknown;
}

static const struct arch *guess_from_mappings(const struct capture *capture)
{
	struct path_evidence found = {&arch_unknown};

	capture_visit_first_mappings(capture, weigh_mapping, &found);
	/* The path may be that of a 32-bit task on a 64-bit kernel. */
	return found.kernel_is_64_bit ? arch_for_task(found.arch, false) : found.arch;
}

/* Where a kernel runs tasks of both widths, a 32-bit perf knows only the first 16 registers. */
static bool perf_is_32_bit(const struct capture *capture)
{
	vec_each(event, &capture->events)
		if (event_stack_method(event) == STACKS_DWARF)
			return event->user_registers <= UINT16_MAX;
	return capture->arch->word_size != 8 || !capture->arch->partner;
}

void capture_identify_arch(struct capture *capture)
{
	if (capture->arch_name) {
		capture->arch = arch_by_uname(capture->arch_name);
	} else {
		capture->arch = guess_from_registers(capture);
		if (capture->arch == &arch_unknown)
			capture->arch = guess_from_mappings(capture);
		capture->arch_name = capture->arch->name;
	}
	capture->perf_is_32_bit = perf_is_32_bit(capture);
}
