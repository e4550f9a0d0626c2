"""Takes protocol buffers apart, with no schema. It insists on exact framing."""

from collections import defaultdict


def read_varint(data, offset):
    value = shift = 0
    while True:
        byte = data[offset]
        value |= (byte & 0x7f) << shift
        offset, shift = offset + 1, shift + 7
        if byte < 0x80:
            return value - (value >> 63 << 64), offset


def packed(data):
    numbers, offset = [], 0
    while offset < len(data):
        number, offset = read_varint(data, offset)
        numbers.append(number)
    return numbers


def fields(data):
    """For each field's number, its values: signed integers or bytes."""
    found, offset = defaultdict(list), 0
    while offset < len(data):
        key, offset = read_varint(data, offset)
        if key & 7 == 0:
            value, offset = read_varint(data, offset)
        else:
            if key & 7 == 2:
                size, offset = read_varint(data, offset)
            else:
                size = {1: 8, 5: 4}[key & 7]
            value, offset = data[offset:offset + size], offset + size
            assert len(value) == size
        found[key >> 3].append(value)
    return found


def track_events(trace):
    """The (time, type, name) of each track event of a Perfetto trace, in the file's order."""
    names, events = {}, []
    for packet in map(fields, fields(trace)[1]):
        if packet[10] != [1]:
            continue
        if packet[13][0] & 1:
            names = {}
        for interned in map(fields, packet[12]):
            names.update((entry[1][0], entry[2][0]) for entry in map(fields, interned[2]))
        for event in map(fields, packet[11]):
            [name] = [names[number] for number in event[10]] or event[23] or [b""]
            kind = {1: "begin", 2: "end", 3: "instant", 4: "count"}[event[9][0]]
            events.append((packet[8][0], kind, name.decode()))
    return events
