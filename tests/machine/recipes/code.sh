# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Finding the code that ran: the kernel's as it patches itself, the vDSO, and a JIT's.

# shellcheck disable=SC2016 # the guest and the checks expand these

# The kernel's code is saved with no option, in a plain file, and wins over -k. Without it,
# a vmlinux gives shorter stacks and no wrong ones.
check_saved_text() {
	[ -f perf.data ]
	score --kernel
	"$MACHINE/image-to-vmlinux.py" symfs/Image kallsyms vmlinux.made
	score --kernel -- -k "$PWD/vmlinux.made"
	[ ! -s messages ]
	score --kernel --data unsaved.data --whole 1 -- -k "$PWD/vmlinux.made"
}
recipe saved-text "perf record $FULL_TRACE -- work module 60
	perf record --no-kcore -o unsaved.data $FULL_TRACE -- work module 60
	cp /proc/kallsyms ." stage='cp "$KERNEL_FOLDER/Image" .' kernels=debian \
	check=check_saved_text says='does not hold the kernel' \
	may_say='got no branch history'

# The static key is the same at the end as at the start, and the module is gone.
recipe patched-text "perf record -m,16M $FULL_TRACE -- bash -ec '
		work pingpong 100
		echo 1 >/proc/sys/kernel/sched_schedstats; work pingpong 300
		echo 0 >/proc/sys/kernel/sched_schedstats
		umount /proc/sys/fs/binfmt_misc; rmmod binfmt_misc'
	modprobe binfmt_misc; mount -t binfmt_misc none /proc/sys/fs/binfmt_misc" \
	kernels=debian score='--kernel --whole 70' says='was patched, loaded or removed' \
	may_say='got no branch history'

# Each file of a long recording has a copy, and so has a pipe.
check_text_outputs() {
	local files=(perf.data.*)

	[ ${#files[@]} -eq 2 ]
	score --kernel --data "${files[0]}"
	score --kernel --data "${files[1]}"
	score --kernel --data piped.data
}
recipe text-outputs "perf record --switch-output=signal $FULL_TRACE -- bash -c '
		work spin 100; kill -USR2 \$PPID; sleep 5; work spin 100'
	perf record -o - $FULL_TRACE -- work spin 100 >piped.data" check=check_text_outputs slow=1 \
	may_say='got no branch history'

recipe text-denied "echo -1 >/proc/sys/kernel/perf_event_paranoid; chmod 777 .
	user='setpriv --reuid 1000 --regid 1000 --clear-groups env HOME=/tmp'
	\$user perf record $FULL_TRACE -- work spin 10
	\$user perf record --no-kcore $FULL_TRACE -- work spin 10
	echo 2 >/proc/sys/kernel/perf_event_paranoid" \
	check='[ "$(grep -c "Cannot save" log)" = 1 ]' says='Cannot save the kernel.*Permission denied'

# ftrace patches more than can be followed, so no copy is given.
recipe text-ftrace "mount -t tracefs none /sys/kernel/tracing
	perf record -m,16M $FULL_TRACE -- bash -ec 'cd /sys/kernel/tracing; echo 0 >tracing_on
		echo \"s*\" >set_ftrace_filter; echo function >current_tracer; echo nop >current_tracer'" \
	slow=1 kernels=debian score='--kernel --whole 0' says='patched too much' may_say='.'

# TRBE refuses to work with KPTI.
recipe kpti "perf record $FULL_TRACE -- work syscalls 100" score=--kernel boards=etr \
	boot=KERNEL_ARGS=kpti=1 warns='TRBE'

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
