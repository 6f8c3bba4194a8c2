# SPDX-License-Identifier: GPL-2.0
#
# The tests of the CoreSight driver's patches. See docs/coresight.md.

.PHONY: test-coresight

test-coresight: ## test patches/coresight on the emulated machine, with a small kernel built from them
	@$(MAKE) --no-print-directory test-kernel KERNEL=tree RECIPES='driver shared-sink'
