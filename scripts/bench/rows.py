# SPDX-License-Identifier: GPL-2.0
"""What the benchmark records, runs and checks."""

from typing import NamedTuple

# A thread runs for about a millisecond between interrupts, as on a quiet machine.
# No trace is lost, so that all of it can be checked.
QUIET = "--tick 1e6 --round 2e7 --blocking 0 --wake-ups clean"
SPARSE = f"{QUIET} --period 1000003"

# The simulator's options for each recording.
INPUTS = {
    "continuous": f"{SPARSE} --threads 2 --trace-bytes 1e8 text.program",
    "shared": f"{SPARSE} --unit juno --sink shared --cpus 4 --threads 4 --trace-bytes 5e7 "
              "text.program",
    "long-windows": f"{QUIET} --threads 2 --windows --period 50000 --resume-period 200003 "
                    "--samples 8000 text.program",
    "short-windows": f"{QUIET} --threads 2 --windows --period 1500 --resume-period 20011 "
                     "--samples 80000 text.program",
    "whole": f"{QUIET} --period 0 --instructions 3e8 text.program",
    "medium": f"{QUIET} --period 100003 --instructions 3e7 text.program",
    "path": f"{QUIET} --period 0 --instructions 1e7 --path text.program",
    "flood": f"{SPARSE} --timestamp 1 --threads 2 --trace-bytes 1e8 text.program",
    "own-clock": f"{SPARSE} --threads 2 --clock-rate 0.05 --clock-origin 5e9 --trace-bytes 1e8 "
                 "text.program",
    "no-clock": f"{SPARSE} --threads 2 --timestamp 0 --zero-ip 0 --trace-bytes 1e8 text.program",
    "aux-samples": f"{QUIET} --period 100003 --aux-sample 8192 --samples 5000 text.program",
    "tiny": "--instructions 1e5 text.program",
    "huge": f"{SPARSE} --threads 2 --trace-bytes 1e9 text.program",
    "many-cpus": "--tick 1e5 --round 2e7 --period 100003 --cpus 256 --threads 256 "
                 "--trace-bytes 5e7 text.program",
    "large-code": f"{SPARSE} --trace-bytes 5e7 large.program",
    "records-1x": "--tick 1000 --round 4000 --period 10007 --instructions 4e6 text.program",
    "records-10x": "--tick 1000 --round 4000 --period 10007 --instructions 4e7 text.program",
}


class Check(NamedTuple):
    """The command whose output is checked, and the checker from the tests' library."""
    command: str
    checker: str


SAMPLES = "--ns -F tid,time,event,ip"
STACKS = Check(f"script --itrace=L64 {SAMPLES},brstack", "check stacks {input}")
CHAINS = Check(f"script --itrace=G64 {SAMPLES}", "check chains {input}")
INJECTED = Check(f"script -i injected.data {SAMPLES},brstack", "check stacks {input}")
BRANCHES = Check("script --itrace=b -F tid,cpu,event,flags,ip,addr", "check_path branches path")


def excerpts(itrace: str) -> Check:
    return Check(f"script --itrace={itrace} -F tid,event,period,ip,brstack",
                 "check_path excerpts path")


class Row(NamedTuple):
    name: str
    title: str
    input: str
    command: str = "script --itrace=L64 -F tid,time,ip,brstack"
    check: Check = STACKS
    target: int = 1  # times faster than unmodified perf
    decoder: str = "native"


HEADLINE = [
    Row("continuous", "100 MB continuous, TRBE: L64", "continuous", target=300),
    Row("shared", "50 MB, four CPUs in one sink: L64", "shared", target=100),
    Row("long-windows", "4,000 windows of 50,000: L64", "long-windows", target=80),
    Row("short-windows", "40,000 windows of 1,500: L64", "short-windows", target=10),
    Row("whole", "300 million instructions: i100000il64", "whole",
        "script --itrace=i100000il64 -F tid,time,ip,brstack", excerpts("i100000il64"), 50),
]

MORE = [
    Row("report", "100 MB: report", "continuous", "report --itrace=L64 --stdio"),
    Row("inject", "100 MB: inject", "continuous", "inject --itrace=L64 --strip -o injected.data",
        INJECTED),
    Row("annotate", "100 MB: annotate", "continuous",
        "annotate --itrace=L64 --stdio --objdump aarch64-linux-gnu-objdump -d text"),
    Row("chains", "100 MB: G64", "continuous", "script --itrace=G64 -F tid,time,ip", CHAINS),
    Row("opencsd", "100 MB: L64, OpenCSD back end", "continuous", decoder="opencsd"),
    Row("branches", "10 million instructions: b", "path", "script --itrace=b -F tid,ip,addr",
        BRANCHES),
    Row("dense", "30 million instructions: i1000il64", "medium",
        "script --itrace=i1000il64 -F tid,time,ip,brstack", excerpts("i1000il64")),
    Row("flood", "100 MB, timestamp=1: L64", "flood"),
    Row("own-clock", "100 MB, a clock of its own: L64", "own-clock", target=150),
    Row("no-clock", "100 MB, no timestamps: L64", "no-clock", target=50),
    # Unmodified perf ignores the trace in these, and so prints no stacks.
    Row("aux-samples", "5,000 AUX samples: L64", "aux-samples"),
    Row("tiny", "100,000 instructions: L64", "tiny"),
    Row("huge", "1 GB: L64", "huge"),
    Row("many-cpus", "50 MB, 256 CPUs: L64", "many-cpus"),
    Row("large-code", "50 MB, 100 MB of code: L64", "large-code"),
    Row("records-1x", "Small AUX records: L64", "records-1x"),
    Row("records-10x", "Ten times as many: L64", "records-10x"),
]
