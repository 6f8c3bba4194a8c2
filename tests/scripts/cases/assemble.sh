# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Assembling the tree, and folding edits back into patches.

test_a_patch_that_does_not_apply_stops_the_build() {
	assembled_project
	cp "$FIRST" "$SECOND"
	refuses "$SECOND does not apply" make
	refuses "$SECOND does not apply" make
	is_assembled
}

test_unchanged_files_are_not_rewritten() {
	assembled_project
	find build/linux/tools -type f -exec touch -d 2001-01-01 {} +
	describe "$SECOND"
	echo newer >tools/perf/new.c
	make tree
	same new.c "$(find build/linux/tools -type f -newermt 2002-01-01 -printf '%f\n')"
}

test_what_is_removed_leaves_the_tree() {
	assembled_project
	mv tools/perf/{new,renamed}.c
	describe "$FIRST"
	make tree
	same "$(seq 30)" "$(<"$PATCHED")"
	same "a.c b.c renamed.c" "$(cd build/linux/tools/perf && echo *)"
}

test_refresh_fills_a_new_patch_or_an_earlier_one() {
	assembled_project
	describe "$SECOND"
	sed -i s/^15$/fifteen/ "$PATCHED" build/linux/tools/perf/b.c
	make refresh PATCH="$SECOND"
	sed -i s/^28$/twenty-eight/ "$PATCHED"
	make refresh PATCH="$FIRST"

	same $'+two\n+twenty-eight' "$(grep '^+[^+]' "$FIRST")"
	same $'+fifteen\n+fifteen' "$(grep '^+[^+]' "$SECOND")"
	grep -x 'Overlay: tools/perf/\*' "$FIRST"
	cp -r build/linux/tools ../edited
	make clean
	make tree
	diff -r ../edited build/linux/tools
}

test_refresh_refuses_to_break_a_later_patch() {
	assembled_project
	describe "$SECOND"
	sed -i s/^15$/fifteen/ "$PATCHED"
	make refresh PATCH="$SECOND"
	cp "$FIRST" ../before
	sed -i s/fifteen/FIFTEEN/ "$PATCHED"
	refuses "overlap" make refresh PATCH="$FIRST"
	cmp "$FIRST" ../before
	grep FIFTEEN "$PATCHED"
}

test_edits_survive_a_change_of_patches() {
	assembled_project
	echo edit >>"$PATCHED"
	sed -i s/^+two/+TWO/ "$FIRST"
	refuses "has edits" make tree
	grep edit "$PATCHED"
}

test_an_edit_to_the_copy_of_an_overlay_file_is_not_lost() {
	assembled_project
	echo edit >>build/linux/tools/perf/new.c
	refuses "is a copy of tools/perf/new.c" make tree
	mv build/linux/tools/perf/new.c tools/perf
	make tree
	grep edit build/linux/tools/perf/new.c
}

test_a_mistyped_base_costs_nothing() {
	assembled_project
	echo edit >>"$PATCHED"
	refuses "is not a tree" make tree LINUX=../lniux
	make tree
	grep edit "$PATCHED"
}

test_the_version_names_the_commit() {
	assembled_project
	scripts/tree/version.sh build/linux
	grep -F '"7.3.99.lastbranch"' build/linux/PERF-VERSION-FILE
	git init -q && git add . && git commit -qm all
	echo newer >tools/perf/new.c
	scripts/tree/version.sh build/linux
	grep -F "\"7.3.99.lastbranch.g$(git rev-parse --short=12 HEAD).dirty\"" \
		build/linux/PERF-VERSION-FILE
}
