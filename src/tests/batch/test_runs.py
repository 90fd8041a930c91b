"""A batch converts each input, survives bad ones, resumes, and joins its shards."""
import collections
import json
import os
import re
import signal
import subprocess
import time
from pathlib import Path

from support import COLDFLAME, SHOP, TESTDATA, Case, read

CAPTURE = read(TESTDATA / "zstd.data.xz")


class Batch(Case):
    def setUp(self):
        super().setUp()
        for host in "a", "b", "<c> d":
            self.write(f"in/{host}/perf.data", CAPTURE)
        self.write("in/notes.txt", "not a capture\n")

    def batch(self, *options, **more):
        self.coldflame("batch", "--out-dir", "out", *SHOP, *options, **more)
        self.manifest = json.loads(read("out/manifest.json"))["inputs"]
        return collections.Counter(entry["status"] for entry in self.manifest)

    def test_paths_are_mirrored_and_formats_equal_the_commands(self):
        self.shell(f"cp -r {TESTDATA}/threads.data in; head -c 90000 {TESTDATA}/fp.data >in/cut")
        self.assertEqual(self.batch("in", "--format", "svg,folded,pprof,top,info,timeline"), {"ok": 4, "recovered": 1})
        for command, suffix in ("fold", "folded"), ("svg", "svg"):
            self.assertEqual(read(f"out/in/a/perf.data.{suffix}").decode(), self.coldflame(command, *SHOP, "in/a/perf.data"))
        self.assertRegex(read("out/index.html").decode(), r'in/&lt;c&gt; d/.*href="./in/%3Cc%3E%20d/perf.data.svg".*draw_widget')

    def test_each_format_among_others_equals_its_command_under_any_options(self):
        self.write("c.data", read(TESTDATA / "burst.data.xz"))
        commands = {"html": "svg --format=html", "svg": "svg", "folded": "fold", "top.json": "top --json",
                    "timeline.svg": "timeline --format=svg", "script": "export --format=script", "pb.gz": "export",
                    "speedscope.json": "export --format=speedscope"}
        for options, drawing in ([], []), (["--by=line"], ["--reverse"]), (["--no-inline"], ["--flamechart", "--reverse"]):
            self.batch("c.data", "--format=html,svg,folded,top,timeline,script,speedscope,pprof", *options, *drawing)
            for suffix, command in commands.items():
                self.coldflame(*command.split(), *SHOP, *options, *drawing * command.startswith("svg"), "c.data", "-o", "alone")
                self.assertTrue(read(f"out/c.data.{suffix}") == read("alone"), (suffix, options))

    def test_a_merged_graph_holds_every_input(self):
        samples = 3 * len(re.findall("cpu-clock", read(TESTDATA / "zstd.script.xz").decode()))
        for options in [], ["--flamechart"]:
            self.batch("in", "--merge", "fleet.svg", "--weight=samples", *options)
            self.assertRegex(read("fleet.svg").decode(), rf"<title>all \({samples:,} samples")

    def test_bad_inputs_cost_only_themselves(self):
        os.mkfifo("hangs")
        names = "\0".join(["in/a", "hangs", self.write("empty", ""), "in/notes.txt"]).encode()
        self.assertEqual(self.batch("--files-from", "-", "--timeout", 2, stdin=names, status=1), {"ok": 1, "failed": 3})
        self.assertRegex(self.stderr, "failed +hangs: took longer")
        self.assertEqual([str(path) for path in Path("out").rglob("*.svg")], ["out/in/a/perf.data.svg"])

    def start_until_stuck(self):
        os.mkfifo("in/b/stuck")
        run = subprocess.Popen([COLDFLAME, "batch", "in", "in/b/stuck", "--out-dir", "out", "-j1", "-q", *SHOP], env=self.env,
                               stderr=subprocess.PIPE)
        self.writer = open("in/b/stuck", "wb")
        self.addCleanup(self.writer.close)
        return run

    def test_a_crash_costs_one_input(self):
        run = self.start_until_stuck()
        os.kill(int(read(f"/proc/{run.pid}/task/{run.pid}/children")), signal.SIGKILL)
        self.assertIn(b"stuck: its worker was lost", run.communicate()[1])
        self.assertEqual(self.batch("in"), {"skipped": 3})

    def test_it_resumes_after_a_kill(self):
        run = self.start_until_stuck()
        run.kill()
        run.communicate()
        self.write("in/z/perf.data", CAPTURE)
        self.assertEqual(self.batch("in"), {"skipped": 3, "ok": 1})

    def test_what_is_up_to_date(self):
        self.assertEqual([self.batch("in", "--memory=1"), self.batch("in"), self.batch("in", "--force")],
                         [{"ok": 3}, {"skipped": 3}, {"ok": 3}])
        os.utime("in/a/perf.data", (0, time.time() + 5))
        os.remove("out/in/b/perf.data.svg")
        self.assertEqual(self.batch("in"), {"ok": 2, "skipped": 1})
        self.shell(f"tar cf in/a/perf.data.tar -C {TESTDATA} symbols")
        self.assertEqual(self.batch("in"), {"ok": 1, "skipped": 2})
        self.assertEqual(self.batch("in", "--no-inline"), {"ok": 3})

    def test_shards_join_and_merge_to_the_sum(self):
        self.coldflame("batch", "in", "--out-dir", "out", *SHOP, "--format=pprof", "--shard", "1/2")
        self.refuses("shard 2/2 has not finished", "batch", "--out-dir", "out", "--join")
        self.assertEqual(self.batch("in", "--format=pprof", "--shard", "2/2"), {"ok": 3})
        self.batch("--join", "--merge", "fleet.pb.gz")
        self.assertEqual(self.fold("fleet.pb.gz"), {stack: 3 * n for stack, n in self.fold(*SHOP, "in/a/perf.data").items()})

    def test_the_index_tells_formats_apart(self):
        self.batch("in/a", "--format=svg,timeline,top,info,pprof")
        self.assertEqual(sorted(re.findall(r">([^<>]+)</a>", read("out/index.html").decode())),
                         ["info.json", "pb.gz", "svg", "timeline.svg", "top.json"])

    def test_a_file_time_does_not_pass_for_the_recording_time(self):
        self.shell("touch -d @86400 in/a/perf.data")
        self.batch("in")
        self.assertIn(b"1970-01-02 00:00:00 UTC (file time)", read("out/index.html"))

    def test_manifests_of_every_released_version(self):
        for version in 1, 2:
            text = read(TESTDATA / f"formats/manifest-{version}.json")
            for layout in text, json.dumps(json.loads(text), indent=1):
                self.write("out/manifest.json", layout)
                self.assertEqual(self.batch("--join", status=1), {"ok": 1, "failed": 1})
                self.assertEqual(json.loads(read("out/manifest.json")), {"passed_over": [], **json.loads(text), "version": 2})
            self.write("out/manifest.json", b"".join(text.splitlines(keepends=True)[:2]))
            self.refuses("damaged", "batch", "--join", "--out-dir", "out")
        self.write("out/manifest.json", '{"version": 3, "inputs": []}')
        self.refuses("version 3", "batch", "in", "--out-dir", "out")
