"""The figures that say how far a profile can be trusted, and the advice that comes with them."""
import html
import re

from capture_writer import CODE, Capture, at, perf_map
from support import Case

LIBC, SERVER = 0x7000000, 0x400000


class Health(Case):
    def capture(self, *names):
        self.write("perf-7.map", perf_map(*names))
        capture = Capture().event().process()
        capture.mmap(7, LIBC, 0x10000, "/usr/lib/libc.so.6", build_id=b"c" * 20)
        capture.mmap(7, SERVER, 0x10000, "/opt/server", build_id=b"s" * 20)
        return capture

    def health_line(self, *arguments):
        page = self.coldflame("svg", "--width", 5000, *arguments)
        return html.unescape(re.search(r">(Health[^<]*)<", page)[1])

    def test_a_missing_caller_leaves_the_leaves_named(self):
        capture = self.capture("main", "work")
        for _ in range(10):
            capture.sample([*at(1, 0), LIBC + 0x100])
        info = self.json("info", self.write("c.data", capture))
        self.assertEqual([info[key] for key in ("unnamed", "unresolved", "short")], [0, 1, 0])
        line = self.health_line("c.data")
        self.assertRegex(line, r"^Health: 0% unnamed .*libc.so.6: caller in 100.0%.*perf archive c.data")
        self.assertNotIn("unresolved", line)
        self.assertRegex(self.stderr, r"(?s)0.0% of the weight is unnamed.*libc.so.6: caller in 100.0%.*fix: ")
        self.coldflame("fold", "--strict", "c.data", status=3)
        self.assertRegex(self.stderr, "objects: 0% unnamed.*100.0% unresolved")

    def test_light_samples_are_said_to_be_where_they_are(self):
        for address, place in (SERVER + 0x100, "in modules of little weight"), (0x55, "outside all"):
            capture = self.capture("main")
            capture.sample(at(0), period=10**6)
            capture.sample([address, *at(0)])
            self.coldflame("fold", self.write("c.data", capture))
            self.assertRegex(self.stderr, f"50.0% of samples are unresolved: .*{place}")

    def test_unnamed_goes_by_weight_in_every_kind_of_input(self):
        capture = self.capture("main", "work")
        capture.sample([SERVER + 0x100, *at(0)], period=3)
        for _ in range(7):
            capture.sample(at(1, 0))
        self.write("c.data", capture)
        self.write("c.folded", self.coldflame("fold", "c.data"))
        self.assertIn("/opt/server: leaf of 30.0%", self.stderr)
        self.coldflame("export", "c.data", "-o", "c.script")
        self.coldflame("export", "c.data", "-o", "c.pb.gz")
        for name in "c.data", "c.folded", "c.script", "c.pb.gz":
            with self.subTest(name):
                self.assertAlmostEqual(self.json("info", name)["unnamed"], 0.3)
                self.assertAlmostEqual(self.json("top", name)["health"]["unnamed"], 0.3)
                self.assertRegex(self.health_line(name), "^Health: 30.0% unnamed")
        sides = self.json("diff", "c.data", "c.folded")["health"]
        self.assertEqual(sides["before"], {"unresolved": 0.125, "unnamed": 0.3, "truncated": 0, "joined": 0, "short": 0,
                                           "lost": 0})
        self.assertEqual(sides["after"], {"unresolved": None, "unnamed": 0.3, "truncated": None, "joined": None,
                                          "short": None, "lost": None})

    def test_short_chains_are_always_shown_and_warned_of_above_a_tenth(self):
        for broken in 5, 15:
            capture = self.capture("main", "work")
            for i in range(100):
                capture.sample(at(1) if i < broken else at(1, 0))
            self.assertAlmostEqual(self.json("info", self.write("c.data", capture))["short"], broken / 100)
            self.assertEqual(self.health_line("c.data"), f"Health: {broken}.0% short of an entry point")
            self.assertEqual("chains are short" in self.stderr, broken > 10)
        self.assertIn("PreserveFramePointer", self.stderr)
        self.assertNotIn("rebuild", self.stderr)

    def test_chains_that_break_in_a_library_without_names(self):
        capture = self.capture("work")
        for chain in [LIBC + 1], [LIBC + 1, LIBC + 9], [LIBC + 1, 0x55], [*at(0), LIBC + 9], [SERVER + 1, SERVER + 9]:
            capture.sample(chain)
        self.assertAlmostEqual(self.json("info", self.write("c.data", capture))["short"], 3 / 5)
        self.assertRegex(self.stderr, "libc.so.6, installed without frame pointers; record with --call-graph dwarf")

    def test_one_fix_serves_the_maps_of_all_processes(self):
        capture = Capture().event()
        for pid in range(100, 135):
            capture.process(pid).sample([CODE + 8], pid=pid)
            self.write(f"maps/perf-{pid}.map", perf_map("main"))
        self.coldflame("fold", self.write("c.data", capture))
        self.assertRegex(self.stderr, r"perf-\*.map \(35 files\): leaf of 100.0%.*\n.*add -s with their folder")
        self.assertEqual(self.stderr.count("fix:"), 1)
        self.assertEqual(self.fold("c.data", "-s", "maps"), {"app;main": 35})

    def test_advice_names_the_capture_as_perf_can_read_it(self):
        capture = self.capture()
        capture.sample([SERVER + 1])
        self.write("my c.data", capture)
        self.shell("xz 'my c.data'")
        self.coldflame("fold", "my c.data.xz")
        self.assertIn("perf archive 'my c.data' on", self.stderr)
