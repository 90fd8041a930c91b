#include "unwind/stray_entries.h"

/* The places in a part of a chain. A new part starts at each interrupt or signal. */
enum place { PLACE_PC, PLACE_LINK, PLACE_SLOT, PLACE_NONE };

struct part {
	struct unwinder *unwinder;
	const struct sample_context *context;
	bool in_kernel;
	u64 *entries;
	size_t count;
};

static bool is_kernel_address(u64 address)
{
	return address >> 63;
}

static struct mapping mapping_at(const struct part *part, u64 address)
{
	const struct space *space = part->in_kernel ? part->context->kernel : part->context->user;

	return *space_cache_find(part->unwinder->spaces, space, address);
}

/* Null if no symbol covers the address. */
static const struct symbol *function_at(const struct part *part, u64 address)
{
	struct mapping mapping = mapping_at(part, address);
	u64 in_file;

	if (!mapping.module)
		return NULL;
	const struct candidate *files =
		rule_cache_binding(&part->unwinder->rules, mapping.module)->chosen;

	if (!files || !candidate_address(files, mapping.module, address + mapping.bias, &in_file))
		return NULL;
	return candidate_symbol(files, in_file);
}

static bool in_same_function(const struct part *part, u64 first, u64 second)
{
	const struct symbol *function = function_at(part, first);

	return first == second || (function && function == function_at(part, second));
}

static bool may_be_return_address(const struct part *part, u64 entry)
{
	u64 pc = part->entries[PLACE_PC];

	if (!entry || entry >= CHAIN_FIRST_MARKER || is_kernel_address(entry) != part->in_kernel)
		return false;
	return mapping_at(part, entry - 1).module || !mapping_at(part, pc).module;
}

static bool has_saved_return_address(const struct rule *rule)
{
	for (size_t i = 0; i < rule->count; i++)
		if (rule->recipes[i].target == rule->return_register)
			return rule->recipes[i].how == RECOVER_FROM_STACK;
	return false;
}

/* After a call or a system call, the link register points into the function itself. */
static bool link_is_stale(const struct part *part)
{
	u64 pc = part->entries[PLACE_PC], link = part->entries[PLACE_LINK];

	return link == pc || in_same_function(part, pc, link - 1);
}

static enum place stray_by_rule(const struct part *part, const struct rule *rule)
{
	const struct arch *arch = part->unwinder->capture->arch;
	bool has_frame = rule->cfa.source != arch->stack_pointer || rule->cfa.offset;

	if (has_frame)
		return has_saved_return_address(rule) ? PLACE_LINK : PLACE_SLOT;
	/* The slot is then that of the caller, which has written it. */
	return rule->saves_return && link_is_stale(part) ? PLACE_LINK : PLACE_NONE;
}

static enum place stray_by_symbols(const struct part *part)
{
	if (link_is_stale(part))
		return PLACE_LINK;
	if (part->count <= PLACE_SLOT)
		return PLACE_NONE;
	u64 link = part->entries[PLACE_LINK], slot = part->entries[PLACE_SLOT];

	/* Each function that the caller calls uses the same slot. */
	if (!may_be_return_address(part, slot) || in_same_function(part, link - 1, slot - 1))
		return PLACE_SLOT;
	return PLACE_NONE;
}

static enum place find_stray(const struct part *part)
{
	const struct rule *rule = NULL;

	if (part->count <= PLACE_LINK)
		return PLACE_NONE;
	if (!part->in_kernel)
		rule = unwinder_rule_at(part->unwinder, part->context, part->entries[PLACE_PC]);
	if (rule && rule->kind == RULE_STEP && !rule->is_signal_frame)
		return stray_by_rule(part, rule);
	return stray_by_symbols(part);
}

/* Returns how many entries are left. */
static size_t repair(const struct part *part)
{
	enum place stray = find_stray(part);
	size_t kept = 0;

	for (size_t place = 0; place < part->count; place++) {
		u64 entry = part->entries[place];
		bool is_stray = stray != PLACE_NONE && place == stray;
		/* The outermost frame's return address is zero. */
		bool is_end = place > PLACE_PC && place + 1 == part->count && !entry;

		if (!is_stray && !is_end && entry < CHAIN_FIRST_MARKER)
			part->entries[kept++] = entry;
	}
	return kept;
}

/* A stale error number looks like a marker. A true one is followed by what it announces. */
static bool is_marker(const struct part *part, u64 entry, struct bytes rest)
{
	if (entry < CHAIN_FIRST_MARKER)
		return false;
	if (part->count != PLACE_LINK && part->count != PLACE_SLOT)
		return true;
	if (entry == CHAIN_USER_DEFERRED)
		return rest.size == sizeof(u64);
	if (!rest.size)
		return entry == CHAIN_USER;
	bool kernel_follows = is_kernel_address(load_u64(rest.data, part->context->sample->swap));

	if (entry == CHAIN_KERNEL)
		return part->in_kernel && kernel_follows;
	return entry == CHAIN_USER && !kernel_follows;
}

size_t drop_stray_entries(struct unwinder *unwinder, const struct sample_context *context,
                          struct bytes chain, u64 *kept)
{
	struct part part = {unwinder, context, .entries = kept};

	while (chain.size >= sizeof(u64)) {
		u64 entry = load_u64(chain.data, context->sample->swap);

		chain = bytes_from(chain, sizeof(u64));
		if (!is_marker(&part, entry, chain)) {
			part.entries[part.count++] = entry;
			continue;
		}
		part.entries += repair(&part);
		*part.entries++ = entry;
		part.count = 0;
		part.in_kernel = entry == CHAIN_KERNEL;
	}
	return (size_t)(part.entries - kept) + repair(&part);
}
