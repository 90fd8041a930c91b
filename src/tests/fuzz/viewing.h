/* A view of whatever a harness reads, checked against itself and written out. */
#pragma once

#include "formats/folded_writer.h"
#include "report/info.h"
#include "view/collector.h"

static inline void check_and_write(struct collector *collector, struct view *view)
{
	struct writer writer = {.fd = -1};
	struct error error;

	if (!collector->profiles.count || !collector_finish(collector, &error) ||
	    !view->sources.count)
		return;
	if (view_has(view, HAS_SAMPLE_ORDER) && view_total(view).samples != view->samples.count)
		abort();
	write_folded(view, &(struct write_options){0}, &writer, &error);
	write_info_json(view, &writer);
	text_release(&writer.text);
}
