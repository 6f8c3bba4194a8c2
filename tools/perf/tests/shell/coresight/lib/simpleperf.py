# SPDX-License-Identifier: GPL-2.0
"""Rewrites a simulated recording in the format of Android's simpleperf.

usage: simpleperf.py FROM TO [HABIT...]

init-map   what precedes the first timed record goes in a section, as with -a
compress   as with -z: one stream of records, and a frame for each buffer of trace
late-ids   the event IDs come in a record
apk        a library is inside an APK
counted    there is a section of counts in place of the trace, as with --decode-etm
"""

import struct
import sys

from perfdata import FIRST_USER_TYPE, SECTION, Feature, Record, Recording, Type

COMPRESSED = 81
KERNEL_SYMBOL, SPLIT, SPLIT_END, EVENT_ID = 32769, 32772, 32773, 32774
OSRELEASE, ARCH = 4, 6
META_INFO, FILE2, BRANCH_LIST, INIT_MAP = 129, 132, 133, 134
BUILD_ID_SIZE = 1 << 15
BLOCK = 5001
# The two are equally long.
LIBRARY, IN_APK = b"/usr/lib/libfirst.so", b"/b.apk!/lib/first.so"


def private(kind: int, body: bytes) -> Record:
    return Record(kind, 0, bytearray(body), bytearray())


def zstd_frame(data: bytes) -> bytes:
    """Stored blocks spare us a zstd library."""
    frame = struct.pack("<IBB", 0xfd2fb528, 0, 7 << 3)
    for at in range(0, len(data), BLOCK):
        block = data[at:at + BLOCK]
        frame += (len(block) << 3 | (at + BLOCK >= len(data))).to_bytes(3, "little") + block
    return frame


def compress(records: list[Record]) -> list[Record]:
    """The stream is cut with no regard for records or blocks, and nothing is padded."""
    stream = zstd_frame(b"".join(r.pack() for r in records if r.type != Type.AUXTRACE))
    buffers = [record for record in records if record.type == Type.AUXTRACE]
    for buffer in buffers:
        buffer.trace = bytearray(zstd_frame(buffer.trace))
        buffer.set("Q", 0, len(buffer.trace))
    return buffers + [private(COMPRESSED, stream[at:at + 3001])
                      for at in range(0, len(stream), 3001)]


def pad_build_ids(section: bytes) -> bytes:
    padded = bytearray(section)
    at = 0
    while at < len(padded):
        misc, size = struct.unpack_from("<HH", padded, at + 4)
        struct.pack_into("<H", padded, at + 4, misc & ~BUILD_ID_SIZE)
        padded[at + 32] = 0
        at += size
    return bytes(padded)


def hold_back_ids(recording: Recording) -> Record:
    step, start, size = recording.header[2:5]
    pairs: list[int] = []
    for event, end in enumerate(range(start + step, start + size + 1, step)):
        ids, ids_size = SECTION.unpack_from(recording.front, end - SECTION.size)
        SECTION.pack_into(recording.front, end - SECTION.size, ids, 0)
        for (number,) in struct.iter_unpack("<Q", recording.front[ids:ids + ids_size]):
            pairs += event, number
    return private(EVENT_ID, struct.pack(f"<{len(pairs) + 1}Q", len(pairs) // 2, *pairs))


def main(source: str, target: str, *habits: str) -> None:
    recording = Recording(source)
    info = recording.of_type(Type.AUXTRACE_INFO)[0]
    records = [record for record in recording.records
               if record.type < FIRST_USER_TYPE or record.type == Type.AUXTRACE]
    first_timed = records.index(recording.of_type(Type.HW_ID)[0])
    early, records = records[:first_timed], [info] + records[first_timed:]

    trace_type = struct.unpack_from("<I", next(recording.events()))[0]
    meta = ["event_type_info", f"cs-etm,{trace_type},0\ncpu-cycles,0,0",
            "system_wide_collection", "true" if "init-map" in habits else "false"]
    features = {bit: recording.features[bit] for bit in (OSRELEASE, ARCH)}
    features[Feature.BUILD_ID] = pad_build_ids(recording.features[Feature.BUILD_ID])
    features[META_INFO] = "".join(text + "\0" for text in meta).encode()
    features[FILE2] = b"symbols"

    if "apk" in habits:
        for record in records:
            record.body = record.body.replace(LIBRARY, IN_APK)
        features[Feature.BUILD_ID] = features[Feature.BUILD_ID].replace(LIBRARY, IN_APK)
    if "init-map" in habits:
        features[INIT_MAP] = b"".join(record.pack() for record in early)
    else:
        records[:0] = early
    records[:0] = [private(KERNEL_SYMBOL, b"odd"), private(SPLIT, bytes(65527)),
                   private(SPLIT_END, b"")]
    if "late-ids" in habits:
        records.insert(0, hold_back_ids(recording))
    if "counted" in habits:
        features[BRANCH_LIST] = b"counts"
        records = [record for record in records if record.type != Type.AUXTRACE]
    if "compress" in habits:
        records = compress(records)

    # The index has no count.
    at, index = len(recording.front), b""
    for record in records:
        if record.type == Type.AUXTRACE:
            index += SECTION.pack(at, len(record.pack()))
        at += len(record.pack()) + len(record.trace)
    if index:
        features[Feature.AUXTRACE] = index

    recording.records, recording.features, recording.keep_index = records, features, True
    recording.save(target)


if __name__ == "__main__":
    main(*sys.argv[1:])
