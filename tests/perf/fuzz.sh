#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# fuzz.sh SECONDS TARGET...
#
# Build each of the decoder's libFuzzer targets with ASan and UBSan, and run it.
# The corpus grows in build/fuzz/TARGET.corpus, and a failing input is left beside it.
# The seed is random unless FUZZ_SEED gives one.

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/../../scripts/lib.sh"

"$TOP/scripts/need-packages.sh" clang libclang-rt-dev

tools=$BUILD/linux/tools
tests=$tools/perf/tests/etm
arch=$(uname -m | sed 's/x86_64/x86/; s/aarch64/arm64/')
seconds=$1
shift

for target; do
	fuzzer=$BUILD/fuzz/$target
	mkdir -p "$fuzzer.corpus"
	say FUZZ "$target for $seconds s"
	clang -g -O1 -fno-strict-aliasing -fsanitize=fuzzer,address,undefined \
		-fno-sanitize-recover=all -D_GNU_SOURCE -DTARGET="etm_fuzz__$target" \
		-I"$tools"/{perf,include,include/uapi,arch/"$arch"/include} -o "$fuzzer" \
		"$tests"/{fuzz/main,targets,fixture}.c "$tools"/perf/util/etm-decoder/*.c \
		"$tools"/lib/{find_bit,zalloc}.c -lopencsd_c_api -lopencsd
	# Leaks are looked for once, at exit.
	"$fuzzer" -max_total_time="$seconds" -max_len=1024 -timeout=10 -verbosity=0 -print_funcs=0 \
		-detect_leaks=0 -print_final_stats=1 -seed="${FUZZ_SEED:-0}" \
		-artifact_prefix="$fuzzer-" "$fuzzer.corpus"
done
