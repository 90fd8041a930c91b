#include "unwind/precise.h"

/* A skid is short: it enters no more calls than this, and ends this near one that it has left. */
#define MOST_CALLS_ENTERED 3
#define CALL_SEARCH_BYTES ((u64)256)

/* An address as its module's files have it. */
struct code_address {
	const struct module *module;   /* null if nothing is mapped there */
	const struct candidate *files; /* null if the module has none, or they lack the address */
	u64 address;
	u64 function; /* equal for the addresses of one function of the module; 0 if unknown */
};

static struct code_address look_up(struct unwinder *unwinder, const struct space *space,
                                   u64 address)
{
	const struct mapping *mapping = space_cache_find(unwinder->spaces, space, address);
	struct code_address code = {.module = mapping->module};
	u64 offset = address + mapping->bias;

	if (!code.module)
		return code;
	if (code.module->kind == MODULE_KSYMBOL) {
		code.function = 1;
		return code;
	}
	const struct candidate *files = rule_cache_binding(&unwinder->rules, code.module)->chosen;

	if (!files || !candidate_address(files, code.module, offset, &code.address))
		return code;
	code.files = files;
	if (code.module->kind == MODULE_JIT) {
		u32 function = jit_find(&files->table->jit, code.address, UINT64_MAX);

		code.function = function == NO_ID ? 0 : (u64)function + 1;
	} else {
		code.function = symtab_region(candidate_symtab(files), code.address);
	}
	return code;
}

static bool in_same_function(struct code_address a, struct code_address b)
{
	return a.module == b.module && a.function && a.function == b.function;
}

/*
 * How far before `interrupted` a direct call of the function that holds `precise` ends. Such a call
 * shows that the skid has returned from that function.
 */
static bool find_call_before(struct code_address interrupted, struct code_address precise,
                             u64 *distance)
{
	const struct candidate *files = precise.files;

	if (interrupted.module != precise.module || !files || !interrupted.files || !files->code)
		return false;
	const struct elf_file *elf = &files->code->elf;
	const struct symbol *caller = candidate_symbol(files, interrupted.address);
	const struct symbol *callee = candidate_symbol(files, precise.address);

	if (!caller || !callee || !elf->arch->ends_in_direct_call)
		return false;
	u64 start =
		interrupted.address - MIN(interrupted.address - caller->start, CALL_SEARCH_BYTES);
	struct bytes code = bytes_slice(elf_bytes_at(elf, start), 0, interrupted.address - start);

	for (; code.size; code.size--) {
		u64 end = start + code.size, target;

		if (elf->arch->ends_in_direct_call(code, end, &target) && target == callee->start) {
			*distance = interrupted.address - end;
			return true;
		}
	}
	return false;
}

/* Replaces so many frames at the leaf end with one. */
static void replace_frames(struct walk *walk, u32 count, u64 address, unsigned flags)
{
	u32 kept = MIN(walk->depth - count, LIMIT_STACK_DEPTH - 1);

	if (count != 1) {
		memmove(walk->addresses + 1, walk->addresses + count, kept * sizeof(u64));
		memmove(walk->flags + 1, walk->flags + count, kept);
		walk->depth = kept + 1;
	}
	walk->addresses[0] = address;
	walk->flags[0] = (u8)flags;
}

static bool frame_is_in(const struct walk *walk, u32 frame, unsigned mode_flag)
{
	return frame < walk->depth &&
	       (walk->flags[frame] & (FRAME_IN_KERNEL | FRAME_FOREIGN)) == mode_flag;
}

/*
 * The last frame that the IP takes the place of is that of its own function. Failing that, the
 * interrupted frame at `first` goes, unless it is seen to be the caller. Returns how many go.
 */
static u32 frames_of_skid(struct unwinder *unwinder, const struct sample_context *context,
                          struct walk *walk, u32 first, unsigned mode_flag)
{
	const struct space *space = mode_flag == FRAME_IN_KERNEL ? context->kernel : context->user;

	if (walk->addresses[first] == context->sample->ip)
		return first + 1;
	struct code_address precise = look_up(unwinder, space, context->sample->ip);

	if (!precise.function)
		return first + 1;
	struct code_address interrupted = look_up(unwinder, space, walk->addresses[first]);
	u64 distance;

	if (in_same_function(precise, interrupted))
		return first + 1;
	for (u32 i = first + 1; i <= first + MOST_CALLS_ENTERED && frame_is_in(walk, i, mode_flag);
	     i++)
		if (in_same_function(precise, look_up(unwinder, space, walk->addresses[i])))
			return i + 1;
	/* The hardware saves the LBR along with the IP, so it has the caller already. */
	if (event_stack_method(context->event) == STACKS_LBR ||
	    !find_call_before(interrupted, precise, &distance))
		return first + 1;
	walk->addresses[first] -= distance + 1;
	walk->flags[first] |= FRAME_IS_CALLER | FRAME_DOUBTFUL;
	return first;
}

void precise_correct_leaf(struct unwinder *unwinder, const struct sample_context *context,
                          struct walk *walk)
{
	unsigned mode = context->sample->misc & MISC_MODE_MASK;
	unsigned mode_flag = mode == MISC_KERNEL ? FRAME_IN_KERNEL : 0;
	u32 replaced = 0;

	if (mode != MISC_KERNEL && mode != MISC_USER)
		return;
	/* The skid has entered the kernel, for a system call or a fault. */
	while (mode == MISC_USER && frame_is_in(walk, replaced, FRAME_IN_KERNEL))
		replaced++;
	/* One that has left the kernel has no frame there to replace. */
	if (frame_is_in(walk, replaced, mode_flag))
		replaced = frames_of_skid(unwinder, context, walk, replaced, mode_flag);
	replace_frames(walk, replaced, context->sample->ip, mode_flag);
}
