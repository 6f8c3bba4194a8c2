#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# export.sh [FOLDER [FORMAT-PATCH OPTION...]]
#
# Write each folder of patches/ as a series fit to mail, below FOLDER. A patch
# takes in the overlay files that it claims with lines like "Overlay: tools/x/*"
# below its "---". A file that several patches claim goes to the last. Without
# FOLDER, only the claims are checked.

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=scripts/tree/series.sh
. "$TOP/scripts/tree/series.sh"

mapfile -t patches < <(series)
mapfile -t overlay < <(overlay_files)
declare -A owner

find_owners() {
	local patch pattern file used faults=()

	for patch in "${patches[@]}"; do
		while read -r pattern; do
			used=
			for file in "${overlay[@]}"; do
				# shellcheck disable=SC2053 # a claim is a pattern
				[[ $file == $pattern ]] || continue
				owner[$file]=$patch
				used=1
			done
			[ -n "$used" ] || faults+=("patches/$patch claims $pattern, which matches no file.")
		done < <(sed -n '/^diff --git /q; /^---$/,$s/^Overlay: *//p' "$TOP/patches/$patch")
	done
	for file in "${overlay[@]}"; do
		[ -v "owner[$file]" ] || faults+=("No patch has an \"Overlay:\" line for $file.")
	done
	[ ${#faults[@]} -eq 0 ] || die "${faults[@]}"
}

commit_patch() {
	local file subject

	apply_patches . "$1"
	for file in "${!owner[@]}"; do
		[ "${owner[$file]}" != "$1" ] || echo "$file"
	done | copy_files "$TOP" .
	git add --all --force
	! git diff --cached --quiet || die "patches/$1 changes nothing and claims nothing."

	subject=$(git mailinfo ../body /dev/null <"$TOP/patches/$1" | sed -n 's/^Subject: //p')
	[ -n "$subject" ] || die "patches/$1 has no Subject line."
	printf '%s\n\n' "$subject" | cat - ../body | git commit -q --cleanup=whitespace -F -
}

find_owners
[ $# -gt 0 ] || exit 0
out=$(realpath -m "$1")
shift

name=$(git -C "$TOP" config user.name || true)
email=$(git -C "$TOP" config user.email || true)
[[ -n $name && -n $email ]] ||
	die "The patches need an author. Set user.name and user.email with \"git config\"."

# Only the files that the patches touch are needed. The user's hooks, signing
# keys and diff settings have no business in this repository.
make_scratch
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
git init -q "$SCRATCH/repo"
cd "$SCRATCH/repo"
git config user.name "$name"
git config user.email "$email"
patched_files "${patches[@]}" | copy_files "$BUILD/base" .
chmod -R u+w .
git add --all --force
git commit -q --allow-empty -m base
base=$(git rev-parse HEAD)

# The series go to different maintainers, so each starts from the base.
for group in $(series | cut -d/ -f1 | sort -u); do
	git reset -q --hard "$base"
	for patch in "${patches[@]}"; do
		[[ $patch != "$group"/* ]] || commit_patch "$patch"
	done
	git format-patch -q --zero-commit --no-signature -o "$SCRATCH/out/$group" "$@" "$base"
	say EXPORT "${out#"$TOP"/}/$group: $(git rev-list --count "$base..") patches"
done
mkdir -p "$out"
rsync -r --delete "$SCRATCH"/out/* "$out/"
