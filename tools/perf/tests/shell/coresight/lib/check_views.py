# SPDX-License-Identifier: GPL-2.0
"""Checks perf's other views of the stacks that brstack prints in NAME.L8 and NAME.L1.

usage: check_views.py NAME SYMFS

NAME.sym, .off, .report and .history hold the views; see cs_check_views. The
names they should show come from the true mappings and readelf.
"""

import functools
import re
import subprocess
import sys
from collections import Counter, defaultdict
from pathlib import Path
from typing import Iterator, NamedTuple, Optional

import truth
from check import Key, printed_samples

KERNEL = -1


class Place(NamedTuple):
    address: int
    file: str
    offset: int  # in the file
    symbol: Optional[str]  # name+offset; None in stripped code, where aliases abound

    def function(self) -> str:
        return (self.symbol or "").split("+")[0]


Stack = list[tuple[Place, Place]]


@functools.cache
def functions(file: Path) -> list[tuple[int, int, str]]:
    """The file offset, size and name of each function."""
    listing = subprocess.check_output(["readelf", "-SsW", file], text=True)
    address, offset = (int(word, 16) for word in listing.split(" .text ")[1].split()[1:3])
    rows = [line.split() for line in listing.partition("Symbol table '.symtab'")[2].splitlines()]
    return [(int(row[1], 16) - address + offset, int(row[2], 0), row[7])
            for row in rows if row[3:4] == ["FUNC"]]


@functools.cache
def symbol_at(file: Path, offset: int) -> Optional[str]:
    return next((f"{name}+{offset - start:#x}" for start, size, name in functions(file)
                 if 0 <= offset - start < size), None)


def located_stacks(name: str, symfs: Path, depth: int) -> dict[Key, Stack]:
    maps = defaultdict(list)
    for tid, time, *numbers, file in reversed(truth.rows(name, ".maps")):
        start, size, offset = (int(number, 16) for number in numbers)
        maps[int(tid)].append((int(time), start, size, offset, file, symfs / file[1:]))

    def locate(key: Key, address: int) -> Place:
        for time, start, size, offset, file, path in maps[KERNEL if address >> 63 else key[0]]:
            if time <= key[1] and 0 <= address - start < size:
                offset += address - start
                return Place(address, file.replace("/vmlinux", "[kernel.kallsyms]"), offset,
                             symbol_at(path, offset))
        sys.exit(f"{address:x} is not mapped.")

    return {key: [(locate(key, source), locate(key, target))
                  for source, target in map(truth.parse_branch, words[1:])]
            for key, words in printed_samples(Path(f"{name}.L{depth}").read_text())}


def entries(view: Path, pattern: str, stacks: dict[Key, Stack]) -> Iterator[tuple[Place, str]]:
    """Each end of each branch, with the text that the view has for it."""
    printed = dict(printed_samples(view.read_text()))
    for key, stack in stacks.items():
        texts = re.findall(f"({pattern})/({pattern})/-/", " ".join(printed[key]))
        if len(texts) != len(stack):
            sys.exit(f"{view}: sample {key} has {len(texts)} entries, not {len(stack)}.")
        for places, pair in zip(stack, texts):
            yield from zip(places, pair)


def check_counts(view: str, found: Counter[tuple[str, str]], stacks: list[Stack]) -> None:
    """Compares the number of branches between each two functions."""
    expected = Counter((source.function(), target.function())
                       for stack in stacks for source, target in stack)
    if sum(found.values()) != sum(expected.values()):
        sys.exit(f"{view} has {sum(found.values())} branches, not {sum(expected.values())}.")
    for pair, count in expected.items():
        if all(pair) and found[pair] != count:
            sys.exit(f"{view} has {found[pair]} branches {pair}, not {count}.")


def main(name: str, symfs: str) -> None:
    stacks = located_stacks(name, Path(symfs), 8)

    for place, text in entries(Path(name + ".sym"), r"[^ /]+", stacks):
        if place.symbol and text != place.symbol:
            sys.exit(f"brstacksym shows {text} for {place.symbol}.")
    # perf shows the address instead once it has read a file's symbols.
    for place, text in entries(Path(name + ".off"), r"0x\w+ \(.*?\)", stacks):
        if text not in (f"{place.offset:#x} ({place.file})", f"{place.address:#x} ({place.file})"):
            sys.exit(f"brstackoff shows {text} for {place}.")

    found: Counter[tuple[str, str]] = Counter()
    for count, source, target in re.findall(r"(\d+) *;\[.\] (\S+) *;\[.\] (\S+)",
                                            Path(name + ".report").read_text()):
        found[source, target] += int(count)
    check_counts("report -b", found, list(stacks.values()))

    found.clear()
    for count, target, source in re.findall(r"^(\d+) ([^ ;]+)[^;\n]*;(\S+)",
                                            Path(name + ".history").read_text(), re.M):
        found[source, target] += int(count)
    newest = located_stacks(name, Path(symfs), 1)
    check_counts("report --branch-history", found, list(newest.values()))


if __name__ == "__main__":
    main(*sys.argv[1:])
