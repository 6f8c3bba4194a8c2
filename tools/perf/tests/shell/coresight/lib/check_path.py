# SPDX-License-Identifier: GPL-2.0
"""Compares samples that perf made from the trace, on standard input, with NAME.path.

branches      reads -F tid,cpu,event,flags,ip,addr. Each thread must have each of
              its taken branches once, in order, with the right flags.
instructions  reads -F tid,event,period,ip and any brstack, for one CPU or for a
              period of 1. Each sample must be as many instructions after the last
              as its period says, with the true branches and callers.
excerpts      reads the same, from a longer run of the same loop. Each branch stack
              must be a piece of the path that leads to the sample's address.
"""

import argparse
import re
import sys
from collections import defaultdict
from typing import Iterator, NamedTuple

import truth

BRANCH = re.compile(r"^ *(\d+) \[(\d+)\] +branches\S* +(.*?) +(\w+) => +(\w+)", re.M)
HEADER = re.compile(r"^ *(\d+) +(\d+) +(\S+): *", re.M)
FLAGS = {"jcc": "jcc", "jmp": "jmp", "ijmp": "jmp", "call": "call", "icall": "call",
         "return": "return"}
CALLS = ("call", "icall")


class Printed(NamedTuple):
    tid: int
    period: int
    chain: list[int]  # the IP, and then any callers
    stack: list[truth.Branch]


class State(NamedTuple):
    ip: int
    branches: list[truth.Branch]  # oldest first
    callers: list[int]  # outermost first


def check_branches(args: argparse.Namespace, text: str) -> int:
    """Kernel entries and exits are left out: an IRQ is not the branch of an instruction."""
    wanted = args.flags or FLAGS.values()
    expected, found = defaultdict(list), defaultdict(list)
    for step in truth.path(args.name):
        if FLAGS.get(step.kind) in wanted:
            expected[step.tid or -step.cpu].append(
                f"[{step.cpu}] {FLAGS[step.kind]} {step.source:x} {step.target:x}")
    for tid, cpu, flags, source, target in BRANCH.findall(text):
        if flags in FLAGS.values():
            found[int(tid) or -int(cpu)].append(f"[{int(cpu)}] {flags} {source} {target}")

    for thread in expected.keys() | found.keys():
        for i, (true, branch) in enumerate(zip(expected[thread] + ["no more"],
                                               found[thread] + ["no more"])):
            if branch != true:
                sys.exit(f"Thread {thread}, branch {i}: expected {true}, found {branch}")
    return sum(map(len, found.values()))


def instruction_samples(text: str) -> Iterator[Printed]:
    for tid, period, event, rest in zip(*[iter(HEADER.split(text)[1:])] * 4):
        if event.startswith("instructions"):
            words = rest.split()
            yield Printed(int(tid), int(period), [int(w, 16) for w in words if "/" not in w],
                          [truth.parse_branch(w) for w in words if "/" in w])


def replay(steps: list[truth.Step]) -> Iterator[State]:
    """The state of one thread as each instruction runs. The lists are reused."""
    branches: list[truth.Branch] = []
    callers: list[int] = []
    after_syscall = 0
    for step, run in truth.runs(steps):
        for ip in run:
            yield State(ip, branches, callers)
        if step.source and step.target:
            branches.append((step.source, step.target))
        if step.kind in CALLS:
            callers.append(step.source + truth.INSN_SIZE)
        elif step.kind == "return" and step.target in callers[-1:]:
            callers.pop()
        elif step.kind == "begin" and after_syscall not in (0, step.target):
            # It comes back elsewhere: from sigreturn, or into a signal's handler.
            if step.target in callers[-1:]:
                callers.pop()
            else:
                callers.append(after_syscall)
        after_syscall = step.source + truth.INSN_SIZE if step.kind == "syscall" else 0


def check_instructions(args: argparse.Namespace, text: str) -> int:
    steps = defaultdict(list)
    for step in truth.path(args.name):
        steps[step.tid].append(step)
    threads = {tid: replay(own) for tid, own in steps.items()}
    count = deep_stacks = deep_chains = 0

    for sample in instruction_samples(text):
        for _ in range(sample.period):
            state = next(threads[sample.tid])
        stack, callers = sample.stack[::-1], sample.chain[:0:-1]
        # A sample at a taken branch may hold that branch.
        if stack and stack[-1][0] == state.ip and stack != state.branches[-len(stack):]:
            stack.pop()
        if sample.period and sample.chain[0] != state.ip:
            sys.exit(f"Sample {count} is at {sample.chain[0]:x}, not {state.ip:x}.")
        if sample.period and stack and stack != state.branches[-len(stack):]:
            sys.exit(f"Sample {count}, at {state.ip:x}, has the wrong branches.")
        if sample.period and callers and callers != state.callers[-len(callers):]:
            sys.exit(f"Sample {count}, at {state.ip:x}, has the wrong callers.")
        count += 1
        deep_stacks += len(sample.stack) >= args.branches
        deep_chains += len(callers) >= args.callers

    if any(sum(1 for _ in rest) >= args.period for rest in threads.values()):
        sys.exit("The samples stop before the trace does.")
    if 2 * min(deep_stacks, deep_chains) < count:
        sys.exit(f"Of {count} samples, {deep_stacks} have enough branches "
                 f"and {deep_chains} enough callers.")
    return count


def check_excerpts(args: argparse.Namespace, text: str) -> int:
    letters: dict[truth.Branch, str] = {}
    reach: dict[int, int] = {}
    path: list[truth.Branch] = []
    for step in truth.path(args.name):
        if step.source and path:
            reach[path[-1][1]] = max(step.source, reach.get(path[-1][1], 0))
        if step.source and step.target:
            path.append((step.source, step.target))
    spelled = "".join(letters.setdefault(branch, chr(len(letters) + 1)) for branch in path)

    samples = [sample for sample in instruction_samples(text) if sample.stack]
    for sample in samples:
        ip, (source, target) = sample.chain[0], sample.stack[0]
        excerpt = "".join(letters.get(branch, "\0") for branch in sample.stack[::-1])
        if excerpt not in spelled or not (ip == source or target <= ip <= reach[target]):
            sys.exit(f"The stack of a sample at {ip:x} is no part of the path to it.")
    return len(samples)


def main() -> None:
    checks = {"branches": check_branches, "instructions": check_instructions,
              "excerpts": check_excerpts}
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=checks)
    parser.add_argument("name", help="the recording, without .data")
    parser.add_argument("--flags", action="append", help="expect only these branches")
    parser.add_argument("--period", type=int, default=1)
    parser.add_argument("--branches", type=int, default=0, help="most samples have this many")
    parser.add_argument("--callers", type=int, default=0, help="most samples have this many")
    args = parser.parse_args()

    count = checks[args.what](args, sys.stdin.read())
    if not count:
        sys.exit("There are no such samples.")
    print(f"{args.name}: {count} {args.what}, 0 wrong")


if __name__ == "__main__":
    main()
