"""--with: another event beside the chosen one. Every figure follows from how the capture is built."""
import csv
import re

from capture_writer import USUAL, Capture, at, elf, perf_map
from support import Case

READ, GROUP_WITH_IDS = 1 << 4, 8 | 4
MAIN, FAST, SLOW, RARE, UNSEEN = range(5)
GREY = "#cfd2d6"
WITH = ["--with", "instructions"]


def two_events():
    """fast has 4 instructions a cycle, but slow 0.25; together they have 1."""
    capture = Capture().event("cycles", 0, 0).event("instructions", 0, 1).event("cache-misses", 0, 3).process()
    for function, event, count, period, tid in [(FAST, 0, 20, 100, 7), (FAST, 1, 20, 400, 7), (SLOW, 0, 80, 100, 8),
                                                (SLOW, 1, 20, 100, 8), (RARE, 0, 2, 100, 7), (RARE, 1, 1, 100, 7),
                                                (UNSEEN, 1, 1, 100, 7)]:
        for _ in range(count):
            capture.sample(at(function, MAIN), event=event, period=period, tid=tid)
    return capture


class Ratios(Case):
    def setUp(self):
        super().setUp()
        self.write("perf.data", two_events())
        self.write("perf-7.map", perf_map("main", "fast", "slow", "rare", "unseen"))

    def ratios(self, *arguments):
        return {row["name"]: row["with"][0] for row in self.json("top", *WITH, *arguments)["functions"]}

    def colors(self, *arguments):
        picture = self.coldflame("svg", *WITH, *arguments)
        return dict(re.findall(r'<g><title>(\w+) \(.*?fill="(#\w+)"', picture)), picture

    def test_every_kind_of_input_gives_the_same(self):
        self.coldflame("export", "-o", "perf.cfp")
        self.coldflame("export", "-e", "*", "--format", "cfp", "-o", "all.cfp")
        for inputs in ["perf.data"], ["perf.cfp"], ["all.cfp", "-e", "cycles"], ["perf.data", "perf.cfp"]:
            rows = self.ratios(*inputs)
            self.assertEqual({name: row["ratio"] for name, row in rows.items()},
                             {"fast": 4, "slow": 0.25, "rare": 0.5, "main": None, "unseen": None})
            self.assertAlmostEqual(rows["unseen"]["self"], 100 / 10200, 5)
            self.assertEqual((rows["main"]["total"], rows["main"]["total_ratio"]), (1, 1))
            self.assertEqual([rows[name]["few_samples"] for name in ("fast", "slow", "rare")], [False, False, True])

    def test_filters_and_edits_apply_to_both_events(self):
        for option in ["--tids", "8"], ["--focus", "slow"], ["--time", "@0.0000435,@0.0001435"]:
            self.assertEqual(self.ratios(*option)["main"]["total_ratio"], 0.25, option)
        self.assertEqual(self.ratios("--hide", "rare|unseen")["main"]["ratio"], 1)
        self.assertEqual(self.ratios("--callers", "fast")["main"]["total_ratio"], 4)

    def test_text_and_csv(self):
        text = self.coldflame("top", *WITH, "--with", "cache-misses")
        self.assertIn("overall 1 instructions per cycles", text)
        self.assertRegex(text, r"78.43% +78.43% +4 +0.00% +0.00% +0\? +fast")
        self.assertRegex(text, r"0.5\? .* rare")
        rows = {row["name"]: row for row in csv.DictReader(self.coldflame("top", *WITH, "--format", "csv").splitlines())}
        self.assertEqual((rows["slow"]["instructions ratio"], rows["rare"]["instructions few_samples"]), ("0.25", "1"))

    def test_the_graph_is_coloured_by_the_ratio(self):
        for options in [], ["--reverse"]:
            colors, picture = self.colors(*options)
            legend = dict((label, color) for color, label in re.findall(r'fill="(#\w+)"/><text[^>]*>([^<]*)</text>\n', picture))
            self.assertEqual(colors["fast"], legend["4 or more instructions per cycles"])
            self.assertEqual(colors["slow"], legend["0.25 or less"])
            self.assertEqual(colors["all"], legend["1"])
            self.assertEqual((colors["rare"], legend["too few samples"]), (GREY, GREY))
            self.assertRegex(picture, r"<title>rare \(.*on too few samples")
            self.assertNotIn("unseen", colors)

    def test_a_group_that_is_read_together(self):
        capture = Capture()
        for config, name in enumerate(["cycles", "instructions"]):
            capture.event(name, 0, config, USUAL & ~(1 << 5) | READ, read_format=GROUP_WITH_IDS)
        capture.process()
        cycles = instructions = 0
        for function, step in [(FAST, 300), (SLOW, 50)] * 10:
            cycles, instructions = cycles + 100, instructions + step
            capture.sample(at(function), tail=capture.words([2, cycles, 100, instructions, 101]))
        rows = self.ratios(self.write("group.data", capture))
        self.assertEqual({name: (row["ratio"], row["few_samples"]) for name, row in rows.items()},
                         {"fast": (3, False), "slow": (0.5, False)})

    def test_annotate(self):
        capture = Capture().event("cycles", 0, 0).event("instructions", 0, 1).process()
        capture.mmap(7, 0x400000, 0x2000, "/bin/app")
        for offset, event, period in [(0, 0, 100), (0, 1, 200), (1, 0, 400), (2, 1, 600)] * 10:
            capture.sample([0x401000 + offset], event=event, period=period)
        arguments = ["annotate", "work", self.write("app.data", capture), *WITH,
                     "-s", "app=" + self.write("app", elf(("work", b"\x90\x90\x90\xc3")))]
        rows = [row["with"][0] for row in self.json(*arguments)["instructions"]]
        self.assertEqual([(row["share"], row["ratio"]) for row in rows], [(0.25, 2), (0, 0), (0.75, None), (0, None)])
        self.assertRegex(self.coldflame(*arguments), r"20.00% +25.00% +2 +1000:  nop")

    def test_batch(self):
        self.coldflame("batch", "perf.data", *WITH, "--format", "top,svg,folded", "--out-dir", "out")
        self.assertIn('"total_ratio"', self.shell("cat out/*.top.json"))
        self.assertIn("instructions per cycles", self.shell("cat out/*.svg"))

    def test_what_cannot_be_done_is_said(self):
        self.refuses("no event 'branches'.*it has cycles, instructions", "top", "--with", "branches")
        self.refuses("compared with itself", "top", "--with", "cpu-cycles")
        self.refuses("no event names", "top", *WITH, self.write("a.folded", "a;b 1\n"))
        for command in "fold", "export", "timeline", "info":
            self.refuses("does not apply", command, *WITH, status=2)
        self.refuses("exclude each other", "svg", *WITH, "--flamechart", status=2)
        self.coldflame("export", "-e", "cycles", "-o", "cycles.cfp")
        self.refuses("left out when it was stored", "top", *WITH, "cycles.cfp")
        self.coldflame("svg", *WITH, "--with", "cache-misses")
        self.assertIn("no effect beyond its first event", self.stderr)
