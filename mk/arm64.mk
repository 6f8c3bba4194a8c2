# SPDX-License-Identifier: GPL-2.0
#
# The cross build. On an arm64 machine, plain "make" does the same job.

SYSROOT := $(BUILD)/arm64-sysroot
ARM64_RUNNER := qemu-aarch64 -L $(SYSROOT)

# Python's build settings come from running it, which a cross build cannot do.
ARM64_FLAGS := ARCH=arm64 CROSS_COMPILE=aarch64-linux-gnu- NO_LIBPYTHON=1 \
	CC="aarch64-linux-gnu-gcc --sysroot=$(SYSROOT)" \
	CXX="aarch64-linux-gnu-g++ --sysroot=$(SYSROOT)" \
	PKG_CONFIG=pkg-config

.PHONY: arm64

arm64: export PKG_CONFIG_SYSROOT_DIR := $(SYSROOT)
arm64: export PKG_CONFIG_LIBDIR := $(SYSROOT)/usr/lib/aarch64-linux-gnu/pkgconfig
arm64: tree ## cross-build build/arm64-perf with Debian's arm64 libraries
	@scripts/need-packages.sh gcc-aarch64-linux-gnu g++-aarch64-linux-gnu
	@scripts/debian/arm64-sysroot.sh $(SYSROOT) libstdc++6 $(filter lib%-dev zlib%-dev,$(BUILD_PACKAGES))
	@$(call build_perf,$(TREE),$(BUILD)/arm64-obj,$(ARM64_FLAGS))
	@ln -sfn arm64-obj/perf $(BUILD)/arm64-perf
