# SPDX-License-Identifier: GPL-2.0
"""Runs a perf command that reads a pipe, for long enough to show progress on a terminal.

The terminal is its stderr. This prints all that was drawn there, and saves what remains on
the screen.
"""

import argparse
import fcntl
import os
import pty
import subprocess
import sys
import time
import tty
from pathlib import Path

# perf's own delay is two seconds.
WAIT_SECONDS = 2.1


def screen(output: str) -> str:
    lines = []
    for line in output.split("\n"):
        shown = ""
        for text in line.split("\r"):
            shown = text + shown[len(text):]
        lines.append(shown.rstrip())
    return "\n".join(lines)


def feed(pipe: int, data: bytes) -> None:
    """What does not fit in the pipe is written only when perf has started to read."""
    first = fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, 4096) + 1
    assert len(data) > first
    os.write(pipe, data[:first])
    time.sleep(WAIT_SECONDS)
    os.write(pipe, data[first:])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stdout", action="store_true", help="it goes to the terminal too")
    parser.add_argument("--raw", action="store_true", help="as if a pager had the terminal")
    parser.add_argument("input", type=Path)
    parser.add_argument("screen", type=Path)
    parser.add_argument("command", nargs=argparse.REMAINDER)
    args = parser.parse_args()

    reader, writer = os.pipe()
    if not os.fork():
        os.close(reader)
        feed(writer, args.input.read_bytes())
        os._exit(0)
    os.close(writer)

    master, terminal = pty.openpty()
    if args.raw:
        tty.setcbreak(terminal)
    perf = subprocess.Popen(args.command, stdin=reader, stderr=terminal,
                            stdout=terminal if args.stdout else subprocess.DEVNULL)
    os.close(terminal)
    output = b""
    try:
        while data := os.read(master, 65536):
            output += data
    except OSError:
        pass  # perf has closed the terminal

    sys.stdout.write(output.decode().replace("\r", "\n"))
    args.screen.write_text(screen(output.decode()))
    sys.exit(perf.wait())


if __name__ == "__main__":
    main()
