"""For captures of hardware and options that a test cannot record with."""
import capture_writer as cw
from capture_writer import TEXT, Capture, at
from support import Case

KALLSYMS = "".join(f"{TEXT + 0x100 * i:x} T {name}\n" for i, name in enumerate(["_text", "entry", "read", "copy", "_etext"]))
ENTRY, READ, COPY = TEXT + 0x110, TEXT + 0x210, TEXT + 0x310
MAIN, A, B, C = at(0, 1, 2, 3)
PROGRAM = 0x7f0000000000


class Records(Case):
    def setUp(self):
        super().setUp()
        self.write("perf-7.map", cw.perf_map("main", "a", "b", "c"))
        self.write("kallsyms", KALLSYMS)

    def stacks(self, capture, *options):
        return self.fold(self.write("c.data", capture), *options)

    def with_program(self, functions, arch="x86_64", machine=62):
        """Its first function is at PROGRAM + 0x1000."""
        self.write("bin/program", cw.elf(*functions, machine=machine))
        capture = Capture(arch=arch).event().process()
        capture.mmap(7, PROGRAM, 0x2000, "/bin/program")
        return capture
