"""The .cfp of each capture in testdata/ gives the capture's outputs and warnings."""
from pathlib import Path

from input_matrix import Matrix
from support import SHOP, TESTDATA, read


class Stored(Matrix):
    def test_every_capture(self):
        for place, path in enumerate(sorted([*TESTDATA.glob("*.data"), *TESTDATA.glob("*.data.xz")])):
            with self.subTest(path.name):
                if path.suffix == ".xz":
                    path = Path(self.write(path.stem, read(path)))
                self.check_stored(path, SHOP, place, cells=5)

    def test_a_capture_that_was_cut(self):
        whole = read(TESTDATA / "fp.data")
        self.check_stored(Path(self.write("cut.data", whole[:len(whole) // 2])), SHOP, 0, cells=5)
        self.assertEqual(self.json("info", "cfp")["state"], "recovered")

    def test_waits(self):
        self.convert(self.write("wait.data", read(TESTDATA / "wait.data.xz")), SHOP, kinds=["cfp"])
        self.check(["fold", "svg", "timeline"], ["--off-cpu", "--wall", "--off-cpu --time 20%,60%"])
