"""A batch's output folder: the inputs that its manifest accounts for, and the files that it spares."""
import bz2
import gzip
import os
from pathlib import Path
from unittest import mock

import capture_writer as cw
import support
from batch_folders import NAMES, BatchCase, small_capture
from support import COLDFLAME, TESTDATA, parse_folded, read


class Folder(BatchCase):
    def test_a_capture_under_several_paths_counts_once(self):
        self.write("in/a.data", small_capture())
        self.write("in/threads/data", small_capture())
        self.write("in/threads/data.0", "")
        os.symlink("in", "link")
        self.batch("./in/a.data", "in", "link", os.path.abspath("in"), "in/threads/data", "in/threads/",
                   "--merge=sum.folded", "--weight=samples")
        self.assertEqual(list(self.statuses()), ["in/a.data", "in/threads"])
        self.assertEqual(parse_folded(read("sum.folded").decode()).total(), 2)
        self.assertIn("./in/a.data", [file["path"] for file in self.manifest()["passed_over"]])

    def test_a_capture_is_found_under_several_layers_of_compression(self):
        data = bytes(small_capture())
        for name, compress in zip("abcd", [bz2.compress, gzip.compress] * 2):
            self.write(f"in/{name}", data := compress(data))
        self.batch("in", "--merge=sum.folded", "--weight=samples")
        self.assertEqual(list(self.statuses()), ["in/a", "in/b", "in/c"])
        self.assertEqual(parse_folded(read("sum.folded").decode()).total(), 3)
        self.assertRegex(self.stderr, "in/d: compressed too many times")

    def test_a_merge_warns_of_inputs_that_are_links_to_others(self):
        os.symlink(*self.add_stacks(["a"]), "latest")
        self.batch("a", "latest", "--merge=sum.folded")
        self.assertRegex(self.stderr, "warning: sum.folded: counts some samples again, since 1 of")

    def test_an_index_or_a_manifest_of_the_users_is_spared(self):
        for name, text in ("index.html", "<h1>Mine</h1>"), ("manifest.json", '{"version": 1, "name": "mine"}'):
            self.write(f"out/{name}", text)
            for arguments in self.add_stacks(["a"]), ["--join"]:
                self.refuses(f"{name}: no batch wrote it", "batch", "--out-dir=out", *arguments)
            self.assertEqual(read(f"out/{name}").decode(), text)
            os.remove(f"out/{name}")

    def test_no_output_replaces_an_input(self):
        self.add_stacks(["a", "a.folded"])
        self.write("list", "a\na.folded\n")
        self.coldflame("batch", "--files-from=list", "--out-dir=.", "--format=folded", status=1)
        self.assertEqual(read("a.folded"), b"app;a.folded 1\n")
        self.batch("--files-from=list", "--format=pprof")
        for target in "a.folded", "out/a.pb.gz", "out/manifest.json", self.write("c.data", small_capture()):
            before = read(target)
            self.batch("--join", "--merge", target, status=1)
            self.assertRegex(self.stderr, f"{target}: .*will not be overwritten")
            self.assertEqual(read(target), before)

    def test_a_failure_deletes_only_what_a_batch_wrote(self):
        self.batch(*self.add_stacks(["a"]), "--format=svg,folded,top")
        self.write("out/a.svg", "edited")
        self.write("out/a.html", "mine")
        self.batch(self.write("a", ""), "--format=svg,folded,html", status=1)
        self.assertEqual(sorted(path.name for path in Path("out").glob("a.*")), ["a.html", "a.svg"])
        # The graph cannot be written after the folded stacks were.
        os.mkdir("out/b.svg")
        self.batch(*self.add_stacks(["b"]), "--format=svg,folded", status=1)
        self.assertFalse(os.path.exists("out/b.folded"))

    def test_every_other_file_is_accounted_for(self):
        self.write("in/c.data", small_capture())
        self.write("in/" + "d/" * 70 + "deep.data", small_capture())
        self.write("in/stacks", "a 1\n")
        self.shell("cd in; mkfifo live.data; ln -s nowhere dangling; ln -s .. up; ln -s /dev/null null; tar cf c.tar c.data")
        self.coldflame("export", "in/stacks", "-o", "in/p.pb.gz")
        self.batch("in")
        reasons = {entry["path"]: entry["reason"] for entry in self.manifest()["passed_over"]}
        expected = {"live.data": "FIFO", "null": "device", "dangling": "leads nowhere", "up": "link to a folder",
                    "c.tar": "archive", "stacks": "text", "p.pb.gz": "pprof", "d/" * 62 + "d": "too deep"}
        self.assertEqual(set(reasons), {f"in/{name}" for name in expected})
        for name, reason in expected.items():
            self.assertIn(reason, reasons[f"in/{name}"])
            self.assertRegex(self.stderr, f"passed over .*in/{name}.*{reason}")
        self.shards(["in"], count=3)
        self.assertEqual([entry["path"] for entry in self.manifest()["passed_over"]], sorted(reasons))
        self.batch(*[f"in/{name}" for name in ("c.tar", "stacks", "p.pb.gz", "d/" * 63)])
        self.assertEqual(list(self.statuses().values()), ["ok"] * 4)

    def test_many_other_files_are_summarised(self):
        self.add_stacks([f"in/{i}" for i in range(100)])
        self.refuses("holds no captures; passed over in/0, .* and 95 more", "batch", "in", "--out-dir=out")
        self.write("in/c.data", small_capture())
        self.batch("in")
        self.assertEqual([len(self.stderr.splitlines()), len(self.manifest()["passed_over"])], [2, 100])

    def test_unreadable_files_and_folders_are_reported(self):
        for name in "c.data", "perf.data.2026010100000000", "secret", "closed/c.data":
            self.write(f"in/{name}", small_capture())
        self.shell("chmod 0 in/perf.data.* in/secret in/closed")
        self.addCleanup(os.chmod, "in/closed", 0o700)
        program = COLDFLAME
        if os.geteuid() == 0:
            program = self.write("./plain-user", f'#!/bin/sh\nexec setpriv --bounding-set=-dac_override,-dac_read_search '
                                 f'"{COLDFLAME}" "$@"\n')
            os.chmod(program, 0o755)
        with mock.patch.object(support, "COLDFLAME", program):
            self.batch("in", status=1)
        self.assertEqual(self.statuses(), {"in/c.data": "ok", "in/closed": "failed", "in/perf.data.2026010100000000": "failed"})
        self.assertIn("passed over in/secret: cannot be read: Permission denied", self.stderr)

    def test_missing_modules_are_named(self):
        capture = cw.Capture().event().process()
        capture.mmap(7, 0x1000, 0x1000, "/opt/kvstored")
        capture.mmap(7, 0x3000, 0x1000, "/opt/libcaller.so")
        capture.sample([0x1100])
        capture.sample([*cw.at(0), 0x3100], period=3)
        self.write("perf-7.map", cw.perf_map("named"))
        self.batch(self.write("c.data", capture))
        (entry,) = self.manifest()["inputs"]
        self.assertEqual(entry["unnamed"], 0.25)
        self.assertIn("short", entry)
        for text in entry["message"], self.stderr, read("out/index.html").decode():
            self.assertRegex(text, r"25\.0% unnamed .*kvstored.*libcaller")

    def test_archives_beside_captures_are_let_go(self):
        for name in NAMES:
            self.write(f"in/{name}/perf.data", small_capture())
            self.write("perf-7.map", cw.perf_map(name))
            self.shell(f"tar czf in/{name}/perf.data.tar.gz perf-7.map")
        os.mkdir("spool")
        self.env["TMPDIR"] = os.path.abspath("spool")
        run = self.start_until_stuck("in", "stuck", "--format=folded")
        worker = int(read(f"/proc/{run.pid}/task/{run.pid}/children"))
        # ThreadSanitizer maps a file of its own from there, many times.
        copies = [line for line in read(f"/proc/{worker}/maps").decode().splitlines()
                  if self.env["TMPDIR"] in line and "/tsan.rodata." not in line]
        self.assertLessEqual(len(copies), 1, copies)
        self.assertEqual([read(f"out/in/{name}/perf.data.folded").decode() for name in NAMES],
                         [f"app;{name} 1\n" for name in NAMES])

    def test_folders_of_version_1_open_whole(self):
        whole = {"app;main;a": 1, "app;main;b": 2, "app;main;c": 4}
        self.shell(f"tar xf {TESTDATA}/formats/batch-1.tar.xz")
        for name in "plain", "sharded", "interrupted":
            self.shell(f"rm -rf out; mv {name} out")
            if name == "interrupted":
                self.refuses("has not finished", "batch", "--out-dir=out", "--join")
            else:
                self.assertEqual(self.merged(), whole)
            self.batch("a", "b", "c", "--format=pprof,folded")
            self.assertEqual([self.merged(), self.statuses()], [whole, dict.fromkeys("abc", "ok")])
