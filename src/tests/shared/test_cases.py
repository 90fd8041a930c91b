"""The scripts in ../shared/cases, each of which shows one fault that coldflame once had."""
import fnmatch
import os
import subprocess
import sys
import unittest
from pathlib import Path

from support import COLDFLAME, SANITIZED, TESTS

# Faults that are still there. They are not run, and count as skipped.
KNOWN_TO_FAIL = []
CASES = Path(os.environ["SHARED"]).resolve() / "cases" if os.environ.get("SHARED") else None
LACKS_A_TOOL = 77


class SharedCase(unittest.TestCase):
    def __init__(self, name):
        super().__init__()
        self.name = name

    def id(self):
        return f"cases/{self.name}"

    def runTest(self):
        if self.name == "*":
            self.skipTest("needs ../shared")
        if any(fnmatch.fnmatch(self.name, pattern) for pattern in KNOWN_TO_FAIL):
            self.skipTest("known to fail")
        if SANITIZED and "ulimit -d" in (CASES / self.name).read_text():
            self.skipTest("a sanitizer cannot start within this case's limit on memory")
        env = {**os.environ, "COLDFLAME": COLDFLAME, "CASES_LIB": str(CASES / "lib.sh"), "PYTHON": sys.executable}
        done = subprocess.run(["bash", CASES / self.name], cwd=TESTS.parent.parent, env=env, timeout=300, text=True,
                              errors="replace", stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        if done.returncode == LACKS_A_TOOL:
            self.skipTest(done.stdout.strip().rpartition("\n")[2])
        self.assertEqual(done.returncode, 0, done.stdout[-2000:])


def load_tests(*_):
    """unittest calls this for the module's tests."""
    paths = sorted(CASES.glob("*/*")) if CASES else []
    names = [str(path.relative_to(CASES)) for path in paths if "." not in path.name]
    return unittest.TestSuite([unittest.TestSuite(map(SharedCase, names or ["*"]))])
