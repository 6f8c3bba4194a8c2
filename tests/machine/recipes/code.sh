# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Finding the code that ran: the vDSO, a program's file, and a JIT's.

# shellcheck disable=SC2016 # the guest and the checks expand these

# The vDSO and its symbols come from the recording, with no cache and on any host.
check_saved_vdso() {
	score
	"$PERF" --buildid-dir "$PWD/none" script -f --no-itrace -F ip,sym 2>/dev/null |
		grep -c __kernel_clock_gettime >/dev/null
}
recipe saved-vdso "perf record -N $USER_TRACE -- work vdso 300" check=check_saved_vdso

# With no build ID, the inode shows that the program is not the one that ran.
recipe replaced-file "mount -t tmpfs none /tmp; cp /work-no-id /tmp/work
	perf record $USER_TRACE -- /tmp/work spin 20
	stacks() { perf script --itrace=L -F brstack \"\$@\" | wc -w; }
	stacks >before
	mkdir -p /kept/tmp; cp /tmp/work /kept/tmp/; ln -s /usr /lib /kept/
	cp /tmp/work /tmp/new; mv /tmp/new /tmp/work
	stacks >after
	stacks --symfs /kept >remedied
	umount /tmp" \
	stage='aarch64-linux-gnu-objcopy -R .note.gnu.build-id usr/bin/work work-no-id' \
	check='cmp before remedied; [ "$(<after)" -lt $(($(<before) / 2)) ]' \
	says='/tmp/work has no build ID, and was written or replaced' may_say='got no branch history'

# Each limit is too low to read the program, and then is raised as perf advises.
# The build ID cache may have a copy from an earlier recipe.
recipe file-limits "mount -t tmpfs none /tmp; cp /usr/bin/work /tmp/
	perf record -N $USER_TRACE -- /tmp/work spin 20
	stacks() { (ulimit \"\$@\"; exec perf --buildid-dir /tmp/none script --itrace=L -F brstack) | wc -w; }
	stacks -v unlimited >whole
	for n in {4..20}; do stacks -n \$n 2>said >few; ! grep -A 1 'Too many.*Branches' said >&2 || break; done
	stacks -n 1024 >more
	truncate -s 8G /tmp/work
	stacks -v 4000000 >little
	stacks -v 16000000 >much
	umount /tmp" \
	check='cmp whole more; cmp whole much; (($(<few) < $(<whole) && $(<little) < $(<whole)))' \
	says='Too many open files.*ulimit -n' says='Cannot allocate memory.*ulimit -v' \
	may_say='followed code that could not be read'

# jit_recipe NAME OPTIONS-OF-RECORD ARGUMENTS-OF-JIT OPTIONS-OF-SCORE [KEY=VALUE...]
jit_recipe() {
	recipe "$1" "perf record $2 -e cs_etm//u -e cycles/period=1009/u -- jit $3" \
		check="check_jit $1 $4" "${@:5}"
}

check_jit() {
	mkdir -p "symfs/out/$1"
	cp jit-*.dump "symfs/out/$1/"
	decode inject --jit -i perf.data -o jitted.data
	readelf -h "$(find "symfs/out/$1" -name 'jitted-*' -print -quit)" | grep -q AArch64
	score --data jitted.data "${@:2}"
	decode report -i jitted.data --itrace=L -b --stdio | grep -cE '(jitted_|collatz).*(jitted_|collatz)' >/dev/null
}

# The same for a recording made with -k 1, as real runtimes need.
check_monotonic_jit() {
	decode script --no-itrace --ns -F cpu,time,ip | "$MACHINE/shift-clock.py" truth perf.data clock
	check_jit "$@" --clock-from clock
}

jit_recipe jit-fill '' 'fill 300 ticks' ''
jit_recipe jit-replace '' 'replace 300 ticks' ''
recipe jit-monotonic "perf record -k 1 -e cs_etm//u -e cycles/period=1009/u -- jit replace 300" \
	check='check_monotonic_jit jit-monotonic --whole 95' may_say='got no branch history|was replaced'
jit_recipe jit-move '' 'move 300 ticks' '--whole 70' says='moved a JIT function' \
	may_say='got no branch history'

recipe jit-many "perf record -m,16M $USER_TRACE -- jit fill 100000 ticks" slow=1 \
	check='check_jit jit-many'

# A real runtime. Its package would slow down every other run.
if [ -n "${SLOW:-}" ]; then
	guest_packages nodejs
	recipe node "perf record -k 1 -m,16M -e cs_etm//u -e cycles/period=100003/u -- node --perf-prof -e '
		function collatz(n) { let s = 0; for (; n > 1; s++) n = n % 2 ? 3 * n + 1 : n / 2; return s }
		let sum = 0; for (let i = 1; i < 30000; i++) sum += collatz(i)'" \
		check='check_monotonic_jit node --whole 80' may_say='JIT|got no branch history'
fi
