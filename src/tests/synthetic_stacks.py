"""For tests of the stacks in hand-written captures."""
import capture_writer as cw
from capture_writer import TEXT, Capture
from support import TESTDATA, Case, perf_stacks, read

KALLSYMS = "".join(f"{TEXT + 0x100 * i:016x} T {name}\n" for i, name in enumerate(
    ["_text", "ends_in_call", "interrupted", "asm_sysvec_timer", "schedule"]))
MODULE = 0xffffffffc0001000


class Synthetic(Case):
    def setUp(self):
        super().setUp()
        self.write("perf-7.map", cw.perf_map("main", "a", "b", "c"))
        self.capture = Capture().event().process()

    def stacks(self, *options):
        return self.fold(self.write("c.data", self.capture), *options)


class FilesCase(Case):
    """shop's captures, with its binary kept in different ways."""

    def setUp(self):
        super().setUp()
        self.shell(f"cp {TESTDATA}/symbols/* {TESTDATA}/fp.data {TESTDATA}/zstd.data.xz .")
        self.truth = perf_stacks(read(TESTDATA / "fp.script.xz").decode())

    def resolves(self, *options):
        self.assertEqual(self.fold("--perf-compat", "fp.data", *options), self.truth)
