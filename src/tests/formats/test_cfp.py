"""The format of a .cfp: other readers, the sample, damage and long lists of samples.

With EXHAUSTIVE set, a small file is cut at every length and has every bit flipped.
"""
import os
import re
import struct

import capture_writer as cw
from cfp_frames import HEADER_BYTES, TRAILER_BYTES, blocks_of, with_trailer
from support import SHOP, TESTDATA, TESTS, Case, parse_folded, perf_stacks, read

SAMPLE = TESTDATA / "formats/profile-1.cfp"
# Debian's modules are for its own Python, which need not be the first on PATH.
DEBIAN_PYTHON = "/usr/bin/python3"


def from_perf(name, event=""):
    return perf_stacks(read(TESTDATA / f"{name}.script.xz").decode(), event)


class Stored(Case):
    def store(self, *arguments):
        self.coldflame("export", *arguments, *SHOP, "-o", "x.cfp")
        return read("x.cfp")


class StockLibraries(Stored):
    def run_python(self, program):
        self.shell(f"protoc -I {TESTS.parent}/formats --python_out=. cfp.proto")
        return self.shell(f"PYTHONPATH=. {DEBIAN_PYTHON} {program} x.cfp")

    def test_the_manuals_example_gets_perfs_totals(self):
        page = (TESTS.parent.parent / "man/coldflame-cfp.5").read_text()
        self.write("example.py", re.search(r"^import .*?(?=^\.EE)", page, re.M | re.S)[0])
        self.store(TESTDATA / "group.data.xz")
        totals = parse_folded(self.run_python("example.py"))
        self.assertEqual(len(totals), 2)
        self.assertEqual(totals, {event: sum(from_perf("group", event.split(":")[0]).values()) for event in totals})

    def test_a_reader_of_the_documented_format_gets_perfs_stacks(self):
        self.store(TESTDATA / "fp.data", TESTDATA / "threads.data", "--perf-compat")
        stacks = parse_folded(self.run_python(TESTS / "formats/stock_cfp_reader.py"))
        self.assertEqual(stacks, from_perf("fp") + from_perf("threads"))


class Versions(Stored):
    def test_the_sample_opens_whole(self):
        self.assertEqual(self.json("info", "--perf-compat", SAMPLE)["state"], "whole")
        self.assertEqual(self.fold("--perf-compat", SAMPLE), from_perf("formats/profile-1"))
        self.assertEqual(self.fold("--perf-compat", SAMPLE, "--time", "0,1000"), from_perf("formats/profile-1"))
        script = self.coldflame("export", "--perf-compat", SAMPLE, "--format", "script")
        times = [re.findall(r" (\d+\.\d{6})\d*: ", text) for text in (script, read(SAMPLE.with_suffix(".script.xz")).decode())]
        self.assertTrue(times[0])
        self.assertEqual(*times)

    def test_another_version_is_refused(self):
        data = read(SAMPLE)
        self.write("x.cfp", with_trailer(data[:20] + struct.pack("<I", 2) + data[24:-TRAILER_BYTES]))
        self.refuses("x.cfp: .*version 2", "fold", "x.cfp")

    def test_a_new_kind_of_block_is_passed_over(self):
        self.write("x.cfp", with_trailer(read(SAMPLE)[:-TRAILER_BYTES] + struct.pack("<IIII3s", 0x184d2a5d, 8, 99, 3, b"new")))
        self.assertEqual(self.fold("--perf-compat", "x.cfp"), from_perf("formats/profile-1"))

    def test_totals_decode_neither_samples_nor_details(self):
        data = read(SAMPLE)
        blocks = [block if kind < 3 else block[:16] + bytes(len(block) - 16) for kind, block in blocks_of(data)]
        self.write("x.cfp", with_trailer(data[:HEADER_BYTES] + b"".join(blocks)))
        self.assertEqual(self.fold("--perf-compat", "x.cfp"), from_perf("formats/profile-1"))
        for command in "top", "svg", "info":
            self.coldflame(command, "--perf-compat", "x.cfp")
        self.refuses("x.cfp: is corrupt", "timeline", "--perf-compat", "x.cfp")


class Damage(Stored):
    def setUp(self):
        super().setUp()
        self.data = self.store(self.write("in", "p 7 1.000000: 3 cpu-clock:\n\t10 f (/p)\n\t20 main (/p)\n\n"))

    def places(self):
        """Each field of the header, of the first label and of the trailer, and some between."""
        size = len(self.data)
        if os.environ.get("EXHAUSTIVE"):
            return range(size)
        return sorted({*range(0, 44, 4), *range(1, size, size // 12), *range(size - TRAILER_BYTES, size, 4), size - 1})

    def check(self, data):
        folded = self.coldflame("fold", self.write("bad.cfp", data), status=(0, 1))
        self.assertEqual(folded, "" if self.status else "p;main;f 3\n")
        if self.status:
            self.assertRegex(self.stderr, r"\A[^\n]*bad.cfp: [^\n]*\n\Z")

    def test_cuts(self):
        ends_of_blocks = [self.data.rindex(block) + len(block) for _, block in blocks_of(self.data)]
        for length in [*self.places(), *ends_of_blocks]:
            with self.subTest(length):
                self.check(self.data[:length])

    def test_flipped_bits(self):
        for at in self.places():
            for bit in range(8) if os.environ.get("EXHAUSTIVE") else [at % 7]:
                with self.subTest(at=at, bit=bit):
                    self.check(self.data[:at] + bytes([self.data[at] ^ 1 << bit]) + self.data[at + 1:])


class ManySamples(Stored):
    def test_samples_that_go_through_a_spool_are_all_stored(self):
        capture = cw.Capture().event()
        capture.comm(7, "app", is_exec=True)
        first = len(capture.records)
        for i in range(100):
            capture.sample([cw.CODE + i], period=1 + i, time=10**9)
        capture.records += capture.records[first:] * 1499
        stored = self.store(self.write("c.data", capture), "--jobs", 3)
        self.assertEqual(sum(self.fold("x.cfp", "--time", "0,1").values()), 1500 * sum(range(1, 101)))
        self.env["TMPDIR"] = "missing"
        self.assertEqual(self.store("c.data", "--jobs", 1), stored)
