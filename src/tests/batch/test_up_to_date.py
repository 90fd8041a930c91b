"""When batch may skip an input, and when it must convert it again."""
import ctypes.util
import json
import os
import shutil
from pathlib import Path
from unittest import mock, skipUnless

import capture_writer as cw
import support
from support import TESTDATA, Case, parse_folded, read

SHOP_ID = "665ce8889ff420820f85df73c7e95a1dd425e4bd"
SHOP_BINARY = read(TESTDATA / "symbols/shop")


def jit_capture(pid=7, weight=1):
    capture = cw.Capture().event().process(pid)
    capture.sample(cw.at(0), pid=pid, period=weight)
    return bytes(capture)


def overwrite_keeping_size_and_time(path, content):
    before = os.stat(path)
    assert len(content) == before.st_size
    # The clock of a file system ticks only every few milliseconds.
    while os.stat(path).st_ctime_ns == before.st_ctime_ns:
        with open(path, "r+b") as file:
            file.write(content)
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


class UpToDate(Case):
    def converted(self, *options, formats="folded", inputs=("in",), **more):
        self.coldflame("batch", *inputs, "--out-dir", "out", "--format", formats, *options, **more)
        return [entry["path"] for entry in json.loads(read("out/manifest.json"))["inputs"] if entry["status"] != "skipped"]

    def stacks(self, name="c.data"):
        return parse_folded(read(f"out/in/{name}.folded").decode())

    def add_jit_input(self):
        self.write("in/c.data", jit_capture())
        self.write("in/perf-7.map", cw.perf_map("old"))

    def has_names(self):
        return b"draw_widget" in read("out/in/c.data.folded")

    def test_an_input_or_a_map_replaced_by_one_of_equal_size_and_time(self):
        self.add_jit_input()
        self.assertEqual([self.converted(), self.converted()], [["in/c.data"], []])
        overwrite_keeping_size_and_time("in/c.data", jit_capture(weight=5))
        self.converted()
        self.assertEqual(self.stacks(), {"app;old": 5})
        overwrite_keeping_size_and_time("in/perf-7.map", cw.perf_map("new").encode())
        self.converted()
        self.assertEqual(self.stacks(), {"app;new": 5})

    def test_every_stream_counts_however_the_capture_is_named(self):
        shutil.copytree(TESTDATA / "threads.data", "t.data")
        stream = next(Path("t.data").glob("data.0*"))
        for name in "t.data", next(str(path) for path in Path("t.data").iterdir() if path.name in ("data", "data.xz")):
            self.assertEqual([self.converted(inputs=[name]), self.converted(inputs=[name])], [[name], []])
            overwrite_keeping_size_and_time(stream, stream.read_bytes())
            self.assertEqual(self.converted(inputs=[name]), [name])

    def test_a_pipe_is_always_read(self):
        for text in b"a 1\n", b"b 2\n":
            self.converted(inputs=["-"], stdin=text)
            self.assertEqual(read("out/-.folded"), text)

    def test_an_output_that_was_changed_and_not_one_that_was_copied(self):
        self.add_jit_input()
        self.converted()
        for change in (lambda path: overwrite_keeping_size_and_time(path, b"app;odd 1\n"), lambda path: os.truncate(path, 3)):
            change("out/in/c.data.folded")
            self.assertEqual([self.converted(), self.stacks()], [["in/c.data"], {"app;old": 1}])
        self.shell("mv out first; cp -r first out")
        self.assertEqual(self.converted(), [])

    def test_each_format_has_its_own_history(self):
        self.add_jit_input()
        self.converted(formats="folded")
        self.converted(formats="svg")
        self.assertEqual(self.converted(formats="folded,svg"), [])
        self.write("in/perf-7.map", cw.perf_map("newer"))
        self.converted(formats="svg")
        self.assertEqual([self.converted(formats="folded,svg"), self.stacks()], [["in/c.data"], {"app;newer": 1}])

    def test_a_run_that_died_between_an_output_and_its_record(self):
        self.add_jit_input()
        self.converted()
        self.shell("cp -a out/.coldflame records")
        self.converted("--hide=old")
        self.shell("rm -r out/.coldflame; mv records out/.coldflame")
        self.assertEqual([self.converted(), self.stacks()], [["in/c.data"], {"app;old": 1}])

    def test_a_damaged_record_is_none(self):
        self.add_jit_input()
        self.converted()
        (record,) = Path("out/.coldflame/records").glob("*/*")
        for size in -1, 40, 0:
            record.write_bytes(record.read_bytes()[:size])
            self.assertEqual(self.converted(), ["in/c.data"])

    def test_options_and_the_build_count_but_not_the_split(self):
        self.add_jit_input()
        self.converted()
        for shard in "1/2", "2/2":
            self.coldflame("batch", "in", "--out-dir=out", "--format=folded", "--shard", shard)
        self.assertEqual(json.loads(read("out/manifest.json"))["inputs"][0]["status"], "skipped")
        self.assertEqual(self.converted("-j1", "-q", "--timeout=99"), [])
        self.assertEqual(self.converted("--max-spool=1G"), ["in/c.data"])
        os.chmod(self.write("other-build", read(support.COLDFLAME) + b"\0"), 0o755)
        with mock.patch("support.COLDFLAME", "./other-build"):
            self.assertEqual(self.converted("--max-spool=1G"), ["in/c.data"])

    def test_a_binary_that_comes_and_goes_in_each_place(self):
        self.write("in/c.data", read(TESTDATA / "fp.data"))
        os.mkdir("root")
        for place, options in (("root/tmp/coldflame-shop/shop", ["--symfs=root"]), ("root/deep/renamed", ["-s", "root"]),
                               (f"root/.build-id/{SHOP_ID[:2]}/{SHOP_ID[2:]}/elf", ["--buildid-dir=root"]),
                               (f".debug/.build-id/{SHOP_ID[:2]}/{SHOP_ID[2:]}/elf", []),
                               (f".debug/tmp/coldflame-shop/shop/{SHOP_ID}/elf", [])):
            self.converted(*options)
            self.assertEqual([self.has_names(), self.converted(*options)], [False, []], place)
            self.write(place, SHOP_BINARY)
            self.converted(*options)
            self.assertEqual([self.has_names(), self.converted(*options)], [True, []], place)
            os.remove(place)
            self.converted(*options)
            self.assertFalse(self.has_names(), place)

    def test_a_link_under_symfs_that_gets_another_target(self):
        self.write("in/c.data", read(TESTDATA / "fp.data"))
        self.write("root/releases/2/shop", SHOP_BINARY)
        for release, has_names in (1, False), (2, True):
            self.shell(f"mkdir -p root/tmp; ln -sfn /releases/{release} root/tmp/coldflame-shop")
            self.converted("--symfs=root")
            self.assertEqual(self.has_names(), has_names)

    def test_a_pinned_file_and_a_supplied_kallsyms(self):
        capture = cw.Capture().event().process()
        capture.kernel()
        capture.sample(cw.at(0), kernel=[cw.TEXT + 0x110])
        self.write("in/c.data", capture)
        kallsyms = f"{cw.TEXT:x} T _text\n{cw.TEXT + 0x100:x} T %s\n{cw.TEXT + 0x200:x} T _etext\n"
        self.write("s/copy", kallsyms % "x")
        for path, content, stack in (("names", cw.perf_map("a"), "app;a;x"), ("names", cw.perf_map("bb"), "app;bb;x"),
                                     ("s/copy", kallsyms % "yy", "app;bb;yy")):
            self.write(path, content)
            self.converted("-s", "7=names", "-s", "s")
            self.assertEqual(self.stacks(), {stack: 1})

    def test_an_unrelated_capture_and_its_symbols_change_nothing(self):
        self.add_jit_input()
        self.converted("-s", ".")
        self.write("in/perf-8.data", jit_capture(8))
        self.write("in/perf-8.map", cw.perf_map("other"))
        self.write("in/shop", SHOP_BINARY)
        self.assertEqual(self.converted("-s", "."), ["in/perf-8.data"])

    def test_a_result_is_not_kept_if_symbols_could_not_be_unpacked(self):
        self.write("in/c.data", read(TESTDATA / "fp.data"))
        self.write("in/plain.data", jit_capture())
        self.shell(f"tar czf in/c.data.tar.gz -C {TESTDATA} symbols")
        with mock.patch.dict(self.env, TMPDIR="missing"):
            self.converted("-j1")
        self.assertEqual([self.has_names(), self.converted(), self.has_names()], [False, ["in/c.data"], True])

    def test_a_corrupt_file_among_the_symbols_is_reported(self):
        self.add_jit_input()
        self.shell("mkdir s; gzip </dev/null >s/empty.gz; head -c 12 s/empty.gz >s/cut.gz; printf '\\377' | "
                   "dd of=s/cut.gz bs=1 seek=10 conv=notrunc")
        self.converted("-s", "s")
        self.assertIn("s/cut.gz: its compression is cut short or corrupt", self.stderr)
        self.assertNotIn("empty.gz", self.stderr)

    @skipUnless(ctypes.util.find_library("debuginfod"), "needs libdebuginfod")
    def test_a_server_that_gains_the_binary(self):
        self.write("in/c.data", read(TESTDATA / "fp.data"))
        os.makedirs("served/buildid")
        self.env.update(DEBUGINFOD_URLS=f"file://{os.getcwd()}/served", DEBUGINFOD_CACHE_PATH="cache")
        self.assertEqual([self.converted("--debuginfod"), self.converted("--debuginfod")], [["in/c.data"], []])
        self.write(f"served/buildid/{SHOP_ID}/executable", SHOP_BINARY)
        # The client remembers a miss for ten minutes.
        shutil.rmtree("cache")
        self.converted("--debuginfod")
        self.assertEqual([self.has_names(), self.converted("--debuginfod")], [True, []])
        self.env["DEBUGINFOD_URLS"] += "/"
        self.assertEqual(self.converted("--debuginfod"), ["in/c.data"])
