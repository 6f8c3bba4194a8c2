#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# [CC=COMPILER] make-stubs.sh FOLDER LIBRARY...
#
# A program that is linked with -LFOLDER loads each LIBRARY, named as for -l, when
# it first calls it. Its source needs no change, so unmodified perf gets the same.
# If it uses a variable of the library, the linker makes that load at start after all.
#
# Do not name a library that perf may first call inside another mount namespace, as
# it does the C++ demangler: it would run the container's copy. So for stdc++ there are no
# stubs. Its demangler is linked in, and the rest is loaded only if the program needs more.

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/../lib.sh"

read -ra cc <<<"${CC:-cc}"
stubs=$TOP/scripts/lazy/stubs.c
mkdir -p "$1"
cd "$1"
shift

[[ $("${cc[@]}" -dumpmachine) =~ ^(x86_64|aarch64)- ]] || exit 0

for name; do
	real=$("${cc[@]}" -print-file-name="lib$name.so")
	if [[ $real != /* ]] ||
	   ! soname=$(LC_ALL=C readelf -d "$real" 2>&1 | grep -oP '\(SONAME\).*\[\K[^]]*'); then
		rm -f "lib$name.so"
		continue
	fi
	real=$(realpath "$real")
	if [[ lib$name.so -nt $stubs && lib$name.so -nt $real ]] &&
	   grep -qF "\"$real\"" "lib$name.so"; then
		continue
	fi

	if [ "$name" = stdc++ ]; then
		ar p "$("${cc[@]}" -print-file-name=libstdc++.a)" cp-demangle.o >"$name.o"
	else
		nm -D --defined-only "$real" |
			awk '$2 == "T" && $3 !~ /^_(init|fini)$/ && sub(/(@@.*)?$/, "", $3) && $3 !~ /@/ {
				print "STUB(" $3 ");" }' >"$name.h"
		"${cc[@]}" -O2 -Wall -fPIC -DSONAME="\"$soname\"" -DFUNCTIONS="\"$PWD/$name.h\"" \
			-c "$stubs" -o "$name.o"
	fi
	ar rcs "$name.a" "$name.o"
	echo "INPUT(\"$PWD/$name.a\" AS_NEEDED(\"$real\"))" >"lib$name.so"
done
