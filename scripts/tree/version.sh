#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# version.sh TREE
#
# Make the perf built from TREE call itself 7.3.11.lastbranch.gCOMMIT. The
# kernel's version stays in front, where other programs look for it.

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/../lib.sh"

version=$(kernel_version "$1").lastbranch
if [ -e "$TOP/.git" ]; then
	version+=.g$(git -C "$TOP" describe --always --exclude='*' --abbrev=12 --dirty=.dirty)
fi

# perf's build looks for this file in a tree that is not a git checkout.
echo "#define PERF_VERSION \"$version\"" >"$1/PERF-VERSION-FILE"
