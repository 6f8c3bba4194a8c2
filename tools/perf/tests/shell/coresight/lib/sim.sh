# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# For tests that run perf on simulated CoreSight recordings. Source it first:
#
#	. "$(dirname "$0")/lib/sim.sh"
#	cs_record zero-ip --threads 2 --zero-ip 50 mix
#	cs_check_stacks zero-ip
#
# It skips the test if a tool is missing, and makes any failing command fail
# the test. The test then runs in a temporary folder, where "symfs" is its own
# copy of the traced code, and "mix", "text" and "server" are captured programs.

set -eEo pipefail

cs_skip() {
	echo "Skipped: $*" >&2
	trap - ERR
	exit 2
}

cs_fail() {
	echo "FAILED: $*" >&2
	exit 1
}

# cs_lacks TEXT: where the tools were meant to be installed, a skip would hide a fault.
cs_lacks() {
	[ -z "${CS_REQUIRE_TOOLS:-}" ] || cs_fail "$@"
	cs_skip "$@"
}

# cs_need PROGRAM...
cs_need() {
	local tool

	for tool; do
		command -v "$tool" >/dev/null || cs_lacks "$tool is not installed"
	done
}

# cs_capture NAME ELF [ARGUMENT...]: runs an arm64 program, as symfs/usr/bin/NAME.
# Its libraries, other than libc and libm, must be in symfs/usr/lib.
cs_capture() {
	cp "$2" "symfs/usr/bin/$1"
	cs-sim capture "$PWD/symfs" "$1" "/usr/bin/$1" "${@:3}"
}

# cs_record NAME [OPTION...] PROGRAM...: writes NAME.data and its truth.
# "cs-sim --help" lists the options. CS_SEED varies every test's recordings.
cs_record() {
	echo "Recording $*"
	cs-sim record --symfs symfs --seed "${CS_SEED:-1}" --output "$@"
}

# cs_perf COMMAND NAME [OPTION...]: runs perf on NAME.data. Its messages go to NAME.err.
cs_perf() {
	perf "$1" -i "$2.data" --symfs "$PWD/symfs" "${@:3}" 2>"$2.err" ||
		cs_fail "perf $1 ${*:3} on $2 exited with $?: $(<"$2.err")"
}

# cs_refused COMMAND NAME [OPTION...]: the same, but perf must give up, and not by crashing.
cs_refused() {
	local status=0

	perf "$1" -i "$2.data" --symfs "$PWD/symfs" "${@:3}" >/dev/null 2>"$2.err" || status=$?
	# A shell reports a signal as 128 plus its number. perf exits with -errno, or 129 for usage.
	((status > 0 && (status <= 129 || status > 128 + 31))) ||
		cs_fail "perf $1 ${*:3} on $2 exited with $status: $(<"$2.err")"
}

# cs_said NAME PATTERN...: the last command on NAME gave a message with each pattern.
cs_said() {
	local pattern

	for pattern in "${@:2}"; do
		tr -s '\n ' ' ' <"$1.err" | grep -Ei -- "$pattern" >/dev/null ||
			cs_fail "no message on $1 matches '$pattern': $(<"$1.err")"
	done
}

# cs_silent NAME: the last command on NAME gave no message.
cs_silent() {
	[ ! -s "$1.err" ] || cs_fail "a needless message on $1: $(<"$1.err")"
}

# cs_equal WHAT EXPECTED FOUND
cs_equal() {
	[ "$2" = "$3" ] || cs_fail "$1: expected '$2', found '$3'"
}

# cs_python TOOL [ARGUMENT...]: runs lib/TOOL.py.
cs_python() {
	"$CS_PYTHON" -B "$CS_DIR/lib/$1.py" "${@:2}"
}

# cs_stacks NAME [OPTION...]: prints what "check stacks" reads.
cs_stacks() {
	cs_perf script "$@" --ns --hide-call-graph -F tid,time,event,ip,brstack
}

# cs_chains NAME [OPTION...]: prints what "check chains" reads.
cs_chains() {
	cs_perf script "$@" --ns --no-inline --max-stack 1024 -F tid,time,event,ip
}

# cs_branches NAME [OPTION...]: prints what "check_path branches" reads.
cs_branches() {
	cs_perf script "$@" -F tid,cpu,event,flags,ip,addr
}

# cs_check_stacks NAME [CHECK OPTION...]: --itrace=L gives NAME's true branches.
cs_check_stacks() {
	cs_stacks "$1" --itrace=L >"$1.stacks"
	cs_python check stacks "$@" <"$1.stacks"
}

# cs_check_views NAME: the other views show the stacks that brstack does.
cs_check_views() {
	local script=(cs_perf script "$1" --itrace=L8 --ns --hide-call-graph)
	local report=(cs_perf report "$1" --stdio --quiet)

	cs_need readelf
	# A sample can have two places that agree on a short stack, but not on a long one.
	cs_stacks "$1" --itrace=L1 >"$1.L1"
	cs_stacks "$1" --itrace=L8 >"$1.L8"
	"${script[@]}" -F tid,time,event,brstacksym >"$1.sym"
	"${script[@]}" -F tid,time,event,ip,dso,brstackoff >"$1.off"
	"${report[@]}" --itrace=L8 -b -g none -t ';' -F sample,symbol_from,symbol_to >"$1.report"
	"${report[@]}" --itrace=L1 --branch-history --no-children --no-inline --sort symbol \
		-g folded,0,callee,function,count >"$1.history"
	cs_python check_views "$1" symfs
}

# cs_try NAME [OPTION...] PROGRAM...: an ordinary recording, of a million
# instructions unless it says otherwise, gets its true stacks in every view.
cs_try() {
	cs_record "$1" --instructions 1e6 "${@:2}"
	cs_check_stacks "$1" --messages "$1.err"
	cs_check_views "$1"
}

# cs_check_chains NAME [CHECK OPTION...]: --itrace=G gives NAME's true callers.
cs_check_chains() {
	cs_chains "$1" --itrace=G64 | cs_python check chains "$@"
}

# cs_use_decoder native|opencsd
cs_use_decoder() {
	printf '[cs-etm]\n\tdecoder = %s\n' "$1" >"$PERF_CONFIG"
}

# shellcheck source=tools/perf/tests/shell/coresight/lib/build-sim.sh
. "$(dirname "${BASH_SOURCE[0]}")/build-sim.sh"

trap 'cs_fail "${BASH_SOURCE[0]##*/}:$LINENO: $BASH_COMMAND"' ERR

perf check feature -q libopencsd || cs_lacks "perf was built without OpenCSD"
cs_need cc "${CS_CROSS}gcc" qemu-aarch64 python3 flock
[ -e "$(cs_cc -print-file-name=libc.so.6)" ] || cs_lacks "the arm64 C library is not installed"
cs_build
# A wrapper such as pyenv's would take longer to start than most checks take to run.
CS_PYTHON=$(python3 -c 'import sys; print(sys.executable)')

CS_TMP=$(mktemp -d -t __perf_test.coresight.XXXXX)
trap 'rm -rf "$CS_TMP"' EXIT
trap 'exit 1' INT TERM
PATH=$CS_BUILD:$(realpath -s "$(dirname "$(command -v perf)")"):$PATH
cd "$CS_TMP"
cp -r "$CS_BUILD/symfs" .
for program in "$CS_BUILD"/*.program; do
	ln -s "$program" "$(basename "$program" .program)"
done

# Keep out the user's settings, and any copy of the code but the one in symfs.
export PERF_CONFIG=$CS_TMP/perfconfig HOME=$CS_TMP DEBUGINFOD_URLS='' PERF_PAGER=cat
unset PERF_BUILDID_DIR
: >"$PERF_CONFIG"
