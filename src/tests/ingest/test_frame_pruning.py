"""Joins in captures with so many short-lived threads that their known frames are pruned on the way."""
import capture_writer as cw
from call_frames import FUNCTION_BYTES, X86_64, debug_frame
from capture_writer import Capture, at
from synthetic_stacks import Synthetic

A, B, C = 1, 2, 3
EXIT, SWITCH, SWITCH_OUT = 4, 14, 1 << 13
DEPTH = 100
THREADS = 3000
WITH_STACK = {"registers": 0b111 << 6, "stack": 2048}
START = 0x401000
OUTERMOST = debug_frame(X86_64, [b"\x07\x10"])  # the return address is undefined
WAY_DOWN = ";c" * (DEPTH + 1)


class Pruning(Synthetic):
    def stacks(self, *options):
        program = cw.elf(("_start", bytes(FUNCTION_BYTES)), debug_frame=OUTERMOST)
        return super().stacks("-s", self.write("start", program), *options)

    def start_process(self):
        self.capture.process().mmap(7, START, 0x1000, "/bin/start", 0x1000)

    def sample(self, tid, caller, cut=False, raw=b"", **options):
        """Of _start > caller > c > ... > c, by frame pointers. A cut one has only the innermost ten frames."""
        callers = [*at(*[C] * DEPTH, caller), START + 8]
        top = 0x7000
        stack = [word for level, address in enumerate(callers, 1) for word in (top + 16 * level, address)]
        if cut:
            del stack[20:]
        size = 8 * len(stack)
        self.capture.sample(tid=tid, tail=raw + self.capture.words([2, top, top, *at(C), size, *stack, size]), **options)

    def pass_threads(self, **options):
        """Every third has a cut sample first, and every third one last."""
        for tid in range(1000, 1000 + THREADS):
            caller = A if tid % 2 else B
            self.capture.fork(7, 7, tid)
            for cut in ([True, False], [False, True], [False])[tid % 3]:
                self.sample(tid, caller, cut, **options)
            self.capture.fork(7, 7, tid, kind=EXIT)
            self.capture.end_round()

    def test_ended_and_lasting_threads(self):
        self.capture = Capture().event(fields=cw.USUAL | cw.REGS | cw.STACK, **WITH_STACK)
        self.start_process()
        for tid in 8, 9, 10:
            self.capture.fork(7, 7, tid)
        self.sample(8, A)
        self.sample(9, B, cut=True, period=10**4)
        self.sample(10, A)
        self.sample(10, A, cut=True, period=10**5)
        self.pass_threads()
        self.sample(8, A, cut=True, period=10**6)
        self.sample(9, B)
        self.sample(10, B)
        each = THREADS * 5 // 6
        for jobs in "-j1", "-j4":
            self.assertEqual(self.stacks(jobs), {"app;_start;a" + WAY_DOWN: each + 2 + 10**6,
                                                 "app;_start;b" + WAY_DOWN: each + 2 + 10**4,
                                                 "app;[truncated]" + ";c" * 11: 10**5})

    def test_a_waker_that_ends_long_before_the_wait_does(self):
        fields = cw.USUAL | cw.RAW | cw.REGS | cw.STACK
        capture = self.capture = Capture().event("sched:sched_switch", 2, 33, fields, [cw.CONTEXT_SWITCH], **WITH_STACK)
        capture.event("sched:sched_waking", 2, 34, fields, **WITH_STACK)
        self.start_process()
        capture.tracepoint(33, [("long prev_state", 8, 8, 1)])
        capture.tracepoint(34, [("pid_t pid", 8, 4, 1)])

        def waking(tid):
            return {"event": 1, "raw": capture.raw(capture.pack("8xi", tid))}

        capture.fork(7, 7, 8)
        self.sample(7, A, raw=capture.raw(capture.pack("8xq", 1)))
        capture.sideband(SWITCH, b"", 7, misc=SWITCH_OUT)
        self.sample(8, B, **waking(99))
        self.sample(8, B, cut=True, **waking(7))
        capture.fork(7, 7, 8, kind=EXIT)
        self.pass_threads(**waking(99))
        capture.sideband(SWITCH, b"", 7)
        wait = f"app;_start;a{WAY_DOWN}"
        for jobs in "-j1", "-j4":
            self.assertEqual(set(self.stacks("--wakers", jobs)),
                             {f"{wait};[sleeping];[woken by thread];app;_start;b{WAY_DOWN}", f"{wait};[runnable]"})
