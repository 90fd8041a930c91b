"""The tree that top prints, and the order of its list."""
import collections
import csv
import os
import pty
import subprocess

from support import COLDFLAME, SHOP, TESTDATA, Case, perf_stacks, read

STACKS = "m;r;r;r 500\nm;r;x 250\nm;y;x 230\n" + "".join(f"m;y;t{i} 5\n" for i in range(4))


class CallTree(Case):
    def setUp(self):
        super().setUp()
        self.write("in", STACKS)

    def paths(self, *arguments):
        path, totals = [], {}
        for row in self.json("top", "--tree", *arguments)["tree"]:
            path[row["depth"]:] = [row["name"]]
            totals[";".join(path)] = round(row["total"], 6)
        return totals

    def test_text(self):
        self.assertEqual(self.coldflame("top", "--tree", "in").splitlines()[3:], [
            "100.00%          m",
            " 75.00%          ├ r",
            " 50.00%          │ ├ r",
            " 50.00%  50.00%  │ │ r",
            " 25.00%  25.00%  │ └ x",
            " 25.00%          └ y",
            " 23.00%  23.00%    ├ x",
            "  2.00%            └ (4 more)",
            "",
            "narrower frames are left out; --percent-limit 0 shows all"])

    def test_a_wait_is_the_self_of_its_place(self):
        self.write("in", "t;m;lock;schedule_[k];[sleeping];[woken by thread];u;unlock 5\n"
                         "t;m;lock;schedule_[k];[runnable] 1\nt;m;work;fault_[k] 4\n")
        for options in [], ["--reverse"]:
            rows = self.json("top", "--tree", *options, "in")["tree"]
            self.assertEqual({row["name"]: row["self"] for row in rows if row["self"]}, {"lock": 0.6, "fault": 0.4})
        self.assertEqual(self.paths("--reverse", "in")["lock;m;t"], 0.6)

    def test_both_directions_add_up_perfs_stacks(self):
        theirs = perf_stacks(read(TESTDATA / "fp.script.xz").decode())
        for options, step in ([], 1), (["--reverse"], -1):
            weights = collections.Counter()
            for stack, weight in theirs.items():
                frames = stack.split(";")[::step]
                weights.update({";".join(frames[:end + 1]): weight for end in range(len(frames))})
            self.assertEqual(self.paths(TESTDATA / "fp.data", *SHOP, "--perf-compat", *options),
                             {path: round(weight / theirs.total(), 6) for path, weight in weights.items()})

    def test_from_a_function(self):
        self.assertEqual(self.paths("in", "--callers", "^x"), {"x": 0.48, "x;r": 0.25, "x;r;m": 0.25, "x;y": 0.23, "x;y;m": 0.23})
        self.assertEqual(self.paths("in", "--callers", "^r"), {"r": 0.75, "r;m": 0.75})
        self.assertEqual(self.paths("in", "--callees", "^r"), {"r": 0.75, "r;r": 0.5, "r;r;r": 0.5, "r;x": 0.25})
        self.refuses("no function matches", "top", "--tree", "--callers", "none", "in")

    def test_limits(self):
        self.assertEqual(list(self.paths("in", "--percent-limit", 25)), ["m", "m;r", "m;r;r", "m;r;r;r", "m;r;x", "m;y"])
        rows = csv.DictReader(self.coldflame("top", "--tree", "in", "-n", 3, "--format", "csv").splitlines())
        self.assertEqual([(row["name"], float(row["pruned"])) for row in rows], [("m", 0.25), ("r", 0.25), ("r", 0.5)])

    def test_a_deep_tree_fits_a_terminal(self):
        self.write("deep", "".join("f;" * depth + "leaf_" + "x" * 90 + " 1\n" for depth in range(20)))
        ours, theirs = pty.openpty()
        subprocess.run([COLDFLAME, "top", "--tree", "deep"], stdout=theirs, env={**self.env, "NO_COLOR": "1"})
        lines = os.read(ours, 9999).decode().splitlines()
        self.assertEqual(max(map(len, lines)), 80)
        self.assertTrue(any("  +4 " in line for line in lines), lines)

    def test_the_order_of_the_list(self):
        def names(*options):
            return "".join(row["name"] for row in self.json("top", "in", "--percent-limit", 1, *options)["functions"])

        self.assertEqual(names(), "rx")
        self.assertEqual(names("--sort", "total"), "mrxy")
        self.assertEqual(names("--callees", "^m$"), "ry")
        self.assertEqual(names("--callees", "^m$", "--sort", "self"), "")

    def test_options_without_effect(self):
        for options in ["--reverse"], ["--tree", "--sort", "self"], ["--tree", "--reverse", "--callers", "x"]:
            self.coldflame("top", "in", *options)
            self.assertIn("has no effect", self.stderr)

    def test_patterns_match_the_function_of_a_line_or_address(self):
        for detail in "line", "address":
            arguments = [TESTDATA / "fp.data", *SHOP, "--by", detail]
            stacks = " ".join(self.fold(*arguments))
            self.assertIn(";scan_index ", stacks.replace(";scan_index;", ";scan_index "))
            self.assertNotIn(";scan_index", " ".join(self.fold(*arguments, "--hide", "^scan_index$")))
            self.assertEqual(set(self.fold(*arguments, "--rename", "^scan_index$=seek")),
                             {stack.replace("scan_index", "seek") for stack in self.fold(*arguments)})
            self.assertTrue(self.json("top", *arguments, "--callers", "^scan_index$")["functions"])
