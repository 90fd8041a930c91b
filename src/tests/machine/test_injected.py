"""Captures that perf inject has rewritten."""
import struct

from capture_writer import CODE, TEXT, Capture, elf
from hardware_records import A, ENTRY, KALLSYMS, MAIN, READ, Records


class Injected(Records):
    """perf inject -B writes each mapping anew, from what perf has made of it."""

    def test_the_kernel_has_no_reference_symbol(self):
        for path in "[kernel.kallsyms]", "/usr/lib/debug/boot/vmlinux-6.1.0":
            from_stext = KALLSYMS.replace("_text", "_stext")
            for kallsyms in KALLSYMS, from_stext, f"{TEXT - 0x10000:x} T _text\n{from_stext}":
                self.write("kallsyms", kallsyms)
                capture = Capture().event().process()
                capture.mmap(7, TEXT, 0x100000, path, misc=1)
                capture.sample([MAIN], [READ, ENTRY])
                self.assertEqual(self.stacks(capture), {"app;main;entry;read": 1})

    def test_generated_code_and_bpf_programs_have_perfs_names(self):
        capture = Capture().event()
        capture.comm(7, "app")
        capture.kernel()
        capture.mmap(7, CODE, 0x1000, "/tmp/perf-7.map", CODE)
        capture.mmap(7, TEXT + 0x40000000, 0x80, "bpf_prog_1_filter", misc=1)
        capture.sample([A, MAIN], [TEXT + 0x40000010, ENTRY])
        self.assertEqual(self.stacks(capture), {"app;main;a;entry;bpf_prog_1_filter": 1})

    def test_generated_code_lies_beyond_its_segment(self):
        # perf 6.3 gives the segment the size of the code, but starts it at the ELF header.
        image = bytearray(elf(("generated", bytes(0x40))))
        struct.pack_into("<QQ", image, 64 + 32, 0x40, 0x40)
        self.write("jit/jitted-7-1.so", image)
        capture = Capture().event()
        capture.comm(7, "app")
        capture.mmap(7, CODE, 0x40, "/gone/jitted-7-1.so", 0x1000)
        capture.sample([CODE + 0x10])
        self.assertEqual(self.count(self.write("c", capture), "-s", "jit"), {"app;generated": 1})

    def test_mappings_first_met_as_callers_have_wrong_modes(self):
        for mode in 3, 5:
            capture = Capture().event()
            capture.comm(7, "app")
            capture.mmap(7, TEXT, 0x100000, "[kernel.kallsyms]", misc=1 << 14 | mode, protection=0)
            capture.mmap(7, CODE, 0x1000, "/tmp/perf-7.map", CODE, misc=1 << 14 | mode)
            capture.sample([MAIN], [ENTRY])
            self.assertEqual(self.stacks(capture), {"app;main;entry": 1})
