#!/bin/bash
# CoreSight branches in the Python scripts that perf ships
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=tools/perf/tests/shell/coresight/lib/sim.sh
. "$(dirname "$0")/lib/sim.sh"

perf check feature -q libpython || cs_skip "perf was built without Python"
cs_need "${CS_CROSS}objdump"

export PERF_EXEC_PATH=${CS_DIR%/tests/shell/coresight} PYTHONDONTWRITEBYTECODE=1
# perf takes the modules of the first python3 in PATH, and Qt's come with the system's.
PATH=$(dirname "$(command -v perf)"):$(getconf PATH):$PATH

# run SCRIPT NAME ITRACE [ARGUMENT...]
run() {
	cs_perf script "$2" --itrace="$3" -s "$PERF_EXEC_PATH/scripts/python/$1.py" -- "${@:4}"
	! grep Traceback "$2.err" >&2 || cs_fail "$1 failed: $(<"$2.err")"
}

# objdump runs once for each range, so this has few. Its addresses are not its file offsets.
cs_cc -o small -nostdlib -static -Wl,-Ttext-segment=0x10000000 -x assembler - <<-'EOF'
	.globl	_start
	.type	_start, %function
	.type	leaf, %function
	_start:	mov	x19, #20
	1:	mov	x20, #30
	2:	bl	leaf
		subs	x20, x20, #1
		b.ne	2b
		mov	x8, #173	// getppid
		svc	#0
		subs	x19, x19, #1
		b.ne	1b
		mov	x0, #0
		mov	x8, #93		// exit
		svc	#0
	.size	_start, . - _start
	leaf:	add	x1, x1, #1
		ret
	.size	leaf, . - leaf
EOF
cs_capture small small

# disassembled NAME: the address of each instruction that the script lists.
disassembled() {
	run arm-cs-trace-disasm "$1" b -d "${CS_CROSS}objdump" >"$1.listing"
	! grep -E '^(Failed|St(art|op) address)' "$1.listing" >&2 || cs_fail "ranges of $1 are missing"
	sed -nE 's/^\s+([0-9a-f]+):\s.*/\1/p' "$1.listing"
}

# same NAME: those are the instructions that ran, but for the last few, which no branch ends.
same() {
	disassembled "$1" | uniq >listed
	cs_perf script "$1" --itrace=i1i -F event,ip | awk '/instructions/ { print $2 }' >executed
	head -n "$(wc -l <listed)" executed | diff - listed
	(($(wc -l <executed) - $(wc -l <listed) <= 5)) || cs_fail "the listing of $1 ends early"
}

cs_record calm --cpus 1 --period 0 --tick 1e9 small
same calm

# An interrupt at a branch target repeats the instruction that it returns to, and loses none.
cs_record busy --cpus 1 --at-targets --zero-ip 0 --period 101 small
same busy

# A module's instructions have their offsets in its text.
cs_record kernel --cpus 1 --trace k --period 0 --tick 1e9 --instructions 2e4 small
disassembled kernel >/dev/null
grep -q '<driver_poll>:' kernel.listing
grep -q '<el0t_64_sync>:' kernel.listing

cs_record a --threads 2 --instructions 2e4 mix
branches=$(cs_perf script a --itrace=b -F event | grep -c branches)

run intel-pt-events a b >events
cs_equal "branches in intel-pt-events" "$branches" "$(grep -c ' branches:.* => ' events)"
run intel-pt-events calm i1i --src-trace | grep ' leaf+0x4 ' >/dev/null

cs_record chains --zero-ip 0 --instructions 3e5 mix
run stackcollapse chains G >folded
cs_equal "samples in stackcollapse" "$(wc -l <chains.samples)" \
	"$(awk '{ n += $NF } END { print n }' folded)"
grep -q ';main;work_with;fibonacci' folded
run flamegraph chains G --format json -o - | grep '"work_with"' >/dev/null
run gecko chains G --save-only profile.json >/dev/null
grep -q work_with profile.json

# parallel-perf.py divides the time of the samples, which perf record notes in the header.
read -r first last < <(cs_perf script chains --no-itrace --ns -F time | tr -d '.: ' | sed -n '1p;$p' |
	paste -s)
PYTHONPATH=$CS_DIR/lib "$CS_PYTHON" - "$first" "$last" <<-'EOF'
	import struct, sys
	from perfdata import Recording
	CMDLINE, SAMPLE_TIME = 11, 21
	recording = Recording("chains")
	recording.features[CMDLINE] = struct.pack("<II8s", 1, 8, b"perf")
	recording.features[SAMPLE_TIME] = struct.pack("<QQ", *map(int, sys.argv[1:]))
	recording.save("chains")
EOF
whole=(perf script -i chains.data --symfs "$PWD/symfs" --itrace=b --ns -F "tid,time,ip,addr")
"$CS_PYTHON" "$PERF_EXEC_PATH/scripts/python/parallel-perf.py" -q -j 1 -n 3 -o parts -- "${whole[@]}"
cs_equal "parts with output" 3 "$(find parts -name out.txt -size +0 | wc -l)"
"${whole[@]}" | cmp - <(cat parts/*/out.txt)

# The database needs Qt, which the Python of an emulated perf lacks.
echo 'import PySide2.QtSql' >qt.py
if ! perf script -i calm.data --no-itrace -s qt.py >/dev/null 2>&1; then
	[ -n "${RUNNER:-}" ] || cs_lacks "PySide2.QtSql is not installed"
	exit 0
fi

# count NAME QUERY
count() {
	"$CS_PYTHON" -c 'import sqlite3, sys
print(*sqlite3.connect(sys.argv[1]).execute("SELECT COUNT(*) FROM " + sys.argv[2]).fetchone())' \
		"$1.db" "$2"
}

run export-to-sqlite a b a.db branches calls >/dev/null
cs_equal "branches in the database" "$branches" "$(count a 'samples_view WHERE event LIKE "branches%"')"

# Interrupts neither end a call nor add one.
for name in calm busy; do
	run export-to-sqlite "$name" b "$name.db" branches calls >/dev/null
	cs_equal "calls of leaf in $name" 600 "$(count "$name" 'calls_view WHERE symbol = "leaf"')"
done

# The database has each branch's instructions and cycles, and each call's.
cs_record counted --cycle-counts --cycle-threshold 1 --period 0 --instructions 1e5 mix
run export-to-sqlite counted b counted.db branches calls >/dev/null
cs_perf script counted --itrace=b -F ip,sym,flags,ipc >counted.txt
ipc=$(sed -n 's,.*return.* next_value.*(\(9\)/\([0-9]*\)).*,insn_count = \1 AND cyc_count = \2,p' \
	counted.txt | sort | uniq -c | sort -rn | sed -n 1p)
read -r returns ipc <<<"$ipc"
cs_equal "returns with their cycles" "$returns" \
	"$(count counted "samples_view WHERE symbol = 'next_value' AND $ipc")"
cs_equal "calls with their cycles" "$returns" \
	"$(count counted "calls_view WHERE symbol = 'next_value' AND $ipc")"
