# SPDX-License-Identifier: GPL-2.0
#
# Sum up the test kernel's logs, one file to a boot, and exit with 1 on any
# failure. A boot that warns, crashes or stops short counts as a failed test.

function fail(what) {
	printf "FAIL %s: %s\n%s", model, what, details
	details = ""
	failed++
}

function end_boot() {
	# The BPF suite runs as init, so it comes last.
	if (suite != "lbr_bpf" || suites < 2 || results != planned)
		fail("the tests did not run to the end")
	summary = summary sprintf("%-26s %3d ok, %2d not ok, %2d for other CPUs\n",
				  model, passed - passed_before, failed - failed_before, skipped)
}

FNR == 1 {
	if (NR > 1)
		end_boot()
	model = FILENAME
	gsub(/.*\/|\.log$/, "", model)
	suite = details = ""
	suites = planned = results = skipped = 0
	passed_before = passed
	failed_before = failed
}

/^    # Subtest: /		{ suite = $3; suites++; next }
/^    1\.\.[0-9]+$/		{ planned += substr($1, 4); details = ""; next }
/^    ok .* # SKIP/		{ results++; skipped++; details = ""; next }
/^    ok /			{ results++; passed++; details = ""; next }
/^    not ok /			{ results++; fail(suite "." $4); next }
/^    /				{ details = details $0 "\n"; next }

/WARNING:|BUG:|Oops|Kernel panic|NMI received for unknown|^QEMU failed/ {
	details = ""
	fail($0)
}

END {
	end_boot()
	printf "%s%d passed, %d failed\n", summary, passed, failed
	exit failed > 0
}
