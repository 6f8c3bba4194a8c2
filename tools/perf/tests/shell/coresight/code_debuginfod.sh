#!/bin/bash
# CoreSight code that is missing comes from debuginfod
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=tools/perf/tests/shell/coresight/lib/sim.sh
. "$(dirname "$0")/lib/sim.sh"

perf check feature -q debuginfod || cs_skip "perf was built without debuginfod"
cs_need readelf "${CS_CROSS}objdump"

# served FILE: prints where the server keeps it.
served() {
	echo "served/buildid/$(readelf -n "$1" | sed -n 's/.*Build ID: //p')/executable"
}

# move_to_server FILE...
move_to_server() {
	local file

	for file; do
		install -D "$file" "$(served "$file")"
		rm "$file"
	done
}

# asked COUNT: since the last call, for binaries. The client's cache is then emptied.
asked() {
	cs_equal "requests" "$1" "$(sed -n '/GET .buildid.*executable/p' requests | wc -l)"
	: >requests
	rm -rf "$DEBUGINFOD_CACHE_PATH"
}

# These need symbols and code, which perf reads apart from the decoder.
views() {
	cs_perf script whole --itrace=L8 -F ip,sym,brstacksym,brstackinsn
	cs_perf script whole --no-itrace -F ip,sym
	cs_perf annotate whole --no-itrace --stdio --objdump "${CS_CROSS}objdump" fibonacci |
		grep -E '^ +[0-9.]+ +: +[0-9a-f]+:'
}

mkdir served
read -r port < <(exec "$CS_PYTHON" -u -m http.server -b 127.0.0.1 -d served 0 2>>requests)
server=$!
trap 'kill "$server"; rm -rf "$CS_TMP"' EXIT
port=${port#* port }
url=http://127.0.0.1:${port%% *}
export DEBUGINFOD_CACHE_PATH=$PWD/client no_proxy='*'

library=/usr/lib/libsecond.so
wrong=$(served "symfs$library")
small=(--period 1009 --instructions 1e6 mix)
cs_record whole "${small[@]}"
cs_record header --build-ids header "${small[@]}"
cs_record no-ids --build-ids none --unreadable "$library" "${small[@]}"
cs_record cut --unreadable "$library" "${small[@]}"
cs_record kernel --trace uk --event uk "${small[@]}"

# Nothing is asked for while the files are here.
DEBUGINFOD_URLS=$url views >expected
asked 0

move_to_server "symfs$library"
DEBUGINFOD_URLS=$url cs_check_stacks no-ids --some gap
asked 0

# Nor unless the user names a server.
for setting in --unset=DEBUGINFOD_URLS DEBUGINFOD_URLS= 'DEBUGINFOD_URLS= '; do
	env "$setting" perf script -i cut.data --symfs symfs --itrace=L -F ip,sym,brstack \
		>/dev/null 2>cut.err
	cs_said cut 'is missing' 'set DEBUGINFOD_URLS'
	[ ! -e "$DEBUGINFOD_CACHE_PATH" ] || cs_fail "with $setting, the client was used"
done

export DEBUGINFOD_URLS=$url
for name in whole header; do
	cs_check_stacks "$name" --messages "$name.err"
	asked 1
done

# Another build from the server is not used, and not kept.
mv "$wrong" right
cp symfs/usr/lib/libfirst.so "$wrong"
cs_check_stacks cut --some gap
cs_said cut 'does not have build ID' 'is missing'
mv right "$wrong"
cs_check_stacks whole
asked 2

DEBUGINFOD_URLS=$url/elsewhere cs_check_stacks cut --some gap
cs_said cut 'is missing'
cs_equal "complaints about the server" "" "$(sed -n /servers/p cut.err)"
asked 0

# Another build at the file's path is no better than none.
cp symfs/usr/lib/libfirst.so "symfs$library"
move_to_server symfs/usr/bin/mix
views | cmp expected -
asked 2

move_to_server symfs/vmlinux symfs/lib/modules/*/driver.ko
cs_check_stacks kernel
asked 4

# A server that is down is named as the cause.
cp "$(served "$CS_BUILD/symfs/usr/bin/mix")" symfs/usr/bin/mix
kill "$server"
wait "$server" || true
trap 'rm -rf "$CS_TMP"' EXIT
DEBUGINFOD_RETRY_LIMIT=0 cs_check_stacks cut --some gap
cs_said cut 'Cannot fetch from the servers in DEBUGINFOD_URLS' 'another build'
