#include "unwind/abi.h"

const struct abi *abi_for_task(enum arch kernel, bool is_32_bit)
{
	/* Under linux32 a 64-bit kernel gives a 32-bit name, so only the sample tells the width. */
	switch (kernel) {
	case ARCH_X86_64:
	case ARCH_I386:
		return is_32_bit ? &abi_i386 : &abi_x86_64;
	case ARCH_ARM64:
	case ARCH_ARM:
		return is_32_bit ? &abi_arm : &abi_arm64;
	case ARCH_S390X:
		return is_32_bit ? NULL : &abi_s390x;
	default:
		return NULL;
	}
}

const struct abi *abi_for_machine(u16 machine)
{
	const struct abi *const all[] = {&abi_x86_64, &abi_i386, &abi_arm64, &abi_arm, &abi_s390x};

	for (size_t i = 0; i < COUNT_OF(all); i++)
		if (all[i]->machine == machine)
			return all[i];
	return NULL;
}

void abi_rule_at_entry(const struct abi *abi, struct rule *rule)
{
	*rule = (struct rule){.return_register = abi->return_register};
	rule->cfa = register_plus(abi->stack_pointer,
	                          abi->has_link_register ? abi->cfa_bias : abi->word_size);
	if (!abi->has_link_register)
		rule_save_at(rule, abi->return_register, -abi->word_size);
}
