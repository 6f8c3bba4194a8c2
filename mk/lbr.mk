# SPDX-License-Identifier: GPL-2.0
#
# The tests of the x86 LBR fixes.

LBR_FIXES ?= 1

.PHONY: test-lbr test-lbr-build

test-lbr: base ## test the LBR driver under QEMU; LBR_FIXES=0 leaves the fixes out
	@tests/lbr/skips.sh
	@JOBS=$(JOBS) tests/lbr/run.sh "$(LBR_FIXES)"

test-lbr-build: base ## check the LBR patches in defconfig: warnings, each step, disassembly
	@JOBS=$(JOBS) tests/lbr/build.sh
