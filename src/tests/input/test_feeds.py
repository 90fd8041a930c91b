"""Captures that are larger than a window or the head of a feed, and so are read in parts."""
import bz2
import collections
import gzip
import lzma
import random
import struct
import subprocess

import capture_writer as cw
from busy_capture import ReaderCase
from capture_writer import Capture, at
from support import SHOP, TESTDATA, read

MIB = 1 << 20
DEPTH = 120  # a sample then has about 1 KB
SMALL_SPOOL = ["--max-spool", "2M"]
LIBRARY = 0x500000


def zstd(data):
    return subprocess.run(["zstd", "-1"], input=data, capture_output=True, check=True).stdout


def add_samples(capture, mebibytes, truth, name="app", rounds=True, **options):
    generator = random.Random(len(capture.records))
    for i in range(mebibytes * 1024):
        leaf, period = generator.randrange(1, 4), generator.randrange(1, 99)
        capture.sample(at(leaf, *[0] * (DEPTH + leaf)), period=period, **options)
        truth[f"{name};{'main;' * (DEPTH + leaf)}{'_abc'[leaf]}"] += period
        if rounds and i % 700 == 0:
            capture.end_round()


def renamed_midway(mebibytes=5):
    capture, truth = Capture().event().process(), collections.Counter()
    add_samples(capture, mebibytes, truth)
    capture.comm(7, "renamed")
    add_samples(capture, mebibytes, truth, "renamed")
    return capture, truth


def in_stored_blocks(capture):
    """As perf record -z would write it if nothing could be compressed, with plain records in between."""
    data, capture.records = b"".join(capture.records), []
    capture.add(81, b"\x28\xb5\x2f\xfd\0\x58", 0)
    for start in range(0, len(data), 50001):
        block = data[start:start + 50001]
        capture.add(81, (len(block) << 3).to_bytes(3, "little") + block, 0)
        capture.comm(8, "other", time=1)
    return capture


def in_zstd_records(capture):
    stream, capture.records = zstd(b"".join(capture.records)), []
    for start in range(0, len(stream), 60000):
        capture.add(81, stream[start:start + 60000], 0)
    return capture


class Feeds(ReaderCase):
    def outcome(self, *arguments, **options):
        stacks = self.fold(*arguments, "-s", "perf-7.map", status=(0, 3), **options)
        return stacks, self.status, self.stderr.replace("stdin", "c.data")

    def same_in_every_way(self, data):
        """The stacks and the messages, which a single thread gives for the mapped file."""
        expected = self.outcome(self.write("c.data", data), "-j1")
        self.assertEqual(self.outcome("c.data", "-j4"), expected)
        self.assertEqual(self.outcome("-", "-j2", stdin=data), expected)
        self.assertEqual(self.outcome(self.write("c.data", zstd(data)), "-j3"), expected)
        return expected[0]

    def test_every_compression_is_read_without_a_copy(self):
        capture, truth = renamed_midway()
        data = bytes(capture)
        frames = b"".join(zstd(data[start:start + MIB + 1]) for start in range(0, len(data), MIB + 1))
        for wrapped in zstd(data), frames, gzip.compress(data, 1), lzma.compress(data, preset=0), zstd(capture.as_pipe()):
            for jobs in "-j1", "-j4":
                self.assertEqual(self.stacks(wrapped, jobs, "--max-spool", "1K"), truth)

    def test_a_pipe_is_copied_compressed(self):
        capture, truth = renamed_midway()
        for data in bytes(capture), capture.as_pipe():
            self.assertEqual(self.fold("-", "-s", "perf-7.map", *SMALL_SPOOL, stdin=data), truth)
        self.refuses("max-spool", "fold", "-", "--max-spool", "1K", stdin=bytes(capture))

    def test_compressed_records_in_a_feed(self):
        capture, truth = renamed_midway()
        self.assertEqual(self.same_in_every_way(bytes(in_stored_blocks(capture))), truth)
        self.assertEqual(self.stacks(zstd(capture.as_pipe()), *SMALL_SPOOL), truth)

    def test_the_ending_is_read(self):
        capture, _ = renamed_midway(3)
        capture.events[0] = ("cpu-clock:recorded", *capture.events[0][1:])
        plain = self.json("info", self.write("c.data", capture))
        self.assertIn("elsewhere", str(plain))
        self.assertIn("cpu-clock:recorded", str(plain))
        self.assertEqual(self.json("info", self.write("c.data", zstd(bytes(capture))), *SMALL_SPOOL), plain)

    def test_an_event_is_chosen_by_the_name_in_the_ending(self):
        capture, truth = Capture().event("first", 4, 1).event("second", 4, 2).process(), collections.Counter()
        add_samples(capture, 3, collections.Counter())
        add_samples(capture, 3, truth, event=1)
        self.assertEqual(self.stacks(zstd(bytes(capture)), "--event", "second", *SMALL_SPOOL), truth)
        self.assertEqual(self.fold("-", "--event", "second", "-s", "perf-7.map", stdin=bytes(capture)), truth)

    def test_a_range_of_time_in_percent(self):
        data = bytes(renamed_midway(3)[0])
        plain = self.stacks(data, "--time", "60%,100%")
        self.assertEqual({stack.split(";")[0] for stack in plain}, {"renamed"})
        self.assertEqual(self.stacks(zstd(data), "--time", "60%,100%", *SMALL_SPOOL), plain)
        self.assertEqual(self.fold("-", "--time", "60%,100%", "-s", "perf-7.map", stdin=data), plain)

    def test_damage_costs_the_same_wherever_it_lies(self):
        capture, truth = renamed_midway()
        data, noise = bytes(capture), random.Random(1).randbytes
        for start, size in (4 * MIB - 9, 1100), (4 * MIB - 3000, 2990), (6 * MIB - 100, 5000), (5 * MIB, 3 * MIB + 7):
            for filler in noise(size), bytes(size):
                stacks = self.same_in_every_way(data[:start] + filler + data[start + size:])
                self.assertIn("corrupt", self.stderr)
                lost = sum(truth.values()) - sum(stacks.values())
                self.assertTrue(0 < lost <= 99 * (size // 1000 + 2), (start, size, lost))

    def test_a_cut_file_keeps_what_came_before_the_cut(self):
        data = bytes(renamed_midway()[0])
        for size in 4 * MIB, 4 * MIB + 1, 7 * MIB + 13, len(data) - 100:
            self.assertTrue(self.same_in_every_way(data[:size]))
            self.assertRegex(self.stderr, "cut short|feature sections")
        wrapped = zstd(data)
        self.assertTrue(self.stacks(wrapped[:len(wrapped) * 3 // 4], status=(0, 3)))
        self.assertIn("compressed file", self.stderr)

    def test_a_corrupt_frame_costs_the_same_with_any_number_of_threads(self):
        data = bytes(renamed_midway()[0])
        frames = [zstd(data[start:start + 3 * MIB + 1]) for start in range(0, len(data), 3 * MIB + 1)]
        for place in range(1, 6):
            at_byte = len(frames[2]) * place // 6
            damaged = frames[2][:at_byte] + b"\xff" * 3000 + frames[2][at_byte + 3000:]
            self.write("c.data", b"".join([*frames[:2], damaged, *frames[3:]]))
            self.assertEqual(self.outcome("c.data", "-j4"), self.outcome("c.data", "-j1"))
            self.assertIn("corrupt", self.stderr)

    def test_so_does_a_bzip2_block_that_ends_within_a_run(self):
        """Four equal bytes must be followed by a count. With another first row, a block may end before that."""
        capture = Capture().event().process()
        for _ in range(3000):
            capture.sample(at(1, 0))
        data = bytes(capture)
        *good, last = map(bz2.compress, (data[:5000], data[5000:10000], data[10000:]))
        for row in range(0, 150000, 7500):
            # The row has 24 bits, after a bit that is 0.
            header = (row << 7 | last[17] & 127).to_bytes(4, "big")
            self.write("c.data", b"".join([*good, last[:14], header, last[18:]]))
            self.assertEqual(self.outcome("c.data", "-j4"), self.outcome("c.data", "-j1"), row)
            self.assertIn("corrupt", self.stderr)

    def test_a_second_capture_in_the_file_is_reported(self):
        capture, truth = renamed_midway(3)
        self.assertEqual(self.same_in_every_way(bytes(capture) + bytes(self.capture)), truth)
        self.assertIn("a second capture follows", self.stderr)

    def test_a_pipe_may_describe_an_event_late(self):
        capture, truth = Capture().event().event("late", 4, 2).process(), collections.Counter()
        add_samples(capture, 5, collections.Counter())
        add_samples(capture, 1, truth, event=1)
        stream, size = capture.as_pipe(), 8 + capture.attr_size + 8
        first_late = stream.index(capture.records[-1100])
        moved = stream[:16 + size] + stream[16 + 2 * size:first_late] + stream[16 + size:16 + 2 * size] + stream[first_late:]
        self.assertEqual(self.stacks(zstd(moved), "--event", "raw 0x2"), truth)


class Guesses(ReaderCase):
    def test_stacks_are_unwound_again_if_the_guessed_file_is_another_build(self):
        recorded = read(TESTDATA / "dwarf.data.xz")
        data = cw.with_samples_repeated(recorded, 6 * MIB)
        repeats = 6 * MIB // struct.unpack_from("<Q", recorded, 48)[0] + 1
        once = self.fold(self.write("c.data", recorded), *SHOP, "--no-host")
        expected = {stack: repeats * weight for stack, weight in once.items()}
        self.assertRegex(" ".join(expected), "main;")
        for right, other in ("shop", "shop-nofp"), ("shop-nofp", "shop"):
            self.write(f"swapped/{other}", read(TESTDATA / "symbols" / right))
        for symbols in SHOP, ["-s", "swapped"]:
            options = [*symbols, "--no-host", *SMALL_SPOOL]
            self.assertEqual(self.fold(self.write("c.data", zstd(data)), *options), expected)
            self.assertEqual(self.fold("-", *options, stdin=data), expected)

    def test_a_guessed_file_gives_no_names_if_the_id_is_another(self):
        capture = Capture().event().process()
        self.write("symbols/lib.so", cw.elf(("wrong", bytes(64))))
        capture.mmap(7, LIBRARY, 0x1000, "/lib/lib.so", offset=0x1000)
        capture.sample([LIBRARY + 8], period=5)
        add_samples(capture, 5, collections.Counter())
        self.assertEqual(self.stacks(zstd(bytes(capture)), "-s", "symbols")["app;wrong"], 5)
        capture.list_build_id("/lib/lib.so", b"12345678")
        self.assertEqual(self.stacks(zstd(bytes(capture)), "-s", "symbols")["app;[lib.so]"], 5)
        capture.add(67, struct.pack("<i20s4x", -1, b"12345678") + cw.padded("/lib/lib.so"))
        capture.build_ids = b""
        self.assertEqual(self.stacks(zstd(capture.as_pipe()), "-s", "symbols")["app;[lib.so]"], 5)


class Unmarked(ReaderCase):
    def test_a_record_that_comes_very_late_still_takes_effect_in_time(self):
        capture, early, truth = Capture().event().process(), collections.Counter(), collections.Counter()
        add_samples(capture, 1, early, "late", rounds=False)
        samples = capture.records[2:]
        for copy in range(1, 70):
            capture.records += [s[:32] + struct.pack("<Q", 10**7 * copy + i) + s[40:] for i, s in enumerate(samples)]
        capture.comm(7, "late", time=2500)
        truth.update({stack: 70 * weight for stack, weight in early.items()})
        self.assertEqual(self.stacks(zstd(bytes(capture))), truth)
        self.assertEqual(self.stacks(in_zstd_records(capture)), truth)
        self.assertNotIn("too late", self.stderr)
