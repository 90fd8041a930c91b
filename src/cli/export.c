#include "cli/format_choice.h"
#include "cli/output.h"
#include "cli/products.h"
#include "formats/cfp_writer.h"

struct storing {
	struct profile_sink sink;
	VEC(struct profile *) profiles;
};

static bool take(struct profile_sink *sink, struct profile *profile, struct error *error)
{
	(void)error;
	vec_push(&((struct storing *)sink)->profiles, profile);
	return true;
}

static void start_again(struct profile_sink *sink)
{
	struct storing *storing = (struct storing *)sink;

	vec_each(profile, &storing->profiles)
		profile_destroy(*profile);
	vec_free(&storing->profiles);
}

static enum exit_status store(struct session *session)
{
	const string_vec *paths = &session->settings->arguments;
	struct collector collector = {.request = request_everything()};
	struct loader loader = session_loader(session, &collector);
	struct storing storing = {{take, start_again}};
	SCOPED(output) struct output output = {0};

	loader.sink = &storing.sink;
	bool ok = load_inputs(&loader, paths->items, paths->count, &session->error) &&
	          output_open(session, ".cfp", &output);
	struct cfp_writer *writer = cfp_writer_create(&output.writer, session->resources.pool);

	vec_each(profile, &storing.profiles)
		ok = ok && cfp_writer_add(writer, *profile, (struct cfp_excerpt){NULL, ALL_TIME},
		                          &session->error);
	ok = ok && cfp_writer_finish(writer, &session->error) && output_commit(session, &output);
	cfp_writer_destroy(writer);
	start_again(&storing.sink);
	return ok ? 0 : session_fail(session);
}

static enum exit_status run(struct session *session)
{
	if (session_format_is(session, "cfp"))
		return store(session);
	return product_run(find_product(chosen_format(session->settings))->name, session);
}

const struct command command_export = {
	.name = "export",
	.arguments = "[INPUT...]",
	.summary = "write a profile for pprof, speedscope, DevTools or readers of perf script",
	.formats = "pprof|cfp|speedscope|cpuprofile|script",
	.examples = "  coldflame export perf.data -o cpu.pb.gz\n"
		    "  coldflame export perf.data --format script > flamescope.txt\n",
	.options = OPTIONS_OUTPUT | OPTIONS_READING,
	.most_arguments = SIZE_MAX,
	.run = run,
};
