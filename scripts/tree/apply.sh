#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# apply.sh TREE [lbr | coresight | all]
#
# Put one kernel series (by default the LBR fixes), or all patches and the overlay, into
# a user's kernel tree. The work is done aside, so TREE gets all of it or stays as it was.
# Patches that TREE has already are left as they are.

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=scripts/tree/series.sh
. "$TOP/scripts/tree/series.sh"

refuse() {
	die "$@" "Nothing in $tree was changed."
}

copy_patched_files() {
	local file

	patched_files "${patches[@]}" >"$SCRATCH/patched"
	while read -r file; do
		[ -f "$tree/$file" ] || refuse "The patches change $file, which is missing."
	done <"$SCRATCH/patched"
	copy_files "$tree" "$stage" <"$SCRATCH/patched"
	chmod -R u+w "$stage"
}

# Later patches change the context of earlier ones, so the only way to tell
# which ones a tree has is to take them out, last first.
take_out_applied_patches() {
	local undo=(patch -d "$stage" -p1 -F0 -f -s -R --no-backup-if-mismatch) i

	for ((i = ${#patches[@]} - 1; i >= 0; i--)); do
		if "${undo[@]}" --dry-run <"$TOP/patches/${patches[i]}" &>/dev/null; then
			"${undo[@]}" <"$TOP/patches/${patches[i]}"
		fi
	done
}

add_overlay() {
	local file

	overlay_files >"$SCRATCH/overlay"
	while read -r file; do
		[ ! -e "$tree/$file" ] || cmp -s "$TOP/$file" "$tree/$file" ||
			refuse "$file exists, and is not the same as this project's."
	done <"$SCRATCH/overlay"
	copy_files "$TOP" "$stage" <"$SCRATCH/overlay"
}

changed_files() {
	local file

	while read -r file; do
		cmp -s "$stage/$file" "$tree/$file" || echo "$file"
	done < <(find "$stage" -type f -printf '%P\n' | sort)
}

# check_writable FILE: it is replaced or made in its nearest existing folder.
check_writable() {
	local folder=$tree/${1%/*}

	until [ -e "$folder" ]; do
		folder=${folder%/*}
	done
	[[ -d $folder && -w $folder ]] || refuse "Cannot write to the folder $folder."
}

mode=${2:-lbr}
[[ $# -ge 1 && $# -le 2 && $mode =~ ^(lbr|coresight|all)$ ]] || die "Usage: $0 TREE [lbr | coresight | all]"
[ -n "$(kernel_version "$1")" ] || die "$1 is not a Linux source tree."
# rsync would take a relative path with a colon in it for a host.
tree=$(realpath -- "$1")
[ ! "$tree" -ef "$BUILD/base" ] ||
	refuse "This project builds from $tree, and needs it unmodified." \
	       "Use a copy, or run \"make distclean\" first."

"$TOP/scripts/need-packages.sh" patch rsync
if [ "$mode" = all ]; then
	mapfile -t patches < <(series)
else
	mapfile -t patches < <(series | grep "^$mode/")
fi
[ ${#patches[@]} -gt 0 ] || refuse "patches/$mode has no patches."

make_scratch
stage=$SCRATCH/stage
mkdir "$stage"
copy_patched_files
take_out_applied_patches
(apply_patches "$stage" "${patches[@]}") ||
	refuse "The patches are made for unmodified Linux $(<"$TOP/patches/base")."
[ "$mode" != all ] || add_overlay

changed_files >"$SCRATCH/changed"
if [ ! -s "$SCRATCH/changed" ]; then
	echo "$tree has all of this already."
	exit 0
fi
while read -r file; do
	check_writable "$file"
done <"$SCRATCH/changed"

rsync -I --keep-dirlinks --delay-updates --files-from="$SCRATCH/changed" "$stage/" "$tree/"
say APPLY "${#patches[@]} patches: $(wc -l <"$SCRATCH/changed") files changed in $tree"
