#!/bin/bash
# CoreSight trace decodes on another system after perf archive
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=tools/perf/tests/shell/coresight/lib/sim.sh
. "$(dirname "$0")/lib/sim.sh"

cs_need tar bzip2

# An emulated perf can be started only by the wrapper in PATH.
[ -z "${RUNNER:-}" ] || export PERF_SELF=perf

# The recording has the program's real path, so that this is also the traced system.
mkdir -p "traced files" "symfs$PWD/traced files"
program="$PWD/traced files/text"
cp symfs/usr/bin/text "$program"
cp symfs/usr/bin/text "symfs$program"
cs-sim capture "$PWD/symfs" here "$program"

# elsewhere COMMAND...: on a system with neither the files nor a cache.
elsewhere() {
	HOME=$PWD/elsewhere "$@"
}

stacks() {
	elsewhere perf script -i "$1.data" --itrace=L --ns -F tid,time,event,ip,brstack 2>"$1.err"
}

for ids in mmap header; do
	rm -rf .debug elsewhere
	mkdir elsewhere
	cs_record "$ids" --build-ids "$ids" --instructions 3e5 here

	# perf record had cached the C library, but not the program or the loader.
	perf buildid-cache --add symfs/lib/libc.so.6
	perf archive "$ids.data" >/dev/null 2>"$ids.err"
	cs_said "$ids" 'leaving out /lib/ld-linux-aarch64.so.1'
	perf buildid-cache --add symfs/lib/ld-linux-aarch64.so.1
	perf archive "$ids.data" >/dev/null 2>"$ids.err"
	! grep -E 'libc|ld-linux|text' "$ids.err" || cs_fail "a file was left out"

	mv "$program" moved
	stacks "$ids" >/dev/null
	cs_said "$ids" 'text is missing' 'perf archive'

	elsewhere perf archive --unpack "$ids.data.tar.bz2" >/dev/null
	stacks "$ids" >"$ids.stacks"
	cs_python check stacks "$ids" --messages "$ids.err" <"$ids.stacks"
	mv moved "$program"
done

# --all takes the recording too, and the cache may be anywhere.
perf archive --all mmap.data >/dev/null 2>&1
mkdir all
mv perf.all-*.tar.bz2 all
mv "$program" moved
(
	cd all
	perf --buildid-dir "$PWD/cache" archive --unpack >/dev/null
	elsewhere perf --buildid-dir "$PWD/cache" script -i mmap.data --itrace=L --ns \
		-F tid,time,event,ip,brstack | cmp - ../mmap.stacks
)

# A file that was rebuilt is not packed in place of the one that ran.
rm -r .debug
cp symfs/usr/bin/mix "$program"
! perf archive mmap.data 2>mmap.err || cs_fail "an archive of nothing"
cs_said mmap 'leaving out .*/text' 'none of the files'

! perf archive --unpack mmap.data 2>/dev/null || cs_fail "unpacked what is no archive"
