"""Writes what simpleperf adds to a capture, and jitdumps with unwind records."""
import struct

import capture_writer as cw

KERNEL, MODULE, ELF, DEX, PERF_MAP = range(5)
FILE, META_INFO, FILE2 = 128, 129, 132
KALLSYMS, SPLIT, SPLIT_END, EVENT_IDS, CALL_CHAIN = 32769, 32772, 32773, 32774, 32775
LIBRARY, BYTECODE, JIT, MAPPED, DRIVER = 0x7000000, 0x8000000, 0x9000000, 0xa000000, 0xffffffffc0000000
# Path, type, the address and offset of its code, and symbols of 0x100 bytes.
FILES = [("/system/lib64/libc.so", ELF, 0x5000, 0x4000, {0x5000: "main", 0x5100: "__dl__Z4loadv"}),
         ("/data/base.vdex", DEX, 0, None, {0x100: "shop.App.other", 0x200: "shop.App.run"}),
         ("/data/jit_app_cache", ELF, 0, 0, {JIT: "shop.App.hot", JIT + 0x1000: "shop.App.hotter"}),
         ("perf-7.map", PERF_MAP, 0, None, {MAPPED: "script"}),
         ("/vendor/wlan.ko", MODULE, 0x40, 0x1000, {0x40: "transmit"}),
         ("[kernel.kallsyms]", KERNEL, 0, None, {cw.TEXT: "schedule"})]


def sized(data):
    return struct.pack("<I", len(data)) + data


def file_entry(path, kind, address, offset, symbols):
    entry = path.encode() + struct.pack("<xIQI", kind, address, len(symbols))
    entry += b"".join(struct.pack("<QI", start, 0x100) + name.encode() + b"\0" for start, name in symbols.items())
    return sized(entry + (b"" if offset is None else struct.pack("<Q", offset)))


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(tag, value):
    if isinstance(value, int):
        return varint(tag << 3) + varint(value) if value else b""
    return varint(tag << 3 | 2) + varint(len(value)) + value


def file2_entry(path, kind, address, offset, symbols):
    entry = field(1, path.encode()) + field(2, kind) + field(3, address)
    entry += b"".join(field(4, field(1, start) + field(2, 0x100) + field(3, name.encode())) for start, name in symbols.items())
    return sized(entry + (b"" if offset is None else field(6 if kind == ELF else 7, field(1, offset))))


class Simpleperf(cw.Capture):
    def __init__(self, feature=FILE, files=FILES, meta="event_type_info\0cpu-clock:u,1,0\nsched:sched_switch,2,33\0"):
        super().__init__(arch="aarch64")
        self.event().event(kind=2, config=33)
        self.features[feature] = b"".join((file_entry if feature == FILE else file2_entry)(*file) for file in files)
        self.features[META_INFO] = meta.encode()
        self.mmap(2**32 - 1, 0, 2**64 - 1, "[kernel.kallsyms]", misc=1)
        self.mmap(2**32 - 1, DRIVER, 0x2000, "/vendor/wlan.ko", misc=1)
        self.comm(7, "app")
        self.mmap(7, LIBRARY, 0x1000, "/system/lib64/libc.so", 0x4000)
        self.mmap(7, BYTECODE, 0x1000, "/data/base.vdex", protection=1)
        for start in JIT, JIT + 0x1000:
            self.mmap(7, start, 0x100, "/data/jit_app_cache", protection=0x4004)

    def all_features(self):
        return dict(sorted(self.features.items()))

    def add_split(self, kind, body):
        whole = self.pack("IHH", kind, (8 + len(body)) >> 16, (8 + len(body)) & 0xffff) + body
        for start in range(0, len(whole), 24):
            self.add(SPLIT, whole[start:start + 24], 0)
        self.add(SPLIT_END, b"", 0)

    def sample_everything(self):
        """The caller in bytecode is at its method's first instruction."""
        self.sample([LIBRARY + 0x110, MAPPED, JIT + 0x1010, JIT + 0x10, BYTECODE + 0x200, LIBRARY + 0x10],
                    [DRIVER + 0x1010, cw.TEXT + 0x10])
        return self


def eh_frame(frame_bytes, version=1):
    """Of 64 bytes of x86-64 code, which have moved the stack pointer down by `frame_bytes` from the fifth on."""
    common = bytes(4) + bytes([version]) + (b"zR\0\1\x78\x10\1\x1b" if version == 1 else b"zLR\0\1\x78\x10\2\xff\x1b")
    common = sized(common + b"\x0c\7\x08\x90\1")
    return common + sized(struct.pack("<IiIB", len(common) + 4, -64 - len(common) - 8, 64, 0)
                          + b"\x44\x0e" + varint(8 + frame_bytes))


def jitdump(*loads):
    """Each load is a time, an address, a name and an .eh_frame, which may be empty."""
    dump = cw.jitdump()
    for *load, frame in loads:
        body = struct.pack("<QQQ", len(frame) + 20, 20, 0) + frame + bytes(20)
        dump += struct.pack("<IIQ", 4, 16 + len(body), load[0]) + body + cw.jitdump(load)[40:]
    return dump
