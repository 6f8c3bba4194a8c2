# SPDX-License-Identifier: GPL-2.0

FUZZ_SECONDS ?= 900
FUZZ_TARGETS ?= frames packets flow

.PHONY: fuzz

fuzz: tree ## run the decoder's fuzzers, each for FUZZ_SECONDS
	@scripts/fuzz.sh $(FUZZ_SECONDS) $(FUZZ_TARGETS)
