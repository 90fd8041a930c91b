"""For tests that compile a small x86-64 program, and write a capture of it by hand."""
import platform
import re
import shutil

from capture_writer import Capture
from support import Case

SOURCE = """static inline __attribute__((always_inline)) int inner(volatile int *p) { return *p * *p; }
__attribute__((noinline)) int work(volatile int *p) { return inner(p) + 1; }
"""
ALONE = "-nostdlib -static -Wl,-e0,--build-id"


class BuiltPrograms(Case):
    def setUp(self):
        super().setUp()
        if platform.machine() != "x86_64":
            self.skipTest("needs x86-64")
        self.need("gcc")

    def need(self, *tools):
        for tool in tools:
            if not shutil.which(tool):
                self.skipTest(f"needs {tool}")

    def build(self, program, source=SOURCE):
        self.shell(f"mkdir -p $(dirname {program}); gcc -O1 -g {ALONE} {self.write('p.c', source)} -o {program}")

    def symbols(self, program):
        return {name: int(address, 16) for address, name in re.findall(r"(\w+) [tT] (\S+)", self.shell(f"nm {program}"))}

    def capture(self, recorded_path, addresses, size=0x1000):
        """It has no build id, and a sample at each address."""
        capture = Capture().event().process()
        capture.mmap(7, 0x401000, size, recorded_path, 0x1000)
        for address in addresses:
            capture.sample([address])
        return self.write("c.data", capture)
