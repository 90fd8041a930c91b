"""Processes as of each sample, the sources of stacks, and the files that name them."""
import gzip
import os
import re
import struct

import capture_writer as cw
from capture_writer import CODE, TEXT, Capture, at
from support import SHOP, TESTDATA, Case, leaves, perf_stacks, read, share

KALLSYMS = "".join(f"{TEXT + 0x100 * i:016x} T {name}\n" for i, name in enumerate(
    ["_text", "ends_in_call", "interrupted", "asm_sysvec_timer", "schedule"]))
MODULE = 0xffffffffc0001000


class Synthetic(Case):
    def setUp(self):
        super().setUp()
        self.write("perf-7.map", cw.perf_map("main", "a", "b", "c"))
        self.capture = Capture().event().process()

    def stacks(self, *options):
        return self.fold(self.write("c.data", self.capture), *options)


class Processes(Synthetic):
    def test_fork_exec_and_a_reused_pid(self):
        capture = self.capture
        capture.fork(7, 8)
        capture.sample(at(1), pid=8)
        capture.comm(8, "other", is_exec=True)
        capture.mmap(8, CODE, 0x1000, "/bin/other")
        capture.sample(at(1), pid=8, period=2)
        capture.sample(at(1), period=4)
        capture.fork(7, 8, kind=4)
        capture.fork(7, 8)
        capture.sample(at(2), pid=8, period=8)
        self.assertEqual(self.stacks("--pid"), {"app-8;a": 1, "other-8;[other]": 2, "app-7;a": 4, "app-8;b": 8})

    def test_threads_share_mappings_and_keep_any_name(self):
        for tid, name in enumerate([b"x 12 34", b"a;b", b"", b"#c", b"\xe6\x97\x1b[0m", b"[io 7]"], 10):
            self.capture.fork(7, 7, tid)
            self.capture.comm(7, name, tid)
            self.capture.sample(at(1), tid=tid)
        self.assertEqual(set(self.stacks()), {"x_12_34;a", "a:b;a", "[unnamed];a", "#c;a", r"\xe6\x97\x1b[0m;a",
                                              "[io_7];a"})
        self.assertEqual(self.stacks("--root", "process"), {"app;a": 6})

    def test_a_pool_of_threads_is_grouped_as_asked(self):
        for number in range(8):
            self.capture.fork(7, 7, 10 + number)
            self.capture.comm(7, f"work-{number}", 10 + number)
            self.capture.sample(at(1), tid=10 + number)
        self.assertEqual(self.stacks(), {f"work-{number};a": 1 for number in range(8)})
        for options, stack in (["--root=process"], "app;a"), (["--root=none"], "a"), (["--rename", r"-\d+$="], "work;a"):
            self.assertEqual(self.stacks(*options), {stack: 8})

    def test_nameless_frames_keep_their_libraries_apart(self):
        self.capture.mmap(7, 0x200000, 0x1000, "/lib/liba.so", offset=0x3000)
        self.capture.mmap(7, 0x300000, 0x1000, "/lib/libb.so")
        for period, address in enumerate([0x200010, 0x200020, 0x300010, 0x400010, 0x500010], 1):
            self.capture.sample([address, *at(0)], period=period)
        self.assertEqual(self.stacks(), {"app;main;[liba.so]": 3, "app;main;[libb.so]": 3, "app;main;[unknown]": 9})
        self.assertEqual(list(leaves(self.stacks("--addrs"))), ["[liba.so <3010>]", "[liba.so <3020>]", "[libb.so <10>]",
                                                                "[unknown <400010>]", "[unknown <500010>]"])

    def test_a_mapping_cuts_only_what_it_covers(self):
        self.capture.mmap(7, CODE + 0x100, 0x100, "/lib/new.so")
        self.capture.sample(at(2, 1, 0))
        self.assertEqual(self.stacks(), {"app;main;[new.so];b": 1})

    def test_text_on_huge_pages_keeps_its_file(self):
        self.capture.mmap(7, 0x200000, 0x200000, "//anon")
        self.capture.mmap(7, 0x400000, 0x1000, "/bin/big", offset=0x200000)
        self.capture.sample([0x200010])
        self.assertEqual(self.stacks("--addrs"), {"app;[big <10>]": 1})
        self.assertEqual(self.stacks("--perf-compat"), {"app;[perf-7.map]": 1})

    def test_bpf_programs_by_time(self):
        for name, flags in ("bpf_old", 0), ("bpf_old", 1), ("bpf_new", 0):
            self.capture.sideband(17, self.capture.pack("QIHH", MODULE, 64, 1, flags) + cw.padded(name))
            self.capture.sample(kernel=[MODULE + 8])
        self.assertEqual(self.stacks(), {"app;bpf_old": 1, "app;[unknown]": 1, "app;bpf_new": 1})


class Walks(Synthetic):
    def test_a_call_that_ends_its_function(self):
        self.capture.sample([*at(3), CODE + 0x200])
        self.assertEqual(self.stacks(), {"app;a;c": 1})
        self.assertEqual(self.stacks("--perf-compat"), {"app;b;c": 1})

    def test_an_interrupt_at_a_functions_first_instruction(self):
        self.write("kallsyms", KALLSYMS)
        self.capture.kernel()
        self.capture.sample(kernel=[TEXT + 0x310, TEXT + 0x200])
        self.capture.sample(kernel=[TEXT + 0x410, TEXT + 0x300], period=2)
        self.assertEqual(self.stacks(), {"app;interrupted;asm_sysvec_timer": 1, "app;interrupted;schedule": 2})

    def test_the_depth_limit(self):
        self.capture.sample(at(*[1] * 127))
        self.capture.sample(at(*[1] * 126, 0))
        self.assertEqual(set(self.stacks()), {"app;[truncated]" + ";a" * 127, "app;main" + ";a" * 126})
        self.assertIn("perf_event_max_stack", self.stderr)
        self.capture.sample(at(*[1] * 300, 0))
        self.assertEqual(set(self.stacks()), {"app" + ";a" * 127, "app;main" + ";a" * 126, "app;main" + ";a" * 300})

    def test_lbr(self):
        self.capture = capture = Capture().event(fields=cw.USUAL | cw.BRANCHES, branches=1 << 11).process()
        entries = [at(2)[0], CODE + 0x300, 0, at(0)[0], CODE + 0x200, 0]
        capture.sample([*at(3), 0xbad], tail=capture.words([2, *entries]))
        self.assertEqual(self.stacks(), {"app;main;b;c": 1})

    def test_deferred_chains(self):
        self.capture = capture = Capture().event(flags=[cw.DEFER]).process()
        self.write("kallsyms", KALLSYMS)
        capture.kernel()
        for cookie in 1, 2, 2:
            capture.sample(chain=[cw.KERNEL, TEXT + 0x410, cw.DEFERRED, cookie])
        capture.sideband(22, capture.words([2, 3, cw.USER, *at(1, 0)]), pid=7)
        self.assertEqual(self.stacks(), {"app;[truncated];schedule": 1, "app;main;a;schedule": 2})

    def test_generated_code_is_unwound_by_guess(self):
        for arch, mask, sp, fp, pc, abi in ("x86_64", 0xff0fff, 7, 6, 8, 2), ("aarch64", 2**33 - 1, 31, 29, 32, 2):
            capture = Capture(arch=arch).event(fields=cw.USUAL | cw.REGS | cw.STACK, registers=mask, stack=48)
            registers = [0] * bin(mask).count("1")
            registers[sp], registers[fp], registers[pc] = 0x7000, 0x7010, at(2)[0]
            signature = 0x2a << 48 if arch == "aarch64" else 0
            stack = [0, 0, 0x7020, at(1)[0] | signature, 0, at(0)[0]]
            capture.process().sample(tail=capture.words([abi, *registers, 48, *stack, 48]))
            self.capture = capture
            self.assertEqual(self.stacks(), {"app;main;a;b": 1})
            self.assertEqual(self.json("info", "c.data")["guessed"], 1)

    def test_generated_code_without_a_frame_pointer_cuts_the_stack(self):
        self.capture = capture = Capture().event(fields=cw.USUAL | cw.REGS | cw.STACK, registers=0b111 << 6, stack=16).process()
        capture.sample(tail=capture.words([2, 5, 0x7000, *at(2), 16, *at(1, 0), 16]))
        self.assertEqual(self.stacks(), {"app;[truncated];b": 1})
        self.assertIn("neither unwind rules nor frame pointers", self.stderr)

    def test_a_small_copy_marks_exactly_the_stacks_that_perf_loses(self):
        ours = self.fold("--no-inline", *SHOP, TESTDATA / "short-dwarf.data.xz")
        theirs = perf_stacks(read(TESTDATA / "short-dwarf.script.xz").decode())
        self.assertIn("dwarf,256", self.stderr)
        self.assertAlmostEqual(share(ours, "truncated"), 1 - share(theirs, ";(_start|thread_start);"))
        percent = 100 * share(ours, "truncated")
        self.assertIn(f"{percent:.1f}% of stacks are cut", self.stderr)
        self.assertIn(f"Health: {percent:.1f}% cut", self.coldflame("svg", *SHOP, TESTDATA / "short-dwarf.data.xz"))
        for option, status in ("--strict", 3), (f"--strict={percent - 1}", 3), (f"--strict={percent + 1}", 0):
            self.coldflame("svg", *SHOP, TESTDATA / "short-dwarf.data.xz", option, status=status)

    def test_warnings_about_stacks(self):
        for name, warning in ("nofp", "rebuild shop-nofp"), ("flat", "flat profile"), ("dwarf", "^$"), ("zstd", "^$"):
            self.fold(*SHOP, TESTDATA / f"{name}.data.xz")
            self.assertRegex(self.stderr, warning)
        self.assertEqual(share(self.fold(TESTDATA / "dwarf.data.xz"), "truncated"), 1)
        self.assertRegex(self.stderr, r"missing binary \(shop-nofp\)")

    def test_inlined_frames_and_lines(self):
        source = (TESTDATA / "shop.c").read_text().splitlines()
        line = next(number for number, text in enumerate(source, 1) if text.strip() == "probe();")
        stacks = self.fold("--all", "--by", "line", *SHOP, TESTDATA / "fp.data")
        self.assertAlmostEqual(share(stacks, rf"scan_index shop.c:{line};probe shop.c:\d+_\[i\]$"), 20 / 80, delta=0.04)
        self.assertEqual(share(self.fold("--no-inline", *SHOP, TESTDATA / "fp.data"), "probe"), 0)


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


class GeneratedCode(Synthetic):
    def test_the_later_line_wins(self):
        self.write("perf-7.map", f"{CODE:x} 100 old\r\n0x{CODE:x} 0x20 Lcom/acme/Cart;::total\r\n")
        self.capture.sample([CODE + 0x10, CODE + 0x80])
        self.assertEqual(self.stacks("--jit"), {"app;old_[j];com.acme.Cart::total_[j]": 1})

    def test_memfd_and_a_containers_pid(self):
        self.capture.mmap(4242, CODE, 0x1000, "/memfd:doublemapper (deleted)", offset=0x5000)
        self.capture.sample(at(1), pid=4242)
        self.assertEqual(self.stacks("-s", "perf-4242.map=perf-7.map"), {":4242;a": 1})
        self.shell("mkdir maps; mv perf-7.map maps/perf-4242.map")
        self.assertEqual(self.stacks(), {":4242;[memfd:doublemapper]": 1})
        self.assertEqual(self.stacks("-s", "maps"), {":4242;a": 1})

    def test_pythons_names_stay_whole(self):
        names = ["py::<module>:/srv/a (1).py", "py::Outer.run:/srv/a (1).py", "py::f.<locals>.<genexpr>:<frozen os>"]
        self.write("perf-7.map", cw.perf_map(*names))
        self.capture.sample(at(2, 1, 0))
        self.assertEqual(self.stacks(), {";".join(["app", *names]): 1})

    def test_a_long_rust_name(self):
        # In the v0 scheme each N is one more level of the path, and I...E gives it the arguments u32 and u8.
        self.write("perf-7.map", cw.perf_map("_RINv" + "Nt" * 99 + "C4demo" + ("60" + "m" * 60) * 99 + "3runmhE"))
        self.capture.sample(at(0))
        self.assertEqual(self.stacks(), {"app;demo::" + ("m" * 60 + "::") * 99 + "run::<u32, u8>": 1})

    def test_a_jitdump_that_is_announced_after_its_code_was_mapped(self):
        # That is the order of Python's -X perf_jit.
        self.capture.mmap(7, 0x900000, 0x1000, "/run/app/jit-1.dump")
        self.capture.sample([CODE])
        self.write("root/run/app/jit-1.dump", cw.jitdump((1, CODE, "py::f:a.py")))
        self.assertEqual(self.stacks("--symfs", "root"), {"app;py::f:a.py": 1})

    def test_a_jitdump_that_counts_cycles(self):
        self.capture = capture = Capture().event().process()
        # time = 1000 + cycles * 512 / 2**10
        capture.add(79, capture.words([10, 512, 1000]), 0)
        for time in 50000, 52000:
            capture.sample([CODE], time=time, period=time)
        self.write("jit-7.dump", cw.jitdump((10, CODE, "first"), (100000, CODE, "second"), flags=1))
        self.assertEqual(self.stacks(), {"app;first": 50000, "app;second": 52000})

    def test_jitdump_by_time_in_either_byte_order(self):
        self.capture = Capture().event(flags=[cw.USE_CLOCKID]).process()
        for time, address in (20000, CODE), (40000, CODE), (60000, CODE + 0x800), (45000, CODE + 0x800):
            self.capture.sample([address + 4], time=time, period=time)
        for order in "<>":
            def record(kind, time, layout, *values):
                body = struct.pack(order + "8x" + layout, *values)
                return struct.pack(order + "IIQ", kind, 16 + len(body), time) + body

            self.write("jit-7.dump", struct.pack(order + "III28x", 0x4A695444, 1, 40)
                       + record(0, 10000, "QQQQ6s", CODE, CODE, 64, 1, b"first")
                       + record(0, 30000, "QQQQ7s", CODE, CODE, 64, 2, b"second")
                       + record(1, 50000, "QQQQQ", 0, CODE, CODE + 0x800, 64, 2) + b"cut")
            self.assertEqual(self.stacks(), {"app;first": 20000, "app;second": 100000, "app;[perf-7.map]": 45000})
            self.assertIn("cut short or corrupt", self.stderr)


class Files(Case):
    """shop's captures, with its binary kept in different ways."""

    def setUp(self):
        super().setUp()
        self.shell(f"cp {TESTDATA}/symbols/* {TESTDATA}/fp.data {TESTDATA}/zstd.data.xz .")
        self.truth = perf_stacks(read(TESTDATA / "fp.script.xz").decode())

    def resolves(self, *options):
        self.assertEqual(self.fold("--perf-compat", "fp.data", *options), self.truth)

    def test_what_people_have(self):
        self.shell("""mkdir -p any root/usr/bin deb/DEBIAN && cp shop any/renamed && xz <shop >packed.xz
            cp shop root/usr/bin && tar czf layer.tgz -C root . && tar cf image.tar layer.tgz
            objcopy --only-keep-debug shop lone.debug && cp lone.debug deb
            printf 'Package: s\\nVersion: 1\\nArchitecture: all\\nMaintainer: m\\nDescription: d\\n' >deb/DEBIAN/control
            dpkg-deb -b deb s.deb""")
        for path in "any", "packed.xz", "layer.tgz", "image.tar", "lone.debug", "s.deb":
            with self.subTest(path):
                self.resolves("-s", path)

    def test_cache_with_and_without_links_and_as_an_archive_beside(self):
        self.coldflame("cache", "add", "shop")
        self.assertEqual([entry["kind"] for entry in self.json("cache", "list")["entries"]], ["elf"])
        self.resolves()
        self.assertEqual(self.status_of("shop", "fp.data", "--no-host-symbols"), "missing")
        self.assertEqual(self.status_of("shop", "zstd.data.xz"), "missing")
        self.shell("tar cjf fp.data.tar.bz2 -C .debug . && mv .debug copy && rm -r copy/.build-id")
        self.resolves("--no-host-symbols")
        self.shell("rm fp.data.tar.bz2")
        self.resolves("--buildid-dir", "copy")

    def test_another_build_is_never_used(self):
        self.shell("mkdir -p root/tmp/coldflame-shop && cp shop-nofp root/tmp/coldflame-shop/shop")
        for options in ["--symfs", "root"], ["-s", "root"], ["-s", "shop=shop-nofp"]:
            self.assertEqual(share(self.fold("fp.data", *options), "serve"), 0)
            self.assertEqual(self.status_of("shop", "fp.data", *options), "mismatch")
        self.coldflame("fold", "fp.data", "--strict", "-v", "-s", "root", status=3)
        self.assertIn("root/tmp/coldflame-shop/shop: another build", self.stderr)
        self.shell("mkdir -p other/tmp/coldflame-shop && cp shop other/tmp/coldflame-shop")
        for options in ["-s", "root", "-s", "other"], ["--symfs", "root", "-s", "other"], ["-s", "root", "--symfs", "other"]:
            self.resolves(*options)

    def test_a_deleted_binary_from_the_cache_alone(self):
        build_id = bytes.fromhex(re.search(r"Build ID: (\w+)", self.shell("readelf -n shop"))[1])
        address = int(re.search(r"(\w+) t sort_rows", self.shell("nm shop"))[1], 16)
        self.coldflame("cache", "add", "--buildid-dir", "cache", "shop")
        self.shell("rm shop")
        for recorded_id in build_id, b"":
            capture = Capture().event().process()
            capture.mmap(7, 0x401000, 0x1000, f"{os.getcwd()}/shop (deleted)", 0x1000, recorded_id)
            capture.sample([address])
            self.assertEqual(self.fold(self.write("c.data", capture), "--buildid-dir", "cache"), {"app;sort_rows": 1})

    def test_a_hard_link_in_an_archive_is_a_name_too(self):
        self.shell("mkdir d; mv shop d/a; ln d/a d/shop; tar cf links.tar d/a d/shop")
        self.assertEqual(self.status_of("shop", "zstd.data.xz", "-s", "links.tar"), "unverified")

    def test_cache_add_searches_folders_and_keeps_the_better_file(self):
        self.shell("mkdir -p build/deep; cp shop build/deep; echo notes >build/README; strip shop -o stripped")
        for path in "stripped", "build", "stripped":
            self.coldflame("cache", "add", "--buildid-dir", "cache", path)
        self.resolves("--buildid-dir", "cache")
        self.assertEqual(len(self.json("cache", "list", "cache")["entries"]), 1)
        self.refuses("build/README", "cache", "add", "build/README")
        self.refuses("nowhere: No such file", "cache", "list", "nowhere")
        self.refuses("usage", "cache", "add", status=2)

    def test_each_side_of_a_diff_may_have_its_own_symbols(self):
        self.shell("objcopy --redefine-sym sort_rows=order_rows shop renamed")
        result = self.json("diff", "fp.data", "fp.data", "--before-symbols", "shop", "--after-symbols", "renamed")
        self.assertEqual([(entry["name"], entry["change"]) for entry in result["regressions"] + result["improvements"]],
                         [("order_rows", None), ("sort_rows", -1)])

    def test_without_an_id_calls_refute_a_rebuild(self):
        self.assertEqual(self.status_of("shop", "zstd.data.xz", "-s", "shop"), "unverified")
        self.assertEqual(self.status_of("shop", "zstd.data.xz", "-s", "shop=shop-nofp"), "mismatch")
        self.assertIn("do not follow a call", self.stderr)

    def test_candidates_that_fit_and_disagree_are_all_refused(self):
        self.shell("mkdir a b && cp shop a && objcopy --redefine-sym serve=other -R .note.gnu.build-id shop b/shop")
        self.assertEqual(share(self.fold("zstd.data.xz", "-s", "a", "-s", "b"), "main"), 0)
        self.assertRegex(self.stderr, "several files fit and disagree.*a/shop")

    def test_debug_link_and_mini_debug_info(self):
        self.shell("""mkdir linked && objcopy --only-keep-debug shop d && xz -k d
            objcopy -S --add-section .gnu_debugdata=d.xz shop mini && strip shop -o stripped
            objcopy -R .note.gnu.build-id shop plain && objcopy --only-keep-debug plain linked/x.dbg
            objcopy -S --add-gnu-debuglink=linked/x.dbg plain linked/bin""")
        self.resolves("-s", "mini")
        self.assertEqual(self.status_of("shop", "fp.data", "-s", "stripped"), "stripped")
        self.assertGreater(share(self.fold("zstd.data.xz", "-s", "shop=linked/bin"), "probe"), 0.1)

    def test_bad_debug_information_costs_no_frame(self):
        self.write("noise", b"\x55" * 900)
        self.shell("objcopy --update-section .debug_info=noise shop bad")
        self.assertEqual(self.fold("fp.data", "-s", "bad"), self.fold("fp.data", "-s", "shop", "--no-inline"))
        self.fold("fp.data", "-s", "bad")
        self.assertIn("bad debug information", self.stderr)

    def test_corrupt_files_cost_only_their_names(self):
        self.shell("head -c 5000 shop >cut; tar cz shop-nofp | head -c 900 >cut.tgz")
        self.resolves("-s", "cut", "-s", "cut.tgz", "-s", "shop")
        self.assertRegex(self.stderr, "cut: cannot be used(.|\n)*cut.tgz: damaged archive")

    def test_no_member_is_written_anywhere(self):
        # It runs two folders down, so that the search covers where both members would land.
        self.shell("mkdir -p in/deep && tar cf in/evil.tar -P --transform 's|shop|../escaped|' shop && "
                   "tar rf in/evil.tar -P --transform \"s|shop|$PWD/absolute|\" shop && mv fp.data in/deep")
        top = os.getcwd()
        before = self.shell(f"find {top} | sort")
        os.chdir("in/deep")
        self.env.update(HOME=os.getcwd(), TMPDIR=os.getcwd())
        self.resolves("-s", "../evil.tar")
        self.assertEqual(self.shell(f"find {top} | sort"), before)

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

    def test_caches_of_every_released_version(self):
        self.shell(f"mkdir .debug; tar xf {TESTDATA}/formats/cache-1.tar.zst -C .debug")
        self.shell(f"tar xf {TESTDATA}/formats/pack-1.tar.zst perf.data")
        self.assertEqual(self.status_of("shop", "perf.data"), "verified")
