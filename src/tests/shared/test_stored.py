"""The .cfp of every shared capture gives the capture's outputs and warnings."""
import os

from input_matrix import Matrix
from shared_captures import CAPTURES, Shared, symbols


class Stored(Shared, Matrix):
    # ThreadSanitizer needs threads to watch, and the further commands would read each capture in the same way.
    jobs, cells = (2, 0) if os.environ.get("SANITIZED") else (1, 2)

    def test_every_capture(self):
        for place, path in enumerate(sorted([*CAPTURES.rglob("*.data"), *CAPTURES.rglob("*.data.xz")])):
            # The fleet's days are alike, so the first stands for them.
            if path.parent.parent.name == "fleet" and path.parent.name != "2026-03-01" and not os.environ.get("WHOLE_MATRIX"):
                continue
            with self.subTest(str(path.relative_to(CAPTURES))):
                self.check_stored(path, symbols(path), place, self.cells)
