# SPDX-License-Identifier: GPL-2.0
#
# The tests, the demo and the benchmarks. All of them run on simulated recordings.

SIM_PACKAGES := qemu-user gcc-aarch64-linux-gnu g++-aarch64-linux-gnu libc6-dev-arm64-cross \
	binutils-aarch64-linux-gnu
TEST_PACKAGES := $(SIM_PACKAGES) libopencsd-bin bzip2 python3-pyside2.qtsql libqt5sql5-sqlite

export CS_SIM_CACHE ?= $(BUILD)/sim

.PHONY: demo test test-perf bench

demo: all ## show --itrace=L on a simulated recording
	@scripts/need-packages.sh $(SIM_PACKAGES)
	@scripts/demo.sh

test: ## run every test of perf and of the LBR fixes
	@MAKE="$(MAKE)" tests/all.sh test-perf test-lbr

# PERF names another build, RUNNER a command to run it with, TESTS parts of descriptions.
test-perf: $(if $(PERF),tree,all) base-perf ## run the project's "perf test" cases; takes PERF, RUNNER, TESTS
	@scripts/need-packages.sh $(TEST_PACKAGES)
	@RUNNER="$(RUNNER)" tests/perf/run.sh $(or $(PERF),$(BUILD)/perf) $(TESTS)

bench: all base-perf ## time perf beside unmodified perf; takes ROWS=all, or row names
	@scripts/need-packages.sh $(SIM_PACKAGES) time
	@scripts/bench.sh $(BENCH_FLAGS) $(ROWS)
