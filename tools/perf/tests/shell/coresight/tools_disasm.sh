#!/bin/bash
# CoreSight trace is disassembled by capstone
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=tools/perf/tests/shell/coresight/lib/sim.sh
. "$(dirname "$0")/lib/sim.sh"

perf check feature -q libcapstone || cs_skip "perf was built without capstone"

# agrees: reads "ADDRESS TEXT", in the order of execution. Each branch that the trace shows
# must read as one, and B and BL must name where it went on.
agrees() {
	"$CS_PYTHON" -c '
import re, sys
taken = {(int(f[2], 16), int(f[3], 16)) for f in map(str.split, open("a.path"))}
lines = [(int(f[0], 16), f[1], f[-1]) for f in map(str.split, sys.stdin)]
seen = set()
for (address, name, operand), (following, _, _) in zip(lines, lines[1:]):
    if (address, following) in taken and name != "svc":
        assert re.fullmatch(r"b|b\...|bl|blr|br|ret|[ct]bn?z", name), f"{name} at {address:x}"
        assert name not in ("b", "bl") or int(operand.lstrip("#"), 16) == following, operand
        seen.add(name)
assert seen >= {"b", "bl", "ret"}, seen'
}

cs_record a --path --period 1009 --instructions 2e5 mix

cs_perf script a --insn-trace=disasm | sed -En 's/.*: +([0-9a-f]+) .*\t\t/\1 /p' | agrees
cs_silent a
cs_perf script a --itrace=L -F ip,brstackdisasm | grep -P '^\t[0-9a-f]{16}\t' | cut -f 2,3 | agrees
cs_silent a

# annotate prefers objdump, which names the target of a call. Only an arm64 perf has the choice.
cs_need "${CS_CROSS}objdump"
cs_perf annotate a --no-itrace --stdio --no-source fibonacci >listing
grep -Eq 'bl +.*<fibonacci>' listing || cs_fail "no call is named: $(<listing)"
