"""Builds memtrace traces byte by byte, sound or not. Times are microseconds from the start."""

import struct

START = 1_700_000_000_000_000
PID = 77
NEW = 31  # the index of a name that is written out


def text(value):
    return (value if isinstance(value, bytes) else value.encode()) + b"\0"


def vint(value):
    if 0 <= value < 253:
        return bytes([value])
    if 0 <= value < 2**16:
        return struct.pack("<BH", 253, value)
    return struct.pack("<Bi", 254, value) if abs(value) < 2**31 else struct.pack("<Bq", 255, value)


def event(kind, time=0, body=b""):
    return struct.pack("<I", kind << 25 | (START + time) % 2**25) + body


def packet(*events, ids=(0, 0), time=0, version=3, pid=PID, domain=0, check=(0xFFFF, 0, 0)):
    rest = struct.pack("<QQIHQ", START + time, START + time, 0, version, pid)
    rest += struct.pack("<H", domain) if version >= 3 else b""
    rest += struct.pack("<HHQQQ", *check, *ids) + b"".join(events)
    return struct.pack("<II", 0xC1FC1FC1, (8 + len(rest)) * 8) + rest


def info(rate=1.0, word_bits=64, context="", version=3, pid=PID, parameters=""):
    body = struct.pack("<dB", rate, word_bits) + text("/bin/app") + text("host") + text(parameters)
    return packet(event(0, body=body + struct.pack("<Q", pid) + text(context)), version=version,
                  pid=pid)


def position(function, file="app.ml", line=1, columns=(0, 9)):
    """A name that is a number is an index into the list of recent ones."""
    file_index, name_index = (name if isinstance(name, int) else NEW for name in (file, function))
    packed = line | columns[0] << 20 | columns[1] << 28 | file_index << 38 | name_index << 43
    names = (text(name) for name in (file, function) if not isinstance(name, int))
    return packed.to_bytes(6, "little") + b"".join(names)


def location(code, *positions):
    return event(1, body=struct.pack("<QB", code, len(positions)) + b"".join(positions))


def miss(code):
    """A codeword that puts a code in the slot of the same number."""
    return struct.pack("<HQ", code << 2 | 3, code)


def repeat(code, predicted):
    return struct.pack("<HB", code << 2 | 2, predicted)


def alloc(*codewords, time=0, length=1, samples=1, source=0, prefix=0):
    body = vint(length) + vint(samples) + bytes([source]) + vint(prefix)
    return event(2, time, body + struct.pack("<H", len(codewords)) + b"".join(codewords))


def promote(distance, time=0):
    return event(3, time, vint(distance))


def collect(distance, time=0):
    return event(4, time, vint(distance))


def preamble(**options):
    """The info packet, then codes 1 to 3 for the functions App.f1 to App.f3, on lines 1 to 3."""
    return info(**options) + packet(*(location(n, position(f"App.f{n}", line=n))
                                      for n in (1, 2, 3)))
