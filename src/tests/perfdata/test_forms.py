"""Every form of a whole capture."""
import bz2
import collections
import gzip
import lzma
import os
import random
import subprocess

import capture_writer as cw
from busy_capture import ReaderCase, busy, compress
from capture_writer import Capture, at, with_samples_repeated
from support import COLDFLAME, SHOP, TESTDATA, perf_stacks, read


class Forms(ReaderCase):
    def test_recorded_captures_equal_perfs_reading(self):
        for reference in sorted(TESTDATA.glob("*.script.xz")):
            name = reference.name.split(".")[0]
            # perf ends cut stacks in a made-up frame, and reads --overwrite before its mappings.
            if name not in ("short-dwarf", "overwrite"):
                with self.subTest(name):
                    ours = self.fold("--perf-compat", *SHOP, next(TESTDATA.glob(f"{name}.data*")))
                    self.assertEqual(ours, perf_stacks(read(reference).decode(), "cpu-clock"))

    def test_overwrite_has_its_mappings_though_they_come_last(self):
        ours = self.fold(*SHOP, TESTDATA / "overwrite.data.xz")
        theirs = perf_stacks(read(TESTDATA / "overwrite.script.xz").decode())
        self.assertEqual(ours.total(), theirs.total())
        self.assertIn("shop;_start;main;serve;handle_request;parse_headers", ours)

    def test_byte_order_word_size_and_attr_size(self):
        for options in [{"order": ">"}, {"order": ">", "word": 4}, {"word": 4}, {"attr_size": 64}, {"attr_size": 400}]:
            with self.subTest(options):
                capture = busy(**options)[0]
                self.assertEqual(self.stacks(capture), self.truths[-1])
                self.assertEqual(self.json("info", "c.data")["host"], "elsewhere")
                self.assertEqual(self.stacks(capture.as_pipe()), self.truths[-1])

    def test_wrapping_and_stdin_change_nothing(self):
        def zstd(data):
            return subprocess.run("zstd", input=data, capture_output=True).stdout

        def in_two_members(data):
            return gzip.compress(data[:500]) + gzip.compress(data[500:])

        for data in bytes(self.capture), self.capture.as_pipe():
            for wrap in bytes, gzip.compress, lzma.compress, bz2.compress, zstd, in_two_members:
                self.assertEqual(self.stacks(wrap(data)), self.truths[-1])
                self.assertEqual(self.fold("-", "-s", "perf-7.map", stdin=wrap(data)), self.truths[-1])
                self.assertEqual(self.stderr, "")

    def test_both_kinds_of_compressed_record(self):
        for kind in 81, 83:
            self.assertEqual(self.stacks(compress(busy()[0], kind)), self.truths[-1])

    def test_jobs_change_no_byte(self):
        """Both captures are large enough for a dozen batches, so that every worker gets some."""
        capture, generator, truth = Capture().event(), random.Random(4), collections.Counter()
        for pid in range(100, 112):
            capture.process(pid, f"process{pid % 5}")
            self.write(f"perf-{pid}.map", cw.perf_map("main", *(f"f{(pid + i) % 7}" for i in range(5))))
            for tid in range(10 * pid, 10 * pid + 4):
                capture.fork(pid, pid, tid)
        for i in range(30000):
            pid, calls = generator.randrange(100, 112), generator.choices(range(5), k=generator.randrange(1, 5))
            capture.sample(at(*(call + 1 for call in reversed(calls)), 0), pid=pid, tid=10 * pid + i % 4, cpu=i % 3)
            truth[";".join([f"process{pid % 5}", "main", *(f"f{(pid + call) % 7}" for call in calls)])] += 1
            if i % 1000 == 0:
                capture.end_round()
        self.assertEqual(self.stacks(capture, "-j7"), truth)
        self.write("dwarf.data", with_samples_repeated(read(TESTDATA / "dwarf.data.xz"), 8 << 20))
        for inputs in ["c.data"], ["c.data", "--tid"], [*SHOP, "dwarf.data"], [*SHOP, "dwarf.data", "--by=line"]:
            for command in ["fold"], ["svg"], ["top"], ["timeline"], ["export", "--format=script"]:
                with self.subTest([*command, *inputs]):
                    self.assertEqual(len({self.coldflame(*command, *inputs, "-j", jobs) for jobs in (1, 2, 7)}), 1)

    def test_directory_by_its_name_its_header_or_in_a_tarball(self):
        whole = self.fold(*SHOP, TESTDATA / "threads.data")
        self.assertEqual(self.fold(*SHOP, TESTDATA / "threads.data/data"), whole)
        self.shell(f"tar czf d.tgz -C {TESTDATA} threads.data; cp {TESTDATA}/threads.data/data alone")
        self.assertEqual(self.fold(*SHOP, "d.tgz"), whole)
        self.refuses("data.N files are not beside it", "fold", "alone")

    def test_records_and_features_of_the_future_are_skipped(self):
        for kind in 40, 120, 999:
            self.capture.add(kind, bytes(16))
            self.capture.records.insert(10, self.capture.records.pop())
        self.capture.features[77] = b"new"
        self.assertEqual(self.stacks(self.capture), self.truths[-1])
        self.assertEqual(self.json("info", "c.data")["state"], "whole")

    def test_samples_beyond_4_gib(self):
        gap, records = 5 << 30, b"".join(self.capture.records)
        trace = self.capture.pack("IHHQ32x", 71, 0, 48, gap)
        size = len(trace) + gap + len(records)
        with open("c.data", "wb") as file:
            file.write(self.capture.header(size) + trace)
            file.seek(gap, 1)
            file.write(records + self.capture.trailer(size))
        self.assertEqual(self.fold("c.data"), self.truths[-1])

    def test_memory_does_not_follow_the_size_of_the_capture(self):
        def peak_mebibytes(samples):
            capture = Capture().event(fields=cw.USUAL | cw.RAW).process()
            head = b"".join(capture.records)
            capture.records = []
            for _ in range(128):
                capture.sample(at(1, 0), tail=capture.raw(bytes(8000)), time=5000)
            capture.end_round()
            block = b"".join(capture.records)
            size = len(head) + samples // 128 * len(block)
            with open("c.data", "wb") as file:
                file.writelines([capture.header(size), head, *[block] * (samples // 128), capture.trailer(size)])
            run = os.posix_spawn(COLDFLAME, [COLDFLAME, "fold", "c.data", "-j2", "-o", "out"], self.env)
            _, status, usage = os.wait4(run, 0)
            self.assertEqual((status, read("out").decode()), (0, f"app;main;a {samples}\n"))
            return usage.ru_maxrss / 1024

        if b"__tsan_init" in read(COLDFLAME):
            self.skipTest("ThreadSanitizer keeps a shadow of all that was read")
        # 256 MiB more input.
        self.assertLess(peak_mebibytes(3 << 14) - peak_mebibytes(1 << 14), 64)

    def test_limits(self):
        self.refuses("raise --max-spool", "fold", "-", "--max-spool", "1K", stdin=bytes(self.capture))
        self.refuses("more than 16384 frames", "fold", self.write("deep", "f;" * 20000 + "g 1\n"))
        self.refuses("more than 16384 frames", "fold", self.write("deep", "app 7 1.0: 1 cycles:\n" + "\t1 f (m)\n" * 20000))

    def test_symbols_are_not_taken_for_samples(self):
        self.refuses("give it to --symbols", "fold", TESTDATA / "symbols/shop")
