"""What differs between architectures. The layouts are those of the kernel's headers."""
import capture_writer as cw
from call_frames import ARM, ARM64, FUNCTION_BYTES, I386, PPC64LE, RISCV64, S390X, X86_64, debug_frame, frame_of, return_saved_at
from capture_writer import KERNEL, USER, Capture
from hardware_records import A, B, COPY, ENTRY, MAIN, PROGRAM, READ, Records

# A trampoline's code, and the offsets of the saved pc, stack pointer and link register in its frame.
SIGNAL_FRAMES = [
    (X86_64, "48c7c00f0000000f05", 168, 160, None),
    (I386, "58b877000000cd80", 60, 32, None), (I386, "b8ad000000cd80", 216, 188, None),
    (ARM64, "681180d2010000d4", 568, 560, 552),
    (ARM, "7770a0e3000000ef", 92, 84, 88), (ARM, "4ff0ad0700df", 220, 212, 216), (ARM, "772700df", 92, 84, 88),
    (S390X, "0a7700000707", 184, 312, 304), (S390X, "0aad00000707", 344, 472, 464),
    (PPC64LE, "80002138ac00003802000044", 616, 368, 648),
    (RISCV64, "9308b00873000000", 304, 320, 312)]
STACK = 0x7000


class Architectures(Records):
    def program(self, arch, functions, code=None, **event):
        """`functions` has the CFI of each name. Returns a capture, and the address of each function."""
        base = 0x40000000 if arch.word == 4 else PROGRAM
        bodies = [(name, bytes.fromhex((code or {}).get(name, "")).ljust(FUNCTION_BYTES, b"\0")) for name in functions]
        self.write("bin/program", cw.elf(*bodies, machine=arch.machine, debug_frame=debug_frame(arch, functions.values())))
        capture = Capture(arch=arch.name).event(**event).process()
        capture.mmap(7, base, 0x2000, "/bin/program")
        return capture, {name: base + 0x1000 + FUNCTION_BYTES * i for i, name in enumerate(functions)}

    def dwarf_program(self, arch, functions, code=None):
        outermost = bytes([0x07, arch.columns[1]])
        return self.program(arch, {"main": outermost, **functions}, code,
                            fields=cw.USUAL | cw.REGS | cw.STACK, registers=arch.mask, stack=1024)

    def sample(self, capture, arch, pc, link, saved, sp=STACK):
        registers, stack = [0] * arch.mask.bit_length(), bytearray(1024)
        registers[arch.pc], registers[arch.sp] = pc, sp
        if arch.link is not None:
            registers[arch.link] = link
        for address, value in saved.items():
            stack[address - sp:address - sp + arch.word] = value.to_bytes(arch.word, "little")
        capture.sample(tail=capture.words([arch.word // 4, *registers, 1024]) + stack + capture.words([1024]))

    def test_signal_frames(self):
        for arch, code, pc_at, sp_at, link_at in SIGNAL_FRAMES:
            with self.subTest(arch.name, code=code):
                capture, at = self.dwarf_program(
                    arch, {"interrupted": b"", "handler": b"", "gap": None, "trampoline": None}, {"trampoline": code})
                # The signal comes at a first instruction, when the caller is only in the link register.
                saved = {STACK + pc_at: at["interrupted"], STACK + sp_at: STACK + 800,
                         STACK + (link_at or 800): at["main"] + 8}
                self.sample(capture, arch, at["trampoline"], 0, saved)
                if arch.link is None:
                    saved[STACK - arch.word] = at["trampoline"]
                self.sample(capture, arch, at["handler"], at["trampoline"], saved, min(STACK, *saved))
                self.assertEqual(self.stacks(capture, "-s", "bin"),
                                 {"app;main;interrupted;trampoline": 1, "app;main;interrupted;trampoline;handler": 1})

    def test_a_trampoline_that_has_popped_its_first_bytes(self):
        code = "80002138ac00003802000044"
        capture, at = self.dwarf_program(PPC64LE, {"trampoline": None}, {"trampoline": code})
        for offset in 4, 8, 12:
            self.sample(capture, PPC64LE, at["trampoline"] + offset, 0,
                        {STACK + 616: at["main"], STACK + 368: STACK + 800}, STACK + 128)
        self.assertEqual(self.stacks(capture, "-s", "bin"), {"app;main;trampoline": 3})

    def test_riscv64_is_unwound(self):
        capture, at = self.dwarf_program(RISCV64, {"caller": frame_of(32) + return_saved_at(RISCV64, -8), "leaf": b""})
        self.sample(capture, RISCV64, at["leaf"], at["caller"] + 8, {STACK + 24: at["main"] + 8})
        self.sample(capture, RISCV64, at["caller"] + 12, at["caller"] + 8, {STACK + 24: at["main"] + 8})
        self.assertEqual(self.stacks(capture, "-s", "bin"), {"app;main;caller;leaf": 1, "app;main;caller": 1})

    def test_ppc64le_passes_stubs_and_callers_without_a_frame(self):
        capture, at = self.dwarf_program(PPC64LE, {"frameless": return_saved_at(PPC64LE, 16), "stub": None},
                                         {"stub": "180041f8708182e9a603897d2004804e"})
        for offset in 0, 4, 8, 12:
            self.sample(capture, PPC64LE, at["stub"] + offset, at["frameless"] + 8, {STACK + 16: at["main"] + 8})
        self.sample(capture, PPC64LE, at["frameless"], 0, {STACK + 16: at["frameless"] + 8})
        self.assertEqual(self.stacks(capture, "-s", "bin"),
                         {"app;main;frameless;stub": 4, "app;[truncated];frameless;frameless": 1})

    def test_ppc64le_chains_by_the_leafs_rule(self):
        capture, at = self.program(PPC64LE, {"saved": frame_of(32) + return_saved_at(PPC64LE, 16),
                                             "unsaved": frame_of(32), "frameless": b""})
        capture.sample([at["saved"] + 12, at["saved"] + 8, A, MAIN, 0])
        capture.sample([at["frameless"], A, A, MAIN, 0])
        stale_slots = [0, B, KERNEL, USER, cw.DEFERRED, 2**64 - 32, 2**64 - 1]
        for stale in stale_slots:
            capture.sample([at["unsaved"], A, stale, MAIN, 0])
        stacks = self.stacks(capture, "-s", "bin")
        self.assertEqual(stacks, {"app;main;a;saved": 1, "app;main;a;a;frameless": 1, "app;main;a;unsaved": 7})

    def test_ppc64le_chains_by_symbols(self):
        capture = Capture(arch="ppc64le").event().process()
        capture.kernel()
        for link, slot in [(COPY + 8, READ), (READ, READ + 8), (READ, 0), (READ, USER), (READ, 2**64 - 32)]:
            capture.sample([B, B, A, MAIN], [COPY, link, slot, ENTRY])
        capture.sample([B, A, MAIN], [COPY, READ, ENTRY])
        self.assertEqual(self.stacks(capture), {"app;main;a;b;entry;read;copy": 6})

    def test_annotate_ppc64le(self):
        capture, at = self.program(PPC64LE, {"caller": b"", "callee": b""}, {"caller": "a602087c3d000048"})
        capture.sample([at["caller"]])
        listing = self.coldflame("annotate", "caller", "-s", "bin", self.write("c.data", capture))
        self.assertRegex(listing, r"mflr +r0\n.*bl .*callee")

    def test_annotate_refuses_what_it_cannot_decode(self):
        capture, at = self.program(RISCV64._replace(name="loongarch64", machine=258), {"leaf": b""})
        capture.sample([at["leaf"]])
        self.refuses("cannot decode its architecture", "annotate", "leaf", "-s", "bin", self.write("c.data", capture))
