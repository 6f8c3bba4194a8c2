#!/bin/bash
# CoreSight recordings convert to JSON, with their stacks
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=tools/perf/tests/shell/coresight/lib/sim.sh
. "$(dirname "$0")/lib/sim.sh"

# convert NAME [OPTION...]: writes NAME.json.
convert() {
	perf data convert -i "$1.data" --symfs "$PWD/symfs" --force --to-json "$1.json" "${@:2}" \
		2>"$1.err" || cs_fail "perf data convert ${*:2} on $1 exited with $?: $(<"$1.err")"
}

# each NAME EXPRESSION: prints the items of a Python list, for each sample s of NAME.json.
each() {
	"$CS_PYTHON" -c "import json
for s in json.load(open('$1.json'))['samples']:
	print(*$2)"
}

squeeze() {
	awk '{ $1 = $1; print }'
}

cs_record a --threads 2 --zero-ip 30 --instructions 3e5 mix

for option in --verbose --no-itrace; do
	convert a "$option"
	cs_equal "samples with $option" "$(cs_perf script a --no-itrace -F tid,ip | squeeze)" \
		"$(each a "[s['tid'], s['callchain'][0]['ip'][2:]]")"
	! grep -q branch-stack a.json || cs_fail "the trace was decoded with $option"
done

stacks="['/'.join((b['from']['ip'], b['to']['ip'], b['type'])) for b in s['branch-stack']]"
cs_perf script a --itrace=L -F brstack | sed -E 's,/[^/ ]+/[^/ ]+/[^/ ]+/[0-9]+(/[A-Z_]+)/[^ ]*,\1,g' |
	squeeze >expected
grep -q /RET expected
convert a --itrace=L
each a "$stacks" | diff expected -
! grep -E '"(cycles|mispredicted)":' a.json || cs_fail "values that the trace does not have"

# A zero-IP sample is marked as a kernel sample, but its branches are in user code.
each a "[b['to'].get('symbol') for b in s['branch-stack'] if s['callchain'][0]['ip'] == '0x0']" |
	grep fibonacci >/dev/null

cs_perf inject a --itrace=L --strip -o injected.data
convert injected
each injected "$stacks" | diff expected -

# The trace may come through a pipe.
perf inject -i a.data |
	perf data convert -i - --symfs "$PWD/symfs" --itrace=L --to-json piped.json 2>piped.err
each piped "$stacks" | diff expected -

convert a --itrace=G
cs_equal "call chains" "$(cs_perf script a --itrace=G --no-inline -F ip | grep -c .)" \
	"$(each a "[c['ip'] for c in s['callchain']]" | wc -w)"
grep -q '"symbol": "main"' a.json

cs_record short --period 0 --instructions 2e4 mix
convert short --itrace=b
cs_equal "branches" \
	"$(cs_perf script short --itrace=b -F event,ip,addr | squeeze)" \
	"$(each short "[s['event-name'] + ':', s['callchain'][0]['ip'][2:], '=>',
		s['branch-target']['ip'][2:]]")"

# A name is the same text in the output.
sed 's/fibonacci/fibonacç/' symfs/usr/bin/mix >renamed
mv renamed symfs/usr/bin/mix
convert a
each a "[s['callchain'][0].get('symbol') == 'fibonac\xe7']" | grep True >/dev/null

! perf data convert -i a.data --force --to-json /dev/full 2>a.err || cs_fail "a full disk passed"
cs_said a 'Error writing'
! perf data convert -i a.data --itrace=L --to-ctf ctf 2>a.err || cs_fail "CTF took --itrace"
cs_said a 'needs --to-json'
