"""Records take effect in the order of their times."""
import collections
import random
import re

import capture_writer as cw
from busy_capture import ReaderCase, compress
from capture_writer import Capture, at


class Order(ReaderCase):
    def test_a_round_may_hold_records_older_than_the_last(self):
        capture = Capture().event().process()
        capture.sample(at(1), time=9000)
        capture.end_round()
        capture.comm(7, "renamed", time=8000)
        capture.sample(at(2), time=7000)
        self.assertEqual(self.stacks(capture), {"renamed;a": 1, "app;b": 1})

    def test_a_run_of_samples_sees_what_other_cpus_did_meanwhile(self):
        """Times often tie, and then the file's order decides."""
        for seed, packing in enumerate([None, None, None, 81, 83]):
            capture, generator, history = Capture(order="<>"[seed == 1]).event().process(), random.Random(seed), []
            clocks = [10000] * 5
            for turn in range(1, 13):
                for cpu in range(len(clocks)):
                    while clocks[cpu] < 10000 + 100 * turn + generator.randrange(60):
                        tid, is_renaming = generator.randrange(7, 10), generator.random() < 0.3
                        for _ in range(1 if is_renaming else generator.randrange(1, 30)):
                            clocks[cpu] += generator.randrange(3)
                            name, period = f"t{len(history)}" if is_renaming else None, generator.randrange(1, 99)
                            history.append((clocks[cpu], tid, name, period))
                            if is_renaming:
                                capture.comm(7, name, tid, time=1000 * clocks[cpu])
                            else:
                                capture.sample(at(1), tid=tid, time=1000 * clocks[cpu], cpu=cpu, period=period)
                capture.end_round()
            names, truth, times = {7: "app", 8: ":8", 9: ":9"}, collections.Counter(), []
            for time, tid, name, period in sorted(history, key=lambda entry: entry[0]):
                if name:
                    names[tid] = name
                else:
                    truth[f"{names[tid]};a"] += period
                    times.append(time)
            self.assertEqual(self.stacks(compress(capture, packing) if packing else capture), truth, seed)
            script = self.coldflame("export", "--format", "script", "c.data")
            self.assertTrue([round(float(time) * 1e6) for time in re.findall(r" (0\.\d+):", script)] == times, seed)

    def test_chains_that_differ_in_their_top_bits_stay_apart(self):
        capture, chain = Capture().event().process(), at(3, 2, 1, 0)
        for frames in [chain] * 100 + [[chain[0], chain[1] ^ 1 << 63, chain[2], chain[3] ^ (1 << 63 | 1 << 31)]] * 100:
            capture.sample(frames)
        self.assertEqual(self.stacks(capture), {"app;main;a;b;c": 100, "app;[unknown];a;[unknown];c": 100})

    def test_without_times_file_order_holds(self):
        capture = Capture().event(fields=cw.USUAL & ~cw.TIME).process()
        capture.sample(at(1))
        capture.comm(7, "later")
        capture.sample(at(1))
        self.assertEqual(self.stacks(capture), {"app;a": 1, "later;a": 1})
