#!/bin/bash
# CoreSight --itrace: ETMv3 trace goes to the earlier decoder
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=tools/perf/tests/shell/coresight/lib/sim.sh
. "$(dirname "$0")/lib/sim.sh"

# Eight times the A32 instruction "mov r0, r0", which this program jumps over.
cs_cc -nostdlib -static -Wl,-Ttext=0x400000 -o plain.elf -x assembler - <<'END'
	.fill	8, 4, 0xe1a00000
	.globl	_start
_start:	mov	x0, #1000
1:	subs	x0, x0, #1
	b.ne	1b
	mov	x8, #93
	svc	#0
END
cs_capture plain plain.elf
cs_record v4 --cpus 1 --mode per-thread --unit juno --timestamp 0 --no-sample-time --period 0 \
	--no-context-ids --tick 1e9 plain
cs_python etmv3 v4 v3 400000

cs_perf script v3 --itrace=i1i -F ip >samples
cs_equal instructions "400000 400004 400008 40000c 400010 400014 400018 40001c" "$(xargs <samples)"

cs_refused script v3 --itrace=L
cs_said v3 'need ETMv4 or ETE' 'ETMv3'
