#include "model/thread_filter.h"

#include "base/lines.h"

#define VALUES_LISTED 20

static bool is_named(enum trait trait)
{
	return trait == TRAIT_COMM || trait == TRAIT_CGROUP;
}

static bool add_range(struct trait_filter *filter, struct bytes item)
{
	struct keyed range;

	if (!take_decimal(&item, &range.key))
		return false;
	range.value = range.key;
	if (bytes_start_with(item, "-")) {
		item = bytes_from(item, 1);
		if (!take_decimal(&item, &range.value))
			return false;
	}
	vec_push(&filter->ranges, range);
	return !item.size && range.key <= range.value;
}

bool thread_filter_restrict(struct thread_filter *threads, enum trait trait, const char *list)
{
	struct trait_filter *filter = &threads->traits[trait];

	filter->list = list;
	for (struct bytes rest = bytes_of(list); rest.size;) {
		struct bytes item = take_until(&rest, ',');
		struct error not_a_pattern;

		if (!is_named(trait)) {
			if (!add_range(filter, trim(item)))
				return false;
			continue;
		}
		/* A name such as "c++(1" is still matched as it stands. */
		struct pattern *pattern = pattern_create(item, true, &not_a_pattern);

		if (pattern)
			vec_push(&filter->patterns, pattern);
	}
	return true;
}

void thread_filter_release(struct thread_filter *threads)
{
	for (enum trait trait = 0; trait < TRAIT_COUNT; trait++) {
		struct trait_filter *filter = &threads->traits[trait];

		vec_each(pattern, &filter->patterns)
			pattern_destroy(*pattern);
		vec_free(&filter->patterns);
		vec_free(&filter->ranges);
		vec_free(&filter->verdicts);
		interner_release(&filter->names);
		numbering_release(&filter->numbers);
	}
}

static bool matches_name(struct trait_filter *filter, struct bytes name)
{
	for (struct bytes rest = bytes_of(filter->list); rest.size;)
		if (bytes_equal(take_until(&rest, ','), name))
			return true;
	vec_each(pattern, &filter->patterns)
		if (pattern_matches(*pattern, name))
			return true;
	return false;
}

/* A thread also goes by its name in the graph, and a cgroup by those of its ancestors. */
static bool judge_name(struct trait_filter *filter, enum trait trait, struct bytes name)
{
	SCOPED(text) struct text shown = {0};

	text_add_bytes(&shown, name);
	text_replace(&shown, 0, ' ', '_');
	for (size_t end = 1; trait == TRAIT_CGROUP && end < name.size; end++)
		if (name.data[end] == '/' && matches_name(filter, bytes_slice(name, 0, end)))
			return true;
	return matches_name(filter, name) || matches_name(filter, text_bytes(&shown));
}

static bool judge_number(const struct trait_filter *filter, u32 number)
{
	vec_each(range, &filter->ranges)
		if (number >= range->key && number <= range->value)
			return true;
	return false;
}

static bool accepts_name(struct thread_filter *threads, enum trait trait, struct bytes name,
                         u32 event)
{
	struct trait_filter *filter = &threads->traits[trait];

	if (!filter->list)
		return true;
	u32 id = intern(&filter->names, name);

	if (id == filter->verdicts.count)
		vec_push(&filter->verdicts,
		         (struct trait_verdict){judge_name(filter, trait, name)});
	filter->verdicts.items[id].events |= EVENT_BIT(event);
	return filter->verdicts.items[id].accepts;
}

static bool accepts_number(struct thread_filter *threads, enum trait trait, u32 number, u32 event)
{
	struct trait_filter *filter = &threads->traits[trait];

	if (!filter->list)
		return true;
	u32 id = numbering_add(&filter->numbers, number);

	if (id == filter->verdicts.count)
		vec_push(&filter->verdicts, (struct trait_verdict){judge_number(filter, number)});
	filter->verdicts.items[id].events |= EVENT_BIT(event);
	return filter->verdicts.items[id].accepts;
}

static bool is_idle(const struct traits *traits)
{
	if (traits->tid == NO_ID)
		return bytes_equal(traits->comm, bytes_of("swapper"));
	return traits->tid == 0;
}

bool thread_filter_accepts(struct thread_filter *threads, const struct traits *traits)
{
	bool accepted = !threads->drops_idle || !is_idle(traits);

	/* Each is asked, so that its values can be listed if nothing matches. */
	accepted &= accepts_name(threads, TRAIT_COMM, traits->comm, traits->event);
	accepted &= accepts_name(threads, TRAIT_CGROUP, traits->cgroup, traits->event);
	accepted &= accepts_number(threads, TRAIT_PID, traits->pid, traits->event);
	accepted &= accepts_number(threads, TRAIT_TID, traits->tid, traits->event);
	accepted &= accepts_number(threads, TRAIT_CPU, traits->cpu, traits->event);
	return accepted;
}

bool thread_filter_accepts_ids(const struct thread_filter *threads, u32 pid, u32 tid)
{
	const struct trait_filter *pids = &threads->traits[TRAIT_PID],
				  *tids = &threads->traits[TRAIT_TID];

	return (!pids->list || judge_number(pids, pid)) && (!tids->list || judge_number(tids, tid));
}

static int compare_names(const void *left, const void *right)
{
	return strverscmp(*(const char *const *)left, *(const char *const *)right);
}

/* Both return how many there are, listed or not. */
static size_t list_names(const struct trait_filter *filter, u64 events, struct text *text)
{
	SCOPED(vec) string_vec names = {0};

	for (u32 i = 0; i < filter->verdicts.count; i++)
		if (filter->verdicts.items[i].events & events)
			vec_push(&names, interned(&filter->names, i));
	vec_sort(&names, compare_names);
	for (size_t i = 0; i < MIN(names.count, VALUES_LISTED); i++)
		text_format(text, "%s%s", i ? ", " : "", names.items[i]);
	return names.count;
}

static size_t list_numbers(const struct trait_filter *filter, u64 events, struct text *text)
{
	SCOPED(vec) keyed_vec numbers = {0};

	for (size_t i = 0; i < filter->verdicts.count; i++)
		if (filter->verdicts.items[i].events & events)
			vec_push(&numbers, (struct keyed){filter->numbers.keys.items[i]});
	keyed_sort(numbers.items, numbers.count);
	for (size_t i = 0; i < MIN(numbers.count, VALUES_LISTED); i++)
		text_format(text, "%s%d", i ? ", " : "", (int)numbers.items[i].key);
	return numbers.count;
}

/* Sorted, since the order in which they were met depends on the kind of input. */
void thread_filter_list_values(const struct thread_filter *threads, enum trait trait, u64 events,
                               struct text *text)
{
	const struct trait_filter *filter = &threads->traits[trait];
	size_t count = is_named(trait) ? list_names(filter, events, text)
	                               : list_numbers(filter, events, text);

	if (count > VALUES_LISTED)
		text_format(text, " or %zu others", count - VALUES_LISTED);
}
