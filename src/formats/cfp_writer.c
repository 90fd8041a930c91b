#include "formats/cfp_writer.h"

#include "formats/cfp_source.h"
#include "formats/cfp_table_writer.h"
#include "model/canonical.h"

struct cfp_writer {
	struct block_writer *blocks;
};

struct cfp_writer *cfp_writer_create(struct writer *out, struct spool *spool, struct pool *pool)
{
	struct cfp_writer *writer = NEW(struct cfp_writer);

	writer->blocks = block_writer_create(out, spool, pool);
	return writer;
}

void cfp_writer_destroy(struct cfp_writer *writer)
{
	if (writer)
		block_writer_destroy(writer->blocks);
	free(writer);
}

/* Returns the id in the file of each mapping that `tables` uses. The caller frees them. */
static u32 *write_source(struct cfp_writer *writer, const struct source *source,
                         const struct profile *tables, struct cfp_excerpt excerpt)
{
	SCOPED(memory) bool *keeps = NEW_ARRAY(bool, source->mappings.count);
	u32 *ids = NEW_ARRAY(u32, source->mappings.count), count = 0;

	vec_each(location, &tables->locations)
		if (location->mapping != NO_ID)
			keeps[location->mapping] = true;
	for (size_t i = 0; i < source->mappings.count; i++) {
		keeps[i] |= !excerpt.keeps_total && is_all_time(excerpt.window);
		ids[i] = count;
		count += keeps[i];
	}
	cfp_write_source(writer->blocks, source, keeps);
	return ids;
}

static struct canonical canonical_excerpt(const struct profile *profile,
                                          const struct source *source, struct cfp_excerpt excerpt,
                                          enum canonical_detail detail)
{
	SCOPED(memory) struct amount *amounts = excerpt_amounts(profile, excerpt);

	return canonical_make(profile, source, amounts, detail);
}

bool cfp_writer_add(struct cfp_writer *writer, const struct profile *profile,
                    struct cfp_excerpt excerpt, struct error *error)
{
	const struct source *source = &profile->source;
	SCOPED(canonical)
	struct canonical whole = canonical_excerpt(profile, source, excerpt, CANONICAL_WHOLE);
	SCOPED(canonical)
	struct canonical summary = canonical_excerpt(
		whole.tables, source, (struct cfp_excerpt){NULL, ALL_TIME}, CANONICAL_SUMMARY);
	SCOPED(memory) u32 *mappings = write_source(writer, source, whole.tables, excerpt);

	cfp_write_tables(writer->blocks, BLOCK_SUMMARY, source, summary.tables, mappings);
	cfp_write_tables(writer->blocks, BLOCK_TABLES, source, whole.tables, mappings);
	cfp_write_samples(writer->blocks, profile, excerpt.window, whole.totals);
	return block_writer_check(writer->blocks, error);
}

bool cfp_writer_finish(struct cfp_writer *writer, struct error *error)
{
	block_writer_finish(writer->blocks);
	return block_writer_check(writer->blocks, error);
}
