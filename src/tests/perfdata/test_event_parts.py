"""Events that are parts of one whole: twins, privilege levels and core types."""
import struct

import capture_writer as cw
from capture_writer import Capture
from hardware_records import MAIN, Records

ONLY_USER, ONLY_KERNEL = [cw.EXCLUDE_KERNEL, cw.EXCLUDE_HV], [cw.EXCLUDE_USER, cw.EXCLUDE_HV]


class Parts(Records):
    def check(self, events, choices):
        """Event n weighs 2^n. Each choice is the options, the events that they add, and the name of the sum."""
        capture = Capture()
        for name, config, flags in events:
            capture.event(name, 0, config, flags=flags)
        capture.process()
        for i in range(len(events)):
            capture.sample([MAIN], event=i, period=1 << i)
        for options, chosen, name in choices:
            with self.subTest(options):
                self.assertEqual(self.stacks(capture, *options.split()).total(), sum(1 << i for i in chosen))
                self.assertEqual(self.json("top", "c.data", *options.split())["event"], name)

    def test_twins(self):
        self.check([("cycles:u", 0, ONLY_USER)] * 2 + [("cycles/period=9/u", 0, ONLY_USER)],
                   [(options, [0, 1], "cycles:u") for options in ("", "-e cycles", "-e cycles:u")])

    def test_privilege_levels(self):
        self.check([("cycles:upp", 0, ONLY_USER), ("instructions:k", 1, ONLY_KERNEL), ("cycles:kpp", 0, ONLY_KERNEL),
                    ("cycles:h", 0, [cw.EXCLUDE_USER, cw.EXCLUDE_KERNEL])],
                   [("", [0, 2, 3], "cycles"), ("-e cycles", [0, 2, 3], "cycles"), ("-e cycles:k", [2], "cycles:kpp"),
                    ("-e cycles:upp", [0], "cycles:upp"), ("--perf-compat", [0], "cycles:upp")])

    def test_levels_that_overlap_are_not_added(self):
        self.check([("cycles:u", 0, ONLY_USER), ("cycles", 0, []), ("cycles:k", 0, ONLY_KERNEL)],
                   [("", [0, 2], "cycles"), ("-e cycles", [1], "cycles")])

    def test_levels_on_two_core_types(self):
        self.check([(f"{pmu}/cycles/{level}", kind << 32, flags) for level, flags in (("u", ONLY_USER), ("k", ONLY_KERNEL))
                    for pmu, kind in (("cpu_atom", 10), ("cpu_core", 4))],
                   [("", [0, 1, 2, 3], "cycles"), ("-e cycles:k", [2, 3], "cycles:k"),
                    ("-e cpu_core/cycles/", [1, 3], "cpu_core/cycles/"), ("-e cpu_atom/cycles/k", [2], "cpu_atom/cycles/k")])

    def test_twin_tracepoints_both_have_their_fields(self):
        capture = Capture()
        for _ in range(2):
            capture.event("io:done", 2, 77, cw.USUAL | cw.RAW)
        capture.process().tracepoint(77, [("int size", 4, 4, 1)])
        for event, size in (0, 10), (1, 200), (1, 3):
            capture.sample([MAIN], event=event, tail=capture.raw(struct.pack("<Ii", 77, size)))
        self.assertEqual(self.stacks(capture, "--weight", "size", "--where", "size > 5"), {"app;main": 210})
