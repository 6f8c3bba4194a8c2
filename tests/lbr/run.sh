#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# run.sh [0 | 1]
#
# Build the test kernel, without (0) or with (1) the LBR fixes, and boot it as
# each modelled CPU. Each boot runs the KUnit tests and then the BPF test.

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/../../scripts/lib.sh"
# shellcheck source=tests/lbr/kernel.sh
. "$TOP/tests/lbr/kernel.sh"

TESTS=$LBR_TREE/arch/x86/events/tests
OBJ=$LBR_BUILD/obj
BOOT_TIMEOUT=300

INTEL=vendor=GenuineIntel,family=6
DMR=vendor=GenuineIntel,family=19,model=1
ZEN4=vendor=AuthenticAMD,family=25,model=17
INTEL_FEATURES=arch_perfmon,pdcm,dtes64,bts
SPR_FEATURES=$INTEL_FEATURES,arch_lbr,pebs
# X86_FEATURE_ARCH_PERFMON_EXT has no name to set it by.
PERFMON_EXT=$((12 * 32 + 8))
ZEN4_FEATURES=perfctr_core,perfmon_v2,amd_lbr_v2

# The name in model.c, what QEMU's CPU claims to be, and the features it lacks.
MODELS=(
	"haswell                   $INTEL,model=60  $INTEL_FEATURES"
	"skylake                   $INTEL,model=85  $INTEL_FEATURES"
	"sapphire-rapids           $INTEL,model=143 $SPR_FEATURES,xsaves"
	"sapphire-rapids-no-xsaves $INTEL,model=143 $SPR_FEATURES"
	"diamond-rapids            $DMR             $SPR_FEATURES,xsaves,$PERFMON_EXT"
	"zen4                      $ZEN4            $ZEN4_FEATURES,amd_lbr_pmc_freeze"
	"zen4-no-freeze            $ZEN4            $ZEN4_FEATURES"
	"deep-intel                $INTEL,model=143 $SPR_FEATURES,xsaves"
	"deep-amd                  $ZEN4            $ZEN4_FEATURES,amd_lbr_pmc_freeze"
)

build_kernel() {
	local lost

	say KERNEL "${OBJ#"$TOP"/}"
	kernel_make "$OBJ" x86_64 KCONFIG_ALLCONFIG="$TESTS/qemu.config" allnoconfig
	if lost=$(grep ^CONFIG_ "$TESTS/qemu.config" | grep -vxFf "$OBJ/.config"); then
		die "This kernel does not accept these options:" "$lost"
	fi
	kernel_make "$OBJ" x86_64 bzImage
}

build_initramfs() {
	"${CROSS}gcc" -static -O2 -Wall -Wextra -Werror -I"$LBR_TREE/samples/bpf" \
		-o "$OBJ/bpf_init" "$TESTS/bpf_init.c"
	(cd "$OBJ" && usr/gen_init_cpio - <<<'file /init bpf_init 0755 0 0' >initramfs.cpio)
}

# boot MODEL CPU FEATURES: prints the kernel's log.
#
# With -icount the guest's clock counts instructions. Otherwise perf finds its
# NMIs slow whenever the host is busy, and throttles the events under test.
# Calibrating the APIC timer would then spin for seconds, hence noapictimer.
boot() {
	local options="console=ttyS0 printk.devkmsg=on panic=-1 reboot=t noapictimer"

	timeout --foreground "$BOOT_TIMEOUT" qemu-system-x86_64 -nodefaults -display none \
		-serial stdio -no-reboot -accel tcg -icount shift=0,sleep=off -cpu "qemu64,$2" \
		-kernel "$OBJ/arch/x86/boot/bzImage" -initrd "$OBJ/initramfs.cpio" \
		-append "$options lbr_model=$1 setcpuid=$3" </dev/null 2>&1 | tr -d '\r'
}

case ${1:-1} in
0) skip=^lbr/ logs=$LBR_BUILD/logs-unfixed ;;
1) skip='' logs=$LBR_BUILD/logs ;;
*) die "LBR_FIXES must be 0 or 1." ;;
esac

need_kernel_packages qemu-system-x86
lbr_tree "$skip"
build_kernel
build_initramfs

rm -rf "$logs"
mkdir "$logs"
for model in "${MODELS[@]}"; do
	read -r name cpu features <<<"$model"
	say BOOT "$name"
	# QEMU's status says nothing of the tests. A log that stops short does.
	boot "$name" "$cpu" "$features" >"$logs/$name.log" || echo "QEMU failed" >>"$logs/$name.log"
done

say LOGS "${logs#"$TOP"/}"
awk -f "$TOP/tests/lbr/results.awk" "$logs"/*.log
