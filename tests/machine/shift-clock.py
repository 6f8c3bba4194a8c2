#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Writes a TIME_CONV record for score.py --clock-from, for a recording made with -k.

Its samples' clock is a constant away from the truth's. That is the distance at which most
samples find an interrupt at their address, so no decoded trace goes into it.

usage: perf script --no-itrace --ns -F cpu,time,ip | shift-clock.py TRUTH RECORDING OUTPUT
"""

import struct
import sys
from bisect import bisect
from collections import Counter, defaultdict
from pathlib import Path

from truth import TIME_CONV_HEADER, Cause, Truth

# The time from an interrupt to its sample varies by less than this.
SPREAD_NS = 4000


def main(truth_path: str, recording: str, output: str) -> None:
    truth = Truth(Path(truth_path), Path(recording))
    interrupts = sorted((truth.time(moment.offset), moment.cpu, moment.pc)
                        for moment in truth.before(2**64) if moment.cause == Cause.INTERRUPT)
    samples = [(int(cpu.strip("[]")), int(time.rstrip(":").replace(".", "")), int(ip, 16))
               for cpu, time, ip in map(str.split, sys.stdin)]
    by_place = defaultdict(list)
    by_cpu = defaultdict(list)
    for time, cpu, pc in interrupts:
        by_place[cpu, pc].append(time)
        by_cpu[cpu].append((time, pc))

    def matches(distance: int) -> int:
        return sum(by_cpu[cpu][bisect(by_cpu[cpu], (time - distance, 2**64)) - 1][1] == ip
                   for cpu, time, ip in samples)

    (likeliest, _), = Counter((time - interrupt) // SPREAD_NS for cpu, time, ip in samples
                              for interrupt in by_place[cpu, ip]).most_common(1)
    zero = truth.zero + max(range((likeliest - 2) * SPREAD_NS, (likeliest + 1) * SPREAD_NS, 100),
                            key=matches)
    Path(output).write_bytes(TIME_CONV_HEADER + struct.pack("<QQq", truth.shift, truth.mult, zero))


if __name__ == "__main__":
    main(*sys.argv[1:])
