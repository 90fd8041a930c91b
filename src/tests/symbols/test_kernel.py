"""Names for the kernel and its modules."""
from capture_writer import TEXT, Capture, at
from synthetic_stacks import KALLSYMS, MODULE, Synthetic


class Kernel(Synthetic):
    def setUp(self):
        super().setUp()
        self.build_id = bytes(range(1, 21))

    def test_kaslr_with_a_cached_kallsyms_of_another_boot(self):
        self.write(f"cache/[kernel.kallsyms]/{self.build_id.hex()}/kallsyms", KALLSYMS)
        self.capture.kernel(self.build_id, TEXT + 0x2000000)
        self.capture.sample(at(0), [TEXT + 0x2000410])
        self.assertEqual(self.stacks("--buildid-dir", "cache", "--kernel"), {"app;main;schedule_[k]": 1})

    def test_no_other_kernel_names_it(self):
        own = int(open("/proc/kallsyms").readline().split()[0], 16) or TEXT
        self.write(f"cache/[kernel.kallsyms]/{'ee' * 20}/kallsyms", KALLSYMS)
        for build_id in self.build_id, b"":
            self.capture = Capture().event().process()
            self.capture.kernel(build_id, own)
            self.capture.sample(kernel=[own + 0x410])
            self.assertEqual(self.stacks(*(["-s", "cache"] if build_id else [])), {"app;[kernel.kallsyms]": 1})
            self.assertIn("--kallsyms", self.stderr)
            self.assertEqual(self.stderr.count("warning:"), 1)

    def test_a_kallsyms_without_an_id_must_start_where_the_kernel_did(self):
        self.capture.kernel(text=TEXT + 0x200000)
        self.capture.sample(kernel=[TEXT + 0x200410])
        self.assertEqual(self.stacks("--kallsyms", self.write("k", KALLSYMS)), {"app;[kernel.kallsyms]": 1})

    def test_modules_only_where_they_were(self):
        self.capture.kernel()
        self.capture.mmap(2**32 - 1, MODULE, 0x1000, "/lib/modules/6.1/my-fs.ko.xz", misc=1)
        self.capture.sample(kernel=[MODULE + 0x20])
        for address, name in (MODULE, "fs_read"), (MODULE - 0x1000, "[my_fs]"):
            self.write("kallsyms", KALLSYMS + f"{address:016x} t fs_read\t[my_fs]\n")
            self.assertEqual(self.stacks(), {f"app;{name}": 1})

    def test_a_corrupt_kallsyms_costs_only_its_names(self):
        self.write("kallsyms", KALLSYMS.replace("T interrupted", "\xff"))
        self.capture.kernel()
        self.capture.sample(at(0), [TEXT + 0x210])
        self.assertEqual(self.stacks(), {"app;main;[kernel.kallsyms]": 1})
        self.assertIn("line 3 is corrupt", self.stderr)
