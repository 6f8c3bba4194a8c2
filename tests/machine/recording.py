# SPDX-License-Identifier: GPL-2.0
"""Reads from perf.data, with no help from perf, what the scorer must know of it."""

import mmap
import struct
from collections import defaultdict
from pathlib import Path
from typing import Iterator

RECORD_HEADER = struct.Struct("<IHH")
AUXTRACE_RECORD = struct.Struct("<8xQQ8xI12x")
THROTTLE_RECORD = struct.Struct("<8xQ8xQ")
THROTTLE = 5
UNTHROTTLE = 6
TRACING_DATA = 66
AUXTRACE = 71
PIPE_HEADER_SIZE = 16


def data_file(recording: Path) -> Path:
    return recording / "data" if recording.is_dir() else recording


def mapped(path: Path) -> mmap.mmap:
    with open(path, "rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)


def records(data: mmap.mmap) -> Iterator[tuple[int, int]]:
    """The type and the offset of each record of a recording, which may be a pipe's or cut off."""
    at, size = PIPE_HEADER_SIZE, 0
    if struct.unpack_from("<Q", data, 8)[0] != PIPE_HEADER_SIZE:
        at, size = struct.unpack_from("<QQ", data, 40)
    end = min(at + size, len(data)) if size else len(data)
    while at + RECORD_HEADER.size <= end:
        kind, _, size = RECORD_HEADER.unpack_from(data, at)
        if not size or at + size > end:
            return
        yield kind, at
        if kind in (TRACING_DATA, AUXTRACE):
            size += struct.unpack_from("<I", data, at + RECORD_HEADER.size)[0]
        at += size


def saved_trace(recording: Path) -> bytearray:
    """All the trace in the file, one ring buffer after another."""
    rings: dict[int, bytearray] = defaultdict(bytearray)
    ends: dict[int, int] = {}
    data = mapped(data_file(recording))
    for at in (at for kind, at in records(data) if kind == AUXTRACE):
        size, offset, ring = AUXTRACE_RECORD.unpack_from(data, at)
        trace = data[at + AUXTRACE_RECORD.size:at + AUXTRACE_RECORD.size + size]
        padding = ends.get(ring, 0) - offset
        if 0 < padding < 8:
            del rings[ring][-padding:]
        rings[ring] += trace
        ends[ring] = offset + len(trace)
    return bytearray().join(rings.values())


def marks(recording: Path) -> list[tuple[int, bool]]:
    """When perf record had turned the trace on for all CPUs (True), or began to turn it off."""
    data = mapped(data_file(recording))
    found = []
    for kind, at in records(data):
        if kind in (THROTTLE, UNTHROTTLE):
            time, stream = THROTTLE_RECORD.unpack_from(data, at)
            if not stream:
                found.append((time, kind == UNTHROTTLE))
    return found
