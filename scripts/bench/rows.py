# SPDX-License-Identifier: GPL-2.0
"""What the benchmark records, runs and checks."""

from typing import NamedTuple, Optional

# A thread runs for about a millisecond between interrupts, as on a quiet machine.
# No trace is lost, so that all of it can be checked.
QUIET = "--tick 1e6 --round 2e7 --blocking 0 --wake-ups clean"
SPARSE = f"{QUIET} --period 1000003"
README = f"{QUIET} --period 100003 --threads 2"

# The simulator's options for each recording.
INPUTS = {
    "readme": f"{README} --trace-bytes 1e8 text.program",
    "quarter": f"{README} --trace-bytes 2.5e7 text.program",
    "cycle-counts": f"{README} --cycle-counts --trace-bytes 2.5e7 text.program",
    "no-ids": f"{README} --build-ids none --trace-bytes 2.5e7 text.program",
    "return-stack": f"{README} --return-stack --trace-bytes 2.5e7 text.program",
    "continuous": f"{SPARSE} --threads 2 --trace-bytes 1e8 text.program",
    "shared": f"{SPARSE} --unit juno --sink shared --cpus 4 --threads 4 --trace-bytes 5e7 "
              "text.program",
    "long-windows": f"{QUIET} --threads 2 --windows --period 50000 --resume-period 200003 "
                    "--samples 8000 text.program",
    "short-windows": f"{QUIET} --threads 2 --windows --period 1500 --resume-period 20011 "
                     "--samples 80000 text.program",
    "whole": f"{QUIET} --period 0 --instructions 3e8 text.program",
    "whole-flood": f"{QUIET} --period 0 --timestamp 1 --instructions 3e8 text.program",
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
    input: str = ""  # if not the row's


SAMPLES = "--ns -F tid,time,event,ip"
STACKS = Check(f"script --itrace=L64 {SAMPLES},brstack", "check stacks {input}")
CHAINS = Check(f"script --itrace=G64 {SAMPLES}", "check chains {input}")
INJECTED = Check(f"script -i injected.data {SAMPLES},brstack", "check stacks {input}")
BRANCHES = Check("script --itrace=b -F tid,cpu,event,flags,ip,addr", "check_path branches path",
                 "path")
PROFILES = Check("data convert --force --to-bolt out --to-llvm out --to-autofdo out",
                 "check_profile path /lib/libc.so.6 out/libc.so.6", "path")


def excerpts(itrace: str) -> Check:
    return Check(f"script --itrace={itrace} -F tid,event,period,ip,brstack",
                 "check_path excerpts path")


class Target(NamedTuple):
    """One of: so many times faster, at most twice the time of another row, a limit on memory."""
    faster: int = 0
    twice: str = ""
    megabytes: int = 0


class Row(NamedTuple):
    name: str
    title: str
    input: str  # one of INPUTS, or a file among the conformance recordings
    command: str = "script --itrace=L64 -F tid,time,ip,brstack"
    check: Optional[Check] = STACKS
    target: Target = Target()
    base: Optional[str] = ""  # unmodified perf's command, if it differs; None if it is not run
    decoder: str = "native"


EXCERPTS = "script --itrace=i100000il64 -F tid,time,ip,brstack"
TO_BOLT = "data convert --force --to-bolt out"

HEADLINE = [
    Row("readme", "100 MB, period 100003: L64", "readme", target=Target(400)),
    Row("continuous", "100 MB, period 1000003: L64", "continuous", target=Target(1500)),
    Row("shared", "50 MB, four CPUs in one sink: L64", "shared", target=Target(800)),
    Row("long-windows", "4,000 windows of 50,000: L64", "long-windows", target=Target(250)),
    Row("short-windows", "40,000 windows of 1,500: L64", "short-windows", target=Target(30)),
    Row("whole", "300 million instructions: i100000il64", "whole", EXCERPTS,
        excerpts("i100000il64"), Target(120)),
    Row("to-bolt", "300 million instructions: --to-bolt", "whole", TO_BOLT, PROFILES, Target(120),
        "inject --itrace=i100000il64 --strip -o injected.data"),
    Row("own-clock", "100 MB, a clock of its own: L64", "own-clock",
        target=Target(twice="continuous")),
    Row("no-clock", "100 MB, no timestamps: L64", "no-clock", target=Target(50)),
]

# "make test-conformance" checks the branches of this one.
REAL = [
    Row("cc1-branches", "cc1: b", "silicon/cc1", "script --itrace=b -F ip,addr", None, Target(8)),
    Row("cc1", "cc1: i100000il64", "silicon/cc1", "script --itrace=i100000il64 -F ip,brstack",
        None),
    Row("cc1-dense", "cc1: i1000il64", "silicon/cc1", "script --itrace=i1000il64 -F ip,brstack",
        None),
]

COMMANDS = [
    Row("script", "25 MB: script, L64", "quarter"),
    Row("report", "25 MB: report, L64", "quarter", "report --itrace=L64 --stdio"),
    Row("inject", "25 MB: inject, L64", "quarter", "inject --itrace=L64 --strip -o injected.data",
        INJECTED),
    Row("annotate", "25 MB: annotate, L64", "quarter",
        "annotate --itrace=L64 --stdio --objdump aarch64-linux-gnu-objdump -d text"),
    Row("chains", "25 MB: script, G64", "quarter", "script --itrace=G64 -F tid,time,ip", CHAINS),
    Row("opencsd", "25 MB: L64, OpenCSD back end", "quarter", decoder="opencsd"),
    Row("plain-report", "100 MB: report, no --itrace", "readme", "report --stdio", base=None),
    Row("branch-history", "100 MB: report --branch-history, LG", "readme",
        "report --itrace=LG --branch-history --stdio", base=None),
    Row("window", "100 MB: b, --time of 10 us", "readme",
        "script --itrace=b --time 100.2,100.20001 -F tid,ip,addr", None, base=None),
    Row("branches", "10 million instructions: b", "path", "script --itrace=b -F tid,ip,addr",
        BRANCHES),
    Row("dense", "30 million instructions: i1000il64", "medium",
        "script --itrace=i1000il64 -F tid,time,ip,brstack", excerpts("i1000il64")),
]

RECORDINGS = [
    Row("flood", "100 MB, timestamp=1: L64", "flood"),
    Row("whole-flood", "300 million, timestamp=1: i100000il64", "whole-flood", EXCERPTS,
        excerpts("i100000il64"), base=None),
    Row("cycle-counts", "25 MB, cycle counts: L64", "cycle-counts"),
    Row("return-stack", "25 MB, a return stack: L64", "return-stack"),
    Row("no-ids", "25 MB, no build IDs: L64", "no-ids"),
    # Unmodified perf ignores the trace in these, and so prints no stacks.
    Row("aux-samples", "5,000 AUX samples: L64", "aux-samples"),
    Row("tiny", "100,000 instructions: L64", "tiny"),
    Row("huge", "1 GB: L64", "huge", target=Target(megabytes=300), base=None),
    Row("huge-to-bolt", "1 GB: --to-bolt", "huge", TO_BOLT, PROFILES, Target(megabytes=300), None),
    Row("many-cpus", "50 MB, 256 CPUs: L64", "many-cpus"),
    Row("large-code", "50 MB, 100 MB of code: L64", "large-code"),
    Row("records-1x", "Small AUX records: L64", "records-1x"),
    Row("records-10x", "Ten times as many: L64", "records-10x"),
]

# By their headings in docs/performance.md.
SECTIONS = {
    "Headline rows": HEADLINE,
    "A real trace": REAL,
    "Other commands": COMMANDS,
    "Other recordings": RECORDINGS,
}
