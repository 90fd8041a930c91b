"""A capture with many samples, for the tests of its forms and of damage to it."""
import random
import subprocess

import capture_writer as cw
from capture_writer import Capture, at
from support import Case


def busy(samples=60, **options):
    """A capture whose stacks are known, and those stacks after each of its records."""
    capture, generator = Capture(**options).event().process(), random.Random(1)
    truths, stacks = [{}, {}], {}
    for i in range(samples):
        calls = [generator.randrange(1, 4) for _ in range(generator.randrange(1, 4))]
        capture.sample(at(*reversed(calls), 0), period=i + 1)
        stack = ";".join(["app", "main", *("_abc"[call] for call in calls)])
        stacks = {**stacks, stack: stacks.get(stack, 0) + i + 1}
        truths.append(stacks)
        if i % 16 == 15:
            capture.end_round()
            truths.append(stacks)
    return capture, truths


def compress(capture, kind):
    """Splits one zstd stream over records at arbitrary bytes, as perf record -z does."""
    stream = subprocess.run("zstd", input=b"".join(capture.records), capture_output=True, check=True).stdout
    capture.records = []
    for start in range(0, len(stream), 101):
        part = stream[start:start + 101]
        capture.add(kind, part if kind == 81 else capture.words([len(part)]) + part + bytes(-len(part) % 8), 0)
    return capture


class ReaderCase(Case):
    def setUp(self):
        super().setUp()
        self.write("perf-7.map", cw.perf_map("main", "a", "b", "c"))
        self.capture, self.truths = busy()

    def stacks(self, data, *options, **more):
        return self.fold(self.write("c.data", data), *options, **more)
