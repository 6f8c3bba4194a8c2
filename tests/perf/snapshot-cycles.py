#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Compares perf's cycles with OpenCSD's, on a snapshot of one ETE unit from OpenCSD's tests.

usage: snapshot-cycles.py PERF SNAPSHOT TEMPLATE

perf reads no snapshots, so the trace and code go into TEMPLATE.data, which is simulated.
"""

import configparser
import re
import subprocess
import sys
from itertools import zip_longest
from pathlib import Path
from typing import Iterator

sys.dont_write_bytecode = True
sys.path.append(str(Path(__file__).parents[2] / "tools/perf/tests/shell/coresight/lib"))
from opencsd import REGISTERS  # noqa: E402
from perfdata import Recording, Type  # noqa: E402

# Where the code starts, in memory and in the file.
BASE = 0x10000
ELEMENT = re.compile(r"ELEM_(\w+)\((.*)")
RANGE = re.compile(r":\[(\w+)\] num_i\((\d+)\)")
SAMPLE = re.compile(r"(\d+) +(\w+)[ \t]*(?:IPC: \S+ \((\d+))?")

# The address of the last instruction, how many there were, and their cycles.
Count = tuple[int, int, int]


def read_ini(path: Path) -> configparser.ConfigParser:
    ini = configparser.ConfigParser(delimiters="=")
    ini.read(path)
    return ini


def link_code(snapshot: Path) -> int:
    """Makes symfs/vmlinux, which serves at every level, and returns the size of its code."""
    image = bytearray()
    for dump in read_ini(snapshot / "cpu_0.ini").values():
        if "file" in dump:
            at, code = int(dump["address"], 16) - BASE, (snapshot / dump["file"]).read_bytes()
            image = image.ljust(at + len(code), b"\0")
            image[at:at + len(code)] = code
    Path("image").write_bytes(image)
    Path("symfs").mkdir(exist_ok=True)
    subprocess.run(["aarch64-linux-gnu-gcc", "-nostdlib", "-static", "-o", "symfs/vmlinux",
                    f"-Wl,-Ttext={BASE:#x},-e,_text,--build-id=none", "-x", "assembler", "-"],
                   input=b'.globl _text\n_text: .incbin "image"\n', check=True)
    return len(image)


def wrap(snapshot: Path, template: str) -> None:
    recording = Recording(template)
    trace = (snapshot / "session1.bin").read_bytes()
    size = link_code(snapshot)

    # The template's TRCCONFIGR stays, so that code at EL1 is not taken for a guest's.
    registers = read_ini(snapshot / "ETE_0_s1.ini")["regs"]
    recording.of_type(Type.AUXTRACE_INFO)[0].set(
        "7Q", 64, *(int(registers.get(name, "0"), 16) for name in REGISTERS[1:]))

    mmaps = recording.of_type(Type.MMAP2)
    kernel, user = mmaps[0], next(mmap for mmap in mmaps if not mmap.get("Q", 8)[0] >> 63)
    for mmap in kernel, user:
        mmap.set("3Q", 8, BASE, size, BASE)
    user.set("9s", 64, b"/vmlinux")

    aux, buffer = recording.of_type(Type.AUX)[0], recording.of_type(Type.AUXTRACE)[0]
    aux.set("2Q", 0, 0, len(trace))
    buffer.trace = bytearray(trace + bytes(-len(trace) % 8))
    buffer.set("2Q", 0, len(buffer.trace), 0)
    recording.records = [record for record in recording.records
                         if record.type not in (Type.MMAP2, Type.AUX, Type.AUXTRACE) or
                         any(record is kept for kept in (kernel, user, aux, buffer))]
    recording.save("snapshot")


def by_opencsd(snapshot: Path) -> Iterator[Count]:
    """Leaves out the first count after each Trace On, whose start is not in the trace."""
    listing = subprocess.check_output(
        ["trc_pkt_lister", "-ss_dir", snapshot, "-decode_only", "-logstdout"], text=True)
    last = insns = 0
    counting = False
    for kind, detail in ELEMENT.findall(listing):
        if kind == "INSTR_RANGE":
            end, number = RANGE.findall(detail)[0]
            last, insns = int(end, 16) - 4, insns + int(number)
        elif kind == "TRACE_ON":
            counting = False
        elif kind == "CYCLE_COUNT":
            cycles = int(re.findall(r"CC=(\d+)", detail)[0])
            if counting and cycles:
                yield last, insns, cycles
            insns, counting = 0, True


def by_perf(perf: str) -> Iterator[Count]:
    text = subprocess.check_output(
        [perf, "script", "-i", "snapshot.data", "--symfs", "symfs", "-k", "symfs/vmlinux",
         "--itrace=y1t", "-F", "period,ip,ipc"], text=True)
    for cycles, ip, insns in SAMPLE.findall(text):
        yield int(ip, 16), int(insns or 0), int(cycles)


def main(perf: str, snapshot: str, template: str) -> None:
    wrap(Path(snapshot), template)
    expected = list(by_opencsd(Path(snapshot)))
    for i, (true, found) in enumerate(zip_longest(expected, by_perf(perf))):
        if true != found:
            sys.exit(f"Count {i} is {found}, and OpenCSD has {true}.")
    if not expected:
        sys.exit("The trace has no counts.")
    print(f"OpenCSD agrees on all {len(expected)} counts")


if __name__ == "__main__":
    main(*sys.argv[1:])
