#include "objfile/split_dwarf.h"

#include "objfile/split_file.h"

struct known_file {
	struct split_source file;
	struct split_file units;
};

struct split_unit {
	const struct known_file *source; /* null if it is missing */
	struct dwarf_file dwarf;
	Dwarf_Die root;
	/* Refreshed at each lookup: the binary's sections move when they are opened anew. */
	struct skeleton skeleton;
};

struct split_dwarf {
	struct split_finder finder;
	bool has_searched[SPLIT_ANYWHERE + 1];
	struct numbering file_keys, offered_ids, needed_ids;
	VEC(struct known_file *) files;
	id_vec file_of_offered;
	VEC(struct split_unit *) units; /* parallel to `needed_ids` */
	struct function_index functions;
	size_t missing_count;
	char *first_missing;
	const char *corrupt; /* a location, or null */
};

struct split_dwarf *split_dwarf_create(struct split_finder finder)
{
	struct split_dwarf *split = NEW(struct split_dwarf);

	split->finder = finder;
	return split;
}

void split_dwarf_destroy(struct split_dwarf *split)
{
	if (!split)
		return;
	function_index_release(&split->functions);
	vec_each(unit, &split->units) {
		dwarf_file_release(&(*unit)->dwarf);
		free(*unit);
	}
	vec_each(file, &split->files) {
		split_file_release(&(*file)->units);
		free(*file);
	}
	vec_free(&split->units);
	vec_free(&split->files);
	vec_free(&split->file_of_offered);
	numbering_release(&split->file_keys);
	numbering_release(&split->offered_ids);
	numbering_release(&split->needed_ids);
	free(split->first_missing);
	free(split->finder.context);
	free(split);
}

static void add_file(struct split_dwarf *split, struct split_source file)
{
	u32 number = numbering_add(&split->file_keys, (uintptr_t)file.elf);

	if (number < split->files.count)
		return;
	struct known_file *known = NEW(struct known_file);

	known->file = file;
	split_file_read(file.elf, &known->units);
	vec_push(&split->files, known);
	if (known->units.damaged)
		split->corrupt = file.location;
	vec_each(id, &known->units.ids.keys)
		if (numbering_add(&split->offered_ids, *id) == split->file_of_offered.count)
			vec_push(&split->file_of_offered, number);
}

static const struct known_file *find_file(struct split_dwarf *split,
                                          const struct skeleton *skeleton)
{
	u32 offer = numbering_find(&split->offered_ids, skeleton->id);

	for (enum split_search search = SPLIT_PACKAGES; search <= SPLIT_ANYWHERE && offer == NO_ID;
	     search++) {
		SCOPED(vec) split_source_vec files = {0};

		if (search == SPLIT_BY_NAME || !split->has_searched[search])
			split->finder.find(split->finder.context, search, skeleton, &files);
		split->has_searched[search] = true;
		vec_each(file, &files)
			add_file(split, *file);
		offer = numbering_find(&split->offered_ids, skeleton->id);
	}
	return offer == NO_ID ? NULL : split->files.items[split->file_of_offered.items[offer]];
}

static struct split_unit *unit_of(struct split_dwarf *split, const struct skeleton *skeleton)
{
	u32 number = numbering_add(&split->needed_ids, skeleton->id);

	if (number < split->units.count)
		return split->units.items[number];
	struct split_unit *unit = NEW(struct split_unit);
	const struct known_file *source = find_file(split, skeleton);

	vec_push(&split->units, unit);
	if (!source) {
		split->missing_count++;
		/* The least, so that the warning does not depend on the order of lookups. */
		if (!split->first_missing || strcmp(skeleton->name, split->first_missing) < 0) {
			free(split->first_missing);
			split->first_missing = string_copy(bytes_of(skeleton->name));
		}
	} else if (split_file_open_unit(&source->units, skeleton->id, &unit->dwarf, &unit->root)) {
		unit->source = source;
	} else {
		split->corrupt = source->file.location;
	}
	return unit;
}

const struct split_source *split_dwarf_file(struct split_dwarf *split,
                                            const struct skeleton *skeleton)
{
	const struct known_file *source = unit_of(split, skeleton)->source;

	return source ? &source->file : NULL;
}

bool split_dwarf_lookup(struct split_dwarf *split, struct unit_query query,
                        source_frame_vec *frames)
{
	struct split_unit *unit = unit_of(split, query.skeleton);

	if (!unit->source)
		return false;
	const struct split_sections *sections =
		split_file_unit(&unit->source->units, query.skeleton->id);

	unit->skeleton = *query.skeleton;
	unit->skeleton.entries = sections->info;
	unit->skeleton.range_lists = sections->range_lists;
	query.root = unit->root;
	query.skeleton = &unit->skeleton;
	function_index_lookup(&split->functions, query, frames);
	return true;
}

void split_dwarf_report(const struct split_dwarf *split, const char *binary, struct notes *warnings)
{
	const char *damage = index_damage_text(function_index_damage(&split->functions));

	if (split->missing_count)
		notes_add_with(warnings, ADVICE_GIVE_SPLIT_DWARF,
		               "%s: inlined frames are missing without its split DWARF, such as %s",
		               binary, split->first_missing);
	if (split->corrupt)
		notes_add(warnings,
		          "%s: its split DWARF is corrupt; some inlined frames are missing",
		          split->corrupt);
	if (damage)
		notes_add(warnings, "%s: bad split DWARF (%s); some inlined frames are missing",
		          binary, damage);
}
