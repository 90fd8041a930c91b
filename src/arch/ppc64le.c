/* Little-endian 64-bit POWER. It is recognised, but neither unwound nor disassembled. */
#include <elf.h>

#include "arch/arch.h"

const struct arch arch_ppc64le = {
	.name = "ppc64le",
	.uname_prefixes = NAMES("ppc64le"),
	.path_hints = NAMES("powerpc64le"),
	.elf_machine = EM_PPC64,
	.word_size = 8,
	.largest_page = 64 * KIB,

	.signal_trampolines =
		NAMES("__kernel_sigtramp_rt64", "__kernel_sigtramp_rt32", "__kernel_sigtramp32"),
};
