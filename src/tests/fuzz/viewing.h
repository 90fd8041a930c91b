/* A view of whatever a harness reads, checked against itself and written out. */
#pragma once

#include "formats/folded_writer.h"
#include "formats/registry.h"
#include "report/info.h"
#include "view/collector.h"

#define EVERY_FORMAT_NEEDS                                                                         \
	((struct view_needs){                                                                      \
		.samples = true, .threads = true, .lines = true, .origins = true, .hosts = true})

static inline void write_every_format(const struct view *view)
{
	static const char *const names[] = {"pprof", "script", "speedscope", "cpuprofile"};
	struct error error;

	for (size_t i = 0; i < COUNT_OF(names); i++) {
		struct writer writer = {.fd = -1};

		find_output_format(names[i])->write(view, &(struct write_options){0}, &writer,
		                                    &error);
		text_release(&writer.text);
	}
}

static inline void check_and_write_to(struct collector *collector, struct view *view,
                                      struct writer *writer)
{
	struct error error;

	if (!collector->profiles.count || !collector_finish(collector, &error) ||
	    !view->sources.count)
		return;
	if (view_has(view, HAS_SAMPLE_ORDER) && view_total(view).samples != view->samples.count)
		abort();
	write_folded(view, &(struct write_options){0}, writer, &error);
	write_info_json(view, writer);
}

static inline void check_and_write(struct collector *collector, struct view *view)
{
	struct writer writer = {.fd = -1};

	check_and_write_to(collector, view, &writer);
	text_release(&writer.text);
}
