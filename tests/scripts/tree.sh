#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The scripts that get, assemble, refresh and export the tree, run through a
# copy of the Makefile on a "Linux" of three files.

# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

# The calling make's LINUX= must not reach the one under test.
unset MAKEFLAGS LINUX LINUX_SHA256
use_test_author

FIRST=patches/perf/0001-first.patch
SECOND=patches/perf/0002-second.patch
PATCHED=build/linux/tools/perf/a.c

# make_linux FOLDER PATCHLEVEL
make_linux() {
	mkdir -p "$1/tools/perf"
	printf 'VERSION = 7\nPATCHLEVEL = %s\nSUBLEVEL = 99\n' "$2" >"$1/Makefile"
	seq 30 >"$1/tools/perf/a.c"
	seq 30 >"$1/tools/perf/b.c"
}

# describe PATCH [CLAIM]
describe() {
	printf 'Subject: [PATCH] %s\n\nThe reason.\n\n---\n%s' "${1##*/}" "${2:+Overlay: $2$'\n'}" >"$1"
}

# Leaves the shell in a project whose one patch turns line 2 of a.c into "two".
make_project() {
	export XDG_CACHE_HOME=$PWD/cache
	make_linux linux 3
	tar -czf linux.tar.gz linux
	mkdir -p project/{patches/perf,tools/perf}
	cp -r "$TOP"/{Makefile,mk,scripts,.gitignore} project
	cd project
	echo 7.3.99 >patches/base
	echo new >tools/perf/new.c
	describe "$FIRST" 'tools/perf/*'
	cat >>"$FIRST" <<-END
		diff --git a/tools/perf/a.c b/tools/perf/a.c
		--- a/tools/perf/a.c
		+++ b/tools/perf/a.c
		@@ -1,5 +1,5 @@
		 1
		-2
		+two
		 3
		 4
		 5
	END
}

assembled_project() {
	make_project
	make tree LINUX=../linux
}

is_assembled() {
	same "$(seq 30 | sed 2s/2/two/)" "$(<$PATCHED)"
	same new "$(<build/linux/tools/perf/new.c)"
}

test_a_tree_is_used_and_left_alone() {
	assembled_project
	is_assembled
	make distclean
	tar -C .. -df ../linux.tar.gz
	same 3 "$(find ../linux -type f | wc -l)"
}

test_a_tarball_is_used_and_remembered() {
	make_project
	make tree LINUX=../linux.tar.gz
	rm ../linux.tar.gz
	make clean
	make tree
	is_assembled
}

test_bad_bases_are_refused() {
	make_project
	make_linux ../old 2
	refuses "is not Linux 7.3.x, but 7.2" make tree LINUX=../old
	refuses "is not Linux 7.3.x" make tree LINUX=../old/tools
	refuses "is not a tree, a tarball or a URL" make tree LINUX=../missing
	refuses "Nothing would verify" make tree LINUX="file://$PWD/../linux.tar.gz"
	refuses "does not have the checksum" make tree LINUX=../linux.tar.gz \
		LINUX_SHA256="$(sha256sum </dev/null | cut -d' ' -f1)"
	[ ! -e build/linux ]
	make tree LINUX=../linux
	is_assembled
}

test_a_download_is_cached_until_it_is_damaged() {
	local from

	make_project
	from=(LINUX="file://$PWD/../linux.tar.gz"
	      LINUX_SHA256="$(sha256sum <../linux.tar.gz | cut -d' ' -f1)")
	make tree "${from[@]}"

	make distclean
	mv ../linux.tar.gz ../away
	make tree "${from[@]}"
	is_assembled

	make distclean
	truncate -s 100 ../cache/*/*.tar.gz
	refuses "Cannot download" make tree "${from[@]}"
	mv ../away ../linux.tar.gz
	make tree "${from[@]}"
	is_assembled
}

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
	same "$(seq 30)" "$(<$PATCHED)"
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

test_export_gives_a_file_to_its_narrowest_claim() {
	assembled_project
	echo other >tools/perf/other.c
	describe "$SECOND" tools/perf/other.c
	describe patches/perf/0003-third.patch 'tools/*'
	echo rest >tools/rest.c
	make export EXPORT_FLAGS=--signoff
	cd build/export/perf
	same $'+++ b/tools/perf/a.c\n+++ b/tools/perf/new.c' "$(grep '^+++' 0001-*)"
	same '+++ b/tools/perf/other.c' "$(grep '^+++' 0002-*)"
	same '+++ b/tools/rest.c' "$(grep '^+++' 0003-*)"
	grep -Fx 'Subject: [PATCH 2/3] 0002-second.patch' 0002-*
	grep -Fx 'The reason.' 0002-*
	same 2 "$(grep -cE '^(From|Signed-off-by): Test Author <test@example.invalid>$' 0002-*)"
	same "" "$(grep Overlay: ./*)"
}

test_export_refuses_unclaimed_files_and_idle_claims() {
	assembled_project
	GIT_CONFIG_COUNT=0 GIT_CONFIG_NOSYSTEM=1 refuses "need an author" make export
	describe "$SECOND" tools/perf/gone.c
	refuses "claims tools/perf/gone.c, which matches no file" make export
	rm "$SECOND"
	echo stray >tools/stray.c
	refuses 'No patch has an "Overlay:" line for tools/stray.c' make export
}

# add_patch PATCH SED-SCRIPT
add_patch() {
	mkdir -p "${1%/*}"
	describe "$1"
	sed -i "$2" "$PATCHED"
	make refresh PATCH="$1"
}

test_a_series_exports_without_the_context_of_others() {
	assembled_project
	add_patch patches/other/0002-near.patch s/^4$/four/
	make export
	cp -r ../linux ../own
	patch -d ../own -p1 -F0 <build/export/other/0001-*
	same "$(seq 30 | sed 4s/4/four/)" "$(<../own/tools/perf/a.c)"
	grep -x ' *This series applies to Linux 7.3.99' build/export/other/0001-*
}

test_a_series_starts_from_those_it_needs() {
	local patch=patches/other/0002-amend.patch

	assembled_project
	add_patch $patch s/two/TWO/
	refuses "$patch does not apply to its series alone" make export
	sed -i '/^---$/a Needs: perf' $patch
	prints "other: 1 patches, on top of: perf" make export
	grep 'on top of: perf$' build/export/other/0001-*
	cat build/export/{perf,other}/* | patch -d ../linux -p1 -F0
	cmp ../linux/tools/perf/a.c "$PATCHED"
	sed -i '/^---$/a Needs: other' "$FIRST"
	refuses "needs other, which is not an earlier series" make export
}

run_tests
