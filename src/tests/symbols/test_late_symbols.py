"""A .cfp that was written without symbols, and is read with them."""
from itertools import zip_longest

import capture_writer as cw
from capture_writer import CODE, TEXT, Capture, at
from hardware_records import A, B, MAIN, PROGRAM, Records
from support import SHOP, TESTDATA, Case, perf_stacks, read
from synthetic_stacks import KALLSYMS, MODULE

FP = TESTDATA / "fp.data"


class Shop(Case):
    def setUp(self):
        super().setUp()
        self.coldflame("export", "--no-host-symbols", FP, "-o", "bare.cfp")
        self.coldflame("export", *SHOP, FP, "-o", "named.cfp")

    def test_every_command_answers_as_from_the_capture(self):
        self.coldflame("export", *SHOP, "bare.cfp", "-o", "later.cfp")
        for command in ["fold", "fold --by line", "fold --by address --tid", "fold --time 20%,60% --full-names",
                        "top --json", "export --format script", "annotate probe", "annotate sort_rows --json"]:
            with self.subTest(command):
                truth = self.coldflame(*command.split(), *SHOP, FP).replace(str(FP), "fp.data")
                late = self.coldflame(*command.split(), *SHOP, "bare.cfp").replace(str(FP), "fp.data")
                # Line by line, since a diff of two long texts takes minutes.
                for ours, theirs in zip_longest(late.replace("bare.cfp", "fp.data").splitlines(), truth.splitlines()):
                    self.assertEqual(ours, theirs)
        self.assertEqual(self.fold("--by", "line", "later.cfp"), self.fold("--by", "line", *SHOP, FP))
        self.assertEqual(self.status_of("shop", "later.cfp"), "verified")

    def test_the_names_are_perfs(self):
        self.assertEqual(self.fold("--no-inline", *SHOP, "bare.cfp"), perf_stacks(read(TESTDATA / "fp.script.xz").decode()))

    def test_nothing_is_searched_without_an_option(self):
        self.coldflame("cache", "add", TESTDATA / "symbols/shop")
        self.assertEqual(self.status_of("shop", FP), "verified")
        self.assertEqual(self.status_of("shop", "bare.cfp"), "missing")
        self.assertEqual(self.status_of("shop", "--buildid-dir", ".debug", "bare.cfp"), "verified")

    def test_another_build_gives_no_names(self):
        other = ["--no-host-symbols", "-s", f"shop={TESTDATA}/symbols/shop-nofp"]
        self.assertEqual(self.status_of("shop", *other, "bare.cfp"), "mismatch")
        self.assertEqual(self.fold(*other, "bare.cfp"), self.fold("bare.cfp"))
        self.assertEqual(self.fold(*other, "named.cfp"), self.fold("named.cfp"))

    def test_lesser_files_take_nothing_away_and_a_debug_file_adds(self):
        self.shell(f"mkdir all debug only; strip {TESTDATA}/symbols/shop -o all/shop;"
                   f"strip -g {TESTDATA}/symbols/shop -o debug/shop;"
                   f"objcopy --only-keep-debug {TESTDATA}/symbols/shop only/shop.debug")
        truth = self.fold("--by", "line", *SHOP, FP)
        for folder in "all", "debug":
            lesser = ["--no-host-symbols", "-s", folder]
            self.assertEqual(self.fold("--by", "line", *lesser, "named.cfp"), truth)
            self.assertEqual(self.status_of("shop", *lesser, "named.cfp"), "verified")
            self.coldflame("export", *lesser, FP, "-o", f"{folder}.cfp")
            self.assertNotEqual(self.fold("--by", "line", f"{folder}.cfp"), truth)
            self.assertEqual(self.fold("--by", "line", "--no-host-symbols", "-s", "only", f"{folder}.cfp"), truth)

    def test_cut_stacks_need_the_capture(self):
        self.coldflame("export", "--no-host-symbols", TESTDATA / "dwarf.data.xz", "-o", "dwarf.cfp")
        self.assertTrue(all("[truncated]" in stack for stack in self.fold(*SHOP, "dwarf.cfp")))
        self.assertIn("only the capture can give their callers", self.stderr)

    def test_annotate_has_lines_without_the_binary(self):
        truth = {}
        for row in self.json("annotate", "probe", *SHOP, FP)["instructions"]:
            truth[row["line"], row["inlined"]] = truth.get((row["line"], row["inlined"]), 0) + row["samples"]
        lines = self.json("annotate", "probe", "named.cfp")["lines"]
        self.assertEqual({(row["line"], row["inlined"]): row["samples"] for row in lines if row["samples"]},
                         {line: samples for line, samples in truth.items() if samples})
        self.assertRegex(self.coldflame("annotate", "probe", "named.cfp", "--source-dir", TESTDATA),
                         r"% +shop.c:\d+ \(inlined probe\)  WORK\(20\);")
        self.assertIn("give its binary to -s", self.stderr)

    def test_what_cannot_be_done(self):
        self.coldflame("export", "named.cfp", TESTDATA / "slow.data.xz", "-o", "two.cfp")
        self.refuses("two.cfp: holds several recordings", "annotate", "probe", "two.cfp")
        self.refuses("pack needs the capture", "pack", "named.cfp", "-o", "pack.tar.zst")
        self.refuses("stored profile", "cache", "add", "named.cfp")


class HandWritten(Records):
    def late(self, capture, *options):
        """The symbols lie in the current folder, where the export does not look."""
        self.coldflame("export", "--no-host-symbols", self.write("far/c.data", capture), "-o", "far/c.cfp")
        return self.fold("--no-host-symbols", "-s", ".", *options, "far/c.cfp")

    def test_a_jitdump_is_read_by_time(self):
        capture = Capture().event(flags=[cw.USE_CLOCKID]).process()
        for time in 50000, 60000, 95000:
            capture.sample([CODE + 4, CODE + 9], time=time)
        self.write("jit-7.dump", cw.jitdump((10, CODE, "old"), (90000, CODE, "new")))
        truth = {"app;old;old": 2, "app;new;new": 1}
        self.assertEqual(self.late(capture), truth)
        self.coldflame("export", "-s", ".", "far/c.cfp", "-o", "far/named.cfp")
        self.assertEqual(self.fold("-s", "perf-7.map", "far/named.cfp"), truth)

    def test_the_kernel_its_modules_and_interrupted_frames(self):
        self.write("kallsyms", KALLSYMS + f"{MODULE:016x} t fs_read\t[my_fs]\n")
        capture = Capture().event().process()
        capture.kernel()
        capture.mmap(2**32 - 1, MODULE, 0x1000, "/lib/modules/6.1/my-fs.ko.xz", misc=1)
        capture.sample(at(0), [MODULE + 0x20])
        capture.sample(at(0), [TEXT + 0x310, TEXT + 0x200])
        self.assertEqual(self.late(capture), {"app;main;fs_read": 1, "app;main;interrupted;asm_sysvec_timer": 1})

    def test_a_module_whose_kernel_has_no_samples(self):
        self.write("kallsyms", KALLSYMS + f"{MODULE:016x} t fs_read\t[my_fs]\n")
        capture = Capture().event().process()
        capture.kernel()
        capture.mmap(2**32 - 1, MODULE, 0x1000, "/lib/modules/6.1/my-fs.ko.xz", misc=1)
        capture.sample(kernel=[MODULE + 0x20])
        self.assertEqual(self.late(capture), {"app;fs_read": 1})

    def test_return_addresses_refute_a_file(self):
        capture = self.with_program([("f", b"\x90" * 64)])
        for address in range(0x1008, 0x1030, 8):
            capture.sample([A, PROGRAM + address])
        self.assertEqual(self.late(capture), {"app;[program];a": 5})
        self.assertEqual(self.status_of("program", "-s", "bin", "far/c.cfp"), "mismatch")

    def test_an_unverified_file_must_agree_with_what_is_stored(self):
        capture = self.with_program([("f", bytes(32)), ("g", bytes(32))])
        capture.sample([PROGRAM + 0x1028])
        self.coldflame("export", "-s", "bin", self.write("c.data", capture), "-o", "c.cfp")
        self.write("other/program", cw.elf(("h", bytes(64))))
        self.assertEqual(self.fold("-s", "other", "c.cfp"), {"app;g": 1})
        self.assertIn("disagrees with the names that are stored", self.stderr)

    def test_a_precise_event_gets_a_warning(self):
        capture = Capture().event(flags=[15]).process()
        capture.sample([B + 9, A, MAIN], exact=B + 4)
        self.assertEqual(self.late(capture), {"app;main;a;b": 1})
        self.assertIn("skid", self.stderr)
