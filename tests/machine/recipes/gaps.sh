# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Trace with gaps: small buffers, snapshots, pauses and strobing.

# A sample next to a loss cannot be told from one within it.
LOSS=(score='--whole 90' may_say='AUX data lost|were lost')

recipe small-aux "perf record -m,16K $USER_TRACE -- work spin 1000" "${LOSS[@]}"
recipe small-aux-threads "perf record -m,64K $USER_TRACE -- work threads 1000" "${LOSS[@]}"
recipe small-ring "perf record -m 2,4M $USER_TRACE -- work pingpong 4000" "${LOSS[@]}"

# They are few, and one that lies before a snapshot's first timestamp can be short.
SNAPSHOT=(score='--lossy --whole 90')

recipe snapshot-small "perf record -m,64K -Se $USER_TRACE -- work spin 500" "${SNAPSHOT[@]}"
recipe snapshot-signal "perf record -m,128K -S $USER_TRACE -- \
	bash -c 'for i in 1 2 3 4; do work spin 300; kill -USR2 \$PPID; done; work spin 300'" \
	"${SNAPSHOT[@]}"
recipe snapshot-thread "perf record --per-thread -m,128K -Se $USER_TRACE -- work migrate 2000" \
	"${SNAPSHOT[@]}"

# paused RESUME-PERIOD PAUSE-PERIOD
paused() {
	echo "-e cs_etm/aux-action=start-paused/u -e cycles/aux-action=resume,period=$1/u" \
	     "-e cycles/aux-action=pause,period=$2/u"
}

# pause_recipe NAME ARGUMENTS-OF-RECORD: periods this short could be throttled, trace and all.
pause_recipe() {
	recipe "$1" "echo 1000000 >/proc/sys/kernel/perf_event_max_sample_rate
		echo 0 >/proc/sys/kernel/perf_cpu_time_max_percent
		perf record $2" warns='Dynamic interrupt throttling disabled'
}

pause_recipe pause-dense "$(paused 83503 10007) -- work syscalls 6000"
pause_recipe pause-threads "$(paused 83503 10007) -- work threads 1000"
pause_recipe pause-wide "-a $(paused 83503 10007) -- work threads 1000"
pause_recipe pause-pool "$(paused 1709 503) -- work pool 1500"

# A window may have closed and opened within any visit to the kernel, so each cuts the history.
recipe strobed-dense "perf record -e cs_etm/autofdo,preset=2/u -e cycles/period=10007/u -- \
	work syscalls 2000" score='--whole 0'
recipe strobed-faults "perf record -e cs_etm/autofdo,preset=1/u -e cycles/period=1009/u -- \
	work faults 1500" score='--whole 40'
recipe strobed-threads "perf record -e cs_etm/autofdo,preset=1/u -e cycles/period=1009/u -- \
	work threads 300" score='--whole 80'
