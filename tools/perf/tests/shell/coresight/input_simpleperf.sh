#!/bin/bash
# CoreSight input: the files of simpleperf
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=tools/perf/tests/shell/coresight/lib/sim.sh
. "$(dirname "$0")/lib/sim.sh"

# decodes NAME: it gives all the branches of the recording that it was made from.
decodes() {
	cs_branches "$1" --itrace=b | cs_python check_path branches perf
	cs_silent "$1"
}

mkdir tmp
export TMPDIR=$PWD/tmp
cs_record perf --path --unit juno --sink shared --cpus 2 --threads 2 --instructions 1e5 mix

habits=("" init-map late-ids)
! perf check feature -q zstd || habits+=(compress)
for habit in "${habits[@]}"; do
	cs_python simpleperf perf android "$habit"
	decodes android
done

echo "Every command"
cs_python simpleperf perf android
before=$(cksum <android.data)
cs_equal "events" "cs-etm cpu-cycles" "$(perf evlist -i android.data | head -2 | xargs)"
cs_equal "build IDs" "$(perf buildid-list -i perf.data)" "$(perf buildid-list -i android.data)"
hottest=$(cs_perf report android --stdio -q --itrace=i100i -F symbol --dsos mix |
	  awk 'NF && !n++ { print $2 }')
cs_perf annotate android --stdio --itrace=i100i --objdump "${CS_CROSS}objdump" "$hottest" |
	grep -F "<$hottest>:" >/dev/null
cs_perf script android -D | grep PERF_RECORD_AUXTRACE >/dev/null
cs_perf inject android -o copy.data
decodes copy
[ -z "${CS_BASE_PERF:-}" ] || "$CS_BASE_PERF" script -i copy.data --no-itrace >/dev/null 2>&1
cs_perf inject android -o - | cat >piped.data
decodes piped
cs_equal "the input" "$before" "$(cksum <android.data)"

echo "A binary that is not at its path"
mv symfs/usr/bin/mix 'symfs/a b=c'
cs_branches android --itrace=b >/dev/null
cs_said android '/usr/bin/mix is missing'
perf buildid-list -i perf.data | awk '$2 == "/usr/bin/mix" { print "0x" $1 "=a b=c" }' \
	>symfs/build_id_list
decodes android
cs_perf script android --itrace=b -F ip,sym | grep -w "$hottest" >/dev/null

echo "A library inside an APK is named, and read once it is in the build ID cache"
cs_python simpleperf perf app apk
cs_branches app --itrace=b >/dev/null
cs_said app '/b.apk!/lib/first.so is missing' 'perf buildid-cache -a'
perf --buildid-dir "$PWD/symfs/.debug" buildid-cache -a symfs/usr/lib/libfirst.so
decodes app

echo "What cannot be read"
cs_python simpleperf perf counted counted
cs_perf script counted --itrace=b >/dev/null
cs_said counted 'only its own counts' 'without --decode-etm'

size=$(stat -c %s android.data)
for keep in $((size / 2)) $((size - 3)); do
	head -c "$keep" android.data >cut.data
	cs_refused script cut
	cs_said cut "simpleperf's file cut.data: it is cut off"
done
cs_equal "temporary files" "" "$(ls -A tmp)"
