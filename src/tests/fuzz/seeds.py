"""The captures that mutations start from."""
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import capture_writer as cw
from busy_capture import busy
from capture_parts import MAGICS, Parts, split
from runtime_files import FILE, FILE2, Simpleperf
from support import TESTDATA, read
from varied_capture import varied_capture
from waiting import MS, Waiting

# Runs stay short, and a change is then less often in just another sample.
SAMPLE_BYTES = 16 * 1024
LARGEST_FILE = 1024 * 1024
HEADER_SIZE = 104


class Seed(NamedTuple):
    name: str
    files: dict[str, Parts]  # parts by name; a directory capture has several
    has_waits: bool


def make_seed(name: str, files: dict[str, bytes]) -> Seed:
    return Seed(name, {path: split(data).shortened(SAMPLE_BYTES) for path, data in files.items()},
                any(b"sched_switch" in data for data in files.values()))


def waits() -> Waiting:
    capture = Waiting()
    for step in range(12):
        capture.run("main;serve", 10 * step * MS)
        capture.wait("main;lock_row", (10 * step + 1) * MS, 3 * MS, tid=7 + step % 3, state=step % 3)
    return capture


def written_seeds() -> Iterator[Seed]:
    captures = {"varied": varied_capture(), "waits": waits(), "big-endian": busy(order=">", arch="s390x")[0],
                "32-bit": busy(arch="armv7l", word=4, attr_size=96)[0], "arm64": busy(arch="aarch64")[0]}
    for name, capture in captures.items():
        yield make_seed(name, {"": bytes(capture)})
        yield make_seed(f"{name} as a pipe", {"": capture.as_pipe()})
    for feature in FILE, FILE2:
        yield make_seed(f"simpleperf {feature}", {"": bytes(Simpleperf(feature).sample_everything())})
    program = cw.Capture().event().process()
    program.mmap(7, 0x401000, 0x1000, "/bin/shop", 0x1000)
    for step in range(100):
        program.sample([0x401000 + 9 * step, 0x401329, 0x40109e], time=step * MS)
    yield make_seed("every part of a program", {"": bytes(program)})


def seeds_in(folder: Path) -> Iterator[Seed]:
    """Captures as they are or in xz, and directories of perf record --threads."""
    for path in sorted(folder.rglob("*")):
        if not path.is_file() or path.stat().st_size > LARGEST_FILE:
            continue
        data = read(path)
        if data[:8] not in MAGICS or len(data) < HEADER_SIZE:
            continue
        if path.name == "data":
            seed = make_seed(str(path.parent), {each.name: read(each) for each in sorted(path.parent.glob("data*"))})
        else:
            seed = make_seed(str(path), {"": data})
        if sum(len(parts.join()) for parts in seed.files.values()) <= LARGEST_FILE:
            yield seed


def own_seeds() -> list[Seed]:
    return [*seeds_in(TESTDATA), *written_seeds()]
