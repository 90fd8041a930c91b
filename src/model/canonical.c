#include "model/canonical.h"

#include "base/sort.h"

/* The new id of each row of one table. Until they are known, any but 0 marks a row as used. */
struct renumbering {
	u32 *ids;
	size_t count;
};

struct copying {
	const struct profile *from;
	const struct source *source;
	const struct amount *amounts;
	bool is_whole;
	struct profile *to;
	struct renumbering strings, functions, locations, stacks, threads, contexts;
	/* The used stacks as lists of children, which end in NO_STACK. */
	struct stack_links {
		u32 first_child, next_sibling;
	} * links;
};

static struct renumbering renumbering_for(size_t count)
{
	return (struct renumbering){NEW_ARRAY(u32, count), count};
}

static void mark(const struct renumbering *table, u64 id)
{
	if (id != NO_ID)
		table->ids[id] = 1;
}

static u32 new_id(const struct renumbering *table, u32 id)
{
	return id == NO_ID ? NO_ID : table->ids[id];
}

/* Sorts the marked rows, and has one of each run of equal ones copied. */
static void renumber(struct copying *copying, const struct renumbering *table,
                     int (*compare)(const void *, const void *, void *),
                     u32 (*copy)(struct copying *copying, u32 id))
{
	SCOPED(vec) id_vec used = {0};

	vec_reserve(&used, table->count);
	for (u32 id = 0; id < table->count; id++)
		if (table->ids[id])
			vec_push(&used, id);
	qsort_r(used.items, used.count, sizeof(u32), compare, copying);
	vec_each(id, &used) {
		if (id > used.items && !compare(id - 1, id, copying))
			table->ids[*id] = table->ids[id[-1]];
		else
			table->ids[*id] = copy(copying, *id);
	}
}

static int compare_bytes(struct bytes a, struct bytes b)
{
	int order = a.size && b.size ? memcmp(a.data, b.data, MIN(a.size, b.size)) : 0;

	return order ? order : COMPARE(a.size, b.size);
}

static int compare_words(const u64 *a, const u64 *b, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (a[i] != b[i])
			return COMPARE(a[i], b[i]);
	return 0;
}

static u32 id_at(const void *place)
{
	return *(const u32 *)place;
}

static int compare_strings(const void *left, const void *right, void *context)
{
	const struct profile *from = ((struct copying *)context)->from;

	return compare_bytes(profile_string(from, id_at(left)), profile_string(from, id_at(right)));
}

static u32 copy_string(struct copying *copying, u32 id)
{
	return intern(&copying->to->strings, profile_string(copying->from, id));
}

static int compare_functions(const void *left, const void *right, void *context)
{
	const struct function *functions = ((struct copying *)context)->from->functions.items;
	const struct function *a = &functions[id_at(left)], *b = &functions[id_at(right)];
	int order = compare_bytes(a->name, b->name);

	return order ? order : compare_bytes(a->full_name, b->full_name);
}

static u32 copy_function(struct copying *copying, u32 id)
{
	const struct function *function = &copying->from->functions.items[id];

	return profile_add_function(copying->to, function->name, function->full_name);
}

static struct line new_line(const struct copying *copying, u32 id)
{
	struct line line = copying->from->lines.items[id];

	line.function = new_id(&copying->functions, line.function);
	line.file = copying->is_whole ? new_id(&copying->strings, line.file) : 0;
	line.number = copying->is_whole ? line.number : 0;
	return line;
}

/* Its lines are still the original's. */
static struct location new_location(const struct copying *copying, u32 id)
{
	struct location location = copying->from->locations.items[id];

	if (copying->is_whole)
		return location;
	location.offset = location.address = location.function_start = 0;
	location.has_symbol = location.is_unwound = location.is_doubtful = false;
	location.has_possible_caller = false;
	/* Where a frame has no name, a stack's health depends on this. */
	location.is_caller &= location_lines(copying->from, &location)->is_nameless;
	return location;
}

/* A possible caller has none itself, and so comes before the locations that refer to it. */
#define LOCATION_KEY(location)                                                                     \
	{                                                                                          \
		(location).has_possible_caller, (location).mapping, (location).offset,             \
			(location).address, (location).function_start, (location).kind,            \
			(location).is_caller, (location).is_in_kernel, (location).has_symbol,      \
			(location).is_outside_mapping, (location).line_count,                      \
			(location).is_unwound, (location).is_doubtful, (location).unwind_start     \
	}
#define LINE_KEY(line)                                                                             \
	{                                                                                          \
		(line).function, (line).file, (line).number, (line).is_inlined, (line).is_nameless \
	}

static int compare_own_facts(const void *left, const void *right, void *copying)
{
	struct location a = new_location(copying, id_at(left));
	struct location b = new_location(copying, id_at(right));
	const u64 a_key[] = LOCATION_KEY(a), b_key[] = LOCATION_KEY(b);
	int order = compare_words(a_key, b_key, COUNT_OF(a_key));

	for (u32 i = 0; !order && i < a.line_count; i++) {
		struct line a_line = new_line(copying, a.first_line + i);
		struct line b_line = new_line(copying, b.first_line + i);
		const u64 a_line_key[] = LINE_KEY(a_line), b_line_key[] = LINE_KEY(b_line);

		order = compare_words(a_line_key, b_line_key, COUNT_OF(a_line_key));
	}
	return order;
}

static int compare_locations(const void *left, const void *right, void *copying)
{
	int order = compare_own_facts(left, right, copying);

	if (order)
		return order;
	struct location a = new_location(copying, id_at(left));
	struct location b = new_location(copying, id_at(right));

	return a.has_possible_caller
	               ? compare_own_facts(&a.possible_caller, &b.possible_caller, copying)
	               : 0;
}

static u32 copy_location(struct copying *copying, u32 id)
{
	struct location location = new_location(copying, id);
	SCOPED(vec) VEC(struct line) lines = {0};

	for (u32 i = 0; i < location.line_count; i++)
		vec_push(&lines, new_line(copying, location.first_line + i));
	if (location.has_possible_caller)
		location.possible_caller = copying->locations.ids[location.possible_caller];
	return profile_add_location(copying->to, location, lines.items, lines.count);
}

static struct profile_thread new_thread(const struct copying *copying, u32 id)
{
	struct profile_thread thread = copying->from->threads.rows.items[id];

	thread.name = new_id(&copying->strings, thread.name);
	thread.process_name = new_id(&copying->strings, thread.process_name);
	return thread;
}

static int compare_threads(const void *left, const void *right, void *copying)
{
	struct profile_thread a = new_thread(copying, id_at(left));
	struct profile_thread b = new_thread(copying, id_at(right));
	const u64 a_key[] = {a.pid, a.tid, a.name, a.process_name};
	const u64 b_key[] = {b.pid, b.tid, b.name, b.process_name};

	return compare_words(a_key, b_key, COUNT_OF(a_key));
}

static u32 copy_thread(struct copying *copying, u32 id)
{
	return profile_thread(copying->to, new_thread(copying, id));
}

/* Its values are still the original's. */
static struct context new_context(const struct copying *copying, u32 id)
{
	struct context context = copying->from->contexts.rows.items[id];

	context.thread = new_id(&copying->threads, context.thread);
	context.cgroup = new_id(&copying->strings, context.cgroup);
	context.host = new_id(&copying->strings, context.host);
	if (context.waker.kind != NO_WAKER) {
		context.waker.thread = copying->threads.ids[context.waker.thread];
		context.waker.stack = copying->stacks.ids[context.waker.stack];
	}
	if (!copying->is_whole) {
		context.values = NO_ID;
		context.parallelism = 0;
	}
	return context;
}

static size_t value_count(const struct copying *copying, const struct context *context)
{
	if (!copying->is_whole || context->values == NO_ID)
		return 0;
	return copying->source->events.items[context->event].fields.types.count;
}

static const struct field_type *type_of(const struct copying *copying,
                                        const struct context *context, size_t field)
{
	return &copying->source->events.items[context->event].fields.types.items[field];
}

/* The data of a write() becomes the empty string, so that no file's contents are passed on. */
static u64 kept_value(const struct copying *copying, const struct context *context, size_t field)
{
	if (field_holds_written_data(type_of(copying, context, field)))
		return 0;
	return context_values(copying->from, context)[field];
}

static bool is_string(const struct copying *copying, const struct context *context, size_t field)
{
	return type_of(copying, context, field)->type == VALUE_STRING;
}

static u64 new_value(const struct copying *copying, const struct context *context, size_t field)
{
	u64 value = kept_value(copying, context, field);

	return is_string(copying, context, field) ? copying->strings.ids[value] : value;
}

#define CONTEXT_KEY(context)                                                                       \
	{                                                                                          \
		(context).event, (context).wait, (context).thread, (context).cpu,                  \
			(context).cgroup, (context).host, (context).part, (context).waker.kind,    \
			(context).waker.thread, (context).waker.stack, (context).parallelism,      \
			(context).values == NO_ID                                                  \
	}

static int compare_contexts(const void *left, const void *right, void *copying)
{
	struct context a = new_context(copying, id_at(left));
	struct context b = new_context(copying, id_at(right));
	const u64 a_key[] = CONTEXT_KEY(a), b_key[] = CONTEXT_KEY(b);
	int order = compare_words(a_key, b_key, COUNT_OF(a_key));

	for (size_t i = 0; !order && i < value_count(copying, &a); i++)
		order = COMPARE(new_value(copying, &a, i), new_value(copying, &b, i));
	return order;
}

static u32 copy_context(struct copying *copying, u32 id)
{
	struct context context = new_context(copying, id);
	SCOPED(vec) u64_vec values = {0};

	for (size_t i = 0; i < value_count(copying, &context); i++)
		vec_push(&values, new_value(copying, &context, i));
	if (context.values != NO_ID)
		context.values = intern(
			&copying->to->field_values,
			(struct bytes){(const u8 *)values.items, values.count * sizeof(u64)});
	return profile_context(copying->to, context);
}

static void mark_stacks(struct copying *copying)
{
	for (u32 id = (u32)copying->stacks.count; --id;) {
		const struct stack *stack = &copying->from->stacks.items[id];

		if (!copying->stacks.ids[id])
			continue;
		mark(&copying->stacks, stack->parent);
		copying->links[id].next_sibling = copying->links[stack->parent].first_child;
		copying->links[stack->parent].first_child = id;
		if (!stack_is_root(stack))
			mark(&copying->locations, stack->location);
	}
}

static void mark_location(struct copying *copying, const struct location *location)
{
	const struct line *lines = location_lines(copying->from, location);

	for (u32 i = 0; i < location->line_count; i++) {
		mark(&copying->functions, lines[i].function);
		if (copying->is_whole)
			mark(&copying->strings, lines[i].file);
	}
}

static void mark_thread(struct copying *copying, u32 id)
{
	const struct profile_thread *thread = &copying->from->threads.rows.items[id];

	mark(&copying->threads, id);
	mark(&copying->strings, thread->name);
	mark(&copying->strings, thread->process_name);
}

static void mark_context(struct copying *copying, const struct context *context)
{
	mark(&copying->strings, context->cgroup);
	mark(&copying->strings, context->host);
	for (size_t i = 0; i < value_count(copying, context); i++)
		if (is_string(copying, context, i))
			mark(&copying->strings, kept_value(copying, context, i));
	if (context->thread != NO_ID)
		mark_thread(copying, context->thread);
	if (context->waker.kind != NO_WAKER)
		mark_thread(copying, context->waker.thread);
}

static void mark_used_rows(struct copying *copying)
{
	const struct profile *from = copying->from;

	for (size_t i = 0; i < from->totals.count; i++) {
		if (amount_is_empty(copying->amounts[i]))
			continue;
		mark(&copying->stacks, from->totals.items[i].stack);
		mark(&copying->contexts, from->totals.items[i].context);
	}
	for (size_t i = 0; i < from->contexts.rows.count; i++)
		if (copying->contexts.ids[i] && from->contexts.rows.items[i].waker.kind != NO_WAKER)
			mark(&copying->stacks, from->contexts.rows.items[i].waker.stack);
	mark_stacks(copying);
	for (size_t i = 0; copying->is_whole && i < from->locations.count; i++)
		if (copying->locations.ids[i] && from->locations.items[i].has_possible_caller)
			mark(&copying->locations, from->locations.items[i].possible_caller);
	for (size_t i = 0; i < from->locations.count; i++)
		if (copying->locations.ids[i])
			mark_location(copying, &from->locations.items[i]);
	for (size_t i = 0; i < from->contexts.rows.count; i++)
		if (copying->contexts.ids[i])
			mark_context(copying, &from->contexts.rows.items[i]);
}

/* Their keys are the complement of their new parent and location, so that the least sorts last. */
static void add_children(const struct copying *copying, u32 id, u32 parent, keyed_vec *children)
{
	for (u32 child = copying->links[id].first_child; child != NO_STACK;
	     child = copying->links[child].next_sibling) {
		u32 location = copying->from->stacks.items[child].location;

		if (parent != NO_STACK)
			location = copying->locations.ids[location];
		vec_push(children, (struct keyed){~pack_pair(parent, location), child});
	}
}

static void copy_stacks(struct copying *copying)
{
	struct profile *to = copying->to;
	SCOPED(vec) keyed_vec pending = {0};
	SCOPED(vec) keyed_vec children = {0};

	vec_reserve(&to->stacks, copying->stacks.count);
	add_children(copying, NO_STACK, NO_STACK, &pending);
	keyed_sort(pending.items, pending.count);
	while (pending.count) {
		u64 key = vec_last(&pending).key;
		u32 id = (u32)to->stacks.count;

		vec_push(&to->stacks, (struct stack){(u32)(~key >> 32), {(u32)~key}});
		children.count = 0;
		while (pending.count && vec_last(&pending).key == key) {
			u32 original = (u32)pending.items[--pending.count].value;

			copying->stacks.ids[original] = id;
			add_children(copying, original, id, &children);
		}
		keyed_sort(children.items, children.count);
		vec_each(child, &children)
			vec_push(&pending, *child);
	}
}

static u32 *copy_totals(struct copying *copying)
{
	const struct profile *from = copying->from;
	struct profile *to = copying->to;
	u32 *ids = NEW_ARRAY(u32, from->totals.count);
	SCOPED(vec) keyed_vec order = {0};
	u64 contexts = to->contexts.rows.count;

	vec_reserve(&order, from->totals.count);
	for (size_t i = 0; i < from->totals.count; i++) {
		const struct total *total = &from->totals.items[i];

		ids[i] = NO_ID;
		if (!amount_is_empty(copying->amounts[i]))
			vec_push(&order,
			         (struct keyed){copying->stacks.ids[total->stack] * contexts +
			                                copying->contexts.ids[total->context],
			                        i});
	}
	keyed_sort(order.items, order.count);
	vec_reserve(&to->totals, order.count);
	vec_each(entry, &order) {
		if (entry == order.items || entry->key != entry[-1].key)
			vec_push(&to->totals, (struct total){(u32)(entry->key % contexts),
			                                     (u32)(entry->key / contexts)});
		amount_add(&vec_last(&to->totals).amount, copying->amounts[entry->value]);
		ids[entry->value] = (u32)to->totals.count - 1;
	}
	return ids;
}

static void copying_release(struct copying *copying)
{
	free(copying->strings.ids);
	free(copying->functions.ids);
	free(copying->locations.ids);
	free(copying->stacks.ids);
	free(copying->threads.ids);
	free(copying->contexts.ids);
	free(copying->links);
}

struct canonical canonical_make(const struct profile *profile, const struct source *source,
                                const struct amount *amounts, enum canonical_detail detail)
{
	SCOPED(copying)
	struct copying copying = {.from = profile,
	                          .source = source,
	                          .amounts = amounts,
	                          .is_whole = detail == CANONICAL_WHOLE,
	                          .to = profile_create(source->name),
	                          .strings = renumbering_for(profile->strings.strings.count),
	                          .functions = renumbering_for(profile->functions.count),
	                          .locations = renumbering_for(profile->locations.count),
	                          .stacks = renumbering_for(profile->stacks.count),
	                          .threads = renumbering_for(profile->threads.rows.count),
	                          .contexts = renumbering_for(profile->contexts.rows.count),
	                          .links = NEW_ARRAY(struct stack_links, profile->stacks.count)};

	mark_used_rows(&copying);
	renumber(&copying, &copying.strings, compare_strings, copy_string);
	renumber(&copying, &copying.functions, compare_functions, copy_function);
	renumber(&copying, &copying.locations, compare_locations, copy_location);
	renumber(&copying, &copying.threads, compare_threads, copy_thread);
	copy_stacks(&copying);
	renumber(&copying, &copying.contexts, compare_contexts, copy_context);
	return (struct canonical){copying.to, copy_totals(&copying)};
}

void canonical_release(struct canonical *canonical)
{
	profile_destroy(canonical->tables);
	free(canonical->totals);
}
