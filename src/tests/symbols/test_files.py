"""Which files name a module, and where they are found."""
import os
import re

from capture_writer import Capture
from support import TESTDATA, read, share
from synthetic_stacks import FilesCase


class Files(FilesCase):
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

    def test_a_unit_that_claims_more_than_its_section_has(self):
        self.shell("objcopy --dump-section .debug_info=units shop")
        self.write("units", (0x7ffffff0).to_bytes(4, "little") + read("units")[4:])
        self.shell("objcopy --update-section .debug_info=units shop bad")
        self.fold("fp.data", "-s", "bad")
        self.assertIn("the list of units is corrupt", self.stderr)

    def test_a_bad_table_of_lines_is_reported_where_lines_are_shown(self):
        self.write("zeros", bytes(900))
        self.shell("objcopy --update-section .debug_line=zeros shop bad && objcopy -R .debug_line shop without")
        for binary in "bad", "without":
            self.assertEqual(self.fold("fp.data", "-s", "shop"), self.fold("fp.data", "-s", binary))
            self.assertNotIn("bad debug information", self.stderr)
            for command in ["fold", "--by", "line"], ["annotate", "sort_rows"]:
                self.coldflame(*command, "fp.data", "-s", binary)
                self.assertEqual(self.stderr.count("a table of lines is corrupt or missing"), 1, command)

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

    def test_caches_of_every_released_version(self):
        self.shell(f"mkdir .debug; tar xf {TESTDATA}/formats/cache-1.tar.zst -C .debug")
        self.shell(f"tar xf {TESTDATA}/formats/pack-1.tar.zst perf.data")
        self.assertEqual(self.status_of("shop", "perf.data"), "verified")

    def test_a_file_without_effect_gets_a_warning(self):
        capture, shop = TESTDATA / "fp.data", TESTDATA / "symbols/shop"
        self.fold(capture, "-s", f"shop={shop}")
        self.assertNotIn("is not used", self.stderr)
        self.fold(capture, "-s", f"nosuch={shop}")
        self.assertIn("the file given for nosuch is not used", self.stderr)
        self.fold(capture, "--vmlinux", shop)
        self.assertIn("not a kernel's image", self.stderr)
