# SPDX-License-Identifier: GPL-2.0
"""Reads what the CPU model says each thread had executed at each exception."""

import bisect
import struct
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path
from typing import Iterator

from intake import Bytes, Intake
from recording import data_file, mapped

DEPTH = 64
CALLERS = 16

# A record is a head, the user-only history, the whole history, and the callers.
HEAD = struct.Struct("<QIIQQQQ6I")
COUNTS = struct.Struct("<II")
BRANCH = struct.Struct("<QQQI3I")
HISTORY_SIZE = COUNTS.size + DEPTH * BRANCH.size
CHAIN = struct.Struct(f"<{CALLERS}Q")
RECORD_SIZE = HEAD.size + 2 * HISTORY_SIZE + CHAIN.size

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
    user_bytes: Bytes
    own_bytes: Bytes

    def bytes(self, with_kernel: bool) -> Bytes:
        """Where the trace has the exception that ends the history."""
        return self.own_bytes if with_kernel else self.user_bytes


class Truth:
    def __init__(self, path: Path, recording: Path) -> None:
        self.records = mapped(path)
        self.offsets = range(0, len(self.records) - RECORD_SIZE + 1, RECORD_SIZE)

        # The recording's TIME_CONV record leads from the counter to perf's clock.
        start = mapped(data_file(recording))[:1 << 20]
        at = start.index(TIME_CONV_HEADER) + len(TIME_CONV_HEADER)
        self.shift, self.mult, self.zero = struct.unpack_from("<QQq", start, at)

    def perf_time(self, ticks: int) -> int:
        return int(self.zero + (ticks * self.mult >> self.shift))

    def time(self, offset: int) -> int:
        return self.perf_time(int.from_bytes(self.records[offset:offset + 8], "little"))

    def before(self, time: int) -> Iterator[Moment]:
        """The exceptions up to that time on perf's clock, newest first."""
        for offset in reversed(self.offsets[:bisect.bisect(self.offsets, time, key=self.time)]):
            head = HEAD.unpack_from(self.records, offset)
            ticks, cpu, cause, tid, level, pc, left_at, *rest = head
            yield Moment(offset, ticks, cpu, cause, tid, level, pc, left_at,
                         Bytes(*rest[:3]), Bytes(*rest[3:]))

    def entries(self, moment: Moment, with_kernel: bool) -> tuple[list[tuple[int, ...]], int]:
        at = moment.offset + HEAD.size + with_kernel * HISTORY_SIZE
        count, kept = COUNTS.unpack_from(self.records, at)
        at += COUNTS.size
        return list(BRANCH.iter_unpack(self.records[at:at + count * BRANCH.size])), kept

    def history(self, moment: Moment, with_kernel: bool) -> tuple[list[Branch], int]:
        """The last branches, newest first, and how many the sink has kept since a gap."""
        entries, kept = self.entries(moment, with_kernel)
        return [(entry[0], entry[1]) for entry in entries], kept

    def cycles(self, moment: Moment, with_kernel: bool) -> list[int]:
        """For each of those branches, the cycles that the thread ran for since the one before."""
        return [entry[3] for entry in self.entries(moment, with_kernel)[0]]

    def since(self, moment: Moment, with_kernel: bool, time: int) -> int:
        """How many of those branches are surely later than that time on perf's clock."""
        return sum(self.perf_time(entry[2]) > time
                   for entry in self.entries(moment, with_kernel)[0])

    def saved(self, moment: Moment, with_kernel: bool, intake: Intake) -> int:
        """How many of those branches have their trace in the recording, with no gap."""
        if not intake.is_saved(moment.bytes(with_kernel)):
            return 0
        entries = self.entries(moment, with_kernel)[0]
        syncs = set()
        for count, entry in enumerate(entries):
            # The newest branch after a sync needs all the bytes that the others do.
            if entry[4:6] not in syncs and not intake.is_saved(Bytes(*entry[4:])):
                return count
            syncs.add(entry[4:6])
        return len(entries)

    def callers(self, moment: Moment) -> list[int]:
        """The return addresses in user space, innermost first."""
        at = moment.offset + RECORD_SIZE - CHAIN.size
        return [address for address in CHAIN.unpack_from(self.records, at) if address]
