#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# assemble.sh TREE [SKIP]
#
# Make TREE the base plus the patches plus the overlay, leaving out the patches
# whose names match the pattern SKIP. Only files whose contents change are
# written, so the next build is incremental. TREE.state records what was done.

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=scripts/tree/series.sh
. "$TOP/scripts/tree/series.sh"

tree=$1
state=$tree.state
mapfile -t patches < <(series | grep -vE "${2:-^$}")

copy_base() {
	say COPY "${tree#"$TOP"/}"
	rm -rf "$tree" "$state"
	mkdir -p "$tree" "$state/patched"
	tar -C "$BUILD/base/" --exclude-vcs -c . | tar -C "$tree" -xm --no-same-owner
	chmod -R u+w "$tree"
	touch "$state/overlay" "$state/series" "$state/copied"
}

# Patches are applied aside, so one that fails leaves the tree as it was.
update_patched_files() {
	local new=$SCRATCH/patched file

	mkdir "$new"
	{
		patched_files "${patches[@]}"
		find "$state/patched" -type f -printf '%P\n'
	} | sort -u | copy_files "$BUILD/base" "$new"
	chmod -R u+w "$new"
	apply_patches "$new" "${patches[@]}"

	edited_files "$tree" >"$SCRATCH/edited"
	while read -r file; do
		[ ! -f "$new/$file" ] || cmp -s "$new/$file" "$tree/$file" ||
			die "The patches changed, but $tree/$file has edits that are in none of them." \
			    "Keep the edits with \"make refresh PATCH=...\", or drop them with \"make clean\"."
	done <"$SCRATCH/edited"

	say PATCH "${#patches[@]} patches"
	rsync -rc "$new/" "$tree/"
	rsync -rc "$new/" "$state/patched/"
}

update_overlay() {
	local file

	overlay_files >"$SCRATCH/overlay"
	comm -23 "$state/overlay" "$SCRATCH/overlay" | (cd "$tree" && xargs -r -d '\n' rm -f)
	# Compilers and debuggers name the tree's copy, so it can get edited by mistake.
	while read -r file; do
		[ ! "$tree/$file" -nt "$state/overlay" ] || cmp -s "$TOP/$file" "$tree/$file" ||
			die "$tree/$file was edited, but it is a copy of $file." \
			    "Move the edits there, and delete the copy."
	done <"$SCRATCH/overlay"
	copy_files "$TOP" "$tree" <"$SCRATCH/overlay"
	cp "$SCRATCH/overlay" "$state/overlay"
}

make_scratch
[ "$state/copied" -nt "$BUILD/base.origin" ] || copy_base

sum=$(series_sum "${patches[@]}")
if [ "$sum" != "$(<"$state/series")" ]; then
	update_patched_files
	echo "$sum" >"$state/series"
fi
update_overlay
