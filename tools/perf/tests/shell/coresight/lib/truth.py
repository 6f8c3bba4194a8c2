# SPDX-License-Identifier: GPL-2.0
"""Reads the answers that the simulator writes beside a recording; see cs-sim/truth.h."""

from dataclasses import dataclass
from pathlib import Path
from typing import Iterator, NamedTuple

INSN_SIZE = 4
# The steps whose source is an instruction that has yet to run.
NOT_EXECUTED = ("irq", "fault", "end", "begin")

Branch = tuple[int, int]


@dataclass
class Sample:
    tid: int
    time: int
    ip: int
    cpu: int
    address: int  # where it was interrupted or, if the IP is 0, entered the kernel
    recoverable: int
    branches: list[Branch]  # newest first
    seen_callers: int
    callers: list[int]  # innermost first


class Step(NamedTuple):
    tid: int
    cpu: int
    source: int
    target: int
    kind: str


def rows(name: str, suffix: str) -> list[list[str]]:
    return [line.split() for line in Path(name + suffix).read_text().splitlines()]


def parse_branch(text: str) -> Branch:
    source, target = text.split("/")[:2]
    return int(source, 16), int(target, 16)


def samples(name: str) -> list[Sample]:
    return [Sample(int(tid), int(time), int(ip, 16), int(cpu), int(address, 16),
                   int(truth[3]), [parse_branch(entry) for entry in truth[4:]],
                   int(seen), [int(caller, 16) for caller in calls[3:]])
            for (tid, time, ip, cpu, address, seen), truth, calls
            in zip(rows(name, ".samples"), rows(name, ".truth"), rows(name, ".calls"))]


def path(name: str) -> list[Step]:
    """In order for each thread and for each CPU. The idle tasks all have the ID 0."""
    return [Step(int(tid), int(cpu), int(source, 16), int(target, 16), kind)
            for tid, cpu, source, target, kind in rows(name, ".path")]


def runs(steps: list[Step]) -> Iterator[tuple[Step, range]]:
    """Each step, and the addresses of the instructions that led straight to it."""
    start: dict[int, int] = {}
    for step in steps:
        end = step.source + (0 if step.kind in NOT_EXECUTED else INSN_SIZE)
        yield step, range(start.get(step.cpu) or end, end, INSN_SIZE)
        start[step.cpu] = step.target
