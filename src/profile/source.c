#include "profile/source.h"

void source_release(struct source *source)
{
	vec_free(&source->events);
	vec_free(&source->modules);
	vec_free(&source->processes);
	notes_release(&source->damage);
	notes_release(&source->warnings);
	notes_release(&source->trace);
}

const struct event_report *source_event(const struct source *source)
{
	vec_each(event, &source->events)
		if (event->chosen)
			return event;
	return NULL;
}

void health_add(struct health *to, const struct health *health)
{
	to->weight = saturating_add(to->weight, health->weight);
	to->unnamed = saturating_add(to->unnamed, health->unnamed);
	to->samples += health->samples;
	to->unresolved += health->unresolved;
	to->cut += health->cut;
	for (size_t i = 0; i < WALK_END_COUNT; i++)
		to->cut_by[i] += health->cut_by[i];
	to->system_leaves += health->system_leaves;
	to->guessed += health->guessed;

	to->short_chains += health->short_chains;
	to->recorded += health->recorded;
	to->lost = saturating_add(to->lost, health->lost);
	to->throttled += health->throttled;
}

void health_add_weight(struct health *health, u64 weight, bool leaf_has_name)
{
	health->weight = saturating_add(health->weight, weight);
	if (!leaf_has_name)
		health->unnamed = saturating_add(health->unnamed, weight);
}

const char *unit_name(enum unit unit)
{
	static const char *const names[] = {"count", "samples", "nanoseconds", "events"};

	return names[unit];
}
