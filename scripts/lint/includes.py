#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""includes.py FILE...

Check that includes follow the flow of data: decoder, recording, decode, history, output.
"""

import os
import re
import sys
from fnmatch import fnmatch
from typing import Iterator

DECODER = "util/etm-decoder/"
ENGINE = "util/cs-etm-engine/"
PRIVATE = (DECODER + "flow.h", DECODER + "backend.h")


def layer(folder: str, *below: str) -> tuple[str, list[str]]:
    folders = [f"{ENGINE}{name}/*" for name in (folder, *below)]
    return folders[0], [*folders, ENGINE + "reason.h", DECODER + "*"]


# Files, and which headers of the decoder and the engine they may include. The first match counts.
RULES: list[tuple[str, list[str]]] = [
    (DECODER + "*", [DECODER + "*"]),
    layer("recording"),
    layer("load", "recording"),
    layer("code", "recording"),
    layer("decode", "code", "recording"),
    layer("history", "decode", "recording"),
    layer("output", "history", "decode", "code", "recording"),
    (ENGINE + "*/*", []),
    (ENGINE + "reason.[ch]", [ENGINE + "reason.h", DECODER + "*"]),
    (ENGINE + "*", [ENGINE + "*", DECODER + "*"]),
    ("util/cs-etm.c", [ENGINE + "engine.h"]),
]


def resolve(perf: str, source: str, name: str) -> str:
    """The path below tools/perf at which the compiler finds a header."""
    beside = os.path.normpath(os.path.join(os.path.dirname(source), name))
    if name.startswith("../") or os.path.exists(os.path.join(perf, beside)):
        return beside
    return os.path.normpath(name if name.startswith("util/") else "util/" + name)


def may_include(source: str, header: str, quoted: bool) -> bool:
    in_decoder = source.startswith(DECODER)
    if not header.startswith((DECODER, ENGINE)):
        return not (in_decoder and quoted)
    if header in PRIVATE:
        return in_decoder
    for files, headers in RULES:
        if fnmatch(source, files):
            return any(fnmatch(header, pattern) for pattern in headers)
    return True


def faults(path: str) -> Iterator[str]:
    top, perf, source = path.rpartition("tools/perf/")
    with open(path, encoding="utf-8") as file:
        for number, line in enumerate(file, 1):
            match = re.match(r'\s*#\s*include\s*(["<])(.*?)[">]', line)
            if not match:
                continue
            mark, name = match.groups()
            header = resolve(top + perf, source, name)
            if not may_include(source, header, mark == '"' or name.startswith("util/")):
                yield f"{path}:{number}: may not include {header}; see RULES in {sys.argv[0]}"


if __name__ == "__main__":
    sys.exit("\n".join(fault for path in sys.argv[1:] for fault in faults(path)) or None)
