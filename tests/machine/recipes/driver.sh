# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What needs patches/coresight. "make test-coresight" runs these; see docs/coresight.md.

NEOVERSE_N2=MIDR=0x410fd490
CORTEX_A710_WITH_NMI='MIDR=0x410fd470 KERNEL_ARGS=irqchip.gicv3_pseudo_nmi=1'

# The kernel lowers its sample rate when samples are slow, so any of these can be throttled.
driver_recipe() {
	recipe "$@" kernels=tree may_say='samples got no' \
		may_say='kernel throttled sampling|AUX data detected collision'
}

# mostly_full PERCENT [OPTION...]: no stack is wrong, and that share of all have 64 entries.
mostly_full() {
	score --whole 0 "${@:2}" >verdicts || { cat verdicts; return 1; }
	cat verdicts
	awk -v least="$1" '/^[0-9]+ samples/ { all = $1; sub(/ full.*/, ""); full = $NF }
		END { exit !(all >= 20 && 100 * full >= least * all) }' verdicts
}

# records TYPE
records() {
	decode report --stats | awk -v type="$1" '$1 == type { n = $3 } END { print n + 0 }'
}

# AUX samples

writes_only_samples() {
	[[ $(records SAMPLE) -gt 0 && $(records AUX) = 0 && $(records AUXTRACE) = 0 ]]
}

# The data buffer holds a whole recording, so that perf cannot be late to it.
AUX_SAMPLES='-m 8M --aux-sample'

# sampled PERIOD
sampled() {
	echo "$AUX_SAMPLES -e '{cs_etm//u,cycles/period=$1/u}'"
}

# aux_recipe NAME ARGUMENTS-OF-RECORD [KEY=VALUE...]
aux_recipe() {
	driver_recipe "$1" "perf record $2" check='mostly_full 95' "${@:3}"
}

aux_recipe aux-spin "$(sampled 100003) -- work spin 5000" check=writes_only_samples
aux_recipe aux-syscalls "$(sampled 10007) -- work syscalls 1000" check='grep -q "with IP 0" verdicts'
aux_recipe aux-timer "$AUX_SAMPLES -e '{cs_etm//u,cpu-clock/period=100000/u}' -- work spin 5000"
# History starts anew at each switch, and these threads run for a short time between two.
driver_recipe aux-threads "perf record $(sampled 20011) -- work threads 500" check='mostly_full 88'
driver_recipe aux-wide "perf record -a $(sampled 100003) -- work threads 2000" \
	check='mostly_full 80' may_say='was replaced'
driver_recipe aux-migrate "perf record $(sampled 20011) -- work migrate 1000" check='mostly_full 60'
# Every sample is the whole buffer, which has wrapped.
aux_recipe aux-wrap "-m,8K $(sampled 20011) -- work spin 2000"
aux_recipe aux-nmi "$(sampled 10007) -- work syscalls 1000" boot="$CORTEX_A710_WITH_NMI"
# These cores lose the history at each wrap.
driver_recipe aux-wrap-n2 "perf record -m,32K $(sampled 20011) -- work spin 2000" \
	boot=$NEOVERSE_N2 check='mostly_full 70'
driver_recipe aux-kernel \
	"perf record --kcore $AUX_SAMPLES -e '{cs_etm//,cycles/period=50021/}' -- work faults 300" \
	check='mostly_full 95 --kernel'

# Each window starts with a sync point, and is too short for a second.
one_window_in_each_sample() {
	local syncs samples

	syncs=$(LC_ALL=C grep -aoP '\x00{11}\x80\x01' perf.data | wc -l)
	samples=$(decode script -F event | grep -c aux-action=pause)
	echo "$syncs sync points in $samples samples"
	[[ $syncs -ge 20 && $syncs -le $samples ]]
}

driver_recipe aux-pause "perf record $AUX_SAMPLES -e '{cs_etm/aux-action=start-paused/u,\
cycles/aux-action=resume,period=4001,aux-sample-size=0/u,cycles/aux-action=pause,period=6007/u}' -- \
	work spin 200" check='one_window_in_each_sample; score --whole 0 --lit 20'
driver_recipe aux-etr "! perf record $(sampled 100003) -- work spin 1" boards=etr \
	check=true says='cannot put trace in samples' may_say='aux-action, instead'

# Throttling

# throttled ARGUMENTS-OF-RECORD
throttled() {
	echo "rate=/proc/sys/kernel/perf_event_max_sample_rate
	      trap \"echo \$(<\$rate) >\$rate\" EXIT
	      echo 5000 >\$rate
	      perf record $1"
}

was_throttled() {
	[ "$(records UNTHROTTLE)" -ge 3 ]
}

# Each restart ends an AUX record.
goes_on_after_throttling() {
	was_throttled
	[ "$(records AUX)" -ge "$(records UNTHROTTLE)" ]
}

WINDOWS="-e cs_etm/aux-action=start-paused/u -e cycles/aux-action=resume,period=9001/u \
	-e cycles/aux-action=pause,period=10007/u"

driver_recipe throttle-pause "$(throttled "$WINDOWS -- work spin 5000")" \
	check='goes_on_after_throttling; score --whole 80 --lit 30'
driver_recipe throttle-etr "$(throttled "$WINDOWS -- work spin 5000")" boards=etr \
	check=goes_on_after_throttling
driver_recipe throttle-group "$(throttled "-e '{cs_etm//u,cycles/period=10007/u}' -- work spin 5000")" \
	check='goes_on_after_throttling; mostly_full 90'
driver_recipe throttle-aux "$(throttled "$(sampled 10007) -- work spin 5000")" \
	check='was_throttled; mostly_full 95'
# With the kernel's cycles counted, an NMI can come in the handler of this small buffer.
driver_recipe throttle-nmi \
	"$(throttled "-m,32K -e '{cs_etm//u,cycles/period=10007/}' -- work spin 5000")" \
	boot="$CORTEX_A710_WITH_NMI" check='goes_on_after_throttling; score --whole 80 --lit 20' \
	may_say='AUX data lost'

# Snapshots. Each migration starts a session, which takes a page, so the buffer wraps.

traces_every_session() {
	[ "$(records AUX)" -ge 100 ]
	[ "$(decode script --itrace=b -F event | grep -c branches)" -ge 1000 ]
}

SNAPSHOT="-m,256K -Se -e cs_etm//u -e cycles/period=5003/u -- work migrate 200"

driver_recipe snapshot-n2 "perf record --per-thread $SNAPSHOT" boot=$NEOVERSE_N2 \
	check='traces_every_session; score --whole 0 --lit 5'
driver_recipe snapshot-a710 "perf record $SNAPSHOT" boot="$CORTEX_A710_WITH_NMI" \
	check='traces_every_session; score --whole 0 --lit 5'
