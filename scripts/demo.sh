#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Show --itrace=L on a simulated recording, which stays in build/demo.

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=tools/perf/tests/shell/coresight/lib/build-sim.sh
. "$TOP/tools/perf/tests/shell/coresight/lib/build-sim.sh"

# show FILTER ARGUMENT...: prints a perf command, and then what FILTER keeps of its output.
show() {
	printf '\n$ perf %s\n' "${*:2}"
	"$BUILD/perf" "${@:2}" | "$1"
}

top_rows() {
	awk '/^# Overhead/ || (NF && !/^#/ && rows++ < 8) { sub(/ +$/, ""); print }'
}

# Two samples in the program itself and one with IP 0, with a branch on each line.
three_samples() {
	# perf script puts no space between the IP and brstacksym.
	awk '{ sub(/interpret|fibonacci/, " &") }
	     $2 ~ /^[0-9a-f]+$/ && $3 ~ /^(interpret|fibonacci)/ && shown[$2 == "0"]++ < 2 - ($2 == "0") {
		print $1, $2 ($2 == "0" ? "    <- the kernel zeroed this IP" : "")
		for (i = 3; i <= NF; i++)
			print "\t" $i
	}'
}

CS_SIM_CACHE=${CS_SIM_CACHE:-$BUILD/sim}
cs_build
rm -rf "$BUILD/demo"
mkdir "$BUILD/demo"
cd "$BUILD/demo"
cp -r "$CS_BUILD/symfs" .
"$CS_BUILD/cs-sim" record --symfs symfs --output perf --threads 2 --instructions 5e6 \
	"$CS_BUILD/mix.program"

cat <<END

An arm64 program ran under qemu. build/demo/perf.data is a simulation of
  perf record -e cs_etm//u -e cycles/period=5003/u -- mix
END
export PERF_PAGER=cat
show top_rows report --symfs symfs --itrace=L --stdio --fields overhead,symbol_from,symbol_to
show three_samples script --symfs symfs --itrace=L4 -F tid,ip,brstacksym

printf '\nEach stack, compared with what the program really executed:\n'
"$BUILD/perf" script --symfs symfs --itrace=L --ns -F tid,time,event,ip,brstack |
	python3 -B "$CS_DIR/lib/check.py" stacks perf --some zero-ip
