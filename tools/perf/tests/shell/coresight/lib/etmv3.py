# SPDX-License-Identifier: GPL-2.0
"""Turns a simulated recording of one CPU and a formatted sink into one of an ETMv3 unit.

usage: etmv3.py FROM TO ADDRESS

Its trace says that eight A32 instructions ran, from ADDRESS on.
"""

import struct
import sys

from perfdata import Recording, Type

ETMV3_MAGIC = 0x3030303030303030
ETMIDR_V3_5 = 0x410cf250
METADATA_START = 32
FRAME = 16

A_SYNC = bytes(5) + b"\x80"
I_SYNC_TRACE_ON = b"\x08\x21"
FOUR_EXECUTED = b"\x90"


def frame(trace_id: int, data: bytes) -> bytes:
    """An even byte keeps its lowest bit in the frame's last byte."""
    body = bytearray([trace_id << 1 | 1]) + data.ljust(FRAME - 2, b"\0")
    low_bits = sum((body[at] & 1) << at // 2 for at in range(2, len(body), 2))
    body[2::2] = bytes(byte & 0xfe for byte in body[2::2])
    return bytes(body) + bytes([low_bits])


def main(source: str, target: str, address: str) -> None:
    recording = Recording(source)
    info = recording.of_type(Type.AUXTRACE_INFO)[0]
    _, cpu, _, _, trace_id = info.get("5Q", METADATA_START)
    info.body[METADATA_START:] = struct.pack("<7Q", ETMV3_MAGIC, cpu, 4, 0, trace_id, 0,
                                             ETMIDR_V3_5)

    trace_id = recording.of_type(Type.HW_ID)[0].get("B")[0]
    data = frame(trace_id, A_SYNC + I_SYNC_TRACE_ON + struct.pack("<I", int(address, 16))
                 + FOUR_EXECUTED * 2)
    for buffer in recording.of_type(Type.AUXTRACE):
        buffer.trace[:] = data + frame(0, b"") * (len(buffer.trace) // FRAME - 1)
    recording.save(target)


if __name__ == "__main__":
    main(*sys.argv[1:])
