#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# all.sh TARGET...
#
# Make each target, even after one has failed, and add up their closing
# "N passed, N failed" lines.

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/../scripts/lib.sh"

make_scratch
passed=0
failed=0

for target; do
	status=0
	"${MAKE:-make}" -C "$TOP" "$target" | tee "$SCRATCH/log" || status=$?
	read -r good bad < <(awk '/^[0-9]+ passed, [0-9]+ failed/ { good = $1; bad = $3 }
				  END { print good + 0, bad + 0 }' "$SCRATCH/log")
	# A target that broke before it could count anything is a failure too.
	((bad > 0 || (status == 0 && good > 0))) || bad=1
	passed=$((passed + good))
	failed=$((failed + bad))
done

echo
echo "$passed passed, $failed failed"
[ "$failed" -eq 0 ]
