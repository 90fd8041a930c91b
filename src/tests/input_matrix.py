"""One recording as every kind of input. Each gives the capture's result, or says what it lacks."""
import collections
import gzip
import itertools
import json
import os
import random
import re
import shutil
import subprocess
from pathlib import Path
from typing import Callable, Collection, NamedTuple, Sequence

from support import COLDFLAME, Case, parse_folded


class Kind(NamedTuple):
    made_by: str  # the command that makes it from a capture; empty if perf does
    lacks: str  # the options and commands that it may turn down, between commas
    like: str = ""  # the options with which a capture has the same frames


RECORDS = ("--off-cpu, --wall, --wakers, --latency, --field, --where, --weight FIELD, --by address, --root process, "
           "--root cgroup, --cgroups, annotate, --split-unnamed")
NO_TIMES = "--time, --flamechart, timeline, export script"
KINDS = {
    "pack": Kind("pack", ""),
    "cfp": Kind("export --format cfp", ""),
    "perf": Kind("", f"{RECORDS}, --cpus, --root cpu, --root host, --by line", "--no-inline"),
    "script": Kind("export --format script", f"{RECORDS}, --root host, --by line"),
    "pprof": Kind("export --format pprof", f"{RECORDS}, {NO_TIMES}, --cpus, --root cpu, --pids, --tids, --pid, --tid, --addrs, "
                                           "--full-names"),
    "folded": Kind("fold", f"{RECORDS}, {NO_TIMES}, --cpus, --root cpu, --pids, --tids, --pid, --tid, --addrs, --full-names, "
                           "--event, --weight samples, --by module, --by line, --root host, --no-inline, --perf-compat, "
                           "--kernel, --jit, --all, --hide-module, --hide-kind, --by package"),
}
FOR_ANY = ["", "--weight period", "--weight samples", "--event cpu-clock", "--time 50.5ms,150.5ms", "--time 20.1%,70.1%",
           "--comms log.*,work.*", "--cpus 1", "--cgroups /pods/web", "--focus query_database", "--ignore scan_index",
           "--no-idle", "--by function", "--by module", "--by line", "--by address", "--by thread", "--no-inline",
           "--full-names", "--hide serve", "--rename _(.)=-$1", "--collapse-recursion", "--root thread", "--root process",
           "--root cpu", "--root cgroup", "--root host", "--root none", "--pid", "--tid", "--kernel", "--jit", "--all",
           "--addrs", "--perf-compat", "--off-cpu", "--wall", "--field prev_state", "--where prev_state==1",
           "--by thread --ignore scan_index", "--root none --comms log.*,work.*", "--hide serve --focus serve",
           "--short-names", "--merge-tiers", "--by package", "--split-unnamed", "--hide-module libc|kernel",
           "--hide-kind kernel", "--hide-kind library", "--hide-kind inlined", "--hide-kind jit",
           "--root event --event cpu-clock", "--wakers", "--latency", "--no-join"]
FIXED_WHEN_STORED = ["--perf-compat", "--no-join"]
# Advice that works only for a capture, and what a .cfp says instead.
ADVICE_WHEN_STORED = {
    r"recording machine's files, or run coldflame pack on that machine and open the pack": "recording machine's files",
    r"run coldflame pack on the recording machine, and open the pack":
        "add -s '[vdso]=FILE' with a copy of the recorded kernel's vdso",
    r"have the runtime write (perf maps or jitdumps|a perf map or jitdump), and put \w+ beside the capture, or add -s "
    r"(with their folder|[^ \"<\n]+)": "add -s with the folder of the perf maps or jitdumps that the runtime wrote",
    r"\); give it to -s": "); only the capture can give their callers, if that binary is given to -s",
}
SAYS_IT_LACKS = r"has no |does not record|needs a capture|needs .*times"


def ranks(text: str) -> object:
    """Of leaves only, since the threads of folded text rank as callers."""
    return sorted((row["name"], row["self"], row["total"]) for row in json.loads(text)["functions"] if row["self"])


def tree_rows(text: str) -> object:
    """Added up by path, since only modules keep some rows apart."""
    path, shares = [], collections.Counter()
    for row in json.loads(text)["tree"]:
        path[row["depth"]:] = [row["name"]]
        shares[tuple(path)] += row["total"]
    return {path: round(share, 6) for path, share in shares.items()}


def boxes(text: str) -> object:
    return re.findall(r'<g><title>(.*?) \(.*?([\d.]+%)[^<]*</title><rect x="(.*?)" y="(.*?)" width="(.*?)"', text)


def bursts(text: str) -> object:
    """The text of perf script has only microseconds, so a sample may move to the next step."""
    timeline = json.loads(text)
    return sum(timeline["samples"]), round(timeline["to"] - timeline["from"], 4), len(timeline["bursts"])


def speedscope_stacks(text: str) -> object:
    document, stacks = json.loads(text), collections.Counter()
    for profile in document["profiles"]:
        group = re.sub(r" \(\d+\)$", "", profile["name"])
        for stack, weight in zip(profile["samples"], profile["weights"]):
            if not stack:
                continue  # idle time, which only inputs with times have
            names = tuple(document["shared"]["frames"][frame]["name"] for frame in stack)
            stacks[names if group == "all" or names == (group,) else (group, *names)] += weight
    return stacks


class RoundedTimes:
    """Whole microseconds by stack. Folded text does not say that its weights are time, so the scale may differ."""

    def __init__(self, times: collections.Counter) -> None:
        self.times = +times

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, RoundedTimes):
            return NotImplemented
        coarse, fine = sorted((self.times, other.times), key=collections.Counter.total)
        # A weight that has no unit counts as a millisecond, where the capture's is a nanosecond.
        rounded = collections.Counter({path: (time + 500_000) // 1_000_000 for path, time in fine.items()})
        return coarse in (fine, +rounded)


def cpuprofile_stacks(text: str) -> object:
    nodes = {node["id"]: node for node in json.loads(text)["nodes"]}
    paths, stacks = {1: ()}, collections.Counter()
    for number, node in nodes.items():
        paths.update({child: (*paths[number], nodes[child]["callFrame"]["functionName"]) for child in node["children"]})
        stacks[paths[number]] += node["hitCount"]
    del stacks["(idle)",]
    return RoundedTimes(stacks)


def unnamed_share(text: str) -> object:
    return json.loads(text)["unnamed"]


def read_back(data: bytes) -> object:
    return subprocess.run([COLDFLAME, "fold", "-"], input=data, capture_output=True, check=True).stdout


def of_text(digest: Callable[[str], object]) -> Callable[[bytes], object]:
    return lambda data: digest(data.decode())


def nothing(_: bytes) -> object:
    """For outputs that describe the input throughout, which only a .cfp has to match."""
    return None


def shares_by_step(text: str) -> dict:
    return {function["name"]: function["by_step"] for function in json.loads(text)["functions"]}


# The arguments, and the part of the output that does not describe the input itself.
COMMANDS = {
    "fold": ("fold INPUT", of_text(parse_folded)),
    "top": ("top --json INPUT", of_text(ranks)),
    "top tree": ("top --tree --json INPUT", of_text(tree_rows)),
    "svg": ("svg INPUT", of_text(boxes)),
    "diff": ("diff --format folded INPUT INPUT", bytes),
    "timeline": ("timeline --json INPUT", of_text(bursts)),
    "info": ("info --json INPUT", of_text(unnamed_share)),
    "info text": ("info INPUT", nothing),
    "diff json": ("diff --json INPUT INPUT", nothing),
    "annotate": ("annotate scan_index --json INPUT", bytes),
    "export speedscope": ("export --format speedscope INPUT", of_text(speedscope_stacks)),
    "export cpuprofile": ("export --format cpuprofile INPUT", of_text(cpuprofile_stacks)),
    "export pprof": ("export --format pprof INPUT", read_back),
    "export script": ("export --format script INPUT", read_back),
    "batch": ("batch --force --format folded --out-dir OUT INPUT", of_text(parse_folded)),
    "fleet": ("fleet --json --function scan_index|query_database INPUT", of_text(shares_by_step)),
}


class Cell(NamedTuple):
    status: int
    result: object
    stderr: str
    whole: bytes


def without_storage(text: bytes) -> bytes:
    """Drops what `info` says of the .cfp itself."""
    return re.sub(rb'^(stored in|read with) [^\n]*\n|,\s*"stored": ?{.*?}', b"", text, flags=re.S | re.M)


def with_stored_advice(text: bytes) -> bytes:
    for pattern, advice in ADVICE_WHEN_STORED.items():
        text = re.sub(pattern.encode(), advice.encode(), text)
    return text


def first_difference(expected: Cell, got: Cell) -> str:
    texts = [cell.stderr + cell.whole.decode(errors="replace") for cell in (expected, got)]
    start = max(len(os.path.commonprefix(texts)) - 30, 0)
    return " != ".join(repr(text[start:start + 100]) for text in texts)


def names_of(option: Sequence[str]) -> set[str]:
    """What a kind's `lacks` may call the options."""
    names = {word for word in option if word.startswith("--")} | set(map(" ".join, zip(option, option[1:])))
    if "--weight" in names and not names & {"--weight samples", "--weight period"}:
        names.add("--weight FIELD")
    return names


class Matrix(Case):
    jobs = 1

    def convert(self, capture: Path, symbols: Sequence, perf_text: Path | None = None, kinds: Collection[str] = KINDS) -> None:
        """Sets `inputs` to the arguments that give each kind."""
        self.inputs = {"capture": [Path(capture).absolute(), *symbols]}
        for name in kinds:
            if KINDS[name].made_by:
                Path(name).write_bytes(self.run_program(*KINDS[name].made_by.split(), capture, *symbols).stdout)
                self.inputs[name] = [name]
            elif perf_text:
                self.inputs[name] = [perf_text]
        shutil.rmtree("stored", ignore_errors=True)

    def run_program(self, *arguments: object, folder: Path = Path()) -> subprocess.CompletedProcess:
        return subprocess.run([COLDFLAME, *map(str, arguments), f"-j{self.jobs}"], env=self.env, capture_output=True,
                              timeout=120, cwd=folder)

    def stored_as_capture(self, option: Sequence[str]) -> Path:
        """A .cfp that has the capture's name, so that whole outputs can be equal."""
        capture, *symbols = self.inputs["capture"]
        fixed = [word for word in option if word in FIXED_WHEN_STORED]
        path = Path("stored", "with" + "".join(fixed), capture.name)
        if not path.exists():
            self.write(path, self.run_program("export", "--format", "cfp", capture.name, *symbols, *fixed,
                                              folder=capture.parent).stdout)
        return path

    def cell(self, kind: str, command: str, option: Sequence[str]) -> Cell:
        template, digest = COMMANDS[command]
        path, *symbols = self.inputs[kind]
        if kind == "cfp":
            path = self.stored_as_capture(option)
            # Instructions are not stored.
            symbols = self.inputs["capture"][1:] if command == "annotate" else ["--no-host-symbols"]
        words = {"INPUT": Path(path).name, "OUT": Path("out").absolute()}
        done = self.run_program(*(words.get(word, word) for word in template.split()), *symbols, *option,
                                folder=Path(path).parent)
        output, stderr = done.stdout, with_stored_advice(done.stderr).decode(errors="replace")
        self.assertIn(done.returncode, (0, 1), stderr)
        self.assertNotRegex(stderr, "Sanitizer|runtime error")
        if done.returncode:
            return Cell(done.returncode, None, stderr, b"")
        if command == "batch":
            [written] = Path("out").rglob("*.folded")
            output = written.read_bytes()
            written.unlink()
        whole = gzip.decompress(output) if command == "export pprof" else output
        # A command that an output suggests repeats the options about symbols.
        whole = re.sub(rb" --no-host-symbols| (-s|--symbols|--kallsyms)[ =][^ \"<\n]+", b"", with_stored_advice(whole))
        if command == "svg" and any(advice in stderr for advice in ADVICE_WHEN_STORED.values()):
            # The advice is also in the viewer's compressed data, and the rows move with its length.
            whole = repr([(name, share, x, width) for name, share, x, _, width in boxes(output.decode())]).encode()
        if command.startswith("info"):
            whole = without_storage(whole)
        return Cell(0, digest(output) if self.inputs.keys() - {"capture", "cfp"} else None, stderr, whole)

    def faults(self, command: str, option: Sequence[str]) -> list[str]:
        """Of one row. Only where the table says that a kind lacks something may it differ, and then it must say so."""
        expected, faults = {"": self.cell("capture", command, option)}, []
        for name in self.inputs.keys() & KINDS.keys():
            kind, cell = KINDS[name], self.cell(name, command, option)
            may_lack = (names_of(option) | {command}) & set(kind.lacks.split(", "))
            if may_lack and re.search(SAYS_IT_LACKS, cell.stderr):
                continue
            if kind.like not in expected:
                expected[kind.like] = self.cell("capture", command, [*option, *kind.like.split()])
            if cell[:2] != expected[kind.like][:2]:
                faults.append(f"{name}: {command} {' '.join(option)}: {cell.stderr.strip() or 'differs silently'}")
            elif name == "cfp" and cell != expected[""]:
                faults.append(f"cfp: {command} {' '.join(option)}: {first_difference(expected[''], cell)}")
        return faults

    def check(self, commands: Sequence[str], options: Sequence[str]) -> None:
        faults = [fault for command in commands for option in options for fault in self.faults(command, option.split())]
        self.assertFalse(len(faults), "\n" + "\n".join(sorted(faults)))

    def check_stored(self, capture: Path, symbols: Sequence, place: int, cells: int) -> None:
        """The column of .cfp alone: so many cells, which vary with `place`, or all with WHOLE_MATRIX=1."""
        self.convert(capture, symbols, kinds=["cfp"])
        if not Path("cfp").stat().st_size:
            self.assertEqual(self.cell("capture", "fold", []).status, 1)
            return
        events = [event["name"] for event in self.json("info", "cfp")["events"] if event["samples"]]
        options = [option.split() for option in FOR_ANY] + [["--event", event] for event in events]
        rows = list(itertools.product(COMMANDS, options))
        if not os.environ.get("WHOLE_MATRIX"):
            rows = [("info", []), ("fold", options[-1]), *random.Random(place).sample(rows, cells)]
        faults = [fault for command, option in rows for fault in self.faults(command, option)]
        self.assertFalse(len(faults), "\n" + "\n".join(faults))
