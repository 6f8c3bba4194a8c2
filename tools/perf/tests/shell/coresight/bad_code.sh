#!/bin/bash
# CoreSight bad input: code that cannot be read
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=tools/perf/tests/shell/coresight/lib/sim.sh
. "$(dirname "$0")/lib/sim.sh"

library=/usr/lib/libsecond.so
cp -r symfs intact

# check NAME FILE PATTERN...: only histories through FILE are cut, and it is named once.
check() {
	cs_check_stacks "$1" --some gap
	cs_said "$1" "${@:3}"
	cs_equal "messages about $2" 1 "$(grep -cF "$2" "$1.err")"
	cp -r intact/. symfs
}

for ids in mmap header; do
	cs_record "$ids" --build-ids "$ids" --unreadable "$library" --period 1009 --threads 2 \
		--instructions 1e6 mix
	rm "symfs$library"
	check "$ids" "$library" 'is missing' 'perf archive' '--symfs' 'debuginfod'

	cp symfs/usr/lib/libfirst.so "symfs$library"
	check "$ids" "$library" 'another build' 'perf archive'
done

# With no build ID to go by, only the ELF header tells. This one says x86-64.
cs_record none --build-ids none --unreadable "$library" --period 1009 --instructions 1e6 mix
printf '\x3e' | dd of="symfs$library" bs=1 seek=18 conv=notrunc status=none
check none "$library" 'another architecture'

# A file that is there is not called missing.
cs_record denied --unreadable "$library" --period 1009 --instructions 1e6 mix
cc -shared -fPIC -o refuse.so -x c - <<-'EOF'
	#define _GNU_SOURCE
	#include <errno.h>
	#include <stdlib.h>
	#include <string.h>
	#include <sys/syscall.h>
	#include <unistd.h>

	int open64(const char *path, int flags, int mode)
	{
		if (!strstr(path, "libsecond"))
			return syscall(SYS_openat, -100, path, flags, mode);
		errno = atoi(getenv("ERRNO"));
		return -1;
	}
EOF
# That cannot be loaded into a perf for another machine, or one with a sanitizer.
if [ "$(LD_PRELOAD=$PWD/refuse.so perf version 2>&1)" = "$(perf version)" ]; then
	perf() { LD_PRELOAD=$PWD/refuse.so command perf "$@"; }
	ERRNO=13 check denied "$library" 'cannot be read: Permission denied' 'user who may read'
	ERRNO=24 check denied "$library" 'cannot be read: Too many open files' 'ulimit -n'
	ERRNO=12 check denied "$library" 'cannot be read: Cannot allocate memory' 'ulimit -v'
	unset -f perf
fi

cs_record jit --anonymous "$library" --period 1009 --instructions 1e6 mix
check jit JIT 'anonymous' 'inject --jit'

# The branches before and after such code are still there, and none is made up.
cs_record path --path --instructions 4e5 mix
rm "symfs$library"
cs_branches path --itrace=b | awk '/branches/ && $(NF - 2) != 0 && $NF != 0 { print $(NF - 2), $NF }' |
	sort -u >found
awk '{ print $3, $4 }' path.path | sort -u >expected
cs_equal "invented branches" "" "$(comm -23 found expected)"
# The program's code is less than 64 KiB, and starts on such a boundary.
inside=$(awk '$6 == "/usr/bin/mix" { sub(/....$/, "....", $3); print $3 }' path.maps)
cs_equal "branches within the program" "$(grep -c "^$inside $inside$" expected)" \
	"$(grep -c "^$inside $inside$" found)"
cp -r intact/. symfs

kernel=(--trace uk --period 1009 --instructions 5e5 mix)
cs_record kernel --event uk --unreadable vmlinux "${kernel[@]}"
cs_record user-event --event u "${kernel[@]}"
cs_record module --event uk --unreadable driver.ko "${kernel[@]}"
rm symfs/vmlinux
cs_check_stacks user-event --some zero-ip
check kernel "kernel's code" 'is missing' 'Record as root' ' -k '
rm symfs/lib/modules/*/driver.ko
check module driver.ko 'is missing'
