#!/bin/bash
# CoreSight input: a pipe gives what the file gives
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=tools/perf/tests/shell/coresight/lib/sim.sh
. "$(dirname "$0")/lib/sim.sh"

# same PIPE COMMAND [OPTION...]: it prints for the piped file PIPE what it does for a.data.
same() {
	echo "$*"
	cs_perf "$2" a "${@:3}" >from-file
	[ -s from-file ] || cs_fail "no output"
	# shellcheck disable=SC2002 # it must be a pipe
	cat "$1" | perf "$2" -i - --symfs "$PWD/symfs" "${@:3}" 2>piped.err | cmp - from-file
	cs_silent piped
}

mkdir tmp
export TMPDIR=$PWD/tmp
cs_record a --cpus 2 --threads 3 --round 5e4 --instructions 3e5 mix
cs_python damage pipe a recorded
cs_perf inject a -b -o - | cat >injected.data

for pipe in recorded.data injected.data; do
	same $pipe script --itrace=LG -F tid,time,event,ip,sym,brstacksym
	same $pipe report --itrace=L --stdio --quiet
done
same recorded.data script --itrace=b -F tid,ip,addr
hottest=$(cs_perf report a --no-itrace --stdio -q -F symbol --dsos mix | awk 'NF && !n++ { print $2 }')
same recorded.data annotate --itrace=L --stdio --objdump "${CS_CROSS}objdump" "$hottest"

perf inject -i - --symfs "$PWD/symfs" --itrace=L --strip <recorded.data |
	perf script -i - --ns -G -F tid,time,event,ip,brstack | cs_python check stacks a

echo "No room"
(trap '' XFSZ; ulimit -f 16; cs_refused script recorded --itrace=L)
cs_said recorded "copy of the input in $TMPDIR: File too large" 'Set TMPDIR'
TMPDIR=$PWD/absent cs_refused script recorded --itrace=L
cs_said recorded 'absent: No such file'

echo "Without trace to decode, nothing is copied"
cs_perf inject a --itrace=L -o - | cat >stacks.data
TMPDIR=$PWD/absent cs_stacks stacks | cs_python check stacks a
TMPDIR=$PWD/absent cs_perf script recorded --no-itrace -F event >events
cs_equal "samples" "$(wc -l <a.truth)" "$(wc -l <events)"
TMPDIR=$PWD/absent cs_perf inject recorded -o saved.data
cs_stacks saved --itrace=L | cs_python check stacks a

echo "An interrupt that ends the recording does not end its reader"
mkfifo fifo
set -m
perf script -i - --symfs "$PWD/symfs" --itrace=L --ns -G -F tid,time,event,ip,brstack \
	<fifo >late.stacks 2>late.err &
set +m
# The empty rounds are more than a pipe holds, so perf is reading by the time of the signal.
{ cat recorded.data; printf 'D\0\0\0\0\0\b\0%.0s' {1..20000}; kill -INT $!; } >fifo
wait $!
cs_said late 'Interrupt again'
cs_python check stacks a <late.stacks

cs_equal "temporary files" "" "$(ls -A tmp)"
