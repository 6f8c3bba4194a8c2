# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The "perf test" cases that need CoreSight, which record and decode in the guest.

guest_packages diffutils findutils

stage_perf_test() {
	mkdir -p usr/lib/perf/tests/shell/coresight
	cp "$BUILD/linux/tools/perf/tests/shell/coresight/$1" usr/lib/perf/tests/shell/coresight/
}

# A skip is a failure too.
check_perf_test() {
	cat output
	grep -q ': Ok$' output
}

# perf_test NAME SCRIPT FIRST-COMMAND [KEY=VALUE...]
perf_test() {
	recipe "$1" "$3; cd /usr/lib/perf
		name=\$(sed -n '2{ s/^# //; s/ (exclusive)//; p }' tests/shell/coresight/$2)
		perf test -v \"\$name\" 2>&1 || true" \
		stage="stage_perf_test $2" check=check_perf_test "${@:4}"
}

perf_test test-hardware lastbranch_hardware.sh abridge-kallsyms boards="trbe etr"
perf_test test-callchain callchain.sh true
perf_test test-concurrent-threads concurrent_threads.sh abridge-kallsyms
perf_test test-context-switch context_switch_thread.sh abridge-kallsyms
perf_test test-deterministic deterministic.sh abridge-kallsyms boot=DEBUG_INFO=1
perf_test test-raw-dump raw_dump_stress.sh abridge-kallsyms
perf_test test-arm-coresight test_arm_coresight.sh abridge-kallsyms boards="trbe etr"

# test_arm_coresight_disasm.sh needs Python in perf, which the guest lacks.
# So the guest makes its recordings, and the host runs the script on them.
check_disassembly() {
	decode script --itrace=b -s "python:$BUILD/linux/tools/perf/scripts/python/arm-cs-trace-disasm.py" \
		-- -d aarch64-linux-gnu-objdump --stop-sample=2 "$@" >listing
	grep -E '\s(b|b\...|bl|blr|br|ret|[ct]bn?z|svc|eret)(\s|$)' listing
}

recipe test-disasm-user "perf record -e cs_etm//u -Se -m,64K -- touch file" check=check_disassembly
recipe test-disasm-kernel "perf record -e cs_etm//k --kcore -Se -m,64K -- touch file" \
	check="check_disassembly -k perf.data/kcore_dir/kcore"
