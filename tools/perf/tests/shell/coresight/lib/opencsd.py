# SPDX-License-Identifier: GPL-2.0
"""Checks that OpenCSD, with no help from perf, finds NAME.path in NAME.data.

usage: opencsd.py NAME SYMFS
"""

import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Iterator, NamedTuple

import truth
from perfdata import Recording, Type

REGISTERS = ["TRCCONFIGR", "TRCTRACEIDR", "TRCIDR0", "TRCIDR1", "TRCIDR2", "TRCIDR8",
             "TRCAUTHSTATUS", "TRCDEVARCH"]
AUX_FLAG_RAW = 0x100
EXCEPTIONS = {0x2: "syscall", 0x6: "fault", 0xb: "fault", 0xc: "fault", 0xe: "irq"}
ELEMENT = re.compile(r"ID:(\w+); OCSD_GEN_TRC_ELEM_(\w+)\((.*)")
RANGE = re.compile(r"exec range=(\w+):\[(\w+)\].*?(E i?BR|$)")
HARMLESS = {"NO_SYNC", "TRACE_ON", "TIMESTAMP", "CYCLE_COUNT", "SYNC_MARKER", "EXCEPTION_RET",
            "EO_TRACE"}


class Run(NamedTuple):
    tid: int
    start: int
    end: int
    how: str  # "branch", an exception, or "" if it just stops


def joined(runs: list[Run]) -> list[Run]:
    result: list[Run] = []
    for run in runs:
        if result and result[-1][2:] == (run.start, "") and result[-1].tid == run.tid:
            run = run._replace(start=result.pop().start)
        if run.how or run.start != run.end:
            result.append(run)
    return result


def true_runs(name: str) -> dict[int, list[Run]]:
    cpus = defaultdict(list)
    for step, run in truth.runs(truth.path(name)):
        how = (step.kind if step.kind in EXCEPTIONS.values() else
               "" if step.kind in ("begin", "end") else "branch")
        cpus[step.cpu].append(Run(step.tid, run.start, run.stop, how))
    return cpus


def code_sections(recording: Recording, symfs: Path) -> Iterator[str]:
    for i, mmap in enumerate(recording.of_type(Type.MMAP2)):
        start, size, offset = mmap.get("QQQ", 8)
        name = mmap.body[64:].split(b"\0")[0].decode()
        file = symfs / ("vmlinux" if name.startswith("[") else name[1:])
        if start >> 63:
            sections = subprocess.check_output(["readelf", "-SW", file], text=True)
            offset = int(sections.split(" .text ")[1].split()[2], 16)
        size = min(size, file.stat().st_size - offset) & ~3
        yield f"[dump{i}]\nfile={file}\naddress={start:#x}\nlength={size:#x}\noffset={offset:#x}\n"


def write_snapshot(folder: Path, recording: Recording, symfs: Path, ids: list[int],
                   raw: bool) -> None:
    """Describes one sink, whose trace is in trace.bin, in OpenCSD's snapshot format."""
    info = recording.of_type(Type.AUXTRACE_INFO)[0]
    # The last parameter, the timestamp source, is no register.
    registers = dict(zip(REGISTERS, info.get(f"{info.get('Q', 48)[0] - 1}Q", 56)))
    unit, core = ("ETE", "ARM-AA64") if "TRCDEVARCH" in registers else ("ETM4", "Cortex-A57")
    code = "".join(code_sections(recording, symfs)).replace(f"={symfs}", "=symfs")
    (folder / "symfs").symlink_to(symfs)

    for i in ids:
        registers["TRCTRACEIDR"] = i
        (folder / f"cpu{i}.ini").write_text(
            f"[device]\nname=cpu{i}\nclass=core\ntype={core}\n{code}")
        (folder / f"etm{i}.ini").write_text(
            f"[device]\nname=etm{i}\nclass=trace_source\ntype={unit}\n[regs]\n" +
            "".join(f"{name}={value:#x}\n" for name, value in registers.items()))
    (folder / "snapshot.ini").write_text(
        "[snapshot]\nversion=1.0\n[trace]\nmetadata=trace.ini\n[device_list]\n" +
        "".join(f"cpu{i}=cpu{i}.ini\netm{i}=etm{i}.ini\n" for i in ids))
    (folder / "trace.ini").write_text(
        "[trace_buffers]\nbuffers=sink\n[sink]\nname=sink\nfile=trace.bin\n"
        f"format={'source_data' if raw else 'coresight'}\n[source_buffers]\n" +
        "".join(f"etm{i}=sink\n" for i in ids) + "[core_trace_sources]\n" +
        "".join(f"cpu{i}=etm{i}\n" for i in ids))


def decoded_runs(listing: str) -> dict[int, list[Run]]:
    runs = defaultdict(list)
    tids: dict[str, int] = {}
    for source, kind, detail in ELEMENT.findall(listing):
        if kind == "PE_CONTEXT":
            for tid in re.findall(r"(?:VMID|CTXTID)=(\w+)", detail):
                tids[source] = int(tid, 16)
        elif kind == "INSTR_RANGE":
            start, end, taken = RANGE.findall(detail)[0]
            runs[int(source, 16)].append(
                Run(tids[source], int(start, 16), int(end, 16), "branch" if taken else ""))
        elif kind == "EXCEPTION":
            address, number = (int(text, 16) for text in re.findall(r"0x\w+", detail)[:2])
            runs[int(source, 16)].append(Run(tids[source], address, address, EXCEPTIONS[number]))
        elif kind not in HARMLESS:
            sys.exit(f"OpenCSD reports {kind}({detail}")
    return runs


def decode(name: str, symfs: Path) -> Iterator[tuple[int, list[Run]]]:
    recording = Recording(name)
    sinks: dict[int, dict[int, int]] = defaultdict(dict)
    for record in recording.of_type(Type.HW_ID):
        trace_id, sink = record.get("BI")
        sinks[sink][trace_id] = record.cpu()
    # The time is the third word from the end.
    pieces = sorted(recording.pieces(), key=lambda piece: piece[0].get("Q", -24))
    raw = bool(pieces[0][0].get("Q", 16)[0] & AUX_FLAG_RAW)

    for cpus in sinks.values():
        with tempfile.TemporaryDirectory() as folder:
            write_snapshot(Path(folder), recording, symfs, list(cpus), raw)
            Path(folder, "trace.bin").write_bytes(
                b"".join(trace for aux, trace in pieces if aux.cpu() in cpus.values()))
            listing = subprocess.check_output(
                ["trc_pkt_lister", "-ss_dir", folder, "-decode_only", "-logstdout"],
                text=True, cwd=folder)
        for line in re.findall(r".*OCSD_ERR.*", listing) if "OCSD_ERR" in listing else []:
            sys.exit(line)
        for trace_id, runs in decoded_runs(listing).items():
            yield cpus[trace_id], runs


def main(name: str, symfs: str) -> None:
    decoded = dict(decode(name, Path(symfs).resolve()))
    total = 0
    for cpu, runs in true_runs(name).items():
        expected, found = joined(runs), joined(decoded.get(cpu, []))
        for i, (true, run) in enumerate(zip(expected, found)):
            if true != run:
                sys.exit(f"CPU {cpu}, run {i}: expected {true.tid} {true.start:x}-{true.end:x} "
                         f"{true.how}, found {run.tid} {run.start:x}-{run.end:x} {run.how}")
        if len(expected) != len(found):
            sys.exit(f"CPU {cpu}: expected {len(expected)} runs, found {len(found)}")
        total += len(found)
    if not total:
        sys.exit("There is no trace.")
    print(f"{name}: OpenCSD agrees on all {total} straight runs of code")


if __name__ == "__main__":
    main(*sys.argv[1:])
