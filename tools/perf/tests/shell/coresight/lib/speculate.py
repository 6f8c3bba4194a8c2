# SPDX-License-Identifier: GPL-2.0
"""Copies a simulated recording of raw ETE trace, as if its units speculated.

usage: speculate.py FROM TO DEPTH
"""

import re
import sys
from collections import Counter

from damage import change, main, rng
from perfdata import Recording, Type

TRACE_INFO, EXCEPTION, FIRST_ATOM = 0x01, 0x06, 0xc0
ATOM_E, COMMIT, CANCEL, HAS_DEPTH = 0xf7, 0x2d, 0x2e, 0x04
# In bytes of the metadata: its header, an ETE unit's block, and TRCIDR8 in that.
HEADER_SIZE, UNIT_SIZE, IDR8 = 32, 96, 64

# What the simulator sends by default. A context has a byte, and then up to two IDs.
CONTEXT = rb"(?:[\x00-\x3f]|[\x40-\xbf].{4}|[\xc0-\xff].{8})"
ADDRESS = (rb"(?:[\x90-\x92]|\x95[\x80-\xff]?.|\x9a.{4}|\x9d.{8}|(?:\x82.{4}|\x85.{8})%s)"
           % CONTEXT)
PACKET = re.compile(rb"\x00{11}\x80|\x01\x01\x00|\x02[\x80-\xff]{0,8}.|(?:\x06.)?%s|\x81%s|"
                    rb"[\x04\x70\x80\xc0-\xff]" % (ADDRESS, CONTEXT), re.DOTALL)


def count_elements(header: int) -> int:
    if header < FIRST_ATOM:
        return int(header == EXCEPTION)
    if header & 0x1f < 0x15:
        return (header & 0x1f) + 4
    return next(count for last, count in ((0xd7, 5), (0xdb, 2), (0xdf, 4), (0xf5, 5), (0xf7, 1),
                                          (0xff, 3)) if header <= last)


def rewrite(trace: bytes, depth: int) -> bytes:
    """The unit keeps as much in flight as it can, and takes some wrong turns."""
    packets = PACKET.findall(trace)
    assert b"".join(packets) == trace, "an unknown packet"
    out = bytearray()
    in_flight = 0
    for packet in packets:
        if packet[0] >= FIRST_ATOM and rng.randrange(8) == 0:
            out += bytes((ATOM_E, CANCEL, 1))
            in_flight = min(in_flight, depth - 1)
        out += bytes((TRACE_INFO, HAS_DEPTH, in_flight)) if packet[0] == TRACE_INFO else packet
        in_flight = min(in_flight + count_elements(packet[0]), depth)
    return bytes(out) + bytes((COMMIT, in_flight))


@change
def speculate(recording: Recording, depth: int) -> None:
    info, = recording.of_type(Type.AUXTRACE_INFO)
    for unit in range(HEADER_SIZE, len(info.body), UNIT_SIZE):
        info.set("Q", unit + IDR8, depth)

    pieces = [(aux, rewrite(bytes(trace), depth)) for aux, trace in recording.pieces()]
    # Each CPU's first buffer takes all of its trace.
    buffers = {buffer.cpu(): buffer for buffer in reversed(recording.of_type(Type.AUXTRACE))}
    recording.records = [record for record in recording.records
                         if record.type != Type.AUXTRACE or record is buffers[record.cpu()]]
    sizes: Counter[int] = Counter()
    for aux, trace in pieces:
        aux.set("QQ", 0, sizes[aux.cpu()], len(trace))
        sizes[aux.cpu()] += len(trace)
    for cpu, buffer in buffers.items():
        buffer.trace = bytearray().join(trace for aux, trace in pieces if aux.cpu() == cpu)
        buffer.trace += bytes(-sizes[cpu] % 8)
        buffer.set("QQ", 0, len(buffer.trace), 0)


if __name__ == "__main__":
    main("speculate", *sys.argv[1:])
