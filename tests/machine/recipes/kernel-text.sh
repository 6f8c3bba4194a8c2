# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The kernel's code, as it patches itself and as modules and BPF programs come and go.

# shellcheck disable=SC2016 # the guest and the checks expand these

# Without the saved code, a vmlinux gives shorter stacks and no wrong ones. A module's file does
# not say where its PLT was, which perf tells if an interrupt or a sync falls there.
WITH_VMLINUX=(kernels=debian stage='cp "$KERNEL_FOLDER/Image" .'
	      says='does not hold the kernel' may_say='followed code that could not be read'
	      may_say='\.ko\.xz does not show which of its code')

score_with_vmlinux() {
	[ -e vmlinux.made ] || "$MACHINE/image-to-vmlinux.py" symfs/Image kallsyms vmlinux.made
	score --kernel "$@" -- -k "$PWD/vmlinux.made"
}

# Each patch site ends a history, so ask only that some are not empty.
has_short_stacks() {
	score_with_vmlinux --whole 0 "$@" | tee verdicts
	grep -q ' short' verdicts
}

# The kernel's code is saved with no option, in a plain file, and wins over -k.
check_saved_text() {
	[ -f perf.data ]
	score --kernel
	score_with_vmlinux
	"$MACHINE/messages.py" messages
	has_short_stacks --data unsaved.data
}
recipe saved-text "$COPY_KALLSYMS; perf record $FULL_TRACE -- work module 200
	perf record --no-kcore -o unsaved.data $FULL_TRACE -- work module 60
	cp /proc/kallsyms ." "${WITH_VMLINUX[@]}" check=check_saved_text

# A static key in the scheduler is the same at the end as at the start.
FLIP_A_KEY="bash -ec 'echo 1 >/proc/sys/kernel/sched_schedstats; work pingpong 300
	echo 0 >/proc/sys/kernel/sched_schedstats'"
CHANGED=(kernels=debian says='was patched, loaded or removed'
	 may_say='got no branch history:( [0-9]+ (followed code that could not be read|fell where trace)[^0-9]*)+$')

# Only the breakpoint shows this. About a quarter of the histories run through the key.
recipe flipped-key "$COPY_KALLSYMS; perf record -m,16M $FULL_TRACE -- $FLIP_A_KEY" "${CHANGED[@]}" \
	check='score --kernel --whole 50; never_astray'

# never_astray [OPTION...]: no walk through the code was contradicted by the trace.
never_astray() {
	"$PERF" script --force --symfs symfs --itrace=e -F comm "$@" >errors 2>/dev/null
	! grep -m 3 -E 'not what ran|does not fit' errors
}

# The remedy is to make the change first.
recipe key-set-before "$COPY_KALLSYMS; echo 1 >/proc/sys/kernel/sched_schedstats
	perf record $FULL_TRACE -- work pingpong 300
	echo 0 >/proc/sys/kernel/sched_schedstats" kernels=debian score=--kernel

recipe removed-module "$COPY_KALLSYMS; perf record -m,16M $FULL_TRACE -- bash -ec '
		work module 20; umount /proc/sys/fs/binfmt_misc; rmmod binfmt_misc'
	modprobe binfmt_misc; mount -t binfmt_misc none /proc/sys/fs/binfmt_misc" "${CHANGED[@]}" \
	check='score --kernel --whole 70; never_astray'

# The module's code reads the same before and after, but another may have run in its place.
check_reloaded_module() {
	score --kernel --whole 70
	"$PERF" script --force --symfs symfs --itrace=b -F ip,dso,addr >branches 2>/dev/null
	grep -q '=> .*binfmt_misc' branches
	! grep -m 3 'binfmt_misc.* => .*binfmt_misc' branches
}
recipe reloaded-module "$COPY_KALLSYMS; perf record -m,16M $FULL_TRACE -- bash -ec '
		work module 20; umount /proc/sys/fs/binfmt_misc; rmmod binfmt_misc
		modprobe binfmt_misc; mount -t binfmt_misc none /proc/sys/fs/binfmt_misc'" \
	"${CHANGED[@]}" check=check_reloaded_module

# unwatched_recipe NAME COMMANDS [KEY=VALUE...]: neither copy may be used.
unwatched_recipe() {
	recipe "$1" "$COPY_KALLSYMS; cp /proc/kallsyms .; $2" "${WITH_VMLINUX[@]}" "${@:3}" \
		says='could not follow the kernel.s patches' may_say='is in no file|CPU 1 went offline' \
		check='has_short_stacks; never_astray -k "$PWD/vmlinux.made"'
}

# The CPU has six. Every other recipe follows the remedy.
unwatched_recipe no-breakpoint "perf stat -a -o /dev/null $(printf ' -e mem:%d:x' 4 8 12 16 20 24) -- \
	perf record --kcore -m,16M $FULL_TRACE -- $FLIP_A_KEY" \
	says='Cannot set hardware breakpoints.* too few are free'
unwatched_recipe text-hotplug "perf record -m,16M $FULL_TRACE -- bash -ec '
		online=/sys/devices/system/cpu/cpu1/online; echo 0 >\$online; echo 1 >\$online
		work spin 100'" says='a CPU went offline or came online'

# ftrace patches more than can be followed.
unwatched_recipe text-ftrace "mount -t tracefs none /sys/kernel/tracing
	perf record -m,16M $FULL_TRACE -- bash -ec 'cd /sys/kernel/tracing; echo 0 >tracing_on
		echo \"s*\" >set_ftrace_filter; echo function >current_tracer; echo nop >current_tracer'" \
	slow=1 says='patched too much' may_say='AUX data lost|got no branch history'

# A perf that neither saves nor watches the code leaves only the copy of --kcore. It is used
# until the trace contradicts it.
check_kcore_alone() {
	"$MACHINE/unsave-text.py" perf.data alone.data
	score --kernel --data alone.data "$@"
}
recipe kcore-alone "$COPY_KALLSYMS; perf record --kcore $FULL_TRACE -- work module 200" \
	check=check_kcore_alone
recipe kcore-flipped "$COPY_KALLSYMS; perf record --kcore -m,16M $FULL_TRACE -- $FLIP_A_KEY" \
	kernels=debian check='check_kcore_alone --whole 0' says='patched after --kcore made its copy' \
	may_say='followed code that could not be read'

# bpf_recipe NAME COMMANDS [KEY=VALUE...]: one program is there from the start.
bpf_recipe() {
	recipe "$1" "mount -t bpf none /sys/fs/bpf; trap 'umount /sys/fs/bpf' EXIT
		bpf load /sys/fs/bpf/early 9; $2" kernels=debian "${@:3}"
}

bpf_recipe bpf-before "perf record $FULL_TRACE -- bpf run /sys/fs/bpf/early 10000" \
	check='score --kernel; decode script -F ip,sym --no-itrace | grep -c bpf_prog_ >/dev/null'

# A process that is not traced loads another, and removes it, so no record tells of it.
bpf_recipe bpf-passing "mkfifo /tmp/ask /tmp/done
	(read -r _ </tmp/ask; bpf load /sys/fs/bpf/late 12; echo >/tmp/done
	 read -r _ </tmp/ask; rm /sys/fs/bpf/late; sleep 0.2; echo >/tmp/done) &
	perf record -m,16M $FULL_TRACE -- bash -ec 'turn() { echo >/tmp/ask; read -r _ </tmp/done; }
		turn; bpf run /sys/fs/bpf/late 2000; turn; bpf run /sys/fs/bpf/early 20000'
	rm /tmp/ask /tmp/done" "${CHANGED[@]}" check='score --kernel --whole 80; never_astray'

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

# TRBE refuses to work with KPTI.
recipe kpti "$COPY_KALLSYMS; perf record $FULL_TRACE -- work syscalls 100" score=--kernel boards=etr \
	boot=KERNEL_ARGS=kpti=1 warns='TRBE'
