#!/bin/bash
# CoreSight perf data convert: exact profiles for BOLT, LLVM and AutoFDO
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=tools/perf/tests/shell/coresight/lib/sim.sh
. "$(dirname "$0")/lib/sim.sh"

# convert NAME [OPTION...]: writes every format to the folder NAME.out.
convert() {
	perf data convert -i "$1.data" --symfs "$PWD/symfs" --to-{bolt,llvm,autofdo}="$1.out" \
		"${@:2}" 2>"$1.err"
}

# refused PATTERN NAME [OPTION...]
refused() {
	! convert "${@:2}" || cs_fail "converting ${*:2} gave no error"
	cs_said "$2" "$1"
}

# exact NAME BINARY [CHECK OPTION...]
exact() {
	cs_python check_profile "$1" "$2" "$1.out/${2##*/}" "${@:3}"
}

try() {
	cs_record "$1" --path --instructions 3e5 "${@:2}"
	convert "$1" || cs_fail "$(<"$1.err")"
	exact "$1" "/usr/bin/${*: -1}"
	exact "$1" /lib/libc.so.6
}

# total FILE...: the branches in BOLT profiles.
total() {
	awk '$1 == "B" { n += $4 } END { print n + 0 }' "$@"
}

# Of all the ranges that exceptions interrupt, only the last of each thread stays open.
try trbe --threads 3 --period 211 --sync-period 256 text
exact trbe /usr/bin/text --split 3
exact trbe /lib/libc.so.6 --split 3
try shared --unit juno --sink shared --cpus 4 --threads 4 --signals 5 mix
try timeless --mode per-thread --unit juno --sink shared --timestamp 0 --no-sample-time \
	--no-context-ids --period 0 text
try pause --period 2003 --resume-period 4513 --threads 2 text
try strobed --strobe-on 700 --strobe-off 300 text
try snapshots --snapshot 1000000 text
try overflows --overflows 10000 text
cs_said overflows 'gaps: [0-9]+ \(Trace unit overflowed'

try kernel --mode system-wide --trace uk --event uk --threads 2 --tick 4000 --period 503 mix
convert kernel --force -k symfs/vmlinux
# An exception return is no branch. Some threads are preempted, and resume on another CPU.
returns=$(grep -c " eret$" kernel.path)
exact kernel /vmlinux --split $((returns + returns / 10))
test "$(total kernel.out/driver.ko.bolt)" -gt 0

echo "Trace that two AUX samples share is counted once"
cs_record samples --path --instructions 6e5 --aux-sample 16384 --sync-period 1024 --period 2003 \
	--timestamp 1 --cpus 1 --tick 1e9 --blocking 0 --zero-ip 0 text
convert samples
# Between them, the samples hold all that ran before the last.
read -r _ _ last _ < <(tail -n 1 samples.samples)
sed -i "$(grep -n " $last [0-9a-f]* irq$" samples.path | tail -n 1 | cut -d: -f1)q" samples.path
exact samples /usr/bin/text --split 3
exact samples /lib/libc.so.6 --split 3

echo "A pipe"
cs_python damage pipe trbe piped
perf data convert -i - --symfs "$PWD/symfs" --to-{bolt,llvm,autofdo}=piped.out < <(cat piped.data)
diff -r trbe.out piped.out

echo "Two halves of the time add up"
middle=$(cs_perf script trbe --no-itrace --ns -F time | tr -d ' :' |
	 awk '{ t[NR] = $1 } END { print t[int(NR / 2)] }')
whole=$(total trbe.out/libc.so.6.bolt)
convert trbe --force --time ",$middle"
first=$(total trbe.out/libc.so.6.bolt)
((first > 0 && first < whole)) || cs_fail "$first of $whole branches are in the first half"
convert trbe --force --time "$(python3 -c "print(f'{$middle + 1e-9:.9f}')"),"
cs_equal "branches" "$whole" "$((first + $(total trbe.out/libc.so.6.bolt)))"

# summed FILE...: BOLT profiles as one.
summed() {
	awk '{ n[$1 " " $2 " " $3] += $4 } END { for (key in n) print key, n[key] }' "$@" | sort
}

echo "--time seeks, and finds where each thread goes on with the range that it left open"
cs_record moving --instructions 1e6 --threads 5 --cpus 2 --tick 3000 --round 9000 \
	--sync-period 256 text
convert moving
summed moving.out/libc.so.6.bolt >whole
start=
for end in $(cs_perf script moving --no-itrace --ns -F time | tr -d ' :' |
	     awk '{ t[NR] = $1 } END { for (i = 1; i < 8; i++) print t[int(NR * i / 8)] }') ""; do
	convert moving --force --time "$start,$end"
	cat moving.out/libc.so.6.bolt >>parts
	last_start=$start
	start=$(python3 -c "print(f'{${end:-0} + 1e-9:.9f}')")
done
summed parts | diff - whole
mv symfs/lib/ld-linux-aarch64.so.1 .
convert moving --force --time "$last_start,"
! grep ld-linux moving.err || cs_fail "the start of the trace was decoded"
mv ld-linux-aarch64.so.1 symfs/lib

echo "Long trace is counted several edges at a time, but not from OpenCSD's paths"
cs_record long --trace-bytes 2e6 --period 0 --tick 1e6 --threads 2 text mix
printf '[cs-etm]\n\tdecoder = opencsd\n' >settings
PERF_CONFIG=$PWD/settings convert long
mv long.out one-by-one
printf '[cs-etm]\n\tthreads = 1\n' >settings
PERF_CONFIG=$PWD/settings convert long
diff -rq one-by-one long.out

echo "Choices and errors"
refused 'Use --force' trbe
rm -r trbe.out
refused 'none of the trace is within --time' trbe --time 0.000000001,0.000000002
refused '--time needs' timeless --time 1,2
refused 'not in --dsos.*each binary was left out' trbe --dsos other
convert trbe --dsos libc.so.6
cs_equal "files" "libc.so.6.autofdo libc.so.6.bolt libc.so.6.llvm" "$(cd trbe.out && echo *)"
cs_perf inject trbe --itrace=L --strip -o stripped.data
refused 'no ETMv4 or ETE trace' stripped

echo "A jump to the next instruction counts, though the trace says that it was not taken"
cat >hop.c <<'EOF'
int main(void)
{
	for (int i = 0; i < 7; i++)
		asm volatile("hop: " HOP " 1f; 1:");
}
EOF
cs_cc -O0 -Wl,--build-id=0x12345678 '-DHOP="cbnz xzr,"' hop.c -o hop.elf
cs_capture hop hop.elf
cs_record hop hop
cs_cc -O0 -Wl,--build-id=0x12345678 '-DHOP="b"' hop.c -o symfs/usr/bin/hop
convert hop
hop=$("${CS_CROSS}nm" hop.elf | awk '$3 == "hop" { print "0x" $1 }')
grep -x "$(printf 'B %x %x 7 0' "$hop" $((hop + 4)))" hop.out/hop.bolt
grep "$(printf '^F %x ' $((hop + 4)))" hop.out/hop.bolt

echo "Two binaries with one name"
mkdir symfs/usr/bin/other
cp symfs/usr/bin/mix symfs/usr/bin/other/text
cs-sim capture "$PWD/symfs" namesake /usr/bin/other/text
cs_record namesakes --instructions 2e6 text namesake
convert namesakes
cs_said namesakes ' text +/usr/bin/other/text' ' text-2 +/usr/bin/text'

rm symfs/usr/bin/text
convert trbe --force || true
cs_said trbe '/usr/bin/text its file is missing'
