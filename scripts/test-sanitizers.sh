#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# test-sanitizers.sh COMMAND...
#
# Run COMMAND, which runs a perf built with ASan and UBSan, and judge perf by
# the reports that it leaves. Exit codes would not do: many tests expect perf
# to fail, and upstream's own leaks would fail the rest.

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"

reports=$BUILD/sanitizer-reports
rm -rf "$reports"
mkdir -p "$reports"

export ASAN_OPTIONS="log_path=$reports/asan:allocator_may_return_null=1"
export LSAN_OPTIONS="exitcode=0:print_suppressions=0"
export UBSAN_OPTIONS="log_path=$reports/ubsan:print_stacktrace=1"

"$@"
