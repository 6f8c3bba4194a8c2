# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Moving the patches to another Linux.

# two_patches_and_a_newer_linux SED-SCRIPT: the script makes the newer a.c.
two_patches_and_a_newer_linux() {
	assembled_project
	add_patch "$SECOND" s/^15$/fifteen/
	make_linux ../newer 4
	sed -i "$1" ../newer/tools/perf/a.c
	cp -r patches ../before
}

test_rebase_moves_patches_whose_context_changed() {
	two_patches_and_a_newer_linux 's/^4$/IV/; s/^17$/XVII/'
	make rebase LINUX=../newer
	same 7.4.99 "$(<patches/base)"
	same "$(head -6 "../before/${FIRST#*/}")" "$(head -6 "$FIRST")"
	make tree
	same "$(sed 's/^2$/two/; s/^15$/fifteen/' ../newer/tools/perf/a.c)" "$(<"$PATCHED")"
	refuses "is not Linux 7.4.x, but 7.3" make tree LINUX=../linux
}

test_rebase_follows_a_file_that_moved() {
	assembled_project
	make_linux ../newer 4
	mv ../newer/tools/perf/{a,moved}.c
	make rebase LINUX=../newer
	make tree
	grep -x two build/linux/tools/perf/moved.c
}

test_rebase_drops_what_linux_now_has_but_keeps_claims() {
	two_patches_and_a_newer_linux 's/^2$/two/; s/^15$/fifteen/'
	prints "$SECOND, of which nothing is left" make rebase LINUX=../newer
	[ ! -e "$SECOND" ]
	same 'Overlay: tools/perf/*' "$(tail -1 "$FIRST")"
	make export
}

test_rebase_waits_for_a_conflict_to_be_resolved() {
	two_patches_and_a_newer_linux 's/^15$/XV/'
	refuses "Resolve the conflicts" make rebase LINUX=../newer
	refuses "Resolve the conflicts" make rebase
	refuses "under way" make rebase LINUX=../newer
	diff -r ../before patches
	make tree

	sed -i '/^[<=>]\{7\}/d' build/rebase/linux/tools/perf/a.c
	git -C build/rebase/linux add -u
	GIT_EDITOR=true git -C build/rebase/linux rebase --continue
	make rebase
	make tree
	same "$(seq 30 | sed 's/^2$/two/; s/^15$/XV\nfifteen/')" "$(<"$PATCHED")"
}

test_rebase_loses_no_work() {
	two_patches_and_a_newer_linux 's/^15$/XV/'
	refuses "Name the new Linux" make rebase
	refuses "is not a tree" make rebase LINUX=../missing
	echo theirs >../newer/tools/perf/new.c
	refuses "has a tools/perf/new.c of its own" make rebase LINUX=../newer
	rm ../newer/tools/perf/new.c
	echo edit >>"$PATCHED"
	refuses "has edits" make rebase LINUX=../newer
	sed -i /edit/d "$PATCHED"

	refuses "Resolve the conflicts" make rebase LINUX=../newer
	git -C build/rebase/linux rebase --abort
	refuses "was aborted" make rebase
	diff -r ../before patches
	describe patches/perf/0003-third.patch
	refuses "changed during the rebase" make rebase
}

test_rebase_by_someone_else_is_noticed() {
	assembled_project
	echo 7.4.99 >patches/base
	refuses "../linux is not Linux 7.4.x, but 7.3" make tree
}
