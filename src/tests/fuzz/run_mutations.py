"""Gives changed captures to every command, and saves each run that ends badly. scripts/fuzz --mutations starts it."""
import argparse
import collections
import concurrent.futures
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path
from random import Random

from command_lines import command_line
from mutations import mutate
from seeds import Seed, own_seeds, seeds_in
from varied_capture import SYMBOL_FILES

# Faults that end with a documented status: a worker's crash, a bus error, and the limits that fork_server.c sets.
HIDDEN_FAULTS = re.compile(rb"worker was lost|file shrank|: out of memory|File too large|Sanitizer|runtime error")
OBJECTING_OPTIONS = {"--strict", "--fail-on-regression"}
OUTCOMES = ["0", "1", "2", "3", "finding"]
IN_MEMORY = "/dev/shm"
MOST_FINDINGS = 20  # for each process
Counts = collections.Counter[tuple[str, str]]  # by command and outcome


def fault_of(status: int, words: list[str], messages: bytes) -> str | None:
    """What is wrong with a run, or None. A status below zero is a signal."""
    if status == -signal.SIGALRM:
        return "hang"
    if status < 0:
        return signal.Signals(-status).name
    if hidden := HIDDEN_FAULTS.search(messages):
        return hidden[0].decode().strip(": ")
    if status > 3 or (status == 3 and not OBJECTING_OPTIONS.intersection(words)):
        return f"status {status}"
    if status in (1, 2) and not messages:
        return f"status {status} with no message"
    return None


def write_capture(name: str, files: dict[str, bytes]) -> None:
    """A directory, unless its only file has no name."""
    if "" not in files:
        os.mkdir(name)
    for path, data in files.items():
        with open(os.path.join(name, path) if path else name, "wb") as file:
            file.write(data)


def clear_folder() -> None:
    for entry in os.scandir():
        if entry.is_dir():
            shutil.rmtree(entry)
        elif entry.name not in SYMBOL_FILES:
            os.remove(entry)


def prepare(random: Random, seed: Seed, donor: Seed) -> tuple[list[str], bool]:
    """Writes the files of one run. Returns its arguments, and whether its input is piped."""
    files = {path: parts.join() for path, parts in seed.files.items()}
    path = random.choice(list(files))
    changed, is_piped = mutate(random, seed.files[path], next(iter(donor.files.values())), len(files) == 1)
    words = command_line(random, seed.has_waits, is_piped)
    write_capture("input", {**files, path: changed})
    if "original" in words:
        write_capture("original", files)
    return words, is_piped


def save_finding(folder: Path, fault: str, seed: Seed, words: list[str], is_piped: bool) -> None:
    shutil.copytree(".", folder, dirs_exist_ok=True)
    command = "cat input | " * is_piped + shlex.join(["coldflame", *words])
    (folder / "command").write_text(f"# {fault}, from {seed.name}\n{command}\n")
    print(f"{folder}: {fault}: {command}", flush=True)


def run_share(options: argparse.Namespace, numbers: range) -> Counts:
    """A run depends only on its number, on --seed and on the seeds."""
    own, given = own_seeds(), [seed for folder in options.captures for seed in seeds_in(folder)]
    counts, findings = collections.Counter(), 0
    with tempfile.TemporaryDirectory(dir=IN_MEMORY if os.access(IN_MEMORY, os.W_OK) else None) as folder:
        os.chdir(folder)
        for name, text in SYMBOL_FILES.items():
            Path(name).write_text(text)
        with subprocess.Popen([options.server, str(options.timeout)], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0,
                              env={**os.environ, "HOME": folder, "TMPDIR": folder, "DEBUGINFOD_URLS": ""}) as server:
            for number in numbers:
                random = Random(options.seed << 32 | number)
                seed, donor = random.choices(given if given and random.random() < 0.25 else own, k=2)
                words, is_piped = prepare(random, seed, donor)
                server.stdin.write("\t".join(["input" * is_piped, *words]).encode() + b"\n")
                status = os.waitstatus_to_exitcode(int(server.stdout.read(64)))
                fault = fault_of(status, words, Path("stderr").read_bytes())
                counts[words[0], "finding" if fault else str(status)] += 1
                if fault:
                    save_finding(options.findings / f"finding-{options.seed}-{number}", fault, seed, words, is_piped)
                    findings += 1
                    if findings == MOST_FINDINGS:
                        break
                clear_folder()
    return counts


def print_counts(counts: Counts) -> None:
    rows = {command: [counts[command, outcome] for outcome in OUTCOMES] for command, _ in sorted(counts)}
    for name, cells in {"status": OUTCOMES, **rows, "all": map(sum, zip(*rows.values()))}.items():
        print(f"{name:10}" + "".join(f"{cell:>9}" for cell in cells))


def absolute(path: str) -> Path:
    return Path(path).resolve()


def existing(path: str) -> Path:
    if not os.path.exists(path):
        raise argparse.ArgumentTypeError(f"{path} does not exist")
    return absolute(path)


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/fuzz --mutations", description=__doc__)
    parser.add_argument("runs", type=int)
    parser.add_argument("--seed", type=int, default=1, help="of the random numbers (default: 1)")
    parser.add_argument("--first", type=int, default=0, help="the number of the first run, to repeat one")
    parser.add_argument("--captures", type=existing, action="append", default=[], metavar="DIR",
                        help="start a quarter of the runs from the small captures under DIR; repeatable")
    parser.add_argument("--timeout", type=int, default=20, metavar="SECONDS", help="for one run (default: 20)")
    parser.add_argument("--jobs", type=int, default=1, help=argparse.SUPPRESS)
    parser.add_argument("--server", type=existing, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--findings", type=absolute, required=True, help=argparse.SUPPRESS)
    options = parser.parse_args()

    numbers = range(options.first, options.first + options.runs)
    with concurrent.futures.ProcessPoolExecutor(options.jobs) as pool:
        shares = [pool.submit(run_share, options, numbers[job::options.jobs]) for job in range(options.jobs)]
        counts = sum((share.result() for share in shares), collections.Counter())
    print_counts(counts)
    findings = sum(count for (_, outcome), count in counts.items() if outcome == "finding")
    print(f"{counts.total()} runs from seed {options.seed}, {findings} findings")
    return 1 if findings else 0


if __name__ == "__main__":
    sys.exit(main())
