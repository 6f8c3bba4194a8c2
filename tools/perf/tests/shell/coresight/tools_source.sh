#!/bin/bash
# CoreSight samples have source lines and disassembly, in every kind of file
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=tools/perf/tests/shell/coresight/lib/sim.sh
. "$(dirname "$0")/lib/sim.sh"

cs_need "${CS_CROSS}objdump" "${CS_CROSS}objcopy" "${CS_CROSS}addr2line"
perf check feature -q dwarf || cs_lacks "perf was built without libdw"

# style [STYLE]: who finds source lines.
style() {
	printf '[addr2line]\n\tstyle = %s\n' "${1:-libdw,addr2line}" >"$PERF_CONFIG"
}

# lines NAME: each address that ran in a function with DWARF, and its source line.
lines() {
	cs_perf script "$1" --itrace=i211i --symbols fibonacci,plugin_run,driver_poll,clear_page \
		-F ip,sym,dso,srcline | paste - - | sort -u
}

# A PIE, libraries that are linked at a high address, a module and vmlinux.
cs_record k --trace uk --event uk --period 1009 --instructions 4e5 mix
style addr2line
lines k | grep -v driver >expected
style libdw
lines k >found
grep -v driver found | diff expected -
for file in mix.c plugin.c driver.S vmlinux.S; do
	grep -q "$file:[1-9]" found || cs_fail "no line of $file"
done
# addr2line cannot judge these, since it does not relocate another machine's module.
line=$(grep -n 'busy.*driver_poll' "$CS_SIM_SOURCE/arm64/driver.S" | cut -d: -f1)
cs_equal "lines in the module" "driver.S:$line" "$(awk '/driver/ { print $NF }' found | sort -u)"

cat >inlined.c <<-'EOF'
	static inline __attribute__((always_inline)) void inner(volatile int *n) { while (--*n); }
	int main(void) { int n = 30000; inner(&n); return n; }
EOF
cs_cc -o program inlined.c
cs_capture inlined program
cs_record inlined --zero-ip 0 --call-chains inlined

has_inline_frames() {
	cs_perf script inlined --no-itrace -F ip,sym,srcline | tr -s ' \t\n' ' ' >frames
	grep -qE ' inner inlined.c:1 \(inlined\) [0-9a-f]+ main inlined.c:2 ' frames ||
		cs_fail "no inline frame $1: $(tail -c 300 frames)"
}
has_inline_frames "from libdw"

# llvm-profgen takes each line of a chain for a bare address.
cs_perf script inlined --no-itrace --no-inline -F ip >expected
cs_perf script inlined --no-itrace -F ip | diff expected -
cs_perf script inlined --no-itrace --inline -F ip | grep '(inlined)' >/dev/null

# clang writes no .debug_aranges, without which an old libdw needs help.
"${CS_CROSS}objcopy" --remove-section .debug_aranges symfs/usr/bin/inlined
style
has_inline_frames "without .debug_aranges"

# disassembles SYMBOL [OPTION...]
disassembles() {
	cs_perf annotate k --itrace=i13i --stdio -s "$@" >annotated
	cs_silent k
	grep -qE '^ +[0-9.]*[1-9][0-9.]* +: +[0-9a-f]+:' annotated || cs_fail "no code for $*"
}
disassembles driver_poll
disassembles clear_page

# A vmlinux that -k names may be outside the symfs.
code() {
	cs_perf script k --no-itrace -F ip,sym,insn "$@" | grep clear_page
}
code >expected
grep -q insn: expected
mv symfs/vmlinux .
for name in "$PWD/vmlinux" vmlinux; do
	code -k "$name" | diff expected -
	disassembles clear_page -k "$name"
done
mv vmlinux symfs

# The symfs has a build ID cache of its own.
perf --buildid-dir "$PWD/symfs/.debug" buildid-cache --add symfs/usr/bin/mix
rm symfs/usr/bin/mix
disassembles fibonacci

# A copy of it may have lost its links.
cp -rL symfs/.debug copy
rm -r symfs/.debug
mv copy symfs/.debug
disassembles fibonacci

# Inline frames do not split the row of a function, in one process or across two.
cs_cc -o program -x c - < <(
	for i in {1..16}; do
		echo "static inline __attribute__((always_inline))"
		echo "void in$((i * 7 % 17))(volatile int *n) { while (--*n); }"
		echo "__attribute__((noinline)) void f$i(void)"
		echo "{ volatile int n = 50; in$((i * 7 % 17))(&n); for (n = 50; --n;); }"
	done
	echo "int main(void) { for (int i = 0; i < 20; i++) { $(printf 'f%d(); ' {1..16}) } }"
)
cs_capture many program
cs_record many --zero-ip 0 --call-chains --period 211 many many
cs_perf report many --no-itrace --stdio -q -g none --children -s symbol |
	sed -n 's,.*\[\.\] \([^ ]*\).*,\1,p' | sort >rows
grep -qx in7 rows
cs_equal "functions with several rows" "" "$(uniq -d rows)"
