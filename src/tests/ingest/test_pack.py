"""A pack stands alone, in every released version."""
import gzip

import capture_writer as cw
from capture_writer import TEXT, Capture, at
from support import SHOP, TESTDATA, perf_stacks, read
from synthetic_stacks import KALLSYMS, FilesCase


class Pack(FilesCase):
    def test_pack_stands_alone(self):
        for capture in "fp.data", "zstd.data.xz", TESTDATA / "threads.data", TESTDATA / "dwarf.data.xz":
            self.shell("rm -f p.tar.zst")
            self.coldflame("pack", capture, *SHOP, "-o", "p.tar.zst")
            self.assertEqual(self.coldflame("fold", "p.tar.zst"), self.coldflame("fold", capture, *SHOP))
        self.assertNotIn("shop/shop/", self.shell("tar tf p.tar.zst"))

    def test_pack_takes_kernel_and_jit_names_and_the_record_of_damage(self):
        capture = Capture().event().process()
        capture.kernel()
        for _ in range(2):
            capture.sample(at(0), [TEXT + 0x410])
        self.write("in/kallsyms", KALLSYMS)
        self.write("in/perf-7.map", cw.perf_map("main"))
        self.write("in/c.data", gzip.compress(bytes(capture))[:-4])
        self.coldflame("pack", "in/c.data", "-o", "p.tar.zst")
        self.shell("rm -r in")
        self.assertEqual(self.fold("p.tar.zst"), {"app;main;schedule": 2})
        self.assertIn("the compressed file is cut short", self.stderr)

    def test_packs_of_every_released_version(self):
        stacks = self.fold("--perf-compat", TESTDATA / "formats/pack-1.tar.zst")
        self.assertEqual(stacks, perf_stacks(read(TESTDATA / "formats/pack-1.script.xz").decode()))
        self.shell("""echo '{"version": 2}' >coldflame-pack.json; tar cf new.tar coldflame-pack.json fp.data""")
        self.refuses("pack of version 2", "fold", "new.tar")
