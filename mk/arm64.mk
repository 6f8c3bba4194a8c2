# SPDX-License-Identifier: GPL-2.0
#
# The cross build. On an arm64 machine, plain "make" does the same job.

SYSROOT := $(BUILD)/arm64-sysroot
ARM64_RUNNER := qemu-aarch64 -L $(SYSROOT)

ARM64_CC := aarch64-linux-gnu-gcc --sysroot=$(SYSROOT)

# The target's python3-config is a shell script, which gives paths from where it lies.
ARM64_FLAGS = ARCH=arm64 CROSS_COMPILE=aarch64-linux-gnu- PKG_CONFIG=pkg-config \
	CC="$(ARM64_CC)" CXX="aarch64-linux-gnu-g++ --sysroot=$(SYSROOT)" \
	EXTRA_BPF_FLAGS=-ffile-prefix-map=$(BUILD)=. \
	$(if $(MINIMAL),NO_LIBPYTHON=1,PYTHON=$(PYTHON_CONFIG:-config=) \
		PYTHON_CONFIG=$(SYSROOT)/usr/bin/aarch64-linux-gnu-python3-config)

.PHONY: arm64

arm64: TARGET_CC := $(ARM64_CC)
arm64: export PKG_CONFIG_SYSROOT_DIR := $(SYSROOT)
arm64: export PKG_CONFIG_LIBDIR := $(SYSROOT)/usr/lib/aarch64-linux-gnu/pkgconfig
arm64: tree ## cross-build build/arm64-perf with Debian's arm64 libraries
	@scripts/need-packages.sh gcc-aarch64-linux-gnu g++-aarch64-linux-gnu
	@scripts/debian/arm64-sysroot.sh $(SYSROOT) libstdc++6 $(LIBRARIES)
	@$(call build_perf,$(TREE),$(BUILD)/arm64-obj,$(ARM64_FLAGS))
	@ln -sfn arm64-obj/perf $(BUILD)/arm64-perf
