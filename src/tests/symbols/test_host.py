"""Which of this machine's files may give names."""
import os
import platform
import struct
import time

import capture_writer as cw
from built_programs import BuiltPrograms
from capture_writer import Capture


class ThisMachine(BuiltPrograms):
    def record(self, program="app"):
        """A capture made here and now, which knows the program by its inode alone."""
        self.build(program)
        status, capture = os.stat(program), Capture().event().process()
        capture.features.update({3: capture.string(platform.node()), 4: capture.string(platform.release())})
        capture.sideband(10, struct.pack("<IIQQQIIQQII", 7, 7, 0x401000, 0x1000, 0x1000, os.major(status.st_dev),
                                         os.minor(status.st_dev), status.st_ino, 0, 5, 2)
                         + cw.padded(os.path.abspath(program)), 7)
        capture.sample([self.symbols(program)["work"]])
        self.write("c.data", capture)
        self.assertEqual(self.fold("c.data"), {"app;work;inner": 1})
        # File times advance only with the kernel's tick.
        time.sleep(0.03)

    def test_a_link_or_chmod_takes_no_names(self):
        for change in "chmod 700 app", "chown $(id -u) app", "ln app link":
            self.record()
            self.shell(change)
            self.assertEqual(self.fold("c.data"), {"app;work;inner": 1}, change)

    def test_a_file_rewritten_in_place_gives_none(self):
        for change in "cat other >app", "cat other >app; ln app link", "touch -d 2001-01-01 other; cp -p other app":
            self.record()
            self.shell(f"objcopy --redefine-sym work=wrong app other; {change}")
            if "cp -p" not in change or int(self.shell("stat -c %W app")):
                self.assertEqual(self.fold("c.data"), {"app;[app]": 1}, change)

    def test_an_injected_file_without_program_headers(self):
        self.write("j.s", '.type "La/B;c(I)J",@function; "La/B;c(I)J": .fill 16,1,0x90; .size "La/B;c(I)J",16')
        self.shell("gcc -nostdlib -shared j.s -o jitted-7-1.so")
        with open("jitted-7-1.so", "r+b") as file:
            for offset, size in (32, 8), (56, 2):  # e_phoff, e_phnum
                file.seek(offset)
                file.write(bytes(size))
        self.assertEqual(self.fold(self.capture("/tmp/jitted-7-1.so", [0x401004], 16), "-s", "."), {"app;a.B::c": 1})
