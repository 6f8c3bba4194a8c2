#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Compares the stacks that perf gives a recording from the machine with the truth.

wrong      not the start of the thread's true history
full       as long as was asked for
bounded    shorter, but holds all that the sink kept since the last gap
short      holds less than that
empty      holds nothing, though the sink kept something
dark       holds nothing, and neither did the sink
unmatched  the truth has no such sample

It fails on a wrong or unmatched stack, and if too few are whole, which is full or bounded.
Only trace counts as kept that is from a time when perf record had it on for all CPUs.
With --lossy, it must also be in the file.

perf's own messages go to standard error, followed by the number of dark samples.
"""

import argparse
import json
import os
import re
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Iterator, Optional, Sequence

sys.dont_write_bytecode = True
from intake import Intake  # noqa: E402
from messages import TRUTH_NOTE  # noqa: E402
from recording import marks  # noqa: E402
from truth import CALLERS, DEPTH, Cause, Moment, Truth  # noqa: E402

VERDICTS = "wrong", "full", "bounded", "short", "empty", "dark", "unmatched"
SAMPLE = re.compile(r" *(-?\d+) +(?:\[(\d+)\] +)?(\d+)\.(\d{9}): +(\S+): *([0-9a-f]*)(.*)")
ENTRY = re.compile(r"0x([0-9a-f]+)/0x([0-9a-f]+)/")

Stack = Sequence[tuple[int, ...]]


@dataclass
class Sample:
    tid: int
    cpu: Optional[int]
    time: int
    event: str
    ip: int
    stack: str

    def cause(self) -> Cause:
        if "faults" in self.event:
            return Cause.PAGE_FAULT
        return Cause.SYSTEM_CALL if "syscalls:" in self.event else Cause.INTERRUPT

    def user_only(self) -> bool:
        modifiers = re.search(r"[/:]([a-zA-Z]*)$", self.event)
        return modifiers is not None and "u" in modifiers[1] and "k" not in modifiers[1]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("folder", type=Path, help="holds the recording, truth, symfs and .debug")
    add("--perf", default=os.environ.get("PERF", "perf"))
    add("--data", default="perf.data", help="the recording")
    add("--clock-from", help="a file with the TIME_CONV record, if the recording has none")
    add("--text", type=Path, help="score this output of perf script, and run no perf")
    add("--itrace", default="L64", help="with G, call chains are scored; empty for none")
    add("--kernel", action="store_true", help="the trace includes the kernel")
    add("--no-cpu", action="store_true", help="the samples have no CPU")
    add("--any-tid", action="store_true", help="perf ran in a PID namespace")
    add("--no-symfs", action="store_true", help="use only the build ID cache")
    add("--lossy", action="store_true",
        help="a ring buffer may have overwritten trace, or a driver not have fetched it")
    add("--whole", type=float, default=99, metavar="PERCENT",
        help="the least share of whole stacks, among those that are not dark (default 99)")
    add("--lit", type=float, default=0, metavar="PERCENT",
        help="the least share of whole stacks, among all")
    add("--enough", type=int, default=0, metavar="N",
        help="ask for no share if fewer samples than this are not dark")
    add("--show", default="wrong,unmatched", metavar="VERDICTS", help="print examples of these")
    add("--count", type=int, default=3, help="how many examples")
    add("--save", type=Path, metavar="FILE", help="write each sample's true history, as JSON")
    add("more", nargs="*", help="for perf script, after --")
    return parser.parse_intermixed_args()


def decode(args: argparse.Namespace) -> tuple[str, str]:
    """The samples and the messages."""
    fields = "tid,time,event,ip" + ("" if args.no_cpu else ",cpu")
    command = [args.perf, "--buildid-dir", str(args.folder.resolve() / ".debug"), "script",
               "--force", "--ns", "-i", str(args.folder / args.data)]
    command += ["-F", fields] if "G" in args.itrace else ["-F", fields + ",brstack", "-G"]
    if args.itrace:
        command.append("--itrace=" + args.itrace)
    if not args.no_symfs:
        command += ["--symfs", str(args.folder.resolve() / "symfs")]
    perf = subprocess.run(command + args.more, capture_output=True, text=True)
    if perf.returncode:
        print(f"{perf.stderr}perf script ended with status {perf.returncode}")
        sys.exit(1)
    return perf.stdout, perf.stderr


def samples(text: str) -> Iterator[Sample]:
    for line in text.replace("\n\t", " ").splitlines():
        if match := SAMPLE.match(line):
            tid, cpu, seconds, nanoseconds, event, ip, stack = match.groups()
            yield Sample(int(tid), int(cpu) if cpu else None, int(seconds + nanoseconds), event,
                         int(ip or "0", 16), stack)


def moment_of(sample: Sample, truth: Truth, any_tid: bool) -> Optional[Moment]:
    """The exception in which the kernel took the sample."""
    cause = sample.cause()
    # An interrupt's handler stays on its CPU, while the others can sleep and migrate.
    by_cpu = sample.cpu is not None and cause == Cause.INTERRUPT
    for moment in truth.before(sample.time):
        if moment.cause == cause and (moment.cpu == sample.cpu if by_cpu
                                      else moment.tid == sample.tid):
            same_place = (cause == Cause.SYSTEM_CALL or
                          (sample.ip in (moment.pc, moment.left_user_at) if sample.ip
                           else moment.level > 0))
            return moment if same_place and (any_tid or sample.tid in (moment.tid, -1)) else None
    return None


def judge_branches(got: Stack, want: Stack, kept: int, size: int) -> str:
    if got[:DEPTH] != want[:len(got)]:
        return "wrong"
    if len(got) >= size:
        return "full"
    if len(got) >= kept:
        return "bounded" if got else "dark"
    return "short" if got else "empty"


def judge_callers(got: Stack, want: Stack) -> str:
    if got[:len(want)] != want[:len(got)]:
        return "wrong"
    # The sample's own address takes one of the places.
    if len(got) >= min(len(want), CALLERS - 1):
        return "full"
    return "short" if got else "empty"


class Limits:
    """What bounds a history, besides the gaps in what the sink took."""

    def __init__(self, args: argparse.Namespace) -> None:
        recording = args.folder / args.data
        self.marks = marks(recording)
        self.intake = Intake(args.folder / "intake", recording)
        self.lossy = args.lossy

    def most(self, truth: Truth, moment: Moment, with_kernel: bool, time: int) -> int:
        # With no later timestamp, the sample could as well be of an exception in the gap.
        if self.intake.is_last_word(moment.bytes(with_kernel)):
            return 0
        most = truth.saved(moment, with_kernel, self.intake) if self.lossy else DEPTH
        # The events are turned on and off one CPU at a time, and a thread can move meanwhile.
        if self.marks:
            since, on = next((mark for mark in reversed(self.marks) if mark[0] <= time), (0, False))
            most = min(most, truth.since(moment, with_kernel, since) if on else 0)
        return most


def judge(sample: Sample, truth: Truth, limits: Limits,
          args: argparse.Namespace) -> tuple[str, Stack, Stack]:
    """The verdict, the stack that perf gave, and the true one."""
    got: Stack
    want: Stack
    moment = moment_of(sample, truth, args.any_tid)
    if not moment:
        return "unmatched", [], []
    with_kernel = args.kernel and not sample.user_only()

    if "G" in args.itrace:
        got = [(int(address, 16),) for address in sample.stack.split()]
        if moment.level and with_kernel:
            got = [entry for entry in got if not entry[0] >> 63][1:]
        want = [(address,) for address in truth.callers(moment)]
        return judge_callers(got, want), got, want

    got = [(int(source, 16), int(target, 16)) for source, target in ENTRY.findall(sample.stack)]
    want, kept = truth.history(moment, with_kernel)
    if len(got) < min(kept, DEPTH):
        kept = min(kept, limits.most(truth, moment, with_kernel, sample.time))
    size = re.search(r"L(\d+)", args.itrace)
    return judge_branches(got, want, kept, min(int(size[1]), DEPTH) if size else DEPTH), got, want


def show(verdict: str, sample: Sample, got: Stack, want: Stack) -> None:
    same = next((i for i, pair in enumerate(zip(got, want)) if pair[0] != pair[1]),
                min(len(got), len(want)))
    print(f"{verdict}: tid {sample.tid} cpu {sample.cpu} time {sample.time} {sample.event} "
          f"ip {sample.ip:x}: {len(got)} entries, the first {same} right")
    for name, stack in ("got ", got), ("want", want):
        entries = stack[max(same - 2, 0):same + 3]
        print(" ", name, *("/".join(f"{address:x}" for address in entry) for entry in entries))


def save(path: Path, text: str, truth: Truth, args: argparse.Namespace) -> None:
    saved = []
    for sample in samples(text):
        if moment := moment_of(sample, truth, args.any_tid):
            branches, kept = truth.history(moment, args.kernel and not sample.user_only())
            saved.append({"ip": sample.ip, "address": sample.ip or moment.left_user_at,
                          "branches": branches, "recoverable": kept})
    path.write_text(json.dumps(saved))


def main() -> int:
    args = parse_arguments()
    text, said = (args.text.read_text(), "") if args.text else decode(args)
    truth = Truth(args.folder / "truth", args.folder / (args.clock_from or args.data))
    limits = Limits(args)
    if args.save:
        save(args.save, text, truth, args)

    counts: Counter[str] = Counter()
    zero_ip = 0
    for sample in samples(text):
        verdict, got, want = judge(sample, truth, limits, args)
        counts[verdict] += 1
        zero_ip += not sample.ip
        if verdict in args.show.split(",") and counts[verdict] <= args.count:
            show(verdict, sample, got, want)

    total = sum(counts.values())
    print(f"{total} samples" + (f" ({zero_ip} with IP 0): " if zero_ip else ": ") +
          ", ".join(f"{counts[v]} {v}" for v in VERDICTS if counts[v] or v == "wrong"))

    whole = counts["full"] + counts["bounded"]
    if said:
        print(said + TRUTH_NOTE + str(counts["dark"]), file=sys.stderr)
    kept = total - counts["dark"]
    least = max(args.whole * max(kept, 1), args.lit * total) if kept >= args.enough else 0
    if not total or 100 * whole < least:
        print("Too few stacks are whole.")
        return 1
    return int(counts["wrong"] + counts["unmatched"] > 0)


if __name__ == "__main__":
    sys.exit(main())
