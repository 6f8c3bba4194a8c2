# SPDX-License-Identifier: GPL-2.0
"""Compares perf script's output, on standard input, with a recording's truth.

stacks  reads cs_stacks. A stack is wrong unless it is the start of the true
        history and stops at the last gap. It is full if it reaches that gap or
        the depth.
chains  reads cs_chains. A chain is wrong unless it is the interrupted address
        and then true callers. It is full if it has all those the trace shows.
"""

import argparse
import re
import sys
from collections import Counter
from itertools import takewhile
from pathlib import Path
from typing import Iterator

import truth

HEADER = re.compile(r"^ *(-?\d+) +(\d+)\.(\d{9}): +(\S+): *", re.M)
SAMPLED = ("cycles", "page-faults", "syscalls:", "raw_syscalls:", "mem:")

Key = tuple[int, int]


def printed_samples(text: str) -> Iterator[tuple[Key, list[str]]]:
    """The thread and time of each recorded sample, and the words that follow them."""
    parts = HEADER.split(text)[1:]
    for tid, seconds, nanoseconds, event, rest in zip(*[iter(parts)] * 5):
        if event.startswith(SAMPLED):
            yield (int(tid), int(seconds + nanoseconds)), rest.split()


def judge_stack(sample: truth.Sample, words: list[str], depth: int) -> tuple[bool, int, int]:
    """Whether it is right, how many entries it has, and how many it should have."""
    stack = [truth.parse_branch(word) for word in words[1:]]
    due = min(depth, sample.recoverable)
    if due > len(sample.branches):
        sys.exit(f"The truth is not {due} branches deep; record with --depth.")
    right = int(words[0], 16) == sample.ip and stack == sample.branches[:due][:len(stack)]
    return right, len(stack), due


def judge_chain(sample: truth.Sample, words: list[str], depth: int) -> tuple[bool, int, int]:
    leaf, *callers = [int(word, 16) for word in words] or [sample.ip]
    leaves = [sample.address] if callers else [sample.address, sample.ip]
    right = leaf in leaves and callers == sample.callers[:depth - 1][:len(callers)]
    return right, len(callers), min(depth - 1, sample.seen_callers)


def show_difference(what: str, sample: truth.Sample, words: list[str]) -> None:
    if what == "stacks":
        found = ["%x/%x" % truth.parse_branch(word) for word in words[1:]]
        true = ["%x/%x" % branch for branch in sample.branches]
    else:
        found, true = words, [f"{address:x}" for address in (sample.address, *sample.callers)]
    same = len(list(takewhile(lambda pair: pair[0] == pair[1], zip(found, true))))
    first = max(same - 1, 0)
    print(f"  the first {same} are true\n  found {' '.join(found[first:same + 3])}\n"
          f"  true  {' '.join(true[first:same + 3])}")


def tally(what: str, samples: list[truth.Sample], text: str, depth: int, show: int) -> Counter[str]:
    """Counts the verdicts, and prints the first few wrong and short samples."""
    judge = judge_stack if what == "stacks" else judge_chain
    waiting = {(sample.tid, sample.time): sample for sample in samples}
    n = Counter(samples=len(waiting))

    for key, words in printed_samples(text):
        if key not in waiting:
            n["invented"] += 1
            continue
        sample = waiting.pop(key)
        right, found, due = judge(sample, words, depth)
        verdict = "wrong" if not right else "short" if found < due else "full" if due else "gap"
        n[verdict] += 1
        n["due"] += due > 0
        n["bare"] += due > 0 and not found
        n["whole"] += right and found == min(depth - 1, len(sample.callers))
        n["zero-ip"] += verdict == "full" and not sample.ip
        n["kernel"] += verdict == "full" and sample.ip >> 63
        if verdict in ("wrong", "short") and n[verdict] <= show:
            print(f"{verdict}: tid {sample.tid} time {sample.time} cpu {sample.cpu} "
                  f"ip {sample.ip:x} at {sample.address:x} has {found} of {due}")
            show_difference(what, sample, words)
    n["lost"] = len(waiting)
    return n


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["stacks", "chains"])
    parser.add_argument("name", help="the recording, without .data")
    parser.add_argument("--depth", type=int, default=64)
    parser.add_argument("--min-full", type=float, default=99, metavar="PERCENT")
    parser.add_argument("--min-whole", type=float, default=0, metavar="PERCENT",
                        help="the least share of chains that reach the outermost frame")
    parser.add_argument("--max-wrong", type=float, default=0, metavar="PERCENT")
    parser.add_argument("--some", action="append", default=[], choices=["zero-ip", "kernel", "gap"],
                        help="fail unless samples of this kind were there, and right")
    parser.add_argument("--messages", type=Path, metavar="FILE",
                        help="perf's, which must be empty unless a sample lacks what it was due")
    parser.add_argument("--show", type=int, default=1, metavar="N",
                        help="how many wrong and short ones to print")
    args = parser.parse_args()

    n = tally(args.what, truth.samples(args.name), sys.stdin.read(), args.depth, args.show)
    print(f"{args.name}: {n['samples']} samples, {n['wrong']} wrong, "
          f"{n['lost']} lost, {n['invented']} invented, {n['full']} of {n['due']} full "
          f"({n['zero-ip']} with IP 0, {n['kernel']} in the kernel), {n['gap']} in gaps"
          + (f", {n['whole']} whole" if args.what == "chains" else ""))
    if not n["samples"] or n["lost"] or n["invented"]:
        sys.exit("The samples are not those that were recorded.")
    if 100 * n["wrong"] > args.max_wrong * n["samples"]:
        sys.exit("Too many are wrong.")
    if args.min_full and (not n["due"] or 100 * n["full"] < args.min_full * n["due"]):
        sys.exit("Too few are full.")
    if 100 * n["whole"] < args.min_whole * n["samples"]:
        sys.exit("Too few are whole.")
    if args.messages and args.messages.read_text() and not n["bare"]:
        sys.exit(f"A needless message: {args.messages.read_text()}")
    for kind in args.some:
        if not n[kind]:
            sys.exit(f"There is no right {kind} sample.")


if __name__ == "__main__":
    main()
