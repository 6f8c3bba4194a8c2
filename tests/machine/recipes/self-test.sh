# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The judge must notice each kind of fault that it is there for.

# rejects TEXT COMMAND...
rejects() {
	local said

	! said=$("${@:2}") || die "$said" "Did not fail: ${*:2}"
	[[ $said == *"$1"* ]] || die "$said" "Expected: $1"
}

# score_edited SED-SCRIPT
score_edited() {
	sed -E "$1" stacks >edited
	score --text edited
}

check_the_judge() {
	decode script --ns --itrace=L64 -F tid,cpu,time,event,ip,brstack >stacks
	score_edited ''
	rejects ' 1 wrong' score_edited '50s,/0x,/0x1,40'
	rejects ' 1 unmatched' score_edited '50s,/u: +,&1,'
	rejects 'Too few' score_edited '1~20s, 0x.*,,'
	rejects 'Too few' score_edited '1~20s, 0x[^ ]* *$,,'
	rejects 'Too few' score_edited d

	printf '%s\n' Warning: '3 of 200 samples got no branch history:' '  3 were lost.' >said
	rejects 'needless message' "$MACHINE/messages.py" said
	rejects 'missing message' "$MACHINE/messages.py" said --may-say 'were lost' --says 'too late'

	rejects 'kernel warning: a drill' check_kernel_log no-such-recipe
}

recipe judge "perf record $USER_TRACE -- work spin 200; echo '<4>a drill' >/dev/kmsg" \
	check=check_the_judge warns='^a drill$'
