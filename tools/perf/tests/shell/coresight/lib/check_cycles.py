# SPDX-License-Identifier: GPL-2.0
"""Compares the cycles in perf script's output, on standard input, with a recording's truth.

entries  reads cs_stacks. Each entry must have its true cycles, or 0.
samples  reads -F tid,cpu,period,ip,ipc. Each IPC must be that of the true counts
         since the one before on its CPU, or since its thread came there.
"""

import argparse
import re
import sys
from collections import defaultdict
from typing import NamedTuple, Optional

import truth
from check import printed_samples

SAMPLE = re.compile(r"^ *(\d+) \[(\d+)\] +(\d+) +(\w+)\s+IPC: \S+ \((\d+)/(\d+)\)", re.M)


class Count(NamedTuple):
    tid: int
    end: int
    insns: int
    cycles: int


def check_entries(args: argparse.Namespace, text: str) -> tuple[int, int]:
    """How many entries have cycles, and how many have true ones."""
    true = {(int(row[0]), int(row[1])): row[4:] for row in truth.rows(args.name, ".truth")}
    known = due = 0
    for key, words in printed_samples(text):
        for i, (entry, branch) in enumerate(zip(words[1:], true[key])):
            found, expected = int(entry.split("/")[5]), int(branch.split("/")[2])
            if found not in (0, expected):
                sys.exit(f"Entry {i} at time {key[1]} has {found} cycles, not {expected}.")
            known += found > 0
            due += expected > 0
    return known, due


def match(counts: list[Count], first: int, insns: int, cycles: int) -> Optional[int]:
    """The end of the counts from the first on that add up to those."""
    end = first
    while cycles > 0 and end < len(counts):
        insns -= counts[end].insns
        cycles -= counts[end].cycles
        end += 1
    return None if insns or cycles else end


def check_samples(args: argparse.Namespace, text: str) -> tuple[int, int]:
    """How many cycles the samples have, and how many were counted."""
    cpus = defaultdict(list)
    for tid, cpu, address, *numbers in truth.rows(args.name, ".counts"):
        cpus[int(cpu)].append(Count(int(tid), int(address, 16), *map(int, numbers)))
    used: dict[int, int] = defaultdict(int)
    total = 0

    for tid, cpu, period, ip, insns, cycles in SAMPLE.findall(text):
        counts, first = cpus[int(cpu)], used[int(cpu)]
        where = f"The sample at {ip} on CPU {cpu}, with {insns}/{cycles},"
        # perf script prints no IPC for an exception that comes before any instruction.
        while not (end := match(counts, first, int(insns), int(cycles))):
            first = next((i for i in range(first + 1, len(counts))
                          if counts[i].tid != counts[i - 1].tid or not counts[i - 1].insns), 0)
            if not first:
                sys.exit(f"{where} does not follow count {used[int(cpu)]}.")
        last = counts[end - 1]
        # An exception's address is that of the instruction after the last.
        if args.at_counts and (int(tid) != last.tid or
                               last.end - int(ip, 16) not in (0, truth.INSN_SIZE)):
            sys.exit(f"{where} is not at its count, which ends at {last.end:x}.")
        if args.period and not (period == cycles and
                                int(cycles) - last.cycles < args.period <= int(cycles)):
            sys.exit(f"{where} has the period {period}, or is not where that is complete.")
        used[int(cpu)] = end
        total += int(cycles)
    return total, sum(count.cycles for counts in cpus.values() for count in counts)


def main() -> None:
    checks = {"entries": check_entries, "samples": check_samples}
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("what", choices=checks)
    add("name", help="the recording, without .data")
    add("--min-known", type=float, default=100, metavar="PERCENT",
        help="of the entries, or of the samples' cycles")
    add("--at-counts", action="store_true", help="each sample is where its cycles end")
    add("--period", type=int, help="the samples are of cycles, with this period")
    args = parser.parse_args()

    known, due = checks[args.what](args, sys.stdin.read())
    print(f"{args.name}: {args.what} have {known} of {due}, 0 wrong")
    if not due or 100 * known < args.min_known * due:
        sys.exit("Too few are known.")


if __name__ == "__main__":
    main()
