"""Files that another program overwrites while they are read. Any result will do but a signal or a hang."""
import mmap
import random
import subprocess

import capture_writer as cw
from capture_writer import CODE, TEXT, Capture, at, with_samples_repeated
from support import COLDFLAME, SHOP, TESTDATA, Case, read

ATTEMPTS = 4
SIZE = 4 << 20


class Rewriting(Case):
    def survives(self, victim, *arguments):
        """Each place is spoiled and soon mended, so that what was checked differs from what is used."""
        original, generator = read(victim), random.Random(1)
        with open(victim, "r+b") as file, mmap.mmap(file.fileno(), 0) as data:
            for attempt in range(ATTEMPTS):
                junk = [b"\xff" * 4096, bytes(4096), generator.randbytes(4096), b"\x09\0\0\0\2\0\x08\0" * 512][attempt % 4]
                with open("errors", "w") as errors:
                    run = subprocess.Popen([COLDFLAME, "fold", "-q", f"-j{1 + attempt % 2}", *map(str, arguments)],
                                           env=self.env, stdout=subprocess.DEVNULL, stderr=errors)
                self.addCleanup(run.kill)
                for _ in range(500_000):
                    places = [generator.randrange(4096, len(data) - 8192) // 8 * 8 for _ in range(16)]
                    for place in places:
                        data[place:place + 4096] = junk
                    for place in places:
                        data[place:place + 4096] = original[place:place + 4096]
                    if run.poll() is not None:
                        break
                self.assertIn(run.poll(), (0, 1), read("errors").decode(errors="replace"))
                self.assertNotRegex(read("errors"), b"Sanitizer|runtime error")

    def test_recorded_captures(self):
        for name, *options in ["fp.data"], ["dwarf.data.xz"], ["group.data.xz"], ["wait.data.xz", "--off-cpu"]:
            with self.subTest(name):
                self.write("c.data", with_samples_repeated(read(TESTDATA / name), SIZE))
                self.survives("c.data", "c.data", *SHOP, *options)

    def test_runs_of_samples_that_other_records_split(self):
        capture = Capture().event().process()
        for i in range(20000):
            capture.sample(at(1, 0), time=10000 + 10 * i)
        for i in range(0, 20000, 7):
            capture.mmap(7, 0x900000 + 4096 * i, 4096, f"/lib/{i % 9}.so", time=10005 + 10 * i)
            capture.comm(7, f"name{i % 9}", time=10005 + 10 * i)
        self.survives(self.write("c.data", capture), "c.data")

    def test_deferred_chains(self):
        capture = Capture().event(flags=[cw.DEFER]).process()
        for cookie in range(10000):
            capture.sample(chain=[cw.KERNEL, TEXT, cw.DEFERRED, cookie])
            capture.sideband(22, capture.words([cookie, 3, cw.USER, *at(1, 0)]), pid=7)
        self.survives(self.write("c.data", capture), "c.data")

    def test_compressed_records(self):
        capture, generator = Capture().event().process(), random.Random(2)
        for _ in range(20000):
            capture.sample([CODE + generator.getrandbits(20) for _ in range(6)])
        stream = subprocess.run("zstd", input=b"".join(capture.records), capture_output=True, check=True).stdout
        capture.records = []
        for start in range(0, len(stream), 60000):
            capture.add(81, stream[start:start + 60000], 0)
        self.survives(self.write("c.data", capture), "c.data")

    def test_tables_of_names(self):
        places = range(0, 64 * 10000, 64)
        capture = Capture().event(flags=[cw.USE_CLOCKID]).process()
        capture.kernel()
        for place in places:
            capture.sample([CODE + place], [TEXT + place])
        self.write("c.data", capture)
        for name, content in [("kallsyms", f"{TEXT:x} T _text\n" + "".join(f"{TEXT + i:x} t f{i}\n" for i in places)),
                              ("perf-7.map", "".join(f"{CODE + i:x} 40 f{i}\n" for i in places)),
                              ("jit-7.dump", cw.jitdump(*((1, CODE + i, f"f{i}") for i in places)))]:
            with self.subTest(name):
                self.survives(self.write(name, content), "c.data")
