#!/bin/bash
# CoreSight inject writes to a pipe
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=tools/perf/tests/shell/coresight/lib/inject.sh
. "$(dirname "$0")/lib/inject.sh"

# More CPUs than the machine that runs the test is likely to have.
cs_record a --cpus 3 --cpu-stride 500 --threads 3 --round 20000 --instructions 3e5 mix

inject_to_pipe a --itrace=G64L
cs_silent a
has_stacks a --some zero-ip
cs_perf script out -F ip,brstackinsn >/dev/null
cs_equal "CPUs" "$(awk '{ print $4 }' a.samples | sort -nu)" \
	"$(cs_perf script out -G -F cpu | awk '{ print substr($1, 2) + 0 }' | sort -nu)"
# A reader holds the samples until a round ends, so rounds must end among them.
cs_perf script out --show-round-events -G -F event | awk '/cycles/ { samples++ }
	/FINISHED_ROUND/ && samples { rounds++ } END { exit !rounds }'
# From a pipe, perf script prints symbols with each call chain.
mv out.data piped.data
inject piped
cs_chains out | cs_python check chains a

inject_to_pipe a --itrace=i5000ilL --strip -b
has_stacks a
cs_stacks out | grep 'instructions.*0x' >/dev/null

cs_record s --aux-sample 8192 --instructions 3e5 mix
inject_to_pipe s --itrace=L
has_stacks s

echo "From a pipe"
cs_record c --call-chains --instructions 2e5 mix
cs_perf inject c --itrace=L -o - | perf inject --drop-callchains >out.data
has_stacks c
cs_equal "lines" "$(wc -l <c.truth)" "$(cs_perf script out -F pid,ip,brstack | wc -l)"
