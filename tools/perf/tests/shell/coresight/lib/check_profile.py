# SPDX-License-Identifier: GPL-2.0
"""Compares the profiles that perf data convert wrote of one binary with NAME.path.

In each format, every branch and every instruction must have the count of the executed path.
"""

import argparse
import re
import struct
import sys
from collections import Counter
from pathlib import Path
from typing import Callable, Optional

import truth

BRANCHES = ("jcc", "jmp", "ijmp", "call", "icall", "return")
PT_LOAD, PF_X = 1, 1

# A file offset, or None for another binary.
Place = Optional[int]
Pairs = Counter[tuple[Place, Place]]


def text_segment(elf: bytes) -> tuple[int, int]:
    """Its address and its offset."""
    start, = struct.unpack_from("<Q", elf, 32)
    size, count = struct.unpack_from("<HH", elf, 54)
    for at in range(start, start + size * count, size):
        kind, flags, offset, address = struct.unpack_from("<IIQQ", elf, at)
        if kind == PT_LOAD and flags & PF_X:
            return address, offset
    sys.exit("The binary has no code.")


def executed(name: str, place: Callable[[int], Place]) -> tuple[Pairs, Counter[Place]]:
    branches: Pairs = Counter()
    runs: Counter[range] = Counter()
    for step, run in truth.runs(truth.path(name)):
        runs[run] += 1
        if step.kind in BRANCHES:
            branches[place(step.source), place(step.target)] += 1
    instructions: Counter[Place] = Counter()
    for run, count in runs.items():
        for address in run:
            instructions[place(address)] += count
    del branches[None, None], instructions[None]
    return branches, instructions


def read(path: str, pattern: str, place: Callable[[int], Place]) -> Pairs:
    return Counter({(place(int(first, 16)), place(int(last, 16))): int(count)
                    for first, last, count in re.findall(pattern, Path(path).read_text(), re.M)})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", help="the recording, without .data")
    parser.add_argument("binary", help="its path in symfs")
    parser.add_argument("stem", help="the profiles, without their suffix")
    parser.add_argument("--mapped-as", help="its name in NAME.maps, if that is not its path")
    parser.add_argument("--split", type=int, help="at most this many ranges end with no branch")
    args = parser.parse_args()

    maps = {(int(start, 16), int(size, 16), int(offset, 16))
            for _, _, start, size, offset, file in truth.rows(args.name, ".maps")
            if file == (args.mapped_as or args.binary)}
    branches, instructions = executed(args.name, lambda address: next(
        (address - start + offset for start, size, offset in maps if 0 <= address - start < size),
        None))
    if not branches:
        sys.exit(f"{args.binary} did not run.")

    address, offset = text_segment(Path("symfs" + args.binary).read_bytes())
    page = address & ~0xfff
    pair = r"^(\w+)%s(\w+):(\d+)$"
    formats: list[tuple[str, str, str, Callable[[int], Place]]] = [
        ("bolt", r"^B (\w+) (\w+) (\d+) 0$", r"^F (\w+) (\w+) (\d+)$",
         lambda at: at - address + offset if at else None),
        ("llvm", pair % "->", pair % "-",
         lambda at: None if (at + page) % 2**64 == 1 else at + page - address + offset),
        ("autofdo", pair % "->", pair % "-", lambda at: at or None),
    ]
    for suffix, branch_line, range_line, place in formats:
        path = f"{args.stem}.{suffix}"
        found, ranges = read(path, branch_line, place), read(path, range_line, place)
        expected = Counter({key: count for key, count in branches.items()
                            if suffix != "autofdo" or key[0] is not None})
        if found != expected:
            sys.exit(f"{path} lacks branches {expected - found} and adds {found - expected}")

        covered: Counter[Place] = Counter()
        for (first, last), count in ranges.items():
            assert first is not None and last is not None
            for at in range(first, last + 1, truth.INSN_SIZE):
                covered[at] += count
        if covered != instructions:
            sys.exit(f"{path} lacks instructions {instructions - covered} "
                     f"and adds {covered - instructions}")

        taken = sum(count for (source, _), count in found.items() if source is not None)
        split = sum(ranges.values()) - taken
        if args.split is not None and split > args.split:
            sys.exit(f"{path} has {split} ranges that end with no branch.")
    print(f"{args.binary}: {taken} branches, 0 wrong; {split} ranges end with no branch")


if __name__ == "__main__":
    main()
