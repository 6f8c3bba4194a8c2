#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Run cases/, which test the scripts that get, assemble, refresh, export and rebase
# the tree. They use a copy of the Makefile on a "Linux" of three files.

# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

# The calling make's LINUX= must not reach the one under test.
unset MAKEFLAGS LINUX LINUX_SHA256
# Only a case that starts a server can download the kernel's tarball.
export KERNEL_MIRROR=none
use_test_author

FIRST=patches/perf/0001-first.patch
# shellcheck disable=SC2034 # used by the cases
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

# add_patch PATCH SED-SCRIPT
add_patch() {
	mkdir -p "${1%/*}"
	describe "$1"
	sed -i "$2" "$PATCHED"
	make refresh PATCH="$1"
}

for cases in "$TOP"/tests/scripts/cases/*.sh; do
	# shellcheck source=/dev/null
	. "$cases"
done
run_tests
