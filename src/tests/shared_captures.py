"""Finds the captures in ../shared/captures, their symbols and the tables in their READMEs."""
import os
import subprocess
import sys
import tarfile
import tempfile
import unittest
from pathlib import Path

from support import Case, share

SHARED = Path(os.environ.get("SHARED", ""))
CAPTURES, SCENARIOS = SHARED / "captures", SHARED / "captures/scenarios"
UNPACKED = tempfile.TemporaryDirectory()


def symbols(path):
    """Everything that came with the capture, and nothing of this machine. Large archives are unpacked once."""
    options = ["--no-host-symbols"]
    for archive in path.parent / "symbols.tar.xz", path.parent.parent / "system-symbols.tar.xz":
        folder = Path(UNPACKED.name) / archive.parent.name
        if archive.exists() and not folder.exists():
            tarfile.open(archive).extractall(folder)
        options += ["-s", folder] * archive.exists()
    return options + ["-s", path.parent / "files"] * (path.parent / "files").exists()


def capture(name):
    path = next(path for suffix in (".data", ".data.xz") if (path := CAPTURES / (name + suffix)).exists())
    return [*symbols(path), path]


def table(folder):
    return [[cell.strip() for cell in line.strip("|").split("|")]
            for line in (folder / "README.md").read_text().splitlines() if line.startswith("| ")]


@unittest.skipUnless(os.environ.get("SHARED"), "needs ../shared")
class Shared(Case):
    def agrees(self, name, *options, flags=(), reference=".script.xz", least=99):
        text = self.coldflame("fold", *capture(name), *options)
        done = subprocess.run([sys.executable, SHARED / "tools/agree", CAPTURES / (name + reference), "-", *flags,
                               "--min", str(least)], input=text, text=True, capture_output=True)
        self.assertEqual(done.returncode, 0, f"{name}\n{done.stdout}{done.stderr}")

    def near(self, stacks, truths, delta=0.05):
        for pattern, truth in truths.items():
            self.assertAlmostEqual(share(stacks, pattern), truth, delta=delta, msg=pattern)
