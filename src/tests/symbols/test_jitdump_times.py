"""Which entry of a jitdump names code that was replaced."""
import collections
import random

import capture_writer as cw
from capture_writer import CODE, Capture
from hardware_records import Records


class Jitdumps(Records):
    def test_times_count_only_on_a_common_clock(self):
        monotonic, cycles = 0, 1
        for dump_clock, clock, name in [(monotonic, 1, "old"), (cycles, None, "old"), (cycles, 1, "new"),
                                        (monotonic, None, "new"), *((monotonic, other, "new") for other in (0, 4, 7, 11))]:
            capture = Capture().event(flags=[] if clock is None else [cw.USE_CLOCKID], clock=clock or 0).process()
            capture.add(79, capture.words([0, 1, 0]), 0)
            capture.sample([CODE], time=50000)
            self.write("jit-7.dump", cw.jitdump((10, CODE, "old"), (90000, CODE, "new"), flags=dump_clock))
            self.assertEqual(self.stacks(capture), {f"app;{name}": 1}, (dump_clock, clock))

    def test_code_that_is_replaced_over_and_over(self):
        """The loads overlap, cross pages, and are not quite in time order."""
        generator, truth = random.Random(1), collections.Counter()
        loads = [(10000 + 10 * i + generator.randrange(50), CODE + 0xe00 + generator.randrange(0x400), f"f{i}")
                 for i in range(1500)]
        self.write("jit-7.dump", cw.jitdump(*loads))
        loads.sort(key=lambda load: load[0])
        capture = Capture().event(flags=[cw.USE_CLOCKID]).process()
        for time in range(9000, 26000, 17):
            address = CODE + 0xdf0 + generator.randrange(0x460)
            capture.sample([address], time=time)
            names = [name for loaded, start, name in loads if loaded <= time and start <= address < start + 64]
            truth[f"app;{names[-1] if names else '[perf-7.map]'}"] += 1
        self.assertEqual(self.stacks(capture), truth)
