#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# run.sh COMMANDS
#
# Run COMMANDS in bash on the emulated machine, and keep in OUT what they
# write to their working directory.

# shellcheck source=tests/machine/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=tests/machine/prepare.sh
. "$MACHINE/prepare.sh"
# shellcheck source=tests/machine/boot.sh
. "$MACHINE/boot.sh"
# shellcheck source=tests/machine/recipe.sh
. "$MACHINE/recipe.sh"

[ -n "${1:-}" ] || die "Name the commands, as in:" \
	"  make run-kernel CMD='perf record -e cs_etm//u -e cycles/period=10007/u -- work threads'"
[ -d "${GUEST_FILES:-.}" ] || die "GUEST_FILES=$GUEST_FILES is not a folder."
OUT=$(realpath -m "${OUT:-$BUILD/machine/run}")
PERF=${PERF:-$BUILD/perf}
read -ra packages <<<"${GUEST_PACKAGES:-}"
read -ra modules <<<"${GUEST_MODULES:-}"

claim_folder "$OUT"
prepare "${RECIPE_PACKAGES[@]}" "${packages[@]}"
stage "$OUT" "${RECIPE_MODULES[@]}" "${modules[@]}"
[ -z "${GUEST_FILES:-}" ] || rsync -aK "$GUEST_FILES/" "$OUT/symfs/"
add_job "$OUT" job "$1"

say BOOT "the ${BOARD:-trbe} board"
boot "$OUT" || die "$(tail -n 40 "$OUT/console")" \
	"The guest did not finish. If it needs more time, raise TIME_LIMIT=SECONDS."
rsync -a --remove-source-files "$OUT/job/" "$OUT/"
rm -r "$OUT/job"

cd "$OUT"
cat output
cat log >&2
grep -Ev -f <(entries known-warnings) dmesg | sed 's/^/kernel: /' >&2 || true
echo "The files are in $OUT."
if [ -e perf.data ]; then
	cat <<-EOF
	To decode the recording, and to compare its stacks with what the CPUs executed:
	  $(printf '%q ' "$PERF" script -i "$OUT/perf.data" --symfs "$OUT/symfs")\\
	      --itrace=L16 -F ip,sym,brstacksym
	  $(printf '%q ' "$MACHINE/score.py" --perf "$PERF" "$OUT")
	EOF
fi
exit "$(<status)"
