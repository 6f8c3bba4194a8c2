# SPDX-License-Identifier: GPL-2.0
"""Which of the bytes that the sinks wrote are in a recording. See qemu/model/intake.h.

The end of a haul is the last to be overwritten, so a recording has all of it, an end, or none.
"""

import bisect
import struct
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Optional

from recording import mapped, saved_trace

HAUL_HEADER = struct.Struct("<IIII")

# Fewer bytes could be anywhere by chance.
LEAST_END = 64
# After a wrap, a sync counts only once the formatter has repeated its trace ID.
UNNAMED_BYTES = 160
# The next timestamp after an exception comes within this many bytes.
UNSTAMPED_BYTES = 256


class Bytes(NamedTuple):
    """A part of a sink's intake."""

    sink: int
    start: int
    end: int


@dataclass
class Haul:
    start: int
    size: int
    filled: bool
    offset: int
    saved_from: Optional[int] = None


class Intake:
    def __init__(self, path: Path, recording: Path) -> None:
        self.bytes = mapped(path) if path.stat().st_size else b""
        self.recording = recording
        self.hauls: dict[int, list[Haul]] = defaultdict(list)
        at = 0
        while at < len(self.bytes):
            sink, start, size, filled = HAUL_HEADER.unpack_from(self.bytes, at)
            self.hauls[sink].append(Haul(start, size, bool(filled), at + HAUL_HEADER.size))
            at += HAUL_HEADER.size + size

    @cached_property
    def saved(self) -> bytearray:
        return saved_trace(self.recording)

    def is_last_word(self, part: Bytes) -> bool:
        """Whether the buffer filled before a timestamp could follow."""
        return any(haul.filled and 0 <= haul.start + haul.size - part.end < UNSTAMPED_BYTES
                   for haul in self.hauls[part.sink])

    def saved_from(self, haul: Haul) -> int:
        """The position from which the rest of the haul is in the recording, and of use."""
        if haul.saved_from is None:
            def is_saved(skip: int) -> bool:
                return self.bytes[haul.offset + skip:haul.offset + haul.size] in self.saved

            last = max(haul.size - LEAST_END, 0)
            if is_saved(0):
                skip = 0
            elif is_saved(last):
                skip = bisect.bisect_left(range(last), True, key=is_saved) + UNNAMED_BYTES
            else:
                skip = haul.size
            haul.saved_from = haul.start + min(skip, haul.size)
        return haul.saved_from

    def is_saved(self, part: Bytes) -> bool:
        hauls = self.hauls[part.sink]
        at = part.start
        first = bisect.bisect(hauls, at, key=lambda haul: haul.start) - 1
        for index in range(max(first, 0), len(hauls)):
            if at < self.saved_from(hauls[index]):
                break
            at = hauls[index].start + hauls[index].size
            if at >= part.end and at > part.start:
                return True
        return False
