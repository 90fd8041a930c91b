"""For scripts/bench: the size and speed of the HTML page."""
import itertools
import json
import os
import random
import shlex
import statistics
import struct
import subprocess
from pathlib import Path

from capture_writer import Capture, at, perf_map  # type: ignore

ROOT = Path(__file__).resolve().parent.parent
FINISHED_ROUND = 68
ROUND = 1000
STACKS, THREADS, FUNCTIONS = 20_000, 8, 2000


def write_server(path: str, samples: int) -> None:
    """Threads that take turns at uneven times. The stack of rank N is 1/N as frequent as the first."""
    chance, mark = random.Random(1), 0x1122334455667788
    capture = Capture().event().process()
    start = b"".join(capture.records)
    capture.records.clear()
    for _ in range(STACKS):
        stack = at(chance.randrange(FUNCTIONS), *(chance.randrange(4 * level) for level in range(5, 0, -1)))
        for thread in range(THREADS):
            capture.sample(stack, tid=7 + thread, period=250_000, time=mark)
    halves = [record.split(struct.pack("<Q", mark)) for record in capture.records]
    weights = list(itertools.accumulate(1 / (1 + i // THREADS) for i in range(len(halves))))
    end_of_round = struct.pack("<IHH", FINISHED_ROUND, 0, 8)
    size = len(start) + samples * len(capture.records[0]) + samples // ROUND * len(end_of_round)
    with open(path, "wb") as file:
        file.write(capture.header(size) + start)
        for first in range(1, samples, ROUND):
            chosen = enumerate(chance.choices(halves, cum_weights=weights, k=ROUND), first)
            file.write(b"".join(before + (i << 15 | chance.getrandbits(15)).to_bytes(8, "little") + after
                                for i, (before, after) in chosen) + end_of_round)
        file.write(capture.trailer(size))
    Path("perf-7.map").write_text(perf_map(*(f"function_{i}" for i in range(FUNCTIONS))))


def report_page(program: str, capture: str) -> None:
    """Raises unless the table after the drag has the samples of top."""
    def output_of(script: str) -> str:
        return subprocess.run(["bash", "-c", f'coldflame() {{ {shlex.quote(program)} "$@" -q; }}; {script}'],
                              check=True, stdout=subprocess.PIPE, text=True).stdout

    root = shlex.quote(str(ROOT))
    output_of(f"coldflame svg --buildid-dir cache {capture} -o page.html")
    samples = json.loads(output_of(f"coldflame top --json --buildid-dir cache {capture}"))["samples"]
    page = json.loads(output_of(f"source {root}/scripts/common.sh; [[ $NODE_PATH ]] || need_browser; "
                                f"node {root}/src/tests/browser/page_timing.cjs $PWD/page.html"))
    expected = [row["self_samples"] for row in json.loads(output_of(f"{page['command']} --json"))["functions"]]
    assert page["samples"] and page["samples"] == expected[:len(page["samples"])], page["command"]
    size = os.path.getsize("page.html")
    print(f"  {capture}: {samples} samples in {size} bytes, {size / samples:.2f} for each; shown in {page['shown']:.2f} s; "
          f"a drag is followed in {statistics.median(page['moves']):.3f} s, at worst {max(page['moves']):.3f} s")
    print(f"    the page's thread works for {page['busyShowing']:.2f} s to show it, and {page['busyMoving']:.3f} s for each move")


def report_pages(program: str, recorded: str) -> None:
    print("page:")
    report_page(program, recorded)
    write_server("server.data", 10_000_000)
    report_page(program, "server.data")
    os.remove("server.data")
    os.remove("perf-7.map")
