#include "profile/selection.h"

#include "base/lines.h"

#define VALUES_LISTED 20

static const char *trait_option_name(enum trait trait)
{
	static const char *const names[] = {"comms", "cgroups", "pids", "tids", "cpus"};

	return names[trait];
}

static bool add_range(struct trait_filter *filter, struct bytes item)
{
	struct keyed range;

	if (!take_decimal(&item, &range.key))
		return false;
	range.value = range.key;
	if (bytes_start_with(item, "-") &&
	    (item = bytes_from(item, 1), !take_decimal(&item, &range.value)))
		return false;
	vec_push(&filter->ranges, range);
	return !item.size && range.key <= range.value;
}

bool selection_compile(struct selection *selection, const struct selection_options *options,
                       struct error *error)
{
	*selection = (struct selection){.options = options, .is_active = options->no_idle};
	for (enum trait trait = 0; trait < TRAIT_COUNT; trait++) {
		struct trait_filter *filter = &selection->filters[trait];

		selection->is_active |= options->lists[trait] != NULL;
		for (struct bytes rest =
		             bytes_of(options->lists[trait] ? options->lists[trait] : "");
		     rest.size;) {
			struct bytes item = take_until(&rest, ',');
			struct error not_a_pattern;

			if (trait >= FIRST_NUMERIC_TRAIT && !add_range(filter, trim(item)))
				return FAIL(error,
				            "--%s takes numbers and ranges such as 1,4-7, not '%s'",
				            trait_option_name(trait), options->lists[trait]);
			/* A name such as "c++(1" is still matched as it stands. */
			struct pattern *pattern =
				trait < FIRST_NUMERIC_TRAIT
					? pattern_create(item, true, &not_a_pattern)
					: NULL;

			if (pattern)
				vec_push(&filter->patterns, pattern);
		}
	}
	return true;
}

void selection_release(struct selection *selection)
{
	for (enum trait trait = 0; trait < TRAIT_COUNT; trait++) {
		struct trait_filter *filter = &selection->filters[trait];

		vec_each(pattern, &filter->patterns)
			pattern_destroy(*pattern);
		vec_free(&filter->patterns);
		vec_free(&filter->ranges);
		vec_free(&filter->verdicts);
		interner_release(&filter->names);
		numbering_release(&filter->numbers);
	}
}

static bool matches_name(struct trait_filter *filter, const char *list, struct bytes name)
{
	for (struct bytes rest = bytes_of(list); rest.size;)
		if (bytes_equal(take_until(&rest, ','), name))
			return true;
	vec_each(pattern, &filter->patterns)
		if (pattern_matches(*pattern, name))
			return true;
	return false;
}

/* A thread also goes by its name in the graph, and a cgroup by those of its ancestors. */
static bool judge_name(struct trait_filter *filter, enum trait trait, const char *list,
                       struct bytes name)
{
	SCOPED(text) struct text shown = {0};

	text_add_bytes(&shown, name);
	text_replace(&shown, 0, ' ', '_');
	for (size_t end = 1; trait == TRAIT_CGROUP && end < name.size; end++)
		if (name.data[end] == '/' && matches_name(filter, list, bytes_slice(name, 0, end)))
			return true;
	return matches_name(filter, list, name) || matches_name(filter, list, text_bytes(&shown));
}

static bool judge_number(const struct trait_filter *filter, u32 number)
{
	vec_each(range, &filter->ranges)
		if (number >= range->key && number <= range->value)
			return true;
	return false;
}

bool selection_accepts(struct selection *selection, const struct traits *traits)
{
	const struct bytes names[] = {traits->comm, traits->cgroup};
	const u32 numbers[] = {traits->pid, traits->tid, traits->cpu};
	bool accepted = !selection->options->no_idle ||
	                (traits->tid &&
	                 (traits->tid != NO_ID || !bytes_equal(traits->comm, bytes_of("swapper"))));

	for (enum trait trait = 0; trait < TRAIT_COUNT; trait++) {
		struct trait_filter *filter = &selection->filters[trait];
		const char *list = selection->options->lists[trait];

		if (!list)
			continue;
		bool is_name = trait < FIRST_NUMERIC_TRAIT;
		u32 id = is_name ? intern(&filter->names, names[trait])
		                 : numbering_add(&filter->numbers,
		                                 numbers[trait - FIRST_NUMERIC_TRAIT]);

		if (id == filter->verdicts.count)
			vec_push(&filter->verdicts,
			         is_name ? judge_name(filter, trait, list, names[trait])
			                 : judge_number(filter,
			                                numbers[trait - FIRST_NUMERIC_TRAIT]));
		accepted &= filter->verdicts.items[id];
	}
	return accepted;
}

static void list_values(const struct trait_filter *filter, enum trait trait, struct text *text)
{
	size_t count = filter->verdicts.count;
	bool is_name = trait < FIRST_NUMERIC_TRAIT;

	text_format(text, "; --%s could be ", trait_option_name(trait));
	if (count == 1 && (is_name ? !filter->names.strings.items[0].size
	                           : filter->numbers.keys.items[0] == NO_ID)) {
		text_format(text, "nothing, since the input does not record them%s",
		            trait == TRAIT_CPU      ? " (perf record --sample-cpu does)"
		            : trait == TRAIT_CGROUP ? " (perf record --all-cgroups does)"
		                                    : "");
		return;
	}
	for (u32 i = 0; i < MIN(count, VALUES_LISTED); i++) {
		text_add(text, i ? ", " : "");
		if (is_name)
			text_add(text, interned(&filter->names, i));
		else
			text_format(text, "%d", (int)filter->numbers.keys.items[i]);
	}
	if (count > VALUES_LISTED)
		text_format(text, " or %zu others", count - VALUES_LISTED);
}

void selection_explain(const struct selection *selection, struct error *error)
{
	SCOPED(text) struct text text = {0};

	for (enum trait trait = 0; trait < TRAIT_COUNT; trait++)
		if (selection->filters[trait].verdicts.count)
			list_values(&selection->filters[trait], trait, &text);
	error_set(error, "no sample matches the filters%s",
	          text.count || !selection->options->no_idle ? text_string(&text)
	                                                     : "; all are idle");
}
