# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The harness for tests of the build, the export and the install. perf's own
# tests are in tools/perf/tests. A file defines functions named test_*, and
# ends with run_tests, or runs steps that depend on each other with try.

# shellcheck source=scripts/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../scripts/lib.sh"
# shellcheck source=tests/tally.sh
. "$TOP/tests/tally.sh"

# same EXPECTED ACTUAL
same() {
	[ "$1" = "$2" ] || die "Expected: $1" "Got:      $2"
}

# prints TEXT COMMAND...: COMMAND succeeds, and says TEXT.
prints() {
	local output

	output=$("${@:2}" 2>&1) || die "$output" "Failed: ${*:2}"
	[[ $output == *"$1"* ]] || die "$output" "Expected: $1"
}

# refuses TEXT COMMAND...: COMMAND fails, and says TEXT.
refuses() {
	local output

	! output=$("${@:2}" 2>&1) || die "$output" "Did not fail: ${*:2}"
	[[ $output == *"$1"* ]] || die "$output" "Expected: $1"
}

# Gives git an identity, which a new machine lacks, and ignores the user's own.
use_test_author() {
	export GIT_CONFIG_COUNT=2 \
		GIT_CONFIG_KEY_0=user.name GIT_CONFIG_VALUE_0="Test Author" \
		GIT_CONFIG_KEY_1=user.email GIT_CONFIG_VALUE_1=test@example.invalid \
		GIT_CONFIG_GLOBAL=/dev/null
}

in_empty_folder() {
	cd "$(mktemp -d -p "$SCRATCH")"
	"$@"
}

# try FUNCTION
try() {
	local name=${1#test_}

	check "${name//_/ }" in_empty_folder "$1"
}

# ONLY=WORD picks the tests whose names start with WORD.
run_tests() {
	local name

	make_scratch
	for name in $(compgen -A function "test_${ONLY:-}"); do
		try "$name"
	done
	tally
}
