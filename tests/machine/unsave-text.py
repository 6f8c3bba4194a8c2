#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""unsave-text.py FROM TO: copies a --kcore recording, less the kernel's code in its data file.

What is left is what unmodified perf writes.
"""

import shutil
import struct
import sys
from pathlib import Path

sys.dont_write_bytecode = True
from recording import RECORD_HEADER, mapped, records  # noqa: E402

TEXT_POKE = 20
FINISHED_ROUND = 68
MISC_KERNEL = 1


def main() -> None:
    source, target = map(Path, sys.argv[1:])
    shutil.copytree(source, target)
    data = mapped(source / "data")
    with open(target / "data", "r+b") as file:
        for _, at in records(data):
            if RECORD_HEADER.unpack_from(data, at)[:2] == (TEXT_POKE, MISC_KERNEL):
                file.seek(at)
                file.write(struct.pack("<I", FINISHED_ROUND))


if __name__ == "__main__":
    main()
