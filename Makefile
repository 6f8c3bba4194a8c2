# SPDX-License-Identifier: GPL-2.0
#
# Linux + patches/ + the overlay (tools/, arch/) = build/linux, which builds
# build/perf. "make help" lists the targets; each file in mk/ adds one group.

MAKEFLAGS += --no-print-directory
SHELL := /bin/bash
.NOTPARALLEL:

export BUILD := $(CURDIR)/build
TREE := $(BUILD)/linux
JOBS ?= $(shell nproc)

BUILD_PACKAGES := build-essential flex bison pkg-config python3 rsync patch git xz-utils \
	libopencsd-dev libtraceevent-dev libelf-dev libdw-dev libzstd-dev libslang2-dev \
	python3-dev zlib1g-dev liblzma-dev \
	$(if $(LIBUNWIND),libunwind-dev)

# Optional libraries are named above or turned off, so that the result does not depend on
# what else is installed. Linking LLVM, for one, adds more to start-up than decoding takes.
# PERF_FLAGS overrides these. Python is the system's, whichever is first in PATH.
PERF_DEFAULTS := CORESIGHT=1 PYTHON_CONFIG="$$(command -pv python3-config)" \
	NO_LIBLLVM=1 NO_RUST=1 NO_SHELLCHECK=1 BUILD_BPF_SKEL=0 NO_LIBDEBUGINFOD=1 NO_LIBNUMA=1 \
	NO_BABELTRACE2=1 NO_CAPSTONE=1 NO_LIBPFM4=1 NO_SDT=1 NO_JVMTI=1 \
	NO_PERF_READ_VDSO32=1 NO_PERF_READ_VDSOX32=1

# $(call build_perf,SOURCE TREE,OUTPUT FOLDER,MORE FLAGS[,GOAL])
build_perf = mkdir -p $(2) && $(MAKE) -C $(1)/tools/perf -f Makefile.perf -j$(JOBS) O=$(2) \
	$(PERF_DEFAULTS) $(PERF_FLAGS) $(3) $(or $(4),$(2)/perf)

.PHONY: all base-perf base tree clean distclean help

all: tree ## build build/perf
	@$(call build_perf,$(TREE),$(BUILD)/obj)
	@ln -sfn obj/perf $(BUILD)/perf

base-perf: base ## build unmodified perf as build/base-perf, to compare with
	@$(call build_perf,$(BUILD)/base,$(BUILD)/base-obj)
	@ln -sfn base-obj/perf $(BUILD)/base-perf

base:
	@scripts/need-packages.sh $(BUILD_PACKAGES)
	@scripts/tree/get-base.sh "$(LINUX)"

tree: base
	@scripts/tree/assemble.sh $(TREE)
	@scripts/tree/version.sh $(TREE)

clean: ## remove everything built, but keep the unpacked base
	@rm -rf $(filter-out $(BUILD)/base $(BUILD)/base.origin,$(wildcard $(BUILD)/*))

distclean: ## remove build/; the download stays cached
	@rm -rf $(BUILD)

help: ## show this list
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "  %-18s%s\n", $$1, $$2 }' $(MAKEFILE_LIST)

include $(sort $(wildcard mk/*.mk))
