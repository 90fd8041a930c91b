"""One workload on each architecture, against perf's readings."""
import collections
import re

from shared_captures import CAPTURES, Shared, capture, table
from support import leaves, read, share

OWN_FUNCTION = (r";(main|chain_.|leaf_spin|run_[a-z]+|hash_block|recurse|sort_once|compare_keys|shapes_\w+|on_shape|"
                r"read_zeros|touch_pages|poll_clock|cpu_us|nap|worker_main|worker_step|before_exec|child_\w+)(;|$)")

# The calls among the workload's own functions, from its source.
CALLS = {"main": "chain_a run_inlined run_recursion run_sort run_library run_syscalls run_vdso run_naps spawn_child "
                 "child_loop", "chain_a": "chain_b", "chain_b": "chain_c", "chain_c": "leaf_spin",
         "run_inlined": "hash_block", "run_recursion": "recurse", "recurse": "recurse leaf_spin", "run_sort": "sort_once",
         "sort_once": "compare_keys", "run_library": "shapes_render", "shapes_render": "shapes_fill on_shape",
         "on_shape": "leaf_spin", "run_syscalls": "read_zeros touch_pages", "run_vdso": "poll_clock", "run_naps": "nap",
         "spawn_child": "before_exec", "before_exec": "leaf_spin", "child_loop": "child_leaf",
         "worker_main": "worker_step", "worker_step": "leaf_spin"}
OWN = {*CALLS, *" ".join(CALLS.values()).split()}


def follows_call_tree(stack):
    own = [frame for frame in stack.split(";") if frame in OWN]
    return (own[0] in ("main", "worker_main") and "[truncated]" not in stack
            and all(callee in CALLS.get(caller, "").split() for caller, callee in zip(own, own[1:]))
            and ("recurse;leaf_spin" not in stack or own.count("recurse") == 12))


class Architectures(Shared):
    def test_counts_and_frame_pointer_stacks(self):
        for name, *_, samples, _ in table(CAPTURES)[1:]:
            with self.subTest(name):
                self.assertEqual(self.count(*capture(name)).total(), int(samples))
                # On arm64 perf takes a stale link register for the caller where its unwinder fails.
                if "dwarf" not in name and not name.startswith("arm64"):
                    self.agrees(name, "--perf-compat")

    def test_whole_stacks(self):
        names = [row[0] for row in table(CAPTURES) if "dwarf" in row[0]] + ["arm64/fp", "arm64/old-fp", "arm64/pac-fp"]
        for name in names:
            with self.subTest(name):
                stacks = self.count(*capture(name), "--no-inline")
                own = collections.Counter({s: n for s, n in stacks.items() if re.search(OWN_FUNCTION, s)})
                self.assertGreaterEqual(share(own, ";(main|worker_main)(;|$)"), 0.97)
                for path in ("main;chain_a;chain_b;chain_c;leaf_spin", "main;run_recursion(;recurse){12};leaf_spin",
                             "run_sort;sort_once;qsort", "run_library;shapes_render;shapes_fill",
                             "worker_main;worker_step;leaf_spin", "main;child_loop;child_leaf"):
                    self.assertGreater(share(own, path), 0, path)
                if "exidx" not in name:
                    self.assertGreater(share(self.count(*capture(name)), "hash_block;inl_rounds;inl_mix"), 0)

    def test_unwinding_agrees_where_the_reference_is_good(self):
        for name in ("x86_64-new/dwarf", "x86_64-new/dwarf-z", "x86_64-new/defer", "s390x/dwarf", "arm64/dwarf",
                     "arm64/dwarf-z", "armhf/dwarf", "armhf/exidx-dwarf-z"):
            self.agrees(name, "--no-inline", flags=["--longer"])

    def test_the_call_tree_on_riscv64_and_ppc64le(self):
        for name in "riscv64/dwarf", "ppc64le/dwarf", "ppc64le/fp":
            stacks = self.count(*capture(name), "--no-inline")
            own = collections.Counter({s: n for s, n in stacks.items() if OWN & set(s.split(";"))})
            self.assertGreater(own.total(), 0.9 * stacks.total(), name)
            self.assertGreaterEqual(sum(n for s, n in own.items() if follows_call_tree(s)), 0.97 * own.total(), name)

    def test_ppc64le_chains_have_no_doubled_or_stray_frame(self):
        stacks = self.count(*capture("ppc64le/fp"), "--no-inline")
        self.assertLess(share(stacks, r";(?!recurse;)([^;\[]+);\1(;|$)|\[unknown\]|\[ld64.so.2\];on_shape"), 0.02)

    def test_broken_riscv64_chains_are_short(self):
        stacks = self.count(*capture("riscv64/fp"))
        percent = float(re.search(r"([\d.]+)% of the chains are short", self.stderr)[1])
        # Any nameless frame of the loader might be its entry point.
        self.assertAlmostEqual(percent / 100, 1 - share(stacks, r";(main|worker_main)(;|$)|\[ld-linux"), delta=0.05)
        self.assertNotIn("-fno-omit-frame-pointer", self.stderr)

    def test_signal_frames_on_arm64(self):
        stacks = self.count(*capture("arm64-extra/signal-dwarf"), "--no-inline")
        raised = r"raise;(\[libc.so.6\];)*__kernel_rt_sigreturn"
        paths = [f"run_raise;{raised};on_raise", "run_alarm;wait_leaf;__kernel_rt_sigreturn;on_alarm",
                 f"run_nested;{raised};on_outer;{raised};on_inner"]
        shares = [share(stacks, f";main;{path};spin_unit") for path in paths]
        self.assertGreater(min(shares), 0.25)
        self.assertAlmostEqual(sum(shares), share(stacks, "spin_unit|leaf_spin"))
        self.assertGreaterEqual(share(stacks, ";main;run_"), 0.97)

    def test_a_healthy_capture_gives_no_warning(self):
        self.coldflame("svg", *capture("x86_64-new/fp"), "--strict")
        self.assertEqual(self.stderr, "")

    def test_a_diff_across_architectures_lines_functions_up(self):
        *before_symbols, before = capture("x86_64-new/dwarf")
        text = self.coldflame("diff", *before_symbols, before, *capture("arm64/dwarf"), "--format=folded", "--no-inline")
        self.assertRegex(text, r";main;chain_a;chain_b;chain_c;leaf_spin [1-9]\d* [1-9]\d*\n")

    def test_annotate(self):
        for arch, multiply in [("x86_64-new", "imul"), ("arm64", "madd"), ("armhf", "mla"), ("s390x", "msfi"),
                               ("ppc64le", "mul|madd")]:
            listing = self.coldflame("annotate", "leaf_spin", *capture(f"{arch}/dwarf"))
            self.assertRegex(listing, rf"workload.c:53(.|\n)*({multiply})")

    def test_tracepoint_fields_and_waits(self):
        trace = read(CAPTURES / "x86_64-new/sched-switch.trace.txt.xz").decode()
        fields = re.findall(r"(\w+)=", re.search(r"prev_comm=.*", trace)[0])
        for field in fields:
            theirs = collections.Counter(re.findall(rf"({field}=.*?)(?= \w+=| ==>|$)", trace, re.M))
            self.assertEqual(leaves(self.fold(*capture("x86_64-new/sched-switch"), "--field", field)), theirs)
        waits = self.fold(*capture("x86_64-new/sched-switch"), "--off-cpu", "--comms", "wl-fp")
        asleep, slept = {}, 0
        for time, name, leaving, state, coming in re.findall(
                r"([\d.]+): .*prev_comm=(.*) prev_pid=(\d+).*prev_state=(\S+).*next_pid=(\d+)", trace):
            slept += float(time) - asleep.pop(coming, float(time))
            if (name, state) == ("wl-fp", "S"):
                asleep[leaving] = float(time)
        self.assertAlmostEqual(share(waits, "sleeping") * waits.total() / 1e9, slept, delta=1e-4)
