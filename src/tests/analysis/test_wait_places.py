"""Waits are ranked and compared by their places."""
import random

from support import SHOP, TESTDATA
from waiting import MS, Waiting, WaitingCase

USUAL = {"main;next_job": 1, "main;flush_log": 1, "main;join": 1}


def in_turns(lengths, rounds=200, seed=1):
    """One thread, whose waits are about so many milliseconds long and 1 ms apart."""
    capture, time, chance = Waiting(), 0, random.Random(seed)
    for _ in range(rounds):
        for stack, length in lengths.items():
            length = int(length * MS * chance.uniform(0.9, 1.1))
            capture.wait(stack, time, length)
            time += length + MS
    return capture


class Places(WaitingCase):
    def selves(self, *words):
        return {row["name"]: round(row["self"], 3) for row in self.json("top", *words)["functions"] if row["self"]}

    def test_top_and_the_header(self):
        capture = Waiting()
        capture.wait("main;lock_row", 0, 6 * MS)
        capture.wait("main;next_job", 10 * MS, 3 * MS)
        capture.wait("", 0, MS, tid=8, kernel="kthread;worker_thread;schedule;__schedule")
        for tick in range(10):
            capture.run("main;serve", (20 + tick) * MS, kernel="do_syscall_64")
        self.coldflame("export", self.save("c.data", capture), "-o", "c.cfp")
        self.coldflame("export", "--off-cpu", "c.data", "--format", "script", "-o", "c.script")
        places = {"lock_row": 0.6, "next_job": 0.3, "worker_thread": 0.1}
        for words in ("--off-cpu", "c.data"), ("--off-cpu", "c.cfp"), ("c.script",):
            self.assertEqual(self.selves(*words), places)
            self.assertEqual({row["margin"] for row in self.json("top", *words)["functions"]}, {None})
        self.assertEqual(self.selves("--off-cpu", "c.data", "--hide", "lock_row|next_job"), {"main": 0.9, "worker_thread": 0.1})
        self.assertEqual(self.selves("--off-cpu", "c.data", "--callees", "main"), {"lock_row": 0.6, "next_job": 0.3})
        self.assertRegex(self.coldflame("top", "--off-cpu", "c.data"),
                         r"60.00% +- +60.00% +1  lock_row.*\n +60.00% < main < app\n")
        for words in (), ("--reverse", "--flamechart"):
            picture = self.coldflame("svg", "--off-cpu", "c.data", *words)
            self.assertIn("lock_row 60.0% · next_job 30.0% · worker_thread 10.0%", picture)
            self.assertNotIn("too few samples to trust</title>", picture)
        # Time on a CPU stays with the kernel's function, and keeps its margin.
        wall = {row["name"]: row for row in self.json("top", "--wall", "c.data")["functions"]}
        self.assertEqual([wall[name]["self"] for name in ("do_syscall_64", "lock_row")], [0.5, 0.3])
        self.assertGreater(wall["do_syscall_64"]["margin"], 0)
        self.assertIsNone(wall["lock_row"]["margin"])

    def test_a_recorded_place(self):
        self.assertIn("wait_for_disk", self.selves("--off-cpu", *SHOP, TESTDATA / "wait.data.xz", "--hide-module", "libc"))

    def test_annotate_agrees_with_top(self):
        rows = self.json("annotate", "--off-cpu", "wait_for_disk", *SHOP, TESTDATA / "wait.data.xz")["instructions"]
        address = next(row["address"] for row in rows if row["samples"])
        capture = Waiting()
        capture.mmap(7, 0x401000, 0x1000, "/shop", offset=0x1000)
        capture.wait([int(address, 16)], 0, 3 * MS)
        capture.wait("main;next_job", 10 * MS, MS)
        words = "--off-cpu", self.save("c.data", capture), *SHOP
        self.assertEqual(self.selves(*words)["wait_for_disk"], 0.75)
        self.assertIn("self: 75.00% of the profile, 1 sample; in its calls: 0.00%",
                      self.coldflame("annotate", "wait_for_disk", *words))
        rows = self.json("annotate", "wait_for_disk", *words)["instructions"]
        self.assertEqual([row["address"] for row in rows if row["samples"]], [address])

    def causes(self, before, after, status):
        self.save("before.data", in_turns(before))
        self.save("after.data", in_turns(after, seed=2))
        found = self.json("diff", "--off-cpu", "--fail-on-regression", "10", "before.data", "after.data", status=status)
        return {cause["name"]: cause["path"] for cause in found["causes"] if cause["kind"] == "worse"}

    def test_the_gate_names_the_place(self):
        self.assertEqual(self.causes(USUAL, USUAL, 0), {})
        self.assertEqual(self.causes(USUAL, {**USUAL, "main;lock_row": 2}, 3), {"lock_row": ["app", "main", "lock_row"]})
        self.assertEqual(list(self.causes(USUAL, {**USUAL, "main;flush_log": 3}, 3)), ["flush_log"])

    def test_all_waits_grow(self):
        self.assertEqual(list(self.causes(USUAL, dict.fromkeys(USUAL, 2), 3)), ["main"])
        self.assertEqual(list(self.causes({"main;lock_row": 1}, {"main;lock_row": 4}, 3)), ["lock_row"])

    def test_idle_time_that_becomes_a_wait_for_a_lock_has_not_moved(self):
        # The C library and the kernel both have a futex_wait.
        before = {**USUAL, "main;poll;futex_wait": 6}
        after = {**USUAL, "main;poll;futex_wait": 1, "main;lock_row;futex_wait": 5}
        self.assertEqual(list(self.causes(before, after, 3)), ["lock_row"])

    def test_a_new_tree_of_waits_is_named_by_its_inner_function(self):
        self.assertEqual(self.causes(USUAL, {**USUAL, "main;serve;lock_row": 3}, 3),
                         {"lock_row": ["app", "main", "serve", "lock_row"]})

    def test_refactoring_is_no_regression(self):
        before = {**USUAL, "main;lock_row;futex_wait": 3}
        self.assertEqual(self.causes(before, {**USUAL, "main;wrapper;lock_row;futex_wait": 3}, 0), {})
        self.assertEqual(self.causes(before, {**USUAL, "main;renamed;futex_wait": 3}, 0), {})

    def test_one_long_wait_is_mentioned(self):
        after = in_turns(USUAL)
        after.wait("main;lock_row", 0, 400 * MS, tid=8)
        self.json("diff", "--off-cpu", self.save("before.data", in_turns(USUAL)), self.save("after.data", after))
        self.assertRegex(self.stderr, "lock_row gained 6.% of the total, but in too few waits")

    def test_fleet(self):
        paths = []
        for day in range(1, 9):
            late = {"main;poll;futex_wait": 1, "main;lock_row;futex_wait": 5} if day > 4 else {}
            capture = in_turns({**USUAL, "main;poll;futex_wait": 6, **late}, rounds=100, seed=day)
            paths.append(self.save(f"2026-03-0{day}.data", capture))
        changes = self.json("fleet", "--off-cpu", *paths)["changes"]
        self.assertEqual([(each["name"], each["at"]) for each in changes if each["kind"] == "regression"],
                         [("lock_row", "2026-03-05")])
