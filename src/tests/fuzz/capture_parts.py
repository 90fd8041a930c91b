"""A capture as its head, records and trailer, so that records can be changed and the file still be whole."""
import ctypes
import struct
from typing import NamedTuple

MAGICS = {b"PERFILE2": "<", b"2ELIFREP": ">"}
PIPE_HEADER_SIZE = 16
SAMPLE, FIRST_OF_PERFS_OWN, END_OF_ROUND, COMPRESSED, COMPRESSED2 = 9, 64, 68, 81, 83
LIBZSTD = ctypes.CDLL("libzstd.so.1")
LIBZSTD.ZSTD_compress.argtypes = [ctypes.c_char_p, ctypes.c_size_t, ctypes.c_char_p, ctypes.c_size_t, ctypes.c_int]
LIBZSTD.ZSTD_compress.restype = ctypes.c_size_t


def zstd(data: bytes) -> bytes:
    buffer = ctypes.create_string_buffer(len(data) + len(data) // 128 + 512)
    return ctypes.string_at(buffer, LIBZSTD.ZSTD_compress(buffer, len(buffer), data, len(data), 1))


class Parts(NamedTuple):
    order: str
    head: bytes
    records: list[bytes]
    trailer: bytes
    recorded_size: int  # of the records, as the head has it; 0 if it does not say

    def kind(self, record: bytes) -> int:
        return int.from_bytes(record[:4], "little" if self.order == "<" else "big")

    def join(self) -> bytes:
        body = b"".join(self.records)
        if not self.recorded_size or len(body) == self.recorded_size:
            return self.head + body + self.trailer
        head, trailer, word = bytearray(self.head), bytearray(self.trailer), self.order + "Q"
        struct.pack_into(word, head, 48, len(body))
        features = int.from_bytes(head[72:104], "little").bit_count()
        for place in range(0, 16 * min(features, len(trailer) // 16), 16):
            [offset] = struct.unpack_from(word, trailer, place)
            struct.pack_into(word, trailer, place, (offset + len(body) - self.recorded_size) % 2**64)
        return bytes(head) + body + trailer

    def shortened(self, size: int) -> "Parts":
        """Without the samples that come after so many bytes of them."""
        kept = []
        for record in self.records:
            if self.kind(record) != SAMPLE:
                kept.append(record)
            elif size > 0:
                kept.append(record)
                size -= len(record)
        return self._replace(records=kept)

    def lengthened(self, size: int) -> "Parts":
        """With its samples and ends of rounds again and again, until they take so many bytes."""
        repeated = [record for record in self.records if self.kind(record) in (SAMPLE, END_OF_ROUND)]
        return self._replace(records=self.records + repeated * (size // max(sum(map(len, repeated)), 1) + 1))

    def compressed(self, kind: int, record_size: int) -> "Parts":
        """As by perf record -z, which leaves the description at the start of a pipe as it is."""
        first = next((i for i, record in enumerate(self.records) if self.kind(record) < FIRST_OF_PERFS_OWN), 0)
        records, stream = self.records[:first], zstd(b"".join(self.records[first:]))
        for start in range(0, len(stream), record_size):
            body = stream[start:start + record_size]
            if kind == COMPRESSED2:
                body = struct.pack(self.order + "Q", len(body)) + body + bytes(-len(body) % 8)
            records.append(struct.pack(self.order + "IHH", kind, 0, 8 + len(body)) + body)
        return self._replace(records=records)


def split(data: bytes) -> Parts:
    """Of a file, a pipe, or a data.N file, which has only records. What cannot be a record stays with the trailer."""
    order, start, size = MAGICS.get(data[:8], "<"), 0, 0
    if data[:8] in MAGICS:
        [start] = struct.unpack_from(order + "Q", data, 8)
        if start != PIPE_HEADER_SIZE:
            start, size = struct.unpack_from(order + "QQ", data, 40)
    records, position, end = [], start, min(start + size, len(data)) if size else len(data)
    while position + 8 <= end:
        [record_size] = struct.unpack_from(order + "H", data, position + 6)
        if record_size < 8:
            break
        records.append(data[position:position + record_size])
        position += record_size
    # A pipe has tracing data between its records. Its rest is kept as one more, to be changed like the others.
    if position < end:
        records.append(data[position:end])
    return Parts(order, data[:start], records, data[max(position, end):], size)
