"""Processes, threads and mappings as of each sample."""
import capture_writer as cw
from capture_writer import CODE, at
from support import leaves
from synthetic_stacks import MODULE, Synthetic


class Processes(Synthetic):
    def test_fork_exec_and_a_reused_pid(self):
        capture = self.capture
        capture.fork(7, 8)
        capture.sample(at(1), pid=8)
        capture.comm(8, "other", is_exec=True)
        capture.mmap(8, CODE, 0x1000, "/bin/other")
        capture.sample(at(1), pid=8, period=2)
        capture.sample(at(1), period=4)
        capture.fork(7, 8, kind=4)
        capture.fork(7, 8)
        capture.sample(at(2), pid=8, period=8)
        self.assertEqual(self.stacks("--pid"), {"app-8;a": 1, "other-8;[other]": 2, "app-7;a": 4, "app-8;b": 8})

    def test_equal_chains_are_located_in_their_own_process(self):
        capture = self.capture
        for pid, start, path in (8, 0x200000, "a"), (9, 0x200000, "b"), (10, 0x300000, "a"), (11, 0x200010, "a"):
            capture.comm(pid, "app")
            capture.mmap(pid, 0x100000, 0x1000, "/lib/leaf.so")
            capture.mmap(pid, start, 0x1000, f"/lib/{path}.so")
        # Enough for each chain to be met again once it is known. Process 11 returns to the start of its mapping.
        for _ in range(200):
            for pid, caller, period in (8, 0x200010, 1), (9, 0x200010, 2), (10, 0x300010, 4), (10, 0x200010, 8), \
                    (8, 0x200000, 16), (11, 0x200010, 32), (11, 0x200020, 64):
                capture.sample([0x100000, caller], pid=pid, period=period)
        self.assertEqual(self.stacks(), {"app;[a.so];[leaf.so]": 200 * 69, "app;[b.so];[leaf.so]": 200 * 2,
                                         "app;[unknown];[leaf.so]": 200 * 56})

    def test_junk_callers_near_zero_keep_their_addresses(self):
        pids = range(8, 16)
        for pid in pids:
            self.capture.comm(pid, "app")
            self.capture.mmap(pid, 0x100000, 0x1000, "/lib/leaf.so")
        for pid in pids:
            for _ in range(100):
                self.capture.sample([0x100000, pid % 2], pid=pid)
        self.assertEqual(self.stacks("--addrs"), {f"app;[unknown <{junk}>];[leaf.so <0>]": 400 for junk in (0, 1)})

    def test_threads_share_mappings_and_keep_any_name(self):
        for tid, name in enumerate([b"x 12 34", b"a;b", b"", b"#c", b"\xe6\x97\x1b[0m", b"[io 7]"], 10):
            self.capture.fork(7, 7, tid)
            self.capture.comm(7, name, tid)
            self.capture.sample(at(1), tid=tid)
        self.assertEqual(set(self.stacks()), {"x_12_34;a", "a:b;a", "[unnamed];a", "#c;a", r"\xe6\x97\x1b[0m;a",
                                              "[io_7];a"})
        self.assertEqual(self.stacks("--root", "process"), {"app;a": 6})

    def test_a_pool_of_threads_is_grouped_as_asked(self):
        for number in range(8):
            self.capture.fork(7, 7, 10 + number)
            self.capture.comm(7, f"work-{number}", 10 + number)
            self.capture.sample(at(1), tid=10 + number)
        self.assertEqual(self.stacks(), {f"work-{number};a": 1 for number in range(8)})
        for options, stack in (["--root=process"], "app;a"), (["--root=none"], "a"), (["--rename", r"-\d+$="], "work;a"):
            self.assertEqual(self.stacks(*options), {stack: 8})

    def test_nameless_frames_keep_their_libraries_apart(self):
        self.capture.mmap(7, 0x200000, 0x1000, "/lib/liba.so", offset=0x3000)
        self.capture.mmap(7, 0x300000, 0x1000, "/lib/libb.so")
        for period, address in enumerate([0x200010, 0x200020, 0x300010, 0x400010, 0x500010], 1):
            self.capture.sample([address, *at(0)], period=period)
        self.assertEqual(self.stacks(), {"app;main;[liba.so]": 3, "app;main;[libb.so]": 3, "app;main;[unknown]": 9})
        self.assertEqual(list(leaves(self.stacks("--addrs"))), ["[liba.so <3010>]", "[liba.so <3020>]", "[libb.so <10>]",
                                                                "[unknown <400010>]", "[unknown <500010>]"])

    def test_a_mapping_cuts_only_what_it_covers(self):
        self.capture.mmap(7, CODE + 0x100, 0x100, "/lib/new.so")
        self.capture.sample(at(2, 1, 0))
        self.assertEqual(self.stacks(), {"app;main;[new.so];b": 1})

    def test_text_on_huge_pages_keeps_its_file(self):
        self.capture.mmap(7, 0x200000, 0x200000, "//anon")
        self.capture.mmap(7, 0x400000, 0x1000, "/bin/big", offset=0x200000)
        self.capture.sample([0x200010])
        self.assertEqual(self.stacks("--addrs"), {"app;[big <10>]": 1})
        self.assertEqual(self.stacks("--perf-compat"), {"app;[perf-7.map]": 1})

    def test_bpf_programs_by_time(self):
        for name, flags in ("bpf_old", 0), ("bpf_old", 1), ("bpf_new", 0):
            self.capture.sideband(17, self.capture.pack("QIHH", MODULE, 64, 1, flags) + cw.padded(name))
            self.capture.sample(kernel=[MODULE + 8])
        self.assertEqual(self.stacks(), {"app;bpf_old": 1, "app;[unknown]": 1, "app;bpf_new": 1})
