#!/bin/bash
# CoreSight brstackinsn lists the A64 code that ran
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=tools/perf/tests/shell/coresight/lib/sim.sh
. "$(dirname "$0")/lib/sim.sh"

# listing NAME FIELD [OPTION...]
listing() {
	cs_perf script "$1" --ns --hide-call-graph -F "tid,time,ip,$2" "${@:3}"
}

cs_record a --zero-ip 30 --threads 2 --period 1009 --instructions 5e5 mix
listing a brstackinsn --itrace=L | cs_python listing a

cs_perf inject a --itrace=L --strip -o injected.data
listing injected brstackinsn | cs_python listing a --injected

# A call chain keeps the address of the kernel entry in the file.
cs_perf inject a --itrace=LG --strip -o chains.data
listing chains brstackinsn | cs_python listing a

cs_equal "instruction lengths" "ilen: 4" \
	"$(listing a brstackinsnlen --itrace=L | grep -o 'ilen: [0-9]*' | sort -u)"

# With or without a disassembler, the addresses are the same.
cmp <(listing a brstackinsn --itrace=L | cut -f 1,2) \
    <(listing a brstackdisasm --itrace=L | cut -f 1,2)
