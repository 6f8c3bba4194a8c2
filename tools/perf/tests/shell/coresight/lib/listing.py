# SPDX-License-Identifier: GPL-2.0
"""Compares brstackinsn listings, on standard input, with a recording's truth.

A listing must hold each instruction from the oldest branch to the sample. For
a zero-IP sample in an injected file it ends at the newest branch's target.
"""

import argparse
import re
import sys

import truth

HEADER = re.compile(r"^ *(\d+) +(\d+)\.(\d{9}): +[0-9a-f]+$", re.M)
INSTRUCTION = re.compile(r"\t([0-9a-f]{16})\tinsn: ((?:[0-9a-f]{2} ){4})(?![0-9a-f])")
A64_SIZE = 4
A64_B_OR_BL = 0b00101


def true_addresses(branches: list[truth.Branch], end: int) -> list[int]:
    """The branches are oldest first."""
    addresses = [branches[0][0]]
    stops = [source for source, _ in branches[1:]] + [end]
    for (_, target), stop in zip(branches, stops):
        addresses += range(target, stop + A64_SIZE, A64_SIZE)
    return addresses


def bytes_agree(listed: list[tuple[int, int]]) -> bool:
    """Each B or BL must encode the distance to the line after it."""
    return all((word << 2) % (1 << 28) == (following - address) % (1 << 28)
               for (address, word), (following, _) in zip(listed, listed[1:])
               if word >> 26 & 0b11111 == A64_B_OR_BL)


def is_right(sample: truth.Sample, listing: str, args: argparse.Namespace) -> bool:
    branches = sample.branches[:min(args.depth, sample.recoverable)]
    listed = [(int(address, 16), int.from_bytes(bytes.fromhex(code), "little"))
              for address, code in INSTRUCTION.findall(listing)]
    if not branches:
        return not listed
    end = branches[0][1] if args.injected and not sample.ip else sample.address
    return ([address for address, _ in listed] == true_addresses(branches[::-1], end)
            and bytes_agree(listed) and not re.search("mismatch|not reaching", listing))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name")
    parser.add_argument("--depth", type=int, default=64)
    parser.add_argument("--injected", action="store_true")
    args = parser.parse_args()

    parts = HEADER.split(sys.stdin.read())[1:]
    listings = {(int(tid), int(seconds + nanoseconds)): listing
                for tid, seconds, nanoseconds, listing in zip(*[iter(parts)] * 4)}
    samples = truth.samples(args.name)
    for sample in samples:
        listing = listings[sample.tid, sample.time]
        if not is_right(sample, listing, args):
            sys.exit(f"Wrong listing for {sample.address:x} at time {sample.time}:{listing}")
    if not any(sample.recoverable and not sample.ip for sample in samples):
        sys.exit("No zero-IP sample has a listing.")
    print(f"{len(samples)} listings are right")


if __name__ == "__main__":
    main()
