"""Runs batches into the folder out, and reads what they leave there."""
import json
import os
import subprocess

import capture_writer as cw
from support import COLDFLAME, Case, parse_folded, read

NAMES = [f"host{i}" for i in range(12)]


def small_capture():
    capture = cw.Capture().event().process()
    capture.sample(cw.at(0))
    return bytes(capture)


class BatchCase(Case):
    def batch(self, *arguments, **more):
        self.coldflame("batch", "--out-dir=out", *arguments, **more)

    def manifest(self, name="manifest.json"):
        return json.loads(read(f"out/{name}"))

    def statuses(self, name="manifest.json"):
        return {entry["path"]: entry["status"] for entry in self.manifest(name)["inputs"]}

    def add_stacks(self, names=NAMES):
        return [self.write(name, f"app;{os.path.basename(name)} 1\n") for name in names]

    def merged(self, **more):
        self.batch("--join", "--merge=sum.folded", **more)
        return parse_folded(read("sum.folded").decode())

    def shards(self, names, *options, count=2):
        for shard in range(1, count + 1):
            self.batch(*names, "--format=pprof", f"--shard={shard}/{count}", *options)
        return [list(self.statuses(f"manifest-{shard}-of-{count}.json")) for shard in range(1, count + 1)]

    def start_until_stuck(self, *arguments):
        os.mkfifo("stuck")
        run = subprocess.Popen([COLDFLAME, "batch", "--out-dir=out", "-j1", "-q", *arguments], env=self.env)
        self.addCleanup(run.wait)
        self.addCleanup(run.kill)
        self.writer = open("stuck", "w")
        self.addCleanup(self.writer.close)
        return run
