# SPDX-License-Identifier: GPL-2.0
#
# The profile-guided optimisers that read what perf writes.

CONSUMER_PACKAGES := clang-19 llvm-19 bolt-19 autofdo

.PHONY: test-consumers

test-consumers: all ## run docs/pgo.md with llvm-profgen, BOLT and AutoFDO on simulated recordings
	@scripts/need-packages.sh $(SIM_PACKAGES) $(CONSUMER_PACKAGES)
	@scripts/test-consumers.sh
