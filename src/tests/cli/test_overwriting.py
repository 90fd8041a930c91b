"""No output takes the place of what the user cannot make again, or opens it to others."""
import bz2
import gzip
import lzma
import os
import shutil
import stat
import subprocess
from pathlib import Path

from capture_writer import jitdump, perf_map
from support import COLDFLAME, SHOP, TESTDATA, Case

FP = TESTDATA / "fp.data"


def mode(path):
    return stat.S_IMODE(os.stat(path).st_mode)


class Overwriting(Case):
    def setUp(self):
        super().setUp()
        self.write("in.folded", "app;main 1\n")

    def spares(self, path, *arguments):
        before = Path(path).read_bytes()
        self.refuses("will not be overwritten", *arguments or ("svg", "in.folded", "-o", path))
        self.assertEqual(Path(path).read_bytes(), before, path)

    def test_a_capture_in_any_wrapping(self):
        capture = FP.read_bytes()
        wrappings = [gzip.compress(capture), lzma.compress(capture), bz2.compress(gzip.compress(lzma.compress(capture)))]
        for content in capture, *wrappings:
            self.spares(self.write("misnamed.svg", content))
        for content in bytes(512) + capture[512:], lzma.compress(capture)[:20], b"\x04\x22\x4d\x18" + capture:
            self.spares(self.write("incident", content))
        self.write("folder/perf.data", capture)
        for form in "tar", "gztar", "zip":
            self.spares(shutil.make_archive("incident", form, "folder"))
        self.coldflame("pack", FP, "-o", "pack.tar.zst")
        self.spares("pack.tar.zst")
        self.spares("pack.tar.zst", "pack", FP, "-o", "pack.tar.zst")

    def test_the_streams_of_a_capture(self):
        shutil.copytree(TESTDATA / "threads.data", "threads")
        self.write("threads/data.2", "")
        os.link("threads/data.1", "hard.svg")
        os.symlink("threads/data.2", "soft.svg")
        self.spares("hard.svg", "svg", "threads", "-o", "hard.svg")
        self.shell("gzip threads/data threads/data.0")
        for path in "threads/data.gz", "threads/data.0.gz", "threads/data.1", "threads/data.2", "soft.svg":
            self.spares(path)

    def test_no_stream_is_added_to_a_capture(self):
        shutil.copytree(TESTDATA / "threads.data", "threads")
        for path in "threads/data.2", "threads/data.70.gz":
            self.refuses("would be part of a capture", "fold", "threads", "-o", path)
            self.assertFalse(os.path.exists(path))
        self.coldflame("fold", "threads", "-o", "data.2")

    def test_symbol_files_wherever_they_are(self):
        kallsyms = b"ffffffff81000000 T _text\nffffffff81000010 t start\n"
        for content in (TESTDATA / "symbols/shop").read_bytes(), perf_map("a", "b"), jitdump(), kallsyms, gzip.compress(kallsyms):
            self.spares(self.write("file", content))
        self.spares(self.write("perf-7.map", "# a comment comes first\n"))

    def test_whatever_an_option_names(self):
        self.write("named", "in.folded\n")
        os.symlink("named", "link.svg")
        for option in ("-s named", "-s shop=named", "--kallsyms named", "--vmlinux named", "--before-symbols named",
                       "--after-symbols named"):
            self.spares("named", "diff", "in.folded", "in.folded", *option.split(), "-o", "link.svg")
        self.coldflame("batch", "-q", "--files-from", "named", "--out-dir", "out", "--merge", "link.svg", status=1)
        self.assertEqual(Path("named").read_text(), "in.folded\n")

    def test_standard_output_that_appends_to_an_input(self):
        self.write("perf.data", FP.read_bytes())
        for target in "in.folded", "perf.data":
            before = Path(target).read_bytes()
            self.assertIn("stdout: is a", self.shell(f"! '{COLDFLAME}' fold in.folded 2>&1 >>{target}"))
            self.assertEqual(Path(target).read_bytes(), before)
        self.assertEqual(self.shell(f"echo a >log; '{COLDFLAME}' fold in.folded >>log; cat log"), "a\napp;main 1\n")

    def test_earlier_results_are_replaced(self):
        for command in "svg", "fold", "top", "top --json", "export", "export --format script":
            for _ in range(2):
                self.coldflame(*command.split(), FP, *SHOP, "-o", "result")
        for name, content in ("empty", ""), ("zeroed.pb.gz", bytes(100)), ("script", "dd 123 1.5: cycles:\n\t1 main (a)\n\n" * 3):
            self.coldflame("fold", "in.folded", "-o", self.write(name, content))
            self.assertEqual(Path(name).read_text(), "app;main 1\n")

    def test_a_file_that_cannot_be_read(self):
        os.chmod(self.write("perf.data", FP.read_bytes()), 0)
        as_user = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] if os.getuid() == 0 else []
        if subprocess.run([*as_user, "sh", "-c", "! cat perf.data"], capture_output=True).returncode:
            self.skipTest("this user reads every file")
        done = subprocess.run([*as_user, COLDFLAME, "fold", "in.folded", "-o", "perf.data"], capture_output=True)
        self.assertIn(b"cannot be read", done.stderr)
        self.assertEqual(os.stat("perf.data").st_size, FP.stat().st_size)

    def test_closed_standard_descriptors(self):
        self.coldflame("svg", FP, "-o", "usual.svg")
        self.assertIn("warning", self.stderr)
        for closed in "2>&-", "<&- 2>&-", "<&- >&- 2>&-":
            self.shell(f"'{COLDFLAME}' svg {FP} -o out.svg {closed} && cmp out.svg usual.svg")
        self.assertIn("stdout: Bad file", self.shell(f"! '{COLDFLAME}' fold {FP} 2>&1 >&-"))
        self.assertIn("stdin: Bad file", self.shell(f"! '{COLDFLAME}' fold - 2>&1 <&-"))


class PackMode(Case):
    def packed(self, arguments, umask="022"):
        self.shell(f"umask {umask}; cat perf.data | '{COLDFLAME}' pack {arguments}")
        result = mode("p")
        os.unlink("p")
        return result

    def setUp(self):
        super().setUp()
        self.write("perf.data", FP.read_bytes())

    def test_a_pack_is_as_private_as_its_capture(self):
        for capture, pack in (0o600, 0o600), (0o400, 0o600), (0o640, 0o640), (0o666, 0o644):
            os.chmod("perf.data", capture)
            self.assertEqual([self.packed("-o p"), self.packed(">p"), self.packed("- -o p <perf.data")], [pack] * 3)
        self.assertEqual(self.packed("-o p", umask="077"), 0o600)
        self.assertEqual(self.packed("- -o p"), 0o600)
        os.chmod("perf.data", 0o600)
        os.chmod(self.write("p", ""), 0o666)
        self.assertEqual(self.packed("-o p"), 0o600)

    def test_every_part_of_a_directory_counts(self):
        shutil.copytree(TESTDATA / "threads.data", "threads")
        for private in "threads", "threads/data", "threads/data.1":
            self.shell("chmod -R a+rX threads")
            self.assertEqual(self.packed("threads -o p"), 0o644)
            self.shell(f"chmod go= {private}")
            self.assertEqual(self.packed("threads -o p"), 0o600)

    def test_another_group_gains_nothing(self):
        os.chmod("perf.data", 0o640)
        try:
            os.chown("perf.data", -1, next((group for group in os.getgroups() if group != os.getgid()), os.getgid() + 1))
        except OSError:
            self.skipTest("this user has one group")
        self.assertEqual(self.packed("-o p"), 0o600)
