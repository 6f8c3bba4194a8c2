# SPDX-License-Identifier: GPL-2.0
#
# Lint, and checks of other build settings and with other inputs.

# Optimising, the tables of PMU events and the BPF skeletons take most of a build's time.
QUICK_FLAGS := DEBUG=1 NO_JEVENTS=1 BUILD_BPF_SKEL=0

# The checks that gcc adds draw false warnings. With its shared runtimes, UBSan
# ignores log_path when ASan is there too.
SANITIZER_FLAGS := NO_LIBPYTHON=1 WERROR=0 \
	EXTRA_CFLAGS="-fsanitize=address,undefined -static-libasan -static-libubsan"
THREAD_FLAGS := NO_LIBPYTHON=1 NO_SLANG=1 WERROR=0 EXTRA_CFLAGS="-fsanitize=thread -g1"

# The sanitizers look for the C++ runtime once, at start.
test-sanitizers test-threads: LAZY_CXX_LIBRARIES :=

NEOVERSE_V2 := 0x00000000410fd4f0
CONFORMANCE := ../shared/conformance
CONSUMER_PACKAGES := clang-19 llvm-19 bolt-19 autofdo gcc-11-aarch64-linux-gnu
FUZZ_SECONDS ?= 900
FUZZ_TARGETS ?= frames packets flow

.PHONY: lint test-no-opencsd test-libunwind test-arm64 test-sanitizers test-threads \
	test-conformance test-consumers fuzz

# perf builds with -Werror, so the build is the type check of the C source.
lint: all ## check style and types of the project's own files, or of FILES
	@scripts/lint/lint.sh $(FILES)

test-no-opencsd: tree ## check that perf builds and runs without OpenCSD
	@$(call build_perf,$(TREE),$(BUILD)/no-opencsd-obj,$(QUICK_FLAGS) CORESIGHT=)
	@$(BUILD)/no-opencsd-obj/perf version --build-options | grep 'libopencsd: \[ OFF'

# libunwind changes how every arm64 recording is opened.
test-libunwind: tree ## check that a build with LIBUNWIND=1 reads arm64 recordings
	@scripts/need-packages.sh libunwind-dev
	@$(call build_perf,$(TREE),$(BUILD)/libunwind-obj,$(QUICK_FLAGS) LIBUNWIND=1)
	@$(BUILD)/libunwind-obj/perf check feature libunwind
	@PATH=$(BUILD)/libunwind-obj:$$PATH tools/perf/tests/shell/coresight/tools_libunwind.sh

# This perf expects what an arm64 machine has: an objdump for A64, and a CPU ID.
test-arm64: arm64 ## run the CoreSight tests with the arm64 perf, under qemu-user
	@mkdir -p $(BUILD)/arm64-bin
	@ln -sf /usr/bin/aarch64-linux-gnu-objdump $(BUILD)/arm64-bin/objdump
	@PATH=$(BUILD)/arm64-bin:$$PATH $(MAKE) test-perf PERF=$(BUILD)/arm64-perf \
		RUNNER="$(ARM64_RUNNER) -E PERF_CPUID=$(NEOVERSE_V2)"

test-sanitizers: tree ## run the CoreSight tests under ASan and UBSan
	@$(call build_perf,$(TREE),$(BUILD)/sanitizer-obj,$(QUICK_FLAGS) $(SANITIZER_FLAGS))
	@tests/perf/sanitizers.sh $(MAKE) test-perf PERF=$(BUILD)/sanitizer-obj/perf

# After a race perf exits with an error, which fails the test.
test-threads: tree ## run the test of the worker threads under ThreadSanitizer
	@scripts/need-packages.sh $(SIM_PACKAGES)
	@$(call build_perf,$(TREE),$(BUILD)/threads-obj,$(QUICK_FLAGS) $(THREAD_FLAGS))
	@TSAN_OPTIONS=halt_on_error=1 tests/perf/run.sh $(BUILD)/threads-obj/perf "worker threads"

test-conformance: all ## score perf on the recordings in CONFORMANCE=../shared/conformance
	@scripts/need-packages.sh $(TEST_PACKAGES)
	@tests/perf/conformance.sh $(CONFORMANCE)

test-consumers: all ## run docs/pgo.md with llvm-profgen, BOLT and AutoFDO on simulated recordings
	@scripts/need-packages.sh $(SIM_PACKAGES) $(CONSUMER_PACKAGES)
	@tests/consumers/run.sh
	@scripts/need-packages.sh postgresql python3-pyside2.qtsql libqt5sql5-psql
	@tests/perf/postgresql.sh

fuzz: tree ## run the decoder's fuzzers, each for FUZZ_SECONDS
	@tests/perf/fuzz.sh $(FUZZ_SECONDS) $(FUZZ_TARGETS)
