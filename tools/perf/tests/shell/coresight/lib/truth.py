# SPDX-License-Identifier: GPL-2.0
"""Reads the answers that the simulator writes beside a recording; see sim/truth.h."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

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


def path(name: str) -> dict[int, list[Step]]:
    """Each thread's traced branches. The idle tasks all have the ID 0."""
    threads = defaultdict(list)
    for tid, cpu, source, target, kind in rows(name, ".path"):
        threads[int(tid)].append(Step(int(cpu), int(source, 16), int(target, 16), kind))
    return threads
