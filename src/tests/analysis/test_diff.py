"""What diff calls a change, and how it draws one."""
import random
import re

import capture_writer as cw
from support import SHOP, TESTDATA
from svg_boxes import Graphs, folded


class Differential(Graphs):
    BASE = {"m;a": 4000, "m;p;b": 3000, "m;p;c": 2000, "m;d": 1000, "m;e": 1001}

    def sides(self, after, before=None):
        return self.write("before", folded(before or self.BASE)), self.write("after", folded(after))

    def changes(self, *arguments):
        result = self.json("diff", *arguments)
        return {entry["name"]: entry["change"] for entry in result["regressions"] + result["improvements"]}

    def test_a_real_regression_alone(self):
        # By construction parse_headers does twice the work.
        changes = self.changes(*SHOP, TESTDATA / "fp.data", TESTDATA / "slow.data.xz")
        self.assertEqual(list(changes), ["parse_headers"])
        self.assertAlmostEqual(changes["parse_headers"], 1, delta=0.25)
        self.assertEqual(self.changes(*SHOP, TESTDATA / "fp.data", TESTDATA / "zstd.data.xz"), {})

    def test_scales(self):
        sides = self.sides({**{stack: 2 * n for stack, n in self.BASE.items()}, "m;a": 10400})
        self.assertEqual({name: round(change, 3) for name, change in self.changes(*sides).items()}, {"a": 0.3})
        self.assertAlmostEqual(self.changes(*sides, "--scale", "none")["b"], 1)
        self.assertAlmostEqual(self.changes(*sides, "--scale", "100:400")["b"], -0.5)
        self.assertAlmostEqual(self.changes(*sides, "--scale", "share")["a"], 1.3 * 22002 / 24402 - 1)
        self.refuses("needs both durations", "diff", *sides, "--scale", "time")
        self.coldflame("diff", *sides, "--fail-on-regression", 25, status=3)
        self.coldflame("diff", *sides, "--fail-on-regression", 35)

    def test_a_changed_call_path_is_named(self):
        sides = self.sides({**self.BASE, "m;p;b": 2000, "m;log;b": 1000})
        text = self.coldflame("diff", *sides, "--format", "text")
        self.assertEqual(re.findall(r"(?m)^ +(\S+) +\S+%  (m;.*)$", text), [("new", "m;log"), ("-20%", "m;p")])

    def test_nothing_hides(self):
        sides = self.sides({"m;a": 4000, "m;p;b": 9000, "m;p;c": 6000, "m;e": 1001, "m;n": 900})
        boxes = self.named("diff", *sides, "--scale", "none")
        self.assertRegex(boxes["p"]["tip"], r"^p \(total 5,000 counts → 15,000 counts, \+200%")
        for name, word, redder in ("d", "gone", False), ("n", "new", True):
            self.assertIn(word, boxes[name]["tip"])
            self.assertIn("stroke-dasharray", boxes[name])
            self.assertEqual(boxes[name]["fill"][1:3] > boxes[name]["fill"][5:], redder)
        self.assertEqual(boxes["p"]["fill"], boxes["n"]["fill"])
        self.assertEqual(boxes["a"]["fill"], boxes["e"]["fill"])

    def test_a_change_does_not_rest_on_hue(self):
        sides = self.sides({**self.BASE, "m;a": 8000, "m;p;b": 1500})
        text = self.coldflame("diff", *sides, "--scale=none")
        for words in ">a +100%<", ">b -50%<", ">new, or doubled<", ">gone, or halved<", ">no significant change<":
            self.assertIn(words, text)

    def test_an_empty_side_is_refused_by_name(self):
        for content in "", "# nothing\n", "m;a 0\n", cw.Capture().event().process():
            self.write("empty", content)
            self.refuses("^coldflame: empty: ", "diff", "empty", self.sides(self.BASE)[0])
            self.refuses("^coldflame: empty: ", "diff", "before", "empty")

    def halves(self, name, seconds):
        capture = cw.Capture().event().process()
        for tick in range(1000):
            capture.sample(cw.at(1 + tick // 500, 0), time=10**9 + tick * seconds * 10**6)
        self.write("perf-7.map", cw.perf_map("main", "a", "b"))
        return self.write(name, capture)

    def test_a_window_against_the_rest(self):
        # The mapping and the thread's name come before either half.
        self.assertEqual(self.fold(self.halves("c.data", 2), "--time", ",0.999"), {"app;main;a": 500})
        self.assertEqual(self.fold("c.data", "--time", "1,"), {"app;main;b": 500})
        self.assertEqual(self.changes("c.data", "--time", "1,"), {"b": None, "a": -1})
        self.refuses("no sample outside", "diff", "c.data", "--time", "0,")
        self.refuses("needs BEFORE and AFTER", "diff", "c.data", status=2)

    def test_per_second(self):
        changes = self.changes(self.halves("long", 2), self.halves("short", 1), "--scale=time")
        self.assertEqual({name: round(change, 6) for name, change in changes.items()}, {"a": 1, "b": 1})

    def test_build_specific_suffixes_are_no_change(self):
        before = {"f.llvm.123": 500, "g.isra.0": 501, "r::s::h0123456789abcdef": 502, "JS:~hot a.js": 503}
        after = {"f.llvm.987": 500, "g": 501, "r::s::hfedcba9876543210": 502, "JS:*hot a.js": 503}
        self.assertEqual(self.changes(*self.sides(after, before)), {})

    def test_periods_are_taken_as_counts_only_if_they_can_be(self):
        self.assertEqual(self.changes(*self.sides({"a": 11 * 10**7, "b": 9 * 10**7}, {"a": 10**8, "b": 11 * 10**7})), {})
        self.assertEqual(set(self.changes(*self.sides({"a": 11 * 10**7 + 1, "b": 9 * 10**7}, {"a": 10**8, "b": 10**8}))),
                         {"a", "b"})
        self.assertIn("noise cannot be judged", self.stderr)

    def test_unlike_inputs(self):
        capture = cw.Capture().event("cycles", 0).process()
        capture.sample(cw.at(0))
        self.refuses("cannot be compared", "diff", TESTDATA / "fp.data", self.write("c.data", capture))
        self.coldflame("diff", *SHOP, TESTDATA / "fp.data", TESTDATA / "dwarf.data.xz")
        self.assertIn("different ways (fp and dwarf)", self.stderr)

    def false_alarms(self, write_side, pairs):
        reports = [self.coldflame("diff", write_side("before"), write_side("after"), "--format", "text")
                   for _ in range(pairs)]
        return sum(not re.search(r"No significant change\. The smallest", report) for report in reports) / pairs

    def test_equal_pairs_seldom_report_anything(self):
        generator = random.Random(4)
        stacks, weights = [f"m;g{i % 5};f{i}" for i in range(40)], [1 / (i + 1) for i in range(40)]

        def side(name):
            drawn = generator.choices(stacks, weights, k=generator.choice([200, 2000, 20000]))
            return self.write(name, folded({stack: drawn.count(stack) for stack in set(drawn)}))

        self.assertLessEqual(self.false_alarms(side, 200), 0.05)

    def test_samples_that_come_in_runs_are_no_false_alarm(self):
        generator = random.Random(5)
        self.write("perf-7.map", cw.perf_map(*"abcdefgh"))

        def side(name):
            capture = cw.Capture().event().process()
            for function in generator.choices(range(8), k=200):
                for _ in range(12):
                    capture.sample(cw.at(function))
            return self.write(name, capture)

        self.assertLessEqual(self.false_alarms(side, 60), 0.05)
