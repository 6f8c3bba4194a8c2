#!/bin/bash
# LBR stacks end in the function of the IP, on AMD hardware (exclusive)
# SPDX-License-Identifier: GPL-2.0

# No branch is taken between the newest record's target and the sampled IP, so
# the two lie in one function. An LBR that freezes when the counter overflows,
# some time before the interrupt arrives, breaks that for most samples.
#
# Intel always freezes. AMD does if the CPU can, unless the kernel leaves the
# freeze off for user-only events. Nothing tells whether it does, so set
# PERF_TEST_LBR_NO_USER_FREEZE=1 on such a kernel.

set -e

MIN_SAMPLES=200
MIN_PERCENT=95

# shellcheck source=/dev/null
. "$(dirname "$0")"/lib/perf_has_symbol.sh

tmpdir=$(mktemp -d /tmp/__perf_test.lbr_ip.XXXXX)
trap 'rm -rf "$tmpdir"' EXIT

record() {
	perf record -q -o "$tmpdir/perf.data" --no-buildid -e cycles:u -j any,u -- "$@"
}

skip() {
	echo "Skip: $1"
	exit 2
}

cpu_has() {
	lscpu | grep -qw "$1"
}

cpu_has amd_lbr_v2 || skip "not an AMD CPU with LbrExtV2"
if cpu_has amd_lbr_pmc_freeze && [ "$PERF_TEST_LBR_NO_USER_FREEZE" != 1 ]; then
	skip "the kernel may freeze the LBR; set PERF_TEST_LBR_NO_USER_FREEZE=1 if it does not"
fi
record true 2>/dev/null || skip "cannot sample user branches"
skip_test_missing_symbol brstack_bench

# Its functions are a few instructions long, so a little skid leaves them.
record perf test -w brstack 50000000
perf script -i "$tmpdir/perf.data" -F ip,sym,symoff,brstacksym >"$tmpdir/samples"

# A line is: IP FUNCTION+OFFSET FROM+OFFSET/TO+OFFSET/..., newest branch first.
# There need not be a space before FROM.
awk -v min_samples=$MIN_SAMPLES -v min_percent=$MIN_PERCENT '
	$2 ~ /^brstack/ {
		samples++
		split($2, ip, "+")
		split($0, fields, "/")
		split(fields[2], target, "+")
		same += target[1] == ip[1]
	}
	END {
		printf "%d of %d stacks end in the function of the IP\n", same, samples
		if (samples < min_samples)
			print "Failed: fewer than " min_samples " samples"
		else if (same * 100 < samples * min_percent)
			print "Failed: fewer than " min_percent "%"
		else
			exit 0
		exit 1
	}' "$tmpdir/samples"
