#include "view/health.h"

#include "view/entry_points.h"
#include "view/tree.h"
#include "view/wakers.h"

/* Distributions strip their C library, so some nameless leaves in it are no fault of a capture. */
#define ORDINARY_SYSTEM_LEAVES 0.25
/*
 * A function that calls itself so often has a frame at so many stack pointers that another caller
 * of it may well have one at the same. A join through it is then in doubt.
 */
#define DEEP_RECURSION 32

/* What matters here of a location, small enough to stay in the CPU's cache. */
struct location_facts {
	u32 mapping;
	u8 entry; /* an enum entry_kind */
	bool is_nameless : 1, is_caller : 1, is_marker : 1;
	bool lacks_file : 1, is_system_code : 1, is_user_code : 1;
};

/* What is known of a stack, from its root down. */
struct stack_facts {
	u32 modules; /* a node in the tree of module sets */
	u8 end;
	u8 repeats; /* of a joined stack's last function; it stays at DEEP_RECURSION once there */
	bool has_marker : 1, is_guessed : 1, lacks_file : 1;
	bool has_entry : 1, is_joined : 1;
	/* Its outermost frame is a nameless caller, which might be start-up code. */
	bool starts_in_c_library : 1, starts_in_stripped_file : 1;
};

struct assessment {
	const struct profile *profile;
	struct location_facts *locations;
	struct stack_facts *stacks;
	/* Each path is a set of modules, outermost first, so that a stack counts once for each. */
	struct tree module_sets;
	struct health *health;
	struct module_report *reports; /* by mapping */
	u64 *short_unless_static;      /* likewise */
};

static bool is_system_code(const struct source_mapping *mapping)
{
	return mapping->kind == MAPPING_VDSO || mapping->kind == MAPPING_OTHER ||
	       is_c_library(mapping);
}

static struct location_facts *describe_locations(const struct profile *profile)
{
	const struct source *source = &profile->source;
	struct location_facts *facts = NEW_ARRAY(struct location_facts, profile->locations.count);
	SCOPED(memory) bool *is_system = NEW_ARRAY(bool, source->mappings.count);
	bool has_records = source_has(source, HAS_RECORDS);

	for (size_t i = 0; i < source->mappings.count; i++)
		is_system[i] = has_records && is_system_code(&source->mappings.items[i]);
	for (size_t i = 0; i < profile->locations.count; i++) {
		const struct location *location = &profile->locations.items[i];
		const struct line *line = location_lines(profile, location);

		facts[i] =
			(struct location_facts){location->mapping, .is_nameless = line->is_nameless,
		                                .is_caller = location->is_caller,
		                                .is_marker = location->kind == FRAME_MARKER};
		facts[i].entry = (u8)entry_kind_at(profile, location);
		if (location->mapping == NO_ID)
			continue;
		facts[i].lacks_file = !mapping_has_file(&source->mappings.items[location->mapping]);
		facts[i].is_system_code = is_system[location->mapping];
		facts[i].is_user_code = !is_system[location->mapping] && !location->is_in_kernel;
	}
	return facts;
}

static struct stack_facts facts_of_root(struct stack_root root)
{
	return (struct stack_facts){
		.end = root.end, .is_guessed = root.is_guessed, .is_joined = root.is_joined};
}

static u32 with_module(struct tree *sets, u32 set, u32 mapping)
{
	for (u32 member = set; member != ROOT; member = sets->nodes.items[member].parent)
		if (sets->nodes.items[member].item == mapping)
			return set;
	return tree_child(sets, set, mapping);
}

static u32 outermost_mapping(const struct tree *sets, u32 set)
{
	u32 mapping = NO_ID;

	for (; set != ROOT; set = sets->nodes.items[set].parent)
		mapping = sets->nodes.items[set].item;
	return mapping;
}

static void start_with_nameless_caller(struct stack_facts *stack,
                                       const struct source_mapping *mapping)
{
	if (is_c_library(mapping) && !is_dynamic_loader(mapping))
		stack->starts_in_c_library = true;
	else if (mapping->kind != MAPPING_FILE)
		return;
	else if (!mapping_has_file(mapping) || is_dynamic_loader(mapping))
		stack->has_entry =
			true; /* without names, it cannot be told from any other function */
	else
		stack->starts_in_stripped_file = true;
}

static struct stack_facts extend(struct assessment *assessment, struct stack_facts stack,
                                 struct location_facts location)
{
	if (location.mapping != NO_ID) {
		if (stack.modules == ROOT && location.is_nameless && location.is_caller)
			start_with_nameless_caller(
				&stack,
				&assessment->profile->source.mappings.items[location.mapping]);
		stack.modules =
			with_module(&assessment->module_sets, stack.modules, location.mapping);
	}
	stack.lacks_file |= location.lacks_file;
	stack.has_marker |= location.is_marker;
	/* Start-up code leads out of the C library; a chain that stays within it is broken. */
	stack.has_entry |=
		location.entry != NO_ENTRY || (stack.starts_in_c_library && location.is_user_code);
	return stack;
}

static bool calls_itself(const struct profile *profile, const struct stack *stack)
{
	const struct stack *caller = &profile->stacks.items[stack->parent];

	if (stack_is_root(caller))
		return false;
	const struct location *inner = &profile->locations.items[stack->location];
	const struct location *outer = &profile->locations.items[caller->location];
	const struct line *callee = location_lines(profile, inner);
	const struct line *calling = location_lines(profile, outer);

	/* By name, since a function may have several ids. */
	return inner->mapping == outer->mapping && !callee->is_nameless && !calling->is_nameless &&
	       bytes_equal(profile->functions.items[callee->function].name,
	                   profile->functions.items[calling->function].name);
}

static void describe_stacks(struct assessment *assessment)
{
	const struct stack *stacks = assessment->profile->stacks.items;
	struct stack_facts *facts = assessment->stacks;

	for (size_t i = 1; i < assessment->profile->stacks.count; i++) {
		if (stack_is_root(&stacks[i]))
			facts[i] = facts_of_root(stacks[i].root);
		else
			facts[i] = extend(assessment, facts[stacks[i].parent],
			                  assessment->locations[stacks[i].location]);
		if (!facts[i].is_joined || stack_is_root(&stacks[i]) ||
		    facts[i].repeats == DEEP_RECURSION)
			continue;
		if (calls_itself(assessment->profile, &stacks[i]))
			facts[i].repeats++;
		else
			facts[i].repeats = 0;
	}
}

static void count_names(struct assessment *assessment, const struct stack_facts *stack,
                        struct location_facts leaf, struct amount amount)
{
	struct health *health = assessment->health;

	if (leaf.is_nameless)
		health->unnamed = saturating_add(health->unnamed, amount.weight);
	if (!stack->lacks_file && leaf.is_nameless && leaf.is_system_code)
		health->system_leaves += amount.samples;
	else if (stack->lacks_file || leaf.is_nameless)
		health->unresolved += amount.samples;
	if (leaf.mapping == NO_ID)
		return;
	struct module_report *report = &assessment->reports[leaf.mapping];

	report->self_samples += amount.samples;
	if (leaf.is_nameless) {
		report->unresolved += amount.samples;
		report->unnamed = saturating_add(report->unnamed, amount.weight);
	}
}

static void count_end(struct assessment *assessment, const struct stack_facts *stack, bool is_cut,
                      u64 samples)
{
	struct health *health = assessment->health;
	bool is_short = stack->end == END_OF_CHAIN && !stack->has_entry;

	if (stack->is_guessed)
		health->guessed += samples;
	if (stack->is_joined)
		health->joined += samples;
	if (stack->repeats == DEEP_RECURSION)
		health->joined_in_doubt += samples;
	if (is_cut || stack->has_marker)
		health->cut += samples;
	if (is_cut)
		health->cut_by[stack->end] += samples;
	if (stack->modules == ROOT || !(is_cut || is_short))
		return;
	u32 outermost = outermost_mapping(&assessment->module_sets, stack->modules);
	struct module_report *report = &assessment->reports[outermost];

	if (is_cut && stack->end == END_NO_FILE)
		report->cut += samples;
	if (is_short && stack->starts_in_stripped_file)
		assessment->short_unless_static[outermost] += samples;
	else if (is_short && !mapping_is_in_kernel(report->mapping))
		report->short_chains += samples;
}

/* The frames of a waker are shown too, so they need their files as much as the wait's own. */
static struct stack_facts with_waker(struct assessment *assessment, struct stack_facts facts,
                                     const struct context *context)
{
	const struct stack *stacks = assessment->profile->stacks.items;
	u32 id = context->waker.stack;

	for (u32 left = waker_depth(assessment->profile, context);
	     left && !stack_is_root(&stacks[id]); left--, id = stacks[id].parent) {
		struct location_facts location = assessment->locations[stacks[id].location];

		facts.lacks_file |= location.lacks_file;
		if (location.mapping != NO_ID)
			facts.modules = with_module(&assessment->module_sets, facts.modules,
			                            location.mapping);
	}
	return facts;
}

static void count_total(struct assessment *assessment, const struct selected_total *selected)
{
	const struct profile *profile = assessment->profile;
	u32 id = profile->totals.items[selected->total].stack;
	const struct stack *stack = &profile->stacks.items[id];
	const struct stack_facts *facts = &assessment->stacks[id];
	struct health *health = assessment->health;
	const struct context *context =
		&profile->contexts.rows.items[profile->totals.items[selected->total].context];
	struct stack_facts shown = with_waker(assessment, *facts, context);

	health->weight = saturating_add(health->weight, selected->amount.weight);
	health->samples += selected->amount.samples;
	assessment->module_sets.own.items[shown.modules].samples += selected->amount.samples;
	if (!stack_is_root(stack))
		count_names(assessment, &shown, assessment->locations[stack->location],
		            selected->amount);
	count_end(assessment, facts, selected->is_cut, selected->amount.samples);
}

static int compare_reports(const void *left, const void *right)
{
	const struct module_report *a = left, *b = right;

	if (a->samples != b->samples)
		return COMPARE(b->samples, a->samples);
	int order = strcmp(a->mapping->path, b->mapping->path);

	if (!order)
		order = memcmp(a->mapping->id.bytes, b->mapping->id.bytes, BUILD_ID_MAX);
	return order ? order : COMPARE(a->mapping->status, b->mapping->status);
}

static void count_module_samples(struct assessment *assessment)
{
	const struct tree *sets = &assessment->module_sets;
	SCOPED(memory) struct amount *totals = tree_totals(sets);

	for (size_t set = 1; set < sets->nodes.count; set++)
		assessment->reports[sets->nodes.items[set].item].samples += totals[set].samples;
}

static void finish_reports(struct assessment *assessment, module_report_vec *modules)
{
	const struct source *source = &assessment->profile->source;
	struct health *health = assessment->health;
	bool is_ordinary =
		share_of(health->system_leaves, health->samples) <= ORDINARY_SYSTEM_LEAVES;
	/* If it is a module of its own, every whole chain passes through it. */
	bool has_c_library = false;

	if (!is_ordinary) {
		health->unresolved += health->system_leaves;
		health->system_leaves = 0;
	}
	for (size_t i = 0; i < source->mappings.count; i++)
		has_c_library |=
			assessment->reports[i].samples && is_c_library(&source->mappings.items[i]);
	for (size_t i = 0; i < source->mappings.count; i++) {
		struct module_report *report = &assessment->reports[i];

		if (has_c_library)
			report->short_chains += assessment->short_unless_static[i];
		health->short_chains += report->short_chains;
		if (!mapping_has_file(report->mapping))
			report->unresolved = report->samples;
		else if (is_ordinary && source_has(source, HAS_RECORDS) &&
		         is_system_code(report->mapping))
			report->unresolved = 0;
		if (report->samples || !source_has(source, HAS_SAMPLE_COUNTS))
			vec_push(modules, *report);
	}
	vec_sort(modules, compare_reports);
}

void assess_health(const struct profile *profile, const selected_total_vec *totals,
                   struct health *health, module_report_vec *modules)
{
	const struct source *source = &profile->source;
	struct assessment assessment = {
		profile,
		describe_locations(profile),
		alloc_resize(NULL, profile->stacks.count, sizeof(struct stack_facts)),
		.health = health,
		.reports = NEW_ARRAY(struct module_report, source->mappings.count),
		.short_unless_static = NEW_ARRAY(u64, source->mappings.count)};

	*health = (struct health){.recorded = source_recorded_samples(source),
	                          .lost = source->lost,
	                          .throttled = source->throttled,
	                          .recovered = source->damage.count > 0};
	for (size_t i = 0; i < source->mappings.count; i++)
		assessment.reports[i].mapping = &source->mappings.items[i];
	tree_init(&assessment.module_sets);
	describe_stacks(&assessment);
	vec_each(total, totals)
		count_total(&assessment, total);
	count_module_samples(&assessment);
	finish_reports(&assessment, modules);
	tree_release(&assessment.module_sets);
	free(assessment.locations);
	free(assessment.stacks);
	free(assessment.reports);
	free(assessment.short_unless_static);
}

void health_add(struct health *to, const struct health *health)
{
	to->weight = saturating_add(to->weight, health->weight);
	to->unnamed = saturating_add(to->unnamed, health->unnamed);
	to->samples += health->samples;
	to->unresolved += health->unresolved;
	to->cut += health->cut;
	for (size_t i = 0; i < STACK_END_COUNT; i++)
		to->cut_by[i] += health->cut_by[i];
	to->system_leaves += health->system_leaves;
	to->joined += health->joined;
	to->joined_in_doubt += health->joined_in_doubt;
	to->guessed += health->guessed;
	to->short_chains += health->short_chains;
	to->recorded += health->recorded;
	to->lost = saturating_add(to->lost, health->lost);
	to->throttled += health->throttled;
	to->recovered |= health->recovered;
}
