#!/bin/bash
# CoreSight --time, --cpu, --pid and --tid skip trace, and change no line
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=tools/perf/tests/shell/coresight/lib/sim.sh
. "$(dirname "$0")/lib/sim.sh"

FIELDS=pid,tid,cpu,time,period,event,flags,ip,brstack

# The padding after callindent's column depends on the lines that were printed before.
list() {
	cs_perf script "$1" --ns -F "$FIELDS" --itrace="$2" "${@:3}" | sed 's/ *\( [0-9a-f]* *\)$/\1/'
}

# keep CONDITION: the samples on standard input that meet it, with their call chains.
keep() {
	awk '$2 ~ /^\[[0-9]+\]$/ {
		split($1, ids, "/"); pid = ids[1]; tid = ids[2]
		cpu = substr($2, 2) + 0; time = $3 + 0
		on = '"$1"'
	} on'
}

# same NAME ITRACE CONDITION OPTION...
same() {
	keep "$3" <all.txt >expected.txt
	list "$1" "$2" "${@:4}" >found.txt
	cmp expected.txt found.txt || cs_fail "--itrace=$2 ${*:4} on $1: $(diff {expected,found}.txt | head)"
	cat found.txt >>compared.txt
}

# at PERCENT FIELD: a field of the sample that is so far into all.txt.
at() {
	awk -v part="$1" -v field="$2" '$2 ~ /^\[[0-9]+\]$/ { gsub(/[^0-9.\/]/, "", $field); v[n++] = $field }
		END { print v[int(n * part / 100)] }' all.txt
}

# try NAME ITRACE...
try() {
	local itrace a b c d ids cpu

	for itrace in "${@:2}"; do
		list "$1" "$itrace" >all.txt
		: >compared.txt
		a=$(at 30 3) b=$(at 35 3) c=$(at 70 3) d=$(at 80 3) ids=$(at 60 1) cpu=$((10#$(at 60 2)))
		if [[ $a < $b && $b < $c && $c < $d ]]; then
			same "$1" "$itrace" "time >= $a && time <= $b || time >= $c && time <= $d" \
				--time "$a,$b $c,$d"
		fi
		same "$1" "$itrace" "tid == ${ids#*/}" --tid "${ids#*/}"
		! cmp -s all.txt found.txt || cs_fail "only one thread ran in $1"
		same "$1" "$itrace" "cpu == $cpu && pid == ${ids%/*} && time >= $b" \
			--cpu "$cpu" --pid "${ids%/*}" --time "$b,"
		[ -s compared.txt ] || cs_fail "--itrace=$itrace on $1 compared nothing"
	done
}

# played OPTION...: the percentage of the chunks that were played.
played() {
	cs_perf "$@" -v >/dev/null
	sed -n 's/.*Played \([0-9]*\) of \([0-9]*\) chunks.*/100 * \1 \/ \2/p' "$2.err"
}

small=(--instructions 2e5 --sync-period 256 --period 997)
cs_record user "${small[@]}" --cpus 3 --threads 3 --signals 20 server text
try user b cr bi1009 i1009il8 i1009ig L8 G
cs_record kernel "${small[@]}" --mode system-wide --trace uk --event uk --threads 2 --tick 4000 server text
try kernel b i101il8g LG
cs_record threads "${small[@]}" --mode per-thread --threads 3 server text
try threads bi1009
cs_record fitted "${small[@]}" --unit juno --sink shared --clock-rate 25 --cpus 3 --threads 3 server text
try fitted bi1009 L8
cs_record strobed "${small[@]}" --strobe-on 700 --strobe-off 300 --threads 2 server text
try strobed i101il8 L8
FIELDS+=,callindent try user cr
cs_record cycles "${small[@]}" --cycle-counts --threads 3 server text
FIELDS+=,ipc try cycles b cr i1009il8 y1009tL8

echo "The other tools"
list user b >all.txt
window=$(at 49 3),$(at 50 3)
keep "time >= ${window%,*} && time <= ${window#*,}" <all.txt >found.txt

samples() {
	cs_perf "$@" --itrace=b --stdio | awk '/of event .branches/ { getline; print $NF }'
}
tid=$(at 60 1) tid=${tid#*/}
cs_equal "report --time" "$(grep -c branches found.txt)" "$(samples report user --time "$window")"
cs_equal "report --cpu" "$(keep 'cpu == 1' <all.txt | grep -c branches)" "$(samples report user --cpu 1)"
cs_equal "report --tid" "$(keep "tid == $tid" <all.txt | grep -c branches)" \
	"$(samples report user --tid "$tid" --percentage relative)"
# Its percentages are of all threads' samples.
cs_equal "report --tid" "$(grep -c branches all.txt)" "$(samples report user --tid "$tid")"

echo "Little is decoded"
for itrace in b i1009i i1009il8 cr; do
	(($(played script user --itrace=$itrace --time "$window") < 20))
done
(($(played script user --time "$window") < 20))
cs_perf script user --ns -F "${FIELDS%,brstack}" >default.txt
cs_perf script user --ns -F "${FIELDS%,brstack}" --time "$window" |
	cmp - <(keep "time >= ${window%,*} && time <= ${window#*,}" <default.txt)
(($(played report user --itrace=b --stdio --time "$window") < 20))
(($(played report user --itrace=b --stdio --cpu 1) < 70))
(($(played script user --itrace=b --tid "$tid") < 70))
list user L8 -vv --time "$(at 40 3),$(at 50 3)" >found.txt
cs_equal "samples placed" "$(wc -l <found.txt)" "$(grep -o 'time [0-9]*: exception' user.err | uniq | wc -l)"
