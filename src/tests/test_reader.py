"""Every form of capture, whole and damaged."""
import bz2
import collections
import gzip
import lzma
import os
import random
import re
import struct
import subprocess

import capture_writer as cw
from capture_writer import Capture, at, with_samples_repeated
from support import COLDFLAME, SHOP, TESTDATA, Case, perf_stacks, read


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


class Reader(Case):
    def setUp(self):
        super().setUp()
        self.write("perf-7.map", cw.perf_map("main", "a", "b", "c"))
        self.capture, self.truths = busy()

    def stacks(self, data, *options, **more):
        return self.fold(self.write("c.data", data), *options, **more)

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

    def test_a_cut_wrapping_gives_the_samples_before_the_cut(self):
        capture, truths = busy(3000)
        for wrap in gzip.compress, lzma.compress:
            packed = wrap(bytes(capture))
            stacks = self.stacks(packed[:len(packed) // 2])
            self.assertTrue(stacks and dict(stacks) in truths)
            self.assertIn("the compressed file is cut short", self.stderr)
        self.refuses("before its first block ends", "fold", self.write("c.data", bz2.compress(bytes(capture))[:200]))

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

    def test_a_directory_without_its_last_file_is_damaged(self):
        self.shell(f"cp -r {TESTDATA}/threads.data d; chmod -R u+w d")
        self.assertEqual(self.json("info", "d")["state"], "whole")
        os.remove("d/data.1")
        self.coldflame("fold", *SHOP, "--strict", "d", status=(1, 3))
        self.assertIn("only 1 of its 2 data.N files", self.stderr)

    def test_directory_by_its_name_its_header_or_in_a_tarball(self):
        whole = self.fold(*SHOP, TESTDATA / "threads.data")
        self.assertEqual(self.fold(*SHOP, TESTDATA / "threads.data/data"), whole)
        self.shell(f"tar czf d.tgz -C {TESTDATA} threads.data; cp {TESTDATA}/threads.data/data alone")
        self.assertEqual(self.fold(*SHOP, "d.tgz"), whole)
        self.refuses("data.N files are not beside it", "fold", "alone")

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

    def test_mutations_never_crash(self):
        generator = random.Random(3)
        originals = [read(TESTDATA / f"{name}.data.xz") for name in ("dwarf", "zstd", "pipe", "group", "wait")]
        for _ in range(150):
            data = bytearray(generator.choice(originals))
            for _ in range(generator.choice([1, 4, 40])):
                place = generator.randrange(generator.choice([400, len(data) - 8]))
                struct.pack_into("<I", data, place, generator.choice([0, 1, 2**32 - 1, generator.getrandbits(32)]))
            self.coldflame("svg", *SHOP, self.write("c.data", data), status=(0, 1))

    def test_limits(self):
        self.refuses("raise --max-spool", "fold", "-", "--max-spool", "1K", stdin=bytes(self.capture))
        self.refuses("more than 16384 frames", "fold", self.write("deep", "f;" * 20000 + "g 1\n"))
        self.refuses("more than 16384 frames", "fold", self.write("deep", "app 7 1.0: 1 cycles:\n" + "\t1 f (m)\n" * 20000))

    def test_symbols_are_not_taken_for_samples(self):
        self.refuses("give it to --symbols", "fold", TESTDATA / "symbols/shop")


class Events(Case):
    def hybrid(self):
        capture = Capture().event("dummy:u", config=9).event("cpu_atom/cycles/", 0, 10 << 32)
        capture.event("cpu_core/cycles/", 0, 4 << 32).event("instructions:pp", 0, 1).process()
        for event, period in (1, 2), (2, 1000), (3, 50000):
            capture.sample(at(0), event=event, period=period)
        return self.write("c.data", capture)

    def test_core_types_add_up_and_unlike_events_do_not(self):
        self.assertEqual(self.fold(self.hybrid()).total(), 1002)
        self.assertIn("-e chooses another event: instructions:pp (1 sample)", self.stderr)
        self.assertIn("showing cpu_atom/cycles/ (1 sample), cpu_core/cycles/ (1 sample)", self.stderr)
        for name, weight in ("cycles:pp", 1002), ("cpu_atom/cycles/", 2), ("instructions", 50000):
            self.assertEqual(self.fold("c.data", "-e", name).total(), weight)
        self.refuses("no samples of 'branches'.*instructions:pp", "fold", "c.data", "-e", "branches")
        self.refuses("cannot be added", "fold", "c.data", TESTDATA / "fp.data")

    def test_shares_follow_periods_unless_samples_are_asked_for(self):
        capture = Capture().event("cycles", 0).process()
        for function, period in [(0, 1)] * 9 + [(1, 991)]:
            capture.sample(at(function), period=period)
        self.write("perf-7.map", cw.perf_map("a", "b"))
        self.assertEqual(self.fold(self.write("c.data", capture)), {"app;a": 9, "app;b": 991})
        self.assertIn("<title>b (991 cycles, 1 sample, 99.10%", self.coldflame("svg", "c.data"))
        self.assertIn("<title>a (9 samples, 90.00%", self.coldflame("svg", "c.data", "--weight=samples"))

    def test_events_without_a_recorded_name_get_perfs(self):
        # As in perf list, and the table of perf_event_open(2).
        for kind, config, name in [(0, 5, "branch-misses"), (1, 2, "page-faults"), (3, 0x10000, "L1-dcache-load-misses"),
                                   (3, 0x102, "LLC-stores"), (4, 0x1a8, "raw 0x1a8")]:
            capture = Capture().event("", kind, config).process()
            capture.sample(at(0))
            self.write("c.data", capture.header(0) + b"".join(capture.records))
            self.assertEqual(self.json("info", "c.data")["events"][0]["name"], name)

    def test_either_kind_of_loss_shows_as_a_share(self):
        for kind, body in (2, [100, 25]), (13, [25]):
            capture = Capture().event().process()
            for _ in range(75):
                capture.sample(at(0))
            capture.sideband(kind, capture.words(body))
            self.write("perf-7.map", cw.perf_map("main"))
            self.assertIn("Health: 25.0% lost", self.coldflame("svg", self.write("c.data", capture)))
            self.assertIn("25 records (25.0%) were lost", self.stderr)
            self.coldflame("fold", "c.data", "--strict=24", status=3)
            self.coldflame("fold", "c.data", "--strict=26")

    def test_throttling_is_reported(self):
        capture = Capture().event().process()
        capture.sample(at(0))
        for kind in 5, 6, 5, 6:
            capture.sideband(kind, capture.words([0, 100, 100]))
        self.assertRegex(self.coldflame("svg", self.write("c.data", capture)), "Health: [^<]*throttled")
        self.assertIn("throttled sampling 2 times", self.stderr)

    def test_an_empty_first_event_is_passed_over(self):
        capture = Capture().event("cycles", 0).event("cpu-clock").process()
        capture.sample(at(0), event=1, period=5)
        self.assertEqual(self.fold(self.write("c.data", capture)).total(), 5)

    def test_member_of_a_group_equals_perfs_reading(self):
        theirs = perf_stacks(read(TESTDATA / "group.script.xz").decode(), "page-faults")
        self.assertEqual(self.fold("--perf-compat", "-e", "page-faults", *SHOP, TESTDATA / "group.data.xz"), theirs)

    def test_one_loss_reported_twice_counts_once(self):
        capture = Capture().event().process()
        capture.sample(at(0))
        capture.sideband(2, capture.words([100, 87]))
        capture.sideband(13, capture.words([87]))
        self.assertEqual(self.json("info", self.write("c.data", capture))["lost"], 87)
        self.coldflame("fold", "c.data", "--strict=100")
        self.assertIn("87 records", self.stderr)

    def test_only_aux_trace(self):
        capture = Capture().event("intel_pt//", 8)
        capture.add(70, bytes(16), 0)
        self.refuses("only AUX trace", "svg", self.write("c.data", capture))

    def test_inputs_merge(self):
        parts = [TESTDATA / "fp.data", TESTDATA / "zstd.data.xz"]
        self.assertEqual(self.fold(*SHOP, *parts), self.fold(*SHOP, parts[0]) + self.fold(*SHOP, parts[1]))
