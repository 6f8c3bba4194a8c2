#!/bin/sh -e
# SPDX-License-Identifier: GPL-2.0
#
# Until the end of the job, /proc/kallsyms holds only the bounds of the kernel.

[ -e /etc/kallsyms ] || grep -E ' _s?(text|etext|edata|end)$' /proc/kallsyms >/etc/kallsyms
mount --bind /etc/kallsyms /proc/kallsyms
