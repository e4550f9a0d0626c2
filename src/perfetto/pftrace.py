"""Writes Perfetto traces through libpftrace, with the interface of retrobus-perfetto's builder.

Times are in nanoseconds. The library encodes events as they come, and can annotate only the latest.
An annotation of an earlier event is encoded here instead, and serialize() splices it in.
"""
# SPDX-License-Identifier: MIT

from __future__ import annotations

import builtins
import ctypes
import errno
import functools
import io
import operator
import os
import struct
import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from ctypes import c_bool, c_char_p, c_double, c_int, c_int32, c_int64, c_size_t, c_uint32
from ctypes import c_uint64, c_void_p
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

if TYPE_CHECKING:
    _Method = Callable[..., "Annotations"]

__all__ = ["Annotations", "DebugAnnotationBuilder", "PerfettoTraceBuilder", "TraceError",
           "TrackEventWrapper"]

_LIBRARY_NAME = "libpftrace.0.dylib" if sys.platform == "darwin" else "libpftrace.so.0"
_POINTER_SUFFIXES = ("_addr", "_address", "_pc", "_sp", "_pointer")
_POINTER_KEYS = ("address", "pc", "sp")
_WRITER = ctypes.CFUNCTYPE(c_int, c_void_p, c_void_p, c_size_t)

# The values of enum pftrace_timeline, and the names in enum pftrace_detail in their order.
_EXPECTED_DISPLAY, _ACTUAL_DISPLAY, _EXPECTED_SURFACE, _ACTUAL_SURFACE = range(1, 5)
_SHARED_DETAILS = (
    "present_type", "on_time_finish", "gpu_composition", "jank_type", "prediction_type",
    "jank_severity_type", "present_delay_millis", "jank_severity_score", "jank_type_experimental",
    "present_type_experimental", "jank_debug_metadata")
_DISPLAY_DETAILS = ("latched_unsignaled_count", "addressable_unsignaled_latch_count")
_SURFACE_DETAILS = ("is_buffer", "vsync_resynced_jitter_millis", "latched_fence_state",
                    "animation_time_millis")
_DETAILS = _SHARED_DETAILS + _DISPLAY_DETAILS + _SURFACE_DETAILS


class _TimelineFrame(ctypes.Structure):
    _fields_ = [("cookie", c_int64), ("token", c_int64), ("pid", c_int32),
                ("display_frame_token", c_int64), ("layer_name", c_char_p)]


# The arguments, after the trace, of the functions that return a status or a handle.
_SIGNATURES: dict[str, list[Any]] = {
    "set_interning": [c_bool],
    "set_nesting_check": [c_bool],
    "flush": [],
    "close": [],
    "add_process": [c_char_p, c_int32],
    "add_thread": [c_uint32, c_char_p, c_int32],
    "add_counter": [c_uint32, c_char_p, c_char_p],
    "begin": [c_uint32, c_char_p, c_int64],
    "end": [c_uint32, c_int64],
    "instant": [c_uint32, c_char_p, c_int64],
    "count": [c_uint32, c_int64, c_int64],
    "count_double": [c_uint32, c_double, c_int64],
    "flow": [c_uint64],
    "flow_end": [c_uint64],
    "arg_bool": [c_char_p, c_bool],
    "arg_int": [c_char_p, c_int64],
    "arg_uint": [c_char_p, c_uint64],
    "arg_double": [c_char_p, c_double],
    "arg_string": [c_char_p, c_char_p],
    "arg_pointer": [c_char_p, c_uint64],
    "arg_dict": [c_char_p],
    "arg_array": [c_char_p],
    "arg_close": [],
    "timeline_start": [c_int, ctypes.POINTER(_TimelineFrame), c_int64],
    "timeline_detail": [c_int, c_double],
    "timeline_end": [c_int64, c_int64],
}


def _load() -> ctypes.CDLL:
    """$PFTRACE_LIBRARY, or the library that was installed with this module, or the system's."""
    beside = (folder / _LIBRARY_NAME for folder in Path(__file__).resolve().parents)
    installed = next((str(path) for path in beside if path.exists()), _LIBRARY_NAME)
    library = ctypes.CDLL(os.environ.get("PFTRACE_LIBRARY", installed))
    library.pftrace_open_callback.argtypes = [_WRITER, c_void_p]
    library.pftrace_open_callback.restype = c_void_p
    library.pftrace_error.argtypes = library.pftrace_clear_misuse.argtypes = [c_void_p]
    library.pftrace_error.restype = c_char_p
    library.pftrace_clear_misuse.restype = None
    for name, arguments in _SIGNATURES.items():
        library_function = getattr(library, f"pftrace_{name}")
        library_function.argtypes = [c_void_p, *arguments]
        library_function.restype = c_uint32
    return library


_c = _load()


class TraceError(Exception):
    """A misuse, after which the trace is still valid, or a failure to write it."""


def _text(text: str | None) -> bytes | None:
    """A C string cannot hold a NUL, so that is escaped like a lone surrogate."""
    return None if text is None else text.replace("\0", r"\x00").encode(errors="backslashreplace")


def _within(value: int, least: int, beyond: int) -> int:
    """ctypes would silently drop the high bits of a number that is too large."""
    if not least <= operator.index(value) < beyond:
        raise OverflowError(f"{value} is out of range")
    return operator.index(value)


def _signed(value: int) -> int:
    return _within(value, -2**63, 2**63)


def _unsigned(value: int) -> int:
    return _within(value, 0, 2**64)


def _with_alias(alias: str, name: str) -> Callable[[_Method], _Method]:
    """Lets a method take its parameter `name` under the keyword `alias` too."""
    def decorate(method: _Method) -> _Method:
        @functools.wraps(method)
        def call(*arguments: object, **keywords: object) -> Annotations:
            if alias in keywords and name not in keywords:
                keywords[name] = keywords.pop(alias)
            return method(*arguments, **keywords)
        return call
    return decorate


# ---- Late annotations ----

# The numbers of fields, as in schema.h.
_TRACE_PACKET, _PACKET_EVENT, _EVENT_ANNOTATION, _ANNOTATION_KEY = 1, 11, 4, 10
_VALUE_FIELDS = {"bool": 2, "uint": 3, "int": 4, "double": 5, "string": 6, "pointer": 7}
_ITEM_FIELDS = {"dict": 11, "array": 12}
_VARINT, _FIXED64, _BYTES, _FIXED32 = 0, 1, 2, 5
_NESTING_LIMIT = 32


def _varint(number: int) -> bytes:
    number %= 2**64
    encoded = bytearray()
    while number > 0x7f:
        encoded.append(number & 0x7f | 0x80)
        number >>= 7
    encoded.append(number)
    return bytes(encoded)


def _field(number: int, value: bytes | int | float) -> bytes:
    if isinstance(value, bytes):
        return _varint(number << 3 | _BYTES) + _varint(len(value)) + value
    if isinstance(value, float):
        return _varint(number << 3 | _FIXED64) + struct.pack("<d", value)
    return _varint(number << 3 | _VARINT) + _varint(value)


def _read_varint(data: bytes, offset: int) -> tuple[int, int]:
    """The number, and the offset after it."""
    number = shift = 0
    while data[offset] > 0x7f:
        number |= (data[offset] & 0x7f) << shift
        shift += 7
        offset += 1
    return number | data[offset] << shift, offset + 1


def _parts(message: bytes, number: int) -> Iterator[tuple[int, int, int]]:
    """For each message in the field `number`: where the field starts, its content starts and it
    ends."""
    offset = 0
    while offset < len(message):
        start = offset
        key, offset = _read_varint(message, offset)
        if key & 7 in (_FIXED64, _FIXED32):
            offset += 8 if key & 7 == _FIXED64 else 4
            continue
        size, offset = _read_varint(message, offset)
        if key & 7 == _BYTES:
            if key >> 3 == number:
                yield start, offset, offset + size
            offset += size


class _Additions:
    """What is to be added to an encoded message, and to the messages inside it."""

    def __init__(self) -> None:
        self.tail = bytearray()
        self.field = 0  # which holds the inner messages
        self.inner: dict[int, _Additions] = {}  # by their index in that field

    def inside(self, field: int, index: int) -> _Additions:
        self.field = field
        return self.inner.setdefault(index, _Additions())

    def apply(self, message: bytes) -> bytes:
        """The recursion is no deeper than annotations may nest."""
        message += self.tail
        if not self.inner:
            return message
        pieces = []
        done = 0
        for index, (start, content, end) in enumerate(_parts(message, self.field)):
            if index in self.inner:
                pieces.append(message[done:start])
                pieces.append(_field(self.field, self.inner[index].apply(message[content:end])))
                done = end
        pieces.append(message[done:])
        return b"".join(pieces)


# ---- The builder ----

class _Trace:
    """The library's trace, writing to a Python file."""

    def __init__(self, file: BinaryIO) -> None:
        def write(_context: int, data: int, size: int) -> int:
            try:
                file.write(ctypes.string_at(data, size))
            except BaseException as error:  # even Ctrl-C: it cannot pass through C
                return getattr(error, "errno", None) or errno.EIO
            return 0

        self.writer = _WRITER(write)
        self.handle: int | None = _c.pftrace_open_callback(self.writer, None)
        self.lock = threading.RLock()  # ctypes lets other threads run during a call
        self.packet_count = 0
        # The places that the library can still add to: the latest event, and its open groups.
        self.open_places: list[_Place] = []
        # None if the trace is streamed, since what was written cannot be changed.
        self.additions = _Additions() if isinstance(file, io.BytesIO) else None
        if not self.handle:
            raise MemoryError

    def call(self, function: Any, *arguments: object) -> int:
        if not self.handle:
            raise TraceError("the trace is closed")
        result: int = function(self.handle, *arguments)
        if result or function.__name__.startswith("pftrace_add_"):
            self.check()
        return result

    def check(self) -> None:
        message = _c.pftrace_error(self.handle)
        if message:
            _c.pftrace_clear_misuse(self.handle)
            raise TraceError(message.decode(errors="replace"))

    def start(self, function: Any, *arguments: object) -> int:
        """A call that writes one packet."""
        with self.lock:
            self.open_places = []
            result = self.call(function, *arguments)
            self.packet_count += 1
            return result

    def start_event(self, function: Any, *arguments: object) -> Annotations:
        with self.lock:
            self.start(function, *arguments)
            path = (_TRACE_PACKET, self.packet_count - 1), (_PACKET_EVENT, 0)
            self.open_places.append(_Place(path, _EVENT_ANNOTATION))
            return Annotations(self, self.open_places[0])

    def annotate(self, place: _Place, kind: str, key: bytes | None, *value: Any) -> _Place | None:
        """`kind` ends the name of a function pftrace_arg_*(). Returns a new group's place."""
        with self.lock:
            is_open = place in self.open_places
            if is_open:
                while self.open_places[-1] is not place:
                    self.open_places.pop()
                    self.call(_c.pftrace_arg_close)
                self.call(getattr(_c, f"pftrace_arg_{kind}"), key, *value)
            else:
                self.annotate_late(place, kind, key, *value)
            place.count += 1
            if kind not in _ITEM_FIELDS:
                return None
            group = _Place((*place.path, (place.field, place.count - 1)), _ITEM_FIELDS[kind])
            if is_open:
                self.open_places.append(group)
            return group

    def annotate_late(self, place: _Place, kind: str, key: bytes | None, *value: Any) -> None:
        if not self.handle:
            raise TraceError("the trace is closed")
        if self.additions is None:
            if self.open_places and self.open_places[0].path == place.path[:2]:
                raise TraceError("the group was closed by an annotation outside it")
            raise TraceError("only the latest event can be annotated in a trace that is streamed")
        if key is None and place.field != _ITEM_FIELDS["array"]:
            raise TraceError("the annotation has no key")
        if None in value:
            raise TraceError("the annotation has no value")
        if kind in _ITEM_FIELDS and len(place.path) - 2 == _NESTING_LIMIT:
            raise TraceError(f"annotations are nested more than {_NESTING_LIMIT} deep")
        annotation = b"" if key is None else _field(_ANNOTATION_KEY, key)
        if value:
            annotation += _field(_VALUE_FIELDS[kind], *value)
        additions = self.additions
        for field, index in place.path:
            additions = additions.inside(field, index)
        additions.tail += _field(place.field, annotation)

    def flush(self) -> None:
        with self.lock:
            self.open_places = []
            self.call(_c.pftrace_flush)

    def close(self) -> None:
        with self.lock:
            handle, self.handle = self.handle, None
            if handle:
                _c.pftrace_close(handle)


class _Place:
    """An event or a group in the encoded trace."""

    __slots__ = ("path", "field", "count")

    def __init__(self, path: tuple[tuple[int, int], ...], field: int) -> None:
        self.path = path  # the field and the index of each message on the way to it
        self.field = field  # which holds its annotations
        self.count = 0  # of those


class Annotations:
    """A place for annotations: an event, or a named group in one. The methods can be chained.
    As in retrobus-perfetto, `key` may be given as `name`, and `annotations` as `data`."""

    def __init__(self, trace: _Trace, place: _Place) -> None:
        self._trace = trace
        self._place = place

    def __enter__(self) -> Annotations:
        return self

    def __exit__(self, *_exception: object) -> None:
        """A group needs no closing."""

    def _add(self, kind: str, key: str | None, value: object) -> Annotations:
        self._trace.annotate(self._place, kind, _text(key), value)
        return self

    def _group(self, kind: str, key: str | None) -> Annotations:
        place = self._trace.annotate(self._place, kind, _text(key))
        assert place
        return Annotations(self._trace, place)

    def annotation(self, name: str | None) -> Annotations:
        """A group inside this one, which can be used in a `with` statement."""
        return self._group("dict", name)

    @_with_alias("name", "key")
    def bool(self, key: str | None, value: builtins.bool) -> Annotations:
        return self._add("bool", key, builtins.bool(value))

    @_with_alias("name", "key")
    def integer(self, key: str | None, value: int) -> Annotations:
        if value >= 2**63:
            return self._add("uint", key, _unsigned(value))
        return self._add("int", key, _signed(value))

    @_with_alias("name", "key")
    def double(self, key: str | None, value: float) -> Annotations:
        return self._add("double", key, c_double(value).value)

    @_with_alias("name", "key")
    def string(self, key: str | None, value: str) -> Annotations:
        return self._add("string", key, _text(value))

    @_with_alias("name", "key")
    def pointer(self, key: str | None, value: int) -> Annotations:
        return self._add("pointer", key, _unsigned(value))

    @_with_alias("name", "key")
    def auto(self, key: str | None, value: object) -> Annotations:
        """Chooses by type. A number under a key like `pc` or `return_address` is a pointer."""
        if isinstance(value, builtins.bool):
            return self.bool(key, value)
        if isinstance(value, int):
            name = (key or "").lower()
            is_address = value >= 0 and (name in _POINTER_KEYS or name.endswith(_POINTER_SUFFIXES))
            return self.pointer(key, value) if is_address else self.integer(key, value)
        if isinstance(value, float):
            return self.double(key, value)
        if isinstance(value, Mapping):
            self.annotation(key).add_annotations(value)
        elif isinstance(value, (list, tuple)):
            array = self._group("array", key)
            for item in value:
                array.auto(None, item)
        else:
            self.string(key, str(value))
        return self

    @_with_alias("data", "annotations")
    def add_annotations(self, annotations: Mapping[Any, object]) -> Annotations:
        for key, value in annotations.items():
            self.auto(str(key), value)
        return self


# retrobus-perfetto has one class for an event, and another for a group.
TrackEventWrapper = DebugAnnotationBuilder = Annotations


class PerfettoTraceBuilder:
    """A trace. With `path` it streams to that file until close(); otherwise it is kept in memory,
    encoded, for save() or serialize()."""

    def __init__(self, process_name: str, encoding: str = "interned",
                 path: str | os.PathLike[str] | None = None) -> None:
        if encoding not in ("interned", "inline"):
            raise ValueError(f"the encoding is 'interned' or 'inline', not {encoding!r}")
        self._file: BinaryIO = io.BytesIO() if path is None else open(path, "wb")
        self._trace = _Trace(self._file)
        self.track_metadata: dict[int, dict[str, Any]] = {}
        self._trace.call(_c.pftrace_set_interning, encoding == "interned")
        self._trace.call(_c.pftrace_set_nesting_check, False)
        self.process_uuid = self.add_process(process_name)
        self.pid = self.process_uuid  # each process has its track's number as its pid

    @property
    def last_track_uuid(self) -> int:
        return len(self.track_metadata)

    def __enter__(self) -> PerfettoTraceBuilder:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def __del__(self) -> None:
        if hasattr(self, "_trace"):
            self.close()

    def add_process(self, process_name: str) -> int:
        uuid = self._trace.start(_c.pftrace_add_process, _text(process_name), 0)
        self.track_metadata[uuid] = {"type": "process", "name": process_name}
        return uuid

    def add_thread(self, thread_name: str, process_uuid: int | None = None) -> int:
        parent = process_uuid or self.process_uuid
        uuid = self._trace.start(_c.pftrace_add_thread, parent, _text(thread_name), 0)
        self.track_metadata[uuid] = {"type": "thread", "name": thread_name, "parent": parent}
        return uuid

    def add_counter_track(self, name: str, unit: str = "", parent_uuid: int | None = None) -> int:
        parent = parent_uuid or self.process_uuid
        title = f"{name} ({unit})" if unit else name
        uuid = self._trace.start(_c.pftrace_add_counter, parent, _text(title), _text(unit))
        self.track_metadata[uuid] = {"type": "counter", "name": name, "unit": unit,
                                     "parent": parent}
        return uuid

    def get_track_info(self, track_uuid: int) -> dict[str, Any]:
        """Empty for an unknown track."""
        return dict(self.track_metadata.get(track_uuid, {}))

    def get_all_tracks(self) -> list[tuple[int, dict[str, Any]]]:
        return [(uuid, self.get_track_info(uuid)) for uuid in self.track_metadata]

    def begin_slice(self, track_uuid: int, name: str, timestamp: int) -> Annotations:
        return self._trace.start_event(_c.pftrace_begin, track_uuid, _text(name),
                                       _signed(timestamp))

    def end_slice(self, track_uuid: int, timestamp: int) -> Annotations:
        """Perfetto ignores an end that has no begin, as when tracing starts inside a call."""
        return self._trace.start_event(_c.pftrace_end, track_uuid, _signed(timestamp))

    def add_instant_event(self, track_uuid: int, name: str, timestamp: int) -> Annotations:
        return self._trace.start_event(_c.pftrace_instant, track_uuid, _text(name),
                                       _signed(timestamp))

    def add_flow(self, track_uuid: int, name: str, timestamp: int, flow_id: int,
                 terminating: bool = False) -> Annotations:
        """An instant, joined by an arrow to the previous one with the same id."""
        flow_id = _unsigned(flow_id)
        with self._trace.lock:
            event = self.add_instant_event(track_uuid, name, timestamp)
            self._trace.call(_c.pftrace_flow_end if terminating else _c.pftrace_flow, flow_id)
        return event

    def update_counter(self, track_uuid: int, value: float, timestamp: int) -> None:
        if isinstance(value, int):
            self._trace.start(_c.pftrace_count, track_uuid, _signed(value), _signed(timestamp))
        else:
            self._trace.start(_c.pftrace_count_double, track_uuid, value, _signed(timestamp))

    def _start_frame(self, timeline: int, timestamp: int, cookie: int, token: int, pid: int | None,
                     details: Mapping[str, float | None], display_frame_token: int = 0,
                     layer_name: str | None = None) -> None:
        own_details = _DISPLAY_DETAILS if timeline == _ACTUAL_DISPLAY else _SURFACE_DETAILS
        for name in details:
            if name not in _SHARED_DETAILS + own_details:
                raise TypeError(f"unexpected keyword argument {name!r}")
        values = {_DETAILS.index(name): c_double(value)
                  for name, value in details.items() if value is not None}
        pid = _within(self.pid if pid is None else pid, -2**31, 2**31)
        frame = _TimelineFrame(_signed(cookie), _signed(token), pid, _signed(display_frame_token),
                               _text(layer_name))
        with self._trace.lock:
            self._trace.start(_c.pftrace_timeline_start, timeline, frame, _signed(timestamp))
            for detail, value in values.items():
                self._trace.call(_c.pftrace_timeline_detail, detail, value)

    def add_frame_timeline_expected_display_start(
            self, timestamp: int, *, cookie: int, token: int, pid: int | None = None) -> None:
        self._start_frame(_EXPECTED_DISPLAY, timestamp, cookie, token, pid, {})

    def add_frame_timeline_actual_display_start(
            self, timestamp: int, *, cookie: int, token: int, pid: int | None = None,
            **details: float | None) -> None:
        """The details are those of pftrace(3), in lower case: present_type=2, for example."""
        self._start_frame(_ACTUAL_DISPLAY, timestamp, cookie, token, pid, details)

    def add_frame_timeline_expected_surface_start(
            self, timestamp: int, *, cookie: int, token: int, display_frame_token: int,
            pid: int | None = None, layer_name: str | None = None) -> None:
        self._start_frame(_EXPECTED_SURFACE, timestamp, cookie, token, pid, {},
                          display_frame_token, layer_name)

    def add_frame_timeline_actual_surface_start(
            self, timestamp: int, *, cookie: int, token: int, display_frame_token: int,
            pid: int | None = None, layer_name: str | None = None, **details: float | None) -> None:
        self._start_frame(_ACTUAL_SURFACE, timestamp, cookie, token, pid, details,
                          display_frame_token, layer_name)

    def end_frame_timeline(self, timestamp: int, cookie: int) -> None:
        """Ends the frame that was started with this cookie."""
        self._trace.start(_c.pftrace_timeline_end, _signed(cookie), _signed(timestamp))

    def serialize(self) -> bytes:
        """The trace so far. More can be added afterwards."""
        if not isinstance(self._file, io.BytesIO) or self._trace.additions is None:
            raise TraceError("the trace is streamed to its file: call close()")
        with self._trace.lock:
            self._trace.flush()
            return self._trace.additions.apply(self._file.getvalue())

    def save(self, filename: str | os.PathLike[str]) -> None:
        Path(filename).write_bytes(self.serialize())

    def close(self) -> None:
        """Ends the trace, and raises an error if any of it could not be written."""
        if self._trace.handle:
            with self._file:
                try:
                    self._trace.flush()
                finally:
                    self._trace.close()
