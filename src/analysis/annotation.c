#include "analysis/annotation.h"

#include <inttypes.h>

#include "objfile/disassembler.h"
#include "profile/rewrite.h"
#include "symbols/symbolizer.h"

#define CANDIDATES_LISTED 10
#define MOST_INSTRUCTIONS 1000000

struct function {
	const struct binding *binding;
	const struct symbol *symbol; /* null if its module has no ELF file */
	u32 frame;
};

typedef VEC(struct function) function_vec;

static const struct code_address *location_of(const struct analysis *analysis,
                                              const struct frame *frame)
{
	const struct code_address *location =
		frame->location
			? &analysis->locations_seen.table.locations.items[frame->location - 1]
			: NULL;

	return location && location->module != NO_ID ? location : NULL;
}

static struct function function_of(const struct analysis *analysis, const struct profile *profile,
                                   u32 frame, u64 *address)
{
	const struct code_address *location = location_of(analysis, &profile->frames.items[frame]);
	struct function function = {
		location ? analysis->locations_seen.modules.items[location->module].binding : NULL,
		NULL, frame};

	if (location && function.binding->chosen &&
	    candidate_address(function.binding->chosen, function.binding->module, location->offset,
	                      address))
		function.symbol = candidate_symbol(function.binding->chosen, *address);
	return function;
}

/* A function without a symbol is told by its name and module. */
static bool is_new_function(struct interner *seen, struct function function,
                            const struct profile *profile)
{
	const struct frame *frame = &profile->frames.items[function.frame];
	u64 key[] = {(uintptr_t)function.symbol,
	             function.symbol ? 0 : (u64)frame->name << 32 | frame->module};
	size_t count = seen->strings.count;

	return intern(seen, (struct bytes){(const u8 *)key, sizeof(key)}) == count;
}

/* With no pattern, by the exact name. `qualifier` may be null. */
static void find_functions(const struct analysis *analysis, const struct profile *profile,
                           struct bytes name, struct pattern *pattern, const char *qualifier,
                           function_vec *functions)
{
	SCOPED(memory) struct amount *totals = tree_totals(&profile->tree);
	SCOPED(interner) struct interner seen = {0};

	for (u32 node = 1; node < profile->tree.nodes.count; node++) {
		u32 frame = profile->tree.nodes.items[node].item, physical = node;
		struct bytes own = bytes_of(frame_name(profile, frame));
		u64 address;

		if (!profile->frames.items[frame].location || amount_is_empty(totals[node]) ||
		    !(pattern ? pattern_matches(pattern, own) : bytes_equal(own, name)))
			continue;
		/* An inlined function is shown within those that it was inlined into. */
		while (profile->frames.items[profile->tree.nodes.items[physical].item].inlined &&
		       profile->tree.nodes.items[physical].parent != ROOT)
			physical = profile->tree.nodes.items[physical].parent;
		struct function function = function_of(
			analysis, profile, profile->tree.nodes.items[physical].item, &address);

		if (function.binding &&
		    (!qualifier || same_string(qualifier, frame_module(profile, frame)) ||
		     (function.symbol &&
		      strtoull(qualifier, NULL, 16) == function.symbol->start)) &&
		    is_new_function(&seen, function, profile))
			vec_push(functions, function);
	}
}

static int compare_functions(const void *left, const void *right, void *profile)
{
	const struct function *a = left, *b = right;
	int order = compare_frames(profile, a->frame, b->frame);

	return order || !a->symbol || !b->symbol ? order
	                                         : COMPARE(a->symbol->start, b->symbol->start);
}

static bool choose_function(const char *wanted, const struct analysis *analysis,
                            const struct profile *profile, struct function *chosen,
                            struct error *error)
{
	SCOPED(vec) function_vec found = {0};
	SCOPED(text) struct text list = {0};
	const char *at = strrchr(wanted, '@');
	struct pattern *pattern = pattern_create(bytes_of(wanted), false, error);

	find_functions(analysis, profile, bytes_of(wanted), NULL, NULL, &found);
	if (!found.count && at)
		find_functions(analysis, profile,
		               bytes_slice(bytes_of(wanted), 0, (u64)(at - wanted)), NULL, at + 1,
		               &found);
	if (!found.count && pattern)
		find_functions(analysis, profile, (struct bytes){0}, pattern, NULL, &found);
	pattern_destroy(pattern);
	if (found.count == 1) {
		*chosen = found.items[0];
		return true;
	}
	if (!found.count) {
		list_widest_functions(profile, &list);
		return FAIL(error, "no function with samples matches '%s'%s", wanted,
		            text_string(&list));
	}
	qsort_r(found.items, found.count, sizeof(struct function), compare_functions,
	        (void *)profile);
	for (size_t i = 0; i < MIN(found.count, CANDIDATES_LISTED); i++)
		text_format(&list, "%s%s@0x%" PRIx64 " (%s)", i ? ", " : "",
		            frame_name(profile, found.items[i].frame),
		            found.items[i].symbol ? found.items[i].symbol->start : 0,
		            frame_module(profile, found.items[i].frame));
	return FAIL(error, "'%s' could be %zu functions; name one: %s", wanted, found.count,
	            text_string(&list));
}

static struct annotated describe(struct symbolizer *symbolizer,
                                 const struct instruction *instruction, struct profile *profile)
{
	struct annotated row = {.address = instruction->address};
	SCOPED(text) struct text text = {0};
	u64 into;
	const char *target =
		instruction->target ? symbolizer_function_at(symbolizer, instruction->target, &into)
				    : NULL;

	text_format(&text, "%-*s%s", *instruction->operands ? 7 : 0, instruction->mnemonic,
	            *instruction->operands ? " " : "");
	text_add(&text, instruction->operands);
	row.text = profile_copy(profile, text_string(&text));
	text.count = 0;
	if (target)
		text_format(&text, into ? "%s+0x%" PRIx64 : "%s", target, into);
	row.target = target ? profile_copy(profile, text_string(&text)) : NULL;
	symbolizer_lookup_address(symbolizer, instruction->address);
	text.count = 0;
	for (size_t i = 1; i < symbolizer->frames.count; i++)
		text_format(&text, "%s%s", i > 1 ? " > " : "",
		            interned(&symbolizer->names, symbolizer->frames.items[i].name));
	row.inlined = text.count ? profile_copy(profile, text_string(&text)) : NULL;
	row.file = profile_copy(profile, vec_last(&symbolizer->frames).file);
	row.line = vec_last(&symbolizer->frames).line;
	return row;
}

static bool disassemble(struct annotation *annotation, struct function function,
                        struct profile *profile, struct error *error)
{
	const struct candidate *files = function.binding->chosen;
	struct disassembler *disassembler =
		function.symbol && files->code ? disassembler_create(&files->code->elf) : NULL;
	struct instruction instruction;
	struct symbolizer symbolizer;

	if (!disassembler)
		return FAIL(error, "the instructions of %s are not to be had: %s", annotation->name,
		            module_is_in_kernel(function.binding->module)
		                    ? "add --vmlinux with the kernel's image"
		            : function.binding->module->kind == MODULE_JIT ? "it is generated code"
		            : files && files->code
		                    ? "it has no symbol, or its architecture is not supported"
		                    : "give its binary to -s");
	symbolizer_start(&symbolizer, function.binding,
	                 (struct symbolizer_options){NAMES_SHORT, true, true});
	for (u64 address = function.symbol->start;
	     candidate_symbol(files, address) == function.symbol &&
	     annotation->instructions.count < MOST_INSTRUCTIONS &&
	     disassembler_decode(disassembler, address, function.symbol->is_thumb, &instruction);
	     address += instruction.size)
		vec_push(&annotation->instructions, describe(&symbolizer, &instruction, profile));
	symbolizer_release(&symbolizer);
	disassembler_destroy(disassembler);
	return annotation->instructions.count ||
	       FAIL(error, "the binary does not hold the instructions of %s", annotation->name);
}

static struct annotated *row_at(const struct annotation *annotation, u64 address)
{
	size_t low = 0, high = annotation->instructions.count;

	while (high - low > 1) {
		size_t middle = low + (high - low) / 2;

		if (annotation->instructions.items[middle].address <= address)
			low = middle;
		else
			high = middle;
	}
	return &annotation->instructions.items[low];
}

static void count_samples(struct annotation *annotation, struct function function,
                          const struct analysis *analysis, const struct profile *profile)
{
	const struct tree *tree = &profile->tree;
	SCOPED(memory)
	struct annotated **rows = NEW_ARRAY(struct annotated *, profile->frames.count);
	SCOPED(memory)
	struct annotated **innermost = NEW_ARRAY(struct annotated *, tree->nodes.count);
	SCOPED(memory) bool *is_leaf = NEW_ARRAY(bool, tree->nodes.count);
	u64 address = 0;

	for (u32 frame = 0; frame < profile->frames.count; frame++)
		if (function_of(analysis, profile, frame, &address).symbol == function.symbol)
			rows[frame] = row_at(annotation, address);
	/* A stack counts once, at the deepest place where it passes through the function. */
	for (u32 i = 1; i < tree->nodes.count; i++) {
		struct node node = tree->nodes.items[i];

		innermost[i] = rows[node.item] ? rows[node.item] : innermost[node.parent];
		is_leaf[i] = frame_is_code(&profile->frames.items[node.item])
		                     ? rows[node.item] != NULL
		                     : is_leaf[node.parent];
		if (innermost[i]) {
			amount_add(is_leaf[i] ? &innermost[i]->self : &innermost[i]->calls,
			           tree->own.items[i]);
			amount_add(is_leaf[i] ? &annotation->self : &annotation->calls,
			           tree->own.items[i]);
		}
	}
}

bool annotate(struct annotation *annotation, const char *wanted, const struct analysis *analysis,
              struct profile *profile, struct error *error)
{
	struct function function;

	*annotation = (struct annotation){0};
	if (!choose_function(wanted, analysis, profile, &function, error))
		return false;
	annotation->name = frame_name(profile, function.frame);
	annotation->module = frame_module(profile, function.frame);
	if (!disassemble(annotation, function, profile, error))
		return false;
	count_samples(annotation, function, analysis, profile);
	annotation->source_access = source_access_for(resolver_options(analysis->resolver),
	                                              &analysis->capture, function.binding);
	return true;
}

void annotation_release(struct annotation *annotation)
{
	vec_free(&annotation->instructions);
}
