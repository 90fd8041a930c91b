"""Options that select samples and edit their stacks."""
import capture_writer as cw
from capture_writer import Capture, at
from named_functions import SECOND, Named
from support import TESTDATA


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

    def test_no_match_lists_only_the_chosen_event(self):
        capture = cw.Capture().event().event("page-faults", 1, 2).process()
        capture.comm(9, "faulting")
        capture.sample(event=1, pid=9)
        capture.sample()
        self.refuses("could be app$", "fold", self.write("two.data", capture), "--comms", "nope")

    def test_no_match_lists_what_is_there(self):
        self.refuses("app, swapper, work 1", "fold", "c.data", "--comms", "nope")
        self.refuses("widest functions are .*c, b", "fold", "c.data", "--focus", "nope")
        self.refuses(r"range is 0,3\.000", "fold", "c.data", "--time", "9,10")
        self.refuses("--sample-cpu", "fold", TESTDATA / "fp.data", "--cpus", "0")
        self.refuses("not a regular expression", "fold", "c.data", "--hide", "(", status=2)


class Hiding(Named):
    def setUp(self):
        super().setUp()
        self.write("s", "app 7/7 1.0: 5 cpu-clock:\n\tffffffff81000010 sys_write+0x1 ([kernel.kallsyms])\n"
                        "\t20 write+0x1 (/lib/libc.so.6)\n\t30 JS:*f+0x1 (/tmp/perf-7.map)\n"
                        "\t40 small+0x1 (inlined)\n\t40 main+0x1 (/bin/app)\n\n")

    def test_kinds_and_modules(self):
        for options, stack in [("--hide-kind kernel", "app;main;small;JS:*f;write"),
                               ("--hide-kind library,jit", "app;main;small;sys_write"),
                               ("--hide-kind inlined --hide-kind jit", "app;main;write;sys_write"),
                               ("--hide-kind inlined --focus small", "app;main;JS:*f;write;sys_write"),
                               ("--hide-module ^libc --hide-module kernel", "app;main;small;JS:*f"),
                               ("--hide-module .*", "app")]:
            self.assertEqual(self.fold("s", *options.split()), {stack: 5}, options)
            self.assertEqual(self.stderr, "")

    def test_what_cannot_apply_is_said(self):
        self.refuses(r"takes kernel\|library", "fold", "s", "--hide-kind", "kernel,user", status=2)
        self.fold("s", "--hide-module", "nope")
        self.assertIn("--hide-module nope matches no frame", self.stderr)
        self.write("f", "main;read_[k] 1\n")
        self.assertEqual(self.fold("f", "--hide-kind", "kernel"), {"main": 1})
        self.refuses("has no modules", "fold", "f", "--hide-kind", "library")


class Renaming(Named):
    def test_a_name_may_grow_by_any_length(self):
        self.write("f", "probe 1\n")
        for added in range(0, 12):
            self.assertEqual(self.fold("f", "--rename", "probe=probe" + "2" * added), {"probe" + "2" * added: 1})
