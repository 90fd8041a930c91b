"""What the command tests share. Run as a program, it runs one test file and prints TAP."""
import collections
import importlib
import json
import lzma
import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

TESTS = Path(__file__).resolve().parent
TESTDATA = TESTS.parent.parent / "testdata"
COLDFLAME = os.environ.get("COLDFLAME", str(TESTS.parent / "coldflame"))
# Set by scripts/test for the slow builds, in which a few long tests do less.
SANITIZED = bool(os.environ.get("SANITIZED"))
SHOP = ["-s", TESTDATA / "symbols"]


def parse_folded(text):
    stacks = collections.Counter()
    for line in text.splitlines():
        stack, weight = line.rsplit(" ", 1)
        stacks[stack] += float(weight) if "." in weight else int(weight)
    return stacks


def share(stacks, pattern):
    return sum(n for stack, n in stacks.items() if re.search(pattern, stack)) / sum(stacks.values())


def leaves(stacks):
    counts = collections.Counter()
    for stack, weight in stacks.items():
        counts[stack.rsplit(";", 1)[-1]] += weight
    return counts


def read(path):
    return (lzma.open if str(path).endswith(".xz") else open)(path, "rb").read()


def perf_stacks(text, event=""):
    """Collapses `perf script -F comm,pid,tid,time,period,event,ip,sym,dso`, independently of coldflame."""
    stacks = collections.Counter()
    header = r"^ *(\S.*?) +\d+/\d+ +[\d.]+: +(\d+) +(\S+):(.*(?:\n\t.*)*)"
    for comm, period, name, rest in re.findall(header, text, re.M):
        frames = [f"[{os.path.basename(module).strip('[]')}]" if symbol == "[unknown]" else symbol
                  for symbol, module in re.findall(r"[0-9a-f]+ (.*) \((.*)\)", rest)]
        if name.startswith(event):
            stacks[";".join([comm.replace(" ", "_"), *reversed(frames)])] += int(period)
    return stacks


class Case(unittest.TestCase):
    """Runs in an empty folder, which is also HOME and TMPDIR."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(folder.name)
        self.env = {**os.environ, "HOME": folder.name, "TMPDIR": folder.name, "DEBUGINFOD_URLS": ""}
        self.stderr = ""

    def write(self, name, content):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content.encode() if isinstance(content, str) else bytes(content))
        return name

    def shell(self, command):
        done = subprocess.run(command, shell=True, env=self.env, stdin=subprocess.DEVNULL, capture_output=True, executable="bash")
        self.assertEqual(done.returncode, 0, f"{command}\n{done.stderr.decode(errors='replace')}")
        return done.stdout.decode(errors="replace")

    def coldflame(self, *arguments, status=0, stdin=b""):
        done = subprocess.run([COLDFLAME, *map(str, arguments)], input=stdin, env=self.env,
                              capture_output=True, timeout=120)
        self.stderr, self.status = done.stderr.decode(), done.returncode
        self.assertIn(done.returncode, status if isinstance(status, tuple) else [status], self.stderr)
        self.assertNotRegex(self.stderr, "Sanitizer|runtime error")
        return done.stdout.decode()

    def fold(self, *arguments, **options):
        return parse_folded(self.coldflame("fold", *arguments, **options))

    def count(self, *arguments, **options):
        return self.fold("--weight", "samples", *arguments, **options)

    def json(self, *arguments, **options):
        return json.loads(self.coldflame(*arguments, "--json", **options))

    def status_of(self, module, *arguments):
        return next(m["status"] for m in self.json("info", *arguments)["modules"] if module in m["path"])

    def refuses(self, pattern, *arguments, status=1, **options):
        self.assertEqual(self.coldflame(*arguments, status=status, **options), "")
        self.assertEqual(len(self.stderr.splitlines()), 1, self.stderr)
        self.assertRegex(self.stderr, pattern)


def print_tap(path):
    sys.path.append(str(Path(path).resolve().parent))
    suite = unittest.defaultTestLoader.loadTestsFromModule(importlib.import_module(Path(path).stem))
    tests = [test for group in suite for test in group if re.search(os.environ.get("ONLY", ""), test.id())]
    print(f"1..{len(tests)}")
    for number, test in enumerate(tests, 1):
        result = unittest.TestResult()
        test.run(result)
        skip = f" # SKIP {result.skipped[0][1]}" if result.skipped else ""
        print(f"{'ok' if result.wasSuccessful() else 'not ok'} {number} {test.id()}{skip}", flush=True)
        for failed, trace in result.errors + result.failures:
            print("\n".join(f"# {line[:300]}" for line in [str(failed), *trace.splitlines()[:40]]))


if __name__ == "__main__":
    print_tap(sys.argv[1])
