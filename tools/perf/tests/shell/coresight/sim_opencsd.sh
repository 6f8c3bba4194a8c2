#!/bin/bash
# CoreSight simulator: OpenCSD finds the executed path in its trace
# SPDX-License-Identifier: GPL-2.0
#
# The other tests trust the simulator. This one asks a decoder that shares
# nothing with it or with perf's.

# shellcheck source=tools/perf/tests/shell/coresight/lib/sim.sh
. "$(dirname "$0")/lib/sim.sh"
cs_need trc_pkt_lister readelf

# Short periods bring every packet next to every other. "mix" stops before it
# replaces a library, which OpenCSD's snapshots cannot describe.
judge() {
	cs_record "$@" --path --instructions 1.5e5 --sync-period 256 --period 1009 --tick 4000
	cs_python opencsd "$1" symfs
}

judge trbe --signals 4 mix
judge juno --unit juno --at-targets --timestamp 1 mix
judge shared --unit vhe --sink shared --cpus 3 text text
judge options --return-stack --cycle-counts --timestamp-markers text
judge broadcast --unit juno --branch-broadcast --strobe-on 700 --strobe-off 300 text
judge gaps --resume-period 2309 --overflows 10000 text
judge system --mode system-wide --trace uk --event uk --return-stack text text
judge kernel --unit juno --sink shared --trace uk --event uk --return-stack text
judge kernel-only --unit vhe --trace k --event k text
judge siblings --switches fast --threads 3 --late-irqs 50 --blocking 50 server
judge toggled --toggle-on 20000 --toggle-off 5000 --toggle delay --trace uk server
judge breakpoint --sampled breakpoint text

cs_record again --signals 4 mix --instructions 1.5e5 --sync-period 256 --period 1009 --tick 4000
cmp trbe.data again.data || cs_fail "one seed gave two recordings"
