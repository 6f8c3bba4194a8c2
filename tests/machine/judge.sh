# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Judging, on the host, what a recipe left behind.

# For a recipe's check: compares the stacks with the truth. It takes score.py's options.
score() {
	"$MACHINE/score.py" . "$@" 2>>messages
}

# For a recipe's check: perf COMMAND, told where the guest's code is.
decode() {
	"$PERF" "$1" --force --symfs "$PWD/symfs" "${@:2}" 2>>messages
}

# A report from WARN() or the like is judged by its first line.
check_kernel_log() {
	! sed '/cut here/d; /^WARNING:/,/end trace/{ /^WARNING:/!d }' dmesg |
		grep -Ev -f <(entries known-warnings; setting "$1" warns) |
		sed 's/^/kernel warning: /' | grep .
}

check_messages() {
	local options=() key pattern

	for key in says may_say; do
		while read -r pattern; do
			options+=("--${key/_/-}=$pattern")
		done < <(setting "$1" $key)
	done
	"$MACHINE/messages.py" "$OUT/$1/log" messages "${options[@]}"
}

# check_recipe BOARD/NAME: works on links to the files, so that a kept run stays as it is.
check_recipe() {
	local folder=$OUT/$1 check faults=0

	if [ ! -e "$folder/status" ]; then
		echo "The guest did not finish this recipe. Its console ends with:"
		tail -n 25 "$folder/console"
		return 1
	fi
	cd "$(mktemp -d -p "$SCRATCH")" || return
	find "$folder/" -mindepth 1 -maxdepth 1 -exec ln -s -t . {} +
	touch messages

	if [ "$(<status)" != 0 ]; then
		echo "The guest's commands ended with status $(<status):"
		tail -q -n 15 output log
		return 1
	fi
	check=$(setting "$1" check)
	# A condition would turn off "set -e" within the check.
	(set -eE
	 trap 'echo "failed: $BASH_COMMAND" >&2' ERR
	 eval "${check:-score $(setting "$1" score | tr '\n' ' ')}") &
	wait $! || faults=1
	check_messages "$1" || faults=1
	check_kernel_log "$1" || faults=1
	rm -rf "$PWD"
	return $faults
}

# known_reason BOARD/NAME: prints why that recipe is known to fall short, if it is.
known_reason() {
	local pattern reason

	entries known-short | while read -r pattern reason; do
		# shellcheck disable=SC2053 # a pattern
		[[ $1 != $pattern ]] || echo "$reason"
	done
}

# judge BOARD/NAME: prints the result, and adds it to $SCRATCH/results.
judge() {
	local report=$SCRATCH/${1/\//.}.report result=ok reason

	check_recipe "$1" >"$report" 2>&1 </dev/null &
	if ! wait $!; then
		reason=$(known_reason "$1")
		result=${reason:+skip}
	fi
	echo "${result:=FAIL} $1" >>"$SCRATCH/results"
	{
		say "$result" "$1$(sed -n '/^[0-9]* samples/{ s/^/: /p; q }' "$report")"
		[ "$result" != skip ] || say '' "known to fall short: $reason"
		[[ $result != FAIL && -z ${DETAILS:-} ]] || sed 's/^/            /' "$report"
	} >"$report.shown"
	cat "$report.shown"
}
