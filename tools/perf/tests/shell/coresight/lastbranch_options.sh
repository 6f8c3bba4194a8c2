#!/bin/bash
# CoreSight --itrace=L: other options, refusals and the summary
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=tools/perf/tests/shell/coresight/lib/sim.sh
. "$(dirname "$0")/lib/sim.sh"

cs_record plain --path --cpus 1 --instructions 2e5 mix

# L leaves the samples that perf makes from the trace as they are, and they leave L's.
for itrace in L8i1000i L8i1000il8 L8b; do
	cs_stacks plain --itrace="$itrace" | cs_python check stacks plain --depth 8
done
cs_branches plain --itrace=Lb | cs_python check_path branches plain
cs_perf script plain --itrace=Li1000il8 -F tid,event,period,ip,brstack |
	cs_python check_path instructions plain --period 1000 --branches 8
cs_perf script plain --itrace=L -F event >events
cs_equal "events under L alone" cycles:u: "$(sort -u events | xargs)"

for tool in script report; do
	cs_perf "$tool" plain --itrace=L -D >dump
	cs_equal "samples that $tool -D shows" "$(wc -l <plain.truth)" "$(grep -c RECORD_SAMPLE dump)"
	grep -q I_ATOM_F dump || cs_fail "$tool -D shows no packets"
done

# Each entry has the type of its instruction, and no prediction.
cs_stacks plain --itrace=L | grep -o '0x[^ ]*' | sort -u >entries
awk -F '[ /]' '
	BEGIN {
		n = split("jcc COND jmp UNCOND ijmp IND call CALL icall IND_CALL return RET", words, " ")
		for (i = 1; i < n; i += 2)
			type[words[i]] = words[i + 1]
	}
	NR == FNR { kind["0x" $3 "0x" $4] = $5; next }
	$3 != "-" || $7 != type[kind[$1 $2]] { print "wrong entry: " $0; exit 1 }
	!seen[$7]++ { types++ }
	END { exit types != 6 }' plain.path entries

# Trace that cannot be matched by time is refused, with the cause and the remedy.
cs_record untimed --mode per-thread --no-sample-time --instructions 2e5 mix
cs_refused script untimed --itrace=L
cs_said untimed 'no times' 'Record with -T'
cs_refused script untimed --itrace=G
cs_said untimed 'itrace=G' 'no times'

# Trace that nothing ties to a thread gives no wrong stack, and the summary has the remedy.
cs_record nameless --mode system-wide --no-context-ids --no-switch-events --threads 2 \
	--instructions 2e5 mix
cs_check_stacks nameless --min-full 0
cs_said nameless 'thread is not known' 'contextid=1'

for depth in 0 2000; do
	cs_refused script plain --itrace="L$depth"
	cs_said plain 'from 1 to 1024'
done
cs_use_decoder quick
cs_refused script plain --itrace=L
cs_said plain 'native or opencsd'
cs_use_decoder native

# One summary counts the samples that lack a history, by reason.
cs_record untraced --trace u --event uk --period 1009 --tick 2000 --instructions 2e5 mix
cs_check_stacks untraced --some gap
in_kernel=$(awk '$3 ~ /^ffff/' untraced.truth | wc -l)
cs_said untraced "$in_kernel of $(wc -l <untraced.truth) samples got no branch history" \
	"$in_kernel were taken at a level.*not traced"
cs_equal summaries 1 "$(grep -c 'samples got no' untraced.err)"

cs_record sparse --timestamp 15 --zero-ip 50 --tick 2000 --instructions 5e5 mix
cs_check_stacks sparse --min-full 20
cs_said sparse 'more than one place' 'timestamp=1'
