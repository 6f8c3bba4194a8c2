# SPDX-License-Identifier: GPL-2.0
"""Makes tables of the benchmark's results, and puts them in the documentation."""

import os
import re
from pathlib import Path
from typing import Iterable, NamedTuple, Optional

import chart
from rows import HEADLINE, SECTIONS, Row

THREADS = len(os.sched_getaffinity(0))
COLUMNS = ["Recording and command", "Unmodified", "This perf", "Faster", "Target", "One thread",
           "Serial", "Memory, unmodified", "Memory", "Output"]
VERDICTS = {True: "right", False: "FAILED", None: "-"}


class Timing(NamedTuple):
    seconds: float
    megabytes: Optional[float]  # None if it ran out of time

    def __str__(self) -> str:
        return f"{'' if self.megabytes else '> '}{self.seconds:.3g} s"

    def memory(self) -> str:
        return f"{self.megabytes:.0f} MB" if self.megabytes else "-"


class Result(NamedTuple):
    row: Row
    base: Optional[Timing]
    ours: Timing
    alone: Timing  # with one thread
    right: Optional[bool]  # None if the row has no check

    def ratio(self) -> str:
        if not self.base:
            return "-"
        times = self.base.seconds / self.ours.seconds
        return f"{'' if self.base.megabytes else '> '}{times:,.{int(times < 20)}f}x"

    def serial_share(self) -> str:
        """Of the time with one thread, as Amdahl's law gives it from the two times."""
        if THREADS == 1:
            return "-"
        share = (THREADS * self.ours.seconds / self.alone.seconds - 1) / (THREADS - 1)
        return f"{min(max(share, 0), 1):.0%}"


Results = dict[str, Result]


def target(result: Result, results: Results) -> str:
    faster, twice, megabytes = result.row.target
    seconds = result.ours.seconds
    if megabytes:
        words, missed = f"{megabytes} MB", (result.ours.megabytes or 0) > megabytes
    elif twice in results:
        limit = 2 * results[twice].ours.seconds
        words, missed = f"{limit:.3g} s", seconds > limit
    elif faster and result.base:
        words, missed = f"{faster:,}x", result.base.seconds < faster * seconds
    else:
        return "-"
    return words + ", missed" * missed


def table(rows: list[Row], results: Results) -> str:
    lines = [COLUMNS]
    for result in (results[row.name] for row in rows if row.name in results):
        base, ours = result.base, result.ours
        lines.append([result.row.title, str(base or "-"), str(ours), result.ratio(),
                      target(result, results), str(result.alone), result.serial_share(),
                      base.memory() if base else "-", ours.memory(), VERDICTS[result.right]])

    widths = [max(map(len, column)) for column in zip(*lines)]
    lines.insert(1, ["-" * width for width in widths])
    return "".join(f"| {' | '.join(map(str.ljust, line, widths))} |\n" for line in lines)


def text(results: Results) -> str:
    tables = [f"## {heading}\n\n{table(rows, results)}\n" for heading, rows in SECTIONS.items()
              if any(row.name in results for row in rows)]
    return f"{''.join(tables)}Threads: {THREADS}\n"


def picture(results: Iterable[Result]) -> str:
    return chart.draw({
        result.row.title: [chart.Bar(result.base.seconds, str(result.base)),
                           chart.Bar(result.ours.seconds, f"{result.ours} ({result.ratio()})")]
        for result in results if result.base})


def publish(results: Results, page: Path) -> None:
    """Replaces the first table under each heading, and the chart beside the page."""
    content = page.read_text()
    for heading, rows in SECTIONS.items():
        if not all(row.name in results for row in rows):
            continue
        old = re.search(rf"^## {heading}\n(?:.*\n)*?((?:\|.*\n)+)", content, re.MULTILINE)
        if not old:
            raise SystemExit(f'{page} has no table under "{heading}".')
        content = content[:old.start(1)] + table(rows, results) + content[old.end(1):]
        if rows is HEADLINE:
            page.with_suffix(".svg").write_text(picture(results[row.name] for row in rows))
        print(f'Updated "{heading}" in {page}.')
    page.write_text(content)
