# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The patch series and the overlay, for the scripts that put them in a tree.
# Patches are named by their path below patches/.

series() {
	(cd "$TOP/patches" && find -- * -name '*.patch' | sort -t/ -k2)
}

# The folders of patches/, in the order of their first patches.
series_names() {
	series | awk -F/ '!seen[$1]++ { print $1 }'
}

overlay_files() {
	(cd "$TOP" && find tools arch -type f ! -name '*~' ! -name '.*.sw?' \
		! -path '*/__pycache__/*' 2>/dev/null | sort) || true
}

# patched_files PATCH...
patched_files() {
	[ $# -eq 0 ] || (cd "$TOP/patches" && sed -n 's,^+++ b/,,p' "$@" | sort -u)
}

# series_sum PATCH...: changes whenever they do.
series_sum() {
	(cd "$TOP/patches" && sha256sum /dev/null "$@")
}

# copy_files FROM TO: copies those of the paths on standard input that differ.
copy_files() {
	rsync -cp --files-from=- "$1/" "$2/"
}

# apply_patches TREE PATCH...
apply_patches() {
	local tree=$1 patch log

	shift
	for patch; do
		# A new patch is only a description until its first refresh.
		grep -q '^+++ ' "$TOP/patches/$patch" || continue
		log=$(patch -d "$tree" -p1 -F0 -f -s -r - --no-backup-if-mismatch \
			<"$TOP/patches/$patch" 2>&1) ||
			die "$log" "patches/$patch does not apply."
	done
}

# edited_files TREE: upstream files in an assembled tree that were changed by hand.
edited_files() {
	local file expected

	while read -r file; do
		expected=$1.state/patched/$file
		[ -f "$expected" ] || expected=$BUILD/base/$file
		[ ! -f "$expected" ] || cmp -s "$expected" "$1/$file" || echo "$file"
	done < <(find "$1" -type f -newer "$1.state/copied" -printf '%P\n' | sort)
}
