"""The files of Android's simpleperf. SIMPLEPERF_TESTDATA may name simpleperf/testdata of its source."""
import os
import unittest
from pathlib import Path

import capture_writer as cw
import runtime_files as rf
from runtime_files import LIBRARY, Simpleperf
from support import Case, parse_folded

EVERYTHING = "app;main;shop.App.run;shop.App.hot;shop.App.hotter;script;load;schedule;transmit"
THEIRS = Path(os.environ.get("SIMPLEPERF_TESTDATA", "")).absolute()


class Constructed(Case):
    def stacks(self, capture, *options, **status):
        return self.fold(self.write("c.data", capture), *options, **status)

    def test_names_of_each_kind_of_code_in_both_formats(self):
        for feature in rf.FILE, rf.FILE2:
            self.assertEqual(self.stacks(Simpleperf(feature).sample_everything(), "-e", "cpu-clock:u"), {EVERYTHING: 1})
            self.assertEqual(self.status_of("libc.so", "c.data"), "verified")

    def test_names_outlast_packing_and_storing(self):
        self.write("c.data", Simpleperf().sample_everything())
        self.coldflame("pack", "c.data", "-o", "c.tar.zst")
        self.coldflame("export", "c.data", "-o", "c.cfp")
        for name in "c.tar.zst", "c.cfp":
            self.assertEqual(self.fold(name), {EVERYTHING: 1})

    def test_an_old_entry_without_an_offset(self):
        capture = Simpleperf(files=[("/system/lib64/libc.so", rf.ELF, 0x9000, None, {0x9000: "main"})])
        capture.sample([LIBRARY + 0x10])
        self.assertEqual(self.stacks(capture), {"app;main": 1})

    def test_kallsyms_in_split_records(self):
        capture = Simpleperf(files=rf.FILES[:-2])
        capture.add_split(rf.KALLSYMS, rf.sized(f"{cw.TEXT:x} T schedule\n{rf.DRIVER:x} t probe\t[wlan]\n"
                                                f"{rf.DRIVER + 0x1000:x} t transmit\t[wlan]\n".encode()))
        self.assertEqual(self.stacks(capture.sample_everything()), {EVERYTHING: 1})

    def test_tracing_data_within_its_record_and_chains_for_debugging(self):
        capture = Simpleperf()
        capture.tracepoint(33, [("int size", 8, 4, 1)])
        capture.add(66, rf.sized(capture.features.pop(1)), 0)
        capture.add(rf.CALL_CHAIN, capture.words([7, 0, 1000, 1, LIBRARY, 0x7000]), 0)
        self.assertEqual(self.stacks(capture.sample_everything()), {EVERYTHING: 1})
        self.assertNotRegex(self.stderr, "corrupt|skipped|cut")

    def test_ids_that_come_later(self):
        capture = Simpleperf().sample_everything()
        capture.add(rf.EVENT_IDS, capture.words([1, 0, 555]), 0)
        capture.sample_everything()
        capture.records[-1] = capture.records[-1][:8] + capture.words([555]) + capture.records[-1][16:]
        self.assertEqual(self.stacks(capture), {EVERYTHING: 2})

    def test_a_wait_ends_at_the_next_sample_of_its_thread(self):
        capture = Simpleperf()
        capture.features[rf.META_INFO] += b"trace_offcpu\0true\0"
        capture.sample([LIBRARY + 0x110], event=1, time=100000)
        capture.sample([LIBRARY], tid=8, time=200000, period=10)
        capture.sample([LIBRARY], time=600000, period=10)
        self.assertEqual(sum(self.stacks(capture, "--off-cpu").values()), 500000)
        self.assertEqual(sum(self.stacks(capture, "--wall").values()), 500020)

    def test_damaged_symbols_are_reported(self):
        for feature in rf.FILE, rf.FILE2:
            capture = Simpleperf(feature).sample_everything()
            capture.features[feature] = capture.features[feature][:-3]
            self.assertIn("app;main;", next(iter(self.stacks(capture, status=(0, 3)))))
            self.assertIn(f"feature section {feature} is damaged", self.stderr)


@unittest.skipUnless(os.environ.get("SIMPLEPERF_TESTDATA"), "needs simpleperf's test data")
class Recorded(Case):
    def test_its_folded_stacks(self):
        """Its script leaves out each leaf, most frames of libart, and a method's bytecode above its compiled code."""
        ours = self.fold(THEIRS / "perf_with_jit_symbol.data")
        theirs = parse_folded((THEIRS / "perf_with_jit_symbol.foldedstack").read_text())
        self.assertEqual(sum(ours.values()), sum(theirs.values()))
        names = {frame.removesuffix("_[j]").split("(")[0] for stack in theirs for frame in stack.split(";")} - {"unknown"}
        for name in sorted(name for name in names if not name.startswith("art::")):
            expected = sum(weight for stack, weight in theirs.items()
                           if name in [frame.removesuffix("_[j]").split("(")[0] for frame in stack.split(";")])
            self.assertEqual(sum(weight for stack, weight in ours.items()
                                 if name in stack.split(";") and not stack.endswith(f";{name}")), expected, name)

    def test_the_leaves_that_its_tests_expect(self):
        for name, leaf in [("symbols", "main"), ("symbols_for_nonzero_minvaddr_dso", "memcpy"),
                           ("generic_git_symbols", "generic_jit_symbol_one")]:
            self.assertIn(leaf, [stack.split(";")[-1] for stack in self.fold(THEIRS / f"perf_with_{name}.data")])

    def test_its_waits(self):
        """It starts a wait at the sample, and we at the switch that follows."""
        path = THEIRS / "perf_with_trace_offcpu_v2.data"
        self.assertEqual(sum(self.count(path, "--off-cpu").values()), 91)
        self.assertAlmostEqual(sum(self.fold(path, "--wall").values()), 396124304, delta=2e6)
