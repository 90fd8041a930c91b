"""Runs of a made-up program, with noise between them. Run as a program, it prints the figures of coldflame-diff(1)."""
import json
import math
import random
import subprocess
import tempfile
from pathlib import Path

from support import COLDFLAME

# Forty functions under eight callers. f2 has 8% of the whole.
COSTS = {f"main;group{i % 8};f{i}": 1 / (i + 1) for i in range(40)}
TARGET = "main;group2;f2"


def normal(generator):
    return 0.05 * generator.gauss(0, 1)


def heavy_tailed(generator):
    """Student's t with 2 degrees of freedom, whose variance is infinite."""
    return max(-3, min(3, 0.05 * generator.gauss(0, 1) / math.sqrt(generator.expovariate(1))))


def poisson(generator, mean):
    if mean > 50:
        return max(0, round(generator.gauss(mean, math.sqrt(mean))))
    count, time = 0, generator.expovariate(1)
    while time < mean:
        count, time = count + 1, time + generator.expovariate(1)
    return count


def one_run(generator, costs, samples, noise):
    """The load, each caller and each function vary on their own. Every seventh function varies four times as much."""
    load = samples / sum(COSTS.values()) * generator.uniform(0.8, 1.2)
    groups = [noise(generator) / 2 for _ in range(8)]
    lines = []
    for i, (stack, cost) in enumerate(costs.items()):
        deviation = groups[i % 8] + noise(generator) * (4 if i % 7 == 6 else 1)
        lines.append(f"{stack} {poisson(generator, load * cost * math.exp(min(deviation, 3)))}\n")
    return "".join(lines)


def compare(generator, runs, samples, noise, after=COSTS):
    with tempfile.TemporaryDirectory() as folder:
        for side, costs in ("before", COSTS), ("after", after):
            Path(folder, side).mkdir()
            for run in range(runs):
                Path(folder, side, f"{run}.folded").write_text(one_run(generator, costs, samples, noise))
        return json.loads(subprocess.check_output([COLDFLAME, "diff", "-q", "-j1", "--json", "before", "after"], cwd=folder))


def reports_anything(result):
    return bool(result["causes"] or result["regressions"] or result["improvements"])


def smallest_growth_found(generator, runs, samples):
    """The first step at which 16 of 20 comparisons name the function."""
    for growth in 15, 20, 25, 30, 40, 50, 60, 80, 100, 125, 150, 200, 300:
        after, missed = {**COSTS, TARGET: COSTS[TARGET] * (1 + growth / 100)}, 0
        for _ in range(20):
            missed += "f2" not in [cause["name"] for cause in compare(generator, runs, samples, normal, after)["causes"]]
            if missed > 4:
                break
        else:
            return f"+{growth}%"
    return "more"


def main():
    generator = random.Random(1)
    for runs in 1, 2, 3, 5, 10:
        found = [smallest_growth_found(generator, runs, samples) for samples in (1000, 10000, 100000)]
        alarms = [sum(reports_anything(compare(generator, runs, 10000, noise)) for _ in range(200)) / 200
                  for noise in (normal, heavy_tailed)]
        print(f"{runs:4}", *(f"{text:>9}" for text in found), *(f"{rate:10.1%}" for rate in alarms), flush=True)


if __name__ == "__main__":
    main()
