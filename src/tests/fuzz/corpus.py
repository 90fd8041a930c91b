"""Writes the inputs that libFuzzer starts from, in a folder for each harness."""
import bz2
import gzip
import lzma
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import capture_writer as cw
import runtime_files as rf
from capture_parts import COMPRESSED, COMPRESSED2, split, zstd
from seeds import SAMPLE_BYTES, own_seeds
from support import COLDFLAME, SHOP, TESTDATA, read
from wrappings import tar

# The size of an input chooses how loading.h reads it. So many sizes in a row give every choice.
SIZES = 7


def output_of(*command: object, stdin: bytes = b"") -> bytes:
    return subprocess.run(list(map(str, command)), input=stdin, stdout=subprocess.PIPE, check=True).stdout


def exported(capture: str, form: str) -> bytes:
    return output_of(COLDFLAME, "export", "-q", TESTDATA / capture, *SHOP, "--no-host-symbols", "--format", form)


def shortened(capture: str) -> bytes:
    return split(read(TESTDATA / capture)).shortened(SAMPLE_BYTES).join()


def of_every_size(inputs: Iterator[bytes]) -> list[bytes]:
    return [data + bytes(padding) for data in inputs for padding in range(SIZES)]


def simpleperf_capture(feature: int) -> bytes:
    capture = rf.Simpleperf(feature, rf.FILES[:-1])
    capture.features[rf.META_INFO] += b"trace_offcpu\0true\0"
    capture.add_split(rf.KALLSYMS, rf.sized(b"ffffffff81000000 T schedule\n"))
    capture.add(rf.EVENT_IDS, capture.words([1, 0, 555]), 0)
    capture.add(66, rf.sized(bytes(20)), 0)
    capture.sample([rf.LIBRARY], event=1)
    return bytes(capture.sample_everything())


def captures() -> Iterator[bytes]:
    for seed in own_seeds():
        if "" in seed.files:
            yield seed.files[""].join()
    yield from map(simpleperf_capture, (rf.FILE, rf.FILE2))
    for kind in COMPRESSED, COMPRESSED2:
        yield split(shortened("fp.data")).compressed(kind, 500).join()


def archives() -> Iterator[bytes]:
    capture = shortened("dwarf.data.xz")
    archive = tar({"perf.data": capture, "symbols/shop": read(TESTDATA / "symbols/shop")})
    yield archive
    yield output_of(COLDFLAME, "pack", "-q", TESTDATA / "flat.data.xz", *SHOP, "--no-host-symbols")
    for plain in archive, capture, read(TESTDATA / "flat.script.xz"):
        for compress in zstd, lambda data: gzip.compress(data, mtime=0), bz2.compress, lambda data: lzma.compress(data, preset=0):
            yield compress(plain)
            yield b"".join(compress(plain[start:start + 5000]) for start in range(0, len(plain), 5000))


def stored_profiles() -> list[bytes]:
    files = [exported(capture, "cfp") for capture in ("fp.data", "dwarf.data.xz", "group.data.xz", "wait.data.xz")]
    return [output_of("zstd", "-dc", stdin=file) for file in [*files, read(TESTDATA / "formats/profile-1.cfp")]]


def texts() -> list[bytes]:
    return [b"".join(read(TESTDATA / "fp.script.xz").splitlines(keepends=True)[:60]),
            gzip.decompress(exported("fp.data", "pprof")),
            b"a;b_[k] 1.5\n#c;d 7 2\r\n"]


def tables() -> list[bytes]:
    return [b"ffffffff81000000 T _text\nffffffffc0000000 t f\t[m]\n",
            b"10 8 void a.B::c<d>(e) const\n0x14 20 La/B;::c\n40 4 _RNvC4demo3run\n",
            cw.jitdump((1, 64, "f")),
            rf.jitdump((1, 64, "f", rf.eh_frame(8)), (2, 128, "g", rf.eh_frame(8, 3)))]


def write_corpus(corpus: Path) -> None:
    for harness, inputs in {"capture": of_every_size(captures()), "archive": of_every_size(archives()),
                            "cfp": stored_profiles(), "text": texts(), "tables": tables(),
                            "elf": map(read, sorted((TESTDATA / "symbols").iterdir()))}.items():
        (corpus / harness).mkdir(parents=True)
        for number, data in enumerate(inputs):
            (corpus / harness / str(number)).write_bytes(data)


if __name__ == "__main__":
    write_corpus(Path(sys.argv[1]))
