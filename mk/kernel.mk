# SPDX-License-Identifier: GPL-2.0
#
# A real arm64 kernel on an emulated machine with CoreSight. See docs/machine.md.

MACHINE_PERFS := $(if $(PERF),tree,all) $(if $(GUEST_PERF),,arm64)

.PHONY: run-kernel test-kernel rescore-kernel

# The guest's shell gets CMD as it was typed, with no "$" expanded by make.
unexport CMD
run-kernel: export GUEST_COMMANDS := $(value CMD)
run-kernel: $(MACHINE_PERFS) ## run CMD='perf record ...' on an emulated Arm machine, and keep the files
	@JOBS=$(JOBS) tests/machine/run.sh "$$GUEST_COMMANDS"

test-kernel: $(MACHINE_PERFS) ## record on the emulated machine and check the stacks; takes RECIPES, BOARD
	@scripts/need-packages.sh $(SIM_PACKAGES) $(CONSUMER_PACKAGES)
	@JOBS=$(JOBS) tests/machine/test.sh $(RECIPES)

rescore-kernel: $(if $(PERF),,all) ## check the recordings that test-kernel kept, with no boot; takes PERF
	@JOBS=$(JOBS) tests/machine/test.sh --rescore $(RECIPES)
