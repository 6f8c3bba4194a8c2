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
	score --kernel --data unsaved.data --whole 5 -- -k "$PWD/vmlinux.made"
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

# jit_recipe NAME OPTIONS-OF-RECORD ARGUMENTS-OF-JIT OPTIONS-OF-SCORE [KEY=VALUE...]
jit_recipe() {
	recipe "$1" "perf record $2 -e cs_etm//u -e cycles/period=1009/u -- jit $3" \
		check="check_jit $1 $4" "${@:5}"
}

check_jit() {
	mkdir -p "symfs/out/$1"
	cp jit-*.dump "symfs/out/$1/"
	decode inject --jit -i perf.data -o jitted.data
	readelf -h "symfs/out/$1"/jitted-*-1.so | grep -q AArch64
	score --data jitted.data "${@:2}"
	decode report -i jitted.data --itrace=L -b --stdio | grep -c 'jitted_.*jitted_' >/dev/null
}

jit_recipe jit-fill '' 'fill 300 ticks' ''
jit_recipe jit-replace '' 'replace 300 ticks' ''
jit_recipe jit-move '' 'move 300 ticks' '--whole 70' says='moved a JIT function' \
	may_say='got no branch history'
