"""The .cfp of every shared capture gives the capture's outputs and warnings."""
import os

from input_matrix import Matrix
from shared_captures import CAPTURES, Shared, symbols
from support import SANITIZED


class Stored(Shared, Matrix):
    # ThreadSanitizer needs threads to watch. It gets a sample, since the other suites read these captures too.
    jobs, stride = (2, 8) if SANITIZED else (1, 1)

    def test_every_capture(self):
        for place, path in enumerate(sorted([*CAPTURES.rglob("*.data"), *CAPTURES.rglob("*.data.xz")])[::self.stride]):
            # The fleet's days are alike, so the first stands for them.
            if path.parent.parent.name == "fleet" and path.parent.name != "2026-03-01" and not os.environ.get("WHOLE_MATRIX"):
                continue
            with self.subTest(str(path.relative_to(CAPTURES))):
                self.check_stored(path, symbols(path), place, cells=2)
