/*
 * Reads bytes as the program reads its standard input, with symbols from $COLDFLAME_FUZZ_SYMBOLS.
 * Threads make a run unrepeatable, so $COLDFLAME_FUZZ_ONE_THREAD does without them.
 */
#pragma once

#include <err.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "formats/text_reader.h"
#include "ingest/load.h"
#include "tests/fuzz/harness.h"
#include "tests/fuzz/viewing.h"

#define PIPE_CAPACITY (64 * KIB)
#define SEVERAL_WORKERS 3

struct loading_choices {
	bool like_perf, through_pipe, with_threads;
};

/* They follow from the size, so that a finding is the very file that the program would be given. */
static inline struct loading_choices choices_for(size_t size)
{
	return (struct loading_choices){.like_perf = size % 4 == 1,
	                                .through_pipe = size % 5 == 1,
	                                .with_threads = size % 7 == 1 &&
	                                                !getenv("COLDFLAME_FUZZ_ONE_THREAD")};
}

static inline void put_on_stdin(struct bytes bytes, bool through_pipe)
{
	int ends[2];

	if (through_pipe && bytes.size <= PIPE_CAPACITY) {
		if (pipe2(ends, O_NONBLOCK))
			err(1, "pipe");
	} else {
		ends[0] = memfd_create("input", 0);
		ends[1] = dup(ends[0]);
	}
	if (!write_fully(ends[1], bytes) || dup2(ends[0], STDIN_FILENO) < 0)
		err(1, "standard input");
	lseek(STDIN_FILENO, 0, SEEK_SET);
	close(ends[0]);
	close(ends[1]);
}

static inline void view_stdin(const struct resources *resources, bool like_perf,
                              struct writer *writer)
{
	const struct spool_options spooling = {FUZZ_SPOOL_LIMIT, NULL};
	const struct view_options options = {0};
	SCOPED(collector) struct collector collector = collector_start();
	SCOPED(view) struct view view;
	struct error error;

	collector_add_view(&collector, &view, &options,
	                   (struct view_needs){.samples = true, .processes = true});
	struct request everything = request_everything();
	struct loader loader = {.options = {like_perf ? &collector.request : &everything,
	                                    {like_perf, like_perf, like_perf, like_perf}},
	                        .resources = resources,
	                        .spooling = &spooling,
	                        .read_text = read_text_input,
	                        .read_named_stacks = read_named_stacks,
	                        .sink = &collector.sink};

	if (load_inputs(&loader, &(const char *){"-"}, 1, &error))
		check_and_write_to(&collector, &view, writer);
}

/* The stacks and the account of the source; nothing if it is refused. */
static inline struct text outcome_of_loading(struct bytes bytes, struct loading_choices choices,
                                             unsigned workers)
{
	const char *folder = getenv("COLDFLAME_FUZZ_SYMBOLS");
	struct symbol_options symbols = {.paths = {&folder, folder ? 1 : 0, 1}};
	struct writer writer = {.fd = -1};
	struct error error;
	struct resources resources = {
		.pool = pool_create(workers),
		.symbols = symbol_store_create(&symbols, FUZZ_SPOOL_LIMIT, &error)};

	if (!resources.symbols)
		errx(1, "%s", error.message);
	put_on_stdin(bytes, choices.through_pipe);
	view_stdin(&resources, choices.like_perf, &writer);
	symbol_store_destroy(resources.symbols);
	pool_destroy(resources.pool);
	return writer.text;
}

/* Aborts if several workers give another result than one. */
static inline void load_and_check(struct bytes bytes, struct loading_choices choices)
{
	SCOPED(text) struct text alone = outcome_of_loading(bytes, choices, 1);

	if (!choices.with_threads)
		return;
	SCOPED(text) struct text together = outcome_of_loading(bytes, choices, SEVERAL_WORKERS);

	if (!bytes_equal(text_bytes(&alone), text_bytes(&together)))
		abort();
}
