# SPDX-License-Identifier: GPL-2.0
#
# Checks of other build settings, and of the build scripts themselves.

# Optimising, and generating the tables of PMU events, take most of a build's time.
QUICK_FLAGS := DEBUG=1 NO_JEVENTS=1

# The checks that gcc adds draw false warnings. With its shared runtimes, UBSan
# ignores log_path when ASan is there too.
SANITIZER_FLAGS := NO_LIBPYTHON=1 WERROR=0 \
	EXTRA_CFLAGS="-fsanitize=address,undefined -static-libasan -static-libubsan"

NEOVERSE_V2 := 0x00000000410fd4f0
CONFORMANCE := ../shared/conformance

.PHONY: test-scripts test-no-opencsd test-arm64 test-sanitizers test-conformance

test-scripts: ## test the scripts that get, patch and export the tree
	@scripts/test-scripts.sh

test-no-opencsd: tree ## check that perf builds and runs without OpenCSD
	@$(call build_perf,$(TREE),$(BUILD)/no-opencsd-obj,$(QUICK_FLAGS) CORESIGHT=)
	@$(BUILD)/no-opencsd-obj/perf version --build-options | grep 'libopencsd: \[ OFF'

# This perf expects what an arm64 machine has: an objdump for A64, and a CPU ID.
test-arm64: arm64 ## run the CoreSight tests with the arm64 perf, under qemu-user
	@mkdir -p $(BUILD)/arm64-bin
	@ln -sf /usr/bin/aarch64-linux-gnu-objdump $(BUILD)/arm64-bin/objdump
	@PATH=$(BUILD)/arm64-bin:$$PATH $(MAKE) test-perf PERF=$(BUILD)/arm64-perf \
		RUNNER="$(ARM64_RUNNER) -E PERF_CPUID=$(NEOVERSE_V2)"

test-sanitizers: tree ## run the CoreSight tests under ASan and UBSan
	@$(call build_perf,$(TREE),$(BUILD)/sanitizer-obj,$(QUICK_FLAGS) $(SANITIZER_FLAGS))
	@scripts/test-sanitizers.sh $(MAKE) test-perf PERF=$(BUILD)/sanitizer-obj/perf

test-conformance: all ## score perf on the recordings in CONFORMANCE=../shared/conformance
	@scripts/test-conformance.sh $(CONFORMANCE)
