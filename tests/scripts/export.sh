#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# [SERIES="NAME..."] export.sh [PERF BUILD FLAG...]
#
# The project's real series, exported and applied as a maintainer would: each on
# a branch that starts from the base, or from the series that its first mail names.

# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=scripts/tree/series.sh
. "$TOP/scripts/tree/series.sh"

use_test_author
make_scratch
flags=("$@")
linux=$SCRATCH/linux
obj=$SCRATCH/obj
# With ccache, a later run can use the objects of this one.
export CCACHE_BASEDIR=$SCRATCH
mapfile -t patches < <(series)
mapfile -t groups < <(series_names)

# If perf's build saw a repository, it would make a new version at each commit.
git() {
	command git --git-dir="$SCRATCH/git" --work-tree="$linux" "$@"
}

# Only what perf builds from and what the patches change. git tracks just the latter.
copy_base() {
	mkdir "$linux"
	cd "$BUILD/base"
	# shellcheck disable=SC2046 # the manifest has patterns
	printf '%s\n' Makefile $(<tools/perf/MANIFEST) | cat - <(patched_files "${patches[@]}") |
		rsync -rlp --chmod=u+w --ignore-missing-args --files-from=- . "$linux"
	cd "$linux"
	"$TOP/scripts/tree/version.sh" .
	git init -q
	patched_files "${patches[@]}" | git add --force --pathspec-from-file=-
	git commit -qm base
	git tag base
}

# merge SERIES...: on top of the base
merge() {
	local group

	git checkout -q base
	for group; do
		git merge -q --no-edit "$group"
	done
}

each_series_applies_where_it_says() {
	local group needs

	"$TOP/scripts/tree/export.sh" "$SCRATCH/export"
	copy_base
	for group in "${groups[@]}"; do
		needs=$(sed -n 's/^ *This series applies to .*, on top of: //p' \
			"$SCRATCH/export/$group"/0001-*)
		# shellcheck disable=SC2086 # a list
		merge $needs
		git tag "$group.start"
		git checkout -q -b "$group"
		git am --whitespace=error "$SCRATCH/export/$group"/*.patch
	done
}

together_they_give_the_assembled_tree() {
	local file

	cd "$linux"
	merge "${groups[@]}"
	same "$({ patched_files "${patches[@]}"; overlay_files; } | sort)" "$(git ls-files | sort)"
	git ls-files | while read -r file; do
		command git diff --no-index --exit-code "$file" "$BUILD/linux/$file"
	done
}

make_perf() {
	make -s -C tools/perf -f Makefile.perf -j"$(nproc)" O="$obj" "${flags[@]}" "$@"
}

# New files join the build only through a change to an old one.
changes_the_build() {
	! git diff --quiet --diff-filter=a "$1^!" -- tools \
		':!tools/perf/Documentation' ':!tools/perf/tests/shell'
}

# builds_after_each_patch SERIES
builds_after_each_patch() {
	local commit

	cd "$linux"
	for commit in $(git rev-list --reverse "$1.start..$1"); do
		changes_the_build "$commit" || continue
		git checkout -q "$commit"
		if [ ! -d "$obj" ]; then
			mkdir "$obj"
			make_perf feature-dump FEATURE_DUMP_COPY="$SCRATCH/features"
		fi
		make_perf FEATURES_DUMP="$SCRATCH/features" "$obj/perf" ||
			die "perf does not build after: $(git log -1 --format=%s)"
	done
}

try each_series_applies_where_it_says
try together_they_give_the_assembled_tree
for group in "${groups[@]}"; do
	[[ -z ${SERIES:-} || " $SERIES " == *" $group "* ]] || continue
	grep -q '^+++ b/tools/' "$TOP/patches/$group"/*.patch || continue
	check "perf builds after each patch of $group" builds_after_each_patch "$group"
done
tally
