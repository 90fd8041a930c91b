"""Cut stacks that are completed from others, against the construction of a program."""
import subprocess

from recording import PROGRAMS, Live
from support import share

WAY_DOWN = ";descend" * 12 + ";bottom"


class Joining(Live):
    def descend(self, steps, launcher=""):
        self.shell(f"gcc -O0 -pthread {PROGRAMS}/descent.c -o descent")
        self.record(f"{launcher} ./descent {steps}", "--call-graph dwarf,4096 -m 8M", "cpu-clock:u -F 4999")

    def callers_of_bottom(self, *options):
        stacks = self.count("--root", "none", "perf.data", *options)
        return {stack.split(WAY_DOWN)[0].split(";")[-1] if WAY_DOWN in stack else stack.split(";")[0]
                for stack in stacks if ";bottom;spin" in stack}

    def test_one_caller(self):
        self.descend("ll")
        self.assertEqual(self.callers_of_bottom(), {"left"})
        self.assertEqual(self.callers_of_bottom("--no-join"), {"[truncated]"})
        self.assertEqual(self.callers_of_bottom("--perf-compat"), {"descend"})
        joined, plain = self.json("info", "perf.data"), self.json("info", "--no-join", "perf.data")
        self.assertGreater(joined["joined"], 0.5)
        self.assertEqual(plain["joined"], 0)
        self.assertAlmostEqual(joined["joined"] + joined["truncated"], plain["truncated"])
        for options in [], ["--flamechart"], ["--reverse"], ["--hide", "descend"]:
            picture = self.coldflame("svg", "perf.data", *options)
            self.assertIn(f"{100 * joined['joined']:.1f}% joined", picture)
            self.assertRegex(picture, r"<title>bottom \([^<]*100.00% of it from joined stacks")

        stacks = self.count("perf.data", "-j1")
        self.assertEqual(self.count("perf.data", "-j4"), stacks)
        renamed = {stack: n for stack, n in stacks.items() if stack.startswith("bottom;")}
        self.assertEqual(self.count("perf.data", "--comms", "bottom"), renamed)
        self.assertEqual(self.count("perf.data", "--time", "0%,90%") + self.count("perf.data", "--time", "90%,100%"), stacks)

        self.coldflame("export", "perf.data", "-o", "joined.cfp")
        self.assertEqual(self.count("joined.cfp"), stacks)
        self.assertEqual(self.json("info", "joined.cfp")["joined"], joined["joined"])
        self.refuses("stored without --no-join", "fold", "--no-join", "joined.cfp")

    def test_two_callers_with_equal_frames(self):
        self.descend("lr")
        self.assertEqual(self.callers_of_bottom(), {"[truncated]"})
        self.assertEqual(self.callers_of_bottom("--time", "0%,45%"), {"[truncated]"})
        self.assertEqual(self.json("info", "perf.data")["joined"], 0)

    def test_joins_are_said_and_doubted_across_a_deep_recursion(self):
        self.descend("ll")
        self.coldflame("top", "perf.data", "--strict=40")
        self.assertRegex(self.stderr, "note: perf.data: .* are joined to callers")
        self.assertNotIn("deep recursion", self.stderr)
        self.descend("d")
        self.coldflame("top", "perf.data", "--strict=40", status=3)
        self.assertRegex(self.stderr, "warning: perf.data: .* across a deep recursion")

    def test_threads_are_apart(self):
        self.descend("ltt")
        self.assertEqual(self.callers_of_bottom(), {"left", "right"})

    def test_exec_ends_what_is_known(self):
        if subprocess.run("setarch -R true", shell=True, capture_output=True).returncode:
            self.skipTest("addresses are always random here")
        self.descend("lxr", "setarch -R")
        self.assertEqual(self.callers_of_bottom(), {"left", "right"})
        self.assertEqual(share(self.count("perf.data"), r"truncated.*descend"), 0)
