# SPDX-License-Identifier: GPL-2.0
#
# The patches: changing them, mailing them, and putting them into a user's own tree.

.PHONY: refresh rebase export apply apply-lbr apply-coresight test-scripts test-apply \
	test-export

refresh: ## fold edits made in build/linux into PATCH=patches/...
	@scripts/tree/refresh.sh $(TREE) "$(or $(PATCH),$(error Name the patch: make refresh PATCH=patches/...))"

# The old base is needed, so LINUX must not reach the rule that gets it.
rebase: ## move the patches to LINUX=..., or go on after resolving a conflict
	@$(MAKE) base LINUX= LINUX_SHA256=
	@scripts/tree/rebase.sh $(TREE) "$(LINUX)"

export: base ## write each series to build/export, ready for git send-email
	@rm -rf $(BUILD)/export
	@scripts/tree/export.sh $(BUILD)/export $(EXPORT_FLAGS)

# make exports TO, so the shell need not parse the path.
apply_to = scripts/tree/apply.sh "$${TO:?name the kernel tree, as in make $@ TO=../linux}"

apply: ## apply all patches and the overlay to the kernel tree TO=...
	@$(apply_to) all

apply-lbr: ## apply the LBR fixes alone to the kernel tree TO=...
	@$(apply_to) lbr

apply-coresight: ## apply the CoreSight driver's patches alone to the kernel tree TO=...
	@$(apply_to) coresight

test-scripts: packages ## test the scripts that get, patch, export, rebase and lint the tree
	@scripts/need-packages.sh $(SIM_PACKAGES) curl ca-certificates openssl
	@tests/scripts/run.sh

test-apply: base ## test the apply targets
	@tests/scripts/apply.sh

test-export: tree ## check that each exported series applies, and that each step builds
	@tests/scripts/export.sh $(PERF_DEFAULTS) $(QUICK_FLAGS)
