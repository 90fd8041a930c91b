"""Damage in the wrapping of a capture or of symbols is noticed, and never gives a name."""
import bz2
import gzip
import io
import lzma
import subprocess
import zipfile

from capture_writer import Capture, at, perf_map
from support import SHOP, TESTDATA, Case
from wrappings import tar

MAP = perf_map("main", "parse").encode()
NAMED = {"app;main;parse": 3}


def capture():
    result = Capture().event()
    result.process()
    for _ in range(3):
        result.sample(at(1, 0))
    return bytes(result)


def stored_zip(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def stored_gzip(content):
    return gzip.compress(content, compresslevel=0)


def zstd(content, *options):
    return subprocess.run(["zstd", *options], input=content, capture_output=True, check=True).stdout


def rpm(*files):
    """Each file is a name and its bytes; all are links to one inode."""
    def entry(name, content, links=len(files)):
        fields = 1, 0o100644, 0, 0, links, 0, len(content), 0, 0, 0, 0, len(name) + 1, 0
        head = b"070701" + b"".join(b"%08x" % field for field in fields) + name.encode() + b"\0"
        return head + bytes(-len(head) % 4) + content + bytes(-len(content) % 4)

    header = b"\x8e\xad\xe8\1" + bytes(4) + (1).to_bytes(4, "big") + (3).to_bytes(4, "big") + b"x" * 19
    payload = b"".join(entry(*file) for file in files) + entry("TRAILER!!!", b"", 1)
    return b"\xed\xab\xee\xdb\3".ljust(96, b"\0") + header + bytes(5) + header + stored_gzip(payload)


def flip(content, place):
    result = bytearray(content)
    result[place] ^= 1
    return result


class Checksums(Case):
    def state(self, path):
        self.coldflame("fold", "--strict=100", path, status=(0, 1, 3))
        return {0: "whole", 1: "refused", 3: "recovered"}[self.status]

    def test_an_altered_name_is_never_used(self):
        self.write("perf.data", capture())
        # The padding keeps the checksum far from the member.
        symbols = tar({"perf-7.map": MAP}) + bytes(2**20)
        for archive in (stored_gzip(symbols), stored_zip({"perf-7.map": MAP}), stored_zip({"inner.tar": symbols}),
                        tar({"inner.tar.gz": stored_gzip(symbols)}), tar({"perf-7.map.gz": stored_gzip(MAP)}),
                        rpm(("perf-7.map", MAP))):
            self.assertEqual(self.count("-s", self.write("symbols", archive)), NAMED)
            self.assertNotRegex(self.coldflame("fold", "-s", self.write("symbols", archive.replace(b"parse", b"parsd"))),
                                "pars|main")
            self.assertRegex(self.stderr, "damaged archive|corrupt")

    def test_the_checksum_after_the_end_of_a_tar(self):
        both = tar({"perf.data": capture(), "perf-7.map": MAP}) + bytes(2**20)
        for compress, checksum in (gzip.compress, -8), (lzma.compress, -30), (bz2.compress, -2), (zstd, -1):
            self.assertEqual(self.count("--strict", self.write("in", compress(both))), NAMED)
            self.write("in", flip(compress(both), checksum))
            self.assertNotEqual(self.state("in"), "whole")
            self.assertNotIn("parse", self.coldflame("fold", "in", status=(0, 1)))
            self.assertEqual(self.state(self.write("in", compress(both)[:-1])), "recovered")
        self.assertNotIn("pars", self.coldflame("fold", self.write("in", stored_gzip(lzma.compress(both))[:-8] + bytes(8))))

    def test_a_zip_keeps_its_other_members(self):
        archive = stored_zip({"notes": b"hello" * 2**18 + b"!", "perf.data": capture(), "perf-7.map": MAP}).replace(b"o!", b"o?")
        self.assertEqual(self.count(self.write("in", archive)), NAMED)
        self.assertEqual(self.state("in"), "recovered")

    def test_no_flipped_bit_of_a_pack_goes_unnoticed(self):
        self.coldflame("pack", TESTDATA / "fp.data", *SHOP, "-o", "pack")
        whole, pack = self.fold("pack"), open("pack", "rb").read()
        for place in range(20, len(pack), len(pack) // 25):
            stacks = self.fold("--strict=100", self.write("in", flip(pack, place)), status=(0, 1, 3))
            self.assertTrue(self.status or stacks == whole, place)

    def test_text_and_pprof_that_fail_are_refused(self):
        self.refuses("corrupt", "fold", self.write("in", stored_gzip(b"app;parse 1\n").replace(b"parse", b"parsd")))
        self.coldflame("export", self.write("in", "app;parse 1\n"), "-o", "p.pb.gz")
        self.refuses("corrupt", "fold", self.write("in", flip(open("p.pb.gz", "rb").read(), -8)))

    def test_what_follows_a_stream(self):
        for compress in gzip.compress, lzma.compress, bz2.compress, zstd:
            first, second = compress(b"a;b 1\n"), compress(b"a;c 2\n")
            self.assertEqual(self.fold("--strict", self.write("in", first + bytes(8) + compress(b"") + second + bytes(4))),
                             {"a;b": 1, "a;c": 2})
            self.assertEqual(self.state(self.write("in", first + b"?" * 10 + second[10:])), "recovered")
        self.assertEqual(self.state(self.write("in", zstd(capture()) + b"\x5e\x2a\x4d\x18\1\0\0\0x")), "whole")

    def test_a_long_window(self):
        self.assertEqual(self.count(self.write("in", zstd(tar({"perf.data": capture(), "perf-7.map": MAP}), "--long=28"))), NAMED)

    def test_every_name_of_a_hard_link_in_an_rpm(self):
        self.write("perf.data", capture())
        for names in ("perf-7.map", "b", "c"), ("a", "perf-7.map", "c"), ("a", "b", "perf-7.map"):
            self.assertEqual(self.count("-s", self.write("a.rpm", rpm(*zip(names, (b"", b"", MAP))))), NAMED)
