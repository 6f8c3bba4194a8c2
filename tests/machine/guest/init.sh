#!/bin/busybox sh
# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
#
# The guest's first process. It runs each script in /jobs in a folder of its
# own, and sends that to the host at once, so that a crash loses no earlier job.
# Beside the job's files are its "output", "log" (standard error) and "status",
# and the kernel's warnings in "dmesg".

/bin/busybox mkdir -p /proc /sys /dev /tmp /root/.debug /out /busybox
/bin/busybox chmod 1777 /tmp
/bin/busybox --install -s /busybox
export PATH=/usr/bin:/usr/sbin:/busybox HOME=/root PERF_PAGER=cat
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs dev /dev
ln -s /proc/self/fd /dev/fd
ln -s fd/0 /dev/stdin
ln -s fd/1 /dev/stdout
ln -s fd/2 /dev/stderr
exec </dev/null >/dev/console 2>&1

xargs /usr/sbin/modprobe -qa </etc/modules
mount -t binfmt_misc none /proc/sys/fs/binfmt_misc

while read -r job <&3; do
	mkdir -p "/out/$job"
	cd "/out/$job" || exit
	# The kernel lowers the limit when sampling is dense.
	echo 25 >/proc/sys/kernel/perf_cpu_time_max_percent
	echo 100000 >/proc/sys/kernel/perf_event_max_sample_rate
	# perf record would write its data to standard output if that were a pipe.
	/usr/bin/bash -e "/jobs/$job" >output 2>log 3<&-
	echo $? >status
	kill -KILL -1 2>/dev/null
	umount -l /proc/kallsyms 2>/dev/null
	/usr/bin/dmesg --read-clear --notime --level=emerg,alert,crit,err,warn >dmesg
	cd /out || exit
	tar c "$job" | hostcat "$job.tar"
	rm -rf "$job"
done 3</jobs/.order

tar c -C /root .debug | hostcat build-ids.tar
poweroff -f
