"""Fleets of folded text whose truth is known by construction."""
import math
import random
from pathlib import Path

SERVICE = {"main;serve;read": 12, "main;serve;parse": 15, "main;serve;admit;verify": 10, "main;serve;admit;lookup": 20,
           "main;serve;admit;limit": 4, "main;serve;route": 9, "main;serve;reply;encode": 16, "main;serve;reply;deflate": 18,
           "main;serve;reply;log": 6, "main;serve": 1, **{f"main;serve;misc;m{i}": 2 / (1 + i) for i in range(12)}}


def poisson(rng, mean):
    if mean > 40:
        return max(round(rng.gauss(mean, math.sqrt(mean))), 0)
    count, rest = 0, mean - rng.expovariate(1)
    while rest > 0:
        count, rest = count + 1, rest - rng.expovariate(1)
    return count


def deviate(rng, degrees):
    """Normal, or Student's t."""
    return rng.gauss(0, 1) / (math.sqrt(rng.gammavariate(degrees / 2, 2 / degrees)) if degrees else 1)


def write_fleet(folder, seed, steps=14, hosts=8, change=lambda work, step, host: None, samples=5000, spread=0.1, degrees=0,
                day_spread=0, host_spread=0, length_spread=0.2, missing=0, repeats=1, unlike=False):
    """FOLDER/2026-03-DD/webN.R.folded. `change` edits the work of one run; steps and hosts count from 1."""
    rng = random.Random(seed)
    noisiness = {stack: math.exp(0.6 * rng.gauss(0, 1)) if unlike else 1 for stack in SERVICE}
    of_host = [{stack: host_spread * rng.gauss(0, 1) for stack in SERVICE} for _ in range(hosts + 1)]
    for step in range(1, steps + 1):
        of_day = {stack: day_spread * rng.gauss(0, 1) for stack in SERVICE}
        day = Path(folder, f"2026-{3 + (step - 1) // 28:02}-{1 + (step - 1) % 28:02}")
        day.mkdir(parents=True)
        for run in range(hosts * repeats):
            host, work = 1 + run // repeats, dict(SERVICE)
            if rng.random() < missing:
                continue
            change(work, step, host)
            length = samples / sum(SERVICE.values()) * math.exp(length_spread * rng.gauss(0, 1))
            lines = []
            for stack, amount in work.items():
                noise = of_day.get(stack, 0) + of_host[host].get(stack, 0) + spread * deviate(rng, degrees)
                count = poisson(rng, length * amount * math.exp(min(noisiness.get(stack, 1) * noise, 4)))
                lines += [f"{stack} {count}\n"] * (count > 0)
            (day / f"web{host}.{run % repeats}.folded").write_text("".join(lines))
    return folder
