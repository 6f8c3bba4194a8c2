#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Makes a vmlinux from an arm64 Image and the /proc/kallsyms of a boot of it.

An Image is vmlinux's memory, tables of patch sites included, as it is before the kernel
runs. Debian's own vmlinux comes only in a package of over a gigabyte.

usage: image-to-vmlinux.py IMAGE KALLSYMS VMLINUX
"""

import struct
import sys
from pathlib import Path

LINK_ADDRESS = 0xffff800080000000
PROGBITS, SYMTAB, STRTAB, RELA, NOTE = 1, 2, 3, 4, 7
ALLOC, EXEC = 2, 4
HEADER = struct.Struct("<16sHHIQQQIHHHHHH")
SECTION = struct.Struct("<IIQQQQIIQQ")
SYMBOL = struct.Struct("<IBBHQQ")
GLOBAL_FUNCTION, GLOBAL_OBJECT = 0x12, 0x11
EXECUTABLE, AARCH64 = 2, 183
IMAGE_OFFSET = 0x10000


def main(image_path: str, kallsyms: str, output: str) -> None:
    image = Path(image_path).read_bytes()
    lines = [line.split() for line in Path(kallsyms).read_text().splitlines()]
    at = {line[2]: int(line[0], 16) for line in lines if len(line) == 3}
    at = {name: address - at["_text"] for name, address in at.items()}
    strings = bytearray(1)
    sections = [bytes(SECTION.size)]

    def string(text: str) -> int:
        strings.extend(text.encode() + b"\0")
        return len(strings) - len(text) - 1

    def section(name: str, kind: int, flags: int, start: int, end: int, link: int = 0,
                entry: int = 0) -> None:
        sections.append(SECTION.pack(string(name), kind, flags,
                                     LINK_ADDRESS + start if flags else 0, IMAGE_OFFSET + start,
                                     end - start, link, 0, 4, entry))

    section(".text", PROGBITS, ALLOC | EXEC, 0, at["_etext"])
    section(".rodata", PROGBITS, ALLOC, at["_etext"], len(image))
    section(".notes", NOTE, ALLOC, at["__start_notes"], at["__stop_notes"])
    # The linker puts this right after the per-CPU data, and it ends with a zero entry.
    start = image.index(struct.pack("<Q", 0x403), at["__per_cpu_end"]) - 8
    end = next(entry for entry in range(start, len(image), 24) if not image[entry + 8])
    section(".rela.dyn", RELA, ALLOC, start, end, entry=24)

    symbols = bytes(SYMBOL.size) + b"".join(
        SYMBOL.pack(string(name), GLOBAL_FUNCTION if offset < at["_etext"] else GLOBAL_OBJECT,
                    0, 1 if offset < at["_etext"] else 2, LINK_ADDRESS + offset, 0)
        for name, offset in at.items() if 0 <= offset < len(image))
    body = image + symbols
    section(".symtab", SYMTAB, 0, len(image), len(body), len(sections) + 1, SYMBOL.size)
    section(".strtab", STRTAB, 0, len(body), len(body) + len(strings) + len(".strtab") + 1)
    body += strings + bytes(-len(strings) % 8)

    header = HEADER.pack(b"\x7fELF\2\1\1", EXECUTABLE, AARCH64, 1, LINK_ADDRESS, 0,
                         IMAGE_OFFSET + len(body), 0, HEADER.size, 0, 0, SECTION.size,
                         len(sections), len(sections) - 1)
    Path(output).write_bytes(header.ljust(IMAGE_OFFSET, b"\0") + body + b"".join(sections))


if __name__ == "__main__":
    main(*sys.argv[1:])
