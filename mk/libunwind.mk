# SPDX-License-Identifier: GPL-2.0
#
# libunwind is a build option, and changes how every arm64 recording is opened.

.PHONY: test-libunwind

test-libunwind: tree ## check that a build with LIBUNWIND=1 reads arm64 recordings
	@scripts/need-packages.sh libunwind-dev
	@$(call build_perf,$(TREE),$(BUILD)/libunwind-obj,$(QUICK_FLAGS) LIBUNWIND=1)
	@$(BUILD)/libunwind-obj/perf check feature libunwind
	@PATH=$(BUILD)/libunwind-obj:$$PATH tools/perf/tests/shell/coresight/tools_libunwind.sh
