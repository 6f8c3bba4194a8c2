# SPDX-License-Identifier: GPL-2.0
"""Like damage.py, with changes to the bytes of trace and of whole files.

usage: mutate.py CHANGE FROM TO [NUMBER...]
"""

import copy
import sys

from damage import PAGE, change, main, rng
from perfdata import Record, Recording, Type

IGNORE = b"\x70"
EDGES = (0, 1, 2, 0x7f, 0xff, 0x1000, 2**31 - 1, 2**31, 2**32 - 1, 2**63 - 1, 2**63, -PAGE, -1)


@change
def padding(recording: Recording) -> None:
    """A page of padding follows the last AUX record."""
    buffer = recording.of_type(Type.AUXTRACE)[-1]
    buffer.trace += IGNORE * PAGE
    buffer.set("Q", 0, len(buffer.trace))


def scramble_field(record: Record) -> None:
    """A field gets an extreme value, a near one, or that of another field."""
    size = rng.choice((1, 4, 4, 8, 8, 8))
    # The bytes after an AUXTRACE record must stay its own, or perf stops there.
    places = range(8 if record.type == Type.AUXTRACE else 0, len(record.body) - size + 1, size)
    if not places:
        return
    at, other = rng.choice(places), rng.choice(places)
    old = int.from_bytes(record.body[at:at + size], "little")
    new = rng.choice((rng.choice(EDGES), old + rng.randint(-64, 64),
                      old ^ 1 << rng.randrange(8 * size),
                      int.from_bytes(record.body[other:other + size], "little")))
    record.body[at:at + size] = (new % 256**size).to_bytes(size, "little")


def scramble_record(records: list[Record]) -> None:
    """Each type of record is as likely as any other, however rare it is."""
    kind = rng.choice(sorted({record.type for record in records}))
    at = rng.choice([i for i, record in enumerate(records) if record.type == kind])
    record = records[at] = copy.deepcopy(records[at])
    action = rng.randrange(16)
    if action == 0:
        del records[at]
    elif action == 1:
        records.insert(rng.randrange(len(records)), record)
    elif action == 2:
        record.misc ^= 1 << rng.randrange(16)
    elif action == 3 and kind != Type.AUXTRACE:
        del record.body[8 * rng.randint(0, len(record.body) // 8):]
    elif action < 8 and record.trace:
        for _ in range(8):
            record.trace[rng.randrange(len(record.trace))] = rng.randrange(256)
    else:
        scramble_field(record)


@change
def scramble(recording: Recording, seed: int, count: int) -> None:
    """Also writes TO-0 and so on, each with a few records changed at random."""
    rng.seed(seed)
    for i in range(count):
        mutant = copy.copy(recording)
        mutant.records = recording.records[:]
        for _ in range(rng.randint(1, 8)):
            scramble_record(mutant.records)
        mutant.save(f"{sys.argv[3]}-{i}")


if __name__ == "__main__":
    main(*sys.argv[1:])
