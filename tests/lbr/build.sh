#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Check the LBR patches in normal builds: the files they change compile without
# a warning after every patch, the model stays out, and a snapshot reaches the
# write that stops the LBR with no more branches than it did before.

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/../../scripts/lib.sh"
# shellcheck source=scripts/tree/series.sh
. "$TOP/scripts/tree/series.sh"
# shellcheck source=tests/lbr/kernel.sh
. "$TOP/tests/lbr/kernel.sh"
# shellcheck source=tests/tally.sh
. "$TOP/tests/tally.sh"

SNAPSHOTS=(
	intel/core.o:intel_pmu_snapshot_branch_stack
	intel/core.o:intel_pmu_snapshot_arch_branch_stack
	amd/core.o:amd_pmu_v2_snapshot_branch_stack
)

mapfile -t patches < <(series | grep ^lbr)
mapfile -t objects < <(patched_files "${patches[@]}" | sed -n '/^arch/s/\.c$/.o/p')

# build ARCH: kbuild is silent unless something warns.
build() {
	local output

	kernel_make "$LBR_BUILD/$1" "$1" defconfig >/dev/null
	output=$(kernel_make "$LBR_BUILD/$1" "$1" KCFLAGS=-Werror "${objects[@]}" 2>&1) ||
		die "$output"
	[ -z "$output" ] || die "$output"
}

# build_first N: x86_64 with the first N patches
build_first() {
	lbr_tree "$(IFS='|' && echo "${patches[*]:$1}")"
	build x86_64
}

# branches_before_stop OBJECT:FUNCTION
#
# A snapshot's first WRMSR stops the counters, and its second the LBR. The count
# includes the jumps of static keys, which become NOPs in the running kernel.
branches_before_stop() {
	"${CROSS}objdump" --no-show-raw-insn --disassemble="${1#*:}" \
		"$LBR_BUILD/x86_64/arch/x86/events/${1%:*}" |
		awk -F '\t' '
			writes < 2 && $2 ~ /(^| )(j[a-z]+|call|ret|loop)/ { branches++ }
			$2 ~ /wrmsr/ { writes++ }
			END { print branches + 0; exit writes < 2 }' ||
		die "${1#*:} does not stop the LBR inline."
}

has_no_model() {
	local symbols

	symbols=$(cd "$LBR_BUILD/x86_64" && "${CROSS}nm" "${objects[@]}")
	[[ $symbols != *lbr_model* ]]
}

need_kernel_packages libssl-dev

build_first 0 >/dev/null
declare -A before
for snapshot in "${SNAPSHOTS[@]}"; do
	before[$snapshot]=$(branches_before_stop "$snapshot")
done

for ((n = 1; n <= ${#patches[@]}; n++)); do
	check "x86_64 defconfig up to ${patches[n - 1]}" build_first "$n"
done
check "i386 defconfig with all patches" build i386
check "no call to the model in defconfig" has_no_model

for snapshot in "${SNAPSHOTS[@]}"; do
	after=$(branches_before_stop "$snapshot")
	check "${snapshot#*:}: $after branches before the stop, was ${before[$snapshot]}" \
		test "$after" -le "${before[$snapshot]}"
done

tally
