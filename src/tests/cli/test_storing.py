"""Writing .cfp files: excerpts, options, several sources, batches, and what may replace what."""
import json
import os
import pty
import re
import shlex
import subprocess
from pathlib import Path

import capture_writer as cw
from support import COLDFLAME, SHOP, TESTDATA, Case, read
from varied_capture import SYMBOL_FILES, varied_capture

FP = TESTDATA / "fp.data"
SBATCH = """#!/bin/bash -e
export SLURM_ARRAY_TASK_COUNT=1 SLURM_ARRAY_TASK_ID
while [[ $1 != /dev/stdin ]]; do
    if [[ $1 == --array ]]; then SLURM_ARRAY_TASK_COUNT=${2#1-}; fi
    shift
done
script=$(cat)
for SLURM_ARRAY_TASK_ID in $(seq "$SLURM_ARRAY_TASK_COUNT"); do sh -c "$script" "$@" >&2; done
echo 1
"""


class Storing(Case):
    def store(self, *arguments, to="x.cfp", **options):
        self.coldflame("export", *arguments, *SHOP, "-o", to, **options)
        return to

    def varied(self):
        for name, text in SYMBOL_FILES.items():
            self.write(name, text)
        return self.write("c.data", varied_capture())


class Excerpts(Storing):
    def test_an_excerpt_is_the_capture_with_its_filters(self):
        capture = self.varied()
        for filters in ("--time 50.5ms,150.5ms", "--time 20.1%,70.1%", "--comms log.*,work.*", "--cpus 1", "--no-idle",
                        "--cgroups /pods/web", "--focus query_database", "--ignore scan_index", "--pids 9",
                        "--where prev_state==1", "-e sched:sched_switch"):
            self.store(capture, *filters.split())
            for options in [[], ["--off-cpu"]]:
                with self.subTest(filters, options=options):
                    expected = self.coldflame("fold", capture, *SHOP, *filters.split(), *options, status=(0, 1))
                    self.assertEqual(self.coldflame("fold", "x.cfp", *options, status=self.status), expected)

    def test_captions_and_durations(self):
        filters = ["--time", "20%,60%", "--ignore", "scan_index"]
        self.store(FP, *filters)
        caption = r">([^<]* over [^<]* with --time[^<]*)<"
        [expected] = {*re.findall(caption, self.coldflame("svg", FP, *SHOP, *filters))}
        self.assertIn(expected, self.coldflame("svg", "x.cfp"))
        self.assertIn("x.cfp has an excerpt of it, stored with --time", self.stderr)
        self.assertEqual(self.json("info", "x.cfp")["duration"], self.json("info", FP, *filters)["duration"])

    def test_filters_add_up(self):
        self.store(self.store(FP, "--time", "20%,60%"), "--time", "40%,90%", to="y.cfp")
        self.assertEqual(self.fold("y.cfp"), self.fold(FP, *SHOP, "--time", "40%,60%"))
        self.assertEqual(self.json("info", "y.cfp")["duration"], self.json("info", FP, "--time", "40%,60%")["duration"])
        self.assertRegex(self.json("info", "y.cfp")["stored"]["filters"], "20%,60%.*40%,90%")

    def test_events_that_were_left_out(self):
        self.store(self.varied(), "-e", "cpu-clock")
        for options in ["-e", "sched:sched_switch"], ["--off-cpu"]:
            self.refuses("sched:sched_switch were left out", "fold", "x.cfp", *options)
        self.assertIn("sched:sched_switch", self.json("info", "x.cfp")["stored"]["events_left_out"])

    def test_names_of_dropped_stacks_are_not_stored(self):
        self.assertIn("scan_index", self.shell(f"zstd -dc <{self.store(FP)}"))
        self.assertNotIn("scan_index", self.shell(f"zstd -dc <{self.store(FP, '--ignore', 'scan.index')}"))

    def test_written_data_is_not_stored(self):
        capture = cw.Capture().event("syscalls:sys_enter_write", 2, 9, cw.USUAL | cw.RAW).process()
        capture.tracepoint(9, [("int fd", 8, 4, 1), ("__data_loc char[] __buf_val", 12, 4, 0)])
        for data in b"password=1\0", b"password=2\0":
            capture.sample(cw.at(1), tail=capture.raw(capture.pack("8xiI", 7, len(data) << 16 | 16) + data))
        self.assertIn("password=2", self.coldflame("fold", self.write("c.data", capture), "--field", "__buf_val"))
        self.store("c.data")
        self.assertNotIn("password", self.shell("zstd -dc x.cfp"))
        self.assertEqual(self.fold("x.cfp", "--field", "fd"), self.fold("c.data", "--field", "fd"))
        self.refuses("__buf_val is not stored", "fold", "x.cfp", "--field", "__buf_val")
        self.refuses("__buf_val is not stored", "fold", "x.cfp", "--where", "__buf_val ~ p*")

    def test_pprof_of_an_excerpt_says_so(self):
        self.coldflame("export", self.store(FP, "--focus", "scan_index"), "-o", "p.pb.gz")
        self.assertIn("filtered by --focus scan_index", self.shell("gunzip <p.pb.gz"))


class Options(Storing):
    def test_a_gzip_suffix_does_not_hide_the_format(self):
        self.store(FP, to="x.cfp.gz")
        self.assertIn("the format is pprof, although the name ends in .cfp.gz", self.stderr)

    def test_a_merged_cfp_beside_graphs_warns_too(self):
        self.coldflame("batch", FP, *SHOP, "--out-dir", "out", "--merge", "all.cfp", "--by", "module")
        self.assertIn("--by has no effect on what cfp stores", self.stderr)

    def test_a_batch_names_the_stored_file_that_failed(self):
        self.coldflame("batch", self.store(FP), "--out-dir", "out", "--comms", "nobody", status=1)
        self.assertRegex(self.stderr, "x.cfp: .*fp.data: no sample")

    def test_edits_of_names_are_refused(self):
        for option in ["--hide", "serve"], ["--hide-kind", "jit"], ["--hide-module", "libc"], ["--rename", "serve=x"]:
            self.refuses(option[0], "export", FP, "-o", "x.cfp", *option, status=2)
            self.refuses(option[0], "batch", FP, "--out-dir", "out", "--merge", "x.cfp", *option, status=2)
        self.assertEqual(os.listdir(), [])

    def test_options_for_the_reader_warn_and_are_not_stored(self):
        whole = Path(self.store(FP)).read_bytes()
        for option in "--by module", "--root host", "--weight samples", "--full-names", "--no-inline":
            self.assertEqual(Path(self.store(FP, *option.split())).read_bytes(), whole)
            self.assertIn(f"{option.split()[0]} has no effect", self.stderr)

    def test_the_reading_is_fixed(self):
        self.refuses("stored without --perf-compat", "fold", self.store(FP), "--perf-compat")
        self.refuses("stored with --perf-compat", "fold", self.store(FP, "--perf-compat"))

    def test_strict(self):
        self.coldflame("export", FP, "--no-host-symbols", "--strict", "-o", "x.cfp", status=3)
        self.assertEqual(self.count("x.cfp").total(), self.count(FP).total())


class Sources(Storing):
    def test_inputs_stay_apart_in_any_order(self):
        inputs = [FP, self.varied(), self.write("text", read(TESTDATA / "fp.script.xz"))]
        self.assertEqual(Path(self.store(*inputs)).read_bytes(), Path(self.store(*inputs[::-1], to="y.cfp")).read_bytes())
        self.assertEqual(self.fold("x.cfp"), self.fold(*inputs, *SHOP))
        self.assertEqual(len(self.json("info", "x.cfp")["sources"]), 3)
        self.assertEqual(self.fold(self.store(*inputs[:2]), "--root", "host"), self.fold(*inputs[:2], *SHOP, "--root", "host"))

    def test_diff_names_a_side_of_several_sources(self):
        self.store(self.write("a.data", read(FP)), self.write("b.data", read(FP)))
        self.assertIn("before  a.data and 1 more: ", self.coldflame("diff", "x.cfp", FP, *SHOP, "--format", "text"))

    def test_text_and_pprof(self):
        self.coldflame("export", FP, *SHOP, "-o", "p.pb.gz")
        for path in "p.pb.gz", self.write("f", "a;b_[k] 1.5\na 2\n"), self.write("two", "a;b 1 4\na 2 0\n"):
            for command in ["fold"], ["top"], ["export", "--format=speedscope"]:
                self.assertEqual(self.coldflame(*command, self.store(path)), self.coldflame(*command, path))


class Batches(Storing):
    def setUp(self):
        super().setUp()
        self.inputs = [self.write("in/a.data", read(FP)), self.write("in/b.data", read(TESTDATA / "burst.data.xz"))]

    def converted(self, folder):
        return [entry["path"] for entry in json.loads(Path(folder, "manifest.json").read_text())["inputs"]]

    def test_beside_other_formats(self):
        filters = ["--ignore", "scan_index"]
        self.coldflame("batch", "in", *SHOP, "--out-dir", "out", "--format", "folded", "--merge", "all.cfp", *filters)
        self.assertEqual(self.coldflame("fold", "out/in/a.data.cfp"), self.coldflame("fold", FP, *SHOP, *filters))
        self.assertEqual(self.fold("out/in/a.data.folded"), self.fold(FP, *SHOP, *filters))
        self.assertEqual(self.fold("all.cfp"), self.fold(*self.inputs, *SHOP, *filters))
        self.assertIn("stored with --ignore scan_index\n", self.coldflame("fold", "all.cfp") and self.stderr)

    def test_shards(self):
        for shard in "1/2", "2/2":
            self.coldflame("batch", "in", *SHOP, "--out-dir", "out", "--format", "cfp", "--shard", shard, "--perf-compat")
        self.coldflame("batch", "--out-dir", "out", "--join", "--merge", "all.cfp")
        self.assertEqual(self.fold("all.cfp", "--perf-compat"), self.fold(*self.inputs, *SHOP, "--perf-compat"))
        self.coldflame("batch", "--out-dir", "out", "--join", "--merge", "all.svg", status=1)
        self.assertIn("needs pprof", self.stderr)

    def test_the_slurm_script(self):
        """With an sbatch that runs each task at once; slurm.bats has the real one."""
        Path(self.write("bin/sbatch", SBATCH)).chmod(0o755)
        self.env |= {"PATH": f"{Path('bin').absolute()}:{self.env['PATH']}", "COLDFLAME": str(COLDFLAME)}
        self.shell(shlex.join(map(str, [TESTDATA.parent / "scripts/slurm-batch", 2, "in", *SHOP, "--out-dir", "out",
                                        "--format=cfp", "--fleet=found.json", "--step", r"in/(\w)"])))
        self.assertEqual(json.loads(Path("out/found.json").read_text())["steps"], [path[3] for path in self.inputs])
        self.assertEqual(len(self.json("info", "out/fleet.cfp")["sources"]), 2)
        for merged in "out/fleet.cfp", "out/fleet.pb.gz":
            self.assertEqual(self.fold(merged), self.fold(*self.inputs, *SHOP))

    def test_finds_stored_profiles_but_not_its_own(self):
        self.store(FP, to="in/old.cfp")
        for formats in "cfp", "cfp", "svg":
            self.coldflame("batch", "in", "--out-dir", "in/out", "--format", formats, "--merge", "in/all.cfp")
            self.assertEqual(self.converted("in/out"), [*self.inputs, "in/old.cfp"])

    def test_in_place(self):
        for formats in "cfp", "cfp", "svg":
            self.coldflame("batch", "in", "--out-dir", ".", "--format", formats)
            self.assertEqual(self.converted("."), self.inputs)

    def test_the_stored_profile_outlasts_its_capture(self):
        self.coldflame("batch", "in", *SHOP, "--out-dir", "out", "--format", "cfp")
        self.write("in/a.data", "")
        self.coldflame("batch", "in", *SHOP, "--out-dir", "out", "--format", "cfp", status=1)
        self.assertEqual(self.fold("out/in/a.data.cfp"), self.fold(FP, *SHOP))


class Replacing(Storing):
    def test_only_a_cfp_replaces_one_and_never_an_input(self):
        before = Path(self.store(FP)).read_bytes()
        self.refuses("is an input", "export", "x.cfp", "--time", "0,50%", "-o", "./x.cfp")
        for command in ["svg"], ["export", "--format", "pprof"], ["pack"]:
            self.coldflame(*command, FP, "-o", "x.cfp", status=1)
            self.assertIn("is a stored profile", self.stderr)
        self.assertEqual(Path("x.cfp").read_bytes(), before)
        self.assertNotEqual(Path(self.store(FP, "--time", "0,50%")).read_bytes(), before)

    def test_terminals(self):
        ends = pty.openpty()
        for end in ends:
            self.addCleanup(os.close, end)
        for options, status, message in (([], 0, "wrote fp.cfp"), ([], 1, "is a stored profile"),
                                         (["-o", "-"], 1, "is a terminal")):
            done = subprocess.run([COLDFLAME, "export", "--format", "cfp", FP, *options], stdout=ends[1],
                                  stderr=subprocess.PIPE, text=True, env=self.env, timeout=60)
            self.assertEqual(done.returncode, status)
            self.assertIn(message, done.stderr)
