#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# test.sh [--rescore] [RECIPE | TOPIC...]
#
# Record the recipes on the emulated machine, keep the files in OUT/BOARD/RECIPE,
# and judge them with PERF. --rescore judges the files of an earlier run.

# shellcheck source=tests/machine/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=tests/machine/prepare.sh
. "$MACHINE/prepare.sh"
# shellcheck source=tests/machine/boot.sh
. "$MACHINE/boot.sh"
# shellcheck source=tests/machine/judge.sh
. "$MACHINE/judge.sh"
# shellcheck source=tests/machine/recipe.sh
. "$MACHINE/recipe.sh"

# A boot costs as much as a few recipes, and smaller boots share the cores more evenly.
RECIPES_PER_BOOT=24

OUT=$(realpath -m "${OUT:-$BUILD/machine/test}")
PERF=$(realpath -e "${PERF:-$BUILD/perf}")
export PERF PERF_CONFIG=/dev/null DEBUGINFOD_URLS=''

rescore=
[ "${1:-}" != --rescore ] || { rescore=1; shift; }
words=("$@")

# among WORD LIST
among() {
	[[ " ${2//$'\n'/ } " == *" $1 "* ]]
}

# is_chosen BOARD NAME
is_chosen() {
	[ "${BOARD:-$1}" = "$1" ] || return
	[ ${#words[@]} -eq 0 ] || among "$2" "${words[*]}" ||
		among "${RECIPE[$2.topic]}" "${words[*]}" || return
	if [ -n "$rescore" ]; then
		[ -e "$OUT/$1/$2" ]
	elif among "$2" "${words[*]}"; then
		[ -n "${BOARD:-}" ] || among "$1" "${RECIPE[$2.boards]:-trbe}"
	else
		among "$1" "${RECIPE[$2.boards]:-trbe}" &&
			among "$KERNEL" "${RECIPE[$2.kernels]:-$KERNEL}" &&
			[[ -z ${RECIPE[$2.slow]:-} || -n ${SLOW:-} ]]
	fi
}

# in_background COMMAND...: waits for a free core first.
in_background() {
	while [ "$(jobs -pr | wc -l)" -ge "${JOBS:-$(nproc)}" ]; do
		wait -n || true
	done
	"$@" &
}

# Reading all the kernel's symbols takes most of a short recording's time. A
# recipe that traces only user space does without.
commands_of() {
	local commands=${RECIPE[$1.commands]}

	if [[ ${RECIPE[$1.kallsyms]:-} != all && $commands == *cs_etm/* ]] &&
	   ! grep -qP 'cs_etm/(?![^/]*/u\b)' <<<"$commands"; then
		echo abridge-kallsyms
	fi
	printf '%s\n' "$commands"
}

# One instruction more changes all that follows in a boot. The folder that perf was built in
# shows only in its debug information and its build ID, so the guest gets neither.
make_plain_perf() {
	printf '\4\0\0\0\24\0\0\0\3\0\0\0GNU\0%20s' 'the perf of a guest' >"$SCRATCH/note"
	aarch64-linux-gnu-objcopy --strip-debug --update-section .note.gnu.build-id="$SCRATCH/note" \
		"$GUEST_PERF" "$SCRATCH/perf"
}

# record_and_judge FOLDER SETTINGS NAME...: one boot.
record_and_judge() {
	local folder=$1 name file

	eval "export $2"
	stage "$folder" "${RECIPE_MODULES[@]}"
	[ -n "${DEBUG_INFO:-}" ] || cp "$SCRATCH/perf" "$folder/symfs/usr/bin/"
	for name in "${@:3}"; do
		(cd "$folder/symfs"; eval "${RECIPE[$name.stage]:-}")
		add_job "$folder" "$name" "$(commands_of "$name")"
	done
	boot "$folder" || true

	mkdir -p "$OUT/$BOARD"
	for name in "${@:3}"; do
		mkdir -p "$folder/$name"
		mv "$folder/$name" "$OUT/$BOARD/"
		for file in truth intake symfs .debug console vmlinux; do
			[[ ! -e $folder/$file || -e $OUT/$BOARD/$name/$file ]] ||
				ln -sr "$folder/$file" "$OUT/$BOARD/$name/"
		done
		judge "$BOARD/$name"
	done
}

# record_all BOARD/NAME...
# Recipes with the same settings share boots, and those with the most recipes go first.
record_all() {
	local -A groups
	local id settings names

	for id; do
		settings=${RECIPE[${id#*/}.boot]:-}
		groups["BOARD=${id%/*} ${settings//$'\n'/ }"]+=" ${id#*/}"
	done
	for settings in "${!groups[@]}"; do
		settings=$settings awk -v most=$RECIPES_PER_BOOT '{
			boots = int((NF + most - 1) / most)
			for (i = 1; i <= NF; i++)
				names[i % boots] = names[i % boots] " " $i
			for (i = 0; i < boots; i++)
				print int(NF / boots) "\t" ENVIRON["settings"] "\t" names[i]
		}' <<<"${groups[$settings]}"
	done | sort -snr >"$SCRATCH/boots"

	while IFS=$'\t' read -r _ settings names; do
		# shellcheck disable=SC2086 # a list of names
		in_background record_and_judge "$OUT/boots/$((++boots))" "$settings" $names
	done <"$SCRATCH/boots"
	wait
}

for word in "${words[@]}"; do
	[[ -n ${RECIPE[$word.topic]:-} || -e $MACHINE/recipes/$word.sh ]] ||
		die "There is no recipe or topic \"$word\" in $MACHINE/recipes."
done
chosen=()
for board in "${BOARDS[@]}"; do
	for name in "${RECIPE_NAMES[@]}"; do
		! is_chosen "$board" "$name" || chosen+=("$board/$name")
	done
done
[ ${#chosen[@]} -gt 0 ] || die "None of these recipes ${rescore:+is in $OUT and }fits the settings."

make_scratch
touch "$SCRATCH/results"
if [ -n "$rescore" ]; then
	for id in "${chosen[@]}"; do
		in_background judge "$id"
	done
else
	claim_folder "$OUT"
	prepare "${RECIPE_PACKAGES[@]}"
	make_plain_perf
	boots=0
	record_all "${chosen[@]}"
fi
wait

passed=$(grep -c '^ok ' "$SCRATCH/results" || true)
skipped=$(grep -c '^skip ' "$SCRATCH/results" || true)
# This also counts the recipes of a boot that could not be set up.
failed=$((${#chosen[@]} - passed - skipped))
echo "The recordings are in $OUT."
echo "$passed passed, $failed failed, $skipped skipped"
[ "$failed" -eq 0 ]
