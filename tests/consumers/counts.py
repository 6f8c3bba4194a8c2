# SPDX-License-Identifier: GPL-2.0
"""Requires a profile of app.c to have exactly the counts of the executed path.

flat     a sample profile as text: how often halve() and triple() ran
context  the same, for each chain of callers
bolt     a .fdata file: how often each branch other than a return was taken
gcc      gcc's dump of the blocks that it optimised: how often halve() and triple() ran
entries  a sample profile of any program: how often a branch led to each function
"""

import argparse
import json
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import truth
from check_profile import BRANCHES

# The only way that each leaf function is reached.
CONTEXTS = {
    "halve": ("main", "feed_even", "step", "halve"),
    "triple": ("main", "feed_odd", "step", "triple"),
}
FUNCTIONS = {name for context in CONTEXTS.values() for name in context}


class Program:
    """Where the instructions of app.c's functions were at run time."""

    def __init__(self, path, base):
        self.places = {}
        self.returns = set()
        self.starts = {}
        listing = subprocess.check_output(["llvm-objdump", "-d", "--no-show-raw-insn", path],
                                          text=True)
        for start, name, body in re.findall(r"^(\w+) <(\w+)>:\n((?:.+\n)+)", listing, re.M):
            self.starts[base + int(start, 16)] = name
            if name not in FUNCTIONS:
                continue
            for at, mnemonic in re.findall(r"^ *(\w+):\s+(\S+)", body, re.M):
                self.places[base + int(at, 16)] = name, int(at, 16) - int(start, 16)
                if mnemonic == "ret":
                    self.returns.add(base + int(at, 16))

    def in_prologue_or_epilogue(self, address):
        """llvm-profgen does not trust a call chain that was taken there."""
        return address in self.places and (self.places[address][1] < 8 or
                                           not self.returns.isdisjoint([address, address + 4]))


def stack(sample):
    return sample.branches[:sample.recoverable]


def true_runs(program, samples):
    """A function is seen to run if a stack has the branch into it and a later one."""
    targets = (program.places.get(to) for sample in samples for _, to in stack(sample)[1:])
    return Counter(place[0] for place in targets if place in [(name, 0) for name in CONTEXTS])


def true_flat(program, samples):
    return {(name,): count for name, count in true_runs(program, samples).items()}


def true_context(program, samples):
    trusted = [s for s in samples if not program.in_prologue_or_epilogue(s.address)]
    return {CONTEXTS[name]: count for name, count in true_runs(program, trusted).items()}


def true_bolt(program, samples):
    return Counter((program.places[source], program.places[target])
                   for sample in samples for source, target in stack(sample)
                   if source in program.places and target in program.places
                   and source not in program.returns)


def true_entries(program, samples):
    return Counter(program.starts[target] for sample in samples for _, target in stack(sample)
                   if target in program.starts)


def read_entries(text):
    return {name: int(count) for name, count in re.findall(r"^(\w+):\d+:([1-9]\d*)$", text, re.M)}


def read_gcc_dump(text):
    first_blocks = re.findall(r"^;; Function (\w+) .*?<bb 2> \[count: (\d+)", text, re.M | re.S)
    return {(name,): int(count) for name, count in first_blocks if name in CONTEXTS}


def read_sample_profile(text):
    """The count of each leaf function's first line. Indents show the callers."""
    counts = {}
    context = ()
    for line in text.splitlines():
        depth = len(line) - len(line.lstrip())
        if function := re.fullmatch(r"(?: +[\d.]+: )?([a-z_]\w*):[\d:]+", line):
            context = context[:depth] + (function[1],)
        elif (body := re.match(r" +[\d.]+: (\d+)", line)) and context[depth - 1] in CONTEXTS:
            counts.setdefault(context[:depth], int(body[1]))
    return counts


def read_bolt_profile(text):
    """The taken branches. The file also lists the times that one fell through."""
    counts = {}
    for line in text.splitlines():
        _, source, source_at, _, target, target_at, _, count = line.split()
        source = source.split("/")[0], int(source_at, 16)
        target = target.split("/")[0], int(target_at, 16)
        if {source[0], target[0]} <= FUNCTIONS and target != (source[0], source[1] + 4):
            counts[source, target] = int(count)
    return counts


KINDS = {
    "flat": (true_flat, read_sample_profile),
    "context": (true_context, read_sample_profile),
    "bolt": (true_bolt, read_bolt_profile),
    "gcc": (true_flat, read_gcc_dump),
    "entries": (true_entries, read_entries),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("kind", choices=KINDS)
    parser.add_argument("profile", type=Path)
    parser.add_argument("program")
    parser.add_argument("recording", help="its name, without .data")
    parser.add_argument("base", type=lambda text: int(text, 16), help="the program's load address")
    parser.add_argument("--from-machine", type=Path, metavar="FILE",
                        help="take the truth from what the emulated machine's score.py saved")
    parser.add_argument("--whole-path", action="store_true",
                        help="the profile is of every branch, and not of samples")
    parser.add_argument("--runs", type=int, default=1,
                        help="the profile is merged from this many such recordings")
    args = parser.parse_args()

    true_counts, read_profile = KINDS[args.kind]
    program = Program(args.program, args.base)
    if args.from_machine:
        samples = json.loads(args.from_machine.read_text(),
                             object_hook=lambda fields: SimpleNamespace(**fields))
    elif args.whole_path:
        taken = [(step.source, step.target) for step in truth.path(args.recording)
                 if step.kind in BRANCHES]
        samples = [SimpleNamespace(ip=0, branches=taken[::-1], recoverable=len(taken))]
    else:
        samples = truth.samples(args.recording)
    samples *= args.runs
    expected = dict(true_counts(program, samples))
    found = read_profile(args.profile.read_text())

    if not expected:
        sys.exit("The recording has no samples in the functions that are counted.")
    if not args.from_machine and expected == true_counts(program, [s for s in samples if s.ip]):
        sys.exit("The recording would not show whether samples with IP 0 count.")
    for key in sorted(expected.keys() | found.keys()):
        print(f"{key}: executed {expected.get(key)}, in the profile {found.get(key)}")
    if found != expected:
        sys.exit("The profile's counts are wrong.")


if __name__ == "__main__":
    main()
