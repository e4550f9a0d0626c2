"""Writes Perfetto traces through libpftrace, with the method names of retrobus-perfetto.

Times are in nanoseconds. Events are encoded as they come, so only the latest can be annotated.
"""
# SPDX-License-Identifier: MIT

from __future__ import annotations

import builtins
import ctypes
import errno
import io
import operator
import os
from collections.abc import Mapping
from ctypes import c_bool, c_char_p, c_double, c_int, c_int32, c_int64, c_size_t, c_uint32
from ctypes import c_uint64, c_void_p
from pathlib import Path
from typing import Any, BinaryIO

__all__ = ["Annotations", "PerfettoTraceBuilder", "TraceError"]

_LIBRARY_NAME = "libpftrace.so.0"
_POINTER_SUFFIXES = ("_addr", "_address", "_pc", "_sp", "_pointer")
_POINTER_KEYS = ("address", "pc", "sp")
_WRITER = ctypes.CFUNCTYPE(c_int, c_void_p, c_void_p, c_size_t)

# The arguments, after the trace, of the functions that return a status or a handle.
_SIGNATURES: dict[str, list[Any]] = {
    "set_interning": [c_bool],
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
        self.serial = 0  # counts the calls that end the chance to annotate an event
        self.groups: list[Annotations] = []  # those open in the latest event, outermost first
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
        """A call that is not an addition to the latest event."""
        self.serial += 1
        self.groups.clear()
        return self.call(function, *arguments)

    def close(self) -> None:
        handle, self.handle = self.handle, None
        if handle:
            _c.pftrace_close(handle)


class Annotations:
    """A place for annotations: an event, or a named group in one. The methods can be chained."""

    def __init__(self, trace: _Trace, depth: int = 0) -> None:
        self._trace = trace
        self._serial = trace.serial
        self._depth = depth

    def __enter__(self) -> Annotations:
        return self

    def __exit__(self, *_exception: object) -> None:
        """A group stays open until something is added outside it."""

    def _add(self, function: Any, key: str | None, *value: object) -> Annotations:
        trace, depth = self._trace, self._depth
        if self._serial != trace.serial:
            raise TraceError("only the latest event can be annotated")
        if depth and trace.groups[depth - 1:depth] != [self]:
            raise TraceError("the group was closed by an annotation outside it")
        while len(trace.groups) > depth:
            trace.groups.pop()
            trace.call(_c.pftrace_arg_close)
        trace.call(function, _text(key), *value)
        return self

    def _group(self, function: Any, key: str | None) -> Annotations:
        self._add(function, key)
        self._trace.groups.append(Annotations(self._trace, self._depth + 1))
        return self._trace.groups[-1]

    def annotation(self, name: str | None) -> Annotations:
        """A group inside this one, which can be used in a `with` statement."""
        return self._group(_c.pftrace_arg_dict, name)

    def bool(self, key: str | None, value: builtins.bool) -> Annotations:
        return self._add(_c.pftrace_arg_bool, key, value)

    def integer(self, key: str | None, value: int) -> Annotations:
        if value >= 2**63:
            return self._add(_c.pftrace_arg_uint, key, _unsigned(value))
        return self._add(_c.pftrace_arg_int, key, _signed(value))

    def double(self, key: str | None, value: float) -> Annotations:
        return self._add(_c.pftrace_arg_double, key, value)

    def string(self, key: str | None, value: str) -> Annotations:
        return self._add(_c.pftrace_arg_string, key, _text(value))

    def pointer(self, key: str | None, value: int) -> Annotations:
        return self._add(_c.pftrace_arg_pointer, key, _unsigned(value))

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
            array = self._group(_c.pftrace_arg_array, key)
            for item in value:
                array.auto(None, item)
        else:
            self.string(key, str(value))
        return self

    def add_annotations(self, annotations: Mapping[Any, object]) -> Annotations:
        for key, value in annotations.items():
            self.auto(str(key), value)
        return self


class PerfettoTraceBuilder:
    """A trace. With `path` it streams to that file until close(); otherwise it is kept in memory,
    encoded, for save() or serialize()."""

    def __init__(self, process_name: str, encoding: str = "interned",
                 path: str | os.PathLike[str] | None = None) -> None:
        if encoding not in ("interned", "inline"):
            raise ValueError(f"the encoding is 'interned' or 'inline', not {encoding!r}")
        self._file: BinaryIO = io.BytesIO() if path is None else open(path, "wb")
        self._trace = _Trace(self._file)
        self._tracks: dict[int, dict[str, Any]] = {}
        self._trace.start(_c.pftrace_set_interning, encoding == "interned")
        self.process_uuid = self.add_process(process_name)

    def __enter__(self) -> PerfettoTraceBuilder:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def __del__(self) -> None:
        if hasattr(self, "_trace"):
            self.close()

    def add_process(self, process_name: str) -> int:
        uuid = self._trace.start(_c.pftrace_add_process, _text(process_name), 0)
        self._tracks[uuid] = {"type": "process", "name": process_name}
        return uuid

    def add_thread(self, thread_name: str, process_uuid: int | None = None) -> int:
        parent = process_uuid or self.process_uuid
        uuid = self._trace.start(_c.pftrace_add_thread, parent, _text(thread_name), 0)
        self._tracks[uuid] = {"type": "thread", "name": thread_name, "parent": parent}
        return uuid

    def add_counter_track(self, name: str, unit: str = "", parent_uuid: int | None = None) -> int:
        parent = parent_uuid or self.process_uuid
        title = f"{name} ({unit})" if unit else name
        uuid = self._trace.start(_c.pftrace_add_counter, parent, _text(title), _text(unit))
        self._tracks[uuid] = {"type": "counter", "name": name, "unit": unit, "parent": parent}
        return uuid

    def get_track_info(self, track_uuid: int) -> dict[str, Any]:
        """Empty for an unknown track."""
        return dict(self._tracks.get(track_uuid, {}))

    def get_all_tracks(self) -> list[tuple[int, dict[str, Any]]]:
        return [(uuid, self.get_track_info(uuid)) for uuid in self._tracks]

    def begin_slice(self, track_uuid: int, name: str, timestamp: int) -> Annotations:
        self._trace.start(_c.pftrace_begin, track_uuid, _text(name), _signed(timestamp))
        return Annotations(self._trace)

    def end_slice(self, track_uuid: int, timestamp: int) -> Annotations:
        self._trace.start(_c.pftrace_end, track_uuid, _signed(timestamp))
        return Annotations(self._trace)

    def add_instant_event(self, track_uuid: int, name: str, timestamp: int) -> Annotations:
        self._trace.start(_c.pftrace_instant, track_uuid, _text(name), _signed(timestamp))
        return Annotations(self._trace)

    def add_flow(self, track_uuid: int, name: str, timestamp: int, flow_id: int,
                 terminating: bool = False) -> Annotations:
        """An instant, joined by an arrow to the previous one with the same id."""
        flow_id = _unsigned(flow_id)
        event = self.add_instant_event(track_uuid, name, timestamp)
        self._trace.call(_c.pftrace_flow_end if terminating else _c.pftrace_flow, flow_id)
        return event

    def update_counter(self, track_uuid: int, value: float, timestamp: int) -> None:
        if isinstance(value, int):
            self._trace.start(_c.pftrace_count, track_uuid, _signed(value), _signed(timestamp))
        else:
            self._trace.start(_c.pftrace_count_double, track_uuid, value, _signed(timestamp))

    def serialize(self) -> bytes:
        """The trace so far. More can be added afterwards."""
        if not isinstance(self._file, io.BytesIO):
            raise TraceError("the trace is streamed to its file: call close()")
        self._trace.start(_c.pftrace_flush)
        return self._file.getvalue()

    def save(self, filename: str | os.PathLike[str]) -> None:
        Path(filename).write_bytes(self.serialize())

    def close(self) -> None:
        """Ends the trace, and raises an error if any of it could not be written."""
        if self._trace.handle:
            with self._file:
                try:
                    self._trace.start(_c.pftrace_flush)
                finally:
                    self._trace.close()
