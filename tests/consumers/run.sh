#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Runs the commands of docs/pgo.md, as they are written there, on simulated
# recordings of tests/consumers/app.c, and checks each profile against the
# executed path.

# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=tools/perf/tests/shell/coresight/lib/build-sim.sh
. "$TOP/tools/perf/tests/shell/coresight/lib/build-sim.sh"
# shellcheck source=tests/consumers/walk-through.sh
. "$TOP/tests/consumers/walk-through.sh"

cs_build
PATH=$BUILD:$CS_BUILD:$PATH
export PERF_CONFIG=/dev/null DEBUGINFOD_URLS=''

perf() {
	case $1 in
	record) simulate "$*" ;;
	*) command perf "$@" --symfs "$PWD/symfs" ;;
	esac
}

# simulate RECORD-COMMAND: the periods are scaled down to suit a short program.
simulate() {
	local options=(--period 1009 --zero-ip 10 --threads 2 "${sim_options[@]}")

	[[ $1 != *call-graph=fp* ]] || options+=(--call-chains)
	cp -r "$CS_BUILD/symfs" .
	[[ $1 != *cs_etm//k* ]] || options+=(--mode system-wide --trace k --tick 2000)
	cp app symfs/usr/bin/
	[ ! -e libapp.so ] || cp libapp.so symfs/usr/lib/
	cs-sim capture "$PWD/symfs" app.program /usr/bin/app >expected-output
	cs-sim record --symfs symfs --output perf "${options[@]}" app.program
}

# run_commands [SIMULATOR OPTION...]: those on standard input.
run_commands() {
	local sim_options=("$@")

	cat >commands
	# shellcheck source=/dev/null
	. ./commands </dev/null 2>&1 | tee log
}

# follow HEADING [SIMULATOR OPTION...]: runs the commands under that heading, and their result.
follow() {
	cp "$TOP/tests/consumers/app.c" .
	commands_under "$1" | run_commands "${@:2}"
	same "$(<expected-output)" "$(qemu-aarch64 -L symfs app.opt)"
}

WINDOWS=(--period 701 --resume-period 2503)

# A second thread could stop between a call and the first instruction of the function.
EXACT=(--path --period 0 --threads 1)

ranges_in_plt() {
	local start size kind first count total=0

	read -r size start < <(llvm-objdump -h "$PROFILED" | awk '$2 == ".plt" { print $3, $4 }')
	while read -r kind first _ count; do
		if [[ $kind == F ]] && ((0x$first >= 0x$start && 0x$first < 0x$start + 0x$size)); then
			total=$((total + count))
		fi
	done <"counts/$PROFILED.bolt"
	echo "$total"
}

test_exact_profgen() {
	local COUNTS_FLAGS=(--whole-path)

	follow "Every branch for clang" "${EXACT[@]}"
	check_sample_profile flat
}

test_exact_bolt() {
	local COUNTS_FLAGS=(--whole-path)

	follow "Every branch for BOLT" "${EXACT[@]}"
	check_bolt "$(ranges_in_plt)"
}

test_exact_autofdo() {
	local COUNTS_FLAGS=(--whole-path)

	follow "Every branch for AutoFDO" "${EXACT[@]}"
	check_sample_profile flat
}

test_exact_gcc() {
	local COUNTS_FLAGS=(--whole-path)

	follow "Every branch for gcc" "${EXACT[@]}"
	gcc-11 -O2 -gdwarf-4 -fauto-profile=app.gcov -fdump-tree-optimized=blocks.txt -c app.c
	counts gcc blocks.txt
}

# All of the program, main() too, is in the library. Its own calls do not go through the PLT.
test_exact_library() {
	local COUNTS_FLAGS=(--whole-path) PROFILED=libapp.so APP_FLAGS=("-Wl,-Bsymbolic")

	cp "$TOP/tests/consumers/app.c" lib.c
	: >app.c
	commands_under "A shared library" >page
	sed '/^llvm-profgen/q' page | run_commands "${EXACT[@]}"
	llvm-profdata merge --sample --text lib.prof -o lib.prof.txt
	counts flat lib.prof.txt

	sed '1,/^llvm-profgen/d' page | run_commands "${EXACT[@]}"
	llvm-readelf -S libapp.so | grep -F .note.bolt_info
	same "$(<expected-output)" "$(qemu-aarch64 -L symfs app)"
	cp symfs/usr/lib/libapp.so .
	grep -F "traces mismatching disassembled function contents: $(ranges_in_plt) " log
	counts bolt lib.fdata
}

test_exact_merged() {
	local COUNTS_FLAGS=(--whole-path --runs 2)

	follow "Merging recordings" "${EXACT[@]}"
	check_sample_profile flat
	counts bolt app.fdata
}

test_exact_kernel() {
	local COUNTS_FLAGS=(--whole-path) PROFILED=vmlinux

	clang -O2 "$TOP/tests/consumers/app.c" -o app
	cp "$CS_BUILD/symfs/vmlinux" .
	commands_under "The kernel" | run_commands "${EXACT[@]}"
	llvm-profdata merge --sample --text kernel.prof -o kernel.prof.txt
	counts entries kernel.prof.txt
}

test_profgen_from_injected_windows() {
	follow "From an injected file" "${WINDOWS[@]}"
	check_sample_profile flat
}

test_profgen_flat() {
	follow "A flat profile"
	check_sample_profile flat
}

test_profgen_flat_from_windows() {
	follow "A flat profile" "${WINDOWS[@]}"
	check_sample_profile flat
}

test_profgen_context() {
	follow "A context-sensitive profile"
	check_sample_profile context
}

test_profgen_context_from_windows() {
	follow "A context-sensitive profile" "${WINDOWS[@]}"
	check_sample_profile context
}

test_profgen_context_from_trace() {
	# A second thread would start in the middle of calls that the trace does not show.
	follow "Contexts without frame pointers" --threads 1
	check_sample_profile context
}

test_bolt() {
	follow "Reordering a binary"
	check_bolt
}

test_bolt_with_call_chains() {
	follow "Reordering a binary" --call-chains
	check_bolt
}

test_bolt_from_windows() {
	follow "Reordering a binary" "${WINDOWS[@]}"
	check_bolt
}

test_autofdo() {
	follow create_llvm_prof
	check_sample_profile flat
}

test_autofdo_with_call_chains() {
	follow create_llvm_prof --call-chains
	check_sample_profile flat
}

test_autofdo_from_windows() {
	follow create_llvm_prof "${WINDOWS[@]}"
	check_sample_profile flat
}

run_tests
