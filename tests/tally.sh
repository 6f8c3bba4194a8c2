# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Counting checks, for the scripts that test the project's own commands.

passed=0
failed=0

# check NAME COMMAND...: COMMAND runs in a subshell that stops at its first
# error. Its output is shown only if it fails.
check() {
	local output status

	set +e
	output=$(set -e; "${@:2}" 2>&1)
	status=$?
	set -e

	if [ "$status" -eq 0 ]; then
		say ok "$1"
		passed=$((passed + 1))
	else
		say FAIL "$1"
		printf '%s\n' "$output"
		failed=$((failed + 1))
	fi
}

tally() {
	echo "$passed passed, $failed failed"
	[ "$failed" -eq 0 ]
}
