"""A capture with what testdata/ lacks: CPUs, cgroups, the kernel, generated and nameless code, idling and a tracepoint.

Run as a program, it writes the capture to standard output.
"""
import random
import sys

import capture_writer as cw

SHOP_START, LIBRARY = 0x400000, 0x7000000
SYMBOL_FILES = {"perf-7.map": cw.perf_map("interpret", "compiled"),
                "kallsyms": f"{cw.TEXT:x} T _text\n{cw.TEXT + 0x100:x} T system_call\n{cw.TEXT + 0x200:x} T idle\n"
                            f"{cw.TEXT + 0x300:x} T _etext\n"}
SWITCH_FIELDS = [("pid_t prev_pid", 8, 4, 1), ("long prev_state", 12, 8, 1), ("pid_t next_pid", 20, 4, 1)]


def varied_capture() -> cw.Capture:
    fields = cw.USUAL | cw.CGROUP
    capture = cw.Capture().event(fields=fields).event("sched:sched_switch", 2, 33, fields | cw.RAW).process()
    capture.tracepoint(33, SWITCH_FIELDS)
    capture.kernel()
    capture.mmap(7, SHOP_START + 0x1000, 0x1000, "/bin/shop", 0x1000)
    capture.mmap(7, LIBRARY, 0x2000, "/lib/libgone.so")
    for number, path in (5, "/pods/web"), (6, "/pods/db"):
        capture.sideband(19, capture.words([number]) + cw.padded(path))
    capture.fork(7, 7, 8)
    capture.comm(7, "work 1", 8)
    capture.fork(7, 9)

    shop = [SHOP_START + offset for offset in (0x1207, 0x1239, 0x128e, 0x1329, 0x109e)]
    chains = [shop, shop[2:], [*cw.at(1, 1, 0), *shop[3:]], [LIBRARY + 16, *shop[3:]], [LIBRARY + 32, *shop[3:]]]
    generator = random.Random(1)
    for step in range(200):
        time = 10**9 + step * 10**6
        pid, tid = generator.choice([(7, 7), (7, 8), (9, 9)])
        where = dict(pid=pid, tid=tid, cpu=generator.randrange(2))
        user, cgroup = generator.choice(chains), capture.words([5 if pid == 7 else 6])
        capture.sample(user, [cw.TEXT + 0x110] * (step % 3 == 0), period=1000 + step, time=time, tail=cgroup, **where)
        if step % 4 == 0:
            leaving = capture.raw(capture.pack("8xiqi", tid, generator.randrange(3), 0))
            returning = capture.raw(capture.pack("8xiqi", 0, 0, tid))
            idle = dict(kernel=[cw.TEXT + 0x210], pid=0, cpu=where["cpu"])
            capture.sample(user, event=1, time=time + 100_000, tail=leaving + cgroup, **where)
            capture.sample(period=500, time=time + 200_000, tail=cgroup, **idle)
            capture.sample(event=1, time=time + 900_000, tail=returning + cgroup, **idle)
    return capture


if __name__ == "__main__":
    sys.stdout.buffer.write(bytes(varied_capture()))
