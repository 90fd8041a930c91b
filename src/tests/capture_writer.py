"""Writes the captures that perf cannot be made to record here. It follows perf_event.h, not our reader."""
import struct

IP, TID, TIME, ADDR, READ, CALLCHAIN, ID, CPU, PERIOD, STREAM_ID, RAW, BRANCHES, REGS, STACK = (
    1 << bit for bit in range(14))
IDENTIFIER, CGROUP = 1 << 16, 1 << 21
USUAL = IP | TID | TIME | CALLCHAIN | CPU | PERIOD | IDENTIFIER
KERNEL, USER, DEFERRED = 2**64 - 128, 2**64 - 512, 2**64 - 640
FREQ, SAMPLE_ID_ALL, USE_CLOCKID, CONTEXT_SWITCH, DEFER = 10, 18, 25, 26, 38
CODE = 0x10000  # where Capture.process() maps generated code
TEXT = 0xffffffff81000000


def padded(text, unit=8):
    data = text.encode() if isinstance(text, str) else text
    return data + b"\0" * (unit - len(data) % unit)


def perf_map(*names):
    return "".join(f"{CODE + 0x100 * i:x} 100 {name}\n" for i, name in enumerate(names))


def at(*functions):
    """Addresses inside the functions of perf_map(), by their places in it."""
    return [CODE + 0x100 * i + 0x10 for i in functions]


class Capture:
    def __init__(self, order="<", arch="x86_64", attr_size=128, word=8):
        self.order, self.attr_size, self.word = order, attr_size, word
        self.events, self.records, self.build_ids, self.time = [], [], b"", 1000
        self.features = {3: self.string("elsewhere"), 4: self.string("6.1.0"), 6: self.string(arch)}

    def pack(self, layout, *values):
        return struct.pack(self.order + layout, *values)

    def words(self, values):
        return self.pack(f"{len(values)}Q", *values)

    def string(self, text):
        return self.pack("I", len(padded(text, 64))) + padded(text, 64)

    def event(self, name="cpu-clock", kind=1, config=0, fields=USUAL, flags=(), branches=0, registers=0, stack=0):
        bits = sum(1 << (bit if self.order == "<" else 63 - bit) for bit in (SAMPLE_ID_ALL, *flags))
        attr = self.pack("IIQQQQQ24xQQI", kind, self.attr_size, config, 1, fields, 0, bits, branches, registers, stack)
        self.events.append((name, fields, attr.ljust(self.attr_size, b"\0")[:self.attr_size]))
        return self

    def add(self, kind, body, misc=2):
        self.records.append(self.pack("IHH", kind, misc, 8 + len(body)) + body)

    def tick(self, time):
        self.time = self.time + 1000 if time is None else time
        return self.time

    def sideband(self, kind, body, pid=0, tid=None, misc=2, time=None):
        values = {TID: self.pack("II", pid, pid if tid is None else tid), TIME: self.words([self.tick(time)]),
                  CPU: bytes(8), IDENTIFIER: self.words([100])}
        self.add(kind, body + b"".join(data for field, data in values.items() if self.events[0][1] & field), misc)

    def comm(self, pid, name, tid=None, is_exec=False, time=None):
        self.sideband(3, self.pack("II", pid, tid or pid) + padded(name), pid, misc=is_exec << 13, time=time)

    def fork(self, parent, pid, tid=None, kind=7):
        self.sideband(kind, self.pack("IIIIQ", pid, parent, tid or pid, parent, 0), pid, misc=0)

    def mmap(self, pid, start, size, path, offset=0, build_id=b"", misc=2, time=None):
        identity = self.pack("B3x20s", len(build_id), build_id)
        body = self.pack("IIQQQ", pid, pid, start, size, offset) + identity + self.pack("II", 5, 2) + padded(path)
        self.sideband(10, body, pid, misc=misc | bool(build_id) << 14, time=time)

    def kernel(self, build_id=b"", text=TEXT):
        self.mmap(2**32 - 1, text, 0x100000, "[kernel.kallsyms]_text", text, build_id, misc=1)

    def process(self, pid=7, name="app"):
        self.comm(pid, name, is_exec=True)
        self.mmap(pid, CODE, 0x100000, "//anon")
        return self

    def list_build_id(self, path, build_id):
        body = self.pack("i20sB3x", -1, build_id, len(build_id)) + padded(path)
        self.build_ids += self.pack("IHH", 0, 2 | 1 << 15, 8 + len(body)) + body

    def sample(self, user=(), kernel=(), pid=7, tid=None, period=1, event=0, time=None, cpu=0, tail=b"", chain=None):
        """Both chains are leaf first. `tail` is the fields after the chain, already packed."""
        if chain is None:
            chain = ([KERNEL, *kernel] if kernel else []) + ([USER, *user] if user else [])
        values = {IDENTIFIER: self.words([100 + event]), IP: self.words([[*kernel, *user, 0][0]]),
                  TID: self.pack("II", pid, pid if tid is None else tid), TIME: self.words([self.tick(time)]),
                  CPU: self.pack("II", cpu, 0), PERIOD: self.words([period]),
                  CALLCHAIN: self.words([len(chain), *chain])}
        body = b"".join(data for field, data in values.items() if self.events[event][1] & field)
        self.add(9, body + tail, 1 if kernel else 2)

    def raw(self, data):
        data += bytes(-(len(data) + 4) % 8)
        return self.pack("I", len(data)) + data

    def tracepoint(self, number, fields):
        text = f"name: e\nID: {number}\nformat:\n\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n\n"
        text += "".join("\tfield:%s;\toffset:%d;\tsize:%d;\tsigned:%d;\n" % field for field in fields)
        text += '\nprint fmt: "", { 0x1, "S" }, { 0x2, "D" }, { 0x20, "Z" }\n'
        self.features[1] = (b"\x17\x08Dtracing0.6\0" + self.pack("BBI", self.order == ">", 8, 4096)
                            + b"header_page\0" + bytes(8) + b"header_event\0" + bytes(8) + self.pack("II", 0, 1)
                            + b"system\0" + self.pack("IQ", 1, len(text)) + text.encode())

    def end_round(self):
        self.add(68, b"", 0)

    def all_features(self):
        names = self.pack("II", len(self.events), self.attr_size) + b"".join(
            attr + self.pack("I", 1) + self.string(name) + self.words([100 + i])
            for i, (name, _, attr) in enumerate(self.events))
        return dict(sorted({**self.features, 12: names, **({2: self.build_ids} if self.build_ids else {})}.items()))

    def as_pipe(self):
        head = Capture(self.order)
        for i, (_, _, attr) in enumerate(self.events):
            head.add(64, attr + self.words([100 + i]), 0)
        for number, data in self.all_features().items():
            head.add(80, self.words([number]) + data, 0)
        return self.words([0x32454c4946524550, 16]) + b"".join(head.records + self.records)

    def data_offset(self):
        return 104 + len(self.events) * (8 + self.attr_size + 16)

    def header(self, size):
        count, bits = len(self.events), 8 * self.word
        mask = sum(1 << number for number in self.all_features())
        bitmap = b"".join(self.pack("Q" if bits == 64 else "I", mask >> shift & 2**bits - 1)
                          for shift in range(0, 256, bits))
        attrs = b"".join(attr + self.words([104 + 8 * i, 8]) for i, (_, _, attr) in enumerate(self.events))
        return (self.words([0x32454c4946524550, 104, self.attr_size + 16, 104 + 8 * count, len(attrs),
                            self.data_offset(), size, 0, 0]) + bitmap + self.words(range(100, 100 + count)) + attrs)

    def trailer(self, size):
        features = self.all_features().values()
        offset, table = self.data_offset() + size + 16 * len(features), b""
        for data in features:
            table += self.words([offset, len(data)])
            offset += len(data)
        return table + b"".join(features)

    def __bytes__(self):
        data = b"".join(self.records)
        return self.header(len(data)) + data + self.trailer(len(data))
