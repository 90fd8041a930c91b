#include "model/source.h"

void source_release(struct source *source)
{
	vec_each(event, &source->events)
		vec_free(&event->fields.types);
	vec_free(&source->events);
	vec_free(&source->mappings);
	notes_release(&source->damage);
	notes_release(&source->warnings);
	notes_release(&source->unmet_options);
	notes_release(&source->trace);
	interner_release(&source->strings);
}

const char *source_bytes(struct source *source, struct bytes string)
{
	return interned(&source->strings, intern_printable(&source->strings, string));
}

const char *source_string(struct source *source, const char *string)
{
	return string ? source_bytes(source, bytes_of(string)) : NULL;
}

u64 source_recorded_samples(const struct source *source)
{
	u64 samples = 0;

	vec_each(event, &source->events)
		samples = saturating_add(samples, event->recorded.samples);
	return samples;
}

const char *unit_name(enum unit unit)
{
	static const char *const names[] = {"count", "samples", "nanoseconds", "events"};

	return names[unit];
}

const char *call_graph_name(enum call_graph call_graph)
{
	static const char *const names[] = {"none", "fp", "dwarf", "lbr", "unknown"};

	return names[call_graph];
}

const char *symbol_status_name(enum symbol_status status)
{
	static const char *const names[] = {"missing", "mismatch", "unverified", "stripped",
	                                    "verified"};

	return names[status];
}
