#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# [RUNNER=COMMAND] run.sh PERF [PART OF A DESCRIPTION...]
#
# Run the overlay's shell tests and the "CoreSight" C suites with PERF. A skip
# is a failure, unless the test needs something that no package can provide.

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/../../scripts/lib.sh"

make_scratch
mkdir "$SCRATCH/bin" "$SCRATCH/tests"

# Tests run "perf" from PATH, and perf puts its own folder first there. So the
# binary sits beside a script of that name, which can start it under the runner.
ln -s "$(realpath -e "$1")" "$SCRATCH/bin/perf.real"
printf '#!/bin/bash\nexec %s %q "$@"\n' "${RUNNER:-}" "$SCRATCH/bin/perf.real" >"$SCRATCH/bin/perf"
chmod +x "$SCRATCH/bin/perf"
shift

# perf test takes the executable scripts in ./tests/shell. Upstream's stay, as libraries.
cp -r "$BUILD"/linux/tools/perf/tests/{shell,cs-sim} "$SCRATCH/tests/"
ln -s "$BUILD/linux/tools/perf/scripts" "$SCRATCH/scripts"
cd "$SCRATCH"
find tests -name '*.sh' ! -exec test -e "$TOP/tools/perf/{}" \; -exec chmod -x {} +

export PATH=$SCRATCH/bin:$PATH CS_REQUIRE_TOOLS=1 CS_BASE_PERF=$BUILD/base-perf COLUMNS=200
if [ $# -eq 0 ]; then
	mapfile -t descriptions < <(find tests -name '*.sh' -executable -exec awk \
		'FNR == 1 { found = 0 }
		 !found && sub(/^# +/, "") && !/^SPDX/ { sub(/ \(exclusive\)/, ""); print; found = 1 }' {} +)
	set -- CoreSight "${descriptions[@]}"
fi

# Neither qemu-user nor, on Debian, an ordinary user can open perf events.
may_skip="hardware|built for Arm|: perf record|cannot open events"
[ -z "${MINIMAL:-}" ] || may_skip+="|debuginfod|capstone"
perf check feature -q libpython || may_skip+="|Python scripts"

# Allocations can be made to fail only in a program of this machine, with the C library's malloc.
if [ -n "${RUNNER:-}" ] || grep -q __asan_init "$SCRATCH/bin/perf.real"; then
	may_skip+="|lack of memory"
else
	export CS_PERF=$SCRATCH/bin/perf.real
fi

# perf test would start them all at once. Each one's output is held until it ends.
# shellcheck disable=SC2016 # the inner shell expands these
perf test list "$@" 2>&1 | sed -n 's/^ *\([0-9]*\): .*/\1/p' |
	xargs -r -n 1 -P "${JOBS:-$(nproc)}" bash -c 'perf test -v "$0" >"$0.log" 2>&1 ||
		grep -q FAILED "$0.log" || echo "$0: perf test itself: FAILED!" >>"$0.log"
		flock . sed "/^=== Test Summary/Q" "$0.log"' | awk -v may_skip="$may_skip" '
	/^$|: Running |rlimit.MEMLOCK/ { next }
	{ print; fflush() }
	!/^ *[0-9.]+: / { next }
	/: Ok$/ { passed++ }
	/: FAILED!$/ { failed++ }
	/: Skip( \(.*\))?$/ {
		if ($0 ~ may_skip) {
			skipped++
		} else {
			failed++
			print "This counts as a failure: the test has all it needs here."
		}
	}
	END {
		printf "%d passed, %d failed, %d skipped\n", passed, failed, skipped
		exit failed || !passed
	}'
