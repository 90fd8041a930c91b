"""What fleet finds in seeded simulations. FLEET_SEEDS=200 runs enough of them to measure the rates."""
import os
import shutil

from simulated_fleets import SERVICE, write_fleet
from support import Case

SEEDS = int(os.environ.get("FLEET_SEEDS", 2))
VERIFY, ENCODE = "main;serve;admit;verify", "main;serve;reply;encode"
NOISES = {"normal": {}, "heavy tails": {"degrees": 3}, "short and unequal": {"samples": 150, "length_spread": 1},
          "uneven": {"degrees": 3, "unlike": True, "day_spread": 0.05, "host_spread": 0.05}}


def scaled(prefix, factor, when):
    def change(work, step, host):
        for stack in work:
            work[stack] *= factor if stack.startswith(prefix) and when(step, host) else 1
    return change


def replaced(old, new, when=lambda step, host: step >= 5):
    def change(work, step, host):
        if when(step, host):
            work.update({stack: 0 for stack in old} | new)
    return change


class Statistics(Case):
    def findings(self, seed=1, **fleet):
        report = self.json("fleet", "-j1", write_fleet("fleet", seed, **fleet))
        shutil.rmtree("fleet")
        return sorted([(found["kind"], found["name"], int(found["at"][-2:])) for found in report["changes"]] +
                      [(found["host"], found["name"], int(found["since"][-2:])) for found in report["outliers"]])

    def finds(self, change, *expected, steps=8, hosts=5, **fleet):
        self.assertEqual(self.findings(change=change, steps=steps, hosts=hosts, **fleet), sorted(expected))

    def test_unchanged_fleets(self):
        alarms = {(steps, hosts, name): sum(bool(self.findings(100 * seed + steps, steps=steps, hosts=hosts, **noise))
                                            for seed in range(SEEDS))
                  for steps, hosts in [(14, 8), (14, 1), (6, 2), (2, 8), (1, 12)] for name, noise in NOISES.items()}
        print("#", {fleet: count for fleet, count in alarms.items() if count})
        self.assertLessEqual(sum(alarms.values()), 0.05 * SEEDS * len(alarms))

    def test_lasting_changes(self):
        self.finds(scaled(VERIFY, 1.5, lambda step, host: step >= 5), ("regression", "verify", 5))
        self.finds(scaled(VERIFY, 0.5, lambda step, host: step >= 5), ("improvement", "verify", 5),
                   steps=14, hosts=8, degrees=3, missing=0.2)
        self.finds(scaled(VERIFY, 2, lambda step, host: step == 8), ("regression", "verify", 8))
        self.finds(scaled(VERIFY, 2, lambda step, host: step >= 6), ("regression", "verify", 6), steps=12, hosts=1)
        self.finds(scaled(VERIFY, 2, lambda step, host: step == 2), ("regression", "verify", 2), steps=2, hosts=1, repeats=7)

    def test_a_wide_regression_makes_nothing_else_an_improvement(self):
        self.finds(scaled("main;serve;admit;lookup", 5, lambda step, host: step >= 5), ("regression", "lookup", 5))

    def test_a_call_tree_is_reported_at_its_top(self):
        self.finds(replaced([], {f"main;serve;audit;part{i}": 3 for i in range(6)}), ("regression", "audit", 5))
        self.finds(scaled("main;serve;misc", 3, lambda step, host: step >= 5), ("regression", "misc", 5))

    def test_two_causes_at_one_step(self):
        self.finds(replaced([], {VERIFY: 20, ENCODE: 30}), ("regression", "verify", 5), ("regression", "encode", 5))

    def test_transient_changes(self):
        self.finds(scaled(VERIFY, 2, lambda step, host: step in (3, 4)), ("transient", "verify", 3))
        self.finds(replaced([], {"main;rotate": 8}, lambda step, host: step == 4), ("transient", "rotate", 4), hosts=1)

    def test_moved_cost(self):
        admit = {stack: work for stack, work in SERVICE.items() if ";admit;" in stack}
        self.finds(replaced([], {ENCODE: 8, ENCODE + ";header": 8}), ("moved", "header", 5))
        self.finds(replaced([VERIFY], {"main;serve;admit;check": 10}), ("moved", "check", 5))
        allow = {stack.replace("admit", "allow"): work for stack, work in admit.items()}
        self.finds(replaced(admit, allow), ("moved", "allow", 5))
        self.finds(replaced([VERIFY], {"main;serve;admit": 10}), ("moved", "verify", 5))

    def test_a_dearer_replacement_is_no_move(self):
        self.finds(replaced([VERIFY], {"main;serve;admit;check": 13.5}), ("regression", "check", 5), ("improvement", "verify", 5))

    def test_odd_hosts(self):
        self.finds(scaled(VERIFY, 2, lambda step, host: host == 2), ("web2", "verify", 1), missing=0.2)
        self.finds(scaled(VERIFY, 3, lambda step, host: host == 2 and step >= 9), ("web2", "verify", 9), steps=12)
        self.finds(replaced([], {"main;clock": 8}, lambda step, host: host == 3), ("web3", "clock", 1), steps=1)
        self.finds(scaled("main", 10, lambda step, host: host == 2))
