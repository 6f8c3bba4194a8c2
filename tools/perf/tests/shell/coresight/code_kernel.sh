#!/bin/bash
# CoreSight code that ran: a kernel that patches itself
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=tools/perf/tests/shell/coresight/lib/sim.sh
. "$(dirname "$0")/lib/sim.sh"

source=$CS_SIM_SOURCE/arm64
module=$(echo symfs/lib/modules/*/driver.ko)
busy=(--trace uk --event uk --tick 2000 --period 503 --instructions 3e5 mix)
NOP='\x1f\x20\x03\xd5'

# The fourth instruction of each of these functions is a branch, and is in one of the tables.
cat >tables.S <<-'EOF'
	.macro	tables, alternative, jump, ftrace
	.section .altinstructions, "a"
	__alt_instructions:
		.long	\alternative + 8 - ., 0
		.byte	0, 0, 8, 8
	__alt_instructions_end:
	.section __jump_table, "aw"
	__start___jump_table:
		.long	\jump + 12 - ., 0, 0, 0
	__stop___jump_table:
	.section __patchable_function_entries, "aw"
	__start_mcount_loc:
		.quad	\ftrace + 12
	__stop_mcount_loc:
	.endm
EOF
printf '#include "%s"\n' tables.S "$source/vmlinux.S" >kernel.S
echo 'tables fdget, clear_page, update_curr' >>kernel.S
cs_cc -o symfs/vmlinux -nostdlib -static -no-pie -Wl,-Ttext-segment=0xffff800080000000,-e,_text kernel.S
cp -r symfs ran

# address FUNCTION: of its fourth instruction.
address() {
	printf '%x' $((0x$("${CS_CROSS}nm" ran/vmlinux | sed -n "s/ T $1$//p") + 12))
}

# unpatch FILE OFFSET
unpatch() {
	printf '%b' "$NOP" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

# cut_not_wrong NAME PATTERN: some histories stop, the cause is given once, and no walk went astray.
cut_not_wrong() {
	cs_check_stacks "$1" --min-full 30 --some kernel
	cs_equal "messages that say '$2'" 1 "$(grep -c "$2" "$1.err")"
	cs_perf script "$1" --itrace=e -F comm >errors
	cs_equal "misfits" 0 "$(grep -c 'not what ran' errors)"
}

for name in files saved hole poked directory bpf; do
	cs_record "$name" "${busy[@]}"
done
cs_python recode save-kernel saved
cs_python recode save-kernel hole "$(address fdget)"
cs_python recode save-kernel bpf
mkdir -p kcore/kcore_dir
cs_python recode kcore directory kcore/kcore_dir/kcore

for function in fdget clear_page update_curr; do
	unpatch symfs/vmlinux $((0x$(address $function) - 0xffff800080000000))
done
cut_not_wrong files 'Histories stop wherever it may have been'

# The remedy: the recording's own copy wins over the files, even if one is named.
mv directory.data kcore/data
mv kcore directory.data
for name in saved directory; do
	cs_stacks $name --itrace=L -k "$PWD/symfs/vmlinux" | cs_python check stacks $name --some kernel
	cs_silent $name
done
cut_not_wrong hole 'was patched, loaded or removed during the recording'

# The copy is of no use once the trace has become stacks.
cs_perf inject saved --itrace=L -o injected.data
cs_equal "copies of the text" 0 "$(cs_perf report injected -D | grep -c 'a copy of')"

# The copy has NOPs. The kernel reports that they became branches before the trace, and one a NOP after it.
cs_python recode save-kernel poked
start=$(awk 'NR == 1 { print $2 }' poked.truth)
for function in fdget clear_page update_curr; do
	at=$(address $function)
	cs_python recode poke poked 1 "$at" \
		"$(od -An -tx4 -j $((0x$at - 0xffff800080000000)) -N4 ran/vmlinux)"
done
cp ran/vmlinux symfs/
cs_python recode poke poked $((start + 1000000000)) "$(address fdget)" d503201f
cs_check_stacks poked --min-full 95

# A BPF program takes the module's place half way through.
half=$(awk '{ print $2 }' bpf.truth | sort -n | awk '{ t[NR] = $1 } END { print t[int(NR / 2)] }')
cs_python recode ksymbol bpf "$half" driver.ko
cut_not_wrong bpf 'was patched, loaded or removed during the recording'
read -r before after < <(awk -v half="$half" '/0xffff80007a[0-9a-f]*\/0xffff80007a/ {
	n[$2 * 1e9 > half]++ } END { print n[0] + 0, n[1] + 0 }' bpf.stacks)
((before > 0 && after == 0)) || cs_fail "stacks in the module: $before before, $after after"

# -k names a file outside --symfs. A kernel with no tables gives no trouble.
cp "$CS_BUILD/symfs/vmlinux" symfs/
cs_record named "${busy[@]}"
mv symfs/vmlinux elsewhere
cs_stacks named --itrace=L -k "$PWD/elsewhere" | cs_python check stacks named --some kernel
cs_silent named

# A file with no build ID has a branch that no table lists. The trace shows that.
cp elsewhere symfs/vmlinux
cs_record stale --build-ids none "${busy[@]}"
unpatch symfs/vmlinux $((0x$(address update_curr) - 0xffff800080000000))
cs_check_stacks stale --min-full 10
cs_said stale "kernel's code at [0-9a-fx]* is not the code that ran"
cp elsewhere symfs/vmlinux

# relink SECTION: the module has 64 bytes of that section before its .text.
relink() {
	printf '.section %s, "ax"\n.fill 16, 4, 0x17ffffff\n#include "%s"\n' "$1" "$source/driver.S" >module.S
	printf 'SECTIONS { %s 0 : { *(%s) } .text 0 : { *(.text) } }\n' "$1" "$1" >module.lds
	cs_cc -o "$module" -nostdlib -r -T module.lds module.S
}

cs_record later --build-ids none "${busy[@]}"
cs_record plt --build-ids none --unreadable driver.ko "${busy[@]}"
cs_python recode lower later driver.ko 64
cs_python recode lower plt driver.ko 64
relink .text.hot
cs_check_stacks later --messages later.err
# The loader chooses the size of a PLT, so nothing says where the code after it was.
relink .plt
cs_check_stacks plt
cs_said plt 'driver.ko does not show which of its code'

# A module's tables are filled in by relocations.
printf '#include "%s"\n' tables.S "$source/driver.S" >module.S
echo 'tables driver_poll, driver_poll + 32 - 12, driver_ioctl + 8 - 12' >>module.S
cs_cc -o "$module" -nostdlib -r module.S
cs_record module "${busy[@]}"
text=$((0x$(readelf -SW "$module" | sed -n 's/.* \.text *PROGBITS *[0-9a-f]* \([0-9a-f]*\) .*/\1/p')))
poll=$((0x$("${CS_CROSS}nm" "$module" | sed -n 's/ T driver_poll$//p')))
for offset in $((poll + 12)) $((poll + 32)) 8; do
	unpatch "$module" $((text + offset))
done
cut_not_wrong module 'Histories stop wherever it may have been'
