"""Which events are counted, and what their samples weigh."""
import capture_writer as cw
from capture_writer import Capture, at
from support import SHOP, TESTDATA, Case, perf_stacks, read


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
