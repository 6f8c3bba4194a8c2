#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# refresh.sh TREE PATCH
#
# Fold the edits made to upstream files in TREE into PATCH, which may be
# anywhere in the series. A new patch starts as a file with only a description.

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=scripts/tree/series.sh
. "$TOP/scripts/tree/series.sh"
# shellcheck source=scripts/tree/history.sh
. "$TOP/scripts/tree/history.sh"

tree=$1
target=${2#*patches/}

mapfile -t patches < <(series)
for ((at = 0; at < ${#patches[@]}; at++)); do
	[ "${patches[at]}" != "$target" ] || break
done
[ "$at" -lt ${#patches[@]} ] || die "patches/$target is not in the series."

make_scratch
cd "$SCRATCH"
mkdir a edits
edited_files "$tree" >edited
{ patched_files "${patches[@]}"; cat edited; } | sort -u | copy_files "$BUILD/base" a
chmod -R u+w a
apply_patches a "${patches[@]:0:at}"
cp -a a b
apply_patches b "$target"

while read -r file; do
	from=$tree.state/patched/$file
	[ -f "$from" ] || from=$BUILD/base/$file
	diff3 -m "b/$file" "$from" "$tree/$file" >merged ||
		die "The edits to $file overlap those of a patch after $target."
	cat merged >"b/$file"
done <edited

{
	description "$target"
	{ git diff --no-index --no-prefix --no-ext-diff --no-color a b || [ $? -eq 1 ]; } |
		without_index_lines
} >refreshed

apply_patches b "${patches[@]:at + 1}"
cp refreshed "$TOP/patches/$target"
say REFRESH "patches/$target"
"$TOP/scripts/tree/assemble.sh" "$tree"
