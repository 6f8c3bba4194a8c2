# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# One boot of the machine, after prepare. Its folder ends up with:
#
#   symfs/    the guest's root, which is also where perf finds the code that ran
#   .debug/   the guest's build ID cache
#   truth     what the CPUs executed; see truth.py
#   intake    what the sinks wrote; see intake.py
#   console   the serial port
#   NAME/     for each job, what it left in its working directory; see guest/init.sh

BOOT_MODULES=(configfs coresight coresight-etm4x coresight-trbe coresight-funnel coresight-tmc
	      binfmt_misc)

GUEST_DATE=2026-01-01T00:00:00Z

# stage FOLDER MODULE...: makes the guest's root, with those modules there to be loaded.
stage() {
	local root=$1/symfs module release

	mkdir -p "$1"
	cp -a "$GUEST_ROOT" "$root"
	mkdir -p "$root/jobs"
	cp "$MACHINE/guest/init.sh" "$root/init"
	cp "$MACHINE/guest/abridge-kallsyms.sh" "$root/usr/bin/abridge-kallsyms"
	cp "$PROGRAMS"/* "$root/usr/bin/"
	cp "$GUEST_PERF" "$root/usr/bin/perf"
	printf '%s\n' "${BOOT_MODULES[@]}" >"$root/etc/modules"

	if [ -d "$KERNEL_FOLDER/lib/modules" ]; then
		for module in "${BOOT_MODULES[@]}" "${@:2}"; do
			(cd "$KERNEL_FOLDER" && find lib/modules -name "$module.ko*" \
				-exec cp --parents -t "$root/usr" {} +)
		done
	fi
	for release in "$root"/usr/lib/modules/*/kernel; do
		[ -d "$release" ] || continue
		release=${release%/kernel}
		touch "$release"/modules.{order,builtin,builtin.modinfo}
		depmod -b "$root" "${release##*/}"
	done
	[ ! -e "$KERNEL_FOLDER/vmlinux" ] || cp "$KERNEL_FOLDER/vmlinux" "$1/"
}

# add_job FOLDER NAME COMMANDS
add_job() {
	printf '%s\n' "$3" >"$1/symfs/jobs/$2"
	echo "$2" >>"$1/symfs/jobs/.order"
}

# boot FOLDER: fails if the guest did not get to the end.
boot() (
	local cpu=max,sve=off,sme=off,pauth-impdef=on,cntfrq=${COUNTER_HZ:-1000000000} archive

	cd "$1" || exit
	# The guest sees nothing of the host: not its time, its inodes or its order of files.
	find symfs -exec touch -h -d "$GUEST_DATE" {} +
	(cd symfs && find . | LC_ALL=C sort | cpio -o -H newc -R 0:0 --reproducible --quiet) >initrd

	# Under -icount, guest time is a count of instructions, whatever the host's load.
	MODEL_BOARD=${BOARD:-trbe} MODEL_SEED=${SEED:-1} MODEL_TRUTH=truth MODEL_INTAKE=intake \
	timeout --foreground "${TIME_LIMIT:-1200}" "$QEMU" \
		-seed "${SEED:-1}" -rtc base="${GUEST_DATE%Z}",clock=vm -accel tcg,tb-size=256 \
		-M virt,gic-version=3,its=off,virtualization="${VHE:-on}" \
		-cpu "$cpu${MIDR:+,midr=$MIDR}" -smp "${CPUS:-2}" -m "${MEMORY:-1536}" \
		-icount shift=0,sleep=off -nodefaults -display none -serial file:console -no-reboot \
		-semihosting-config enable=on,userspace=on,target=native \
		-kernel "$KERNEL_FOLDER/Image" -initrd initrd \
		-append "console=ttyAMA0 quiet panic=-1 ${KERNEL_ARGS:-}" </dev/null ||
		echo "QEMU ended with status $?." >>console
	rm initrd

	for archive in *.tar; do
		[ -e "$archive" ] || continue
		tar -xmf "$archive" --no-same-owner && rm "$archive"
	done
	# With --symfs, perf looks for the build ID cache there.
	[ -d .debug ] && ln -s ../.debug symfs/
)
