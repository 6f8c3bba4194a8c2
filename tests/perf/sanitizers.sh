#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# sanitizers.sh COMMAND...
#
# Run COMMAND, which runs a perf built with ASan and UBSan, and fail on any
# report. Exit codes would not do, since many tests expect perf to fail.

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/../../scripts/lib.sh"

reports=$BUILD/sanitizer-reports
rm -rf "$reports"
mkdir -p "$reports"
make_scratch

# Only faults in upstream's code belong in these lists.
cat >"$SCRATCH/leaks" <<-END
	# OpenCSD loses these even when its decode tree is destroyed.
	leak:ocsd_dt_set_gen_elem_outfn
	leak:EtmV4P0Stack::createAddrElem
	# Upstream's decoder, which serves -D, never frees OpenCSD's logger.
	leak:cs_etm_decoder__new
	# perf record does not free the events that fail to open.
	leak:parse_events_option
END
cat >"$SCRATCH/undefined" <<-END
	# It sorts and searches an empty table of instructions.
	nonnull-attribute:util/disasm.c
	# Feature records in the pipe format are not padded to 8 bytes.
	alignment:util/session.c
	alignment:util/header.c
END

export ASAN_OPTIONS="log_path=$reports/asan"
export LSAN_OPTIONS="suppressions=$SCRATCH/leaks:print_suppressions=0:exitcode=0"
export UBSAN_OPTIONS="suppressions=$SCRATCH/undefined:log_path=$reports/ubsan:print_stacktrace=1"

status=0
"$@" || status=$?

# One test tries whether perf starts under a cap on address space. With ASan it does not.
mapfile -t found < <(grep -rL 'ReserveShadowMemoryRange failed' "$reports")
[ ${#found[@]} -eq 0 ] ||
	die "$(head -n 30 "${found[@]:0:5}")" "The sanitizers left ${#found[@]} reports in $reports."
exit "$status"
