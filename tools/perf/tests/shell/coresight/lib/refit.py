# SPDX-License-Identifier: GPL-2.0
"""Gives the samples of a plain simulated recording fields that the simulator does not write.

Each sample also gets a weight, which is its position in the file. That field
comes after the others, so it reads wrong if any of them has the wrong size.
"""

import argparse
import struct

from perfdata import Record, Recording, Type

MAX_RECORD_SIZE = 65528
# Offsets in struct perf_event_attr.
SAMPLE_TYPE, READ_FORMAT, FLAGS, BRANCH_SAMPLE_TYPE = 24, 32, 40, 72
READ, CALLCHAIN, RAW, STACK_USER, WEIGHT = (1 << bit for bit in (4, 5, 10, 13, 14))
TYPE_HARDWARE = 0
FORMAT_ID, FORMAT_GROUP = 1 << 2, 1 << 3
BRANCH_COUNTERS = 1 << 19
DEFER_CALLCHAIN = 1 << 38
CONTEXT_USER_DEFERRED = -640 % 2**64
RECORD_READ, RECORD_CALLCHAIN_DEFERRED = 8, 22


def words(*values: int) -> bytes:
    return struct.pack(f"<{len(values)}Q", *values)


def set_attr_bits(recording: Recording, offset: int, bits: int, everywhere: bool = False) -> None:
    """On the sampled event, or on all."""
    step, start, size = recording.header[2:5]
    for at in range(start, start + size, step):
        if everywhere or struct.unpack_from("<I", recording.front, at)[0] == TYPE_HARDWARE:
            old, = struct.unpack_from("<Q", recording.front, at + offset)
            struct.pack_into("<Q", recording.front, at + offset, old | bits)


def room(sample: Record) -> int:
    """What is left for one more field and the weight."""
    return MAX_RECORD_SIZE - len(sample.pack()) - 8


def follower(kind: int, sample: Record, body: bytes) -> Record:
    """A record of another type, with the sample's thread, time, CPU and ID."""
    event_id, _, thread, time, cpu = sample.get("5Q")
    return Record(kind, sample.misc, bytearray(body + words(thread, time, cpu, event_id)),
                  bytearray())


def fill_stack(recording: Recording, used: int) -> None:
    set_attr_bits(recording, SAMPLE_TYPE, STACK_USER)
    for sample in recording.of_type(Type.SAMPLE):
        size = room(sample) - 16
        sample.body += words(size) + bytes(size) + words(min(used, size))


def fill_raw(recording: Recording) -> None:
    set_attr_bits(recording, SAMPLE_TYPE, RAW)
    for sample in recording.of_type(Type.SAMPLE):
        size = room(sample) - 4
        sample.body += struct.pack("<I", size) + bytes(size)


def read_group(recording: Recording) -> None:
    """As '{cs_etm//,cycles}:S' does: the trace event leads, and never counts."""
    leader, = struct.unpack("<Q", next(recording.events())[-8:])
    set_attr_bits(recording, SAMPLE_TYPE, READ)
    set_attr_bits(recording, READ_FORMAT, FORMAT_ID | FORMAT_GROUP, everywhere=True)
    for count, sample in enumerate(recording.of_type(Type.SAMPLE), 1):
        sample.body += words(2, 0, leader, count, sample.get("Q")[0])


def add_read_record(recording: Recording) -> None:
    """As 'perf record --stat' gets when a thread exits."""
    sample = recording.of_type(Type.SAMPLE)[-1]
    recording.records.append(follower(RECORD_READ, sample, words(sample.get("Q", 16)[0], 1)))


def defer_call_chains(recording: Recording) -> None:
    """Each chain is the sampled address, in a record of its own."""
    set_attr_bits(recording, SAMPLE_TYPE, CALLCHAIN)
    set_attr_bits(recording, FLAGS, DEFER_CALLCHAIN)
    for cookie, sample in enumerate(recording.of_type(Type.SAMPLE), 1):
        chain = follower(RECORD_CALLCHAIN_DEFERRED, sample, words(cookie, 1, sample.get("Q", 8)[0]))
        sample.body += words(2, CONTEXT_USER_DEFERRED, cookie)
        recording.records.insert(recording.records.index(sample) + 1, chain)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", help="the recording, without .data; it is changed in place")
    parser.add_argument("what", choices=["stack", "raw", "group", "read", "counters", "deferred"])
    parser.add_argument("--used", type=int, default=MAX_RECORD_SIZE, help="bytes of the stack dump")
    args = parser.parse_args()

    recording = Recording(args.name)
    if args.what == "stack":
        fill_stack(recording, args.used)
    elif args.what == "raw":
        fill_raw(recording)
    elif args.what == "group":
        read_group(recording)
    elif args.what == "read":
        add_read_record(recording)
    elif args.what == "counters":
        set_attr_bits(recording, BRANCH_SAMPLE_TYPE, BRANCH_COUNTERS)
    else:
        defer_call_chains(recording)

    set_attr_bits(recording, SAMPLE_TYPE, WEIGHT)
    for weight, sample in enumerate(recording.of_type(Type.SAMPLE), 1):
        sample.body += words(weight)
    recording.save(args.name)


if __name__ == "__main__":
    main()
