#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# export.sh [PERF BUILD FLAG...]
#
# The project's real series, exported and applied as a maintainer would.

# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

use_test_author
flags=("$@")

# Leaves the shell in a copy of the base, with the series in ../export. git
# tracks only what the series touches, which saves hashing all of Linux.
export_beside_base() {
	"$TOP/scripts/tree/export.sh" export
	cp -r --no-preserve=ownership "$BUILD/base/" linux
	chmod -R u+w linux
	cd linux
	rm -rf .git
	git init -q
	sed -n 's,^--- a/,,p' ../export/*/*.patch | git add --force --pathspec-from-file=-
	git commit -qm base
}

test_git_am_gives_the_assembled_tree() {
	export_beside_base
	git am --whitespace=error ../export/*/*.patch
	same "" "$(rsync --dry-run --itemize-changes -rlcE --delete --exclude='.git*' \
		--exclude=__pycache__ --exclude=/PERF-VERSION-FILE "$BUILD/linux/" .)"
}

test_perf_builds_after_each_patch() {
	local patch obj=$PWD/obj

	mkdir "$obj"
	export_beside_base
	for patch in ../export/perf/*.patch; do
		git am "$patch"
		make -s -C tools/perf -f Makefile.perf -j"$(nproc)" O="$obj" "${flags[@]}" \
			"$obj/perf" || die "perf does not build after ${patch##*/}."
	done
}

run_tests
