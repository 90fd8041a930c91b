#include "arch/arch.h"

#include "base/substring.h"

#include "arch/rule.h"
#include "base/lines.h"
#include "base/text.h"

/* The table. The first match wins, so a 64-bit architecture precedes its 32-bit partner. */
/* clang-format off */
#define EACH_ARCH(X) \
	X(arch_x86_64) \
	X(arch_arm64) \
	X(arch_s390x) \
	X(arch_ppc64le) \
	X(arch_riscv64) \
	X(arch_arm) \
	X(arch_i386)
/* clang-format on */

#define DECLARE(name) extern const struct arch name;
#define ADDRESS(name) &(name),

EACH_ARCH(DECLARE)
static const struct arch *const all[] = {EACH_ARCH(ADDRESS)};

const struct arch arch_unknown = {.largest_page = 64 * KIB};

static bool equals(struct bytes text, const char *other)
{
	return bytes_equal(text, bytes_of(other));
}

/* `names` may be null. */
static bool matches_any(struct bytes text, bool (*matches)(struct bytes text, const char *name),
                        const char *const *names)
{
	for (; names && *names; names++)
		if (matches(text, *names))
			return true;
	return false;
}

const struct arch *arch_by_uname(const char *name)
{
	for (size_t i = 0; i < COUNT_OF(all); i++)
		if (matches_any(bytes_of(name), bytes_start_with, all[i]->uname_prefixes))
			return all[i];
	return &arch_unknown;
}

const struct arch *arch_by_elf_machine(u16 machine)
{
	for (size_t i = 0; i < COUNT_OF(all); i++)
		if (all[i]->elf_machine == machine)
			return all[i];
	return &arch_unknown;
}

const struct arch *arch_by_register_mask(u64 mask)
{
	for (size_t i = 0; i < COUNT_OF(all); i++)
		if (all[i]->is_perf_register_mask && all[i]->is_perf_register_mask(mask))
			return all[i];
	return &arch_unknown;
}

const struct arch *arch_by_path(struct bytes path)
{
	for (size_t i = 0; i < COUNT_OF(all); i++)
		if (matches_any(path, contains, all[i]->path_hints))
			return all[i];
	return &arch_unknown;
}

/* Under linux32 a 64-bit kernel gives a 32-bit name, so a task may also be the wider one. */
const struct arch *arch_for_task(const struct arch *kernel, bool is_32_bit)
{
	if (is_32_bit == (kernel->word_size == 4))
		return kernel;
	return kernel->partner ? kernel->partner : &arch_unknown;
}

bool arch_can_run(const struct arch *kernel, const struct arch *code)
{
	return kernel == &arch_unknown || code == kernel || code == kernel->partner;
}

bool arch_is_interrupt_entry(struct bytes function_name)
{
	for (size_t i = 0; i < COUNT_OF(all); i++)
		if (matches_any(function_name, bytes_start_with, all[i]->interrupt_entries))
			return true;
	return false;
}

bool arch_is_signal_trampoline(struct bytes function_name)
{
	static const char *const shared[] = {
		/* glibc, musl and bionic; the last is where a context of makecontext() returns */
		"__restore_rt", "__restore", "__start_context",
		/* the vdso */
		"__kernel_rt_sigreturn", "__kernel_sigreturn", NULL};
	struct bytes unversioned = take_until(&function_name, '@');

	for (size_t i = 0; i < COUNT_OF(all); i++)
		if (matches_any(unversioned, equals, all[i]->signal_trampolines))
			return true;
	/* Go's has had several suffixes. */
	return matches_any(unversioned, equals, shared) ||
	       bytes_start_with(unversioned, "runtime.sigreturn");
}

unsigned arch_register_index(const struct arch *arch, u64 dwarf_number)
{
	if (!arch->dwarf_numbers)
		return dwarf_number < MOST_REGISTERS ? (unsigned)dwarf_number : NO_REGISTER;
	for (unsigned index = 0; index < arch->register_count; index++)
		if (arch->dwarf_numbers[index] == dwarf_number)
			return index;
	return NO_REGISTER;
}

void arch_rule_at_entry(const struct arch *arch, struct rule *rule)
{
	*rule = (struct rule){.return_register = arch->return_register};
	if (arch->has_link_register) {
		rule->cfa = register_plus(arch->stack_pointer, arch->cfa_above_stack_pointer);
	} else {
		rule->cfa = register_plus(arch->stack_pointer, arch->word_size);
		rule_save_at(rule, arch->return_register, -arch->word_size);
	}
}
