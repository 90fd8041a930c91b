#include "analysis/annotation.h"

#include <inttypes.h>

#include "analysis/ranking.h"
#include "analysis/self_weight.h"
#include "base/pattern.h"
#include "view/other_events.h"

#define CANDIDATES_LISTED 10

struct candidate_function {
	u32 frame;
	const struct location *location;
};

struct function_search {
	const struct view *view;
	const struct profile *profile;
	struct interner seen;
	VEC(struct candidate_function) found;
};

/* Null for a frame that is in no module. */
static const struct location *location_of(const struct view *view, const struct profile *profile,
                                          u32 frame)
{
	u32 id_plus_one = view->frames.items[frame].location;

	return id_plus_one ? &profile->locations.items[id_plus_one - 1] : NULL;
}

/* A function without a symbol is told by its name and module. */
static void add_if_new(struct function_search *search, struct candidate_function function)
{
	const struct frame *frame = &search->view->frames.items[function.frame];
	u64 key[] = {function.location->mapping, function.location->function_start};
	size_t known = search->seen.strings.count;

	if (!function.location->has_symbol) {
		key[0] = NO_ID;
		key[1] = pack_pair(frame->name, frame->module);
	}
	if (intern(&search->seen, (struct bytes){(const u8 *)key, sizeof(key)}) == known)
		vec_push(&search->found, function);
}

static bool fits_qualifier(const struct view *view, struct candidate_function function,
                           const char *qualifier)
{
	return !qualifier || same_string(qualifier, frame_module(view, function.frame)) ||
	       (function.location->has_symbol &&
	        strtoull(qualifier, NULL, 16) == function.location->function_start);
}

/* With no pattern, by the exact name. `qualifier` may be null. */
static void find_functions(struct function_search *search, struct bytes name,
                           struct pattern *pattern, const char *qualifier)
{
	const struct view *view = search->view;
	const struct node *nodes = view->tree.nodes.items;
	SCOPED(memory) struct amount *totals = tree_totals(&view->tree);

	for (u32 node = 1; node < view->tree.nodes.count; node++) {
		struct bytes own = bytes_of(frame_name(view, nodes[node].item));
		u32 physical = node;

		if (!view->frames.items[nodes[node].item].location ||
		    amount_is_empty(totals[node]) ||
		    !(pattern ? pattern_matches(pattern, own) : bytes_equal(own, name)))
			continue;
		/* An inlined function is shown within those that it was inlined into. */
		while (view->frames.items[nodes[physical].item].inlined &&
		       nodes[physical].parent != ROOT)
			physical = nodes[physical].parent;
		struct candidate_function function = {
			nodes[physical].item,
			location_of(view, search->profile, nodes[physical].item)};

		if (function.location && fits_qualifier(view, function, qualifier))
			add_if_new(search, function);
	}
}

static int compare_functions(const void *left, const void *right, void *view)
{
	const struct candidate_function *a = left, *b = right;
	int order = compare_frames(view, a->frame, b->frame);

	return order ? order : COMPARE(a->location->function_start, b->location->function_start);
}

static bool refuse_choice(struct function_search *search, const char *wanted, struct error *error)
{
	const struct view *view = search->view;
	struct candidate_function *found = search->found.items;
	SCOPED(text) struct text list = {0};

	if (!search->found.count) {
		list_widest_functions(view, &list);
		return FAIL(error, "no function with samples matches '%s'%s", wanted,
		            text_string(&list));
	}
	qsort_r(found, search->found.count, sizeof(*found), compare_functions, (void *)view);
	for (size_t i = 0; i < MIN(search->found.count, CANDIDATES_LISTED); i++)
		text_format(&list, "%s%s@0x%" PRIx64 " (%s)", i ? ", " : "",
		            frame_name(view, found[i].frame), found[i].location->function_start,
		            frame_module(view, found[i].frame));
	return FAIL(error, "'%s' could be %zu functions; name one: %s", wanted, search->found.count,
	            text_string(&list));
}

static void function_search_release(struct function_search *search)
{
	interner_release(&search->seen);
	vec_free(&search->found);
}

bool annotation_choose(struct annotation *annotation, const char *wanted, const struct view *view,
                       const struct profile *profile, struct error *error)
{
	SCOPED(function_search) struct function_search search = {view, profile};
	struct pattern *pattern = pattern_create(bytes_of(wanted), false, error);
	const char *at = strrchr(wanted, '@');

	*annotation = (struct annotation){0};
	find_functions(&search, bytes_of(wanted), NULL, NULL);
	if (!search.found.count && at)
		find_functions(&search, bytes_slice(bytes_of(wanted), 0, (u64)(at - wanted)), NULL,
		               at + 1);
	if (!search.found.count && pattern)
		find_functions(&search, (struct bytes){0}, pattern, NULL);
	pattern_destroy(pattern);
	if (search.found.count != 1)
		return refuse_choice(&search, wanted, error);
	annotation->name = frame_name(view, search.found.items->frame);
	annotation->module = frame_module(view, search.found.items->frame);
	annotation->location = search.found.items->location;
	return true;
}

static bool is_in_function(const struct annotation *annotation, const struct location *location)
{
	return location->has_symbol && location->mapping == annotation->location->mapping &&
	       location->function_start == annotation->location->function_start;
}

/* Null unless the location is in the function. */
static struct instruction_samples *samples_at(const struct annotation *annotation,
                                              const struct location *location)
{
	const struct listed_instruction *instructions = annotation->instructions.rows.items;
	size_t low = 0, high = annotation->instructions.rows.count;

	if (!location || !is_in_function(annotation, location))
		return NULL;
	while (high - low > 1) {
		size_t middle = low + (high - low) / 2;

		if (instructions[middle].address <= location->address - location->is_caller)
			low = middle;
		else
			high = middle;
	}
	return &annotation->samples[low];
}

static void count_event(struct annotation *annotation, const struct view *view,
                        const struct profile *profile)
{
	const struct tree *tree = &view->tree;
	SCOPED(memory)
	struct instruction_samples **rows =
		NEW_ARRAY(struct instruction_samples *, view->frames.count);
	SCOPED(memory)
	struct instruction_samples **innermost =
		NEW_ARRAY(struct instruction_samples *, tree->nodes.count);
	SCOPED(memory) u32 *leaves = leaf_functions(view);

	annotation->samples =
		NEW_ARRAY(struct instruction_samples, annotation->instructions.rows.count);
	for (u32 frame = 0; frame < view->frames.count; frame++)
		rows[frame] = samples_at(annotation, location_of(view, profile, frame));
	/* A stack counts once: where it is the function's self, else at its deepest call there. */
	for (u32 i = 1; i < tree->nodes.count; i++) {
		struct node node = tree->nodes.items[i];
		struct amount amount = tree->own.items[i];

		innermost[i] = rows[node.item] ? rows[node.item] : innermost[node.parent];
		if (leaves[i] != NO_ID && rows[leaves[i]]) {
			amount_add(&rows[leaves[i]]->self, amount);
			amount_add(&annotation->total.self, amount);
		} else if (innermost[i]) {
			amount_add(&innermost[i]->calls, amount);
			amount_add(&annotation->total.calls, amount);
		}
	}
}

void annotation_count(struct annotation *annotation, const struct view *view,
                      const struct profile *profile)
{
	vec_each(other, &view->others) {
		struct view borrowed = view_of_other_event(view, other);
		struct annotation counted = {.location = annotation->location,
		                             .instructions = annotation->instructions};

		count_event(&counted, &borrowed, profile);
		vec_push(&annotation->others,
		         (struct other_annotation){ratio_scale_of(view, other), counted.samples,
		                                   counted.total});
	}
	count_event(annotation, view, profile);
}

static bool is_sampled(struct instruction_samples samples)
{
	return !amount_is_empty(samples.self) || !amount_is_empty(samples.calls);
}

bool annotation_has_samples(const struct annotation *annotation, size_t row)
{
	vec_each(other, &annotation->others)
		if (is_sampled(other->samples[row]))
			return true;
	return is_sampled(annotation->samples[row]);
}

/* Null for an empty one. */
static const char *listed_string(struct instruction_list *list, struct bytes string)
{
	return string.size ? interned(&list->strings, intern_printable(&list->strings, string))
	                   : NULL;
}

static struct listed_instruction row_of(const struct profile *profile,
                                        const struct location *location,
                                        struct instruction_list *list)
{
	const struct line *lines = location_lines(profile, location);
	const struct line *innermost = &lines[location->line_count - 1];
	SCOPED(text) struct text inlined = {0};

	for (u32 i = 1; i < location->line_count; i++) {
		text_add(&inlined, i > 1 ? " > " : "");
		if (lines[i].function != NO_ID)
			text_add_bytes(&inlined, profile->functions.items[lines[i].function].name);
	}
	return (struct listed_instruction){
		.address = location->address - location->is_caller,
		.inlined = listed_string(list, text_bytes(&inlined)),
		.file = listed_string(list, profile_string(profile, innermost->file)),
		.line = innermost->number};
}

static int compare_addresses(const void *left, const void *right)
{
	const struct listed_instruction *a = left, *b = right;

	return COMPARE(a->address, b->address);
}

struct counted_line {
	struct listed_instruction row;
	size_t old_row, new_row;
};

typedef VEC(struct counted_line) counted_line_vec;

/* Null comes first. */
static int compare_optional(const char *a, const char *b)
{
	return a && b ? strcmp(a, b) : COMPARE(a != NULL, b != NULL);
}

/* The function's own lines come before those of what is inlined into it. */
static int compare_lines(const void *left, const void *right)
{
	const struct listed_instruction *a = &((const struct counted_line *)left)->row;
	const struct listed_instruction *b = &((const struct counted_line *)right)->row;
	int order = compare_optional(a->inlined, b->inlined);

	if (!order)
		order = compare_optional(a->file, b->file);
	return order ? order : COMPARE(a->line, b->line);
}

static void move_samples(struct instruction_samples **samples, const counted_line_vec *lines)
{
	SCOPED(memory) struct instruction_samples *old = *samples;

	*samples = NEW_ARRAY(struct instruction_samples, lines->count);
	vec_each(line, lines) {
		amount_add(&(*samples)[line->new_row].self, old[line->old_row].self);
		amount_add(&(*samples)[line->new_row].calls, old[line->old_row].calls);
	}
}

/* Replaces the rows of addresses with one for each line that has samples. */
static void sum_by_line(struct annotation *annotation)
{
	struct instruction_list *list = &annotation->instructions;
	SCOPED(vec) counted_line_vec lines = {0};

	for (size_t i = 0; i < list->rows.count; i++)
		if (annotation_has_samples(annotation, i))
			vec_push(&lines, (struct counted_line){list->rows.items[i], i});
	vec_sort(&lines, compare_lines);
	list->rows.count = 0;
	vec_each(line, &lines) {
		if (line == lines.items || compare_lines(line - 1, line))
			vec_push(&list->rows, line->row);
		line->new_row = list->rows.count - 1;
	}
	move_samples(&annotation->samples, &lines);
	vec_each(other, &annotation->others)
		move_samples(&other->samples, &lines);
}

bool annotation_count_lines(struct annotation *annotation, const struct view *view,
                            const struct profile *profile)
{
	struct instruction_list *list = &annotation->instructions;

	vec_each(location, &profile->locations) {
		if (!annotation->location->has_symbol || !is_in_function(annotation, location))
			continue;
		vec_push(&list->rows, row_of(profile, location, list));
		annotation->is_by_line |= vec_last(&list->rows).file != NULL;
	}
	if (!annotation->is_by_line)
		return false;
	vec_sort(&list->rows, compare_addresses);
	annotation_count(annotation, view, profile);
	sum_by_line(annotation);
	return true;
}

void annotation_release(struct annotation *annotation)
{
	instruction_list_release(&annotation->instructions);
	free(annotation->samples);
	vec_each(other, &annotation->others)
		free(other->samples);
	vec_free(&annotation->others);
}
