"""The shards of a batch: which inputs each takes, the lock between them, and their join."""
import os

from batch_folders import NAMES, BatchCase
from support import read


class Shards(BatchCase):
    def test_an_inputs_shard_does_not_depend_on_the_others(self):
        parts = self.shards(self.add_stacks(), count=3)
        self.assertEqual([sorted(sum(parts, [])), all(parts)], [sorted(NAMES), True])
        self.assertEqual(self.shards(NAMES[1:], count=3), [[name for name in part if name != NAMES[0]] for part in parts])

    def test_inputs_that_mirror_to_one_name_keep_their_results_apart(self):
        os.mkdir("below")
        os.chdir("below")
        names = ["../a", "__/a", "__/a~2", "__/a.timeline"]
        for name in names:
            self.write(name, f"main 1 1.0: 1 cpu-clock:\n\t1 {name} (x)\n\nmain 1 2.0: 1 cpu-clock:\n\t1 {name} (x)\n\n")
        for shard in range(1, 6):
            self.batch(*names, "--format=folded,svg,timeline", f"--shard={shard}/5")
        entries = self.manifest()["inputs"]
        self.assertEqual(len({output for entry in entries for output in entry["outputs"]}), 3 * len(names))
        for entry in entries:
            self.assertEqual(read("out/" + entry["outputs"][0]).decode(), f"main;{entry['path']} 2\n")

    def test_the_join_notices_an_input_that_nobody_took(self):
        first, second = self.shards(self.add_stacks())
        self.batch(*first[1:], *second[1:], "--format=pprof", "--shard=1/2")
        self.batch(*NAMES, "--format=pprof", "--shard=2/2")
        self.assertEqual(set(self.merged(status=1)), {f"app;{name}" for name in first[1:] + second})
        self.assertRegex(self.stderr, f"{first[0]}: no shard took it, since shard 1/2")
        self.assertEqual([path for path, status in self.statuses().items() if status == "failed"], first[:1])
        self.shards(NAMES)
        self.assertEqual(len(self.merged()), len(NAMES))

    def test_shards_of_other_options_or_inputs_are_not_joined(self):
        first, second = self.shards(self.add_stacks())
        for arguments, complaint in ([*NAMES, "--hide=app"], "different options"), (first + second[1:], "different runs"):
            self.batch(*arguments, "--format=pprof", "--shard=1/2")
            self.assertFalse(os.path.exists("out/manifest.json") or os.path.exists("out/index.html"))
            self.refuses(complaint, "batch", "--out-dir=out", "--join")

    def test_results_of_inputs_that_changed_since_are_not_joined(self):
        first, second = self.shards(self.add_stacks())
        for name in NAMES:
            self.write(name, f"app;{name} 2\n")
        self.batch(*NAMES, "--format=pprof", "--shard=1/2", "--merge=sum.folded")
        self.assertRegex(self.stderr, f"not joined yet: {second[0]}: has changed since shard 2/2")
        self.assertFalse(os.path.exists("out/manifest.json") or os.path.exists("sum.folded"))
        self.assertEqual(self.merged(status=1), {f"app;{name}": 2 for name in first})
        self.assertEqual([path for path, status in self.statuses().items() if status == "failed"], second)
        self.batch(*NAMES, "--format=pprof", "--shard=2/2")
        self.assertEqual(self.merged().total(), 2 * len(NAMES))

    def test_the_join_accepts_inputs_that_were_copied_or_are_out_of_reach(self):
        self.shards(self.add_stacks())
        self.shell("cp host1 copy; mv copy host1; rm host2")
        self.assertEqual(self.merged().total(), len(NAMES))

    def test_only_the_latest_run_is_presented(self):
        self.shards(self.add_stacks(), count=3)
        self.shards(NAMES[:4])
        self.assertEqual(set(self.merged()), {f"app;{name}" for name in NAMES[:4]})
        self.batch(NAMES[5], "--format=pprof")
        self.assertEqual([self.merged(), list(self.statuses())], [{"app;host5": 1}, ["host5"]])
        self.assertNotIn(b"host0", read("out/index.html"))
        self.assertTrue(os.path.exists("out/host0.pb.gz"))

    def test_a_failure_in_the_only_shard_fails_the_join(self):
        self.batch(*self.add_stacks(["a"]), self.write("empty", ""), "--shard=1/1", status=1)
        self.refuses("1 of 2 inputs failed", "batch", "--out-dir=out", "--join")

    def test_a_killed_run_leaves_nothing_to_join(self):
        self.batch(*self.add_stacks(["a"]), "--format=pprof")
        run = self.start_until_stuck("a", "stuck", "--format=pprof", "--hide=app")
        run.kill()
        run.wait()
        self.assertFalse(os.path.exists("out/manifest.json"))
        self.refuses("has not finished", "batch", "--out-dir=out", "--join", "--merge=sum.folded")

    def test_merge_refuses_a_part_that_was_replaced(self):
        self.batch(*self.add_stacks(["a", "b"]), "--format=pprof")
        self.write("out/a.pb.gz", read("out/b.pb.gz"))
        self.refuses("a.pb.gz: .*not what the batch wrote", "batch", "--out-dir=out", "--join", "--merge=sum.folded")

    def test_a_running_batch_admits_only_its_own_other_shards(self):
        parts = self.shards(self.add_stacks(["a", "stuck"]))
        own, other = ("1/2", "2/2") if "stuck" in parts[0] else ("2/2", "1/2")
        os.remove("stuck")
        run = self.start_until_stuck("a", "stuck", f"--shard={own}")
        for options in [], [f"--shard={own}"], [f"--shard={other}", "--no-inline"], ["--shard=3/3"]:
            self.refuses("another batch is writing", "batch", "a", "--out-dir=out", *options)
        self.batch("a", "stuck", f"--shard={other}")
        self.writer.write("app 1\n")
        self.writer.close()
        self.assertEqual([run.wait(), self.statuses()], [0, {"a": "ok", "stuck": "ok"}])
