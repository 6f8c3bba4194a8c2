# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Exporting the series.

test_export_gives_a_file_to_its_narrowest_claim() {
	assembled_project
	echo other >tools/perf/other.c
	describe "$SECOND" tools/perf/other.c
	describe patches/perf/0003-third.patch 'tools/*'
	echo rest >tools/rest.c
	make export EXPORT_FLAGS=--signoff
	cd build/export/perf || exit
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
