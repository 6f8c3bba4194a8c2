# SPDX-License-Identifier: GPL-2.0
"""Times this perf beside unmodified perf, and checks its output against the truth.

It runs in a folder that holds the simulator, its programs and symfs, and keeps
the recordings there. A time is the median of whole-process runs with the output
discarded. Exits 1 if any output is wrong, or under 99% of its stacks are full.
"""

import argparse
import os
import shutil
import signal
import statistics
import subprocess
import sys
import threading
import time
from pathlib import Path
from typing import NamedTuple, Optional

import chart
from rows import HEADLINE, INPUTS, MORE, Row

HERE = Path(__file__).resolve().parent
LIBRARY = HERE.parents[1] / "tools/perf/tests/shell/coresight/lib"
BUILD_IDS = os.path.abspath("build-ids")
# Runs are repeated this often, unless they have taken this many seconds.
RUNS, ENOUGH_SECONDS = 7, 4


class Timing(NamedTuple):
    seconds: float
    megabytes: Optional[float]  # None if it ran out of time

    def __str__(self) -> str:
        return f"{'' if self.megabytes else '> '}{self.seconds:.3g} s"

    def memory(self) -> str:
        return f"{self.megabytes:.0f} MB" if self.megabytes else "-"


def capture_large_program() -> None:
    subprocess.run(["aarch64-linux-gnu-gcc", "-nostdlib", "-static", "-Wl,--build-id",
                    "-o", "symfs/usr/bin/large", HERE / "large.S"], check=True)
    subprocess.run(["./cs-sim", "capture", "symfs", "large.program", "/usr/bin/large"], check=True)


def record(name: str) -> None:
    done = Path(name + ".options")
    if done.exists() and done.read_text() == INPUTS[name]:
        return
    print(f"Simulating {name}", file=sys.stderr)
    if "large.program" in INPUTS[name]:
        capture_large_program()
    subprocess.run(["./cs-sim", "record", "--symfs", "symfs", "--output", name,
                    *INPUTS[name].split()], check=True)
    done.write_text(INPUTS[name])


def command_line(perf: str, row: Row, command: str) -> list[str]:
    tool, *options = command.split()
    # Unmodified perf inject has no --symfs, so both find the code by its build ID.
    if tool == "inject":
        return [perf, "--buildid-dir", BUILD_IDS, tool, "-i", row.input + ".data", *options]
    return [perf, tool, "-i", row.input + ".data", "--symfs", "symfs", *options]


def run_once(argv: list[str], limit: float) -> Timing:
    # A child of this process would count Python's memory as its own.
    timed = ["time", "-f", "%M", "-o", "peak", *argv]
    with open("errors", "w") as errors:
        start = time.perf_counter()
        child = subprocess.Popen(timed, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL,
                                 stderr=errors, start_new_session=True)
        # Popen.wait() with a timeout polls, which would spoil short times.
        alarm = threading.Timer(limit, os.killpg, [child.pid, signal.SIGKILL])
        alarm.start()
        try:
            status = child.wait()
            seconds = time.perf_counter() - start
        finally:
            alarm.cancel()
            if child.returncode is None:
                os.killpg(child.pid, signal.SIGKILL)
    if seconds >= limit:
        return Timing(limit, None)
    if status:
        sys.exit(f"{' '.join(argv)} exited with {status}:\n{Path('errors').read_text()}")
    return Timing(seconds, int(Path("peak").read_text()) * 1024 / 1e6)


def measure(perf: str, row: Row, limit: float) -> Timing:
    # Whichever runs first must not pay for reading the file from disk.
    with open(row.input + ".data", "rb") as data, open(os.devnull, "wb") as nowhere:
        shutil.copyfileobj(data, nowhere)
    runs: list[Timing] = []
    while len(runs) < RUNS and sum(run.seconds for run in runs) < min(ENOUGH_SECONDS, limit):
        runs.append(run_once(command_line(perf, row, row.command), limit))
    peaks = [run.megabytes for run in runs if run.megabytes]
    return Timing(statistics.median(run.seconds for run in runs), max(peaks, default=None))


def is_right(perf: str, row: Row) -> bool:
    tool, *options = row.check.checker.format(input=row.input).split()
    record(options[1])
    with subprocess.Popen(command_line(perf, row, row.check.command),
                          stdout=subprocess.PIPE) as script:
        check = subprocess.run([sys.executable, "-B", LIBRARY / f"{tool}.py", *options],
                               stdin=script.stdout, stdout=sys.stderr, check=False)
    return not check.returncode and not script.returncode


def prepare(perf: str, row: Row) -> None:
    record(row.input)
    Path("perfconfig").write_text(f"[cs-etm]\n\tdecoder = {row.decoder}\n")
    if row.command.startswith("inject") and not os.path.exists(BUILD_IDS):
        for file in filter(Path.is_file, Path("symfs").resolve().rglob("*")):
            subprocess.run([perf, "--buildid-dir", BUILD_IDS, "buildid-cache", "-a", file],
                           check=True)


def parse_arguments() -> tuple[argparse.Namespace, list[Row]]:
    sets = {"headline": HEADLINE, "more": MORE, "all": HEADLINE + MORE}
    sets |= {row.name: [row] for row in HEADLINE + MORE}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", default=["headline"],
                        help=", ".join(sets))
    parser.add_argument("--perf", required=True)
    parser.add_argument("--base", required=True, help="unmodified perf")
    parser.add_argument("--results", required=True, type=Path, help="a folder")
    parser.add_argument("--limit", type=float, default=120, help="seconds for one run")
    parser.add_argument("--no-base", action="store_true", help="time only this perf")
    args = parser.parse_args()
    for name in set(args.rows) - set(sets):
        parser.error(f"there is no row {name}; choose from {', '.join(sets)}")
    return args, [row for name in args.rows for row in sets[name]]


def main() -> int:
    args, rows = parse_arguments()
    os.environ.update(PERF_CONFIG="perfconfig", HOME=os.getcwd(), DEBUGINFOD_URLS="")
    table = [["Recording and command", "Unmodified", "This perf", "Faster", "Target",
              "Memory, unmodified", "Memory", "Output"]]
    bars = {}

    for row in rows:
        prepare(args.perf, row)
        ours = measure(args.perf, row, args.limit)
        verdict = "right" if ours.megabytes and is_right(args.perf, row) else "FAILED"
        base = None if args.no_base else measure(args.base, row, args.limit)
        ratio = "-"
        if base:
            times = base.seconds / ours.seconds
            ratio = f"{'' if base.megabytes else '> '}{times:.{int(times < 20)}f}x"
            bars[row.title] = [chart.Bar(base.seconds, str(base)),
                               chart.Bar(ours.seconds, f"{ours} ({ratio})")]
        table.append([row.title, str(base or "-"), str(ours), ratio, f"{row.target}x",
                      base.memory() if base else "-", ours.memory(), verdict])

    widths = [max(map(len, column)) for column in zip(*table)]
    table.insert(1, ["-" * width for width in widths])
    report = "".join(f"| {' | '.join(map(str.ljust, line, widths))} |\n" for line in table)
    print("\n" + report)
    if bars:
        (args.results / "results.md").write_text(report)
        (args.results / "results.svg").write_text(chart.draw(bars))
        print(f"Saved in {args.results}/results.md, with a chart in results.svg.")
    return any(line[-1] == "FAILED" for line in table)


if __name__ == "__main__":
    sys.exit(main())
