"""The registers of each architecture, and unwind rules for the functions of capture_writer.elf()."""
import struct
from collections import namedtuple

# Registers are by perf's numbers, except `columns`: DWARF's numbers of the stack pointer and the return address.
Arch = namedtuple("Arch", "name machine word mask pc sp link columns cfa")
X86_64 = Arch("x86_64", 62, 8, 0x1ff, 8, 7, None, (7, 16), 8)
I386 = Arch("i686", 3, 4, 0x1ff, 8, 7, None, (4, 8), 4)
ARM64 = Arch("aarch64", 183, 8, 2**33 - 1, 32, 31, 30, (31, 30), 0)
ARM = Arch("armv7l", 40, 4, 2**16 - 1, 15, 13, 14, (13, 14), 0)
S390X = Arch("s390x", 22, 8, 2**34 - 1, 33, 15, 14, (15, 14), 160)
PPC64LE = Arch("ppc64le", 21, 8, 2**45 - 1, 32, 1, 36, (1, 65), 0)
RISCV64 = Arch("riscv64", 243, 8, 2**32 - 1, 0, 2, 1, (2, 1), 0)

FUNCTION_BYTES = 64


def leb128(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + leb128(number >> 7)


def frame_of(size):
    return b"\x0e" + leb128(size)


def return_saved_at(arch, offset):
    return bytes([0x11, arch.columns[1], offset & 127])


def debug_frame(arch, programs):
    """One description for each function whose program is not None."""
    def entry(body):
        body += bytes(-(len(body) + 4) % 8)
        return struct.pack("<I", len(body)) + body
    initial = bytes([0x0c, arch.columns[0]]) + leb128(arch.cfa)
    if arch.link is None:
        initial += return_saved_at(arch, -arch.word)
    return entry(b"\xff\xff\xff\xff\1\0\1\1" + bytes([arch.columns[1]]) + initial) + b"".join(
        entry(struct.pack("<IQQ", 0, 0x1000 + FUNCTION_BYTES * i, FUNCTION_BYTES) + program)
        for i, program in enumerate(programs) if program is not None)
