"""For scripts/bench: what options cost, against a plain fold of the same capture."""
import os
import resource
import shlex
import statistics
import subprocess
import time
from pathlib import Path
from typing import Callable

PROGRAMS = Path(__file__).resolve().parent.parent / "src/tests/programs"
PERF = os.environ.get("PERF", "perf")
RUNS = int(os.environ.get("RUNS", "9"))
LIMIT = 1.5
RALLY = "./handoffs rally 500000"  # a million switches
SERVICE = f"node --perf-basic-prof --no-logfile-per-isolate --logfile=/dev/null {shlex.quote(str(PROGRAMS))}/service.js 8"

# The options of perf record and the workload, for the captures that no other part has.
RECORDINGS = {
    "switches": ("-g -e sched:sched_switch -e sched:sched_waking --switch-events", RALLY),
    "switches-and-clock": ("-g -e cpu-clock/freq=999/ -e sched:sched_switch --switch-events", RALLY),
    "switch-records": ("-g -e cpu-clock -F 20000 --switch-events", RALLY),
    "parallel": ("-g -e cpu-clock -F 20000 --switch-events", f"{SERVICE} & {SERVICE}; wait"),
}
# The commands to time, by capture.
COMMANDS = {
    "switches": ["fold --off-cpu", "fold --wakers", "timeline --off-cpu"],
    "switches-and-clock": ["timeline --wall"],
    "switch-records": ["fold --latency"],
    "parallel": ["fold --latency"],
}


def record(name: str) -> str:
    capture = f"{name}.data"
    if not Path(capture).exists():
        options, workload = RECORDINGS[name]
        subprocess.run(["gcc", "-O1", "-pthread", "-fno-omit-frame-pointer", PROGRAMS / "handoffs.c", "-o", "handoffs"],
                       check=True)
        subprocess.run([PERF, "--buildid-dir", Path("cache").resolve(), "record", "-q", "-m", "64M", *options.split(),
                        "-o", "recording", "--", "bash", "-c", workload], check=True, stdout=subprocess.DEVNULL)
        os.rename("recording", capture)
    return capture


def time_of(program: str, command: str, capture: str) -> tuple[float, float]:
    """Seconds by the wall clock, and on the CPUs."""
    start, before = time.perf_counter(), resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([program, *shlex.split(command), "-q", "--buildid-dir", "cache", capture], check=True,
                   stdout=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.perf_counter() - start, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def report_capture(program: str, capture: str, commands: list[str]) -> None:
    """The commands take turns, so that a change in the machine's load falls on all."""
    rounds = [[time_of(program, command, capture) for command in ["fold", *commands]] for _ in range(RUNS)]
    plain, *others = [[statistics.median(column) for column in zip(*runs)] for runs in zip(*rounds)]
    print(f"  {capture}, {os.path.getsize(capture) / 1e6:.0f} MB: fold takes {plain[0]:.3f} s, and {plain[1]:.3f} s of CPU")
    for command, (wall, cpu) in zip(commands, others):
        verdict = f"; over {LIMIT}" if wall > LIMIT * plain[0] else ""
        print(f"    {command}: {wall / plain[0]:.2f} times that, {cpu / plain[1]:.2f} in CPU time{verdict}")


def report_options(program: str, recorded: Callable[[str], str]) -> None:
    """`recorded` gives a capture of scripts/bench by its name."""
    print("options:")
    for name, commands in COMMANDS.items():
        report_capture(program, record(name) if name in RECORDINGS else recorded(name), commands)
