# SPDX-License-Identifier: GPL-2.0
#
# Checks of other build settings, and of the build scripts themselves.

# Optimising, and generating the tables of PMU events, take most of a build's time.
QUICK_FLAGS := DEBUG=1 NO_JEVENTS=1

.PHONY: test-scripts test-no-opencsd

test-scripts: ## test the scripts that get, patch and export the tree
	@scripts/test-scripts.sh

test-no-opencsd: tree ## check that perf builds and runs without OpenCSD
	@$(call build_perf,$(TREE),$(BUILD)/no-opencsd-obj,$(QUICK_FLAGS) CORESIGHT=)
	@$(BUILD)/no-opencsd-obj/perf version --build-options | grep 'libopencsd: \[ OFF'
