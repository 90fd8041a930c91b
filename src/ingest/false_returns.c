#include "ingest/false_returns.h"

#include "base/lines.h"

/* The function whose first byte a recorded caller returns to, or null. */
static const struct symbol *function_returned_to(const struct binding *binding,
                                                 const struct code_address *location)
{
	u64 address;

	if ((location->flags & (FRAME_IS_CALLER | FRAME_UNWOUND)) != FRAME_IS_CALLER || !binding ||
	    !binding->chosen ||
	    !candidate_address(binding->chosen, binding->module, location->offset + 1, &address))
		return NULL;
	const keyed_vec *starts = &candidate_symtab(binding->chosen)->by_start;
	size_t count = keyed_count_up_to(starts->items, starts->count, address);

	/* This spares nearly all callers the choice among aliases. */
	if (!count || starts->items[count - 1].key != address)
		return NULL;
	const struct symbol *symbol = candidate_symbol(binding->chosen, address);

	return symbol && symbol->start == address ? symbol : NULL;
}

/* By name, since a call that ends the function before gives the same address. */
static bool is_trampoline(const struct symbol *symbol)
{
	static const char *const names[] = {
		/* glibc, musl and bionic; the last is where a context of makecontext() returns */
		"__restore_rt", "__restore", "__default_sa_restorer", "__default_rt_sa_restorer",
		"__start_context",
		/* the vdso */
		"__kernel_rt_sigreturn", "__kernel_sigreturn", "__vdso_rt_sigreturn",
		"__kernel_sigtramp_rt64", "__kernel_sigtramp_rt32", "__kernel_sigtramp32"};
	struct bytes rest = symbol_name(symbol);
	struct bytes unversioned = take_until(&rest, '@');

	for (size_t i = 0; i < COUNT_OF(names); i++)
		if (bytes_equal(unversioned, bytes_of(names[i])))
			return true;
	/* Go's has had several suffixes. */
	return bytes_start_with(unversioned, "runtime.sigreturn");
}

bool may_be_false_return(const struct binding *binding, const struct code_address *location)
{
	const struct symbol *function = function_returned_to(binding, location);

	return function && (location->flags & FRAME_IN_KERNEL || is_trampoline(function));
}
