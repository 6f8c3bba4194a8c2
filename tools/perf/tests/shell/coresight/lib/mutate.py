# SPDX-License-Identifier: GPL-2.0
"""Like damage.py, with changes to the bytes of trace and of whole files.

usage: mutate.py CHANGE FROM TO [NUMBER...]
"""

import sys

from damage import PAGE, change, main
from perfdata import Recording, Type

IGNORE = b"\x70"


@change
def padding(recording: Recording) -> None:
    """A page of padding follows the last AUX record."""
    buffer = recording.of_type(Type.AUXTRACE)[-1]
    buffer.trace += IGNORE * PAGE
    buffer.set("Q", 0, len(buffer.trace))


if __name__ == "__main__":
    main(*sys.argv[1:])
