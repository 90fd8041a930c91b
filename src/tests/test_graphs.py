"""The picture without script, and the differential."""
import random
import re
import xml.etree.ElementTree as ET

import capture_writer as cw
from support import SHOP, TESTDATA, Case

SVG = "{http://www.w3.org/2000/svg}"


def folded(weights):
    return "".join(f"{stack} {weight}\n" for stack, weight in weights.items())


class Graphs(Case):
    def boxes(self, *arguments):
        """The tooltip and rectangle of each frame."""
        root = ET.fromstring(self.coldflame(*arguments))
        return [(g[0].text, {name: value if name in ("fill", "stroke", "stroke-dasharray") else float(value)
                             for name, value in g[1].attrib.items()})
                for g in root.iter(SVG + "g") if len(g) and g[0].tag == SVG + "title"]

    def named(self, *arguments):
        return {tip.split(" (")[0]: {**box, "tip": tip} for tip, box in self.boxes(*arguments)}


class Picture(Graphs):
    def test_widths_order_and_direction(self):
        self.write("in", "m;z 25\nm;a 50\nm 25\n")
        boxes = self.named("svg", "in", "--width", 1020)
        self.assertAlmostEqual(boxes["a"]["width"], 500, delta=1)
        self.assertEqual((boxes["a"]["x"], boxes["z"]["x"]), (10, 510))
        self.assertGreater(boxes["a"]["y"], boxes["m"]["y"])
        boxes = self.named("svg", "in", "--flame", "--countname", "bytes")
        self.assertLess(boxes["a"]["y"], boxes["m"]["y"])
        self.assertEqual(boxes["a"]["tip"], "a (50 bytes, 50.00%)")
        boxes = self.named("svg", "in", "--reverse")
        self.assertLess(boxes["a"]["y"], max(box["y"] for _, box in self.boxes("svg", "in", "--reverse")))

    def test_flamechart_keeps_order_and_gaps(self):
        self.write("in", "m;z 10\nm 10\nm;a 10\nm;z 10\n")
        places = [(tip[0], box["x"]) for tip, box in self.boxes("svg", "in", "--flamechart", "--width", 420)][2:]
        self.assertEqual(places, [("z", 10), ("a", 210), ("z", 310)])

    def test_thin_frames_do_not_look_like_self_time(self):
        self.write("in", folded({f"m;f{i}": 1 for i in range(10000)}))
        tip, box = self.boxes("svg", "in")[-1]
        self.assertEqual((tip, round(box["width"], -1)), ("10,000 frames too thin or deep to draw", 1180))

    def test_colours_tell_kinds_apart_and_follow_the_name(self):
        boxes = self.named("svg", self.write("in", "f;k_[k];j_[j];i_[i];[libx.so] 1\n"))
        self.assertEqual(len({box["fill"] for box in boxes.values()}), 6)
        self.assertEqual(self.named("svg", self.write("in", "other;f 9\n"))["f"]["fill"], boxes["f"]["fill"])

    def test_names_stay_text(self):
        name = b"<script>&]]></script>\x00\x1b\xff\xef\xbf\xbf"
        self.write("in", b"ordinary;padding;" * 9 + name + b" 1\n")
        boxes = self.named("svg", "in", "--title", "</title><b>\x01", "--subtitle", "]]>", "--countname", "<\x02")
        self.assertIn(r"<script>&]]></script>\x00\x1b\xff\xef\xbf\xbf", boxes)
        self.assertEqual(self.coldflame("svg", "in", "--format", "html").count("<script>"), 1)

    def test_it_explains_itself(self):
        text = self.coldflame("svg", *SHOP, TESTDATA / "fp.data")
        for words in r"cpu-clock:u: [\d.]+ s in [\d,]+ samples", "CPUs busy", "Widest by self: draw_widget", "not time":
            self.assertRegex(text, words)
        self.assertNotIn("--off-cpu", text)

    def test_it_says_when_samples_are_few_and_far_between(self):
        capture = cw.Capture().event().process()
        for second in 1, 2:
            capture.sample(cw.at(0), time=second * 10**9, period=10**6)
        self.assertRegex(self.coldflame("svg", self.write("c.data", capture)), "--off-cpu(.|\n)*too few samples to trust")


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
