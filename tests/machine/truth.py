# SPDX-License-Identifier: GPL-2.0
"""Reads what the CPU model says each thread had executed at each exception."""

import bisect
import mmap
import struct
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path
from typing import Iterator

DEPTH = 64
CALLERS = 16

# A record is a head, the user-only history, the whole history, and the callers.
HEAD = struct.Struct("<QIIQQQQ")
HISTORY = struct.Struct(f"<II{2 * DEPTH}Q")
CHAIN = struct.Struct(f"<{CALLERS}Q")
RECORD_SIZE = HEAD.size + 2 * HISTORY.size + CHAIN.size

TIME_CONV_HEADER = struct.pack("<IHH", 79, 0, 56)

Branch = tuple[int, int]


class Cause(IntEnum):
    INTERRUPT = 0
    PAGE_FAULT = 1
    SYSTEM_CALL = 2


@dataclass
class Moment:
    """A thread as it took an exception."""

    offset: int
    ticks: int
    cpu: int
    cause: int
    tid: int
    level: int
    pc: int
    left_user_at: int


class Truth:
    def __init__(self, path: Path, recording: Path) -> None:
        with open(path, "rb") as file:
            self.records = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        self.offsets = range(0, len(self.records) - RECORD_SIZE + 1, RECORD_SIZE)

        # The recording's TIME_CONV record leads from the counter to perf's clock.
        with open(recording / "data" if recording.is_dir() else recording, "rb") as file:
            start = file.read(1 << 20)
        at = start.index(TIME_CONV_HEADER) + len(TIME_CONV_HEADER)
        self.shift, self.mult, self.zero = struct.unpack_from("<QQq", start, at)

    def time(self, offset: int) -> int:
        ticks = int.from_bytes(self.records[offset:offset + 8], "little")
        return int(self.zero + (ticks * self.mult >> self.shift))

    def before(self, time: int) -> Iterator[Moment]:
        """The exceptions up to that time on perf's clock, newest first."""
        for offset in reversed(self.offsets[:bisect.bisect(self.offsets, time, key=self.time)]):
            yield Moment(offset, *HEAD.unpack_from(self.records, offset))

    def history(self, moment: Moment, with_kernel: bool) -> tuple[list[Branch], int]:
        """The last branches, newest first, and how many the sink has kept since a gap."""
        at = moment.offset + HEAD.size + with_kernel * HISTORY.size
        count, kept, *addresses = HISTORY.unpack_from(self.records, at)
        return list(zip(addresses[::2], addresses[1::2]))[:count], kept

    def callers(self, moment: Moment) -> list[int]:
        """The return addresses in user space, innermost first."""
        at = moment.offset + RECORD_SIZE - CHAIN.size
        return [address for address in CHAIN.unpack_from(self.records, at) if address]
