/* 64-bit RISC-V. It is recognised, but neither unwound nor disassembled. */
#include <elf.h>

#include "arch/arch.h"

const struct arch arch_riscv64 = {
	.name = "riscv64",
	.uname_prefixes = NAMES("riscv64"),
	.path_hints = NAMES("riscv64"),
	.elf_machine = EM_RISCV,
	.word_size = 8,
	.largest_page = 64 * KIB,

	.signal_trampolines = NAMES("__vdso_rt_sigreturn"),

	.plt_relocations = ".rela.plt",
	.plt_layouts = {{32, 16}},
};
