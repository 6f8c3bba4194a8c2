# SPDX-License-Identifier: GPL-2.0
#
# Random simulated recordings, none of which may get a wrong stack.

.PHONY: sweep

# SWEEP_FLAGS=--help lists the other settings.
sweep: $(if $(PERF),,all) ## check L and G on COUNT=200 random recordings, from SEED=1
	@scripts/need-packages.sh $(SIM_PACKAGES)
	@tests/sweep/run.sh --perf $(or $(PERF),$(BUILD)/perf) --jobs $(JOBS) \
		--count $(or $(COUNT),200) --seed $(or $(SEED),1) $(SWEEP_FLAGS)
