#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# export.sh [FOLDER [FORMAT-PATCH OPTION...]]
#
# Write each folder of patches/ as a series fit to mail, below FOLDER. A patch
# takes in the overlay files that it claims with lines like "Overlay: tools/x/*"
# below its "---". The longest claim on a file wins, and of equals the last.
# A series starts from the base, or from those that its patches name in lines
# like "Needs: fixes". Without FOLDER, only these lines are checked.

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=scripts/tree/series.sh
. "$TOP/scripts/tree/series.sh"
# shellcheck source=scripts/tree/history.sh
. "$TOP/scripts/tree/history.sh"

mapfile -t patches < <(series)
mapfile -t overlay < <(overlay_files)
mapfile -t groups < <(series_names)
declare -A owner needs commit

find_owners() {
	local patch pattern file used faults=()
	local -A longest

	for patch in "${patches[@]}"; do
		while read -r pattern; do
			used=
			for file in "${overlay[@]}"; do
				# shellcheck disable=SC2053 # a claim is a pattern
				[[ $file == $pattern ]] || continue
				used=1
				((${#pattern} >= ${longest[$file]:-0})) || continue
				longest[$file]=${#pattern}
				owner[$file]=$patch
			done
			[ -n "$used" ] || faults+=("patches/$patch claims $pattern, which matches no file.")
		done < <(field Overlay "$patch")
	done
	for file in "${overlay[@]}"; do
		[ -v "owner[$file]" ] || faults+=("No patch has an \"Overlay:\" line for $file.")
	done
	[ ${#faults[@]} -eq 0 ] || die "${faults[@]}"
}

# A series can need only earlier ones.
find_needs() {
	local group patch need

	for group in "${groups[@]}"; do
		needs[$group]=
		for patch in "${patches[@]}"; do
			[[ $patch == "$group"/* ]] || continue
			for need in $(field Needs "$patch"); do
				[[ -v "needs[$need]" && $need != "$group" ]] ||
					die "patches/$patch needs $need, which is not an earlier series."
				[[ "${needs[$group]} " == *" $need "* ]] || needs[$group]+=" $need"
			done
		done
	done
}

commit_patch() {
	local file subject

	apply_patches . "$1"
	for file in "${!owner[@]}"; do
		[ "${owner[$file]}" != "$1" ] || echo "$file"
	done | copy_files "$TOP" .

	subject=$(git mailinfo ../body /dev/null <"$TOP/patches/$1" | sed -n 's/^Subject: //p')
	[ -n "$subject" ] || die "patches/$1 has no Subject line."
	printf '%s\n\n' "$subject" | cat - ../body | commit_all --cleanup=whitespace -F - >/dev/null ||
		die "patches/$1 changes nothing and claims nothing."
	commit[$1]=$(git rev-parse HEAD)
}

# make_branch SERIES: leaves the tag SERIES.start where its own commits begin.
make_branch() {
	local patch need

	git checkout -q -b "$1" base
	for need in ${needs[$1]}; do
		git merge -q --no-edit "$need" &>/dev/null ||
			die "$(git diff)" "patches/$1 needs series that conflict with each other:${needs[$1]}." \
			    "Let the later one need the earlier."
	done
	git tag "$1.start"
	for patch in "${patches[@]}"; do
		[[ $patch == "$1"/* ]] || continue
		git cherry-pick "${commit[$patch]}" &>/dev/null ||
			die "$(git diff)" "patches/$patch does not apply to its series alone." \
			    "Move it to the series whose lines it touches, or add a \"Needs:\" line for that."
	done
}

find_owners
find_needs
[ $# -gt 0 ] || exit 0
out=$(realpath -m "$1")
shift

name=$(git -C "$TOP" config user.name || true)
email=$(git -C "$TOP" config user.email || true)
[[ -n $name && -n $email ]] ||
	die "The patches need an author. Set user.name and user.email with \"git config\"."

# Only the files that the patches touch are needed.
make_scratch
ignore_git_settings
enter_new_repository "$SCRATCH/repo" "$name" "$email"
patched_files "${patches[@]}" | copy_files "$BUILD/base" .
chmod -R u+w .
commit_all --allow-empty -m base
git tag base

# A patch's context is that of the whole tree. git finds its place without the other series.
for patch in "${patches[@]}"; do
	commit_patch "$patch"
done
for group in "${groups[@]}"; do
	make_branch "$group"
	mapfile -t own < <(git rev-list --reverse "$group.start..")
	on_top=${needs[$group]:+, on top of:${needs[$group]}}
	git notes add -m "This series applies to Linux $(kernel_version "$BUILD/base")$on_top" "${own[0]}"
	git format-patch -q --zero-commit --no-signature --notes -o "$SCRATCH/out/$group" "$@" \
		"$group.start"
	say EXPORT "${out#"$TOP"/}/$group: ${#own[@]} patches$on_top"
done
mkdir -p "$out"
rsync -r --delete "$SCRATCH"/out/* "$out/"
