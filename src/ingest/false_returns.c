#include "ingest/false_returns.h"

#include "arch/arch.h"

/* The function whose first byte a recorded caller returns to, or null. */
static const struct symbol *function_returned_to(const struct binding *binding,
                                                 const struct code_address *location)
{
	u64 address;

	if ((location->flags & (FRAME_IS_CALLER | FRAME_UNWOUND)) != FRAME_IS_CALLER || !binding ||
	    !binding->chosen ||
	    !candidate_address(binding->chosen, binding->module, location->offset + 1, &address))
		return NULL;
	if (!symtab_has_start(candidate_symtab(binding->chosen), address))
		return NULL;
	const struct symbol *symbol = candidate_symbol(binding->chosen, address);

	return symbol && symbol->start == address ? symbol : NULL;
}

bool may_be_false_return(const struct binding *binding, const struct code_address *location)
{
	const struct symbol *function = function_returned_to(binding, location);

	/* By name, since a call that ends the function before gives the same address. */
	return function && (location->flags & FRAME_IN_KERNEL ||
	                    arch_is_signal_trampoline(symbol_name(function)));
}
