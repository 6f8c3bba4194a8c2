# SPDX-License-Identifier: GPL-2.0
#
# The x86 LBR fixes: their tests, and putting patches into a user's own tree.

LBR_FIXES ?= 1

.PHONY: test-lbr test-lbr-build test-apply apply-lbr apply

test-lbr: base ## test the LBR driver under QEMU; LBR_FIXES=0 leaves the fixes out
	@JOBS=$(JOBS) scripts/test-lbr.sh "$(LBR_FIXES)"

test-lbr-build: base ## check the LBR patches in defconfig: warnings, each step, disassembly
	@JOBS=$(JOBS) scripts/test-lbr-build.sh

test-apply: base ## test apply and apply-lbr
	@scripts/test-apply.sh

# make exports TO, so the shell need not parse the path.
apply-lbr: ## apply the LBR fixes alone to the kernel tree TO=...
	@scripts/apply.sh "$${TO:?name the kernel tree, as in make $@ TO=../linux}" lbr

apply: ## apply all patches and the overlay to the kernel tree TO=...
	@scripts/apply.sh "$${TO:?name the kernel tree, as in make $@ TO=../linux}" all
