# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Building x86 kernel code, for the LBR tests. They have a tree of their own,
# because they take patches out of it; only arch/x86/events is then rebuilt.

LBR_BUILD=$BUILD/lbr
LBR_TREE=$LBR_BUILD/linux

if [ "$(uname -m)" = x86_64 ]; then
	CROSS=
	COMPILER_PACKAGES=()
else
	CROSS=x86_64-linux-gnu-
	COMPILER_PACKAGES=(gcc-x86-64-linux-gnu libc6-dev-amd64-cross)
fi

# need_kernel_packages MORE...
need_kernel_packages() {
	"$TOP/scripts/need-packages.sh" bc perl "${COMPILER_PACKAGES[@]}" "$@"
}

# lbr_tree [SKIP]: the base, the overlay, and the LBR patches that do not match SKIP.
lbr_tree() {
	"$TOP/scripts/tree/assemble.sh" "$LBR_TREE" "^(perf|fixes|inject|cs-etm|tools|speed|coresight)/${1:+|$1}"
}

# kernel_make OUTPUT ARCH ARGUMENT...
kernel_make() {
	# Variables from our own make's command line mean other things to kbuild.
	MAKEFLAGS='' make -s -j"${JOBS:-$(nproc)}" -C "$LBR_TREE" O="$1" ARCH="$2" \
		CROSS_COMPILE="$CROSS" "${@:3}"
}
