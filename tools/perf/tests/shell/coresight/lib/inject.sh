# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# For the tests of perf inject. Source it in place of sim.sh.

# shellcheck source=tools/perf/tests/shell/coresight/lib/sim.sh
. "$(dirname "${BASH_SOURCE[0]}")/sim.sh"

# inject NAME [OPTION...]: writes out.data.
inject() {
	echo "Injecting $*"
	rm -f out.data
	cs_perf inject "$@" -o out.data
}

# inject_to_pipe NAME [OPTION...]: the same, in the format of a pipe.
inject_to_pipe() {
	echo "Injecting to a pipe $*"
	cs_perf inject "$@" -o - | cat >out.data
}

# reads_as_usual COMMAND: unmodified perf, if CS_BASE_PERF names one, prints the same for out.data.
reads_as_usual() {
	[ -n "${CS_BASE_PERF:-}" ] || return 0
	# shellcheck disable=SC2317 # COMMAND calls it
	cmp <("$1" out) <(perf() { "$CS_BASE_PERF" "$@"; }; "$1" out)
}

# has_stacks NAME [CHECK OPTION...]: out.data has NAME's samples and their true branches.
has_stacks() {
	cs_stacks out | cs_python check stacks "$@"
	cs_silent out
	reads_as_usual cs_stacks
}

# has_chains NAME [CHECK OPTION...]: the same for their true callers.
has_chains() {
	cs_chains out | cs_python check chains "$@"
	cs_silent out
	reads_as_usual cs_chains
}

# records NAME TYPE: how many records of that type NAME.data has.
records() {
	perf report --stats -i "$1.data" | awk -v type="$2" '$1 == type && !n { n = $3 } END { print n + 0 }'
}

# attribute EVENT FIELD: that field of the event in out.data, or nothing.
attribute() {
	perf evlist -v -i out.data | sed -n "s/^$1.* $2: \([^,]*\).*/\1/p"
}
