"""Takes a .cfp apart at its frames, and ends one."""
import struct
import zlib

HEADER_BYTES, TRAILER_BYTES = 24, 20


def with_trailer(body):
    body += struct.pack("<IIQ", 0x184d2a5e, 12, len(body) + TRAILER_BYTES)
    return body + struct.pack("<I", zlib.crc32(body))


def blocks_of(data):
    """The kind of each block, and its bytes from the label on."""
    at = HEADER_BYTES
    while at < len(data) - TRAILER_BYTES:
        kind, length = struct.unpack_from("<II", data, at + 8)
        yield kind, data[at:at + 16 + length]
        at += 16 + length
