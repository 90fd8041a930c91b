#include "cli/session.h"

#include "cli/advice.h"
#include "cli/findings.h"
#include "cli/format_choice.h"
#include "cli/support.h"
#include "cli/view_checks.h"
#include "formats/registry.h"
#include "formats/text_reader.h"

/* Each worker learns the stacks for itself, so beyond this more of them only add to the merging. */
#define MOST_USEFUL_WORKERS 16U

const char *trait_option(enum trait trait)
{
	static const char *const names[] = {"--comms", "--cgroups", "--pids", "--tids", "--cpus"};

	return names[trait];
}

const char *rule_option(enum rule_kind kind)
{
	static const char *const names[] = {"--focus", "--ignore", "--hide", "--hide-module",
	                                    "--rename"};

	return names[kind];
}

static bool compile_thread_filter(struct session *session)
{
	const struct settings *settings = session->settings;

	session->threads.drops_idle = settings->no_idle;
	if (settings->no_idle)
		session->options.query.threads = &session->threads;
	for (enum trait trait = 0; trait < TRAIT_COUNT; trait++) {
		const char *list = settings->trait_lists[trait];

		if (!list)
			continue;
		if (!thread_filter_restrict(&session->threads, trait, list))
			return FAIL(&session->error,
			            "%s takes numbers and ranges such as 1,4-7, not '%s'",
			            trait_option(trait), list);
		session->options.query.threads = &session->threads;
	}
	return true;
}

static bool compile_rules(struct session *session)
{
	session->rules.collapses_recursion = session->settings->collapse_recursion;
	session->rules.hidden_kinds = session->settings->hidden_kinds;
	/* Packages are taken from the whole names. */
	session->rules.shortens_names =
		session->settings->short_names && session->options.detail != BY_PACKAGE;
	session->rules.merges_tiers = session->settings->merge_tiers;
	session->options.rules = &session->rules;
	for (enum rule_kind kind = 0; kind < RULE_KINDS; kind++)
		vec_each(source, &session->settings->rules[kind])
			if (!rules_add(&session->rules, kind, *source, &session->error))
				return FAIL_ABOUT(&session->error, rule_option(kind));
	return true;
}

/* What --perf-compat stands for. */
static void imitate_perf_script(struct session *session)
{
	struct view_options *options = &session->options;

	session->perf = (struct perf_switches){.keeps_remapped_text_anonymous = true,
	                                       .walks_without_repairs = true,
	                                       .looks_up_return_addresses = true,
	                                       .leaves_stacks_cut = true,
	                                       .drops_clone_suffixes = true};
	options->query.keeps_levels_apart = true;
	options->hides_inlined = true;
	options->hides_cut_marker = true;
	options->keeps_method_chains = true;
	options->keeps_empty_thread_names = true;
	options->labels_by_file_name = true;
}

static bool compile_options(struct session *session)
{
	const struct settings *settings = session->settings;
	struct view_options *options = &session->options;

	*options = settings->view;
	options->query.defaults_to_all_events = options->root == ROOT_EVENT;
	if (settings->wall)
		options->query.measure = MEASURE_WALL;
	else if (settings->off_cpu || options->query.by_waker)
		options->query.measure = MEASURE_OFF_CPU;
	if (settings->time)
		options->query.time_range = &settings->time_range;
	if (settings->filter_words.count)
		options->filters = settings->filter_words.items + strlen(" ");
	session->perf.leaves_stacks_cut = settings->no_join;
	if (settings->perf_compat && settings->command != &command_pack)
		imitate_perf_script(session);
	return compile_thread_filter(session) && compile_rules(session);
}

static unsigned worker_count(const struct settings *settings)
{
	/* These fork, so they must have no threads yet. */
	if (settings->command == &command_batch || settings->command == &command_fleet)
		return 1;
	return settings->jobs ? (unsigned)settings->jobs : MIN(usable_cores(), MOST_USEFUL_WORKERS);
}

bool session_start(struct session *session, const struct settings *settings)
{
	*session = (struct session){.settings = settings};
	messages_start(&session->messages, settings->quiet);
	session->spooling =
		(struct spool_options){settings->spool_limit, &session->messages.progress,
	                               .limit_name = settings->symbols.spool_limit_name};
	if (!(settings->command->options & OPTIONS_SYMBOLS))
		return true;
	session->is_usage_error = !compile_options(session);
	if (session->is_usage_error)
		return false;
	session->resources = (struct resources){
		.pool = pool_create(worker_count(settings)),
		.symbols = symbol_store_create(&settings->symbols, settings->spool_limit,
	                                       &session->error),
		.progress = &session->messages.progress};
	return session->resources.symbols;
}

void session_end(struct session *session)
{
	symbol_store_destroy(session->resources.symbols);
	pool_destroy(session->resources.pool);
	thread_filter_release(&session->threads);
	rules_release(&session->rules);
	file_set_release(&session->inputs);
}

enum exit_status session_fail(struct session *session)
{
	if (session->error.message[0]) {
		spell_out_advice(&session->error);
		say_error(&session->messages, "%s", session->error.message);
	}
	return session->is_usage_error ? EXIT_USAGE : EXIT_NO_RESULT;
}

bool session_format_is(const struct session *session, const char *format)
{
	return bytes_equal(chosen_format(session->settings), bytes_of(format));
}

static bool check_source(void *session, struct source *source, struct error *error)
{
	return check_support(((struct session *)session)->settings, source, error);
}

struct collector session_collector(struct session *session)
{
	struct collector collector = collector_start();

	collector.check = check_source;
	collector.context = session;
	collector.pool = session->resources.pool;
	return collector;
}

struct loader session_loader(struct session *session, struct collector *collector)
{
	return (struct loader){{&collector->request, session->perf},
	                       &session->resources,
	                       &session->spooling,
	                       read_text_input,
	                       read_named_stacks,
	                       &collector->sink};
}

static bool finish_views(struct session *session, struct collector *collector)
{
	if (!collector_finish(collector, &session->error))
		return false;
	vec_each(builder, &collector->builders)
		if (!check_view(session, builder->view, builder->needs))
			return false;
	return true;
}

bool session_load(struct session *session, const char *const *paths, size_t count,
                  struct collector *collector)
{
	struct loader loader = session_loader(session, collector);

	collector_expect(collector, count);
	return load_inputs(&loader, paths, count, &session->error) &&
	       finish_views(session, collector);
}

bool session_load_capture(struct session *session, const char *path, struct collector *collector,
                          struct open_capture *capture)
{
	struct loader loader = session_loader(session, collector);

	collector->keeps_tables = true;
	return load_capture(&loader, path, session->settings->command->name,
	                    session->settings->command != &command_pack, capture,
	                    &session->error) &&
	       finish_views(session, collector);
}

void loaded_view_start(struct loaded_view *loaded, struct session *session,
                       const struct view_options *options, struct view_needs needs)
{
	loaded->collector = session_collector(session);
	collector_add_view(&loaded->collector, &loaded->view, options, needs);
}

void loaded_view_release(struct loaded_view *loaded)
{
	view_release(&loaded->view);
	collector_release(&loaded->collector);
}

bool session_view(struct session *session, struct view_needs needs, struct loaded_view *loaded)
{
	const string_vec *paths = &session->settings->arguments;

	loaded_view_start(loaded, session, &session->options, needs);
	return session_load(session, paths->items, paths->count, &loaded->collector);
}
