#include "model/sample_list.h"

/* 3 MiB of them. */
#define SAMPLES_AT_ONCE ((size_t)131072)

struct spooled_samples {
	struct spool_options options;
	struct spool spool;
};

static struct bytes bytes_of_samples(const struct profile_sample *samples, size_t count)
{
	return (struct bytes){(const u8 *)samples, count * sizeof(*samples)};
}

static void spool_recent(struct sample_list *list)
{
	struct error error;

	if (!list->spooled) {
		list->spooled = NEW(struct spooled_samples);
		list->spooled->options.limit = list->spool_limit;
		list->spooled->spool = spool_start(&list->spooled->options);
	}
	if (spool_append(&list->spooled->spool,
	                 bytes_of_samples(list->recent.items, list->recent.count), &error))
		list->recent.count = 0;
	else
		list->spool_limit = 0;
}

void sample_list_add(struct sample_list *list, const struct profile_sample *samples, size_t count)
{
	if (list->spool_limit && list->recent.count >= SAMPLES_AT_ONCE)
		spool_recent(list);
	vec_reserve(&list->recent, count);
	for (size_t i = 0; i < count; i++)
		list->recent.items[list->recent.count++] = samples[i];
	list->count += count;
}

void sample_list_release(struct sample_list *list)
{
	if (list->spooled)
		spool_release(&list->spooled->spool);
	free(list->spooled);
	vec_free(&list->recent);
	vec_free(&list->first_totals);
	*list = (struct sample_list){0};
}

struct sample_reader sample_reader_start(const struct sample_list *list)
{
	struct sample_reader reader = {list};
	struct error error;

	if (list->spooled && !spool_finish(&list->spooled->spool, &reader.spooled, &error))
		out_of_memory();
	return reader;
}

void sample_reader_release(struct sample_reader *reader)
{
	blob_release(&reader->spooled);
}

bool sample_reader_next_part(struct sample_reader *reader)
{
	const struct sample_list *list = reader->list;
	size_t spooled = list->count - list->recent.count;

	blob_give_back(&reader->spooled, reader->part);
	reader->part = (struct bytes){0};
	if (reader->done < spooled) {
		const struct profile_sample *samples = (const void *)reader->spooled.bytes.data;

		reader->next = samples + reader->done;
		reader->left_in_part = MIN(spooled - reader->done, SAMPLES_AT_ONCE);
		reader->part = bytes_of_samples(reader->next, reader->left_in_part);
	} else {
		reader->next = list->recent.items;
		reader->left_in_part = list->count - reader->done;
	}
	reader->done += reader->left_in_part;
	return reader->left_in_part > 0;
}
