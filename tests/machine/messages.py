#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Fails if perf left out a message that a recipe expects, or gave a needless one.

A message is a line, with the indented lines after it. Patterns are regular expressions.
"""

import argparse
import re
import sys
from pathlib import Path

# What perf says when all is well.
ROUTINE = re.compile(r"\[ perf record: .* \]$|Events (en|dis)abled$|Warning:$|Error:$|$")
# The small kernel has neither scheduler statistics nor BPF.
SMALL_KERNEL = "Failed to open /proc/schedstat", "Couldn't synthesize bpf events."
SUMMARY = re.compile(r"(\d+) of (\d+) samples got no ")
LOST = re.compile(r"(\d+) (?:fell where trace or records were lost|were taken after the last that)")
# score.py writes this after the messages of each perf that it runs.
TRUTH_NOTE = "Dark samples, by the truth: "


def is_routine(message: str, later: list[str]) -> bool:
    if summary := SUMMARY.search(message):
        # perf is right to tell of a loss that the truth bears out, and of the 1% that may lack.
        dark = next((int(note.split()[-1]) for note in later if note.startswith(TRUTH_NOTE)), 0)
        lost = sum(map(int, LOST.findall(message)))
        return int(summary[1]) - min(lost, dark) <= int(summary[2]) / 100
    return bool(ROUTINE.match(message)) or message in SMALL_KERNEL or message.startswith(TRUTH_NOTE)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--says", action="append", default=[], help="must match a message")
    parser.add_argument("--may-say", action="append", default=[], help="may match one")
    args = parser.parse_args()

    text = "\n".join(path.read_text(errors="replace") for path in args.files)
    messages = [" ".join(message.split()) for message in re.split(r"\n(?![ \t])", text)]
    faults = [f"missing message: {pattern}" for pattern in args.says
              if not any(re.search(pattern, message) for message in messages)]
    faults += [f"needless message: {message}" for at, message in enumerate(messages)
               if not is_routine(message, messages[at:])
               and not any(re.search(pattern, message) for pattern in args.says + args.may_say)]
    for fault in dict.fromkeys(faults):
        print(fault)
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main())
