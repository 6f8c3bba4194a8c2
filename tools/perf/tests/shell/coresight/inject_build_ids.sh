#!/bin/bash
# CoreSight inject marks the build IDs of branches
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=tools/perf/tests/shell/coresight/lib/inject.sh
. "$(dirname "$0")/lib/inject.sh"

build_id() {
	"${CS_CROSS}readelf" -n "symfs$1" | awk '/Build ID/ { print $3 }'
}

# The files that the samples of out.data name, by their IP or also by their branches.
sampled_files() {
	cs_perf script out -G -F "ip,dso$1" | grep -o '(/[^)]*)' | tr -d '()' | sort -u
}

# With few samples and deep stacks, some libraries appear in the branches alone.
# The recording has no build IDs, so they can only come from the symfs.
cs_record a --build-ids none --period 90001 --zero-ip 50 --depth 1024 mix
inject a --itrace=L1024
files=$(sampled_files ,brstack)
[ "$files" != "$(sampled_files)" ] || cs_fail "every file is hit by an IP"
cs_perf script out -F ip,brstacksym >symbols

for option in -b -B --buildid-all --mmap2-buildid-all; do
	inject a --itrace=L1024 --strip $option
	has_stacks a --depth 1024 --some zero-ip
	cs_perf script out -F ip,brstacksym | cmp symbols

	case $option in
	-b | --buildid-all) perf buildid-list -i out.data ;;
	*) cs_perf script out --show-mmap-events -F pid | sed -n 's/.*<\(.*\)>\]: .... /\1 /p' ;;
	esac >listed
	for file in $files; do
		grep -Fx "$(build_id "$file") $file" listed
	done
done

echo "A file that the symfs lacks does not get the build ID of the host's"
cs_capture cat symfs/usr/bin/mix >/dev/null
cs_record h --build-ids none --instructions 2e5 cat
rm symfs/usr/bin/cat
inject h --itrace=L -b
perf buildid-list -i out.data >listed
grep libc listed
cs_equal "build ID" "" "$(awk '$2 == "/usr/bin/cat" { print $1 }' listed)"

echo "Kernel and user mappings keep their sides"
cs_record k --trace uk --event uk --period 701 --instructions 2e5 mix
inject k --itrace=L
cs_perf script out -F ip,sym,brstacksym >symbols
for option in -b -B; do
	inject k --itrace=L $option
	cs_perf script out -F ip,sym,brstacksym | cmp symbols
	perf buildid-list -i out.data | grep -F "$(build_id /boot/vmlinux)"
done
