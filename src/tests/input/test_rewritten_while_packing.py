"""An input that is rewritten while pack reads it."""
import os
import subprocess

from capture_writer import Capture, at
from support import COLDFLAME, TESTDATA, Case


class Rewriting(Case):
    def pack_while(self, change, source="in"):
        """The pack is larger than a pipe holds, so coldflame waits in the middle of reading."""
        with subprocess.Popen([COLDFLAME, "pack", source], env=self.env, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                              bufsize=0) as run:
            run.stdout.read(1)
            self.shell(change)
            errors = run.communicate()[1].decode()
        self.assertEqual(run.returncode, int("changed while" in errors), errors)
        return run.returncode

    def test_only_other_bytes_count(self):
        large = Capture().event()
        large.process()
        large.sample(at(0))
        for _ in range(8):
            large.add(200, os.urandom(60000))
        poke = "printf x | dd bs=1 seek=100000 conv=notrunc of="
        for change, status in [(poke + "in", 1), ("mv in moved; " + poke + "moved", 1),
                               ("printf xx | dd bs=1 seek=300 conv=notrunc of=in; echo >>in", 1),
                               ("chmod 600 in; ln in link; mv in moved; echo >in", 0), ("echo >>in", 0)]:
            os.utime(self.write("in", large), (1, 1))
            self.assertEqual(self.pack_while(change), status, change)
        self.write("folder/data", large)
        os.utime(self.write("folder/data.0", (TESTDATA / "threads.data/data.1").read_bytes()), (1, 1))
        self.assertEqual(self.pack_while("printf x | dd bs=1 seek=8000 conv=notrunc of=folder/data.0", "folder"), 1)
