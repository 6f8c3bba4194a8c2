#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# "make test" runs record_lbr_ip.sh on the host's own kernel. Check that it
# judges only where its claim must hold, with stand-ins for lscpu and perf.

# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

ZEN4="amd_lbr_v2 amd_lbr_pmc_freeze"
PASS=0 FAIL=1 SKIP=2

# verdict FLAGS FUNCTION: the test's status if every stack ends in FUNCTION.
verdict() {
	mkdir -p lib
	cp "$TOP/tools/perf/tests/shell/record_lbr_ip.sh" .
	echo 'skip_test_missing_symbol() { :; }' >lib/perf_has_symbol.sh
	printf '#!/bin/sh\necho "Flags: fpu %s"\n' "$1" >lscpu
	# shellcheck disable=SC2016 # the stand-in expands this
	printf '#!/bin/sh\n[ "$1" != script ] || yes "%s" | head -n 200\n' \
		"1 brstack_foo+0x4 brstack+0x8/$2+0x0/P/-/-/1/" >perf
	chmod +x lscpu perf

	PATH=$PWD:$PATH ./record_lbr_ip.sh >&2 && echo 0 || echo $?
}

test_hardware_test_skips_on_intel() {
	same $SKIP "$(PERF_TEST_LBR_NO_USER_FREEZE=1 verdict arch_lbr brstack_bar)"
}

test_hardware_test_skips_on_zen4_with_any_kernel() {
	same $SKIP "$(PERF_TEST_LBR_NO_USER_FREEZE='' verdict "$ZEN4" brstack_bar)"
}

test_hardware_test_judges_zen4_with_a_fixed_kernel() {
	export PERF_TEST_LBR_NO_USER_FREEZE=1
	same $FAIL "$(verdict "$ZEN4" brstack_bar)"
	same $PASS "$(verdict "$ZEN4" brstack_foo)"
}

test_hardware_test_judges_amd_without_the_freeze() {
	same $FAIL "$(verdict amd_lbr_v2 brstack_bar)"
	same $PASS "$(verdict amd_lbr_v2 brstack_foo)"
}

run_tests
