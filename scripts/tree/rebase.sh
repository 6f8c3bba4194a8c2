#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# rebase.sh TREE [LINUX]
#
# Move the patches to another Linux, which then becomes the base. They are made
# commits, git rebases those, and their diffs are written back. At a conflict
# nothing has changed yet: finish git's rebase, and run this without LINUX.

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=scripts/tree/series.sh
. "$TOP/scripts/tree/series.sh"
# shellcheck source=scripts/tree/history.sh
. "$TOP/scripts/tree/history.sh"

tree=$1
linux=${2:-}
work=$BUILD/rebase
repo=$work/linux
mapfile -t patches < <(series)

stop_at_conflict() {
	die "Resolve the conflicts in $repo, \"git add\" the files," \
	    "and run \"git rebase --continue\" there. When git is done, run \"make rebase\"." \
	    "To give up, delete $work."
}

# commit_base LINUX TAG: whole folders, so that git can follow a file that moved.
commit_base() {
	local folder

	git rm -rq --ignore-unmatch .
	while read -r folder; do
		[ ! -d "$1/$folder" ] || echo "$folder"
	done < <(patched_files "${patches[@]}" | xargs -r dirname | sort -u) |
		rsync -rlp --chmod=u+w --files-from=- "$1/" .
	commit_all --allow-empty -m "Linux $(kernel_version "$1")"
	git tag "$2"
}

start() {
	local file patch

	[ ! -e "$work/started" ] ||
		die "A rebase is under way. Finish it with \"make rebase\", or delete $work."
	rm -rf "$work"
	BUILD=$work ANY_VERSION=1 "$TOP/scripts/tree/get-base.sh" "$linux"
	while read -r file; do
		[ ! -e "$work/base/$file" ] || cmp -s "$TOP/$file" "$work/base/$file" ||
			die "The new Linux has a $file of its own. Rename or delete the overlay's."
	done < <(overlay_files)

	enter_new_repository "$repo" rebase rebase@localhost
	commit_base "$work/base" new
	commit_base "$BUILD/base" old
	for patch in "${patches[@]}"; do
		apply_patches . "$patch"
		git diff --quiet || git commit -qam "$patch"
	done
	series_sum "${patches[@]}" >"$work/started"
	git rebase -q --onto new old || stop_at_conflict
}

# Writes the patches below $SCRATCH. A commit's subject is the name of its patch.
write_patches() {
	local commit patch

	for patch in "${patches[@]}"; do
		mkdir -p "$SCRATCH/${patch%/*}"
		description "$patch" >"$SCRATCH/$patch"
	done
	while read -r commit patch; do
		[ -f "$SCRATCH/$patch" ] ||
			die "The commit \"$patch\" is not named after a patch. Fold it into one that is."
		git diff "$commit^!" | without_index_lines >>"$SCRATCH/$patch"
	done < <(git log --reverse --format='%H %s' new..)
}

finish() {
	local patch version

	[ -e "$work/started" ] || die "Name the new Linux: make rebase LINUX=..."
	cd "$repo"
	[[ ! -d .git/rebase-merge && -z $(git status --porcelain -uno) ]] || stop_at_conflict
	[ "$(series_sum "${patches[@]}")" = "$(<"$work/started")" ] ||
		die "The patches changed during the rebase. Delete $work, and start again."
	git merge-base --is-ancestor old HEAD && die "git's rebase was aborted. Delete $work."

	make_scratch
	write_patches
	for patch in "${patches[@]}"; do
		if ! cmp -s "$SCRATCH/$patch" "$TOP/patches/$patch" &&
		   ! grep -qE '^(diff --git|Overlay:) ' "$SCRATCH/$patch"; then
			say DROP "patches/$patch, of which nothing is left"
			rm "$TOP/patches/$patch"
		else
			cp "$SCRATCH/$patch" "$TOP/patches/$patch"
		fi
	done

	version=$(kernel_version "$work/base")
	echo "$version" >"$TOP/patches/base"
	cd "$TOP"
	rm -rf "$BUILD/base"
	mv "$work"/base{,.origin} "$BUILD"
	touch "$BUILD/base.origin"
	rm -rf "$work"
	say REBASE "patches/ is now for Linux $version"
}

# A new base means a new copy of the tree.
[[ ! -e $tree.state/copied || -z $(edited_files "$tree") ]] ||
	die "$tree has edits that are in no patch." \
	    "Keep them with \"make refresh PATCH=...\", or drop them with \"make clean\"."

ignore_git_settings
[ -z "$linux" ] || start
finish
