"""The streams of a capture that is a directory, as a folder and in archives."""
import gzip
import os
import shutil

from support import SHOP, TESTDATA, Case
from wrappings import tar


class Streams(Case):
    def setUp(self):
        super().setUp()
        self.files = {path.name: path.read_bytes() for path in sorted((TESTDATA / "threads.data").iterdir())}

    def forms(self, files):
        shutil.rmtree("folder", ignore_errors=True)
        for name, content in files.items():
            self.write(f"folder/{name}", content)
        return "folder", self.write("in.tar", tar({f"x/{name}": content for name, content in files.items()}))

    def test_a_missing_stream_is_damage(self):
        for files, missing in ({**self.files, "data.3": b""}, "data.2"), ({k: v for k, v in self.files.items() if k != "data.0"},
                                                                          "data.0"):
            for form in self.forms(files):
                self.coldflame("fold", "--strict=100", form, status=3)
                self.assertIn(f"{missing} is missing", self.stderr)

    def test_a_tar_that_stops_between_members(self):
        whole = tar({**self.files, "data.2": b""})
        self.coldflame("fold", "--strict=100", self.write("in.tar", whole[:whole.index(b"data.2\0")]), status=3)

    def test_a_compressed_copy_is_not_counted_again(self):
        expected = self.count(TESTDATA / "threads.data", *SHOP)
        for form in self.forms({**self.files, "data.1.gz": gzip.compress(self.files["data.1"])}):
            self.assertEqual(self.count("--strict=100", form, *SHOP), expected)

    def test_a_fifo_is_not_waited_for(self):
        for name in "data", "data.1":
            self.forms({k: v for k, v in self.files.items() if k != name})
            os.mkfifo(f"folder/{name}")
            self.refuses(f"{name}: not a regular file", "fold", "folder")
