"""The picture without script."""
import json
import os
import re
import xml.etree.ElementTree as ET

import capture_writer as cw
from support import SHOP, TESTDATA, read
from svg_boxes import Graphs, folded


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

    def test_flamechart_of_many_samples_merges_within_slices(self):
        self.write("in", "m;y 1\nm;z 1\n" * 6000 + "m;a 1\nm;b 1\n" * 6000)
        names = "".join(tip[0] for tip, box in self.boxes("svg", "in", "--flamechart")[2:] if box["width"] > 40)
        self.assertEqual(names, "yz" * 6 + "ab" * 6)
        exact = self.boxes("svg", "in", "--flamechart", "--minwidth", 0)
        self.assertEqual(len(exact), 2 + 24000)

    def test_thin_frames_do_not_look_like_self_time(self):
        self.write("in", folded({f"m;f{i}": 1 for i in range(10000)}))
        tip, box = self.boxes("svg", "in")[-1]
        self.assertEqual((tip, round(box["width"], -1)), ("10,000 frames too thin or deep to draw", 1180))

    def test_a_huge_profile_has_few_boxes_and_exact_totals(self):
        weights = {f"m;g{i % 500};h{i % 97};f{i}": 1 + i % 7 for i in range(200000)}
        weights[";".join(f"deep{level}" for level in range(3000))] = 50000
        boxes = self.boxes("svg", self.write("in", folded(weights)), "--width", 100000)
        tips = [tip for tip, _ in boxes]
        self.assertLess(sum("too thin or deep" not in tip for tip in tips), 9001)
        self.assertEqual(tips[0], f"all ({sum(weights.values()):,} counts, 100.00%)")
        self.assertIn(f"g7 ({sum(1 + i % 7 for i in range(7, 200000, 500)):,} counts", " ".join(tips))
        self.assertIn("1 frame too thin or deep to draw", tips)

    def test_minwidth_in_pixels_or_percent(self):
        self.write("in", "a 9000\nb 899\nc 100\nd 1\n")
        for width, drawn in ("0", "abcd"), ("0.5", "abc"), ("11", "ab"), ("0.9%", "abc"), ("9%", "a"):
            self.assertEqual("".join(name for name in self.named("svg", "in", "--width=1020", "--minwidth", width)
                                     if len(name) == 1), drawn, width)

    def test_a_tooltip_has_perfs_count_and_its_time(self):
        samples = read(TESTDATA / "fp.script.xz").decode().count("cpu-clock")
        # They were taken at 999 Hz.
        self.assertEqual(self.boxes("svg", *SHOP, TESTDATA / "fp.data")[0][0],
                         f"all ({samples / 999:.2f} s, {samples:,} samples, 100.00%)")

    def test_the_other_palettes(self):
        def colours(palette):
            boxes = self.named("svg", "in", "--colors", palette)
            return [bytes.fromhex(boxes[name]["fill"][1:]) for name in ("f", "g")]

        self.write("in", "t 7 1.0: 1 cycles:\n\t1 f (/lib/libz.so)\n\t1 g ([kernel.kallsyms])\n")
        self.assertTrue(all(red > green > blue for red, green, blue in colours("hot")))
        by_module = colours("module")
        self.write("in", "t 7 1.0: 1 cycles:\n\t1 f (/lib/libm.so)\n\t1 g ([kernel.kallsyms])\n")
        self.assertEqual([a == b for a, b in zip(by_module, colours("module"))], [False, True])

    def test_a_graph_refers_to_nothing_outside_itself(self):
        for format in "svg", "html":
            text = self.coldflame("svg", *SHOP, TESTDATA / "fp.data", "--format", format)
            self.assertEqual(set(re.findall(r"""(?:href|src)=["'](?!data:)|url\(|@import|fetch\(|https?://[^/]*""", text)),
                             {"http://www.w3.org"})

    def test_a_generated_function_is_one_in_all_processes(self):
        capture = cw.Capture().event("cycles", 0).process(7).process(8)
        self.write("perf-7.map", cw.perf_map("main", "shared", "alone"))
        self.write("perf-8.map", cw.perf_map("shared", "main"))
        capture.sample(cw.at(1, 0), pid=7, period=3)
        capture.sample(cw.at(0, 1), pid=8, period=3)
        capture.sample(cw.at(2, 0), pid=7, period=4)
        self.write("c.data", capture)
        self.coldflame("export", "c.data", "--format=pprof", "-o", "c.pb.gz")
        self.coldflame("export", "c.data", "--format=script", "-o", "c.script")
        for path in "c.data", "c.pb.gz", "c.script":
            self.assertEqual([tip.split(" (")[0] for tip, _ in self.boxes("svg", path)],
                             ["all", "app", "main", "alone", "shared"])
            self.assertRegex(self.coldflame("top", path), r"function\n +60\.00% .* shared ")
        self.assertEqual([tip.split(" (")[0] for tip, _ in self.boxes("svg", "c.data", "--pid")].count("shared"), 2)
        # What stackcollapse-perf.pl --jit looks for.
        self.assertRegex(self.coldflame("export", "c.data", "--format=script"), r"shared\+0x10 \(/tmp/perf-\d+\.map\)")

    def test_exports_name_the_map_of_a_single_process(self):
        capture = cw.Capture().event("cycles", 0).process()
        capture.sample(cw.at(1, 0))
        self.write("perf-7.map", cw.perf_map("main"))
        self.assertIn("main+0x10 (/tmp/perf-7.map)", self.coldflame("export", self.write("c.data", capture), "--format=script"))
        self.coldflame("export", "c.data", "--format=pprof", "-o", "c.pb.gz")
        self.assertEqual([module["path"] for module in self.json("info", "c.pb.gz")["modules"]], ["/tmp/perf-7.map"])

    def test_a_semicolon_does_not_split_a_frame(self):
        capture = cw.Capture().event("cycles", 0).process()
        capture.sample(cw.at(1, 0))
        self.write("perf-7.map", cw.perf_map("main", "<[u8; 4]>::hash"))
        self.assertEqual(self.fold(self.write("c.data", capture)), {"app;main;<[u8: 4]>::hash": 1})
        self.assertEqual(list(self.named("svg", "c.data")), ["all", "app", "main", "<[u8; 4]>::hash"])
        self.assertEqual(list(self.named("svg", "c.data", "--reverse")), ["all", "<[u8; 4]>::hash", "main", "app"])
        self.assertEqual(self.coldflame("diff", "c.data", "c.data", "--reverse", "--format=folded"),
                         "<[u8: 4]>::hash;main;app 1 1\n")

    def test_no_byte_of_a_capture_breaks_an_output(self):
        raw, shown = b"<&]]>\xff\x1b", r"<&]]>\xff\x1b"
        capture = cw.Capture().event(b"event" + raw).process(name=b"t" + raw)
        capture.features.update({number: capture.string(b"feature" + raw) for number in (3, 4, 5, 6, 8)})
        capture.mmap(7, 0x900000, 0x1000, b"/lib/module" + raw)
        for tick in range(600):
            capture.sample([*cw.at(300 <= tick < 360), 0x900010], time=10**9 + tick * 10**6)
        self.write("perf-7.map", cw.perf_map("main", "f").encode().replace(b" f\n", b" f" + raw + b"\n"))
        name = self.write(os.fsdecode(b"file" + raw), capture)
        for command in ["svg"], ["diff", name], ["timeline", "--format=svg"]:
            text = "".join(ET.fromstring(self.coldflame(*command, name)).itertext())
            for prefix in "f", "file", "event":
                self.assertIn(prefix + shown, text, command)
        for command in ["info"], ["top"], ["timeline"], ["diff", "--time=300ms,360ms"]:
            self.assertIn(json.dumps(shown)[1:-1], json.dumps(self.json(*command, name)), command)
        for command in (["info"], ["top"], ["top", "--format=csv"], ["timeline"], ["fold"], ["export", "--format=script"],
                        ["export", "--format=speedscope"], ["diff", name, "--format=text"]):
            self.assertNotIn("\x1b", self.coldflame(*command, name, "-v") + self.stderr, command)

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
