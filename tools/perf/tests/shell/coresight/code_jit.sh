#!/bin/bash
# CoreSight code that ran: from a JIT
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=tools/perf/tests/shell/coresight/lib/sim.sh
. "$(dirname "$0")/lib/sim.sh"

perf check feature -q libelf || cs_lacks "perf was built without libelf"
cs_need readelf

# The two libraries become functions of a JIT, and the second's replace the first's.
cs_record jit --path --sample-clock monotonic --timestamp 1 --period 211 --instructions 4e5 mix
cs_python recode jit jit /usr/lib/lib 96
rm symfs/usr/lib/lib{first,second}.so
cs_check_stacks jit --min-full 0
cs_said jit 'anonymous' 'inject --jit'

mv symfs/tmp aside
cs_refused inject jit --jit -o injected.data
cs_said jit 'Cannot open the jitdump' '--symfs'
mv aside symfs/tmp
cs_perf inject jit --jit -o injected.data
cs_silent jit
mv injected.data jit.data
first=$(echo symfs/tmp/jitted-*-1.so)
readelf -h "$first" | grep AArch64 >/dev/null || cs_fail "the code is not labelled arm64"

cs_check_stacks jit --messages jit.err
cs_check_chains jit
cs_branches jit --itrace=b | cs_python check_path branches jit
cs_perf report jit --itrace=L -b --stdio | grep 'jitted_.*jitted_' >/dev/null ||
	cs_fail "perf report has no branch between JIT functions"

# Other versions of perf label the files with their own host's architecture.
for file in symfs/tmp/jitted-*.so; do
	printf '\x3e' | dd of="$file" bs=1 seek=18 conv=notrunc status=none
done
cs_check_stacks jit --messages jit.err

# However many are gone, only one is named.
rm symfs/tmp/jitted-*.so
cs_check_stacks jit --min-full 0
cs_equal "messages" 1 "$(grep -c 'jitted-.* is missing' jit.err)"
