"""Filters, top, timeline, waits, tracepoints and annotate."""
import csv
import html
import os
import pty
import re
import subprocess

import capture_writer as cw
from capture_writer import Capture, at
from support import COLDFLAME, SHOP, TESTDATA, TESTS, Case, leaves, perf_stacks, read, share

SECOND = 10**9


class Named(Case):
    def setUp(self):
        super().setUp()
        self.write("perf-7.map", cw.perf_map("main", "a", "b", "c"))


class Filters(Named):
    def setUp(self):
        super().setUp()
        capture = Capture().event(fields=cw.USUAL | cw.CGROUP).process()
        capture.features[29] = capture.pack("IIQQ", 1, 1, 86400 * SECOND * 365, 100 * SECOND)
        capture.sideband(19, capture.words([5]) + cw.padded("/pods/web"))
        capture.fork(7, 7, 8)
        capture.comm(7, "work 1", 8)
        for i, (tid, calls) in enumerate([(7, [1, 0]), (8, [2, 2, 1, 0]), (8, [3, 0]), (0, [])]):
            capture.sample(at(*calls), pid=7 if tid else 0, tid=tid, period=1 << i, cpu=i, time=(100 + i) * SECOND,
                           tail=capture.words([5 if i < 2 else 6]))
        self.write("c.data", capture)

    def test_each_filter(self):
        for option, value, weight in [
                ("--comms", "work 1", 6), ("--comms", "work_.*,app", 7), ("--pids", "7", 7), ("--tids", "8,0", 14),
                ("--cpus", "0,2-3", 13), ("--cgroups", "/pods", 3), ("--focus", "^a$", 3), ("--ignore", "^b", 13),
                ("--time", "1,2", 2), ("--time", "1,2.001", 6),
                ("--time", "500ms,", 14), ("--time", ",50%", 3), ("--time", "@102,@103.5", 12),
                ("--time", "00:00:01,00:00:01.5", 2), ("--time", "1971-01-01T01:00:02+01:00,", 12)]:
            self.assertEqual(self.fold("c.data", option, value).total(), weight, (option, value))
        self.assertEqual(self.fold("c.data", "--no-idle").total(), 7)

    def test_edits_and_roots(self):
        for options, stack in [(["--hide", "^a$"], "work_1;main;b;b"), (["--collapse-recursion"], "work_1;main;a;b"),
                               (["--rename", r"(\w+)_\d=${1}s"], "works;main;a;b;b"), (["--root=cpu"], "cpu1;main;a;b;b"),
                               (["--root=cgroup"], "/pods/web;main;a;b;b"), (["--root=host"], "elsewhere;main;a;b;b"),
                               (["--root=none"], "main;a;b;b"), (["--tid"], "work_1-7/8;main;a;b;b"),
                               (["--by=module"], "work_1;[perf-7.map]")]:
            self.assertEqual(self.fold("c.data", "--cpus=1", *options), {stack: 2})

    def test_shares_of_processes_are_of_the_whole_capture(self):
        self.assertRegex(self.coldflame("info", "c.data", "--time", "0,500ms"), r"53\.3% +0  swapper\n +46\.7% +7  app\n")

    def test_no_match_lists_what_is_there(self):
        self.refuses("app, work 1, swapper", "fold", "c.data", "--comms", "nope")
        self.refuses("widest functions are .*c, b", "fold", "c.data", "--focus", "nope")
        self.refuses(r"range is 0,3\.000", "fold", "c.data", "--time", "9,10")
        self.refuses("--sample-cpu", "fold", TESTDATA / "fp.data", "--cpus", "0")
        self.refuses("not a regular expression", "fold", "c.data", "--hide", "(", status=2)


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


class Timeline(Named):
    def test_a_recorded_burst(self):
        text = read(TESTDATA / "burst.script.xz").decode()
        start = float(re.search(r"([\d.]+):", text)[1])
        times = [float(time) - start for time in re.findall(r"([\d.]+):.*\n\t.* collect_garbage", text)]
        (burst,) = self.json("timeline", *SHOP, TESTDATA / "burst.data.xz")["bursts"]
        self.assertEqual(burst["function"], "collect_garbage")
        self.assertAlmostEqual(burst["from"], times[0], delta=0.003)
        self.assertAlmostEqual(burst["to"], times[-1], delta=0.003)
        isolated = self.shell(burst["command"].replace("coldflame svg", f"{COLDFLAME} top --json"))
        self.assertRegex(isolated, r'"name": "collect_garbage",\s*"module": "shop",\s*"self": (1\.0|0\.9)')
        self.assertIn("collect_garbage is in", self.coldflame("timeline", *SHOP, TESTDATA / "burst.data.xz", "--format=svg"))

    def test_a_burst_of_rate_alone_and_none_at_all(self):
        for extra, expected in (0, []), (9, [(4, 4.5, "a")]):
            capture = Capture().event().process()
            for tick in range(1000):
                for part in range(1 + extra * (400 <= tick < 450)):
                    capture.sample(at(1, 0), time=SECOND + tick * 10**7 + part * 10**6)
            bursts = self.json("timeline", self.write("c.data", capture))["bursts"]
            self.assertEqual([(round(b["from"], 1), round(b["to"], 1), b["function"]) for b in bursts], expected)

    def test_bursts_come_in_order_and_are_marked(self):
        capture = Capture().event().process()
        for tick in range(2000):
            capture.sample(at(2 if 400 <= tick < 500 else 3 if 1200 <= tick < 1400 else 1, 0), time=SECOND + tick * 10**7)
        bursts = self.json("timeline", self.write("c.data", capture))["bursts"]
        self.assertEqual([(round(b["from"], 1), round(b["to"], 1), b["function"]) for b in bursts], [(4, 5, "b"), (12, 14, "c")])
        self.assertRegex(self.coldflame("timeline", "c.data"), r"\n-{20}\^{5}-{35}\^{10}-{30}\n")

    def test_the_manuals_walk_through(self):
        page = (TESTS.parent.parent / "man/coldflame-incident.7").read_text().replace("\\-", "-")
        self.shell(f"xz -dc {TESTDATA}/burst.data.xz >incident.data; cp -r {TESTDATA}/symbols {TESTDATA}/shop.c .")
        commands = re.findall(r"^\$ coldflame (.*)", page, re.M)
        self.assertGreaterEqual(len(commands), 6)
        outputs = [html.unescape(self.shell(f"{COLDFLAME} {command}")) for command in commands]
        self.assertRegex(outputs[-1], r"collect_garbage in shop(.|\n)*WORK\(600\)(.|\n)*imul")


class Waits(Named):
    FIELDS = [("pid_t prev_pid", 8, 4, 1), ("long prev_state", 12, 8, 1), ("pid_t next_pid", 20, 4, 1)]

    def switches(self, *rows):
        capture = Capture().event("sched:sched_switch", 2, 33, cw.USUAL | cw.RAW).process()
        capture.tracepoint(33, self.FIELDS)
        for time, leaving, state, coming, function in rows:
            capture.sample(at(function), pid=leaving, time=SECOND + time,
                           tail=capture.raw(capture.pack("8xiqi", leaving, state, coming)))
        return self.write("c.data", capture)

    def test_system_wide_switches(self):
        self.switches((0, 7, 1, 0, 1), (100, 0, 0, 7, 0), (150, 7, 2, 0, 2), (170, 0, 0, 7, 0), (200, 7, 256, 0, 3),
                      (205, 0, 0, 7, 0), (300, 7, 1, 0, 1))
        self.assertEqual(self.fold("--off-cpu", "c.data"),
                         {"app;a;[sleeping]": 100, "app;b;[uninterruptible]": 20, "app;c;[preempted]": 5})
        self.assertIn("1 wait that had not ended", self.stderr)
        self.assertEqual(self.fold("--off-cpu", "c.data", "--time", "90ns,160ns").total(), 20)

    def test_counts_are_never_passed_off_as_time(self):
        self.refuses("--switch-events", "fold", "--off-cpu", self.switches((0, 7, 1, 0, 1), (9, 7, 1, 0, 1)))
        self.refuses("record with", "fold", "--off-cpu", TESTDATA / "fp.data")
        self.refuses("-e cpu-clock", "fold", "--wall", "c.data")

    def test_recorded_waits(self):
        # By construction: 50 sleeps of 2 ms, each a little longer than asked.
        waits = self.fold("--off-cpu", *SHOP, TESTDATA / "wait.data.xz")
        self.assertTrue(100e6 <= share(waits, r"wait_for_disk;\[blocked\]") * waits.total() <= 130e6)
        self.assertEqual(self.fold("--wall", *SHOP, TESTDATA / "wait.data.xz"),
                         waits + self.fold(*SHOP, TESTDATA / "wait.data.xz"))
        self.assertIn("mostly off it", self.coldflame("svg", "--wall", *SHOP, TESTDATA / "wait.data.xz"))

    def test_perfs_own_event_in_both_layouts(self):
        old = Capture().event("offcpu-time", config=10).process()
        old.sample(at(1, 0), period=500, time=0xffffffff00000000)
        new = Capture().event("offcpu-time", config=10, fields=cw.USUAL & ~cw.CALLCHAIN | cw.RAW).process()
        new.sample(pid=0, tail=new.raw(new.pack("II", 7, 7) + new.words([500, 3, cw.USER, *at(1, 0), 0])))
        for capture in old, new:
            self.assertEqual(self.fold("--off-cpu", self.write("c.data", capture)), {"app;main;a;[blocked]": 500})


class Tracepoints(Named):
    def test_fields_in_either_byte_order(self):
        for order in "<>":
            capture = Capture(order).event("io:write", 2, 9, cw.USUAL | cw.RAW).process()
            capture.tracepoint(9, [("int ret", 8, 4, 1), ("__data_loc char[] file", 12, 4, 0)])
            for ret, name in (100, b"a.log"), (-5, b"a.log"), (20, b"b;db"):
                capture.sample(at(1), tail=capture.raw(capture.pack("8xiI", ret, len(name) + 1 << 16 | 16) + name + b"\0"))
            self.write("c.data", capture)
            self.assertEqual(self.fold("c.data", "--weight", "ret", "--field", "file"),
                             {"app;a;file=a.log": 100, "app;a;file=b:db": 20})
            for where, values in [("ret < 0", [-5]), ('file ~ "*.log" && !(ret == 100)', [-5]), ("ret & 0x10", [-5, 20]),
                                  ("file != a.log || ret>=100 && ret <= 100", [100, 20])]:
                self.assertEqual(set(self.fold("c.data", "--field", "ret", "--where", where)),
                                 {f"app;a;ret={value}" for value in values}, where)
            self.assertEqual(self.json("info", "c.data")["events"][0]["fields"], ["ret", "file"])
        self.refuses("it has ret, file", "fold", "c.data", "--field", "size")
        self.refuses("expected a number", "fold", "c.data", "--where", "ret > x")


class Annotate(Case):
    def test_counts_equal_perfs_addresses(self):
        theirs = re.findall(r":.*\n\t *([0-9a-f]+) sort_rows ", read(TESTDATA / "fp.script.xz").decode())
        rows = self.json("annotate", "sort_rows", *SHOP, TESTDATA / "fp.data")["instructions"]
        self.assertEqual({row["address"][-3:]: row["samples"] for row in rows if row["samples"]},
                         {address[-3:]: theirs.count(address) for address in theirs})

    def test_targets_inlining_and_ambiguity(self):
        self.assertIn("<parse_headers>", self.coldflame("annotate", "handle_request", *SHOP, TESTDATA / "fp.data"))
        self.assertRegex(self.coldflame("annotate", "probe", *SHOP, TESTDATA / "fp.data"), r"^scan_index(.|\n)*inlined probe")
        self.refuses("could be 2 functions.*scan_index@0x.*sort_rows@0x", "annotate", "^s.*_", *SHOP, TESTDATA / "fp.data")
        for name in re.search(r"sort_rows@0x\w+", self.stderr)[0], "sort_rows@shop":
            self.assertEqual(self.json("annotate", name, *SHOP, TESTDATA / "fp.data")["function"], "sort_rows")
        self.refuses("no function with samples matches 'nope'.*draw_widget", "annotate", "nope", *SHOP, TESTDATA / "fp.data")
        self.refuses("needs a capture", "annotate", "sort_rows", TESTDATA / "fp.script.xz")
