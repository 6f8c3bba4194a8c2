# SPDX-License-Identifier: GPL-2.0

.PHONY: export test-export

export: base ## write the series to build/export, ready for git send-email
	@scripts/export.sh $(BUILD)/export $(EXPORT_FLAGS)

test-export: tree ## check that the exported series applies, and that each step builds
	@scripts/test-export.sh $(PERF_DEFAULTS) $(QUICK_FLAGS)
