"""The table that top prints."""
import csv
import os
import pty
import re
import subprocess

import capture_writer as cw
from capture_writer import Capture, at
from support import COLDFLAME, SHOP, TESTDATA, Case, leaves, perf_stacks, read


class Top(Case):
    def shares(self, *options):
        return {row["name"]: (row["self"], row["total"]) for row in self.json("top", "in", *options)["functions"]}

    def test_recursion_counts_once(self):
        self.write("in", "m;r;r;r 50\nm;r;x 25\nm;y;x 25\n")
        self.assertEqual(self.shares(), {"r": (0.5, 0.75), "x": (0.5, 0.5), "m": (0, 1), "y": (0, 0.25)})
        self.assertEqual(self.shares("--callers", "^x"), {"r": (0.25, 0.25), "y": (0.25, 0.25)})
        self.assertEqual(self.shares("--callees", "^m"), {"r": (0, 0.75), "y": (0, 0.25)})
        self.assertEqual(self.json("top", "in")["hottest_path"], ["m", "r", "r", "r"])

    def test_self_equals_perfs_leaves(self):
        theirs = leaves(perf_stacks(read(TESTDATA / "fp.script.xz").decode()))
        for row in self.json("top", "--no-inline", *SHOP, TESTDATA / "fp.data")["functions"]:
            self.assertAlmostEqual(row["self"], theirs[row["name"]] / theirs.total())

    def test_the_margin_is_that_of_a_95_percent_interval(self):
        capture = Capture().event().process()
        for tick in range(10000):
            capture.sample(at(tick % 2))
        self.write("perf-7.map", cw.perf_map("a", "b"))
        self.write("in", capture)
        self.assertRegex(self.coldflame("top", "in", "-n", 1), r"50\.00% +0\.98 +50\.00% +5000  a .*\n +1 more")
        row = next(csv.DictReader(self.coldflame("top", "in", "--format=csv").splitlines()))
        self.assertAlmostEqual(float(row["margin"]), 1.96 * (0.5 * 0.5 / 10000) ** 0.5, 4)

    def test_csv_runs_nothing(self):
        rows = list(csv.reader(self.coldflame("top", self.write("in", '=cmd|"x",y 1\n'), "--format=csv").splitlines()))
        self.assertEqual(rows[1][:3], ["'=cmd|\"x\",y", "", "1.000000"])

    def test_a_terminal_gets_colour_and_its_width(self):
        self.write("in", "x" * 300 + "\x1b]0;title 1\n")
        for no_color in "", "1":
            ours, theirs = pty.openpty()
            subprocess.run([COLDFLAME, "top", "in"], stdout=theirs, env={**self.env, "NO_COLOR": no_color, "TERM": "xterm"})
            text = os.read(ours, 9999).decode()
            self.assertEqual("\x1b" in text, not no_color)
            self.assertEqual(max(map(len, re.sub(r"\x1b\[[\d;]*m", "", text).splitlines())), 80)
