#include "cli/batch_conversion.h"

#include "analysis/diagnosis.h"
#include "base/lines.h"
#include "batch/entry.h"
#include "cli/advice.h"
#include "cli/findings.h"
#include "cli/format_choice.h"
#include "cli/missing_symbols.h"
#include "cli/page.h"
#include "cli/storing.h"

#define WARNINGS_AT_EACH_END 5
#define LONGEST_WARNING 500U

const struct product *product_to_merge(const struct settings *settings)
{
	const char *target = settings->batch.merge;
	bool is_stored = target && same_string(merge_format(target), STORED_FORMAT);

	return find_product(bytes_of(is_stored ? STORED_FORMAT : "pprof"));
}

bool batch_wants(const struct settings *settings, const struct product *product)
{
	for (struct bytes rest = bytes_of(settings->format ? settings->format : "svg"); rest.size;)
		if (find_product(take_until(&rest, ',')) == product)
			return true;
	return settings->batch.merge && product == product_to_merge(settings);
}

struct planned_output {
	const struct product *product;
	struct view *view;
};

/* The views of one input. Products that need the same of it share one. */
struct input_views {
	struct collector collector;
	struct storing storing;
	VEC(struct planned_output) outputs;
};

static void input_views_release(struct input_views *views)
{
	SCOPED(vec) VEC(struct view *) owned = {0};

	vec_each(builder, &views->collector.builders) {
		view_release(builder->view);
		vec_push(&owned, builder->view);
	}
	storing_release(&views->storing);
	collector_release(&views->collector);
	vec_each(view, &owned)
		free(*view);
	vec_free(&views->outputs);
}

static struct view *view_for(struct session *session, struct collector *collector,
                             struct view_needs needs)
{
	vec_each(builder, &collector->builders)
		if (memcmp(&builder->needs, &needs, sizeof(needs)) == 0)
			return builder->view;
	struct view *view = NEW(struct view);

	collector_add_view(collector, view, &session->options, needs);
	return view;
}

static void plan_views(struct session *session, struct input_views *views)
{
	for (const struct product *product = products; product->name; product++) {
		if (!batch_wants(session->settings, product))
			continue;
		struct view *view = view_for(session, &views->collector,
		                             product_needs(product, session->settings));

		vec_push(&views->outputs, (struct planned_output){product, view});
	}
	if (batch_wants(session->settings, find_product(bytes_of("html"))))
		prepare_for_page(&views->collector);
	if (batch_wants(session->settings, find_product(bytes_of(STORED_FORMAT))))
		storing_start(&views->storing, session, &views->collector);
}

static bool write_products(struct session *session, struct input_views *views,
                           const string_vec *paths)
{
	for (size_t i = 0; i < views->outputs.count; i++) {
		const struct planned_output *output = &views->outputs.items[i];
		const char *path = paths->items[i];
		bool is_saved = output->product->is_stored
		                        ? storing_save(&views->storing, path)
		                        : product_save(output->product, session, &views->collector,
		                                       output->view, path);

		if (!is_saved)
			return false;
	}
	return true;
}

/* Which names are missing, the first line of each warning, and how to supply the names. */
static void describe_flaws(const struct session *session, const struct view *view,
                           struct text *message)
{
	SCOPED(notes) struct notes warnings = {0};
	SCOPED(text) struct text fix = {0};

	summarize_fix(view, &fix);
	if (fix.count)
		summarize_health(view, message);
	add_view_warnings(session, view, &warnings);
	vec_each(added, &view->sources) {
		if (added->source->storage.filters)
			notes_add(&warnings, "is an excerpt, stored with %s",
			          added->source->storage.filters);
		add_source_warnings(session, added, &warnings);
	}
	for (size_t i = 0; i < warnings.count; i++) {
		SCOPED(memory) char *warning = note_in_words(&warnings.items[i]);

		/* The last ones are about health, and matter most. */
		if (i < WARNINGS_AT_EACH_END || warnings.count - i <= WARNINGS_AT_EACH_END)
			text_format(message, "%s%.*s", message->count ? "; " : "",
			            (int)MIN(strcspn(warning, "\n"), LONGEST_WARNING), warning);
		else if (i == WARNINGS_AT_EACH_END)
			text_format(message, "; %zu more warnings",
			            warnings.count - WARNINGS_AT_EACH_END - i);
	}
	if (fix.count)
		text_format(message, ". %.*s", (int)LONGEST_WARNING, text_string(&fix));
}

json_t *convert_input(struct session *session, const char *input, const string_vec *outputs)
{
	SCOPED(input_views) struct input_views views = {session_collector(session)};
	SCOPED(text) struct text message = {0};

	plan_views(session, &views);
	if (!session_load(session, &input, 1, &views.collector) ||
	    !write_products(session, &views, outputs)) {
		/* A .cfp's sources have names of their own. */
		if (!strstr(session->error.message, input))
			error_prefix(&session->error, input);
		spell_out_advice(&session->error);
		return failed_entry(input, session->error.message);
	}
	const struct view *view = views.collector.builders.items[0].view;

	describe_flaws(session, view, &message);
	json_t *entry = converted_entry(input, view, text_string(&message));

	json_object_set_new(entry, "objection", json_boolean(strict_objects(session, view)));
	return entry;
}

bool merge_parts(struct session *session, const string_vec *parts)
{
	const char *target = session->settings->batch.merge;
	const struct product *product = find_product(bytes_of(merge_format(target)));
	/* The parts have been filtered and named already. */
	const struct view_options options = {0};
	SCOPED(loaded_view) struct loaded_view sum = {0};

	if (product->is_stored)
		return join_stored(session, parts, target);
	loaded_view_start(&sum, session, &options, product_needs(product, session->settings));
	sum.collector.check = NULL;
	if (product->is_page)
		prepare_for_page(&sum.collector);
	struct loader loader = session_loader(session, &sum.collector);

	return load_inputs(&loader, parts->items, parts->count, &session->error) &&
	       collector_finish(&sum.collector, &session->error) &&
	       product_save(product, session, &sum.collector, &sum.view, target);
}
