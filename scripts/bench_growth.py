"""Synthetic inputs that grow along one axis each, for the growth part of scripts/bench.

Each function writes an input of size `n` into the current folder and returns coldflame's arguments for it.
"""
import os
import resource
import struct
import subprocess
import tempfile
from contextlib import chdir
from pathlib import Path
from typing import Any, Callable, NamedTuple

import capture_writer as cw  # type: ignore

FACTOR = 10
RUNS = 3
LIBRARIES = 0x7f0000000000
KERNEL_MODULES = 0xffffffffa0000000
PAGE = 4096
KERNEL_PID = 2**32 - 1
KSYMBOL, CGROUP = 17, 19


class Axis(NamedTuple):
    name: str
    size: int
    write: Callable[[int], list[str]]


def new_capture(**event: Any) -> Any:
    return cw.Capture().event(**event).process()


def save(capture: Any, name: str = "perf.data") -> str:
    Path(name).write_bytes(bytes(capture))
    return name


def map_libraries(capture: Any, count: int, distinct: int) -> list[int]:
    """Returns an address in each."""
    starts = [LIBRARIES + 2 * PAGE * i for i in range(count)]
    for i, start in enumerate(starts):
        capture.mmap(7, start, PAGE, f"/lib/lib{i % distinct}.so")
    return starts


def processes(n: int) -> list[str]:
    capture = new_capture()
    for pid in range(100, 100 + n):
        capture.fork(7, pid)
        capture.process(pid, f"job{pid}")
        capture.sample([cw.CODE], pid=pid)
    return ["svg", save(capture)]


def threads(n: int) -> list[str]:
    capture = new_capture()
    for tid in range(100, 100 + n):
        capture.fork(7, 7, tid)
        capture.sample([cw.CODE], tid=tid)
    return ["svg", "--tid", save(capture)]


def mappings(n: int) -> list[str]:
    capture = new_capture()
    for address in map_libraries(capture, n, distinct=50):
        capture.sample([address])
    return ["svg", save(capture)]


def forked_capture(n: int) -> Any:
    """A process with n mappings has n children, which each add some of their own."""
    capture = new_capture()
    map_libraries(capture, n, distinct=50)
    for pid in range(100, 100 + n):
        capture.fork(7, pid)
        for i in range(pid % 32):
            capture.mmap(pid, LIBRARIES - 2 * PAGE * (i + 1), PAGE, "/lib/plugin.so")
        capture.sample([LIBRARIES], pid=pid)
    return capture


def forks(n: int) -> list[str]:
    return ["svg", save(forked_capture(n))]


def forks_in_a_series(n: int) -> list[str]:
    first, second = forked_capture(n), cw.Capture().event()
    second.sample([LIBRARIES], time=first.time + 1000)
    return ["svg", save(first, "perf.data.0"), save(second, "perf.data.1")]


def with_modules(n: int) -> str:
    capture = new_capture()
    for address in map_libraries(capture, n, distinct=n):
        capture.sample([address, cw.CODE])
    return save(capture)


def modules_in(*command: str) -> Callable[[int], list[str]]:
    return lambda n: [*command, with_modules(n)]


def build_ids(n: int) -> list[str]:
    capture = new_capture()
    for i, address in enumerate(map_libraries(capture, n, distinct=n)):
        capture.list_build_id(f"/lib/lib{i}.so", struct.pack("<Q12x", i + 1))
        capture.sample([address])
    return ["svg", save(capture)]


def events(n: int) -> list[str]:
    capture = cw.Capture()
    for i in range(n):
        capture.event(f"r{i:x}", 4, i)
    capture.process()
    for i in range(n):
        capture.sample([cw.CODE], event=i)
    return ["info", save(capture)]


def streams(n: int) -> list[str]:
    capture = new_capture()
    os.mkdir("perf.data")
    save(capture, "perf.data/data")
    for cpu in range(n):
        capture.records = []
        capture.sample([cw.CODE], cpu=cpu)
        Path(f"perf.data/data.{cpu}").write_bytes(capture.records[0])
    return ["svg", "--root=cpu", "perf.data"]


def inputs(n: int) -> list[str]:
    """The files of one series, each with a process of its own."""
    names, time = [], 1000
    for i in range(n):
        capture = cw.Capture().event()
        capture.time = time
        capture.process(7, f"job{i}").sample([cw.CODE])
        names.append(save(capture, f"perf.data.{i}"))
        time = capture.time
    return ["svg", *names]


def jit_loads(n: int) -> list[str]:
    """One page of a code cache is filled again and again."""
    capture = new_capture(flags=[cw.USE_CLOCKID])
    loads = [(10**6 + 1000 * i, cw.CODE + 64 * (i % 16), f"function{i}") for i in range(n)]
    Path("jit-7.dump").write_bytes(cw.jitdump(*loads))
    for time, address, _ in loads:
        capture.sample([address], time=time + 500)
    return ["svg", save(capture)]


def kernel_modules(n: int) -> list[str]:
    capture = new_capture()
    capture.kernel()
    lines = [f"{cw.TEXT:x} T _text\n"]
    for i in range(n):
        start = KERNEL_MODULES + PAGE * i
        capture.mmap(KERNEL_PID, start, PAGE, f"[module{i}]", misc=1)
        capture.sample(kernel=[start])
        lines.append(f"{start:x} t function{i}\t[module{i}]\n")
    Path("kallsyms").write_text("".join(lines))
    return ["svg", save(capture)]


def bpf_programs(n: int) -> list[str]:
    capture = new_capture()
    for i in range(n):
        start = KERNEL_MODULES + 256 * i
        capture.sideband(KSYMBOL, capture.pack("QIHH", start, 128, 1, 0) + cw.padded(f"bpf_prog_{i}"))
        capture.sample(kernel=[start])
    return ["svg", save(capture)]


def cgroups(n: int) -> list[str]:
    capture = new_capture(fields=cw.USUAL | cw.CGROUP)
    for cgroup in range(1, n + 1):
        capture.sideband(CGROUP, capture.words([cgroup]) + cw.padded(f"/jobs/{cgroup}"))
        capture.sample([cw.CODE], tail=capture.words([cgroup]))
    return ["svg", "--root=cgroup", save(capture)]


def source_lines(n: int) -> list[str]:
    """One function with an instruction of one byte, and a sample, on each line. Needs gcc on x86."""
    Path("long.s").write_text(".globl _start\n.type _start, @function\n_start:\n" + "nop\n" * n + ".size _start, . - _start\n")
    subprocess.run(["gcc", "-g", "-nostdlib", "-static", "-Wl,-z,separate-code", "long.s", "-o", "long"], check=True)
    capture = new_capture()
    capture.mmap(7, LIBRARIES, n, "/bin/long", offset=PAGE)
    for i in range(n):
        capture.sample([LIBRARIES + i])
    return ["annotate", "_start", "-s", "long", save(capture)]


AXES = [
    Axis("processes", 5000, processes),
    Axis("threads", 10000, threads),
    Axis("mappings", 20000, mappings),
    Axis("forks times mappings", 1000, forks),
    Axis("the same in a series", 1000, forks_in_a_series),
    Axis("modules", 4000, modules_in("svg")),
    Axis("modules, info", 4000, modules_in("info", "--json")),
    Axis("modules, pprof", 4000, modules_in("export", "--format=pprof", "-o", "out")),
    Axis("modules, speedscope", 4000, modules_in("export", "--format=speedscope", "-o", "out")),
    Axis("modules, script", 4000, modules_in("export", "--format=script", "-o", "out")),
    Axis("build ids", 4000, build_ids),
    Axis("events", 1600, events),
    Axis("data.N files", 1600, streams),
    Axis("inputs", 400, inputs),
    Axis("JIT loads", 10000, jit_loads),
    Axis("kernel modules", 4000, kernel_modules),
    Axis("BPF programs", 5000, bpf_programs),
    Axis("cgroups", 10000, cgroups),
    Axis("source lines, annotate", 5000, source_lines),
]


def cpu_seconds(command: list[str]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def cost(coldflame: str, axis: Axis, size: int) -> float:
    with tempfile.TemporaryDirectory(dir=Path.cwd()) as folder, chdir(folder):
        command = [coldflame, *axis.write(size), "--quiet", "--jobs=1"]
        return min(cpu_seconds(command) for _ in range(RUNS))


def report_growth(coldflame: str) -> None:
    print(f"growth: CPU time at N and at {FACTOR} N, the least of {RUNS} runs; linear is {FACTOR} times")
    for axis in AXES:
        small, large = cost(coldflame, axis, axis.size), cost(coldflame, axis, FACTOR * axis.size)
        print(f"  {axis.name:24} N = {axis.size:<6} {small:6.3f} s {large:7.3f} s {large / small:6.1f} times", flush=True)
