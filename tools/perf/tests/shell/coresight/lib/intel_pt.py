# SPDX-License-Identifier: GPL-2.0
"""intel_pt.py NAME SYMFS [pebs]

Writes NAME.data, an Intel PT recording of one thread in user space with samples beside the
trace, and the code that it ran. With "pebs", the samples are in the trace. NAME.truth has a
line for each sample: its IP, and the branch before it.
"""

import struct
import sys
from pathlib import Path

from perfdata import HEADER, SECTION, Feature, Record, Recording, Type, new_record

PID = 100
PT_ID, CYCLES_ID = 1, 2
PT_PMU = 8
TSC, NORETCOMP = 1 << 10, 1 << 11
COMM, EXIT, ITRACE_START = 3, 4, 12
ARCH, NRCPUS = 6, 7
USER = 2
PAGE = 4096

# The code is in the second page of each file.
PROGRAM, LIBRARY = 0x401000, 0x7f0000001000
LOOP, AFTER_LEAF, AGAIN, CALL_LIBRARY, AFTER_LIBRARY, LEAF = (
    PROGRAM + offset for offset in (0, 5, 7, 9, 11, 13))
CODE = {
    # call leaf; dec %ecx; jnz loop; call *%rax; jmp loop; leaf: nop; ret
    ("/usr/bin/x86", PROGRAM): ("e808000000 ffc9 75f7 ffd0 ebf3 90 c3",
                                {"loop": (LOOP, 13), "leaf": (LEAF, 2)}),
    # nop; ret
    ("/usr/lib/x86.so", LIBRARY): ("90 c3", {"library": (LIBRARY, 2)}),
}

# Packets, and the first bytes of those that end in a full address or a time.
PSB, PSBEND, MODE_64 = b"\x02\x82" * 8, b"\x02\x23", b"\x99\x01"
TAKEN, NOT_TAKEN, DISABLE = b"\x06", b"\x04", b"\x01"
TIP, ENABLE, FUP, TIME = b"\xcd", b"\xd1", b"\xdd", b"\x19"
PEBS_IP, PEBS_END = b"\x02\x63\x04\x04", b"\x02\xb3"


def u64(*values: int) -> bytes:
    return struct.pack(f"<{len(values)}Q", *values)


def elf(address: int, code: str, functions: dict[str, tuple[int, int]]) -> bytes:
    names = b"\0.text\0.symtab\0.strtab\0" + "".join(f + "\0" for f in functions).encode()
    symbols = bytes(24) + b"".join(
        struct.pack("<IBBHQQ", names.index(name.encode()), 0x12, 0, 1, start, size)
        for name, (start, size) in functions.items())
    section = struct.Struct("<IIQQQQIIQQ").pack
    sections = (bytes(64) + section(1, 1, 6, address, PAGE, PAGE, 0, 0, 1, 0) +
                section(7, 2, 0, 0, 2 * PAGE, len(symbols), 3, 1, 8, 24) +
                section(15, 3, 0, 0, 2 * PAGE + len(symbols), len(names), 0, 0, 1, 0))
    header = struct.pack("<16sHHIQQQIHHHHHH", b"\x7fELF\2\1\1", 2, 62, 1, address, 64, 120, 0,
                         64, 56, 1, 64, 4, 3)
    segment = struct.pack("<II", 1, 5) + u64(PAGE, address, address, PAGE, PAGE, PAGE)
    return ((header + segment + sections).ljust(PAGE, b"\0") +
            bytes.fromhex(code).ljust(PAGE, b"\xcc") + symbols + names)


def attr(pmu: int, config: int, period: int, flags: int) -> bytes:
    ip, tid, time, identifier = 1, 2, 4, 1 << 16
    exclude_kernel, sample_id_all = 1 << 5, 1 << 18
    fields = u64(config, period, ip | tid | time | identifier, 0,
                 exclude_kernel | sample_id_all | flags)
    return (struct.pack("<II", pmu, 128) + fields).ljust(128, b"\0")


class Run:
    """The thread's trace, records and truth. The TSC counts nanoseconds."""

    def __init__(self, pebs: bool) -> None:
        self.pebs = pebs
        self.time = 10**9
        self.trace = bytearray()
        self.records: list[Record] = []
        self.newest = ""
        self.truth = ""

    def note(self, kind: int, body: bytes) -> None:
        self.time += 1000
        body += bytes(-len(body) % 8) + struct.pack("<IIQQ", PID, PID, self.time, PT_ID)
        self.records.append(Record(kind, USER, bytearray(body), bytearray()))

    def tick(self) -> bytes:
        self.time += 1000
        return TIME + u64(self.time)[:7]

    def branch(self, source: int, target: int, packet: bytes = b"") -> None:
        self.trace += packet
        self.newest = f"{source:#x}/{target:#x}"

    def record_sample(self, ip: int) -> None:
        self.time += 1000
        body = u64(CYCLES_ID, ip) + struct.pack("<IIQ", PID, PID, self.time)
        self.records.append(Record(Type.SAMPLE, USER, bytearray(body), bytearray()))

    def sample(self, ip: int) -> None:
        self.truth += f"{ip:x} {self.newest}\n"
        if self.pebs:
            self.trace += self.tick() + PEBS_IP + u64(ip) + PEBS_END + FUP + u64(ip)
            return
        self.trace += self.tick() + FUP + u64(ip) + DISABLE
        self.record_sample(ip)
        self.trace += self.tick() + ENABLE + u64(ip)

    def round(self, calls: int) -> None:
        for left in reversed(range(calls)):
            self.branch(LOOP, LEAF)
            if not left:
                self.sample(LEAF + 1)
            self.branch(LEAF + 1, AFTER_LEAF, TIP + u64(AFTER_LEAF))
            if left:
                self.branch(AGAIN, LOOP, TAKEN)
        self.branch(CALL_LIBRARY, LIBRARY, NOT_TAKEN + TIP + u64(LIBRARY))
        self.sample(LIBRARY + 1)
        self.branch(LIBRARY + 1, AFTER_LIBRARY, TIP + u64(AFTER_LIBRARY))
        self.branch(AFTER_LIBRARY, LOOP)


def empty_recording(name: str, attrs: list[bytes]) -> Recording:
    front = u64(PT_ID, CYCLES_ID)
    start = HEADER.size + len(front)
    for i, event in enumerate(attrs):
        front += event + SECTION.pack(HEADER.size + 8 * i, 8)
    end = HEADER.size + len(front)
    header = HEADER.pack(b"PERFILE2", HEADER.size, len(attrs[0]) + SECTION.size, start,
                         end - start, end, 0, 0, 0, b"")
    Path(name + ".data").write_bytes(header + front)
    return Recording(name)


def main(name: str, symfs: str, pebs: str = "") -> None:
    run = Run(bool(pebs))
    run.note(COMM, struct.pack("<II", PID, PID) + b"x86\0")
    for (path, address), code in CODE.items():
        Path(symfs + path).write_bytes(elf(address, *code))
        run.note(Type.MMAP2, struct.pack("<IIQQQ24xII", PID, PID, address, PAGE, PAGE, 5, 2) +
                 path.encode() + b"\0")
    if not pebs:
        # This comes before the trace, and so is the first to use the library.
        run.record_sample(LIBRARY)
        run.truth = f"{LIBRARY:x}\n"
    run.note(ITRACE_START, struct.pack("<II", PID, PID))

    run.trace += PSB + run.tick() + MODE_64 + PSBEND + ENABLE + u64(LOOP)
    for calls in range(2, 12):
        run.round(calls)
    run.trace += run.tick() + FUP + u64(LOOP) + DISABLE
    run.trace += bytes(-len(run.trace) % 8)
    run.note(Type.AUX, u64(0, len(run.trace), 0))
    run.note(EXIT, struct.pack("<IIIIQ", PID, 1, PID, 1, run.time))

    precise, aux_output = 1 << 15, 1 << 31
    recording = empty_recording(name, [attr(PT_PMU, TSC | NORETCOMP, 1, 0),
                                       attr(0, 0, 1000, precise | aux_output if pebs else 0)])
    # The kind of trace, its PMU, the TSC's shift, multiplier and zero, and the bits of the config.
    info = new_record(Type.AUXTRACE_INFO, u64(1, PT_PMU, 0, 1, 0, 1, TSC, NORETCOMP, 0, 0, 0))
    trace = new_record(Type.AUXTRACE, struct.pack("<QQQIIiI", len(run.trace), 0, run.time,
                                                  0, PID, -1, 0))
    trace.trace = run.trace
    recording.records = [info, *run.records, trace, new_record(Type.FINISHED_ROUND, b"")]
    recording.features = {ARCH: struct.pack("<I8s", 8, b"x86_64"), NRCPUS: struct.pack("<II", 1, 1),
                          Feature.AUXTRACE: b""}
    recording.save(name)
    Path(name + ".truth").write_text(run.truth)


if __name__ == "__main__":
    main(*sys.argv[1:])
