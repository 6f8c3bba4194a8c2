#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Test apply.sh, on small trees that hold just the files that patches change.

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/../../scripts/lib.sh"
# shellcheck source=scripts/tree/series.sh
. "$TOP/scripts/tree/series.sh"
# shellcheck source=tests/tally.sh
. "$TOP/tests/tally.sh"

mapfile -t patches < <(series)
mapfile -t fixes < <(series | grep ^lbr/)

make_scratch
tree="$SCRATCH/a user's: tree"
expected=$SCRATCH/expected

# Each test starts with two equal trees, and works out the result in $expected.
fresh_trees() {
	rm -rf "$tree" "$expected"
	mkdir -p "$tree/tools/perf"
	{ echo Makefile; patched_files "${patches[@]}"; } | copy_files "$BUILD/base" "$tree"
	chmod -R u+w "$tree"
	cp -a "$tree" "$expected"
}

# in_both COMMAND...
in_both() {
	(cd "$tree" && "$@")
	(cd "$expected" && "$@")
}

# git_apply PATCH...: in the current folder, and with another tool than apply.sh
git_apply() {
	(cd "$TOP/patches" && cat "$@") | GIT_CEILING_DIRECTORIES=$SCRATCH git apply
}

expect_fixes() {
	(cd "$expected" && git_apply "${fixes[@]}")
}

expect_everything() {
	(cd "$expected" && git_apply "${patches[@]}")
	overlay_files | copy_files "$TOP" "$expected"
}

same_trees() {
	git diff --no-index --exit-code --stat --summary "$expected" "$tree"
}

apply() {
	make -C "$TOP" "$1" TO="$tree"
}

# refused TARGET MESSAGE
refused() {
	local output

	if output=$(apply "$1" 2>&1); then
		die "$output" "It was not refused."
	fi
	grep -F "$2" <<<"$output" || die "$output" "The message lacks \"$2\"."
	same_trees
}

lbr_fixes_alone() {
	apply apply-lbr
	expect_fixes
	same_trees
}

everything() {
	apply apply
	expect_everything
	same_trees
}

everything_after_the_lbr_fixes() {
	apply apply-lbr
	everything
}

second_run_changes_nothing() {
	everything
	apply apply | grep already
	apply apply-lbr | grep already
	same_trees
}

tree_that_has_the_first_fix() {
	(cd "$tree" && git_apply "${fixes[0]}")
	lbr_fixes_alone
}

own_edits_are_kept() {
	in_both sed -i '1a /* a local change */' arch/x86/events/intel/core.c
	lbr_fixes_alone
}

conflict_with_a_late_patch() {
	in_both sed -i 's/amd_pmu_v2_enable_all(0);/amd_pmu_v2_enable_all(1);/' \
		arch/x86/events/amd/core.c
	refused apply-lbr "does not apply"
	refused apply "does not apply"
}

missing_file() {
	in_both rm arch/x86/events/amd/lbr.c
	refused apply-lbr "amd/lbr.c, which is missing"
}

file_in_the_way_of_the_overlay() {
	in_both mkdir arch/x86/events/tests
	in_both cp Makefile arch/x86/events/tests/model.c
	refused apply "model.c exists"
}

folder_that_cannot_be_made() {
	in_both touch arch/x86/events/tests
	refused apply "Cannot write"
}

not_a_kernel_tree() {
	in_both rm Makefile
	refused apply-lbr "not a Linux source tree"
}

the_base_of_this_build() {
	mkdir -p "$SCRATCH/build"
	ln -sfn "$tree" "$SCRATCH/build/base"
	MAKEFLAGS="BUILD=$SCRATCH/build" refused apply-lbr "needs it unmodified"
}

for test in lbr_fixes_alone everything everything_after_the_lbr_fixes \
	    second_run_changes_nothing tree_that_has_the_first_fix own_edits_are_kept \
	    conflict_with_a_late_patch missing_file file_in_the_way_of_the_overlay \
	    folder_that_cannot_be_made not_a_kernel_tree the_base_of_this_build; do
	fresh_trees
	check "${test//_/ }" "$test"
done

tally
