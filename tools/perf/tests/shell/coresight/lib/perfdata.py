# SPDX-License-Identifier: GPL-2.0
"""Takes the simulator's perf.data apart and puts it together again, without perf."""

import struct
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path
from typing import Any, Iterator

HEADER = struct.Struct("<8s8Q32s")
PIPE_HEADER = struct.Struct("<8sQ")
RECORD_HEADER = struct.Struct("<IHH")
SECTION = struct.Struct("<QQ")
FIRST_USER_TYPE = 64


class Type(IntEnum):
    LOST = 2
    SAMPLE = 9
    MMAP2 = 10
    AUX = 11
    HW_ID = 21
    ATTR = 64
    FINISHED_ROUND = 68
    AUXTRACE_INFO = 70
    AUXTRACE = 71
    FEATURE = 80
    COMPRESSED2 = 83


class Feature(IntEnum):
    BUILD_ID = 2
    AUXTRACE = 18
    COMPRESSED = 27


@dataclass
class Record:
    type: int
    misc: int
    body: bytearray
    trace: bytearray  # what follows an AUXTRACE record...
    hole: int = 0  # ...after this many zeros, which take no space on disk

    def get(self, layout: str, offset: int = 0) -> tuple[Any, ...]:
        return struct.unpack_from("<" + layout, self.body, offset)

    def set(self, layout: str, offset: int, *values: int) -> None:
        struct.pack_into("<" + layout, self.body, offset, *values)

    def cpu(self) -> int:
        """The CPU of an AUXTRACE record, or of a record of the cs_etm event."""
        return int(self.get("i", 32 if self.type == Type.AUXTRACE else len(self.body) - 16)[0])

    def pack(self) -> bytes:
        size = RECORD_HEADER.size + len(self.body)
        return RECORD_HEADER.pack(self.type, self.misc, size) + self.body


def new_record(kind: Type, body: bytes) -> Record:
    return Record(kind, 0, bytearray(body + bytes(-len(body) % 8)), bytearray())


class Recording:
    is_pipe = False
    keep_index = False  # even if it no longer fits the records

    def __init__(self, name: str) -> None:
        raw = bytearray(Path(name + ".data").read_bytes())
        self.header = list(HEADER.unpack_from(raw))
        at, size = self.header[5:7]
        end = at + size
        self.front = raw[:at]

        self.records: list[Record] = []
        while at < end:
            kind, misc, size = RECORD_HEADER.unpack_from(raw, at)
            record = Record(kind, misc, raw[at + RECORD_HEADER.size:at + size], bytearray())
            if kind == Type.AUXTRACE:
                record.trace = raw[at + size:at + size + record.get("Q")[0]]
            self.records.append(record)
            at += size + len(record.trace)

        bits = int.from_bytes(self.header[-1], "little")
        self.features: dict[int, bytes] = {}
        for feature in (bit for bit in range(bits.bit_length()) if bits >> bit & 1):
            offset, size = SECTION.unpack_from(raw, end + SECTION.size * len(self.features))
            self.features[feature] = bytes(raw[offset:offset + size])

    def of_type(self, kind: Type) -> list[Record]:
        return [record for record in self.records if record.type == kind]

    def events(self) -> Iterator[bytes]:
        """Each event's attributes and then its IDs."""
        step, start, size = self.header[2:5]
        for end in range(start + step, start + size + 1, step):
            ids, ids_size = SECTION.unpack_from(self.front, end - SECTION.size)
            yield bytes(self.front[end - step:end - SECTION.size] + self.front[ids:ids + ids_size])

    def pieces(self) -> Iterator[tuple[Record, memoryview]]:
        """Each AUX record of a per-CPU recording that is no snapshot, and its trace."""
        buffers = self.of_type(Type.AUXTRACE)
        for aux in self.of_type(Type.AUX):
            offset, size = aux.get("QQ")
            for buffer in buffers:
                into = offset - buffer.get("Q", 8)[0]
                if buffer.cpu() == aux.cpu() and 0 <= into <= len(buffer.trace) - size:
                    yield aux, memoryview(buffer.trace)[into:into + size]
                    break

    def save(self, name: str) -> None:
        with open(name + ".data", "wb") as file:
            if self.is_pipe:
                file.write(PIPE_HEADER.pack(self.header[0], PIPE_HEADER.size))
                file.writelines(record.pack() + record.trace for record in self.records)
                return

            file.write(self.front)
            index = []
            for record in self.records:
                if record.type == Type.AUXTRACE:
                    index.append(SECTION.pack(file.tell(), len(record.pack())))
                file.write(record.pack())
                file.seek(record.hole, 1)
                file.write(record.trace)
            if Feature.AUXTRACE in self.features and not self.keep_index:
                self.features[Feature.AUXTRACE] = struct.pack("<Q", len(index)) + b"".join(index)

            self.header[6] = file.tell() - len(self.front)
            self.header[-1] = sum(1 << bit for bit in self.features).to_bytes(32, "little")
            bodies = [self.features[bit] for bit in sorted(self.features)]
            at = file.tell() + SECTION.size * len(bodies)
            for body in bodies:
                file.write(SECTION.pack(at, len(body)))
                at += len(body)
            file.writelines(bodies)
            file.seek(0)
            file.write(HEADER.pack(*self.header))
