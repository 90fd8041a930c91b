#include "profile/assembly.h"

/* Start-up code above an entry point is no deeper than this. */
#define FRAMES_NEAR_ROOT 4
#define NODES_AHEAD 8
/* Every distribution strips its C library, so some nameless leaves in it are no fault of a capture.
 */
#define ORDINARY_SYSTEM_LEAVES 0.25

/* What is known of a stack from its root down to one node. */
struct trail {
	u32 node;      /* in the profile */
	u32 modules;   /* a node in the tree of module sets */
	u32 last_node; /* where a sample that ends here is counted */
	u32 group;
	u32 outermost; /* the first module on it, or NO_ID */
	u8 depth;      /* up to FRAMES_NEAR_ROOT */
	u8 end;
	bool cut, guessed, has_entry, lacks_module;
	bool starts_in_c_library; /* with a nameless caller, as a stripped library's start-up code
	                           */
};

struct assembler {
	const struct reading *reading;
	const struct naming *naming;
	struct profile *profile;
	struct health *health;
	struct module_report *reports; /* by the module's index */
	u32 *group_nodes;              /* plus one */
	u32 deepest_recorded;
	bool has_c_library; /* as a module of its own, through which every whole chain then passes
	                     */
	/* Each path is a set of modules in order of appearance, so that a stack counts once for
	 * each. */
	struct tree module_sets;
};

static u32 group_node(struct assembler *assembler, u32 group)
{
	const struct reading *reading = assembler->reading;
	SCOPED(text) struct text label = {0};
	u32 *node = &assembler->group_nodes[group];

	if (!*node && groups_label(&reading->groups, group, &reading->machine, &label))
		*node = 1 + tree_child(&assembler->profile->tree, ROOT,
		                       profile_plain_frame(assembler->profile, text_bytes(&label),
		                                           FRAME_GROUP));
	return *node ? *node - 1 : ROOT;
}

static u32 with_module(struct tree *sets, u32 set, u32 module)
{
	for (u32 member = set; member != ROOT; member = sets->nodes.items[member].parent)
		if (sets->nodes.items[member].item == module)
			return set;
	return tree_child(sets, set, module);
}

static bool is_loader(const struct module_report *report)
{
	return starts_with(report->name, "ld-") || starts_with(report->name, "ld64.");
}

static bool is_c_library(const struct module_report *report)
{
	return starts_with(report->name, "libc.") || starts_with(report->name, "libc-") ||
	       starts_with(report->name, "libpthread") || is_loader(report);
}

static bool is_system_code(const struct module_report *report)
{
	return report->kind == MODULE_VDSO || report->kind == MODULE_OTHER || is_c_library(report);
}

static bool is_cut(const struct assembler *assembler, struct origin origin)
{
	/* Where the limit is not recorded, no stack can be deeper than it. */
	if (origin.end == WALK_AT_LIMIT)
		return !origin.recorded_depth ||
		       origin.recorded_depth == assembler->deepest_recorded;
	return origin.end != WALK_WHOLE && origin.end != WALK_CHAIN_END;
}

/* A walk that has reached an entry point is whole, though it could not go on. */
static void clear_suspicion(struct trail *trail, const struct named_location *location)
{
	bool certain = trail->end != WALK_AT_LIMIT && trail->end != WALK_NO_RULE;

	if ((location->landmark == LANDMARK_OUTERMOST && !trail->depth) ||
	    (location->landmark && !certain))
		trail->cut = false;
}

static u32 add_frames(struct assembler *assembler, u32 node, const struct named_location *location)
{
	struct tree *tree = &assembler->profile->tree;
	const u32 *frames = assembler->naming->frames.items + location->first;

	if (assembler->reading->options->detail == BY_THREAD)
		return node;
	if (assembler->reading->options->detail == BY_MODULE &&
	    tree->nodes.items[node].item == frames[0])
		return node;
	for (u32 i = 0; i < location->count; i++)
		node = tree_child(tree, node, frames[i]);
	return node;
}

struct pass {
	struct assembler *assembler;
	const struct stack_counter *counter;
	const u32 *ids;
	struct trail *trails;
};

static const struct named_location *location_at(const struct pass *pass, u32 node)
{
	return &pass->assembler->naming
	                ->locations[pass->ids[pass->counter->tree.nodes.items[node].item]];
}

/* Whether a stack is cut shows only a few frames down, so those near the root are placed last. */
static u32 place_from_root(const struct pass *pass, u32 node, bool cut)
{
	struct assembler *assembler = pass->assembler;
	const struct node *nodes = pass->counter->tree.nodes.items;
	u32 path[FRAMES_NEAR_ROOT], length = 0;

	for (; nodes[node].parent != ROOT && length < FRAMES_NEAR_ROOT; node = nodes[node].parent)
		path[length++] = node;
	u32 placed =
		group_node(assembler, stack_counter_origin(pass->counter, nodes[node].item).group);

	if (cut && !assembler->reading->options->like_perf &&
	    assembler->reading->options->detail != BY_THREAD)
		placed = tree_child(&assembler->profile->tree, placed,
		                    profile_plain_frame(assembler->profile,
		                                        bytes_of(TRUNCATED_NAME), FRAME_MARKER));
	while (length--)
		placed = add_frames(assembler, placed, location_at(pass, path[length]));
	return placed;
}

static void start_chain(const struct assembler *assembler, struct trail *trail,
                        const struct named_location *location, bool is_caller)
{
	const struct module_report *report = &assembler->reports[location->module];
	bool lacks_file = report->status <= STATUS_MISMATCH;

	trail->outermost = location->module;
	if (location->has_name || !is_caller)
		return;
	if (is_c_library(report) && !is_loader(report))
		trail->starts_in_c_library = true;
	else if (report->kind == MODULE_FILE &&
	         (lacks_file || is_loader(report) || !assembler->has_c_library))
		trail->has_entry =
			true; /* without names, it cannot be told from any other function */
}

static struct trail extend(const struct pass *pass, u32 node)
{
	struct assembler *assembler = pass->assembler;
	const struct named_location *location = location_at(pass, node);
	struct trail trail = pass->trails[pass->counter->tree.nodes.items[node].parent];

	if (location->module != NO_ID) {
		const struct module_report *report = &assembler->reports[location->module];
		const struct code_address *raw =
			&pass->counter->locator.table.locations
				 .items[pass->counter->tree.nodes.items[node].item];

		if (trail.outermost == NO_ID)
			start_chain(assembler, &trail, location, raw->flags & FRAME_IS_CALLER);
		/* Start-up code leads out of the library; a chain that stays within it is broken.
		 */
		trail.has_entry |= trail.starts_in_c_library && !is_system_code(report) &&
		                   !(raw->flags & FRAME_IN_KERNEL);
		trail.modules =
			with_module(&assembler->module_sets, trail.modules, location->module);
		trail.lacks_module |= report->status <= STATUS_MISMATCH;
	}
	trail.has_entry |= location->landmark != LANDMARK_NONE;
	if (trail.depth == FRAMES_NEAR_ROOT) {
		trail.node = add_frames(assembler, trail.node, location);
		return trail;
	}
	clear_suspicion(&trail, location);
	if (++trail.depth == FRAMES_NEAR_ROOT)
		trail.node = place_from_root(pass, node, trail.cut);
	return trail;
}

static void count_leaf(struct module_report *report, bool has_name, struct amount amount)
{
	report->self_samples += amount.samples;
	if (!has_name) {
		report->unresolved += amount.samples;
		report->unnamed = saturating_add(report->unnamed, amount.weight);
	}
}

static bool is_kernel_code(const struct module_report *report)
{
	return report->kind == MODULE_KERNEL || report->kind == MODULE_KERNEL_MODULE ||
	       report->kind == MODULE_KSYMBOL;
}

static void count_health(struct assembler *assembler, const struct trail *trail,
                         const struct named_location *leaf, struct amount amount)
{
	struct health *health = assembler->health;
	u64 samples = amount.samples;
	struct module_report *outermost =
		trail->outermost == NO_ID ? NULL : &assembler->reports[trail->outermost];

	health->samples += samples;
	health_add_weight(health, amount.weight, !leaf || leaf->has_name);
	if (!trail->lacks_module && leaf && !leaf->has_name && leaf->module != NO_ID &&
	    is_system_code(&assembler->reports[leaf->module]))
		assembler->health->system_leaves += samples;
	else if (trail->lacks_module || (leaf && !leaf->has_name))
		health->unresolved += samples;
	health->guessed += trail->guessed ? samples : 0;
	assembler->module_sets.own.items[trail->modules].samples += samples;
	if (leaf && leaf->module != NO_ID)
		count_leaf(&assembler->reports[leaf->module], leaf->has_name, amount);
	if (trail->cut) {
		health->cut += samples;
		health->cut_by[trail->end] += samples;
	}
	if (outermost && trail->cut && trail->end == WALK_NO_FILE)
		outermost->cut += samples;
	if (outermost && trail->end == WALK_CHAIN_END && !trail->has_entry &&
	    !is_kernel_code(outermost)) {
		health->short_chains += samples;
		outermost->short_chains += samples;
	}
}

/* Adds what follows the code. With --root none, a sample with no frames still needs one. */
static u32 finish_stack(struct assembler *assembler, const struct trail *trail)
{
	const struct groups *groups = &assembler->reading->groups;
	const struct group *group = &groups->groups.items[trail->group];
	struct profile *profile = assembler->profile;
	u32 node = trail->node;

	for (struct bytes rest = group->fields ? groups->leaves.strings.items[group->fields - 1]
	                                       : (struct bytes){0};
	     rest.size;)
		node = tree_child(
			&profile->tree, node,
			profile_plain_frame(profile, take_until(&rest, '\0'), FRAME_FIELD));
	if (group->waiting)
		node = tree_child(&profile->tree, node,
		                  profile_plain_frame(
					  profile, groups->leaves.strings.items[group->waiting - 1],
					  FRAME_WAIT));
	return node != ROOT ? node
	                    : tree_child(&profile->tree, ROOT,
	                                 profile_plain_frame(profile, bytes_of("[unknown]"),
	                                                     CODE_PROGRAM));
}

/* A node's parent can be anywhere before it, and so can that one's place in the profile. */
static void fetch_ahead(const struct pass *pass, u32 node)
{
	const struct tree *tree = &pass->counter->tree, *named = &pass->assembler->profile->tree;

	if (node + 3 * NODES_AHEAD >= tree->nodes.count)
		return;
	const struct node *near = &tree->nodes.items[node + NODES_AHEAD], *far = near + NODES_AHEAD;

	__builtin_prefetch(&pass->trails[far[NODES_AHEAD].parent]);
	if (far->parent != ROOT && far->parent < node)
		__builtin_prefetch(&named->nodes.items[pass->trails[far->parent].node]);
	if (near->parent != ROOT && near->parent < node)
		tree_prefetch_child(named, pass->trails[near->parent].node,
		                    pass->assembler->naming->frames
		                            .items[location_at(pass, node + NODES_AHEAD)->first]);
}

/* Returns the tally's trails, to be freed. */
static struct trail *assemble_tally(struct assembler *assembler,
                                    const struct stack_counter *counter, const u32 *ids)
{
	const struct tree *tree = &counter->tree;
	struct pass pass = {assembler, counter, ids,
	                    alloc_resize(NULL, tree->nodes.count, sizeof(struct trail))};

	for (u32 node = 1; node < tree->nodes.count; node++) {
		bool is_origin = tree->nodes.items[node].parent == ROOT;
		struct amount amount = tree->own.items[node];
		struct trail *trail = &pass.trails[node];

		fetch_ahead(&pass, node);
		if (is_origin) {
			struct origin origin =
				stack_counter_origin(counter, tree->nodes.items[node].item);

			*trail = (struct trail){.group = origin.group,
			                        .outermost = NO_ID,
			                        .end = origin.end,
			                        .cut = is_cut(assembler, origin),
			                        .guessed = origin.guessed};
		} else {
			*trail = extend(&pass, node);
		}
		if (!amount.samples)
			continue;
		if (trail->depth < FRAMES_NEAR_ROOT)
			trail->node = place_from_root(&pass, node, trail->cut);
		trail->last_node = finish_stack(assembler, trail);
		amount_add(&assembler->profile->tree.own.items[trail->last_node], amount);
		count_health(assembler, trail, is_origin ? NULL : location_at(&pass, node), amount);
	}
	return pass.trails;
}

static struct module_report start_report(struct profile *profile, const struct binding *binding)
{
	const struct module *module = binding->module;
	const struct candidate *files = binding->chosen;
	const char *location = files ? candidate_location(files) : NULL;
	SCOPED(text) struct text name = {0};

	module_short_name(module, &name);
	if (files)
		candidate_elf_symbols(files, &location);
	return (struct module_report){.path = profile_copy(profile, module->path),
	                              .name = profile_copy(profile, text_string(&name)),
	                              .file = profile_copy(profile, location),
	                              .reason =
	                                      files ? NULL : profile_copy(profile, binding->reason),
	                              .id = module->id,
	                              .kind = module->kind,
	                              .status = binding_status(binding)};
}

static int compare_reports(const void *left, const void *right)
{
	const struct module_report *a = left, *b = right;

	if (a->samples != b->samples)
		return COMPARE(b->samples, a->samples);
	int order = strcmp(a->path, b->path);

	order = order ? order : memcmp(a->id.bytes, b->id.bytes, BUILD_ID_MAX);
	return order ? order : COMPARE(a->status, b->status);
}

static void finish_reports(struct assembler *assembler, size_t count, struct source *source)
{
	const struct tree *sets = &assembler->module_sets;
	SCOPED(memory) struct amount *totals = tree_totals(sets);

	bool is_ordinary = share_of(assembler->health->system_leaves, assembler->health->samples) <=
	                   ORDINARY_SYSTEM_LEAVES;

	if (!is_ordinary) {
		assembler->health->unresolved += assembler->health->system_leaves;
		assembler->health->system_leaves = 0;
	}
	for (size_t set = 1; set < sets->nodes.count; set++)
		assembler->reports[sets->nodes.items[set].item].samples += totals[set].samples;
	for (size_t i = 0; i < count; i++) {
		struct module_report *report = &assembler->reports[i];

		if (report->status <= STATUS_MISMATCH)
			report->unresolved = report->samples;
		else if (is_ordinary && is_system_code(report))
			report->unresolved = 0;
		if (report->samples)
			vec_push(&source->modules, *report);
	}
	vec_sort(&source->modules, compare_reports);
}

void assemble(const struct reading *reading, const struct location_index *locations_seen,
              const struct naming *naming, struct profile *profile, struct source *source)
{
	const struct tallies *tallies = &reading->tallies;
	struct assembler assembler = {
		reading,
		naming,
		profile,
		&source->health,
		.reports = NEW_ARRAY(struct module_report, locations_seen->modules.count),
		.group_nodes = NEW_ARRAY(u32, reading->groups.groups.count)};
	size_t first_moment = profile->moments.count;

	tree_init(&assembler.module_sets);
	for (size_t i = 0; i < locations_seen->modules.count; i++) {
		if (!locations_seen->modules.items[i].count)
			continue;
		assembler.reports[i] =
			start_report(profile, locations_seen->modules.items[i].binding);
		assembler.has_c_library |= is_c_library(&assembler.reports[i]);
	}
	vec_each(counter, &tallies->all)
		assembler.deepest_recorded = MAX(assembler.deepest_recorded,
		                                 *counter ? (*counter)->deepest_recorded : 0);
	vec_append(&profile->moments, &tallies->moments);
	for (size_t worker = 0; worker < tallies->all.count; worker++) {
		if (!tallies->all.items[worker])
			continue;
		SCOPED(memory)
		struct trail *trails = assemble_tally(&assembler, tallies->all.items[worker],
		                                      locations_seen->ids.items[worker]);

		size_t at = first_moment;

		vec_each(shift, &tallies->shifts) {
			struct moment *moments = profile->moments.items + at;

			for (u32 i = 0; shift->worker == worker && i < shift->moments; i++)
				moments[i].node = trails[moments[i].node].last_node;
			at += shift->moments;
		}
	}
	finish_reports(&assembler, locations_seen->modules.count, source);
	tree_release(&assembler.module_sets);
	free(assembler.reports);
	free(assembler.group_nodes);
}
