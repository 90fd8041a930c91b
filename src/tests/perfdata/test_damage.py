"""Captures that are cut short or corrupt."""
import bz2
import gzip
import lzma
import os
import random
import struct

from busy_capture import ReaderCase, busy, compress
from support import SHOP, TESTDATA, read


class Damage(ReaderCase):
    def test_a_cut_wrapping_gives_the_samples_before_the_cut(self):
        capture, truths = busy(3000)
        for wrap in gzip.compress, lzma.compress:
            packed = wrap(bytes(capture))
            stacks = self.stacks(packed[:len(packed) // 2])
            self.assertTrue(stacks and dict(stacks) in truths)
            self.assertIn("the compressed file is cut short", self.stderr)
        self.refuses("before its first block ends", "fold", self.write("c.data", bz2.compress(bytes(capture))[:200]))

    def test_a_directory_without_its_last_file_is_damaged(self):
        self.shell(f"cp -r {TESTDATA}/threads.data d; chmod -R u+w d")
        self.assertEqual(self.json("info", "d")["state"], "whole")
        os.remove("d/data.1")
        self.coldflame("fold", *SHOP, "--strict", "d", status=(1, 3))
        self.assertIn("only 1 of its 2 data.N files", self.stderr)

    def test_a_cut_anywhere_gives_exactly_the_complete_samples(self):
        capture, truths = busy(12)
        for data, start in (bytes(capture), capture.data_offset()), (capture.as_pipe(), None):
            start = start or len(data) - len(b"".join(capture.records))
            ends = [start + len(b"".join(capture.records[:i + 1])) for i in range(len(capture.records))]
            for size in [*range(0, len(data), 23), *ends, *(end - 1 for end in ends)]:
                truth = ([{}] + [truths[i] for i, end in enumerate(ends) if end <= size])[-1]
                self.assertEqual(self.stacks(data[:size], status=0 if truth else 1), truth, size)
                if not truth:
                    self.assertRegex(self.stderr, r"^coldflame: c.data: [^\n]+\n$")

    def test_killed_recorder(self):
        data = b"".join(self.capture.records)
        self.assertEqual(self.stacks(self.capture.header(0) + data), self.truths[-1])
        self.assertRegex(self.stderr, "recovered 60 samples.*killed")
        self.assertEqual(self.json("info", "c.data")["events"][0]["name"], "cpu-clock")
        self.assertIn("recovered from a damaged file", self.coldflame("svg", "c.data"))
        self.coldflame("fold", "--strict", "c.data", status=3)
        self.refuses("before its first flush", "fold", self.write("k", self.capture.header(0) + self.capture.records[0]))
        packed = compress(self.capture, 81)
        self.assertEqual(self.stacks(packed.header(0) + b"".join(packed.records)), self.truths[-1])

    def test_architecture_is_inferred_without_features(self):
        self.capture.mmap(7, 0x900000, 4096, "/usr/lib/aarch64-linux-gnu/libc.so.6")
        self.write("c.data", self.capture.header(0) + b"".join(self.capture.records))
        self.assertEqual(self.json("info", "c.data")["arch"], "aarch64")

    def test_zeros_from_inside_a_sample_cost_that_sample(self):
        data = bytes(self.capture)
        end = self.capture.data_offset() + len(b"".join(self.capture.records[:40]))
        for lost in 0, 7, 8, 20:
            stacks = self.stacks(data[:end - lost].ljust(len(data), b"\0"))
            self.assertEqual(stacks, self.truths[38 if lost else 39], lost)

    def test_reading_resumes_after_damage_in_the_middle(self):
        records = self.capture.records
        records[20:23] = [records[20][:-12] + random.Random(2).randbytes(len(records[21] + records[22]) + 12)]
        self.assertEqual(self.count(self.write("c.data", self.capture)).total(), 57)
        self.assertRegex(self.stderr, "corrupt in 1 place")

    def test_bad_feature_costs_only_itself(self):
        self.capture.features[3] = self.capture.pack("I", 2**31)
        self.assertEqual(self.stacks(self.capture), self.truths[-1])
        info = self.json("info", "c.data")
        self.assertEqual((info["state"], info["host"], info["kernel"]), ("recovered", None, "6.1.0"))

    def test_mutations_never_crash(self):
        generator = random.Random(3)
        originals = [read(TESTDATA / f"{name}.data.xz") for name in ("dwarf", "zstd", "pipe", "group", "wait")]
        for _ in range(150):
            data = bytearray(generator.choice(originals))
            for _ in range(generator.choice([1, 4, 40])):
                place = generator.randrange(generator.choice([400, len(data) - 8]))
                struct.pack_into("<I", data, place, generator.choice([0, 1, 2**32 - 1, generator.getrandbits(32)]))
            self.coldflame("svg", *SHOP, self.write("c.data", data), status=(0, 1))
