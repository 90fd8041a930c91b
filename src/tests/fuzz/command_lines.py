"""Random command lines, of every command that reads a capture."""
from random import Random

from input_matrix import FOR_ANY
from support import TESTDATA

GRAPH = ["--reverse", "--flame", "--colors module", "--colors hot", "--minwidth 5%", "--width 100"]
OTHER_EVENTS = ["--with page-faults", "--with sched:sched_switch"]
# INPUT is the changed capture, and ORIGINAL its seed. Each command has forms, and options of its own.
COMMANDS = {
    "svg": (["INPUT", "INPUT --flamechart", "INPUT --format html", "INPUT --format html --source"], GRAPH + OTHER_EVENTS),
    "fold": (["INPUT", "INPUT", "INPUT ORIGINAL", "ORIGINAL INPUT"], []),
    "diff": ([f"{sides} --format {name}" for name in ("svg", "html", "text", "json", "folded")
              for sides in ("ORIGINAL INPUT", "INPUT ORIGINAL", "--before ORIGINAL --before INPUT --after ORIGINAL")],
             ["--scale share", "--scale time", "--scale none", "--scale 2:3", "--fail-on-regression 1", "--reverse"]),
    "top": (["INPUT", "INPUT --json", "INPUT --format csv", "INPUT --tree", "INPUT --callers a", "INPUT --callees main"],
            ["--sort total", "--percent-limit 2", "--limit 0", *OTHER_EVENTS]),
    "info": (["INPUT", "INPUT --json"], []),
    "timeline": ([f"INPUT --format {name}" for name in ("text", "svg", "html", "json")], []),
    "annotate": (["scan_index INPUT", "draw_widget INPUT --json", "main INPUT"], OTHER_EVENTS),
    "export": ([f"INPUT --format {name}" for name in ("pprof", "cfp", "speedscope", "cpuprofile", "script")], []),
    "batch": ([f"INPUT --out-dir out --format {names}" for names in ("svg", "html", "folded,top", "info,timeline", "cfp,pprof")],
              ["ORIGINAL", "--merge out/all.cfp", "--merge out/all.svg"]),
    "fleet": ([f"INPUT ORIGINAL --format {name}" for name in ("text", "json", "html", "csv")],
              ["--function a", "--step (input|original)", "--host (input|original)"]),
    "pack": (["INPUT -o out"], []),
}
# The slowest are chosen less often.
CHOICES = ["svg", "fold", "top", "export", "info", "timeline", "diff"] * 7 + ["annotate"] * 4 + ["batch", "fleet", "pack"]
JOBS = [1] * 14 + [2] * 4 + [3, 8]
TAKE_NO_PIPE = ["batch", "fleet"]
FOR_WAITS = ["--off-cpu", "--wall", "--wakers", "--event sched:sched_switch", "--event sched:sched_switch --field prev_state",
             "--event sched:sched_switch --where prev_state==1", "--event sched:sched_switch --weight prev_pid"]
FOR_THE_RUN = ["--strict", "--verbose", "--quiet", "--perf-compat", "--no-join", "--max-spool 64K"]


def command_line(random: Random, has_waits: bool, is_piped: bool) -> list[str]:
    command = random.choice([name for name in CHOICES if not (is_piped and name in TAKE_NO_PIPE)])
    forms, own_options = COMMANDS[command]
    options = [random.choice(forms), f"--jobs {random.choice(JOBS)}"]
    if own_options and random.random() < 0.4:
        options.append(random.choice(own_options))
    if random.random() < 0.15:
        options.append(random.choice(FOR_THE_RUN))
    if command != "pack":
        if has_waits and random.random() < 0.6:
            options.append(random.choice(FOR_WAITS))
        options += random.sample(FOR_ANY, random.choice([0, 0, 0, 1, 1, 2]))
    if random.random() < 0.95:
        options.append("--no-host-symbols")
    if random.random() < 0.85:
        options.append("--symbols SYMBOLS")
    words = {"INPUT": "-" if is_piped else "input", "ORIGINAL": "original", "SYMBOLS": str(TESTDATA / "symbols")}
    return [command, *(words.get(word, word) for word in " ".join(options).split())]
