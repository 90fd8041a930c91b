#include "batch/results.h"

#include <sys/auxv.h>
#include <unistd.h>

#include "batch/manifest.h"
#include "symbols/fingerprint.h"
#include "symbols/store.h"
#include "symbols/store_log.h"

/* A chroot may have no /proc. */
static const char *own_program(void)
{
	const char *path = "/proc/self/exe";

	if (access(path, F_OK) == 0)
		return path;
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel passes the address as a number */
	return (const char *)getauxval(AT_EXECFN);
}

struct results results_start(const struct batch *batch)
{
	SCOPED(blob) struct blob program;
	struct error ignored;

	/* Builds that differ can have one version. */
	blob_open(own_program(), &program, &ignored);
	u64 stamp = fingerprint_bytes(batch->settings_fingerprint, program.bytes);

	return (struct results){batch,
	                        fingerprint_number(stamp, symbol_store_fingerprint(batch->symbols)),
	                        record_store_start(batch->options->out_dir),
	                        {batch->symbols}};
}

void results_release(struct results *results)
{
	record_store_release(&results->records);
	lookup_cache_release(&results->lookups);
}

static char *output_path(const struct results *results, const struct batch_input *input,
                         const struct batch_format *format)
{
	return string_format("%s/%s%s", results->batch->options->out_dir, input->stem,
	                     format->suffix);
}

/* 0 if there is no telling whether the input has changed. */
static u64 stamp_input(const struct results *results, const struct batch_input *input)
{
	u64 files = fingerprint_input(input->path);

	if (!files)
		return 0;
	return fingerprint_number(fingerprint_string(results->run_stamp, input->path), files);
}

/* The record's entry, which is changed to list the outputs of this run. */
static json_t *entry_with_outputs(const struct results *results, const struct batch_input *input,
                                  struct batch_record *record)
{
	json_t *entry = json_incref(batch_record_entry(record));
	json_t *outputs = json_array(), *checksums = json_array();

	vec_each(format, &results->batch->formats) {
		if (!format->is_wanted)
			continue;
		json_t *checksum = batch_record_checksum(record, format);

		json_array_append_new(outputs, json_sprintf("%s%s", input->stem, format->suffix));
		json_array_append(checksums, checksum ? checksum : json_null());
	}
	json_object_set_new(entry, "outputs", outputs);
	json_object_set_new(entry, "checksums", checksums);
	return entry;
}

json_t *results_reuse(struct results *results, const struct batch_input *input)
{
	SCOPED(batch_record)
	struct batch_record record = batch_record_load(&results->records, input->stem);

	if (!record.facts ||
	    !batch_record_is_current(&record, stamp_input(results, input), &results->lookups))
		return NULL;
	vec_each(format, &results->batch->formats) {
		if (!format->is_wanted)
			continue;
		SCOPED(memory) char *path = output_path(results, input, format);

		if (!batch_record_describes(&record, format, path))
			return NULL;
	}
	json_t *entry = entry_with_outputs(results, input, &record);

	json_object_set_new(entry, "status", json_string("skipped"));
	return entry;
}

static void save_record(struct results *results, const struct batch_input *input,
                        const string_vec *outputs, struct batch_record *record)
{
	size_t next = 0;

	vec_each(format, &results->batch->formats)
		if (format->is_wanted && next < outputs->count)
			batch_record_add_output(record, format, outputs->items[next++]);
	/* A forced run trusts nothing from earlier ones. */
	if (!results->batch->options->force) {
		SCOPED(batch_record)
		struct batch_record earlier = batch_record_load(&results->records, input->stem);

		batch_record_inherit(record, &earlier);
	}
	batch_record_save(record, &results->records, input->stem);
}

json_t *results_make(struct results *results, const struct batch_input *input, unsigned threads)
{
	const struct batch *batch = results->batch;
	SCOPED(lookup_log) struct lookup_log log = lookup_log_start();
	SCOPED(arena) struct arena paths = {0};
	SCOPED(vec) string_vec outputs = {0};
	/* Taken first, so that a change during the conversion shows next time. */
	u64 stamp = stamp_input(results, input);

	vec_each(format, &batch->formats) {
		if (!format->is_wanted)
			continue;
		SCOPED(memory) char *path = output_path(results, input, format);

		vec_push(&outputs, arena_string(&paths, bytes_of(path)));
	}
	symbol_store_log_to(batch->symbols, &log);
	json_t *entry = batch->callbacks->convert(batch->context, input->path, &outputs, threads);

	symbol_store_log_to(batch->symbols, NULL);
	json_object_set_new(entry, "stamp", json_fingerprint(stamp));
	if (entry_has_failed(entry))
		return entry;
	/* The symbols that could not be unpacked or fetched may be there next time. */
	if (symbol_store_has_failed(batch->symbols))
		stamp = 0;
	SCOPED(batch_record) struct batch_record record = batch_record_start(stamp, &log, entry);

	json_decref(entry);
	save_record(results, input, &outputs, &record);
	return entry_with_outputs(results, input, &record);
}

u64_vec results_fingerprint(const struct results *results, const struct batch_input *input)
{
	u64_vec fingerprints = {0};

	vec_each(format, &results->batch->formats) {
		vec_push(&fingerprints, 0);
		if (!format->is_wanted)
			continue;
		SCOPED(memory) char *path = output_path(results, input, format);

		vec_last(&fingerprints) = fingerprint_file(path);
	}
	return fingerprints;
}

void results_delete(struct results *results, const struct batch_input *input, const u64_vec *before)
{
	const struct batch *batch = results->batch;
	SCOPED(batch_record)
	struct batch_record record = batch_record_load(&results->records, input->stem);

	for (size_t i = 0; i < batch->formats.count; i++) {
		const struct batch_format *format = &batch->formats.items[i];
		SCOPED(memory) char *path = output_path(results, input, format);
		bool is_new = format->is_wanted && fingerprint_file(path) != before->items[i];

		if ((is_new || batch_record_describes(&record, format, path)) &&
		    batch_may_replace(batch, path))
			unlink(path);
	}
	batch_record_delete(&results->records, input->stem);
}
