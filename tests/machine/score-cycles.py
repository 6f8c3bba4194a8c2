#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Compares the cycles that perf gives a recording from the machine with the truth.

A branch entry's cycles must be unknown, or those that its thread ran for since the entry
before. A synthesized sample must have as many cycles as instructions, as the model's CPU does.
"""

import argparse
import os
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

sys.dont_write_bytecode = True
from score import moment_of, samples  # noqa: E402
from truth import Truth  # noqa: E402

ENTRY_CYCLES = re.compile(r"0x\w+/0x\w+/\S*?/\S*?/\S*?/(\d+)/")
IPC = re.compile(r"IPC: \S+ \((\d+)/(\d+)\)")

# An instruction that traps takes a cycle and is not executed, as when libc reads MIDR_EL1.
MAX_TRAPS = 4


def script(args: argparse.Namespace, *options: str) -> str:
    folder = args.folder.resolve()
    return subprocess.check_output(
        [args.perf, "--buildid-dir", folder / ".debug", "script", "--force", "--ns",
         "-i", folder / "perf.data", "--symfs", folder / "symfs", *options], text=True)


def check_entries(args: argparse.Namespace) -> bool:
    truth = Truth(args.folder / "truth", args.folder / "perf.data")
    n: Counter[str] = Counter()

    for sample in samples(script(args, "--itrace=L64", "-G", "-F",
                                 "tid,cpu,time,event,ip,brstack")):
        moment = moment_of(sample, truth, False)
        if not moment:
            sys.exit(f"The truth has no sample at {sample.time}.")
        true_cycles = truth.cycles(moment, args.kernel and not sample.user_only())
        for i, (got, want) in enumerate(zip(map(int, ENTRY_CYCLES.findall(sample.stack)),
                                            true_cycles)):
            n.update(entries=1, known=got > 0, wrong=got not in (0, want))
            if got not in (0, want) and n["wrong"] <= 3:
                print(f"Entry {i} of the sample at {sample.time} has {got} cycles, not {want}.")

    share = 100 * n["known"] / max(n["entries"], 1)
    print(f"{n['entries']} entries: {n['known']} with cycles ({share:.1f}%), {n['wrong']} wrong")
    return n["entries"] > 0 and not n["wrong"] and share >= args.known


def check_samples(args: argparse.Namespace, itrace: str, executed: int) -> bool:
    text = script(args, "--itrace=" + itrace, "-F", "ip,ipc")
    pairs = [(int(insns), int(cycles)) for insns, cycles in IPC.findall(text)]
    wrong = [pair for pair in pairs if pair[0] != pair[1]]
    if len(wrong) <= MAX_TRAPS:
        wrong = [(insns, cycles) for insns, cycles in wrong if cycles != insns + 1]
    counted = sum(insns for insns, _ in pairs)

    print(f"--itrace={itrace}: {len(pairs)} samples with cycles, {len(wrong)} wrong, "
          f"{100 * counted / executed:.1f}% of the instructions", *wrong[:3])
    return not wrong and args.counted * executed <= 100 * counted <= 100 * executed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("folder", type=Path, help="holds the recording, truth, symfs and .debug")
    add("--perf", default=os.environ.get("PERF", "perf"))
    add("--kernel", action="store_true", help="the trace includes the kernel")
    add("--known", type=float, default=0, metavar="PERCENT",
        help="the least share of entries that have cycles")
    add("--counted", type=float, default=90, metavar="PERCENT",
        help="the least share of the instructions that samples account for (default 90)")
    args = parser.parse_args()

    # Each CPU's last instructions make no sample, so allow for one more on each.
    lines = script(args, "--itrace=i100i", "-F", "event,cpu").splitlines()
    cpus = [line.split()[0] for line in lines if "instructions" in line]
    executed = 100 * (len(cpus) + len(set(cpus)))
    if not executed:
        sys.exit("There is no trace.")

    passed = [check_entries(args)]
    passed += [check_samples(args, itrace, executed) for itrace in ("y1t", "crA", "i1000iA")]
    return not all(passed)


if __name__ == "__main__":
    sys.exit(main())
