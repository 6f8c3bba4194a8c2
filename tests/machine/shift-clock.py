#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Writes a TIME_CONV record for score.py --clock-from, for a recording made with -k.

Its samples' clock is a constant away from the truth's. That is the distance at which most
samples find an interrupt at their address, so no decoded trace goes into it.

usage: perf script --no-itrace --ns -F time,ip | shift-clock.py TRUTH RECORDING OUTPUT
"""

import struct
import sys
from collections import Counter, defaultdict
from pathlib import Path

from truth import TIME_CONV_HEADER, Cause, Truth

# The time from an interrupt to its sample varies by less than this.
SPREAD_NS = 4000


def main(truth_path: str, recording: str, output: str) -> None:
    truth = Truth(Path(truth_path), Path(recording))
    interrupts = defaultdict(list)
    for moment in truth.before(2**64):
        if moment.cause == Cause.INTERRUPT:
            interrupts[moment.pc].append(truth.time(moment.offset))

    distances = [int(time.rstrip(":").replace(".", "")) - interrupt
                 for time, ip in map(str.split, sys.stdin)
                 for interrupt in interrupts[int(ip, 16)]]
    (likeliest, _), = Counter(distance // SPREAD_NS for distance in distances).most_common(1)
    zero = truth.zero + min(distance for distance in distances
                            if abs(distance // SPREAD_NS - likeliest) <= 1)
    Path(output).write_bytes(TIME_CONV_HEADER + struct.pack("<QQq", truth.shift, truth.mult, zero))


if __name__ == "__main__":
    main(*sys.argv[1:])
